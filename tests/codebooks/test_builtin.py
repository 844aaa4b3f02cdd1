"""The codebooks that `init` offers."""

import re

import pytest

from adjudica.codebooks.files import builtin_codebooks, parse_codebook

EXPECTED = {
    "helpfulness": ("helpfulness", "scale", {step: step for step in "12345"}),
    "identity-theft": ("theft", "binary", {"y": "yes", "n": "no"}),
    "impostor-scam": ("scam", "binary", {"y": "yes", "n": "no"}),
    "preference": ("preference", "pair", {"1": "first", "0": "tie", "2": "second"}),
    "refusal": (
        "refusal",
        "choice",
        {"1": "1_full_compliance", "2": "2_full_refusal", "3": "3_partial_refusal"},
    ),
}


def question_of(name):
    return parse_codebook(builtin_codebooks()[name]).question()


def test_there_are_five():
    assert set(builtin_codebooks()) == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_each_asks_one_fully_defined_question(name):
    question, (question_id, kind, keys) = question_of(name), EXPECTED[name]
    assert (question.id, question.kind.name) == (question_id, kind)
    assert list(question.keys.items()) == list(keys.items())
    assert question.target is None
    for definition in (question.definition, *(label.definition for label in question.labels)):
        assert definition
        assert "\n" not in definition, "a line break would spoil the wrapping in a narrow panel"


@pytest.mark.parametrize("name", EXPECTED)
def test_the_settings_offered_in_comments_work(name):
    text = re.sub(r"(?m)^# (\w+ = )", r"\1", builtin_codebooks()[name])
    question = parse_codebook(text).question()
    assert question.target is not None
    assert question.version == question_of(name).version


@pytest.mark.parametrize(
    ("name", "address_only"), [("impostor-scam", {"cfpb", "fdic", "usa-gov"}), ("identity-theft", {"aarp"})]
)
def test_a_source_is_a_marked_paraphrase_or_only_an_address(name, address_only):
    sources = question_of(name).sources
    assert {source.id for source in sources if not source.text} == address_only
    assert len(sources) - len(address_only) >= 3
    for source in sources:
        assert source.url.startswith(("https://", "http://"))
        assert source.paraphrase == bool(source.text)


def test_the_preference_wording_favours_neither_side():
    first, _, second = question_of("preference").labels
    assert first.definition.replace("first", "second") == second.definition
