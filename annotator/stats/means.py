"""Shares, means and medians."""

import math

import numpy as np

from adjudica.stats.arrays import Floats, Mask, ratio
from adjudica.stats.draws import Z, small_sample_warning
from adjudica.stats.estimate import Estimate
from adjudica.stats.resampling import INDEPENDENT, Design

NO_ITEMS = "there are no items to compare"


def wilson(hits: int, n: int, reason: str = NO_ITEMS) -> Estimate:
    if not n:
        return Estimate.undefined(reason)
    middle = (hits + Z**2 / 2) / (n + Z**2)
    reach = Z * math.sqrt(hits * (n - hits) / n + Z**2 / 4) / (n + Z**2)
    return Estimate.within(hits / n, max(middle - reach, 0.0), min(middle + reach, 1.0), n)


def share(hit: Mask, among: Mask, design: Design = INDEPENDENT, reason: str = NO_ITEMS) -> Estimate:
    if design.clusters(among) is None:
        return wilson(int(np.count_nonzero(hit & among)), int(np.count_nonzero(among)), reason)
    return mean(np.where(among, hit, np.nan), design, reason, bounds=(0.0, 1.0), imagined=(0.0, 1.0))


def mean_share(shares: Floats, design: Design = INDEPENDENT, reason: str = NO_ITEMS) -> Estimate:
    """The mean of values from 0 to 1: Wilson's interval where they are independent hits and misses."""
    keep = ~np.isnan(shares)
    if (~keep | (shares == 0) | (shares == 1)).all():
        return share(shares == 1, keep, design, reason)
    return mean(shares, design, reason, bounds=(0.0, 1.0), imagined=(0.0, 1.0))


def mean(
    scores: Floats,
    design: Design = INDEPENDENT,
    reason: str = NO_ITEMS,
    bounds: tuple[float, float] = (-math.inf, math.inf),
    imagined: tuple[float, ...] = (),
) -> Estimate:
    """`imagined` names values that could have occurred, each of which joins the draws as half an item."""
    keep = ~np.isnan(scores)
    if not keep.any():
        return Estimate.undefined(reason)
    sample = design.sample(keep, scores[keep].round(12))
    values = np.append(scores[sample.rows], imagined)
    if imagined:
        sample = sample.smoothed(len(imagined), len(imagined) / 2)
    return sample.draws(ratio(sample.total(values), sample.total()), reason, *bounds).estimate()


def median(values: Floats, reason: str = NO_ITEMS) -> Estimate:
    """With the interval between two order statistics, which assumes nothing of the distribution."""
    values = np.sort(values[~np.isnan(values)])
    if not (n := len(values)):
        return Estimate.undefined(reason)
    outside = max(math.floor((n + 1 - Z * math.sqrt(n)) / 2) - 1, 0)
    middle = (values[(n - 1) // 2] + values[n // 2]) / 2
    return Estimate.within(middle, values[outside], values[n - 1 - outside], n, small_sample_warning(n, None))
