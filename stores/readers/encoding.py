"""Which encoding a text file has. Only what can be told apart reliably is guessed."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TextIO

from adjudica.codebooks.errors import UsageError
from adjudica.stores.readers.limits import ReadError
from adjudica.stores.readers.source import Source

_CHUNK = 2**20
_SEARCHED_CHUNKS = 256
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
# What other encodings look like as Windows-1252: runs of accents, or signs and capitals inside words.
_GARBLED = re.compile(r"[^\x00-\x7f\xa0–—…‘’“”•]{4}|[a-z][‚ƒ†‡ˆ‰ŠŒŽ˜Ÿ¡-¬¯-³¸-¿À-ÖØ-Þ][a-z]|[a-z][Ž‚ƒˆ]")
_HINT = "Save it as UTF-8, or name its encoding with --encoding, such as cp1252, cp1251, gbk or shift_jis."


@dataclass(frozen=True)
class TextSource:
    source: Source
    encoding: str

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        with self.source.open() as stream, io.TextIOWrapper(stream, self.encoding, newline="") as text:
            try:
                yield text
            except UnicodeError:
                where = f"{self.source.name}, line {self._first_bad_line()}"
                name = self.encoding.upper().removesuffix("-SIG")
                raise ReadError(f"{where}: this is not {name} text.", _HINT) from None

    def head(self, size: int) -> str:
        with self.open() as text:
            return text.read(size)

    def _first_bad_line(self) -> int:
        decoder, line = codecs.getincrementaldecoder(self.encoding)("replace"), 1
        with self.source.open() as stream:
            while chunk := stream.read(_CHUNK):
                try:
                    good, bad, _ = decoder.decode(chunk).partition("\ufffd")
                except UnicodeError:
                    break
                line += good.count("\n")
                if bad:
                    break
        return line


def as_text(source: Source, encoding: str | None) -> TextSource:
    if encoding is None:
        return TextSource(source, _detect(source))
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise UsageError(f"There is no encoding {encoding!r}.", _HINT) from None
    name = codecs.lookup(encoding).name
    return TextSource(source, "utf-8-sig" if name == "utf-8" else name)


def _detect(source: Source) -> str:
    head = source.head(4096)
    if marked := next((name for mark, name in _MARKS.items() if head.startswith(mark)), None):
        return marked
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) / 8, 10 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    if len(_CONTROL.findall(head)) > max(len(head) / 20, 8):
        raise ReadError(
            f"{source.name} is not text, or is damaged.",
            "Give a CSV, TSV, Excel, JSON, JSONL or Parquet file.",
        )
    with source.open() as stream:
        for _ in range(_SEARCHED_CHUNKS):
            chunk = stream.read(_CHUNK)
            if not chunk.isascii():
                return _eight_bit(source, chunk + stream.read(_CHUNK))
            if not chunk:
                break
    return "utf-8"


def _eight_bit(source: Source, data: bytes) -> str:
    """From the first bytes beyond ASCII. Where it is neither encoding, reading as UTF-8 names the line."""
    decoded = codecs.getincrementaldecoder("utf-8")("replace").decode(data)
    invalid = decoded.count("\ufffd") - data.count("\ufffd".encode())
    valid = len(decoded) - len(decoded.encode("ascii", "ignore")) - invalid
    if decoded.isascii():
        invalid = 1  # The file ends in its only accent.
    western = data.decode("cp1252", "replace")
    accented = re.findall(r"[^\x00-\x7f]+", western)
    if valid * 50 >= invalid or "\ufffd" in western or len(_GARBLED.findall(western)) * 20 > len(accented):
        return "utf-8"
    example = re.search(r"\w{0,15}[^\x00-\x7f]\w{0,15}", western)
    assert example is not None
    source.note(f"Read as Windows-1252, which gives {example[0]!r}. If that is wrong, give --encoding.")
    return "cp1252"
