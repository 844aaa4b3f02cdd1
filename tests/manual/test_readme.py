import json
import re
import shlex
from pathlib import Path

from support.commands import adjudica
from support.terminal import Terminal

ROOT = Path(__file__).parents[2]
STORIES = ("A caller posed as my bank and I paid", "My statement came late")


def label_all(name, contrary_on=None):
    with Terminal("label", "--as", name) as terminal:
        for done in range(6):
            terminal.wait_for(f"{done} of 6 done")
            terminal.wait_for("case")
            terminal.send(
                "y" if ("caller" in terminal.text.split("case")[0][-60:]) != (done == contrary_on) else "n"
            )
        terminal.wait_for("Nothing is waiting")


def test_the_study_in_ten_lines_runs_as_written(tmp_path, monkeypatch):
    script = re.findall(r"```sh\n(adjudica init.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[0]
    (tmp_path / "complaints.csv").write_text(
        "id,text\n" + "".join(f"{n},{STORIES[n % 2]} case {n}\n" for n in range(6))
    )
    monkeypatch.chdir(tmp_path)
    for line in script.replace("--sample 100", "--sample 6").replace(" && ", "\n").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "cd":
            monkeypatch.chdir(*arguments)
        elif arguments[0] == "label":
            label_all(arguments[-1])
            label_all("ben", contrary_on=0)
        elif arguments[0] == "moderate":
            with Terminal(*arguments) as terminal:
                terminal.wait_for("raters split 1 to 1")
                terminal.wait_for("case")
                terminal.send("n")
                terminal.wait_for("The queue is empty")
        else:
            ran = adjudica(*arguments)
            assert ran.code == 0, (line, ran.err)
    gold = [json.loads(line) for line in Path("gold/gold.jsonl").read_text().splitlines()]
    assert sorted(row["basis"] for row in gold) == ["ruling"] + ["unanimous"] * 5
