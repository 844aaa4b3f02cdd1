"""Many raters' labels, held as one entry per label so that sparse crowds cost no more than full tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from adjudica.stats.arrays import Floats, Ints, Mask, hashed, key_sums, numbered, ratio, spans, sum_by
from adjudica.stats.resampling import Design, Sample, imagined_pairs

NOTHING_PAIRED = "no item has labels from two raters"


class Overlap(NamedTuple):
    """The items that two raters share, and what each said."""

    raters: tuple[int, int]
    items: Ints
    first: Ints
    second: Ints


@dataclass(frozen=True)
class Ratings:
    """Entries are in order of item, then rater, and a rater labels an item at most once."""

    item: Ints
    rater: Ints
    code: Ints
    items: int
    raters: int
    levels: int

    @classmethod
    def of(cls, item: Ints, rater: Ints, code: Ints, items: int, raters: int, levels: int) -> Self:
        """From entries in any order."""
        place = item.astype(np.int64) * raters + rater
        if (place[1:] < place[:-1]).any():
            order = np.argsort(place)
            item, rater, code = item[order], rater[order], code[order]
        return cls(item, rater, code, items, raters, levels)

    @classmethod
    def from_table(cls, codes: Ints, levels: int) -> Self:
        """From a row per item and a column per rater."""
        given = codes >= 0
        item, rater = np.nonzero(given)
        return cls(item, rater, codes[given], codes.shape[0], codes.shape[1], levels)

    @cached_property
    def sizes(self) -> Ints:
        """How many labels each item has."""
        return np.bincount(self.item, minlength=self.items)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def patterns(self) -> NDArray[np.uint64]:
        """Equal for items that have the same labels, whoever gave them."""
        return key_sums(self.item, hashed(np.arange(self.levels))[self.code], self.items)

    def where(self, keep: Mask | Ints) -> Self:
        """Only these entries; items and raters keep their numbers."""
        return replace(self, item=self.item[keep], rater=self.rater[keep], code=self.code[keep])

    def recoded(self, codes: Ints, levels: int) -> Self:
        return replace(self, code=codes[self.code], levels=levels)

    def only(self, items: Ints) -> Self:
        """These items, numbered from zero in the order given."""
        entries = spans(self.starts[items], self.sizes[items])
        item = np.repeat(np.arange(len(items)), self.sizes[items])
        return replace(self, item=item, rater=self.rater[entries], code=self.code[entries], items=len(items))

    def column(self, rater: int) -> Ints:
        codes = np.full(self.items, -1, self.code.dtype)
        own = self.rater == rater
        codes[self.item[own]] = self.code[own]
        return codes

    def means(self, positions: Floats) -> Floats:
        """Rounded, so that equal means tie whatever the order in which they were summed."""
        return ratio(sum_by(self.item, positions[self.code], self.items), self.sizes).round(12)

    def others_means(self, positions: Floats) -> Floats:
        """For each entry, the mean of the other labels on its item."""
        own = positions[self.code]
        return ratio(sum_by(self.item, own, self.items)[self.item] - own, self.sizes[self.item] - 1).round(12)

    def matches(self) -> Ints:
        """For each entry, how many other labels on its item are the same."""
        cell, cells = numbered(self.item.astype(np.int64) * self.levels + self.code)
        return np.bincount(cell, minlength=cells)[cell] - 1

    def by_rater(self) -> Sequence[Ints]:
        """Each rater's entries."""
        order = np.argsort(self.rater.astype(np.min_scalar_type(self.raters)), kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.rater, minlength=self.raters))[:-1])[: self.raters]

    def entry_pairs(self) -> Iterator[tuple[Ints, Ints]]:
        """Every two entries on one item, once, in batches no longer than the entries themselves."""
        first = np.arange(len(self.item) - 1)
        for gap in range(1, int(self.sizes.max(initial=0))):
            first = first[first + gap < len(self.item)]
            first = first[self.item[first] == self.item[first + gap]]
            yield first, first + gap

    def overlaps(self) -> Iterator[Overlap]:
        """Every two raters who share an item."""
        ends = self.starts + self.sizes
        for rater, own in enumerate(self.by_rater()):
            later = ends[self.item[own]] - own - 1
            theirs, mine = spans(own + 1, later), np.repeat(own, later)
            others = self.rater[theirs].astype(np.min_scalar_type(self.raters))
            order = np.argsort(others, kind="stable")
            for part in np.split(order, np.flatnonzero(np.diff(others[order])) + 1) if len(order) else ():
                first, second = mine[part], theirs[part]
                yield Overlap(
                    (rater, int(others[part[0]])), self.item[first], self.code[first], self.code[second]
                )

    def resampled(self, design: Design, ordered: bool, least: int = 2) -> tuple[Self, Sample]:
        """The sample of items with at least so many labels, and the ratings of its rows, imagined ones last.

        An imagined item has the usual number of labels, all alike but for at most one.
        """
        keep = self.sizes >= least
        sample = design.sample(keep, self.patterns[keep])
        real = self.only(sample.rows)
        most, odd = imagined_pairs(self.levels, ordered)
        size = round(float(self.sizes[self.sizes >= 2].mean()))
        codes = np.column_stack([*[most] * (size - 1), odd])
        item = np.append(real.item, np.repeat(real.items + np.arange(len(most)), size))
        rater = np.append(real.rater, np.tile(np.arange(size), len(most)))
        rows = replace(
            real, item=item, rater=rater, code=np.append(real.code, codes), items=real.items + len(most)
        )
        return rows, sample.smoothed(len(most))
