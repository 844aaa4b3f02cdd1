"""A bare ratings file, read with no study and no codebook."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

from adjudica.codebooks.answers import LabelStatus
from adjudica.codebooks.display import counted
from adjudica.codebooks.errors import suggest
from adjudica.codebooks.kinds.base import as_number
from adjudica.codebooks.rounds import Purpose
from adjudica.stores.readers import names
from adjudica.stores.readers.cells import Misfits, contradiction, identity, looks_numeric, readings
from adjudica.stores.readers.entries import Entry, EntryReader
from adjudica.stores.readers.filters import Selection
from adjudica.stores.readers.label_columns import Layout, Who
from adjudica.stores.readers.limits import ReadError
from adjudica.stores.readers.table import Table
from adjudica.stores.readers.tools import own

_MISSING = {"na", "n/a", "nan", "null", "#n/a", ".", "-"}


@dataclass
class _Typed:
    """One question's entries, a list per field: a million tuples would keep the garbage collector busy."""

    question: str
    rows: list[int] = field(default_factory=list)
    items: list[str] = field(default_factory=list)
    raters: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def only(self, kept: list[bool]) -> "_Typed":
        items, raters, texts = (list(compress(part, kept)) for part in (self.items, self.raters, self.texts))
        return _Typed(self.question, list(compress(self.rows, kept)), items, raters, texts)


@dataclass(frozen=True)
class Ratings:
    """One question's labels: `raters[rater[i]]` gave `items[item[i]]` the label `labels[label[i]]`."""

    items: list[str]
    raters: list[str]
    labels: list[str]
    """Each of the three in order of first appearance."""
    item: list[int]
    rater: list[int]
    label: list[int]

    @property
    def numeric(self) -> bool:
        return all(as_number(label) is not None for label in self.labels)


def pick_question(questions: Mapping[str, Ratings], name: str | None) -> Ratings:
    if len(questions) == 1 and (name is None or "" in questions):
        return next(iter(questions.values()))
    if name is None:
        raise ReadError("The file has several questions.", f"Add --question {' or '.join(questions)}.")
    for known, ratings in questions.items():
        if names.comparable(known) == names.comparable(name):
            return ratings
    raise ReadError(f"The file has no question {name!r}.", suggest(name, questions, "questions"))


def collect_ratings(
    selection: Selection,
    layout: Layout,
    mapping: Mapping[str, str],
    scale: Sequence[str] = (),
    kinds: Sequence[Who] = ("human",),
) -> dict[str, Ratings]:
    """By the file's `question` column, or under "". With a `scale`, every label has to be on it."""
    table = selection.table
    gathered: dict[str, _Typed] = {}
    by_spelling: dict[str, _Typed] = {}
    others = 0
    entries: Iterable[Entry] = EntryReader(selection, layout, numbered=True)
    if table.format == own.LABELS:
        table.source.note("Used each rater's first blind label on randomly picked items, as a study does.")
        entries = _headline(entries)
    for row, item, question, rater, kind, text, _, _, _ in entries:
        if kind not in kinds or not text:
            others += 1
            continue
        if (typed := by_spelling.get(question)) is None:
            typed = by_spelling[question] = gathered.setdefault(names.comparable(question), _Typed(question))
        typed.rows.append(row)
        typed.items.append(item)
        typed.raters.append(rater)
        typed.texts.append(text)
    if others:
        table.source.note(f"Left out {counted(others, 'entry', 'entries')}: skips, verdicts or rulings.")
    if not gathered:
        raise ReadError(
            f"{table.name} holds no labels by people.", "Name their columns with --label or --raters."
        )
    return {
        typed.question: _coded(table, typed, _labels(table, typed, mapping, scale))
        for typed in gathered.values()
    }


def _headline(entries: Iterable[Entry]) -> Iterator[Entry]:
    seen: set[tuple[str, str, str]] = set()
    for entry in entries:
        how, key = own.circumstances(entry.cells), (entry.item, entry.question, entry.rater)
        counts = how.purpose == Purpose.LABEL and not (how.targeted or how.stale)
        if counts and how.blind_status in (LabelStatus.OK, LabelStatus.UNSURE) and key not in seen:
            seen.add(key)
            yield entry._replace(text=how.blind_label)


def _labels(table: Table, typed: _Typed, mapping: Mapping[str, str], scale: Sequence[str]) -> dict[str, str]:
    """The label that each text spells. Texts that are dropped or missing are left out."""
    counts = Counter(typed.texts)
    read = {
        text: found[-1] for text in counts if (found := readings(text, table, mapping)) and found != ["[]"]
    }
    spellings = {identity(label): label for label in scale}
    numbers = sum(counts[text] for text, label in read.items() if looks_numeric(label))
    numeric = numbers > 0.8 * sum(counts[text] for text in read if read[text].casefold() not in _MISSING) > 0
    labels, misfits = {}, Misfits(table)
    for text, label in read.items():
        spelled, missing = identity(label), label.casefold() in _MISSING
        if spelled in spellings or not (scale or (numeric and as_number(label) is None)):
            labels[text] = spellings.setdefault(spelled, label if as_number(label) is None else spelled)
            if missing and not scale:
                table.source.note(f"Counted {label!r} as a label; --map '{label}=' would leave it out.")
        elif missing:
            table.source.note(f"Left out {text!r} as missing ({counted(counts[text], 'cell')}).")
        else:
            misfits.counts[text] = 0
    if misfits.counts:
        for row, text in zip(typed.rows, typed.texts, strict=True):
            if text in misfits.counts:
                misfits.add(text, row)
        if scale:
            raise misfits.error("labels that are not on the scale", f"The scale is {', '.join(scale)}.")
        raise misfits.error(
            "labels that are not plain numbers, among ones that are",
            "If they are labels too, list all with --scale.",
        )
    return labels


def _coded(table: Table, typed: _Typed, labels: dict[str, str]) -> Ratings:
    if not labels.keys() >= set(typed.texts):
        typed = typed.only([text in labels for text in typed.texts])
    items, raters = _codes(typed.items), _codes(typed.raters)
    item, rater = [items[name] for name in typed.items], [raters[name] for name in typed.raters]
    keys = [code * len(raters) + other for code, other in zip(item, rater, strict=True)]
    if len(set(keys)) < len(keys):
        return _coded(table, _without_repeats(table, typed, keys, labels), labels)
    codes = _codes(labels.values())
    by_text = {text: codes[label] for text, label in labels.items()}
    return Ratings(
        list(items), list(raters), list(codes), item, rater, [by_text[text] for text in typed.texts]
    )


def _codes(values: Iterable[str]) -> dict[str, int]:
    return {value: code for code, value in enumerate(dict.fromkeys(values))}


def _without_repeats(table: Table, typed: _Typed, keys: list[int], labels: dict[str, str]) -> _Typed:
    firsts: dict[int, int] = {}
    for index, key in enumerate(keys):
        first = firsts.setdefault(key, index)
        if labels[typed.texts[first]] != labels[typed.texts[index]]:
            both = [(typed.rows[at], typed.texts[at]) for at in (first, index)]
            raise contradiction(table, typed.raters[index], typed.items[index], *both)
    table.source.note(f"Left out {counted(len(keys) - len(firsts), 'repeat')} of the same label.")
    return typed.only([firsts[key] == index for index, key in enumerate(keys)])
