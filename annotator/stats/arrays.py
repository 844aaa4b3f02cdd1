"""The array types and the few array idioms that the statistics share.

A code is a label's index on its scale, or -1 for none. A score is a number, or NaN for none.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def ratio(top: Any, bottom: Any) -> Floats:
    """NaN, with no warning, wherever the bottom is zero."""
    top, bottom = np.broadcast_arrays(np.asarray(top, float), np.asarray(bottom, float))
    quotient: Floats = np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom != 0)
    return quotient


def defined_mean(values: Floats, axis: int) -> Floats:
    return ratio(np.nansum(values, axis=axis), (~np.isnan(values)).sum(axis=axis))


def sum_by(index: Ints, values: Any, size: int) -> Floats:
    return np.bincount(index, values, size).astype(float, copy=False)


def numbered(values: NDArray[Any]) -> tuple[Ints, int]:
    """Each value's index among the distinct values in rising order, and how many of those there are."""
    if not len(values):
        return np.zeros(0, np.intp), 0
    if values.dtype.kind == "i" and values.min() >= 0 and values.max() < 4 * len(values) + 1024:
        present = np.bincount(values) > 0
        return (np.cumsum(present) - 1)[values], int(present.sum())
    distinct = np.sort(values)
    distinct = distinct[np.append(True, distinct[1:] != distinct[:-1])]
    if len(distinct) < 4096:
        return np.searchsorted(distinct, values), len(distinct)
    return np.unique(values, return_inverse=True)[1], len(distinct)


def representatives(index: Ints, size: int) -> Ints:
    """For each number below `size`, one place where it occurs."""
    places = np.zeros(size, np.intp)
    places[index] = np.arange(len(index))
    return places


def hashed(*columns: NDArray[Any]) -> NDArray[np.uint64]:
    """One 64-bit key per row (SplitMix64). Sums of keys stand for multisets, whatever their order."""
    keys = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        bits = (column + 0.0).view(np.uint64) if column.dtype == np.float64 else column.astype(np.uint64)
        keys += bits + np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            keys ^= keys >> np.uint64(shift)
            keys *= np.uint64(factor)
        keys ^= keys >> np.uint64(31)
    return keys


def key_sums(index: Ints, keys: NDArray[np.uint64], size: int) -> NDArray[np.uint64]:
    sums = np.zeros(size, np.uint64)
    np.add.at(sums, index, keys)
    return sums


def midranks(counts: Floats) -> Floats:
    """The rank, less a half, that each level's ties share. Levels rise along the last axis."""
    return np.cumsum(counts, axis=-1) - counts / 2


def ranks(values: NDArray[Any]) -> Floats:
    level, levels = numbered(values)
    return midranks(sum_by(level, None, levels))[level]


def coarse(level: Ints, levels: int, most: int) -> tuple[Ints, int]:
    """At most so many bands of about equal size, in the levels' order."""
    if levels <= most:
        return level, levels
    middles = midranks(sum_by(level, None, levels))
    band, bands = numbered(np.minimum(middles * most // len(level), most - 1).astype(np.intp))
    return band[level], bands


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges that begin at `starts`, end to end."""
    before = np.cumsum(lengths) - lengths
    return np.asarray(np.repeat(starts - before, lengths) + np.arange(int(lengths.sum())))
