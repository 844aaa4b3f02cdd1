"""Dividing a release's items into splits, with related items kept together."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from adjudica.codebooks.errors import AdjudicaError, UsageError, suggest
from adjudica.codebooks.items import Item
from adjudica.codebooks.kinds.base import as_number
from adjudica.stores import items
from adjudica.stores.sql import Connection, chunks
from adjudica.study.core import Study
from adjudica.study.duplicates import near_duplicates
from adjudica.study.judging.recording import Quotations

# A split is also a file, and Windows keeps some names for devices.
_NAME = re.compile(r"(?!(all|aux|con|nul|prn|com\d|lpt\d)$)[a-z0-9_]{1,40}")
_EXAMPLE = "For example: --split train=80,test=20"


@dataclass
class Division:
    splits: dict[int, str] = field(default_factory=dict)
    ids: dict[int, str] = field(default_factory=dict)
    families: list[list[int]] = field(default_factory=list)
    """Near-duplicates and the items of a group, joined through each other."""
    quoted: set[int] = field(default_factory=set)
    """Items that the codebook uses as examples."""


def divide(study: Study, db: Connection, pks: Iterable[int], split: str, seed: int) -> Division:
    shares = _shares(split) if "=" in split or "," in split else None
    quotations = [quoted for question in study.codebook.questions if (quoted := Quotations(question))]
    found = Division()
    groups: dict[str, list[int]] = {}

    def read() -> Iterator[Item]:
        for chunk in chunks(pks):
            for pk, item in sorted(items.fetch(db, chunk).items()):
                found.ids[pk] = item.id
                if shares is None:
                    found.splits[pk] = _from_column(item, split)
                if item.group is not None:
                    groups.setdefault(item.group, []).append(pk)
                if any(quoted.hold(item) for quoted in quotations):
                    found.quoted.add(pk)
                yield item

    near = near_duplicates(read())
    pk_of = {id: pk for pk, id in found.ids.items()}
    pairs = [(pk_of[first], pk_of[later]) for later, first in near.items()]
    found.families = _families(found.ids, [*groups.values(), *pairs])
    if shares is not None:
        found.splits = _deal(found, shares, seed)
    return found


def is_test(split: str) -> bool:
    return split.startswith("test")


def _shares(text: str) -> dict[str, float]:
    """Percentages or fractions, scaled to sum to one."""
    sizes: dict[str, float] = {}
    for part in text.split(","):
        name, _, written = (word.strip() for word in part.partition("="))
        size = as_number(written.removesuffix("%"))
        if size is None or size <= 0 or name in sizes or not _NAME.fullmatch(name):
            raise UsageError(f"--split cannot use {part.strip()!r}: write a new name=share.", _EXAMPLE)
        sizes[name] = size
    total = sum(sizes.values())
    if abs(total - 1) > 0.011 and abs(total - 100) > 1.1:
        raise UsageError(f"The shares in --split add up to {total:g}, not to 100 or 1.", _EXAMPLE)
    return {name: size / total for name, size in sizes.items()}


def _from_column(item: Item, column: str) -> str:
    if column not in item.metadata:
        raise AdjudicaError(
            f"--split: item {item.id} has no value in a column {column!r}.",
            f"{suggest(column, item.metadata, 'columns')} Or give shares, as in --split train=80,test=20.",
        )
    name = re.sub(r"[\s.-]+", "_", item.metadata[column].strip().lower())
    if not _NAME.fullmatch(name):
        raise AdjudicaError(
            f"--split: {item.metadata[column]!r}, on item {item.id}, cannot name a split.",
            "Use a column with values such as train and test.",
        )
    return name


def _families(pks: Iterable[int], related: Iterable[Sequence[int]]) -> list[list[int]]:
    """The items, gathered so that no related set is divided."""
    parent = {pk: pk for pk in pks}

    def root(pk: int) -> int:
        while parent[pk] != pk:
            parent[pk] = parent[parent[pk]]
            pk = parent[pk]
        return pk

    for first, *others in related:
        for other in others:
            parent[root(other)] = root(first)
    found: dict[int, list[int]] = {}
    for pk in parent:
        found.setdefault(root(pk), []).append(pk)
    return list(found.values())


def _deal(division: Division, shares: Mapping[str, float], seed: int) -> dict[int, str]:
    """Each family goes to the split that is furthest from full; those the codebook quotes, not to a test."""
    gathered, ids, quoted = division.families, division.ids, division.quoted
    room = {name: share * len(ids) for name, share in shares.items()}
    open_to_quoted = [name for name in shares if not is_test(name)] or list(shares)
    dealt: dict[int, str] = {}

    def place(family: list[int]) -> tuple[bool, int]:
        return quoted.isdisjoint(family), items.seeded(seed, "split", min(ids[pk] for pk in family))

    for family in sorted(gathered, key=place):
        choices = list(shares) if quoted.isdisjoint(family) else open_to_quoted
        name = max(choices, key=lambda name: room[name] / shares[name])
        room[name] -= len(family)
        dealt |= dict.fromkeys(family, name)
    if empty := [name for name in shares if name not in set(dealt.values())]:
        raise AdjudicaError(
            f"The split {empty[0]!r} would be empty: there are too few unrelated items ({len(gathered):,}).",
            "Items of one group, and near-duplicates, stay together. Ask for fewer splits.",
        )
    return dealt
