"""Gathering mentions into groups that make the same point.

Words seed the groups. Vectors then bring in the mentions that say it in other words, find the points that no
seed covers, and merge groups that turn out to be the same.
"""

from collections import Counter

import numpy as np

from placebrief.readings import DIMENSIONS, unit
from placebrief.reviews.anchors import anchored
from placebrief.reviews.aspects import NO_ASPECT, AspectMatcher
from placebrief.reviews.clusters import NONE, cluster, groups_of, nearest
from placebrief.reviews.corpus import Corpus
from placebrief.reviews.mentions import Mentions
from placebrief.reviews.qualities import GENERAL, is_placewide, quality
from placebrief.reviews.seeds import MIN_REVIEWS, Group, Seeds
from placebrief.reviews.subjects import WHOLE, Subjects

MAX_GROUPS = 400

# Cosines of clause vectors, set on the tuning places of benchmarks/points.py.
JOINS = 0.8
JOINS_WITH_A_WORD = 0.7
"""For a mention that shares the group's quality."""
UNSEEDED, UNSEEDED_CENTRE = 0.72, 0.78
SAME_POINT = 0.86
SAME_QUALITY = 0.74
SAME_QUALITY_AND_ASPECT = 0.62
SAME_UNLISTED = 0.9
KINDRED_SUBJECTS = 0.7
SAME_THING = 0.72
_NEVER = 2.0


class _Grouping:
    def __init__(self, mentions: Mentions, subjects: Subjects, matcher: AspectMatcher) -> None:
        self.mentions, self.subjects, self.matcher = mentions, subjects, matcher
        self.general = GENERAL[mentions.sign]
        self.seeds = Seeds(mentions, subjects, matcher)
        self.groups: list[Group] = []
        self.free = np.ones(len(mentions.items), bool)
        for group in self.seeds.groups():
            self.add(group)

    def add(self, group: Group) -> None:
        group.centre = unit(self.mentions.vectors[group.members].sum(0))
        self.free[group.members] = False
        self.groups.append(group)

    def _same(self, one: Group, other: Group, likeness: float) -> bool:
        """Whether the smaller `other` makes the point of `one`."""
        if one.is_aspect and is_placewide(other.quality):
            return 2 * len(set(one.members).intersection(other.members)) > len(other.members)
        if one.is_aspect:
            return likeness >= JOINS
        subjects = self.subjects.vectors[[one.subject or WHOLE, other.subject or WHOLE]]
        kindred = subjects[0] @ subjects[1] >= KINDRED_SUBJECTS
        if one.quality is None or other.quality is None:
            # Any two groups on like subjects are alike, whatever they say of them.
            return likeness >= SAME_POINT and (
                one.quality == self.general or not (one.subject and other.subject)
            )
        if one.quality != other.quality and not (quality(one.quality) and quality(other.quality)):
            return bool(kindred) and likeness >= SAME_UNLISTED  # klein, winzig and small
        if one.quality == other.quality != self.general:
            said = quality(one.quality)
            if said and said.alone:
                return one.subject == other.subject or likeness >= SAME_POINT
            aspects = {
                int(np.bincount(self.seeds.aspects[group.members] + 1).argmax()) for group in (one, other)
            }
            if (said and said.about) or (len(aspects) == 1 and likeness >= SAME_QUALITY_AND_ASPECT):
                return True
            return likeness >= (
                SAME_QUALITY if kindred or WHOLE in (one.subject, other.subject) else SAME_POINT
            )
        # "Good room" says less than "Large room", so it may take that in, but not be taken in by it.
        return bool(kindred) and likeness >= SAME_POINT and one.quality == self.general

    def merge(self) -> None:
        ordered = sorted(self.groups, key=lambda group: (not group.is_aspect, -len(group.members)))
        self.groups = []
        centres = np.zeros((len(ordered), DIMENSIONS), np.float32)
        for group in ordered:
            likeness = centres[: len(self.groups)] @ group.centre
            candidates = np.argsort(-likeness, kind="stable")[:10].tolist()
            hosts = (self.groups[at] for at in candidates if self._same(self.groups[at], group, likeness[at]))
            if host := next(hosts, None):
                host.members += group.members
                if host.quality is None and group.quality != self.general:
                    host.subject, host.quality = group.subject, group.quality
            else:
                centres[len(self.groups)] = group.centre
                self.groups.append(group)
        shared = [group for group in self.groups if self.mentions.count(group.members) >= MIN_REVIEWS]
        self.groups = shared[:MAX_GROUPS]
        self.free[:] = True
        self.free[[member for group in self.groups for member in group.members]] = False

    def _needed(self, member: int, group: Group) -> float:
        """How like a group a mention must be to join it."""
        subject, own = self.mentions.subjects[member], self.mentions.qualities[member] - {self.general}
        if group.quality in own and subject in (WHOLE, group.subject):
            return JOINS_WITH_A_WORD
        if group.quality == self.general:
            return JOINS if subject == WHOLE or group.is_aspect else SAME_POINT
        if own and not any(map(quality, own)):  # in a language that has no list of qualities
            return SAME_POINT
        # Clauses on a group's own subject are like it whatever they say, so those need the word.
        return SAME_POINT if group.quality in own or (group.subject == WHOLE and not own) else _NEVER

    def extend(self) -> None:
        """Let each mention that is in no group join one that it is very like."""
        free, vectors = np.flatnonzero(self.free), self.mentions.vectors
        centres = np.array([group.centre for group in self.groups], np.float32).reshape(-1, DIMENSIONS)
        hosts = nearest(vectors[free], centres, JOINS_WITH_A_WORD)
        for member, at in zip(free.tolist(), hosts.tolist(), strict=True):
            if at != NONE and vectors[member] @ centres[at] >= self._needed(member, self.groups[at]):
                self.groups[at].members.append(member)
                self.free[member] = False

    def find_unseeded(self, corpus: Corpus) -> None:
        free = np.flatnonzero(self.free)
        for members in cluster(self.mentions.vectors[free], UNSEEDED, UNSEEDED_CENTRE):
            kept, subject = anchored(corpus, self.mentions, free[members].tolist())
            if self.mentions.count(kept) >= MIN_REVIEWS:
                said = Counter(
                    name
                    for member in kept
                    for name in sorted(self.mentions.qualities[member] - {self.general})
                )
                shared = next((name for name, count in said.most_common(1) if 2 * count > len(kept)), None)
                group = Group(kept, WHOLE if is_placewide(shared) else subject, shared)
                centre = unit(self.mentions.vectors[kept].sum(0))
                rivals = (
                    other.centre @ centre for other in self.groups if subject and other.subject == subject
                )
                if shared or max(rivals, default=0) < SAME_UNLISTED:
                    self.add(group)

    def gather_blame(self) -> None:
        """Complaints about one thing that share no fault are still one con."""
        mentions, named = self.mentions, self.seeds.named
        # Staff and service are one thing here: their aspect.
        things = np.where(named == NO_ASPECT, np.arange(len(named)), len(named) + named)
        rivals = dict.fromkeys(things.tolist(), MIN_REVIEWS)
        for group in self.groups:
            # Beside "Slow service", a "Poor service" of like size would read as the same point twice.
            thing = int(things[group.subject or WHOLE])
            rivals[thing] = max(rivals[thing], 2 * mentions.count(group.members))
        free = np.flatnonzero(self.free & (mentions.subjects != WHOLE))
        for members in (free[group] for group in groups_of(things[mentions.subjects[free]])):
            subject, kept = int(mentions.subjects[members[0]]), self.seeds.belonging(members, SAME_THING)
            if mentions.count(kept) >= rivals[int(things[subject])]:
                is_aspect = named[subject] != NO_ASPECT
                self.add(
                    self.seeds.of_aspect(kept, named[subject])
                    if is_aspect
                    else Group(kept, subject, self.general)
                )

    def widen_praise(self) -> None:
        """Let the general praise of an aspect be one group, to which praise of any part of it counts."""
        settled = {self.seeds.aspects[group.members[0]] for group in self.groups if group.is_aspect}
        for members in groups_of(self.seeds.aspects):
            general = [
                group
                for group in self.groups
                if not group.is_aspect
                and group.quality == self.general
                and self.seeds.named[group.subject or WHOLE] == self.seeds.aspects[members[0]]
            ]
            if self.seeds.aspects[members[0]] in settled:
                # What its one pro left out would count all of that pro's mentions over again.
                self.groups = [group for group in self.groups if group not in general]
            elif general:
                for group in general[1:]:
                    general[0].members += group.members
                    self.groups.remove(group)
                general[0].implied = members.tolist()


def group_mentions(
    corpus: Corpus, mentions: Mentions, subjects: Subjects, matcher: AspectMatcher
) -> list[Group]:
    grouping = _Grouping(mentions, subjects, matcher)
    grouping.merge()
    grouping.extend()
    grouping.find_unseeded(corpus)
    grouping.merge()
    if mentions.sign > 0:
        grouping.widen_praise()
    else:
        grouping.gather_blame()
    return grouping.groups
