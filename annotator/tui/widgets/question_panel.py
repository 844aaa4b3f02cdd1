"""A question with its keys and as much of its definitions as fits. Every label is always in view."""

from collections.abc import Collection
from typing import NamedTuple

from rich.cells import cell_len
from textual import events
from textual.content import Content

from adjudica.codebooks.display import visible
from adjudica.codebooks.model import Label, Question
from adjudica.tui.text import literal
from adjudica.tui.widgets.panel import Panel
from adjudica.tui.widgets.wrapping import wrap


class Line(NamedTuple):
    content: Content
    key: str = ""


class Detail(NamedTuple):
    definition: bool = True
    examples: bool = True
    lines_per_label: int = 1000
    spaced: bool = True


_FULLEST_FIRST = (
    Detail(),
    Detail(examples=False),
    Detail(examples=False, spaced=False),
    Detail(False, False),
    *(Detail(False, False, lines, spaced=False) for lines in (1000, 6, 5, 4, 3, 2, 1)),
)


class QuestionPanel(Panel):
    ALLOW_SELECT = False

    _state: tuple[Question, frozenset[str], tuple[str, ...]] | None = None
    _lines: list[Line] | None = None

    def show(self, question: Question, chosen: Collection[str] = (), remarks: Collection[str] = ()) -> None:
        state = (question, frozenset(chosen), tuple(remarks))
        if state != self._state:
            self._state, self._lines = state, None
            self.refresh()

    def on_resize(self) -> None:
        self._lines = None

    def on_click(self, event: events.Click) -> None:
        offset, lines = event.get_content_offset(self), self._fitted()
        if offset is not None and offset.y < len(lines) and lines[offset.y].key:
            self.app.simulate_key(lines[offset.y].key)

    def render(self) -> Content:
        return Content("\n").join(line.content for line in self._fitted())

    def _fitted(self) -> list[Line]:
        if self._lines is None and self._state is not None and self.size.width > 0:
            question, chosen, remarks = self._state
            width = self.size.width
            below = [
                Line(line) for remark in remarks for line in _wrapped(remark, width, "bold $text-accent")
            ]
            for detail in _FULLEST_FIRST:
                lines = describe(question, width, chosen, detail) + [Line(Content())] * bool(
                    below and detail.spaced
                )
                if len(lines) + len(below) <= self.size.height:
                    break
            self._lines = lines[: max(self.size.height - len(below), 0)] + below
        return self._lines or []


def describe(
    question: Question, width: int, chosen: Collection[str] = (), detail: Detail = _FULLEST_FIRST[0]
) -> list[Line]:
    gap = [Line(Content())] * detail.spaced
    lines = [Line(line) for line in _wrapped(question.text, width, "bold")]
    if detail.definition and question.definition:
        lines += [Line(line) for line in _wrapped(question.definition, width, "$text-muted")]
    keys = {label: key for key, label in question.keys.items()}
    if not keys and (not question.labels or len(question.labels) > 12):
        return [*lines, *gap, *map(Line, _wrapped(f"The answer is {question.kind.expected()}.", width))]
    for number, label in enumerate(question.labels):
        lines += gap if label.definition or not number else []
        key = keys.get(label.id, "")
        lines += [Line(line, key) for line in _label(label, key, label.id in chosen, width, detail)]
    return lines


def in_full(question: Question, width: int) -> Content:
    return Content("\n").join(line.content for line in describe(question, width))


def _label(label: Label, key: str, chosen: bool, width: int, detail: Detail) -> list[Content]:
    name = "" if label.id == key and label.definition else visible(label.id)
    lines = _wrapped(": ".join(filter(None, (name, label.definition))), width - 4)
    if len(lines) > detail.lines_per_label:
        lines = lines[: detail.lines_per_label]
        lines[-1] = lines[-1].truncate(width - 5) + "…"
    lines[0] = lines[0].stylize("bold reverse" if chosen else "bold", 0, len(name))
    if detail.examples:
        for sign, texts in (("+", label.examples), ("−", label.counterexamples)):
            for text in texts:
                example = _wrapped(text, width - 6, "$text-muted")
                lines += [
                    literal("  " if at else f"{sign} ", "$text-muted") + line
                    for at, line in enumerate(example)
                ]
    lead = literal("●" if chosen else " ", "$text-success") + literal(key, "bold $text-accent")
    return [
        (Content(" " * 4) if at else lead + " " * (3 - cell_len(key))) + line for at, line in enumerate(lines)
    ]


def _wrapped(text: str, width: int, style: str = "") -> list[Content]:
    """Line breaks within a paragraph are the file's, not the author's."""
    paragraphs = [" ".join(visible(part).split()) for part in text.replace("\n- ", "\n\n- ").split("\n\n")]
    return [
        literal(part[start:end], style) for part in paragraphs for start, end in wrap(part, max(width, 4))
    ]
