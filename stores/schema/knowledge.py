"""Knowledge tests. Their calls are in `reply`."""

from sqlmodel import Field

from adjudica.stores.schema.base import Model, table


class KnowledgeResultRow(Model, table=True):
    __tablename__ = "knowledge_result"

    pk: int = Field(primary_key=True)
    judge: int = Field(foreign_key="judge.pk")
    fingerprint: str
    question: int = Field(foreign_key="question.pk")
    version: int = Field(foreign_key="question_version.pk")
    at: str
    record: str
    """A JSON object: the model, sources, settings and figures."""
    items: str
    """A JSON list of pks."""


knowledge_result = table(KnowledgeResultRow)
