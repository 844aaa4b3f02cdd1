import json

from support.commands import adjudica
from support.studies import add_labels, add_rulings


def test_gold_is_refused_while_disputes_are_open(new_study, tmp_path):
    study, out = new_study(items=3), tmp_path / "gold"
    add_labels(study, "ann", {"i1": "yes", "i2": "yes", "i3": "no"})
    add_labels(study, "bob", {"i1": "yes", "i2": "no"})
    ran = adjudica("export", "gold", out, study=study)
    assert ran.code == 1 and "--partial" in ran.err and not out.exists()
    assert adjudica("export", "gold", out, "--partial", "--json", study=study).json["left_out"] == {
        "disputed": 1
    }
    add_rulings(study, {"i2": "no"})
    assert adjudica("export", "gold", out, "--force", study=study).code == 0
    rows = [json.loads(line) for line in (out / "gold.jsonl").read_text().splitlines()]
    assert [(row["item"], row["label"], row["basis"]) for row in rows] == [
        ("i1", "yes", "unanimous"),
        ("i2", "no", "ruling"),
        ("i3", "no", "single"),
    ]
