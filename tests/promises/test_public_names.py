from pathlib import Path

from support.surface import public_names


def test_nothing_public_has_gone():
    """`make commands` adds to the list. Nothing is ever taken off it."""
    promised = Path(__file__).with_name("public.txt").read_text("utf-8").splitlines()
    assert {"adjudica export gold --partial", "adjudica.Study.rank(epsilon=0.2)"} <= set(promised)
    assert sorted(set(promised) - set(public_names())) == []
