"""What labelling, moderating and auditing share: an item on screen, and one key for each answer."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from adjudica.codebooks.display import counted, one_line
from adjudica.codebooks.items import Item
from adjudica.codebooks.keys import move_actions
from adjudica.codebooks.kinds.base import as_number
from adjudica.codebooks.kinds.multi import Multi
from adjudica.codebooks.model import Question
from adjudica.study.core import CodebookChangedError
from adjudica.tui.dialogs import Choose, Prompt, Reading
from adjudica.tui.screen import StudyScreen
from adjudica.tui.widgets.bars import Hint
from adjudica.tui.widgets.item_view import ItemView
from adjudica.tui.widgets.question_panel import QuestionPanel, in_full

_SHOWN_AS = {"left": "←", "right": "→", "enter": "⏎"}
_LONGEST_SECONDS = 600
_WIDEST_LEGEND = 44


class Action(NamedTuple):
    key: str
    """Where it would like to be. If a label has that key, the action moves."""
    label: str
    run: Callable[[], object]
    help: str = ""


class AnsweringScreen(StudyScreen, inherit_bindings=False):
    """Subclasses put `item_view` and `question_panel` in their body, and call `present` for each question."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "leave", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown,space", "page(1)", show=False),
        Binding("home", "move(-1000000000)", show=False),
        Binding("end", "move(1000000000)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.item_view, self.question_panel = ItemView(), QuestionPanel()
        self.question: Question | None = None
        self._drawn_at: float | None = None
        self._chosen: set[str] = set()
        self._typed = ""
        self._remarks: Sequence[str] = ()
        self._sought = ""

    def actions(self) -> list[Action]:
        """What can be done now, besides answering."""
        raise NotImplementedError

    def answer(self, value: str) -> None:
        """Save, and present what comes next. It must not return before the answer is on disk."""
        raise NotImplementedError

    def reload(self) -> None:
        """Present the work again, under the codebook as it is now."""
        raise NotImplementedError

    def present(
        self,
        item: Item,
        question: Question,
        value: str | None,
        title: str,
        facts: Mapping[str, str] | None = None,
    ) -> None:
        self.question, self._drawn_at, self._typed = question, None, ""
        self._chosen = set(question.kind.members(value)) if value is not None else set()
        self.set_class(item.is_pair, "-pair")
        first, *_, second = question.kind.labels if question.kind.sided else ("First", "Second")
        self.item_view.show(item, title=title, sides=(first, second), facts=facts, when_drawn=self._on_drawn)
        self.remark()

    def present_nothing(self) -> None:
        self.question, self._drawn_at = None, _clock()
        self.show_keys()

    def remark(self, *remarks: str) -> None:
        """Lines under the question, such as that the item is flagged."""
        self._remarks = remarks
        self._show_question()
        self.show_keys()

    @property
    def seconds(self) -> float | None:
        """How long the question has been on screen. Unknown after a break, which would spoil the pace."""
        seconds = _clock() - (self._drawn_at or 0)
        return round(seconds, 2) if seconds < _LONGEST_SECONDS else None

    def on_key(self, event: events.Key) -> None:
        key = event.character if event.is_printable and event.character else event.key
        if not self.is_active or (run := self._handler(key)) is None:
            return
        event.stop()
        event.prevent_default()
        # A key pressed before the item was drawn cannot have been meant for it.
        if run != self.action_leave and (self._drawn_at is None or event.time < self._drawn_at):
            return
        self.attempt(run)

    def attempt(self, run: Callable[[], object]) -> None:
        self.app.clear_error()
        with self.app.reporting():
            try:
                run()
            except CodebookChangedError:
                self.study.refresh()
                self.reload()
                raise

    def hints(self) -> list[Hint]:
        keys = self.question.keys if self.question else {}
        legend = [Hint(key, key, one_line(label, 20)) for key, label in keys.items()]
        if sum(len(hint.label) + 4 for hint in legend) > _WIDEST_LEGEND or all(
            k == v for k, v in keys.items()
        ):
            legend = [Hint("", " ".join(keys), "answer")] * bool(keys)
        actions = self._placed_actions().items()
        return [
            *legend,
            *(Hint(key, _SHOWN_AS.get(key, key), a.label, a.help) for key, a in actions if a.label or a.help),
        ]

    def commands(self) -> list[tuple[Hint, Callable[[], object]]]:
        runs = [
            (Hint(key, _SHOWN_AS.get(key, key), action.label, action.help), action.run)
            for key, action in self._placed_actions().items()
            if action.label or action.help
        ]
        keys = self.question.keys if self.question and self._drawn_at else {}
        runs += [
            (Hint(key, key, f"answer {label}"), partial(self._pick, label)) for key, label in keys.items()
        ]
        return [(hint, partial(self.attempt, run)) for hint, run in runs]

    def on_screen_resume(self) -> None:
        # After a dialog's own callback, which may catch up without losing the place.
        self.call_after_refresh(self._catch_up)

    def _catch_up(self) -> None:
        """The palette leads to the Codebook screen, and an answer must be to the wording on screen."""
        if self.question is not None and self.question not in self.study.codebook.questions:
            self.question = None
            self.attempt(self.reload)

    def placed_key(self, label: str) -> str:
        return next(key for key, action in self._placed_actions().items() if action.label == label)

    def action_move(self, lines: int) -> None:
        self.item_view.move(lines)

    def action_page(self, direction: int) -> None:
        self.item_view.page(direction)

    def _placed_actions(self) -> dict[str, Action]:
        reading = [
            Action("/", "find", self._find, "mark words in the item; again goes to the next place"),
            Action(
                "c", "codebook", self._read_codebook, "the question with all its definitions and examples"
            ),
        ]
        actions = [
            *self._entry_actions(),
            *self.actions(),
            *(reading if self.question else []),
            Action("?", "help", self.action_help),
            Action("q", "leave", self.action_leave, "leave; everything is already saved"),
        ]
        # Every question's keys count, so that an action stays in one place all through the codebook.
        taken = {key for question in self.study.codebook.questions for key in question.keys}
        keys = move_actions({action.key: action.key for action in actions}, taken)
        return {keys[action.key]: action for action in actions}

    def _entry_actions(self) -> list[Action]:
        if (question := self.question) is None:
            return []
        listed = [Action("tab", "choose", self._choose)] * (not question.keys and not self._types_numbers())
        if isinstance(kind := question.kind, Multi):
            confirm = Action(
                "enter", "confirm", lambda: self.answer(kind.join(self._chosen)), "save what is marked"
            )
            return [*listed, confirm]
        return [Action("enter", "save the number", self._submit_typed)] if self._types_numbers() else listed

    def _handler(self, key: str) -> Callable[[], object] | None:
        if (question := self.question) is not None:
            if key in question.keys:
                return lambda: self._pick(question.keys[key])
            if self._types_numbers() and (key == "backspace" or (len(key) == 1 and key in "0123456789.-")):
                return lambda: self._type(key)
        action = self._placed_actions().get(key)
        return action.run if action else None

    def _types_numbers(self) -> bool:
        question = self.question
        if question is None or question.keys or isinstance(question.kind, Multi):
            return False
        return all(as_number(label) is not None for label in question.kind.labels)

    def _pick(self, label: str) -> None:
        if self.question is not None and isinstance(self.question.kind, Multi):
            self._chosen ^= {label}
            self._show_question()
        else:
            self.answer(label)

    def _type(self, key: str) -> None:
        self._typed = self._typed[:-1] if key == "backspace" else self._typed + key
        self._show_question()

    def _submit_typed(self) -> None:
        typed, self._typed = self._typed, ""
        self._show_question()
        self.answer(typed)

    def _choose(self) -> None:
        if self.question is not None:
            options = {
                label.id: one_line(
                    f"{'●' if label.id in self._chosen else ' '} {label.id}  {label.definition}", 68
                )
                for label in self.question.labels
            }
            self.app.ask(
                Choose(self.question.text, options), lambda label: self.attempt(lambda: self._pick(label))
            )

    def _find(self) -> None:
        def find(words: str) -> None:
            self._sought, places = words, self.item_view.find(words)
            if words.strip():
                self.app.tell(f"{counted(places, 'place').capitalize()} in this item.")

        self.app.ask(
            Prompt("Find", self._sought, "Stays marked on the items that follow. Empty clears it."), find
        )

    def _read_codebook(self) -> None:
        if self.question is not None:
            text = in_full(self.question, min(self.size.width, 76) - 6)
            self.app.push_screen(Reading(f"Codebook v{self.study.codebook_version}", text))

    def _show_question(self) -> None:
        if (question := self.question) is not None:
            entry = [f"Your answer: {self._typed}▏"] * self._types_numbers()
            if self._chosen and not question.keys and not entry:
                entry = ["Marked: " + ", ".join(sorted(self._chosen))]
            self.question_panel.show(question, self._chosen, [*entry, *self._remarks])

    def _on_drawn(self) -> None:
        self._drawn_at = _clock()


def _clock() -> float:
    """The clock that stamps key events."""
    return Message().time
