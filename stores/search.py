"""The full-text index. It is derived from the items, made when first needed, and no part of the format."""

import re
from collections.abc import Mapping

from sqlalchemy import ColumnElement, column, exists, select, table, text

from adjudica.stores.schema import item
from adjudica.stores.sql import Connection

INDEX = table("item_search", column("rowid"), column("words"))
_INDEXED = table("item_search_docsize", column("id"))
_CREATE = """CREATE VIRTUAL TABLE IF NOT EXISTS item_search
USING fts5(words, content='', tokenize='unicode61 remove_diacritics 2')"""
# Thai, kana and Han are written without spaces, so each character is a word, and a search is a phrase.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_TERM = re.compile(r'"([^"]*)"|([^\s"]+)')


def is_made(db: Connection) -> bool:
    return db.scalar(text("SELECT 1 FROM sqlite_master WHERE name = 'item_search'")) is not None


def make(db: Connection) -> None:
    db.exec_driver_sql(_CREATE)


def unindexed(db: Connection) -> list[int]:
    """An item's text never changes, but one that had none may have been given some."""
    query = select(item.c.pk).where(item.c.digest.is_not(None), ~exists().where(_INDEXED.c.id == item.c.pk))
    return list(db.scalars(query.order_by(item.c.pk)))


def add(db: Connection, texts: Mapping[int, str]) -> None:
    """Another program may have been indexing the same items."""
    done = set(db.scalars(select(_INDEXED.c.id).where(_INDEXED.c.id.in_(texts))))
    if rows := [(pk, words) for pk, words in texts.items() if pk not in done]:
        db.exec_driver_sql("INSERT INTO item_search (rowid, words) VALUES (?, ?)", rows)


def indexable(words: str) -> str:
    words = _UNSTORABLE.sub(" ", words) if "\0" in words or not words.isascii() else words
    return words if words.isascii() else _UNSPACED.sub(r" \g<0> ", words)


def terms(sought: str) -> list[tuple[str, bool]]:
    """Each word or quoted phrase, and whether it was quoted."""
    return [(phrase or word, bool(phrase)) for phrase, word in _TERM.findall(sought) if phrase or word]


def matches(sought: str) -> ColumnElement[bool]:
    """Every term is there: a phrase as it stands, a word as the start of one. Nothing typed is an operator."""
    query = " ".join(f'"{indexable(term)}"{"" if quoted else "*"}' for term, quoted in terms(sought))
    return INDEX.c.words.op("MATCH", is_comparison=True)(query or '""')
