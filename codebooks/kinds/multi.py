import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from adjudica.codebooks.kinds.base import Kind, folded, reaches

_NOTHING = ("none", "(none)", "[]", "[ ]")


class Multi(Kind):
    """Any subset of the labels, stored as a JSON list in the order declared."""

    name = "multi"
    level = "set"

    def expected(self) -> str:
        return f"any of: {', '.join(self.labels)}; or none"

    def parse(self, text: str) -> str | None:
        text = text.strip()
        if (label := self._label(text)) is not None:
            return self.join([label])
        if folded(text) in _NOTHING:
            return self.join([])
        labels = [self._label(part) for part in listed_parts(text)]
        # A blank or a stray separator is a missing answer, not a choice of no labels.
        if not labels or None in labels:
            return None
        return self.join(label for label in labels if label is not None)

    def join(self, labels: Iterable[str]) -> str:
        chosen = set(labels)
        return json.dumps([label for label in self.labels if label in chosen], ensure_ascii=False)

    def members(self, value: str) -> tuple[str, ...]:
        return tuple(json.loads(value))

    def show(self, value: str) -> str:
        return ", ".join(self.members(value)) or "(none)"

    def typical(self, values: Sequence[str]) -> str | None:
        return self._majority(values, 0.5) if values else None

    def _majority(self, values: Sequence[str], consensus: float) -> str | None:
        """Label by label: enough raters must agree that it applies, or that it does not."""
        total = len(values)
        votes = Counter(label for value in values for label in self.members(value))
        for count in votes.values():
            if 2 * count == total or not reaches(max(count, total - count), total, consensus):
                return None
        return self.join(label for label, count in votes.items() if 2 * count > total)


def listed_parts(text: str) -> list[str]:
    if text.startswith("[") and text.endswith("]"):
        try:
            return [str(part) for part in json.loads(text)]
        except (ValueError, RecursionError):
            text = text[1:-1]
    separator = next((mark for mark in "|;\n" if mark in text), ",")
    return [re.sub(r"^(['\"])(.*)\1$", r"\2", part.strip()) for part in text.split(separator) if part.strip()]
