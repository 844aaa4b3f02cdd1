"""Users' text, made safe for a terminal. The original is what is stored."""

import re

# Controls, bidirectional overrides and lone surrogates: a terminal obeys these instead of showing them.
_OBEYED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# With one slash too, which is what is left of an address that was taken for a path.
_PASSWORD = re.compile(r"(?i)(\w:[/\\]+[^:/@\s]*:)\S+(?=@)|([?&]\w*(?:password|secret)=)[^&\s]+")


def visible(text: str) -> str:
    """The text with every character that could drive a terminal spelled out as its code."""
    return _OBEYED.sub(_code, text.replace("\r\n", "\n"))


def without_passwords(text: str) -> str:
    """Those in the addresses of servers."""
    return _PASSWORD.sub(r"\1\2***", text)


def one_line(text: str, width: int = 80) -> str:
    line = visible(" ".join(text[: width * 4].split()))
    return line if len(line) <= width and len(text) <= width * 4 else line[: width - 1] + "…"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _code(match: re.Match[str]) -> str:
    point = ord(match.group())
    return f"\\x{point:02x}" if point < 0x100 else f"\\u{point:04x}"
