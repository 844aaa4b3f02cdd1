"""Cohen's kappa between two columns of codes."""

from typing import Literal

import numpy as np

from adjudica.stats.arrays import Floats, Ints, ratio
from adjudica.stats.draws import Draws
from adjudica.stats.resampling import INDEPENDENT, Design, imagined_pairs

Weighting = Literal["plain", "linear", "quadratic"]

NOTHING_PAIRED = "no item has an answer from both"
ONE_LABEL = "only one label was used, so agreement by chance is already perfect"


def cohen_kappa(
    first: Ints,
    second: Ints,
    levels: int,
    weighting: Weighting = "plain",
    design: Design = INDEPENDENT,
    steps: Floats | None = None,
) -> Draws:
    """One less observed over expected disagreement. `.estimate()` gives the figure with its interval.

    `levels` counts the declared labels, used or not. Weights follow `steps`, by default 0, 1, 2 and so on.
    Undefined where nothing is paired or both sides give one and the same label throughout. For two labels
    and no groups the draws are Dirichlet(counts + 0.5).
    """
    keep = (first >= 0) & (second >= 0)
    if not keep.any():
        return Draws.undefined(NOTHING_PAIRED)
    sample = design.sample(keep, first[keep].astype(np.int64) * levels + second[keep])
    extra_first, extra_second = imagined_pairs(levels, ordered=weighting != "plain")
    left, right = np.append(first[sample.rows], extra_first), np.append(second[sample.rows], extra_second)
    sample = sample.smoothed(len(extra_first))
    distance = distances(np.arange(levels, dtype=float) if steps is None else steps, weighting)
    left_counts, right_counts = (sample.totals(cell=side, cells=levels) for side in (left, right))
    expected = ratio(((left_counts @ distance) * right_counts).sum(axis=1), left_counts.sum(axis=1))
    return sample.draws(1 - ratio(sample.total(distance[left, right]), expected), ONE_LABEL)


def confusion(first: Ints, second: Ints, levels: int) -> Ints:
    """How often the first gave the row's label and the second the column's."""
    keep = (first >= 0) & (second >= 0)
    cells = first[keep].astype(np.int64) * levels + second[keep]
    return np.bincount(cells, minlength=levels**2).reshape(levels, levels)


def distances(steps: Floats, weighting: Weighting) -> Floats:
    apart = np.abs(steps[:, None] - steps)
    return {"plain": 1 - np.eye(len(steps)), "linear": apart, "quadratic": apart**2}[weighting]
