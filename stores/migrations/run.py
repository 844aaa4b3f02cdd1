"""Bringing a database up to the current format."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory

from adjudica.stores.database import Database, StoreError, format_of
from adjudica.stores.files import replacing
from adjudica.stores.sql import Connection


def configuration() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def upgrade(db: Connection, to: str = "head") -> None:
    config = configuration()
    config.attributes["connection"] = db
    command.upgrade(config, to)


def is_known(format_: str) -> bool:
    return any(
        one.revision == format_ for one in ScriptDirectory.from_config(configuration()).walk_revisions()
    )


def upgrade_from(database: Database, found: str, backups: Path) -> None:
    if not is_known(found):
        raise StoreError(
            f"{database.name} was written by a newer Adjudica (format {found}), and has been left as it is.",
            "Upgrade Adjudica to open it.",
        )
    # Under the write lock, so that the copy misses nothing, and is not replaced by one of a migrated study.
    with database.migrating() as db:
        if format_of(db) == found:
            backups.mkdir(parents=True, exist_ok=True)
            with replacing(backups / f"study.format-{found}.db") as draft:
                database.copy_to(draft)
            upgrade(db)
