"""Prodigy's decisions: accept or reject a suggested label, or choose among options."""

from collections.abc import Iterator

from adjudica.stores.readers.tools.base import LABEL_ROLES, Record, Tool, labelled, one_or_many

_DECISION = ("answer", "accept", "label", "options", "config", "html")


def _wrote(task: Record) -> bool:
    return {"_input_hash", "_task_hash", "answer"} <= task.keys()


def _rows(task: Record) -> Iterator[Record]:
    label = {"rater": task.get("_annotator_id") or task.get("_session_id") or "prodigy"}
    chooses = bool(task.get("options"))
    if task["answer"] == "ignore" or (chooses and task["answer"] == "reject"):
        label["status"] = "skipped"
    else:
        label["label"] = one_or_many(task.get("accept") or []) if chooses else task["answer"]
    label["question"] = None if chooses else task.get("label")
    item = {name: value for name, value in task.items() if name not in _DECISION and name[:1] != "_"}
    return labelled({**item, "_input_hash": task["_input_hash"]}, [label])


TOOL = Tool(
    "Prodigy", _wrote, _rows, {**LABEL_ROLES, "own_id": "_input_hash"}, {"accept": "yes", "reject": "no"}
)
