"""A rater's own answers in the study, place by place."""

from collections.abc import Collection

from adjudica.codebooks.answers import LabelStatus
from adjudica.codebooks.rounds import Origin
from adjudica.stores import labels, rounds
from adjudica.stores.labels import StoredLabel
from adjudica.stores.packets.records import Place
from adjudica.stores.sql import Connection
from adjudica.study.core import Study


def standing(
    study: Study, db: Connection, rater: int, places: Collection[Place]
) -> dict[Place, dict[str, StoredLabel]]:
    """By question id. With no round, an answer that the rater gave anywhere else counts too."""
    asked, found = study.questions_by_pk(), {place: dict[str, StoredLabel]() for place in places}
    free = {each.pk for each in rounds.every(db) if each.origin == Origin.FREE}
    unbound = {place.item: place for place in places if place.round in free}
    for label in labels.on_items(db, {place.item for place in places}):
        if label.rater != rater or label.question not in asked:
            continue
        name, place = asked[label.question].id, Place(label.round, label.item, label.purpose)
        if place in found:
            found[place].setdefault(name, label)
        if label.item in unbound and label.status != LabelStatus.NONE:
            found[unbound[label.item]][name] = label
    return found


def finished(study: Study, db: Connection, rater: int, places: Collection[Place]) -> set[Place]:
    """Those where today's codebook has nothing left to ask."""
    codebook, done = study.codebook, set()
    for place, own in standing(study, db, rater, places).items():
        given = {name: label.value for name, label in own.items() if label.status != LabelStatus.NONE}
        if all(question.id in given for question in codebook.questions if codebook.applies(question, given)):
            done.add(place)
    return done
