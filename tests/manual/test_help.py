import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from adjudica.cli.main import COMMANDS
from support.commands import adjudica

GROUPS = [name for name, place in COMMANDS.items() if place.endswith(".app")]


def listed(*group):
    lines = adjudica(*group, "--help").out.partition("Commands:\n")[2].partition("\n\n")[0].splitlines()
    return dict(line.split(maxsplit=1) for line in lines)


def in_shell(shell, home, *arguments):
    """The installed command, with a home of its own. Without `; true` the shell would hand over its process."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [shell, *arguments], env={"HOME": str(home), "PATH": path}, cwd=home, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_help_lists_commands_and_groups_in_the_order_of_a_study():
    order = list(listed())
    steps = ["init", "import", "round", "label", "agreement", "moderate", "judge", "rank", "export", "verify"]
    assert order == list(COMMANDS) and [name for name in order if name in steps] == steps


@pytest.mark.parametrize("group", [[], *([name] for name in GROUPS)], ids=str)
def test_no_summary_is_cut_short_at_80_columns(group, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    summaries = listed(*group)
    assert summaries and not [name for name, summary in summaries.items() if summary.endswith("...")]


def test_version():
    assert adjudica("--version") == (0, f"adjudica {version('adjudica')}\n", "")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_completion_installs_and_completes_in_bash(tmp_path):
    in_shell("bash", tmp_path, "-c", "adjudica --install-completion; true")
    script = """source ~/.bashrc
        ask() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _adjudica_completion adjudica; echo "${COMPREPLY[@]}"; }
        ask adjudica mod; ask adjudica import ''; ask adjudica export gold --pa"""
    assert in_shell("bash", tmp_path, "-c", script).splitlines() == ["moderate", "items labels", "--partial"]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_completion_answers_other_shells(shell, monkeypatch):
    monkeypatch.setenv("_ADJUDICA_COMPLETE", f"complete_{shell}")
    monkeypatch.setenv("_TYPER_COMPLETE_FISH_ACTION", "get-args")
    monkeypatch.setenv("_TYPER_COMPLETE_ARGS", "adjudica judge re")
    answer = adjudica().out
    assert "reparse" in answer and "remove" in answer and "check" not in answer
