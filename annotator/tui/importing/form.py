"""What the user has set on the Import screen. Settings are named as the commands' flags are."""

from collections import defaultdict
from typing import Literal, NamedTuple

from adjudica.codebooks.errors import UsageError
from adjudica.study.importing.requests import (
    ItemColumns,
    ItemRequest,
    LabelColumns,
    LabelRequest,
    ReadOptions,
)


class Setting(NamedTuple):
    name: str
    way: Literal["column", "columns", "where", "list", "switch", "words", "question"]
    help: str


_ID = Setting("id", "column", "The item's id. With none, ids are made from the texts.")
_WHERE = Setting("where", "where", "Keep only rows with a value. Two values of one column mean or.")
_READING = (
    Setting("sheet", "words", "A workbook's sheet, or an archive's file."),
    Setting("encoding", "words", "Such as cp1251 or shift_jis, if not UTF-8, UTF-16 or Windows-1252."),
    Setting("separator", "words", "One character, tab or none."),
    Setting("header-row", "words", "The number of the row that names the columns; 0 if none does."),
)
_ITEMS = (
    _ID,
    Setting("text", "column", "What is rated."),
    Setting("second text", "column", "The other side of a pair."),
    Setting("prompt", "columns", "Shown above the text."),
    Setting("system", "columns", "Who produced each text. Raters do not see it."),
    Setting("group", "column", "Which prompt the text answers."),
    _WHERE,
    Setting("drop-duplicates", "switch", ""),
    Setting("drop-near-duplicates", "switch", ""),
    *_READING,
)
_LABELS = (
    _ID,
    Setting("rater", "column", "Who answered, with one row per label."),
    Setting("label", "column", "The answer, with one row per label."),
    Setting("raters", "columns", "One column per person."),
    Setting("judges", "columns", "One column per judge."),
    Setting("ruling", "column", "The final label, as a moderator's ruling."),
    Setting("question", "question", "Which question the labels answer."),
    Setting("map", "list", "OLD=NEW reads a value as a label, and OLD= drops it. One at a time."),
    Setting("new-items", "switch", ""),
    Setting("as-judges", "switch", ""),
    Setting("reason", "column", "A judge's written reason, or a rater's note."),
    Setting("as", "words", "Who answered, if no column says."),
    Setting("not-blind", "switch", ""),
    Setting("targeted", "switch", ""),
    _WHERE,
    *_READING,
)
_LONG, _WIDE = ("rater", "label"), ("raters", "judges", "ruling")


class Form:
    """A setting with no values is left to be guessed; one with the value "" has no column."""

    def __init__(self, file: str = "", labels: bool = False) -> None:
        self.file, self.labels = file, labels
        self.given: dict[str, list[str]] = defaultdict(list)
        self.guessed: dict[str, list[str]] = defaultdict(list)

    @property
    def settings(self) -> tuple[Setting, ...]:
        return _LABELS if self.labels else _ITEMS

    def switched(self) -> "Form":
        """For the same file's labels instead of its items, or the other way round."""
        other = Form(self.file, not self.labels)
        other.given.update({setting.name: self.given[setting.name] for setting in (_ID, _WHERE, *_READING)})
        return other

    def values(self, name: str) -> list[str]:
        return [value for value in self.given[name] or self.guessed[name] if value]

    def take_guesses(self, flags: list[tuple[str, str]]) -> None:
        self.guessed.clear()
        for flag, value in flags:
            name = "second text" if flag == "--text" and self.guessed["text"] else flag.removeprefix("--")
            self.guessed[name] += value.split(",") if name in ("raters", "judges") else [value]

    def set(self, name: str, values: list[str]) -> None:
        """A command guesses only what it is told nothing about, so guesses beside this one are pinned."""
        if name in _WIDE and values:
            self.given["raters"] = [column for column in self.values("raters") if column not in values]
        if name in ("text", "second text") and values:
            self.given.update({side: self.values(side) for side in ("text", "second text")})
        for other in _LONG if name in _WIDE else _WIDE if name in _LONG else ():
            self.given[other] = []
        self.given[name] = values

    def request(self) -> ItemRequest | LabelRequest:
        one, many = self._one, self._many
        row = one("header-row")
        if row is not None and not (row.isascii() and row.isdigit()):
            raise UsageError(f"header-row is {row!r}, which is not a row's number.", "Give 0 for no header.")
        options = ReadOptions(
            one("sheet"), one("encoding"), one("separator"), None if row is None else int(row)
        )
        if not self.labels:
            texts = tuple(filter(None, many("text") + many("second text")))
            columns = ItemColumns(one("id"), texts, many("prompt"), many("system"), one("group"))
            drops = bool(one("drop-duplicates")), bool(one("drop-near-duplicates"))
            return ItemRequest(self.file, columns, options, many("where"), *drops)
        raters, judges = (tuple(filter(None, many(name))) for name in ("raters", "judges"))
        return LabelRequest(
            self.file,
            LabelColumns(
                *(one("id"), one("rater"), one("label")),
                raters=raters,
                judges=judges,
                ruling=one("ruling"),
                reason=one("reason"),
                name=one("as"),
                as_judges=bool(one("as-judges")),
            ),
            options,
            where=many("where"),
            mapping=many("map"),
            question=one("question"),
            new_items=bool(one("new-items")),
            blind=not one("not-blind"),
            targeted=bool(one("targeted")),
        )

    def _one(self, name: str) -> str | None:
        return next(iter(self.given[name]), None)

    def _many(self, name: str) -> tuple[str, ...]:
        return tuple(self.given[name])
