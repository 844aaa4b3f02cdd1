"""Finding items a page at a time. A page starts after an item's pk, so the last costs what the first does."""

from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Integer, Select, String, exists, func, literal, or_, select, true

from adjudica.codebooks.answers import LabelStatus
from adjudica.codebooks.rounds import Origin, Purpose
from adjudica.stores import items, search
from adjudica.stores.dialects import holds, json_members
from adjudica.stores.schema import (
    assignment,
    item,
    item_content,
    judge,
    label,
    question_version,
    rater,
    round_,
    ruling,
    verdict,
)
from adjudica.stores.sql import Connection, to_json
from adjudica.stores.verdicts import CURRENT

Condition = ColumnElement[bool]
Answers = Literal["label", "ruling", "verdict"]

FLAGGED, STALE = "flagged", "stale"
"""Stand in for a label's status."""

_TABLES = {"label": label, "ruling": ruling, "verdict": verdict}
_SAMPLE = 20_000


class Search(NamedTuple):
    words: str
    conditions: Sequence[Condition]


def page(db: Connection, sought: Search, after: int, size: int) -> list[int]:
    pk = search.INDEX.c.rowid if sought.words else item.c.pk
    return list(db.scalars(_query(db, sought, pk).where(pk > after).order_by(pk).limit(size)))


def count(db: Connection, sought: Search) -> int:
    return db.scalar(_query(db, sought, func.count())) or 0


def among(pks: Collection[int]) -> Condition:
    return item.c.pk.in_(json_members(literal(to_json(list(pks))), Integer))


def has_value(column: str, value: str) -> Condition:
    exact = items.column(column) == value
    if column in ("system", "group"):
        return exact | (item.c.second_system == value) if column == "system" else exact
    # Looking for the pair's spelling first spares parsing nearly every item's metadata.
    spelled = holds(item_content.c.meta, to_json({column: value})[1:-1])
    return exists().where(item_content.c.item == item.c.pk, spelled, exact).correlate(item)


def has_answer(
    kind: Answers, question: int, who: str | None, status: str | None, value: str | None, in_set: bool
) -> Condition:
    """A current answer. With `in_set`, `value` is one of the labels that it holds."""
    table = _TABLES[kind]
    found = exists().where(table.c.item == item.c.pk, table.c.question == question).correlate(item)
    if kind == "label":
        found = found.where(label.c.purpose == Purpose.LABEL)
    elif kind == "verdict":
        found = found.where(CURRENT)
    if who is not None:
        people = judge if kind == "verdict" else rater
        found = found.where(table.c[people.name] == select(people.c.pk).filter_by(name=who).scalar_subquery())
    if status == FLAGGED:
        return found.where(label.c.flagged)
    if value is not None and in_set:
        return found.where(literal(value).in_(json_members(table.c.value, String).correlate(table)))
    if value is not None:
        return found.where(table.c.value == value)
    if status == STALE:
        stale = select(question_version.c.pk).where(question_version.c.stale)
        return found.where(
            label.c.version.in_(stale), label.c.status.in_((LabelStatus.OK, LabelStatus.UNSURE))
        )
    return found.where(table.c.status == status if status else table.c.status != LabelStatus.NONE)


def yet_to_label(db: Connection, person: int | None, always_asked: Sequence[int]) -> Condition:
    """Open in one of the person's rounds, hidden repeats and checks included.

    While a study has no round, whoever has begun to label is to get every item.
    """
    own = exists().where(assignment.c.rater == person, assignment.c.round == round_.c.pk)
    origins = set(db.scalars(select(round_.c.origin).where(own | (round_.c.origin == Origin.DEALT))))
    if Origin.FREE in origins and Origin.DEALT not in origins:
        answered = exists().where(
            label.c.item == item.c.pk, label.c.rater == person, label.c.status != LabelStatus.NONE
        )
        return items.READABLE & or_(*(~answered.where(label.c.question == pk) for pk in always_asked))
    still_open = db.scalars(select(round_.c.pk).where(own, round_.c.origin == Origin.DEALT, ~round_.c.closed))
    if not (rounds := list(still_open)):
        return ~true()
    return exists().where(
        assignment.c.item == item.c.pk,
        assignment.c.rater == person,
        assignment.c.round.in_(rounds),
        ~assignment.c.done,
    )


def meeting(db: Connection, pks: Collection[int], condition: Condition) -> set[int]:
    return set(db.scalars(select(item.c.pk).where(item.c.pk.in_(pks), condition)))


def common_values(db: Connection, column: str, condition: Condition, most: int) -> list[str]:
    """Among the first items that meet the condition: enough to offer, and quick in any study."""
    sample = select(items.column(column).label("value")).select_from(item).where(items.LIVE, condition)
    value = sample.limit(_SAMPLE).subquery().c.value
    query = select(value).where(value != "").group_by(value).order_by(func.count().desc(), value)
    return [str(found) for found in db.scalars(query.limit(most))]


def _query(db: Connection, sought: Search, what: ColumnElement[Any]) -> Select[Any]:
    query = select(what).where(items.LIVE, *sought.conditions)
    if not sought.words:
        return query.select_from(item)
    # The arithmetic keeps SQLite from asking the index about each item in turn.
    found = search.INDEX.join(item, item.c.pk == search.INDEX.c.rowid + 0)
    return query.select_from(found).where(search.matches(db, sought.words))
