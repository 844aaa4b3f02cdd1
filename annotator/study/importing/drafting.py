"""A codebook drafted from the labels in a file."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

import tomlkit

from adjudica.codebooks.display import counted, one_line
from adjudica.codebooks.errors import AdjudicaError
from adjudica.codebooks.files import parse_codebook
from adjudica.codebooks.kinds.base import as_number, folded
from adjudica.stores.readers import names
from adjudica.stores.readers.entries import EntryReader
from adjudica.stores.readers.files import open_table
from adjudica.stores.readers.filters import Selection, parse_mapping
from adjudica.stores.readers.label_columns import Layout, Who, choose_layout
from adjudica.stores.readers.nested import decoded, spell
from adjudica.stores.readers.ratings import Ratings, collect_ratings
from adjudica.study.importing.requests import LabelRequest

_POSITIVE = {"yes", "y", "true", "1", "accept", "pass", "positive", "correct"}
_NEGATIVE = {"no", "n", "false", "0", "reject", "fail", "negative", "incorrect"}
_TIES = {"tie", "equal", "same", "draw"}
_MOST_LABELS = 60
_MOST_STEPS = 11


def draft_codebook(request: LabelRequest) -> tuple[str, list[str]]:
    """The codebook's text, and notes on what was decided."""
    with open_table(request.file, request.options) as table:
        layout = choose_layout(table, request.columns)
        selection = Selection(table, request.where)
        # People say what the labels are; a judge's cells may hold anything.
        by_people = any(entry.kind != "judge" for entry in EntryReader(selection, layout, numbered=True))
        kinds: tuple[Who, ...] = ("human", "ruling") if by_people else ("judge",)
        found = collect_ratings(selection, layout, parse_mapping(request.mapping), kinds=kinds)
    questions, notes = tomlkit.aot(), list(table.source.notes)
    for name, ratings in found.items():
        id = name or request.question or _name_from(layout)
        if question := _question(id, ratings):
            questions.append(question)
        else:
            notes.append(f"Left out {id!r}: its answers are free text, or all the same.")
    if not questions:
        raise AdjudicaError(
            f"The answers in {table.name} are free text, or all the same, so they make no question.",
            "Name the column of labels with --label, or a column per rater with --raters.",
        )
    document = tomlkit.document()
    document.add(
        tomlkit.comment(f"Drafted from {one_line(table.name)}. Check each kind and order of labels.")
    )
    document["questions"] = questions
    text = tomlkit.dumps(document)
    parse_codebook(text, "the draft")
    return text, notes


def _name_from(layout: Layout) -> str:
    column = layout.slots[0].column
    return "label" if layout.wide or names.is_usual(column.rpartition(".")[2]) else column


def _question(id: str, ratings: Ratings) -> Any:
    counts = Counter(ratings.labels[code] for code in ratings.label.tolist())
    if (shape := _shape(counts)) is None:
        return None
    settings, remark = shape
    question: Any = tomlkit.table()
    question.update({"id": id, "text": f"What is its {id}?", **settings})
    question.item("kind").comment(remark)
    if "labels" in settings and settings["kind"] != "multi":
        uses = ", ".join(f"{one_line(label, 20)} {count:,}" for label, count in counts.most_common(12))
        question.add(tomlkit.comment(f"{counted(counts.total(), 'label')} in the file: {uses}"))
    return question


def _shape(counts: Mapping[str, int]) -> tuple[dict[str, Any], str] | None:
    labels = sorted(counts, key=folded)
    numbers = [number for label in labels if (number := as_number(label)) is not None]
    spelled = set(map(folded, labels))
    if len(numbers) == len(labels) > 1 and spelled != {"0", "1"}:
        return _numeric(numbers)
    if any(isinstance(decoded(label), list) for label in labels):
        members = {spell(part) for label in labels for part in _members(label)}
        return {"kind": "multi", "labels": sorted(members)}, "any number of the labels"
    if len(labels) < 2 or len(labels) > _MOST_LABELS or sum(counts.values()) < 1.25 * len(labels) > 6:
        return None
    if len(labels) == 2:
        labels.sort(
            key=lambda label: (folded(label) not in _POSITIVE, folded(label) in _NEGATIVE, counts[label])
        )
        return {"kind": "binary", "labels": labels}, "the first label is the positive one"
    if len(labels) == 3 and len(ties := [label for label in labels if folded(label) in _TIES]) == 1:
        first, second = (label for label in labels if label not in ties)
        return {"kind": "pair", "labels": [first, *ties, second]}, "first better, tie, second better"
    return {"kind": "choice", "labels": labels}, 'if they have an order, write them in it and say "scale"'


def _numeric(numbers: list[float]) -> tuple[dict[str, Any], str]:
    low, high = math.floor(min(numbers)), math.ceil(max(numbers))
    if high - low >= _MOST_STEPS or not all(number.is_integer() for number in numbers):
        return {"kind": "number", "min": low, "max": high}, "widen min and max to the whole range"
    remark = 'if the numbers are only codes, say "choice"'
    if (low, high) == (0, 2):
        remark += '; if 0 is a tie, "pair" with [1, 0, 2]'
    return {"kind": "scale", "labels": list(range(low, high + 1))}, remark


def _members(label: str) -> list[Any]:
    listed = decoded(label)
    return listed if isinstance(listed, list) else [label]
