"""Thresholds that judges have to reach, so that a gold set can guard a judge in CI."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from adjudica.codebooks.errors import AdjudicaError, UsageError, suggest
from adjudica.codebooks.kinds.base import as_number
from adjudica.study.measures.results import Ranking, Standing

_STATISTICS = ("spearman", "kendall", "kappa", "accuracy", "precision", "recall", "f1", "coverage")
_FORM = re.compile(r"(?:(.+):)?\s*(?:(\w+)\s*>?=)?(.*)", re.DOTALL)


class Requirement(NamedTuple):
    judge: str | None
    """None stands for every judge."""
    statistic: str | None
    """None stands for the one that the judges are ranked by."""
    least: float

    @classmethod
    def parse(cls, text: str) -> Self:
        judge, statistic, number = _FORM.findall(text)[0]
        if (least := as_number(number)) is None or not -1 <= least <= 1:
            raise UsageError(
                f"--require {text!r} names no threshold between -1 and 1.",
                "For example: --require 0.7, --require f1=0.8 or --require my-judge:kappa=0.6",
            )
        if statistic and statistic.lower() not in _STATISTICS:
            hint = suggest(statistic, _STATISTICS, "figures")
            raise UsageError(f"--require: there is no figure {statistic!r}.", hint)
        return cls(judge or None, statistic.lower() or None, least)


def shortfalls(ranking: Ranking, requirements: Sequence[Requirement]) -> Iterator[str]:
    """A figure that is undefined reaches no threshold."""
    judges = {row.name: row for row in ranking.judges}
    for judge, statistic, least in requirements:
        if judge is not None and judge not in judges:
            raise AdjudicaError(
                f"--require: no judge {judge!r} has answered {ranking.question!r}.",
                suggest(judge, judges, "judges"),
            )
        statistic = statistic or ranking.ranked_by
        for row in ranking.judges if judge is None else [judges[judge]]:
            if found := _short(row, statistic, least):
                yield f"{row.name} falls short of {statistic} {least:g}: {found}."


def _short(row: Standing, statistic: str, least: float) -> str | None:
    figure = getattr(row, statistic)
    if figure is None:
        return "this question has no such figure"
    value = figure if statistic == "coverage" else figure.value
    if value is None:
        return f"it is undefined, as {figure.reason}"
    return f"it has {value:.4f}" if value < least else None
