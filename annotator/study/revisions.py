"""Taking a new text of the codebook into a study, without losing what was said under the old one."""

import json
from typing import Any

from adjudica.codebooks.files import CodebookError, parse_codebook
from adjudica.codebooks.model import Codebook, Question
from adjudica.stores import assignments, labels, questions, rulings, studies, verdicts
from adjudica.stores.sql import Connection

CODEBOOK = "codebook.toml"


def adopt(db: Connection, text: str, codebook: Codebook) -> None:
    last = studies.latest_document(db, CODEBOOK)
    if last is not None and last.text == text:
        return
    earlier = {question.id: question for question in parse_codebook(last.text).questions} if last else {}
    stored = questions.current_versions(db)
    matched = _match(earlier, codebook)
    for gone in earlier.keys() - {old.id for old in matched.values()}:
        _retire(db, gone, stored[gone].question)
    revised = [q for q in codebook.questions if q.id not in matched or matched[q.id].version != q.version]
    number = (last.version if last else 0) + bool(revised or len(matched) < len(earlier))
    for question_id, old in matched.items():
        if old.id != question_id:
            questions.rename(db, stored[old.id].question, question_id)
            studies.log(
                db, f"question:{stored[old.id].question}", "rename", {"from": old.id, "to": question_id}
            )
    for question in revised:
        if question.id in matched:
            old = matched[question.id]
            _revise(db, old, question, stored[old.id], number)
        else:
            questions.adopt(db, questions.add(db, question.id), question, None, "first", number)
            assignments.reopen_all(db)
    studies.add_document(db, CODEBOOK, text, number)


def _match(earlier: dict[str, Question], codebook: Codebook) -> dict[str, Question]:
    """Each question's earlier self: by id, by `was`, or by an unchanged meaning under a new id."""
    matched = {question.id: earlier[question.id] for question in codebook.questions if question.id in earlier}
    spare = [old for old in earlier.values() if old.id not in matched]
    for question in codebook.questions:
        same = [old for old in spare if old.id == question.was or old.version == question.version]
        if question.id not in matched and same:
            matched[question.id] = same[0]
            spare.remove(same[0])
    return matched


def _retire(db: Connection, question_id: str, pk: int) -> None:
    if questions.values_in_use(db, pk):
        raise CodebookError(
            f"{CODEBOOK}: the question {question_id!r} has answers, so it cannot be removed.",
            f'Put it back. If you renamed it, add was = "{question_id}" to the renamed question.',
        )
    questions.retire(db, pk)


def _revise(db: Connection, old: Question, new: Question, version: questions.Version, number: int) -> None:
    in_use = questions.values_in_use(db, version.question)
    if in_use and old.kind.level != new.kind.level and "set" in (old.kind.level, new.kind.level):
        raise CodebookError(
            f"{CODEBOOK}: question {new.id!r} has answers, so it cannot become a {new.kind_name}.",
            "Put the kind back, and add the new question under another id.",
        )
    spellings = {value: _spelling(old, new, value) for value in sorted(in_use)}
    if any(value != spelled for value, spelled in spellings.items()):
        questions.respell(db, version.question, lambda value: spellings.get(value, value))
        labels.rebuild(db)
        rulings.rebuild(db)
    clarifies = not in_use or _only_adds_examples(old, new)
    effect: questions.Effect = "clarification" if clarifies else "undecided"
    questions.adopt(db, version.question, new, version.pk, effect, number)
    verdicts.rebuild(db)


def _spelling(old: Question, new: Question, value: str) -> str:
    """What a value of the old question is called in the new one."""
    is_set = old.kind.level == "set"
    members = old.kind.members(value) if is_set else (value,)
    renamed = [new.renames.get(member, member) for member in members]
    for member, name in zip(members, renamed, strict=True):
        if new.kind.parse(name) is None:
            raise CodebookError(
                f"{CODEBOOK}: question {new.id!r} has answers of {member!r}, which it no longer allows.",
                f'Put it back, or carry those answers over by adding was = "{member}" to another label.',
            )
    return new.kind.parse(json.dumps(renamed) if is_set else renamed[0]) or value


def _only_adds_examples(old: Question, new: Question) -> bool:
    """Whether nothing changed but added examples, and the names or merging of labels."""
    before, after = old.meaning(), new.meaning()
    kept: dict[str, dict[str, Any]] = {label["id"]: label for label in after.pop("labels")}
    successors = []
    for label in before.pop("labels"):
        successors.append(new.renames.get(label["id"], label["id"]))
        now = kept.get(successors[-1])
        merged = successors[-1] != label["id"] and successors[-1] in old.kind.labels
        if now is None or not (merged or _extends(label, now)):
            return False
    order = list(dict.fromkeys(successors))
    return before == after and (order == list(kept) if new.kind.ordered else set(order) == set(kept))


def _extends(old: dict[str, Any], new: dict[str, Any]) -> bool:
    lists = ("examples", "counterexamples")
    return old["definition"] == new["definition"] and all(set(old[name]) <= set(new[name]) for name in lists)
