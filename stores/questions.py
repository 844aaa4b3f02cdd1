"""Questions, their versions, and the values recorded under them."""

import json
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from sqlalchemy import case, select, union

from adjudica.codebooks.model import Question
from adjudica.stores.schema import (
    label_event,
    question,
    question_version,
    reply,
    respelling,
    ruling_event,
    verdict,
)
from adjudica.stores.sql import Connection, to_json, upsert

Effect = Literal["first", "clarification", "change", "undecided"]


class Version(NamedTuple):
    pk: int
    question: int
    hash: str
    meaning: dict[str, Any]
    parent: int | None
    effect: Effect
    codebook_version: int
    current: bool
    stale: bool


def current_versions(db: Connection) -> dict[str, Version]:
    """By question id."""
    ids = dict(db.execute(select(question.c.pk, question.c.id)).all())
    return {ids[version.question]: version for version in versions(db) if version.current}


def versions(db: Connection) -> list[Version]:
    rows = db.execute(select(*question_version.c[Version._fields]).order_by(question_version.c.pk))
    return [Version(*row)._replace(meaning=json.loads(row.meaning)) for row in rows]


def undecided(db: Connection) -> list[Version]:
    """Rewordings on the way to the current versions that nobody has called a clarification or a change."""
    by_pk = {version.pk: version for version in versions(db)}
    found = []
    for current in by_pk.values():
        step = current if current.current else None
        while step is not None:
            if step.effect == "undecided":
                found.append(step)
            step = by_pk.get(step.parent or 0)
    return found


def add(db: Connection, question_id: str) -> int:
    """A question that was removed unused keeps its row, and takes it up again."""
    db.execute(upsert(question).values(id=question_id).on_conflict_do_nothing())
    return int(db.execute(select(question.c.pk).where(question.c.id == question_id)).scalar_one())


def rename(db: Connection, pk: int, question_id: str) -> None:
    unused = (question.c.id == question_id) & (question.c.pk != pk)
    db.execute(question.update().where(unused).values(id=question.c.id + f" (before {pk})"))
    db.execute(question.update().where(question.c.pk == pk).values(id=question_id))


def retire(db: Connection, pk: int) -> None:
    db.execute(question_version.update().where(question_version.c.question == pk).values(current=False))


def adopt(db: Connection, pk: int, new: Question, parent: int | None, effect: Effect, number: int) -> None:
    """Make this the question's current version. Going back to an earlier meaning revives that version."""
    row = {"question": pk, "hash": new.version, "meaning": to_json(new.meaning()), "parent": parent}
    flags = {"effect": effect, "codebook_version": number, "current": False, "stale": False}
    db.execute(upsert(question_version).values(**row, **flags).on_conflict_do_nothing())
    own = question_version.update().where(question_version.c.question == pk)
    db.execute(own.values(current=question_version.c.hash == new.version))
    _mark_stale(db, pk)


def classify(db: Connection, version: Version, effect: Effect) -> None:
    db.execute(question_version.update().where(question_version.c.pk == version.pk).values(effect=effect))
    _mark_stale(db, version.question)


def values_in_use(db: Connection, pk: int) -> set[str]:
    """Every value that was ever recorded for the question, in today's spelling."""
    judged = db.scalars(select(verdict.c.value).where(verdict.c.question == pk).distinct())
    return {value for value in (*_spellings(db, pk).values(), *judged) if value is not None}


def respell(db: Connection, pk: int, spell: Callable[[str], str]) -> None:
    """Record what people's values are called from now on, and restate the judges'."""
    for (number, old), value in _spellings(db, pk).items():
        if spell(value) != value:
            row = upsert(respelling).values(question=pk, codebook_version=number, old=old, new=spell(value))
            db.execute(row.on_conflict_do_update(respelling.primary_key, set_={"new": spell(value)}))
    own_versions = select(question_version.c.pk).where(question_version.c.question == pk)
    for table in (verdict, reply):
        own = table.c.version.in_(own_versions) & table.c.value.is_not(None)
        if names := {old: spell(old) for old in db.scalars(select(table.c.value).where(own).distinct())}:
            db.execute(table.update().where(own).values(value=case(names, value=table.c.value)))


def respellings(db: Connection) -> dict[tuple[int, int, str], str]:
    """Today's spelling by question, codebook version and recorded value, where it differs."""
    return {(row.question, row.codebook_version, row.old): row.new for row in db.execute(select(respelling))}


def _spellings(db: Connection, pk: int) -> dict[tuple[int, str], str]:
    recorded = union(
        *(
            select(event.c.codebook_version, event.c.value).where(
                event.c.question == pk, event.c.status == "ok"
            )
            for event in (label_event, ruling_event)
        )
    )
    known = respellings(db)
    return {(number, old): known.get((pk, number, old), old) for number, old in db.execute(recorded)}


def _mark_stale(db: Connection, pk: int) -> None:
    """A version stands if only clarifications lie between it and the current one."""
    family: dict[int, int] = {}
    own = [version for version in versions(db) if version.question == pk]
    for version in own:
        inherits = version.parent is not None and version.effect == "clarification"
        family[version.pk] = family[version.parent or 0] if inherits else version.pk
    current = next(family[version.pk] for version in own if version.current)
    standing = [version for version, root in family.items() if root == current]
    update = question_version.update().where(question_version.c.question == pk)
    db.execute(update.values(stale=question_version.c.pk.not_in(standing)))
