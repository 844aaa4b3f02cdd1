"""A label file's answers, checked against each other and ready to store."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from adjudica.codebooks.answers import VerdictStatus
from adjudica.codebooks.items import Item
from adjudica.codebooks.kinds.base import Kind, as_number
from adjudica.codebooks.model import Codebook
from adjudica.stores.readers import names
from adjudica.stores.readers.answers import Answer
from adjudica.stores.readers.cells import contradiction
from adjudica.stores.readers.entries import EntryReader


class Key(NamedTuple):
    item: str
    question: str
    rater: str
    """Empty for a ruling, of which an item has one whoever made it."""


class Said(NamedTuple):
    row: int
    rater: str
    status: str
    value: str | None
    note: str
    seconds: float | None


@dataclass
class Gathered:
    labels: dict[Key, Said] = field(default_factory=dict)
    verdicts: dict[Key, Said] = field(default_factory=dict)
    rulings: dict[Key, Said] = field(default_factory=dict)
    items: dict[str, tuple[int, Item]] = field(default_factory=dict)
    """Each item that the file names, without text, and its first row."""
    repeated: int = 0


def gather(answers: Iterable[Answer], entries: EntryReader, codebook: Codebook) -> Gathered:
    found, columns = Gathered(), entries.layout.columns
    by_kind = {"human": found.labels, "judge": found.verdicts, "ruling": found.rulings}
    repeats: dict[Key, dict[str, Said]] = {}
    for entry, question, status, value, verbatim in answers:
        cells = entry.cells
        if entry.item not in found.items:
            system, group = (
                names.identifier(cells.get(columns.get(role, ""), "")) for role in ("system", "group")
            )
            found.items[entry.item] = (
                entry.row,
                Item(entry.item, (), "", (system,) * bool(system), group or None),
            )
        seconds = as_number(cells.get(columns["seconds"], "")) if "seconds" in columns else None
        note = entry.note if verbatim else f"{entry.text}\n\n{entry.note}".strip()
        said = Said(entry.row, entry.rater, status, value, note, seconds)
        key = Key(entry.item, question.id, "" if entry.kind == "ruling" else entry.rater)
        if entry.kind == "judge" and (repeat := cells.get(columns.get("repeat", ""))):
            first = repeats.setdefault(key, {}).setdefault(repeat, said)
        else:
            first = by_kind[entry.kind].setdefault(key, said)
        if first is not said:
            if (first.status, first.value) != (status, value):
                both = [(each.row, each.value or each.status) for each in (first, said)]
                raise contradiction(entries.table, entry.rater, entry.item, *both)
            found.repeated += 1
    for key, runs in repeats.items():
        found.verdicts[key] = _combined(list(runs.values()), codebook.question(key.question).kind)
    return found


def _combined(runs: list[Said], kind: Kind) -> Said:
    """By the rule for a judge that the study itself asks several times."""
    from adjudica.judges import calls, combining

    verdict = combining.combine(
        kind, [calls.Answer(VerdictStatus(run.status), run.value, run.note) for run in runs]
    )
    return runs[0]._replace(status=verdict.status, value=verdict.value, note=verdict.reason)
