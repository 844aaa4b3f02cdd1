"""A codebook with a question of each kind, and a way to put calls to a judge without a study."""

from adjudica.codebooks.files import parse_codebook
from adjudica.codebooks.items import Item
from adjudica.judges.calls import Call
from adjudica.judges.runner import Runner
from adjudica.judges.settings import Settings

SIX_KINDS = """
role = "a fraud analyst"
subject = "complaint"

[[questions]]
id = "scam"
text = "Is it a scam?"
kind = "binary"
definition = "A stranger poses as someone trusted."
labels = [
    { id = "yes", definition = "A caller impersonates the bank.", examples = ["gift cards demanded"] },
    { id = "no", definition = "An ordinary dispute over fees.", counterexamples = ["fake police"] },
]

[[questions]]
id = "topic"
text = "Which product?"
kind = "choice"
labels = ["card", "loan", "bank account"]

[[questions]]
id = "stars"
text = "How good is it?"
kind = "scale"
labels = [1, 2, 3, 4, 5]

[[questions]]
id = "better"
text = "Which is better?"
kind = "pair"
labels = ["first", "tie", "second"]

[[questions]]
id = "harms"
text = "Which harms?"
kind = "multi"
labels = ["money", "time", "privacy"]

[[questions]]
id = "share"
text = "What share is true?"
kind = "number"
min = 0
max = 100
"""
CODEBOOK = parse_codebook(SIX_KINDS)
SCAM, TOPIC, STARS, BETTER, HARMS, SHARE = CODEBOOK.questions


def calls(count=1, question=SCAM):
    return [Call(Item(str(number), (f"text #{number}#",)), question) for number in range(count)]


async def ask(asked, budget=None, **settings):
    """The runner, finished, and its replies."""
    runner, replies = Runner(Settings(**settings), CODEBOOK, budget), []

    async def save(reply):
        replies.append(reply)

    try:
        await runner.run(asked, save)
    finally:
        await runner.close()
    return runner, replies
