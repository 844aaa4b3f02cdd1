"""The `adjudica` command. Command modules import what is slow inside their functions."""

import atexit
import contextlib
import gc
import io
import os
import sys
from typing import Annotated

import typer

from adjudica.cli import (
    blocks,
    codebooks,
    exports,
    imports,
    judges,
    knowledge,
    labelling,
    measures,
    options,
    packets,
    rounds,
    sources,
    studies,
    withdrawals,
)
from adjudica.cli.output import fail
from adjudica.codebooks.errors import AdjudicaError, UsageError

app = typer.Typer(
    name="adjudica",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

# In the order of a study. --help keeps it, with the groups after the plain commands.
app.command("demo")(studies.demo)
app.command("init")(studies.init)
app.command("status")(studies.status)
app.add_typer(imports.app, name="import")
app.add_typer(rounds.app, name="round")
app.command("label")(labelling.label)
app.add_typer(packets.app, name="packet")
app.command("agreement")(measures.agreement)
app.command("queue")(labelling.queue)
app.command("moderate")(labelling.moderate)
app.add_typer(judges.app, name="judge")
app.command("rank")(measures.rank)
app.add_typer(blocks.app, name="block")
codebooks.app.command("draft")(imports.draft)
app.add_typer(codebooks.app, name="codebook")
app.add_typer(sources.app, name="source")
app.command("knowledge-test")(knowledge.knowledge_test)
app.add_typer(exports.app, name="export")
app.command("withdraw")(withdrawals.withdraw)
app.command("restore")(withdrawals.restore)
app.command("verify")(exports.verify)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"adjudica {version('adjudica')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def home(
    context: typer.Context,
    study: options.StudyOption = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """From a file of texts to a gold set. With no command, opens the study's home screen."""
    options.named_before_command.set(study)
    if context.invoked_subcommand is None:
        options.require_terminal()
        from adjudica.tui.app import run
        from adjudica.tui.home import HomeScreen

        with options.open_study(study) as opened:
            run(opened, HomeScreen)


def main() -> None:
    # Our matrices are small: more threads only spin, and on a busy machine wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imported modules live to the end, and collecting them over and over is a third of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            app(prog_name="adjudica")
        finally:
            sys.stdout.flush()
    except AdjudicaError as error:
        fail(error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:
        # Python would complain again when it flushes at exit.
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        fail(AdjudicaError.from_system(error))
        sys.exit(1)
