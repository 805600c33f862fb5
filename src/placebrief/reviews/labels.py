"""Naming a point in its reviewers' own words: a thing, and what was said about it."""

import re
from collections import Counter

import numpy as np

from placebrief.readings import unit
from placebrief.reviews.clusters import spread
from placebrief.reviews.corpus import Corpus, Indices
from placebrief.reviews.evidence import length_fault
from placebrief.reviews.languages import language, phrase_key
from placebrief.reviews.mentions import NO_TERM, Mentions
from placebrief.reviews.qualities import GENERAL, is_fault, quality
from placebrief.reviews.seeds import Group
from placebrief.reviews.subjects import WHOLE, Subjects
from placebrief.words import capitalised, length_in_words

VOTERS = 400
MAX_WORDS = 9
FEW_COMPLAINTS = 3
DOMINANT = 0.4
"""A quality such as friendly names an aspect's group when this share of its reviews have it."""
_EDGE = re.compile(r"^[^\w$£€]+|[^\w%$£€]+$")
_GENDER = re.compile(r"([ao])s?$")
_FEMININE = re.compile(
    r"(?<!dí)(?<!sp)(?<!clim)as?$|i[oó]n(?:es)?$|[dt]ad(?:es)?$|^(?:carne|gente|noche|calle|luz|suite)s?$"
)


def short_clause(corpus: Corpus, clauses: Indices) -> str:
    """The clause that best serves as a label: short, typical and well formed."""
    local = clauses[[corpus.language_of(clause) == corpus.language for clause in clauses.tolist()]]
    clauses = spread(local if len(local) else clauses, VOTERS)
    merits = 3 * corpus.vectors[clauses] @ unit(corpus.vectors[clauses].sum(0)) + corpus.quotable[clauses]
    texts = [" ".join(_EDGE.sub("", corpus.quote(clause).text).split()) for clause in clauses]
    at = int(np.argmax(merits - np.array([length_fault(text, (2, 5)) for text in texts])))
    return capitalised(texts[at].lower() if texts[at].isupper() else texts[at])


def agree(thing: str, adjective: str) -> bool:
    """Whether a Spanish adjective can belong to a noun, as far as their endings show."""
    noun, ending = (
        thing.split()[0],
        _GENDER.search({"buen": "bueno", "mal": "malo"}.get(adjective, adjective)),
    )
    is_plural = noun.endswith("s") and not noun.endswith("és")
    return is_plural == adjective.endswith("s") and (
        not ending or (ending[1] == "a") == bool(_FEMININE.search(noun))
    )


def pair(thing: str, adjective: str, code: str | None) -> str:
    adjective = {"bueno": "buen", "malo": "mal"}.get(adjective, adjective)
    leads = code == "es" and adjective in ("buen", "mal", "buena", "mala", "buenos", "buenas")
    pairing = "{quality} {thing}" if leads else language(code).pairing
    return capitalised(pairing.format(thing=thing, quality=adjective))


class Labeller:
    def __init__(self, corpus: Corpus, subjects: Subjects, mentions: Mentions) -> None:
        self._corpus, self._subjects, self._mentions = corpus, subjects, mentions
        self._general = GENERAL[mentions.sign]

    def _spelling(self, member: int) -> str:
        term = self._mentions.items[member].term
        return "" if term == NO_TERM else self._subjects.spellings[term]

    def _commonest(self, voters: list[int]) -> str:
        return Counter(map(self._spelling, voters)).most_common(1)[0][0]

    def _dominant_quality(self, voters: list[int]) -> str | None:
        mentions = self._mentions
        said = {(name, mentions.reviews[voter]) for voter in voters for name in mentions.qualities[voter]}
        counts = Counter(name for name, _ in sorted(said) if name != self._general).most_common(1)
        return counts[0][0] if counts and counts[0][1] >= max(2, DOMINANT * mentions.count(voters)) else None

    def _paired(self, voters: list[int], name: str, code: str | None) -> str | None:
        """The commonest thing among the voters, with the commonest adjective that they give it for a quality."""
        things = Counter(phrase_key(thing, code) for voter in voters if (thing := self._spelling(voter)))
        for key, _ in things.most_common(1 if name == self._general else 2):
            pairs = [
                (self._spelling(voter), saying.adjective)
                for voter in voters
                for saying in self._mentions.items[voter].sayings
                if saying.adjective
                and saying.quality == name
                and phrase_key(self._spelling(voter), code) == key
            ]
            pairs = [(t, a) for t, a in pairs if a not in t.split() and (code != "es" or agree(t, a))]
            if not pairs:
                continue
            adjectives = Counter(adjective for _, adjective in pairs)
            (adjective, votes), *runner_up = adjectives.most_common(2)
            if name == GENERAL[1] and adjective == "good" and 4 * votes < adjectives.total():
                adjective = "great"  # a dozen warmer words split the vote
            thing = Counter(t for t, a in pairs if code != "es" or a == adjective).most_common(1)[0][0]
            if name == self._general and votes < 2:  # one guest's "awful" is not what the others said
                return self._plainly(thing, name, code) or pair(thing, adjective, code)
            if code == "en" and name == "friendly" and runner_up and runner_up[0][1] >= votes / 3:
                adjective += f", {runner_up[0][0]}"  # the one quality whose words differ enough to name two
            return pair(thing, adjective, code)
        return None

    def _plainly(self, thing: str, name: str | None, code: str | None) -> str | None:
        """A thing with a quality's own adjective."""
        said = quality(name)
        forms = said.adjectives.get(code or "", []) if said else []
        if code == "es":
            forms = [form for form in forms if agree(thing, form)]
        return pair(thing, forms[0], code) if forms else None

    def label(self, group: Group) -> str | None:
        """None for a group that says nothing in particular."""
        corpus, mentions = self._corpus, self._mentions
        members = np.unique(group.members)
        codes = [corpus.language_of(clause) for clause in mentions.clauses[members].tolist()]
        code = corpus.language if corpus.language in codes else Counter(codes).most_common(1)[0][0]
        voters = spread(members[[found == code for found in codes]], VOTERS).tolist()
        subjects = Counter(subject for subject in mentions.subjects[voters].tolist() if subject != WHOLE)
        subject = (
            group.subject
            if group.is_aspect and group.subject in subjects
            else max(subjects, key=subjects.__getitem__, default=None)
        )
        own = [voter for voter in voters if mentions.subjects[voter] == subject]

        name = (self._dominant_quality(voters) if group.is_aspect else None) or group.quality
        said = quality(name)
        if name and said and code in said.alone:
            is_one_thing = (
                3 * sum(map(mentions.names_a_thing, own)) >= 2 * len(voters) and not group.is_aspect
            )
            return (self._named(own, name, code) if is_one_thing else None) or said.alone[code]
        if (
            name
            and name != self._general
            and (
                label := self._paired(
                    own if 3 * len(own) >= len(voters) or group.is_aspect else voters, name, code
                )
            )
        ):
            return label
        if group.quality == self._general and own:
            return self._in_general(group, own, code)
        if group.quality is None and self._is_verdict(voters):
            return None
        clause = short_clause(corpus, group.outspoken(mentions))
        if length_in_words(clause) <= MAX_WORDS:
            return clause
        return self._named(own, name, code) if name and own else None

    def _named(self, own: list[int], name: str, code: str | None) -> str | None:
        return self._paired(own, name, code) or self._plainly(self._commonest(own), name, code)

    def _in_general(self, group: Group, own: list[int], code: str | None) -> str | None:
        """No more than a subject and a side."""
        mentions = self._mentions
        if mentions.sign > 0 and is_fault(self._commonest(own), code):  # "No wait", and never "Good wait"
            return short_clause(self._corpus, mentions.clauses[own])
        outright = sum(self._general in mentions.qualities[voter] for voter in own)
        is_plain = mentions.sign > 0 or group.is_aspect or 2 * outright >= len(own)
        if is_plain and (label := self._named(own, self._general, code)):
            return label
        # At a hotel, "Problems with the room" says no more than a low rating does.
        if (
            mentions.sign < 0
            and group.subject == self._subjects.commonest
            and mentions.count(own) > FEW_COMPLAINTS
        ):
            return None
        template = language(code).praise if mentions.sign > 0 else language(code).blame
        if template is None:
            return short_clause(self._corpus, mentions.clauses[own])
        return capitalised(template.format(thing=self._commonest(own)))

    def _is_verdict(self, voters: list[int]) -> bool:
        """Whether half the voters give the whole place no more than general praise or blame."""
        mentions = self._mentions
        bare = [
            mentions.subjects[voter] == WHOLE and mentions.qualities[voter] == {self._general}
            for voter in voters
        ]
        return sum(bare) >= len(voters) / 2
