"""How columns and ids are spelled, and the names that columns usually have."""

import re
import unicodedata
from collections.abc import Iterable

_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))\.0+", re.ASCII)
_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")

# Each in order of preference, spelled as `key` spells it.
ID = (
    *("itemid", "item", "instanceid", "exampleid", "sampleid", "id", "idx", "uid", "uuid"),
    *("docid", "documentid", "textid", "taskid", "hitid", "unit", "unitid"),
)
RESPONSE = ("response", "completion", "output", "reply", "generation", "summary", "answer")
TEXT = ("text", "narrative", "content", "body", "sentence", "tweet", "review", "document", "message")
CONVERSATION = ("messages", "conversation", "conversations", "dialogue", "turns", "chosen", "rejected")
PROMPT = ("prompt", "instruction", "question", "query", "context", "input")
SYSTEM = ("system", "model", "systemid", "modelid", "modelname", "generator")
GROUP = ("group", "groupid")
RATER = (
    *("rater", "raterid", "annotator", "annotatorid", "coder", "coderid", "worker", "workerid"),
    *("labeler", "labeller", "reviewer", "judge", "userid", "user"),
)
LABEL = ("label", "labels", "verdict", "rating", "annotation", "answer", "score", "value", "code")
QUESTION = ("question", "questionid")
NOTE = ("reason", "rationale", "explanation", "note", "notes", "comment")

NO_ID = frozenset(("", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"))
"""Empty, or what a spreadsheet's failed formula leaves."""

_USUAL = frozenset((*ID, *RESPONSE, *TEXT, *CONVERSATION, *PROMPT, *RATER, *LABEL))


def words(name: str) -> list[str]:
    return _WORD.findall(_CAMEL.sub(" ", unicodedata.normalize("NFKC", name)).casefold())


def key(name: str) -> str:
    """A column's name without its case, padding or punctuation."""
    return "".join(words(name))


def named(columns: Iterable[str], usual: Iterable[str]) -> str | None:
    """The column that has the most preferred of these names."""
    by_key = {key(column): column for column in reversed(list(columns))}
    return next((by_key[name] for name in usual if name in by_key), None)


def is_usual(cell: str) -> bool:
    """Whether a cell reads like the name of a column."""
    if len(cell) > 40:
        return False
    parts = words(cell)
    return "".join(parts) in _USUAL or (len(parts) > 1 and parts[-1] in ("id", "text", "narrative"))


def identifier(cell: str) -> str:
    """An id in its one spelling: 17, "17" and a spreadsheet's 17.0 are the same, and 007 is not 7."""
    cell = cell.strip()
    if "." in cell and (whole := _WHOLE.fullmatch(cell)):
        return whole[1]
    return cell if cell.isascii() else unicodedata.normalize("NFKC" if cell.isdecimal() else "NFC", cell)


def comparable(cell: str) -> str:
    """A value without its case, padding, full-width forms or trailing `.0`."""
    return " ".join(identifier(unicodedata.normalize("NFKC", cell)).split()).casefold()
