"""Every current label, ruling and verdict, as the rows that `export labels` writes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from adjudica.codebooks.answers import LabelStatus, RulingStatus
from adjudica.codebooks.display import counted
from adjudica.codebooks.errors import AdjudicaError
from adjudica.exports.columns import LABELS
from adjudica.exports.tables import Row, require_table, write_tables
from adjudica.stores import items, labels, questions, raters, rounds, rulings, verdicts
from adjudica.stores.files import replacing
from adjudica.stores.sql import Connection, chunks
from adjudica.study.core import Study

_BLANK = dict.fromkeys(LABELS)


class Written(NamedTuple):
    labels: int
    verdicts: int
    rulings: int

    def __str__(self) -> str:
        return "{}, {} and {}".format(*map(counted, self, ("label", "verdict", "ruling")))


def evidence(study: Study, db: Connection, only: Sequence[int] | None = None) -> Iterator[Row]:
    """People's labels, then rulings, then verdicts; each by item. A rater's rounds come earliest first."""
    asked = study.questions_by_pk()
    stale = {version.pk for version in questions.versions(db) if version.stale}
    for rows in (_labels(db, only, stale), _rulings(db, only, stale), _verdicts(db, only)):
        for chunk in chunks(row for row in rows if row["question"] in asked):
            ids = items.ids_of(db, {row["item"] for row in chunk})
            for row in chunk:
                yield {**_BLANK, **row, "item": ids[row["item"]], "question": asked[row["question"]].id}


def export_labels(study: Study, path: Path) -> Written:
    require_table(path)
    kinds: Counter[str] = Counter()

    def tallied(row: Row) -> Row:
        kinds[row["kind"]] += 1
        return row

    path.parent.mkdir(parents=True, exist_ok=True)
    with study.read() as db, replacing(path) as draft:
        if not write_tables([draft], LABELS, map(tallied, evidence(study, db))):
            raise AdjudicaError(
                "There is nothing to export: the study has no labels, verdicts or rulings yet.",
                "Label with `adjudica label --as NAME`, or read some in with `adjudica import labels FILE`.",
            )
    return Written(kinds["human"], kinds["judge"], kinds["ruling"])


def _labels(db: Connection, only: Sequence[int] | None, stale: set[int]) -> Iterator[Row]:
    names, by_pk = raters.names(db), {found.pk: found for found in rounds.every(db)}
    for label in labels.stream(db) if only is None else labels.on_items(db, only):
        blind = label.blind_status if label.blind_status != LabelStatus.NONE else None
        if label.status != LabelStatus.NONE or blind or label.flagged or label.note:
            yield {
                "item": label.item,
                "question": label.question,
                "rater": names[label.rater],
                "kind": "human",
                "label": label.value,
                "status": label.status,
                "round": by_pk[label.round].name,
                "purpose": label.purpose,
                "note": label.note,
                "flagged": label.flagged,
                "seconds": label.seconds,
                "selection": by_pk[label.round].selection,
                "blind_label": label.blind_value,
                "blind_status": blind,
                "stale": label.version in stale,
            }


def _rulings(db: Connection, only: Sequence[int] | None, stale: set[int]) -> Iterator[Row]:
    for _, ruling in sorted(rulings.current(db, only).items()):
        if ruling.status != RulingStatus.NONE:
            yield {
                "item": ruling.item,
                "question": ruling.question,
                "rater": ruling.moderator,
                "kind": "ruling",
                "label": ruling.value,
                "status": ruling.status,
                "note": ruling.reason,
                "stale": ruling.version in stale,
                "saw_verdicts": not ruling.blind,
            }


def _verdicts(db: Connection, only: Sequence[int] | None) -> Iterator[Row]:
    names = {judge.pk: judge.name for judge in verdicts.judges(db)}
    for verdict in verdicts.stream(db) if only is None else verdicts.on_items(db, only):
        yield {
            "item": verdict.item,
            "question": verdict.question,
            "rater": names[verdict.judge],
            "kind": "judge",
            "label": verdict.value,
            "status": verdict.status,
            "note": verdict.reason,
            "seconds": verdict.seconds,
            "held_out": verdict.held_out,
        }
