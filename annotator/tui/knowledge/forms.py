"""The dialogs of the Knowledge screen."""

from collections.abc import Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Input, Label, Static

from adjudica.codebooks.display import counted, visible
from adjudica.codebooks.model import Source
from adjudica.tui.dialogs import CANCEL, Dialog
from adjudica.tui.text import literal
from adjudica.tui.widgets.bars import Hint

MOST_SHOWN = 20_000


class Form(Dialog[dict[str, str]]):
    """A line for each field, with a hint that shows while it is empty. Gives what was typed, by field."""

    DEFAULT_CSS = """
    Form Horizontal { height: 1; }
    Form Label { width: 13; }
    Form Input { width: 1fr; background: $panel; }
    Form #remark { margin-top: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
    ]

    def __init__(self, title: str, fields: Mapping[str, str], typed: Mapping[str, str], remark: str) -> None:
        super().__init__(title, [Hint("tab", "tab", "next"), Hint("enter", "⏎", "go on"), CANCEL])
        self._remark = remark
        self._inputs = {
            label: Input(visible(typed.get(label, "")), hint, compact=True) for label, hint in fields.items()
        }

    def body(self) -> ComposeResult:
        for label, field in self._inputs.items():
            yield Horizontal(Label(label), field)
        yield Static(literal(self._remark), id="remark")

    def on_input_submitted(self) -> None:
        if self.is_active:
            self.dismiss({label: field.value.strip() for label, field in self._inputs.items()})


class SourcePreview(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "dismiss(True)"), Binding("n", "dismiss")]

    def __init__(self, source: Source, replaces: bool) -> None:
        keep = "keep it, in place of the old text" if replaces else "keep it"
        title = f"{source.id}: {counted(len(source.text.split()), 'word')}"
        super().__init__(title, [Hint("y", "y", keep), Hint("down", "↑↓", "scroll"), CANCEL])
        self._text = source.text

    def body(self) -> ComposeResult:
        rest = len(self._text) - MOST_SHOWN
        yield VerticalScroll(
            Static(literal(self._text[:MOST_SHOWN] + f"… ({rest:,} more characters)" * (rest > 0)))
        )
