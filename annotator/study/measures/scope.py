"""Which labels a figure is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from adjudica.codebooks.errors import AdjudicaError, suggest
from adjudica.codebooks.kinds.base import folded
from adjudica.codebooks.rounds import Origin, Selection
from adjudica.stores import items, questions, rounds
from adjudica.stores.questions import Version
from adjudica.stores.rounds import Round
from adjudica.stores.sql import Connection
from adjudica.study.core import Study


@dataclass(frozen=True)
class Scope:
    """With nothing set: the blind labels on randomly picked items that stand under today's codebook."""

    question: str | None = None
    round: str | None = None
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)
    codebook_version: int | None = None

    def filters(self) -> list[str]:
        return [
            *([f"round {self.round}"] if self.round else []),
            *([f"codebook v{self.codebook_version}"] if self.codebook_version else []),
            *(f"{column}={'|'.join(values)}" for column, values in self.where.items()),
        ]


@dataclass(frozen=True)
class Choices:
    """What a scope can name in one study."""

    rounds: list[str]
    codebook_versions: list[int]
    columns: list[str]


def choices(study: Study, question: str | None) -> Choices:
    with study.read() as db:
        versions = sorted({version.codebook_version for version in versions_of(study, db, question)})
        return Choices([found.name for found in rounds.every(db)], versions, items.column_names(db))


def is_random(found: Round) -> bool:
    return found.selection == Selection.RANDOM and found.origin != Origin.AUDIT


def named_round(db: Connection, name: str) -> Round:
    known = {found.name: found for found in rounds.every(db)}
    if name not in known:
        raise AdjudicaError(f"There is no round {name!r}.", suggest(name, known, "rounds"))
    return known[name]


def named_column(db: Connection, name: str) -> str:
    known = items.column_names(db)
    found = name if name in known else next((one for one in known if folded(one) == folded(name)), None)
    if found is None:
        raise AdjudicaError(f"The items have no column {name!r}.", suggest(name, known, "columns"))
    return found


def named_conditions(db: Connection, where: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Under the columns' own names, so that two spellings of one column mean "or"."""
    found: dict[str, list[str]] = {}
    for name, values in where.items():
        found.setdefault(named_column(db, name), []).extend(values)
    return found


def versions_of(study: Study, db: Connection, question: str | None) -> list[Version]:
    pk = study.versions[study.codebook.question(question).id].question
    return [version for version in questions.versions(db) if version.question == pk]


def version_in_force(study: Study, db: Connection, scope: Scope) -> Version | None:
    """The question as it was worded in the codebook version that the scope names."""
    if (number := scope.codebook_version) is None:
        return None
    earlier = [one for one in versions_of(study, db, scope.question) if one.codebook_version <= number]
    if not earlier or number > study.codebook_version:
        raise AdjudicaError(
            f"The question is not in a version {number} of the codebook.",
            f"The latest version is {study.codebook_version}.",
        )
    return max(earlier, key=lambda one: (one.current and number == study.codebook_version, one.pk))
