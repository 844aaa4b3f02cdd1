"""Raters' private links to the server."""

from sqlmodel import Field

from adjudica.stores.schema.base import Model, table


class LinkRow(Model, table=True):
    __tablename__ = "link"

    pk: int = Field(primary_key=True)
    digest: str = Field(unique=True)
    """SHA-256 of the token, which is stored nowhere."""
    rater: int = Field(foreign_key="rater.pk")
    made_at: str
    revoked_at: str | None


link = table(LinkRow)
