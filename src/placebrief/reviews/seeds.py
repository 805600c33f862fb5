"""The first groups of mentions, made by words, which are surer than vectors."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from placebrief.readings import DIMENSIONS, unit
from placebrief.reviews.aspects import NO_ASPECT, AspectMatcher
from placebrief.reviews.clusters import groups_of
from placebrief.reviews.corpus import Indices, Vectors
from placebrief.reviews.mentions import Mentions
from placebrief.reviews.qualities import GENERAL, is_placewide, quality
from placebrief.reviews.subjects import WHOLE, Subjects

# Two mentions make a point; one is an anecdote. Alerts have no such floor.
MIN_REVIEWS = 2

# Cosines of clause vectors, set on the tuning places of benchmarks/points.py.
ASPECT_BY_TERM = 0.6
ASPECT_BY_CLAUSE = 0.72
"""From here the clause outweighs its term: "two minutes from the temple" praises the location."""
BELONGS = 0.5
"""A clause less like its group has the word in another sense: "we heard from others" is no noise."""
COHERENT = 0.78
PARTICULAR_SHARE = {1: 0.5, -1: 0.25}
"""A quality makes a point of its own from this share of its subject's general praise, or blame."""
APART_SHARE = 0.15


@dataclass(eq=False)
class Group:
    members: list[int]
    subject: int | None = None
    quality: str | None = None
    """None for a group found by vectors alone."""
    is_aspect: bool = False
    implied: list[int] = field(default_factory=list)
    """Mentions that count without naming or quoting the group, as each good dish does for "Good food"."""
    centre: Vectors = field(default_factory=lambda: np.zeros(DIMENSIONS, np.float32))

    def outspoken(self, mentions: Mentions) -> Indices:
        """The clauses that name the group's quality outright, or all if none does."""
        said = [member for member in self.members if self.quality in mentions.qualities[member]]
        is_telling = said and self.quality != GENERAL[1]
        return np.unique(mentions.clauses[said if is_telling else self.members])


class Seeds:
    def __init__(self, mentions: Mentions, subjects: Subjects, matcher: AspectMatcher) -> None:
        self._mentions, self._matcher = mentions, matcher
        self._general = GENERAL[mentions.sign]
        self.named = matcher.named_by(subjects.names, subjects.vectors)
        """For each subject, the aspect that it is as a whole, if any."""
        self.aspects = self._aspects(subjects)

    def _aspects(self, subjects: Subjects) -> Indices:
        mentions, matcher = self._mentions, self._matcher
        by_term = matcher.nearest(
            unit(subjects.vectors[mentions.subjects] + mentions.vectors), ASPECT_BY_TERM
        )
        by_term = matcher.listed((subjects.names[subject] for subject in mentions.subjects), by_term)
        by_clause = matcher.nearest(mentions.vectors, ASPECT_BY_CLAUSE)
        one_pro = np.array([*(aspect.one_pro for aspect in matcher.aspects), False])
        aspects = np.where(~one_pro[by_term] & one_pro[by_clause], by_clause, by_term)
        # A rare dish is like no example, and is food all the same.
        guessed = matcher.nearest(subjects.vectors)[mentions.subjects]
        aspects = np.where((aspects == NO_ASPECT) & ~one_pro[guessed], guessed, aspects)
        aspects = np.where(self.named[mentions.subjects] == NO_ASPECT, aspects, self.named[mentions.subjects])
        for member, names in enumerate(mentions.qualities):
            said = quality(min(names)) if len(names) == 1 else None
            if said and said.about and (aspect := matcher.with_example(said.about)) != NO_ASPECT:
                aspects[member] = aspect
        return aspects

    def belonging(self, members: Indices, least: float = BELONGS) -> list[int]:
        vectors = self._mentions.vectors[members]
        kept: list[int] = members[np.sum(vectors * unit(vectors.sum(0) - vectors), axis=1) >= least].tolist()
        return kept

    def of_aspect(self, members: list[int], aspect: int) -> Group:
        """Its subject is the aspect's name as these guests give it: location, and not metro."""
        subjects = self._mentions.subjects[members]
        naming = Counter(subjects[self.named[subjects] == aspect].tolist())
        return Group(
            members, max(naming, key=naming.__getitem__, default=None), self._general, is_aspect=True
        )

    def _one_pros(self) -> Iterator[Group]:
        for members in groups_of(self.aspects):
            aspect, kept = self.aspects[members[0]], self.belonging(members)
            if self._matcher.aspects[aspect].one_pro and self._mentions.count(kept) >= MIN_REVIEWS:
                yield self.of_aspect(kept, aspect)

    def _by_quality(self, members: list[int]) -> dict[str, list[int]]:
        said: dict[str, list[int]] = defaultdict(list)
        for member in members:
            for name in sorted(self._mentions.qualities[member]):
                said[name].append(member)
        return said

    def _placewide(self, name: str, members: list[int]) -> Iterator[Group]:
        """One group for a quality such as clean or noisy, whatever it is said of."""
        mentions, listed, total = self._mentions, quality(name), len(members)
        least = max(MIN_REVIEWS, APART_SHARE * mentions.count(members))
        things = np.array(
            [m for m in members if listed and listed.apart and mentions.names_a_thing(m)], np.intp
        )
        for some in (things[group] for group in groups_of(mentions.subjects[things])):
            if mentions.count(some) >= least and 2 * len(some) < total + 2:
                yield Group(some.tolist(), int(mentions.subjects[some[0]]), name)
                members = sorted(set(members).difference(some.tolist()))
        if kept := self.belonging(np.array(members, np.intp)):
            yield Group(kept, WHOLE, name)

    def _of_subject(self, subject: int, members: list[int]) -> Iterator[Group]:
        mentions, general = self._mentions, self._general
        said = {name: some for name, some in self._by_quality(members).items() if not is_placewide(name)}
        if subject == WHOLE:
            said.pop("easy", None)  # "Convenient place" is a verdict
        vague = said.pop(general, [])
        if mentions.sign > 0:
            vague = [member for member in members if mentions.qualities[member] <= {general}]
        least = MIN_REVIEWS if subject == WHOLE else PARTICULAR_SHARE[mentions.sign] * mentions.count(vague)
        particular = [
            Group(some, subject, name)
            for name, some in said.items()
            if mentions.count(some) >= max(MIN_REVIEWS, least)
            and (subject != WHOLE or np.linalg.norm(mentions.vectors[some].mean(0)) >= COHERENT)
        ]
        largest = max((mentions.count(group.members) for group in particular), default=0)
        # General blame waits until vectors have had their chance to find what the fault is.
        if (
            mentions.sign > 0
            and subject != WHOLE
            and members
            and (not particular or mentions.count(vague) > largest)
        ):
            yield Group(members, subject, general)
        else:
            yield from particular

    def groups(self) -> list[Group]:
        mentions = self._mentions
        groups = list(self._one_pros()) if mentions.sign > 0 else []
        settled = {member for group in groups for member in group.members}
        for name, some in self._by_quality(list(range(len(mentions.items)))).items():
            if is_placewide(name):
                groups += self._placewide(name, some)
                settled.update(
                    m for m in some if all(map(is_placewide, mentions.qualities[m] - {self._general}))
                )
        for members in groups_of(mentions.subjects):
            unsettled = [member for member in members.tolist() if member not in settled]
            groups += self._of_subject(int(mentions.subjects[members[0]]), unsettled)
        return groups
