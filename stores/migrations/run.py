"""Bringing a database up to the current format."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory

from adjudica.stores.database import Database, StoreError


def configuration() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def upgrade(database: Database) -> None:
    config = configuration()
    with database.write() as db:
        config.attributes["connection"] = db
        command.upgrade(config, "head")


def upgrade_from(database: Database, found: str) -> None:
    known = {script.revision for script in ScriptDirectory.from_config(configuration()).walk_revisions()}
    if found not in known:
        raise StoreError(
            f"{database.path} was written by a newer Adjudica (format {found}), and has been left as it is.",
            "Upgrade Adjudica to open it.",
        )
    backup = database.path.with_name(f"{database.path.stem}.format-{found}.db")
    backup.unlink(missing_ok=True)
    database.copy_to(backup)
    upgrade(database)
