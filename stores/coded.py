"""Columns of texts, held as numbers."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]


class Coded(NamedTuple):
    """A column of texts: each entry's index in `names`, or -1 for null."""

    codes: Ints
    names: list[str]


class Coder:
    """Builds a `Coded` from parts."""

    def __init__(self) -> None:
        self._codes: defaultdict[str | None, int] = defaultdict(count().__next__, {None: -1})
        self._parts: list[Ints] = []

    def add(self, texts: Sequence[str | None]) -> None:
        self._parts.append(np.fromiter(map(self._codes.__getitem__, texts), np.int32, len(texts)))

    def coded(self) -> Coded:
        return Coded(joined(self._parts), [name for name in self._codes if name is not None])


def joined(parts: list[Ints]) -> Ints:
    return np.concatenate(parts) if parts else np.zeros(0, np.int32)
