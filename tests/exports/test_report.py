import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from adjudica.exports.documents import Bullets, Paragraph, Table
from adjudica.exports.markdown import as_markdown
from adjudica.exports.plots import Line, dot_plot
from support.blocks import auditing, judged, play
from support.commands import adjudica
from support.judging import add_judge
from support.knowing import SOURCED, Planted, knowledge, swayed
from support.model_server import ModelServer
from support.studies import YES_NO, add_labels, add_rulings, add_verdicts, edit_codebook

HOSTILE = "<script>x</script> ![a](b) `c` *d* _e_ | &amp; {0}"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.addresses = set(), "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def report(study, path, *flags):
    ran = adjudica("export", "report", path, *flags, study=study)
    assert ran.code == 0, ran.err
    text = path.read_text("utf-8")
    return Page(text if path.suffix == ".html" else MarkdownIt().enable("table").render(text))


@pytest.fixture
def study(new_study, tmp_path):
    study, file = new_study(f"title = '{HOSTILE}'\n{YES_NO}"), tmp_path / "{source}.csv"
    lines = [f'i{n},"Text {n},\non two lines",{"web" if n <= 20 else "post"}' for n in range(1, 24)]
    file.write_text("\n".join(["id,text,via", *lines, "i24,,web"]))
    adjudica("import", "items", file, "--where", "via=web", study=study)
    truth = {f"i{n}": "yes" if n <= 10 else "no" for n in range(1, 21)}
    add_labels(study, "ann", truth)
    add_labels(study, "bob", truth | {"i1": "no", "i11": "yes"})
    add_labels(study, "bob", {"i1": "yes", "i2": "yes"}, blind=False, shown='["verdicts"]')
    add_rulings(study, {"i11": "no"}, blind=False)
    add_verdicts(study, HOSTILE, truth | {"i20": "<refused>"})
    return study


@pytest.mark.parametrize("name", ["report.html", "report.md"])
def test_the_methods_are_the_studys_own_numbers_and_text_stays_text(study, tmp_path, name):
    page = report(study, tmp_path / name)
    for words in (
        "Of 24 rows in {source}.csv",
        "20 became items; 3 did not match via=web and 1 had no text",
        "2 raters gave 40 labels to 20 items",
        "Cohen's κ 0.800",
        "exact agreement 0.900",
        "made 1 ruling: 1 where raters differed",
        f"The judge {HOSTILE} (imported",
        "1 (5.0%) without an answer: 1 refused",
        "people changed 1 label and made 1 ruling",
        "20 labels: 1 by a moderator's ruling and 19 unanimous",
        "ann (rows) against bob (columns)",
    ):
        assert words in page.text
    assert not page.tags & {"script", "link", "em", "code"}
    assert all(re.match("#|data:|report-plots/", address) for address in page.addresses)


def test_plots_are_saved_and_names_can_be_hidden(study, tmp_path):
    page = report(study, tmp_path / "r.html", "--plots", tmp_path / "plots", "--pseudonymise")
    assert "anon" in page.text and "bob" not in page.text
    best = adjudica("rank", "--json", study=study).json["judges"][0]["spearman"]["value"]
    assert f"{best:.3f}" in "".join(
        ElementTree.parse(tmp_path / "plots/ranking-scam.svg").getroot().itertext()
    )


def test_a_dot_stands_where_the_axis_says():
    drawn = ElementTree.fromstring(dot_plot([Line("a", {"a": -0.4}, (-0.5, 0.2)), Line("b", {})], "κ"))
    ticks = {each.text: float(each.get("x")) for each in drawn if each.tag.endswith("text")}
    (dot,) = (each for each in drawn if each.tag.endswith("circle"))
    assert float(dot.get("cx")) == ticks["-0.4"] and "undefined" in ticks


@pytest.mark.parametrize("text", [HOSTILE, "# a", "1. a", "- a", "> a", "---", "[a]: b", "a\\", "<a@b.c>"])
def test_markdown_reads_back_as_the_text_that_went_in(text):
    written = as_markdown([Paragraph(text), Bullets([text]), Table("", [text], [[text]])])
    page = Page(MarkdownIt().enable("table").render(written))
    assert [line for line in page.text.split("\n") if line] == [text] * 4


def test_knowledge_tests_audits_and_revisions_are_reported(new_study, tmp_path):
    study = judged(new_study(SOURCED, 60), 60)
    checked = play(auditing(study))
    with ModelServer(Planted(swayed)) as server:
        add_judge(study, "m", server)
        outcome = knowledge(study, "--sample", 24)["outcome"]
    edit_codebook(study, '"yes"', '{ id = "yes", examples = ["a caller"] }')
    page = report(study, tmp_path / "r.html", "--plots", tmp_path)
    assert f"m: {outcome}" in page.text and "example of yes added: “a caller”" in page.text
    assert f"{len(checked)} random checks found 0 errors, which bounds its error rate at 20%" in page.text
    assert (
        f"{len(checked)} on items not picked at random"
        in page.text.partition("Agreement is undefined")[2][:120]
    )
    assert (tmp_path / "knowledge-scam.svg").read_text("utf-8").count("<circle") == 6


def test_a_young_study_has_a_report_and_an_empty_one_says_why(new_study, tmp_path):
    assert "No rater has given a label" in report(new_study(items=2), tmp_path / "r.html").text
    assert "no items" in adjudica("export", "report", tmp_path / "r.md", study=new_study()).err
    assert adjudica("export", "report", tmp_path / "r.pdf", study=new_study(items=1)).code == 2
