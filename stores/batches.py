"""The record of each import."""

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from sqlalchemy import String, cast, select

from adjudica.stores.jobs import UNCOMMITTED_BATCHES
from adjudica.stores.schema import batch, item
from adjudica.stores.sql import Connection, new_id, now, to_json


class Batch(NamedTuple):
    pk: int
    kind: str
    file: str
    sha256: str
    settings: dict[str, Any]
    counts: dict[str, Any]
    at: str
    withdrawn: bool


def begin(db: Connection, kind: Literal["items", "labels"], file: str, settings: Mapping[str, object]) -> int:
    row = {"id": new_id(), "kind": kind, "file": file, "sha256": "", "settings": to_json(settings)}
    insert = batch.insert().values(**row, counts="{}", at=now(), withdrawn=False)
    return int(db.execute(insert.returning(batch.c.pk)).scalar_one())


def finish(db: Connection, pk: int, sha256: str, counts: Mapping[str, object]) -> None:
    db.execute(batch.update().where(batch.c.pk == pk).values(sha256=sha256, counts=to_json(counts)))


def every(db: Connection) -> list[Batch]:
    rows = db.execute(
        select(*batch.c[Batch._fields]).where(batch.c.pk.not_in(UNCOMMITTED_BATCHES)).order_by(batch.c.pk)
    )
    return [Batch(*r)._replace(settings=json.loads(r.settings), counts=json.loads(r.counts)) for r in rows]


def set_withdrawn(db: Connection, pk: int, withdrawn: bool) -> None:
    db.execute(batch.update().where(batch.c.pk == pk).values(withdrawn=withdrawn))


def set_items_withdrawn(db: Connection, pk: int, withdrawn: bool, span: range) -> None:
    # An item that gave up its id to a corrected text stays out: it would be there twice.
    replaced = item.c.id.like("% (withdrawn " + cast(item.c.pk, String) + ")")
    own = (item.c.pk.between(span[0], span[-1]), item.c.batch == pk)
    db.execute(item.update().where(*own, ~replaced).values(withdrawn=withdrawn))
