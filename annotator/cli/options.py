"""Options that many commands share."""

import codecs
import os
import sys
from contextvars import ContextVar
from typing import TYPE_CHECKING, Annotated

import typer

from adjudica.cli.output import warn
from adjudica.codebooks.errors import AdjudicaError
from adjudica.codebooks.typed import conditions as conditions
from adjudica.codebooks.typed import listed as listed

if TYPE_CHECKING:
    from adjudica.study.core import Study

StudyOption = Annotated[
    str | None,
    typer.Option(
        "--study",
        metavar="PATH",
        help="The study's folder, or postgresql://… Default: $ADJUDICA_STUDY, or this one.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
QuestionOption = Annotated[
    str | None, typer.Option("--question", metavar="ID", help="Which question, if there are several.")
]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(
        "--where", metavar="COL=VALUE", help="Only items with this value. Twice on a column means or."
    ),
]

named_before_command: ContextVar[str | None] = ContextVar("study", default=None)


def study_path(path: str | None) -> str:
    return path or named_before_command.get() or os.environ.get("ADJUDICA_STUDY") or "."


def open_study(path: str | None) -> "Study":
    from adjudica.study.core import Study

    study = Study.open(study_path(path))
    study.tell = warn
    warn_of_hazard(study)
    return study


def warn_of_hazard(study: "Study") -> None:
    if hazard := study.hazard:
        warn(f"Warning: {hazard}")


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def require_terminal() -> None:
    # Screens are drawn on stderr.
    if not (at_terminal() and sys.stderr.isatty()):
        raise AdjudicaError(
            "This opens a screen, and needs a terminal.",
            "Run it without a pipe or redirection; `adjudica --help` lists the commands for scripts.",
        )
    if os.environ.get("TERM") in ("dumb", "unknown"):
        raise AdjudicaError(
            f"This opens a screen, which a terminal with TERM={os.environ['TERM']} cannot draw.",
            "Use another terminal, or set TERM=xterm-256color if this one can.",
        )
    if codecs.lookup(sys.stderr.encoding).name != "utf-8":
        raise AdjudicaError(
            f"This terminal is set to {sys.stderr.encoding}, and a screen needs UTF-8 to show every item as it is.",
            "Set the terminal to UTF-8, and LC_ALL to a UTF-8 locale such as C.UTF-8 or en_US.UTF-8.",
        )


def confirmed_name(study: "Study", name: str) -> str:
    """The name given with --as, once it is clear that it is not a slip for a known one."""
    from adjudica.study import people

    if (known := people.lookalike(study, name)) is None:
        return name.strip()
    warn(f"Nobody in this study is called {name!r}, but there is {known!r}.")
    return known if typer.confirm(f"Did you mean {known!r}?", default=True, err=True) else name.strip()
