"""Loopback models with planted behaviour, for the knowledge test."""

import json
import re
from collections import Counter

from support.commands import adjudica
from support.judging import number_in
from support.studies import YES_NO

SOURCES = "".join(
    f'\n[[questions.sources]]\nid = "{name}"\nurl = "https://{name}.example/page"\ntext = "Passage {number}."\n'
    for number, name in enumerate(("ftc", "occ", "aarp"), 1)
)
SOURCED = YES_NO + SOURCES


class Planted:
    """`behave` takes the item's number, the source's (0 for none) and how often that was asked before."""

    def __init__(self, behave):
        self.behave, self.asked = behave, Counter()

    def __call__(self, request):
        passage = re.search(r"Passage (\d)", request.prompt)
        call = number_in(request), int(passage[1]) if passage else 0
        self.asked[call] += 1
        return self.behave(*call, self.asked[call] - 1)


def truth(item, flipped=False):
    return "yes" if (item % 3 == 0) != flipped else "no"


def stable(item, source, run):
    return truth(item, flipped=source > 0 and item == source + 3 * run)


def swayed(item, source, run):
    return truth(item, flipped=source == 2 and item % 4 == 0)


def knowledge(study, *arguments, code=0):
    """The report of `knowledge-test` on its only judge."""
    ran = adjudica("knowledge-test", *arguments, "--json", study=study)
    assert ran.code == code, ran.err
    (judge,) = json.loads(ran.out)["judges"]
    return judge
