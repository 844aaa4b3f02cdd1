"""What calls cost, and the limit that a run may not pass."""

import asyncio
from dataclasses import dataclass
from typing import Any

from adjudica.judges.calls import Usage
from adjudica.judges.services import SERVICES
from adjudica.judges.settings import Settings

Rate = tuple[tuple[int, float], ...]
"""Dollars per million tokens, for prompts longer than each number of tokens."""


@dataclass(frozen=True)
class Price:
    input: Rate
    output: Rate
    cache_read: Rate
    cache_write: Rate

    @classmethod
    def flat(cls, input: float, output: float) -> "Price":
        return cls(((0, input),), ((0, output),), ((0, input),), ((0, input),))

    def cost(self, usage: Usage) -> float:
        fresh = max(0, usage.input - usage.cache_read - usage.cache_write)
        counts = (fresh, usage.output, usage.cache_read, usage.cache_write)
        rates = (self.input, self.output, self.cache_read, self.cache_write)
        return sum(count * _at(rate, usage.input) for count, rate in zip(counts, rates, strict=True)) / 1e6

    def most(self, input: int, output: int) -> float:
        return max(self.cost(Usage(input, output)), self.cost(Usage(input, output, cache_write=input)))


FREE = Price.flat(0, 0)


def find_price(settings: Settings) -> Price | None:
    """The user's price, or else the list price that genai-prices ships with. Nothing is fetched."""
    if settings.input_price is not None and settings.output_price is not None:
        return Price.flat(settings.input_price, settings.output_price)
    service = SERVICES.get(settings.provider)
    if service is None or not (service.price_list or settings.base_url):
        return FREE
    if not service.price_list:
        return None
    import genai_prices

    try:
        usage = genai_prices.Usage(input_tokens=1)
        listed = genai_prices.calc_price(
            usage, settings.model_name, provider_id=service.price_list
        ).model_price
    except LookupError:
        return None
    input, output = _rate(listed.input_mtok), _rate(listed.output_mtok)
    if not (input and output):
        return None
    return Price(
        input, output, _rate(listed.cache_read_mtok) or input, _rate(listed.cache_write_mtok) or input
    )


def _rate(listed: Any) -> Rate:
    if listed is None:
        return ()
    tiers = [(tier.start, float(tier.price)) for tier in getattr(listed, "tiers", ())]
    return ((0, float(getattr(listed, "base", listed))), *tiers)


def _at(rate: Rate, prompt_tokens: int) -> float:
    return next((price for start, price in reversed(rate) if prompt_tokens > start), rate[0][1])


class Budget:
    """A hard limit shared by a run's judges: each request first reserves the most that it could cost."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.spent = 0.0
        self._held: list[float] = []
        self._settled = asyncio.Event()

    async def reserve(self, amount: float) -> bool:
        """Waits while other requests hold the money. False if it can never be had."""
        while amount and self.spent + sum(self._held) + amount > self.limit:
            if self.spent + amount > self.limit:
                return False
            self._settled.clear()
            await self._settled.wait()
        self._held.append(amount)
        return True

    def settle(self, reserved: float, cost: float) -> None:
        self._held.remove(reserved)
        self.spent += cost
        self._settled.set()
