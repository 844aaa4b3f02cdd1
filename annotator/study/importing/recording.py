"""Writing a label file's answers into a study."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from adjudica.codebooks.rounds import Origin, Selection
from adjudica.stores import items, labels, rounds, rulings, verdicts
from adjudica.stores.labels import LabelEvent
from adjudica.stores.rulings import RulingEvent
from adjudica.stores.sql import Connection
from adjudica.stores.verdicts import Verdict
from adjudica.study import people
from adjudica.study.core import Study
from adjudica.study.importing.gathering import Key, Said
from adjudica.study.importing.merging import IMPORTED_SUFFIX, Merge
from adjudica.study.importing.requests import LabelRequest

_TARGETED_ROUND = "(imported, targeted)"
_UNNAMED_MODERATOR = "moderator"


def record(study: Study, db: Connection, merge: Merge, request: LabelRequest, batch: int) -> None:
    pks = items.pks_of(
        db, {key.item for part in (merge.labels, merge.verdicts, merge.rulings) for key in part}
    )
    recorder = _Recorder(study, db, request, batch, pks)
    # Rulings come last, so that they have seen the labels that came with them.
    labels.append(db, recorder.labels(merge.labels))
    verdicts.record(db, recorder.verdicts(merge.verdicts))
    rulings.append(db, recorder.rulings(merge.rulings))


class _Recorder:
    def __init__(
        self, study: Study, db: Connection, request: LabelRequest, batch: int, pks: dict[str, int]
    ) -> None:
        self._study, self._db, self._request, self._batch, self._pks = study, db, request, batch, pks

    def labels(self, given: Mapping[Key, Said]) -> Iterator[LabelEvent]:
        persons, round_pks = self._people(given), self._rounds(given)
        for key, said in given.items():
            version, how = self._study.versions[key.question], said.how
            event = LabelEvent(
                *(self._pks[key.item], version.question, persons[said.rater], round_pks[key.round]),
                purpose=key.purpose,
                status=said.status,
                value=said.value,
                version=version.pk,
                codebook_version=self._study.codebook_version,
                flagged=bool(how and how.flagged),
                note=said.note,
                seconds=said.seconds,
                blind=self._request.blind,
                batch=self._batch,
            )
            if how and (how.blind_status, how.blind_label or None) != (said.status, said.value):
                if how.blind_status:
                    yield event._replace(status=how.blind_status, value=how.blind_label or None)
                event = event._replace(blind=False)
            yield event

    def verdicts(self, given: Mapping[Key, Said]) -> Iterator[Verdict]:
        named = dict.fromkeys(key.rater for key in given)
        judges = {name: verdicts.register(self._db, name).pk for name in named}
        for key, said in given.items():
            version = self._study.versions[key.question]
            yield Verdict(
                judge=judges[key.rater],
                fingerprint=verdicts.IMPORTED,
                item=self._pks[key.item],
                question=version.question,
                version=version.pk,
                status=said.status,
                value=said.value,
                reason=said.note,
                held_out=said.how is None or said.how.held_out,
                seconds=said.seconds,
                batch=self._batch,
            )

    def rulings(self, given: Mapping[Key, Said]) -> Iterator[RulingEvent]:
        persons = self._people(given)
        for key, said in given.items():
            version = self._study.versions[key.question]
            yield RulingEvent(
                *(self._pks[key.item], version.question, persons[said.rater]),
                status=said.status,
                value=said.value,
                version=version.pk,
                codebook_version=self._study.codebook_version,
                note=said.note,
                blind=self._request.blind and not (said.how and said.how.saw_verdicts),
                # Having seen no label, it is reopened by the same dissent as before.
                saw=frozenset() if said.how and said.how.reopened else None,
                batch=self._batch,
            )

    def _people(self, given: Mapping[Key, Said]) -> dict[str, int]:
        named = dict.fromkeys(said.rater for said in given.values())
        return {name: people.admit(self._db, name or _UNNAMED_MODERATOR).pk for name in named}

    def _rounds(self, given: Mapping[Key, Said]) -> dict[str, int]:
        targeted = {key.round for key, said in given.items() if said.how and said.how.targeted}
        own = {found.name for found in rounds.every(self._db) if found.origin != Origin.IMPORTED}
        made = {}
        for name in _in_order(given):
            stored = name + IMPORTED_SUFFIX if name in own or name == rounds.FREE_ROUND else name
            if self._request.targeted and name not in targeted:
                stored = f"{name} {_TARGETED_ROUND}".strip()
            selection = Selection.TARGETED if self._request.targeted or name in targeted else Selection.RANDOM
            made[name] = rounds.ensure(
                self._db, stored or rounds.IMPORTED_ROUND, Origin.IMPORTED, selection
            ).pk
        return made


def _in_order(given: Mapping[Key, Said]) -> list[str]:
    """The order of rounds says which label is a rater's first. An export lists each rater's in that order."""
    names = list(dict.fromkeys(key.round for key in given))
    if len(names) < 2:
        return names
    order = TopologicalSorter[str](dict.fromkeys(names, ()))
    for earlier, later in pairwise(given):
        if earlier[:3] == later[:3] and earlier.round != later.round:
            order.add(later.round, earlier.round)
    try:
        return list(order.static_order())
    except CycleError:
        # The file has been sorted since.
        return names
