"""A statistic's resampled values, and the interval that they give."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

import numpy as np

from adjudica.stats.arrays import Floats
from adjudica.stats.estimate import Estimate

Z = NormalDist().inv_cdf(0.975)
FEW_ITEMS = 10
FEW_GROUPS = 6


@dataclass(frozen=True)
class Draws:
    values: Floats
    """The observed value, then one per draw. NaN is undefined."""
    items: int = 0
    groups: int | None = None
    bounds: tuple[float, float] = (-1.0, 1.0)
    reason: str = ""
    warning: str = ""

    @classmethod
    def undefined(cls, reason: str) -> Self:
        return cls(np.array([np.nan]), reason=reason)

    @property
    def value(self) -> float | None:
        return None if np.isnan(self.values[0]) else float(self.values[0])

    @property
    def units(self) -> int:
        """How many independent observations there are."""
        return self.groups if self.groups and self.groups > 1 else self.items

    @property
    def defined(self) -> Floats:
        return self.values[1:][~np.isnan(self.values[1:])]

    @property
    def error(self) -> float:
        """The standard error."""
        return float(self.defined.std() * math.sqrt(self.units / max(self.units - 1, 1)))

    def counting(self, items: int, groups: int | None) -> Self:
        """For a figure that rests on other items than those drawn."""
        return replace(self, items=items, groups=groups)

    def quantiles(self, *shares: float) -> list[float]:
        """Percentiles of the draws, moved apart as Student's t is wider than the normal."""
        draws, (least, most) = np.sort(self.defined), self.bounds
        if self.units < 2 or not len(draws):
            return [least if share < 0.5 else most for share in shares]
        middle, *ends = np.interp([0.5, *shares], np.linspace(0, 1, len(draws)), draws)
        stretch = student(self.units - 1) / Z * math.sqrt(self.units / (self.units - 1))
        return [float(min(max(middle + stretch * (end - middle), least), most)) for end in ends]

    def estimate(self) -> Estimate:
        if self.value is None:
            return Estimate.undefined(self.reason)
        low, high = self.quantiles(0.025, 0.975)
        if not math.isfinite(high - low):
            return Estimate.undefined("one item is too few")
        warning = small_sample_warning(self.items, self.groups) or self.warning
        if not warning and (lost := 1 - len(self.defined) / (len(self.values) - 1)) > 0.01:
            warning = f"undefined in {lost:.0%} of the resamples, which the interval leaves out"
        return Estimate.within(self.value, low, high, self.items, warning)


def small_sample_warning(items: int, groups: int | None) -> str:
    if groups == 1:
        return "all items share one group, so the interval says nothing of other groups"
    if groups is not None and groups < FEW_GROUPS:
        return f"with fewer than {FEW_GROUPS} groups an interval may be too narrow"
    return f"with fewer than {FEW_ITEMS} items an interval may be too narrow" if items < FEW_ITEMS else ""


def student(freedom: int) -> float:
    """The 97.5th percentile of Student's t, to three places, without the second that scipy takes to load."""
    if freedom <= 4:
        return (12.7062, 4.3027, 3.1824, 2.7764)[freedom - 1]
    terms = (
        Z,
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return sum(term / float(freedom) ** power for power, term in enumerate(terms))
