"""What a release is checked for. Each failure says how to mend it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from adjudica.codebooks.display import counted
from adjudica.codebooks.errors import AdjudicaError
from adjudica.exports.columns import Why
from adjudica.study.release.options import Check, Options
from adjudica.study.release.selection import Selection


class Failure(NamedTuple):
    check: Check
    problem: str
    fix: str


class RefusedError(AdjudicaError):
    """The release fails checks that were not overridden."""

    def __init__(self, failures: Sequence[Failure]) -> None:
        lines = [f"\n{failure.check}: {failure.problem}\n  {failure.fix}" for failure in failures]
        flags = " ".join(
            "--partial" if failure.check is Check.DISPUTES else f"--allow {failure.check}"
            for failure in failures
        )
        super().__init__(
            f"Nothing was written: the gold set fails {counted(len(failures), 'check')}." + "".join(lines),
            f"To export it as it is, add {flags}; the dataset card will say so.",
        )


def unsettled(selection: Selection, options: Options) -> Iterator[Failure]:
    reasons = selection.reasons()
    if options.partial:
        return
    if disputed := reasons.get(Why.DISPUTED):
        majority = f" --majority would settle {selection.split_votes:,}." * bool(selection.split_votes)
        yield Failure(
            Check.DISPUTES,
            f"{counted(disputed, 'dispute is', 'disputes are')} open.",
            f"Rule with `adjudica moderate --as NAME`, or leave them out with --partial.{majority}",
        )
    if outdated := reasons.get(Why.OUTDATED):
        yield Failure(
            Check.OUTDATED,
            f"{counted(outdated, 'answer rests', 'answers rest')} on labels under an outdated definition.",
            "See `adjudica codebook diff`, then label them again, or leave them out with --partial.",
        )
