"""Long writes that are under way. Both tables are empty at all other times."""

from sqlmodel import Field

from adjudica.stores.schema.base import Model, table


class JobRow(Model, table=True):
    __tablename__ = "job"

    pk: int = Field(primary_key=True)
    batch: int | None = Field(foreign_key="batch.pk")
    """The import that it brings, which does not exist for anybody else until the job is committed."""
    committed: bool
    keys: str
    """A JSON object: the pks of what the commit made, which its steps could not yet know."""


class JobStepRow(Model, table=True):
    """Deleted in the transaction that takes it."""

    __tablename__ = "job_step"

    pk: int = Field(primary_key=True)
    job: int = Field(foreign_key="job.pk")
    action: str
    payload: str


job = table(JobRow)
job_step = table(JobStepRow)
