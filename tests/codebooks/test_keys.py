"""Which key gives which label, and where displaced actions go."""

from string import ascii_letters, ascii_lowercase, digits

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adjudica.codebooks.keys import assign_keys, move_actions

ACTIONS = {"undo": "u", "skip": "s", "flag": "f", "help": "?", "back": "left"}


@pytest.mark.parametrize(
    ("labels", "keys"),
    [
        (["yes", "no"], "yn"),
        (["Spam", "scam", "safe"], "sca"),
        (["a", "aa", "aaa"], "abc"),
        (["是", "否"], "ab"),
        (["1_full", "2_none"], "12"),
        (["1st", "1"], "s1"),
        (["1", "2", "n/a"], "12n"),
        ([str(step) for step in range(1, 11)], "1234567890"),
    ],
)
def test_a_key_defaults_to_the_digit_or_first_free_letter(labels, keys):
    assert list(assign_keys(dict.fromkeys(labels)).items()) == list(zip(keys, labels, strict=True))


def test_a_chosen_key_beats_an_earlier_label_s_default():
    assert assign_keys({"spam": None, "scam": "s"}) == {"p": "spam", "s": "scam"}


@pytest.mark.parametrize(
    "labels", [range(11), range(101), [-1, 0, 1], [0.5, 1], [f"c{n}" for n in range(25)]]
)
def test_answers_are_typed_where_one_key_each_would_mislead(labels):
    assert assign_keys(dict.fromkeys(map(str, labels))) == {}


def test_chosen_keys_make_such_a_scale_one_key_again():
    assert assign_keys({"-1": "-", "0": None, "1": None}) == {"-": "-1", "0": "0", "1": "1"}


@given(st.lists(st.text("abAB é_", min_size=1, max_size=4), min_size=2, max_size=24, unique=True))
def test_every_word_gets_a_key_of_its_own(labels):
    keys = assign_keys(dict.fromkeys(labels))
    assert list(keys.values()) == labels
    assert set(keys) <= set(ascii_lowercase + digits)


@pytest.mark.parametrize(
    ("taken", "moved"),
    [
        ("yn", {}),
        ("su", {"skip": "S", "undo": "U"}),
        ("sS", {"skip": "A"}),
        ("?", {"help": "A"}),
    ],
)
def test_only_an_action_whose_key_is_taken_moves(taken, moved):
    assert move_actions(ACTIONS, taken) == ACTIONS | moved


def test_a_moved_action_leaves_other_actions_their_keys():
    assert move_actions({"skip": "s", "search": "S"}, "s") == {"skip": "A", "search": "S"}


@given(st.sets(st.sampled_from(ascii_letters + digits + "?"), max_size=40))
def test_no_key_ever_does_two_things(taken):
    keys = set(move_actions(ACTIONS, taken).values())
    assert len(keys) == len(ACTIONS)
    assert not keys & taken
