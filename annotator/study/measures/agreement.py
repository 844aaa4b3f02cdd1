"""How well the raters agree."""

from dataclasses import replace

import numpy as np

from adjudica.codebooks.errors import UsageError
from adjudica.stats.icc import intraclass
from adjudica.stats.planning import items_for_width
from adjudica.stores import columns
from adjudica.stores.columns import Coded
from adjudica.study.core import Study
from adjudica.study.measures import profiles, wording
from adjudica.study.measures.coefficients import ORDERED, level_for, part, rater_pairs
from adjudica.study.measures.evidence import Evidence, Labels, by_name
from adjudica.study.measures.levels import Levels
from adjudica.study.measures.results import Agreement, Part, RaterPair
from adjudica.study.measures.scope import Scope, is_random, named_column

MOST_RATERS_PAIRED = 30
_MOST_PARTS = 100
_SKEWED, _MISLEADING = 0.8, 0.15


def agreement(
    study: Study,
    scope: Scope,
    *,
    level: str | None = None,
    pairs: bool = False,
    by: str | None = None,
    width: float = 0.1,
) -> Agreement:
    """`by` is rater, label, round, version, question or a column of the items."""
    if by == "question" and scope.question is None:
        scope = replace(scope, question=study.codebook.questions[0].id)
    with study.read() as db:
        labels = Labels(study, db, scope)
    evidence = labels.evidence()
    result = measured(evidence, labels.question.id, level, pairs, width, labels.question.target)
    if labels.round is not None and not is_random(labels.round):
        result = replace(result, notes=[wording.not_random(labels.round.name), *result.notes])
    elif "targeted" in evidence.left_out:
        result = replace(result, apart=_by_round(labels, result.level, only_targeted=True) or None)
    if by is None:
        return result
    if by == "rater":
        return replace(result, by=by, by_rater=profiles.of_study(study, labels, evidence))
    return replace(result, by=by, parts=_parts(study, labels, evidence, by, level))


def measured(
    evidence: Evidence,
    question: str,
    level: str | None,
    pairs: bool,
    width: float,
    target: float | None = None,
) -> Agreement:
    """The figures for any ratings, of a study or not."""
    ratings, levels, level = evidence.ratings, evidence.levels, level_for(evidence.levels, level)
    whole, few = part("", evidence, level), ratings.raters <= MOST_RATERS_PAIRED
    scored = level in ("interval", "ratio") or (level in ORDERED and levels.kind.graded)
    headline = _headline(level, ratings.raters, whole)
    notes = [wording.reliability(whole.alpha, target)]
    if note := _skew(evidence, whole):
        notes, headline = [*notes, note], ["percent", "alpha", "ac1"]
    return Agreement(
        percent=whole.percent,
        alpha=whole.alpha,
        fleiss=whole.fleiss,
        ac1=whole.ac1,
        question=question,
        level=level,
        raters=evidence.raters,
        labels=len(ratings.code),
        left_out=evidence.left_out,
        icc=intraclass(ratings, levels.positions, evidence.design) if scored else None,
        headline=headline,
        notes=[*notes, *wording.left_out(evidence.left_out)],
        more_items=items_for_width(whole.alpha, width),
        width=width,
        pairs=list(rater_pairs(evidence, level, every=few)) if few or pairs else None,
    )


def busiest_pairs(study: Study, scope: Scope, count: int = 20) -> list[RaterPair]:
    """Among the raters with the most labels: what there is room for in a crowd."""
    with study.read() as db:
        evidence = Labels(study, db, scope).evidence()
    ratings = evidence.ratings
    busiest = np.argsort(-np.bincount(ratings.rater), kind="stable")[:count]
    few = replace(evidence, ratings=ratings.where(np.isin(ratings.rater, busiest)))
    return list(rater_pairs(few, level_for(evidence.levels, None), every=False))


def by_label(evidence: Evidence) -> list[Part]:
    """Each label against all the others."""
    levels = evidence.levels
    if not levels.labels and len(levels) > _MOST_PARTS:
        raise UsageError(f"These answers are {len(levels):,} different numbers, too many to list.")
    labels = levels.labels or dict(zip(levels.values, np.eye(len(levels), dtype=bool), strict=True))
    yes_or_no = replace(evidence, levels=Levels.yes_or_no())
    return [
        part(label, replace(yes_or_no, ratings=evidence.ratings.recoded(~has * 1, 2)), "nominal")
        for label, has in labels.items()
    ]


def by_value(evidence: Evidence, column: Coded, name: str, level: str) -> list[Part]:
    """`column` has an entry for each item of the evidence."""
    if len(column.names) > _MOST_PARTS:
        raise UsageError(
            f"The column {name!r} has {len(column.names):,} values, too many to list.",
            f"Pick some with --where {name}=VALUE.",
        )
    names = [*enumerate(column.names), *([(-1, "(none)")] if (column.codes < 0).any() else [])]
    return [part(value, evidence.of(column.codes == code), level) for code, value in names]


def _parts(study: Study, labels: Labels, evidence: Evidence, by: str, wanted: str | None) -> list[Part]:
    level = level_for(evidence.levels, wanted)
    if by == "label":
        return by_label(evidence)
    if by == "round":
        return _by_round(labels, level)
    if by == "version":
        each = [(one, labels.evidence(versions=[one.pk])) for one in labels.versions]
        return [part(f"v{one.codebook_version}", found, level) for one, found in each if len(found.items)]
    with study.read() as db:
        if by != "question":
            column = by_name(columns.item_column(db, named_column(db, by)), evidence.items)
            return by_value(evidence, column, by, level)
        parts = []
        for question in study.codebook.questions:
            found = Labels(study, db, replace(labels.scope, question=question.id)).evidence()
            parts.append(part(question.id, found, level_for(found.levels, wanted)))
        return parts


def _by_round(labels: Labels, level: str, only_targeted: bool = False) -> list[Part]:
    chosen = [found for found in labels.rounds if not (only_targeted and is_random(found))]
    each = ((found, labels.evidence([found.pk])) for found in chosen if labels.round in (None, found))
    return [part(found.name, one, level, is_random(found)) for found, one in each if len(one.items)]


def _headline(level: str, raters: int, whole: Part) -> list[str]:
    if level in ("interval", "ratio"):
        return ["alpha", "icc_2_1"]
    if level == "ordinal":
        return ["percent", "alpha", *["kappa_quadratic"] * (raters == 2)]
    third = ["kappa"] if raters == 2 else ["fleiss"] * (whole.fleiss is not None)
    return ["percent", "alpha", *third]


def _skew(evidence: Evidence, whole: Part) -> str | None:
    if whole.ac1 is None or whole.ac1.value is None or whole.alpha.value is None:
        return None
    counts = np.bincount(evidence.ratings.code)
    share = counts.max() / counts.sum()
    if share < _SKEWED or whole.ac1.value - whole.alpha.value < _MISLEADING:
        return None
    return wording.skew(evidence.levels.values[counts.argmax()], share)
