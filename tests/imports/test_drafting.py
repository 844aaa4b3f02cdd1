"""Label files and codebooks before there is a study."""

import pytest

from adjudica.codebooks.files import CodebookError, parse_codebook
from support.commands import adjudica
from support.importing import as_csv, bring, saved


def long_file(labels):
    return as_csv(
        [["item", "rater", "label"], *([n // 2, n % 2, label] for n, label in enumerate(labels * 2))]
    )


@pytest.mark.parametrize(
    ("labels", "kind", "declared"),
    [
        (["no", "No", "yes"], "binary", ("yes", "no")),
        ([0, 1], "binary", ("1", "0")),
        ([5, "1.0", 2], "scale", ("1", "2", "3", "4", "5")),
        ([0.25, 99], "number", ()),
        (["b", "Tie", "a"], "pair", ("a", "Tie", "b")),
        (['say "x"', "b", "a"], "choice", ("a", "b", 'say "x"')),
        (['["b", "a"]', '["c"]'], "multi", ("a", "b", "c")),
    ],
)
def test_a_drafted_codebook_takes_the_file_it_came_from(new_study, tmp_path, labels, kind, declared):
    study = new_study(adjudica("codebook", "draft", saved(tmp_path, long_file(labels))).out)
    question = study.codebook.question()
    assert (question.kind.name, question.kind.labels) == (kind, declared)
    assert bring(study, "labels", long_file(labels), "--new-items", "--json").json["labels"] == 2 * len(
        labels
    )


@pytest.mark.parametrize(
    ("labels", "message"),
    [([1, 2, 3, 4, 5, "four"], "'four': rows 7, 13"), ([3, "1,200", "1,500"], "'1,200': rows 3, 6")],
)
def test_without_a_codebook_a_slip_among_numbers_is_no_category(tmp_path, labels, message):
    ran = adjudica("agreement", saved(tmp_path, long_file(labels)))
    assert ran.code == 1 and message in ran.err


def test_without_a_codebook_na_among_numbers_is_missing_and_row_numbers_are_no_rater(tmp_path):
    ran = adjudica("agreement", saved(tmp_path, "essay,ann,bob\n1,1,1\n2,3,3\n3,2,2\n4,2,NA\n"), "--json")
    assert (ran.json["percent"]["value"], ran.json["percent"]["n"]) == (1, 3) and "'NA' as missing" in ran.err


@pytest.mark.parametrize(
    ("text", "cause"), [("title =\xa0'a'", "no-break"), ("title = “a”", "curly"), ("```toml\n", "fence")]
)
def test_what_pasting_does_to_a_codebook_is_named(text, cause):
    with pytest.raises(CodebookError, match=cause):
        parse_codebook(text)
