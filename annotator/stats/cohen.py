"""Cohen's kappa between two columns of codes."""

from typing import Literal

import numpy as np

from adjudica.stats.arrays import Floats, Ints, ratio
from adjudica.stats.draws import Draws
from adjudica.stats.resampling import INDEPENDENT, SHORT_SCALE, Design, imagined_pairs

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

    `levels` counts the declared labels, used or not. Weights follow the rising `steps`, by default 0, 1, 2….
    Undefined where nothing is paired or both sides give one and the same label throughout. For two labels
    and no groups the draws are Dirichlet(counts + 0.5).
    """
    keep = (first >= 0) & (second >= 0)
    if not keep.any():
        return Draws.undefined(NOTHING_PAIRED)
    cells = first[keep].astype(np.int64) * levels + second[keep]
    if np.ptp(cells) == 0 and cells[0] % (levels + 1) == 0:
        return Draws.undefined(ONE_LABEL)
    sample = design.sample(keep, cells)
    extra_first, extra_second = imagined_pairs(levels, ordered=weighting != "plain")
    left, right = np.append(first[sample.rows], extra_first), np.append(second[sample.rows], extra_second)
    sample = sample.smoothed(len(extra_first))
    steps = np.arange(levels, dtype=float) if steps is None else steps - steps.mean()
    apart = np.abs(steps[left] - steps[right])
    observed = sample.total(
        left != right if weighting == "plain" else apart if weighting == "linear" else apart**2
    )
    n = sample.total()
    if levels <= SHORT_SCALE:
        lefts, rights = (sample.totals(cell=side, cells=levels) for side in (left, right))
        expected = (lefts * _distance_to(rights, steps, weighting)).sum(axis=1)
    else:
        lefts, rights = (sample.counts(side, levels) for side in (left, right))
        from_left, from_right = _distance_to(rights, steps, weighting), _distance_to(lefts, steps, weighting)
        growth = n / n[0]
        expected = growth * sample.total(from_left[left] + from_right[right]) - growth**2 * (
            lefts @ from_left
        )
    return sample.draws(1 - ratio(n * observed, expected), ONE_LABEL)


def confusion(first: Ints, second: Ints, levels: int) -> Ints:
    """How often the first gave the row's label and the second the column's."""
    keep = (first >= 0) & (second >= 0)
    cells = first[keep].astype(np.int64) * levels + second[keep]
    return np.bincount(cells, minlength=levels**2).reshape(levels, levels)


def distances(steps: Floats, weighting: Weighting) -> Floats:
    apart = np.abs(steps[:, None] - steps)
    return {"plain": 1 - np.eye(len(steps)), "linear": apart, "quadratic": apart**2}[weighting]


def _distance_to(counts: Floats, steps: Floats, weighting: Weighting) -> Floats:
    """From each level to all the counted answers, without a table of levels × levels."""
    n = counts.sum(axis=-1, keepdims=True)
    total = (counts @ steps)[..., None]
    if weighting == "plain":
        distance = n - counts
    elif weighting == "linear":
        below, below_total = np.cumsum(counts, axis=-1), np.cumsum(counts * steps, axis=-1)
        distance = steps * (2 * below - n) + total - 2 * below_total
    else:
        distance = n * steps**2 - 2 * steps * total + (counts @ steps**2)[..., None]
    return np.asarray(distance)
