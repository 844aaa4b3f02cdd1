"""What a label file adds to a study."""

from collections import Counter
from collections.abc import Mapping

from adjudica.codebooks.errors import AdjudicaError
from adjudica.codebooks.rounds import Origin, Purpose, Selection
from adjudica.stores import items, labels, questions, raters, rounds, rulings, verdicts
from adjudica.stores.labels import LabelEvent
from adjudica.stores.rulings import RulingEvent
from adjudica.stores.sql import Connection
from adjudica.stores.verdicts import Verdict
from adjudica.study import people
from adjudica.study.core import Study
from adjudica.study.importing.gathering import Gathered, Key, Said
from adjudica.study.importing.requests import LabelRequest

_TARGETED_ROUND = "(imported, targeted)"
_MISSING = ("unsure", "skipped", "refused", "unreadable", "failed", "excluded")

Standing = dict[tuple[str, str, str], tuple[str, str | None]]


class Merge:
    """`again` says that this very file came in before: it then takes back nothing that was decided since."""

    def __init__(
        self, study: Study, db: Connection, found: Gathered, request: LabelRequest, *, again: bool
    ) -> None:
        self.study, self._db, self._request, self._again = study, db, request, again
        self._ids = {pk: id for id, pk in items.pks_of(db, found.items).items()}
        self._questions = {version.question: id for id, version in study.versions.items()}
        self._stale = {version.pk for version in questions.versions(db) if version.stale}
        self._names = raters.names(db)
        self._unchanged = self._replaced = 0
        judges = verdicts.judges(db)
        self.labels = self._new(_as_known(found.labels, list(self._names.values())), self._standing_labels())
        self.verdicts = self._new(
            _as_known(found.verdicts, [judge.name for judge in judges]), self._standing_verdicts()
        )
        self.rulings = self._new(found.rulings, self._standing_rulings())
        self.changes = bool(self.labels or self.verdicts or self.rulings)
        if taken := {judge.name for judge in judges if not judge.imported} & {
            key.rater for key in self.verdicts
        }:
            raise AdjudicaError(
                f"{min(taken)!r} is a judge that this study runs itself, so it takes no imported verdicts.",
                "Give it another name in the file, or with --as.",
            )

    def counts(self) -> dict[str, int]:
        parts = {"labels": self.labels, "verdicts": self.verdicts, "rulings": self.rulings}
        statuses = Counter(said.status for part in parts.values() for said in part.values())
        return {
            **{name: sum(said.value is not None for said in part.values()) for name, part in parts.items()},
            **{status: statuses[status] for status in _MISSING},
            "unchanged": self._unchanged,
            "replaced": self._replaced,
        }

    def store(self, batch: int) -> None:
        db, study, blind = self._db, self.study, self._request.blind
        pks = items.pks_of(
            db, {key.item for part in (self.labels, self.verdicts, self.rulings) for key in part}
        )
        named = dict.fromkeys(
            said.rater or "moderator" for part in (self.labels, self.rulings) for said in part.values()
        )
        person = {name: people.admit(db, name).pk for name in named}
        judge = {
            name: verdicts.register(db, name).pk for name in dict.fromkeys(key.rater for key in self.verdicts)
        }
        version, number = study.versions, study.codebook_version
        if self.labels:
            round_pk = self._round()
            labels.append(
                db,
                (
                    LabelEvent(
                        *(
                            pks[key.item],
                            version[key.question].question,
                            person[key.rater],
                            round_pk,
                            Purpose.LABEL,
                        ),
                        *(said.status, said.value, version[key.question].pk, number),
                        note=said.note,
                        seconds=said.seconds,
                        blind=blind,
                        batch=batch,
                    )
                    for key, said in self.labels.items()
                ),
            )
        verdicts.record(
            db,
            (
                Verdict(
                    *(judge[key.rater], verdicts.IMPORTED, pks[key.item], version[key.question].question),
                    *(version[key.question].pk, said.status, said.value, said.note),
                    seconds=said.seconds,
                    batch=batch,
                )
                for key, said in self.verdicts.items()
            ),
        )
        rulings.append(
            db,
            (
                RulingEvent(
                    *(pks[key.item], version[key.question].question, person[said.rater or "moderator"]),
                    status=said.status,
                    value=said.value,
                    version=version[key.question].pk,
                    codebook_version=number,
                    note=said.note,
                    blind=blind,
                    batch=batch,
                )
                for key, said in self.rulings.items()
            ),
        )

    def _round(self) -> int:
        if self._request.targeted:
            return rounds.ensure(self._db, _TARGETED_ROUND, Origin.IMPORTED, Selection.TARGETED).pk
        return rounds.ensure(self._db, rounds.IMPORTED_ROUND, Origin.IMPORTED).pk

    def _new(self, given: Mapping[Key, Said], standing: Standing) -> dict[Key, Said]:
        new = {}
        for key, said in given.items():
            old = standing.get(key)
            if said.status == "none":
                continue
            if old is not None and (self._again or old == (said.status, said.value)):
                self._unchanged += 1
            else:
                self._replaced += old is not None and old[0] != "none"
                new[key] = said
        return new

    def _standing_labels(self) -> Standing:
        return {
            (self._ids[old.item], self._questions[old.question], self._names[old.rater]): (
                old.status,
                old.value,
            )
            for old in labels.on_items(self._db, self._ids)
            if old.purpose == Purpose.LABEL and self._stands(old.question, old.version)
        }

    def _standing_verdicts(self) -> Standing:
        names = {judge.pk: judge.name for judge in verdicts.judges(self._db)}
        return {
            (self._ids[old.item], self._questions[old.question], names[old.judge]): (old.status, old.value)
            for old in verdicts.on_items(self._db, self._ids)
            if self._stands(old.question, old.version)
        }

    def _standing_rulings(self) -> Standing:
        return {
            (self._ids[old.item], self._questions[old.question], ""): (old.status, old.value)
            for old in rulings.current(self._db, self._ids).values()
            if self._stands(old.question, old.version)
        }

    def _stands(self, question: int, version: int) -> bool:
        return question in self._questions and (self._again or version not in self._stale)


def _as_known(given: dict[Key, Said], known: list[str]) -> dict[Key, Said]:
    """`Alice` in a file is the study's `alice`."""
    spelled = {name.casefold(): name for name in known}
    named = {key.rater for key in given}
    renamed = {
        name: spelled[name.casefold()] for name in named if name not in known and name.casefold() in spelled
    }
    if not renamed.values() or named & set(renamed.values()):
        return given
    return {
        key._replace(rater=(name := renamed.get(key.rater, key.rater))): said._replace(rater=name)
        for key, said in given.items()
    }
