"""A scrolling text of any size, which draws only the lines in view."""

import re
from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from rich.segment import Segment
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from adjudica.codebooks.display import visible
from adjudica.tui.text import literal
from adjudica.tui.widgets.wrapping import wrap


class Passage(NamedTuple):
    text: str
    style: str = "plain"
    """plain, heading or muted."""


class TextPane(ScrollView, can_focus=False):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"pane--plain", "pane--heading", "pane--muted", "pane--found"}
    DEFAULT_CLASSES = "panel"
    DEFAULT_CSS = """
    TextPane { overflow: hidden hidden; }
    TextPane > .pane--heading { color: $text-primary; text-style: bold; }
    TextPane > .pane--muted { color: $text-muted; text-style: italic; }
    TextPane > .pane--found { color: $background; background: $accent; text-style: bold underline; }
    """

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._passages: Sequence[Passage] = ()
        self._lines: list[Passage] = []
        self._wrapped_for = 0
        self._sought: re.Pattern[str] | None = None
        self._matches: list[int] = []
        self._when_drawn: Callable[[], object] | None = None

    def show(
        self, title: str, passages: Sequence[Passage], when_drawn: Callable[[], object] | None = None
    ) -> None:
        """`when_drawn` is called once this text has really been drawn."""
        self.border_title = literal(title)
        self._when_drawn = when_drawn
        if passages != self._passages:
            self._passages, self._wrapped_for = passages, 0
            self.scroll_y = self.scroll_target_y = 0
            self._wrap()
        self.refresh()

    def move(self, lines: int) -> None:
        self.scroll_to(y=self.scroll_y + lines, animate=False, force=True, immediate=True)

    def find(self, words: str) -> int:
        """Mark the words from now on and go to their next place, if any. Gives the number of places."""
        sought = (
            re.compile(r"\s+".join(map(re.escape, words.split())), re.IGNORECASE) if words.strip() else None
        )
        again, self._sought, self._wrapped_for = sought == self._sought, sought, 0
        self._wrap()
        if self._matches:
            below = self.scroll_y + self.size.height if again else 0
            self.move(
                int(next((y for y in self._matches if y >= below), self._matches[0]) - 1 - self.scroll_y)
            )
        self.refresh()
        return len(self._matches)

    def on_resize(self) -> None:
        self._wrap()
        self._mark_more()

    def on_mouse_scroll_down(self) -> None:
        self.move(2)

    def on_mouse_scroll_up(self) -> None:
        self.move(-2)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._mark_more()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._wrap()
        strips = super().render_lines(crop)
        if self._when_drawn is not None and self._wrapped_for:
            drawn, self._when_drawn = self._when_drawn, None
            drawn()
        return strips

    def render_line(self, y: int) -> Strip:
        y += int(self.scroll_y)
        text, name = self._lines[y] if y < len(self._lines) else Passage("")
        style = self.rich_style if name == "plain" else self.get_component_rich_style(f"pane--{name}")
        styles = (style, self.get_component_rich_style("pane--found") if self._sought else style)
        segments = [Segment(part, styles[number % 2]) for number, part in enumerate(text.split("\0"))]
        return Strip(segments).adjust_cell_length(self.size.width, self.rich_style)

    def _wrap(self) -> None:
        width = self.size.width
        if width <= 0 or width == self._wrapped_for:
            return
        self._wrapped_for, self._lines, self._matches = width, [], []
        for passage in self._passages:
            for paragraph in visible(passage.text).expandtabs(4).split("\n"):
                self._add(paragraph, passage.style, width)
        # Set quietly: with no scrollbar there is nothing to lay out again.
        self.set_reactive(TextPane.virtual_size, Size(width, len(self._lines)))
        self._mark_more()

    def _add(self, paragraph: str, style: str, width: int) -> None:
        """NULs, which `visible` never leaves in a text, fence what was found."""
        found = [match.span() for match in self._sought.finditer(paragraph)][::-1] if self._sought else []
        for start, end in wrap(paragraph, width):
            line, at = "", start
            while found and found[-1][0] < end:
                first, last = found[-1]
                self._matches += [len(self._lines)] * (first >= start)
                line += f"{paragraph[at : max(first, at)]}\0{paragraph[max(first, at) : min(last, end)]}\0"
                at = min(last, end)
                if last > end:
                    break
                found.pop()
            self._lines.append(Passage(line + paragraph[at:end], style))

    def _mark_more(self) -> None:
        below = len(self._lines) - int(self.scroll_y) - self.size.height
        self.border_subtitle = f"▼ {below:,} more" if below > 0 else "▲ end" if self.scroll_y else None
