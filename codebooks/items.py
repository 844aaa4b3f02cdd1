"""What is rated."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self


class Turn(NamedTuple):
    role: str
    content: str


Text = str | tuple[Turn, ...]
"""Plain text, or a conversation."""


def plain(text: Text) -> str:
    if isinstance(text, str):
        return text
    return "\n\n".join(f"{turn.role}: {turn.content}" for turn in text)


@dataclass(frozen=True, slots=True)
class Item:
    """One text or a pair. An item known only from a label file has none."""

    id: str
    texts: tuple[Text, ...] = ()
    prompt: Text = ""
    systems: tuple[str, ...] = ()
    """Who produced each text."""
    group: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_pair(self) -> bool:
        return len(self.texts) == 2

    @property
    def full_text(self) -> str:
        return "\n\n".join(plain(part) for part in (self.prompt, *self.texts) if part)

    def blinded(self) -> Self:
        """What a rater or a judge may see."""
        return replace(self, systems=(), group=None, metadata={})

    def swapped(self) -> Self:
        return replace(self, texts=self.texts[::-1], systems=self.systems[::-1])
