"""promptfoo's results: each output is an item, and its assertions together are one judge."""

from collections.abc import Iterator

from adjudica.stores.readers.tools.base import LABEL_ROLES, Record, Tool, labelled

_PROVIDER_ERROR = "2"


def _wrote(document: Record) -> bool:
    summary = document.get("results")
    return isinstance(summary, dict) and {"results", "stats"} <= summary.keys()


def _rows(document: Record) -> Iterator[Record]:
    for number, result in enumerate(document["results"]["results"], 1):
        provider, grading = result["provider"], result.get("gradingResult")
        output = (result.get("response") or {}).get("output")
        item = {
            "id": result.get("id") or number,
            "prompt": result["prompt"]["raw"],
            "output": [output] if isinstance(output, dict) else output,
            "system": provider.get("label") or provider["id"],
            "group": result.get("testIdx"),
            "vars": result.get("vars") or {},
        }
        verdict: Record = {"rater": "promptfoo", "kind": "judge"}
        if not grading or result.get("failureReason") == _PROVIDER_ERROR:
            verdict |= {"status": "failed", "note": result.get("error")}
        else:
            verdict |= {"label": "pass" if grading["pass"] else "fail", "note": grading.get("reason")}
        yield from labelled(item, [verdict])


TOOL = Tool("promptfoo", _wrote, _rows, {**LABEL_ROLES, "id": "id", "text": "output"}, one_document=True)
