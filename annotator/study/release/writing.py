"""Writing a release."""

import json
from collections.abc import Iterator
from pathlib import Path

from adjudica.codebooks.errors import AdjudicaError
from adjudica.codebooks.items import Item, Text
from adjudica.exports import columns
from adjudica.exports.folders import replacing_folder, require_room
from adjudica.exports.manifest import write_manifest
from adjudica.exports.tables import Row, write_tables
from adjudica.stores import items
from adjudica.stores.sql import Connection, chunks
from adjudica.study.core import Study
from adjudica.study.release.checks import RefusedError, unsettled
from adjudica.study.release.options import Options
from adjudica.study.release.selection import Selection, frozen, select


def export_gold(study: Study, folder: Path, options: Options, *, replace: bool = False) -> Selection:
    require_room(folder, replace)
    with frozen(study) as (still, db):
        selection = select(still, db, options)
        if failures := list(unsettled(selection, options)):
            raise RefusedError(failures)
        if not selection.gold:
            raise AdjudicaError("There is no gold to export yet.", "See `adjudica status`.")
        with replacing_folder(folder, replace) as draft:
            write_tables(
                [draft / name for name in columns.GOLD_FILES], columns.GOLD, _rows(still, db, selection)
            )
            write_manifest(draft, {})
    return selection


def _rows(study: Study, db: Connection, selection: Selection) -> Iterator[Row]:
    for chunk in chunks(selection.gold):
        fetched = items.fetch(db, {gold.item for gold in chunk})
        for gold in chunk:
            known = gold._asdict() | item_columns(fetched[gold.item])
            yield dict.fromkeys(columns.GOLD) | known | {"codebook_version": study.codebook_version}


def item_columns(item: Item) -> Row:
    text, second_text = (*map(_spelled, item.texts), None, None)[:2]
    system, second_system = (*item.systems, None, None)[:2]
    return {
        "item": item.id,
        "prompt": _spelled(item.prompt) or None,
        "text": text,
        "second_text": second_text,
        "system": system,
        "second_system": second_system,
        "group": item.group,
    }


def _spelled(text: Text) -> str:
    """A conversation is a JSON list of messages, so that the column has one type."""
    return (
        text if isinstance(text, str) else json.dumps([turn._asdict() for turn in text], ensure_ascii=False)
    )
