"""Ways in which a judge, or a rater, leans. Each is measured against the raters' mean on the same items."""

import numpy as np

from adjudica.stats.arrays import Floats, Mask, hashed, ranks, ratio
from adjudica.stats.cohen import NOTHING_PAIRED
from adjudica.stats.estimate import Estimate
from adjudica.stats.means import mean
from adjudica.stats.resampling import Design


def leniency(scores: Floats, labels: Floats, step: float, design: Design) -> Estimate:
    """How far above the raters the scores lie. `step` is the smallest difference that the scale allows."""
    return mean(scores - labels, design, NOTHING_PAIRED, imagined=(-step, step))


def position_bias(scores: Floats, labels: Floats, swapped: Mask, design: Design) -> Estimate:
    """The share of wins that the side shown first gets from the judge, less the share from the raters.

    Scores run from 0 (the first side as imported) to 2; `swapped` marks the pairs shown the other way round.
    """
    toward_first = (labels - scores) / 2 * np.where(swapped, -1, 1)
    return mean(toward_first, design, NOTHING_PAIRED, bounds=(-1, 1), imagined=(-0.5, 0.5))


def length_bias(scores: Floats, labels: Floats, lengths: Floats, design: Design) -> Estimate:
    """The rank correlation of score and length among items that the raters scored alike (a partial one).

    Longer texts are often better, and a plain correlation would call that a bias.
    """
    columns = np.array([scores, lengths, labels])
    keep = ~np.isnan(columns).any(axis=0)
    if keep.sum() < 5:
        return Estimate.undefined("fewer than five items have a text, a verdict and a label")
    sample = design.sample(keep, hashed(*columns[:, keep]))
    columns[:, keep] = [ranks(column) / keep.sum() - 0.5 for column in columns[:, keep]]
    rows, n = columns[:, sample.rows], sample.total()

    def covariance(one: int, other: int) -> Floats:
        return sample.total(rows[one] * rows[other]) - sample.total(rows[one]) * sample.total(rows[other]) / n

    def partial(one: int, other: int) -> Floats:
        explained = np.nan_to_num(ratio(covariance(one, 2) * covariance(other, 2), covariance(2, 2).round(9)))
        return (covariance(one, other) - explained).round(9)

    values = ratio(partial(0, 1), np.sqrt(np.maximum(partial(0, 0) * partial(1, 1), 0)))
    return sample.draws(values, "verdicts or lengths vary only with the labels").estimate()
