"""Lists and filters as people type them, in a flag or a field."""

import os
from collections.abc import Iterable
from pathlib import Path

from adjudica.codebooks.errors import UsageError


def listed(text: str | None, separator: str = ",") -> list[str]:
    """The names in "a, b,c"."""
    return [name.strip() for name in (text or "").split(separator) if name.strip()]


def conditions(where: Iterable[str] | None) -> dict[str, list[str]]:
    """The values that filters such as "State=FL" allow in each column."""
    allowed: dict[str, list[str]] = {}
    for condition in where or ():
        column, equals, value = condition.partition("=")
        if not equals or not column.strip():
            raise UsageError(
                f"The filter {condition!r} is not COL=VALUE.", "For example: Issue=Fraud or scam"
            )
        allowed.setdefault(column.strip(), []).append(value.strip())
    return allowed


def whole(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise UsageError(f"{text!r} is not a whole number.") from None


def typed_path(name: str | os.PathLike[str]) -> Path:
    """With ~ for the home folder. `Path.expanduser` would raise for a name such as ~notes.csv."""
    return Path(name) if os.path.lexists(name) else Path(os.path.expanduser(name))  # noqa: PTH111
