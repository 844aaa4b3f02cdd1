"""What the tables share. Models declare them; queries use the Core tables, which are far quicker."""

from collections.abc import Iterable

from sqlalchemy import CheckConstraint, Table
from sqlalchemy.orm import registry
from sqlmodel import MetaData, SQLModel

# Named constraints are what lets a later migration alter a SQLite table.
metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

# Only the migrations give an index its `postgresql_where`, which here would load that dialect at every start.

CLUSTERED = {"sqlite_with_rowid": False}


class Model(SQLModel, registry=registry(metadata=metadata)):
    """Keeps our tables apart from those of a program that imports us."""

    model_config = {"defer_build": True}


def table(model: type[Model]) -> Table:
    return metadata.tables[str(model.__tablename__)]


def one_of(column: str, values: Iterable[str]) -> CheckConstraint:
    # SQLite builds a lookup table for every row that it checks against an IN list.
    return CheckConstraint(" OR ".join(f"{column} = '{value}'" for value in values), name=column)


def value_only_if_ok() -> CheckConstraint:
    return CheckConstraint("(status = 'ok') = (value IS NOT NULL)", name="value")
