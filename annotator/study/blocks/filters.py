"""Which of a judge's verdicts make a block."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from adjudica.codebooks.errors import AdjudicaError, UsageError, suggest
from adjudica.stores import blocks, verdicts
from adjudica.stores.sql import Connection
from adjudica.study.core import Study
from adjudica.study.measures.scope import named_conditions

_OPTIONS = ("label", "min_confidence", "max_confidence", "where", "all_agree", "refused")


@dataclass(frozen=True)
class Filter:
    judge: str
    question: str | None = None
    label: str | None = None
    min_confidence: float | None = None
    max_confidence: float | None = None
    """Not included, so that neighbouring bands share no verdict; but a band up to 1 includes 1."""
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)
    all_agree: bool = False
    refused: bool = False
    """Where the judge gave no label: it refused, was blocked, or wrote something unreadable."""

    def __str__(self) -> str:
        return ", ".join(self.terms)

    @property
    def terms(self) -> list[str]:
        low, high = self.min_confidence, self.max_confidence
        band = f"{low:g} to {high:g}" if low is not None and high is not None else ""
        band = band or (f"≥ {low:g}" if low is not None else f"< {high:g}" if high is not None else "")
        parts = [
            "refused or unreadable" if self.refused else "any label" if self.label is None else self.label,
            band and f"confidence {band}",
            *(f"{column}={' or '.join(values)}" for column, values in self.where.items()),
            "all judges agree" * self.all_agree,
        ]
        return [part for part in parts if part]

    @property
    def options(self) -> dict[str, Any]:
        """What is set, besides the judge and the question."""
        given = {name: getattr(self, name) for name in _OPTIONS}
        return {name: v for name, v in given.items() if v is not None and v is not False and v != {}}

    def in_band(self, confidence: float | None) -> bool:
        low, high = self.min_confidence, self.max_confidence
        if low is None and high is None:
            return True
        return confidence is not None and confidence >= (low or 0) and (high is None or confidence < high)

    def checked(self, study: Study, db: Connection) -> Self:
        """In its one spelling, so that the same block is known again."""
        question = study.codebook.question(self.question)
        check_judge(db, self.judge)
        label = None if self.label is None else question.kind.parse(self.label)
        if label is None and self.label is not None:
            raise UsageError(
                f"{self.label!r} is no answer to {question.id!r}.", f"It must be {question.kind.expected()}."
            )
        self._check_combination()
        if self.all_agree and len(blocks.judges_of(db, study.versions[question.id].question)) < 2:
            raise AdjudicaError(
                f"Fewer than two judges have answered {question.id!r}.", "Leave out --all-agree."
            )
        where = {
            column: sorted(set(values)) for column, values in sorted(named_conditions(db, self.where).items())
        }
        low, high = self.min_confidence, self.max_confidence
        if high == 1:
            low, high = low or 0.0, None
        return replace(
            self, question=question.id, label=label, where=where, min_confidence=low, max_confidence=high
        )

    def _check_combination(self) -> None:
        ends = [end for end in (self.min_confidence, self.max_confidence) if end is not None]
        if not all(0 <= end <= 1 for end in ends) or ends != sorted(set(ends)):
            raise UsageError(
                "A confidence band lies between 0 and 1, with its minimum below its maximum.",
                "For example: --min-confidence 0.7 --max-confidence 0.9",
            )
        if self.refused and (self.label is not None or ends or self.all_agree):
            raise UsageError(
                "A refusal has no label or confidence, and agrees with nobody.",
                "Use --refused alone, or with --where.",
            )


def check_judge(db: Connection, name: str) -> None:
    known = [judge.name for judge in verdicts.judges(db)]
    if name not in known:
        raise AdjudicaError(f"There is no judge {name!r}.", suggest(name, known, "judges"))
