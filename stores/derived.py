"""The tables that are derived from the events."""

from adjudica.codebooks.model import Codebook
from adjudica.stores import labels, rulings, verdicts
from adjudica.stores.sql import Connection


def rebuild(db: Connection, codebook: Codebook) -> None:
    for store in (labels, rulings, verdicts):
        store.rebuild(db)
    verdicts.set_aside_unasked(db, codebook)
