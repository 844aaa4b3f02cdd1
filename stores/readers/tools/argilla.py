"""Argilla's records."""

from collections.abc import Iterator

from adjudica.stores.readers.tools.base import LABEL_ROLES, Record, Tool, labelled


def _wrote(record: Record) -> bool:
    return all(isinstance(record.get(name), dict) for name in ("fields", "responses"))


def _rows(record: Record) -> Iterator[Record]:
    labels = [
        {"question": question, "rater": response["user_id"]}
        | ({"status": "skipped"} if response.get("status") == "discarded" else {"label": response["value"]})
        for question, responses in record["responses"].items()
        for response in responses
        if response.get("status") != "draft"
    ]
    labels += [
        {"question": question, "rater": guess.get("agent") or "suggestion", "kind": "judge"}
        | {"label": guess["value"]}
        for question, guess in (record.get("suggestions") or {}).items()
    ]
    item = {**record["fields"], "metadata": record.get("metadata") or {}, "record_id": record["id"]}
    return labelled(item, labels)


TOOL = Tool("Argilla", _wrote, _rows, {**LABEL_ROLES, "id": "record_id"})
