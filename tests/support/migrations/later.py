"""For tests only: it adds a table, fills it, and rebuilds tables that others refer to."""

import sqlalchemy as sa
from alembic import op

from support.later_format import LATER, TODAY

revision, down_revision = LATER, TODAY


def upgrade():
    op.create_table("tally", sa.Column("pk", sa.Integer, primary_key=True), sa.Column("events", sa.Integer))
    op.execute("INSERT INTO tally SELECT item, count(*) FROM label_event GROUP BY item")
    # SQLite changes a column by making the table anew.
    for table, column in (("item", "id"), ("rater", "name")):
        with op.batch_alter_table(table) as rebuilt:
            rebuilt.alter_column(column, type_=sa.Text)
