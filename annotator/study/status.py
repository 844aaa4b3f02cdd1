"""Where a study stands."""

from collections import Counter
from dataclasses import dataclass

from adjudica.codebooks.answers import VerdictStatus
from adjudica.codebooks.display import counted
from adjudica.stores import items, labels, questions, raters, rulings, verdicts
from adjudica.study.cases import State, cases
from adjudica.study.core import Study


@dataclass(frozen=True)
class Status:
    items: int
    labels: int
    verdicts: int
    """Of every status; `unanswered` says how many hold no label."""
    unanswered: int
    rulings: int
    disputed: int
    gold: int
    waiting: int
    raters: int
    judges: int
    undecided: list[str]
    """Questions that were reworded, where nobody has said whether earlier labels stand."""

    def lines(self) -> list[tuple[str, int, str]]:
        """Each count with its name and a remark."""
        judges = f"by {counted(self.judges, 'judge')}" if self.verdicts else ""
        return [
            ("Items", self.items, ""),
            (
                "Labels",
                self.labels,
                f"{counted(self.raters, 'person', 'people')}" * bool(self.raters),
            ),
            (
                "Verdicts",
                self.verdicts,
                judges + f", {self.unanswered:,} unanswered" * bool(self.unanswered),
            ),
            ("Rulings", self.rulings, ""),
            ("Disputed", self.disputed, "for a moderator" * bool(self.disputed)),
            ("Gold labels", self.gold, f"{self.waiting:,} more waiting" * bool(self.waiting)),
        ]


def status(study: Study) -> Status:
    with study.read() as db:
        states = Counter(case.state for case in cases(study, db))
        judged = verdicts.count(db)
        undecided = {version.question for version in questions.undecided(db)}
        return Status(
            items=items.count(db),
            labels=labels.count(db),
            verdicts=sum(judged.values()),
            unanswered=sum(judged.values()) - judged[VerdictStatus.OK],
            rulings=rulings.count(db),
            disputed=states[State.DISPUTED],
            gold=states[State.GOLD],
            waiting=states[State.WAITING],
            raters=sum(not person.withdrawn for person in raters.every(db)),
            judges=len(verdicts.judges(db)),
            undecided=[question.id for pk, question in study.questions_by_pk().items() if pk in undecided],
        )
