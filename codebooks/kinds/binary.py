from adjudica.codebooks.kinds.base import Kind, folded

_TRUTH = {
    **dict.fromkeys(("yes", "y", "true", "1", "1.0"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0"), False),
}


class Binary(Kind):
    """One of two labels; the first is the positive one."""

    name = "binary"
    ordered = True

    def problem(self) -> str | None:
        return super().problem() if len(self.labels) == 2 else "a binary question has exactly two labels"

    def parse(self, text: str) -> str | None:
        if (label := super().parse(text)) is not None:
            return label
        # Only where the labels themselves say yes and no: elsewhere a 1 could mean either.
        by_truth = {_TRUTH.get(folded(label)): label for label in self.labels}
        return by_truth.get(_TRUTH.get(folded(text))) if set(by_truth) == {True, False} else None

    def position(self, value: str) -> float:
        return 1.0 - self.labels.index(value)
