"""Pros, cons and things to know."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from placebrief.brief import OtherSide, Point
from placebrief.readings import Role, unit
from placebrief.reviews.anchors import sharing_a_word
from placebrief.reviews.aspects import AspectMatcher
from placebrief.reviews.clusters import cluster
from placebrief.reviews.corpus import Indices
from placebrief.reviews.evidence import Evidence, by_weight
from placebrief.reviews.grouping import group_mentions
from placebrief.reviews.labels import Labeller, short_clause
from placebrief.reviews.languages import phrase_key
from placebrief.reviews.mentions import Mentions
from placebrief.reviews.qualities import quality
from placebrief.reviews.seeds import MIN_REVIEWS, Group
from placebrief.reviews.subjects import Subjects

MAX_POINTS = 50
MAX_TIPS = 8
TIP_LIKENESS, TIP_CENTRE = 0.72, 0.8
SURE_TIP = 6
MIN_TIP_SHARE = 0.003
MIN_DISSENT = 0.1
"""The other side is named when it is at least this large beside a point."""


@dataclass(frozen=True)
class Finding:
    """A pro or con, with what the rest of the digest needs of it."""

    point: Point
    weight: float
    clauses: Indices
    group: Group


def _restates(key: str, earlier: str) -> bool:
    """Whether a clause only spells out a label. One more word makes another thing: Good BBQ sauce."""
    words, known = set(key.split()), set(earlier.split())
    return len(known) > 1 and known < words and len(words - known) > 1


def _side(evidence: Evidence, subjects: Subjects, matcher: AspectMatcher, sign: int) -> list[Finding]:
    corpus = evidence.corpus
    mentions = Mentions(corpus, subjects, sign)
    labeller = Labeller(corpus, subjects, mentions)
    groups = group_mentions(corpus, mentions, subjects, matcher)
    groups.sort(
        key=lambda group: -evidence.timeline.weights[np.unique(mentions.reviews[group.members])].sum()
    )
    labelled: dict[str, tuple[str, Group]] = {}
    for group in groups[: MAX_POINTS + 10]:
        if label := labeller.label(group):
            key = phrase_key(label, corpus.language)
            key = next((earlier for earlier in labelled if _restates(key, earlier)), key)
            _, first = labelled.setdefault(key, (label, group))
            first.members = sorted({*first.members, *group.members})
    findings = []
    for label, group in labelled.values():
        clauses = np.unique(mentions.clauses[group.members])
        subject = subjects.vectors[group.subject or 0]
        aspect = matcher.name(matcher.nearest(unit(group.centre + 0.3 * subject)[None])[0])
        counted = mentions.clauses[group.members + group.implied]
        weight, point = evidence.point(
            counted, label, aspect, evidence.best_quote(group.outspoken(mentions), label)
        )
        findings.append(Finding(point, weight, clauses, group))
    findings.sort(
        key=lambda finding: (-round(finding.weight, 9), -finding.point.reviews, finding.point.label)
    )
    return findings[:MAX_POINTS]


def _opposed(one: Finding, other: Finding) -> bool:
    said, answer = quality(one.group.quality), quality(other.group.quality)
    if not said or not answer:
        return False
    if one.group.is_aspect or other.group.is_aspect:
        # "Great location" answers "Far from things", but not a complaint about the car park.
        are_whole = all(
            side.group.is_aspect or name.about or name.alone for side, name in ((one, said), (other, answer))
        )
        return one.point.aspect == other.point.aspect and are_whole
    return said.opposite == other.group.quality and (
        bool(said.alone and answer.alone) or one.group.subject == other.group.subject
    )


def _with_dissent(side: Sequence[Finding], other_side: Sequence[Finding]) -> list[Finding]:
    marked = []
    for finding in side:
        opposed = (other.point for other in other_side if _opposed(finding, other))
        other = max(opposed, key=lambda point: point.reviews, default=None)
        if other and other.reviews >= MIN_DISSENT * finding.point.reviews:
            finding = replace(
                finding, point=replace(finding.point, disputed_by=OtherSide(other.label, other.reviews))
            )
        marked.append(finding)
    return marked


def pros_and_cons(
    evidence: Evidence, subjects: Subjects, matcher: AspectMatcher
) -> tuple[list[Finding], list[Finding]]:
    pros, cons = (_side(evidence, subjects, matcher, sign) for sign in (1, -1))
    return _with_dissent(pros, cons), _with_dissent(cons, pros)


def good_to_know(evidence: Evidence, matcher: AspectMatcher) -> list[Point]:
    """Facts and advice that guests repeat."""
    corpus = evidence.corpus
    tips = np.flatnonzero(corpus.clauses["role"] == Role.TIP)
    groups = [tips[members] for members in cluster(corpus.vectors[tips], TIP_LIKENESS, TIP_CENTRE)]
    weighed = []
    for clauses in sorted(groups, key=len, reverse=True)[: 2 * MAX_TIPS]:
        # A large cluster is sure enough. Two stray remarks are often alike by chance.
        is_sure = len(clauses) >= SURE_TIP or (
            sharing_a_word(corpus, clauses).any() and corpus.quotable[clauses].max() >= 0.5
        )
        if is_sure and len(evidence.reviews_of(clauses)) >= max(
            MIN_REVIEWS, MIN_TIP_SHARE * len(corpus.reviews)
        ):
            aspect = matcher.name(matcher.nearest(unit(corpus.vectors[clauses].sum(0))[None])[0])
            weighed.append(
                evidence.point(clauses, short_clause(corpus, clauses), aspect, evidence.best_quote(clauses))
            )
    return by_weight(weighed)[:MAX_TIPS]
