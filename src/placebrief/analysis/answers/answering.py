"""From a question to its answers, counted, quoted and in order: by the brief's claims if they suffice, or by search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from placebrief.analysis.answers.conclusions import Sides, conclusion, lately, wording
from placebrief.analysis.answers.concordance import bare
from placebrief.analysis.answers.counts import (
    MAX_CONCEALED,
    ConcealedError,
    Side,
    answer_of,
    by_presence,
    side_of,
)
from placebrief.analysis.answers.facts import facts
from placebrief.analysis.answers.meaning import Meaning
from placebrief.analysis.answers.narrowing import Narrowing
from placebrief.analysis.answers.passages import open_answers, passages_by_meaning
from placebrief.analysis.answers.place import AskedPlace
from placebrief.analysis.answers.questions import FACILITIES, JUDGING, Query, parse, with_paraphrases
from placebrief.analysis.answers.quoting import best_quotes
from placebrief.analysis.answers.recommendations import recommendations
from placebrief.analysis.answers.retrieval import Finding, Models, Search, amenity_of
from placebrief.analysis.answers.sides import both_sides
from placebrief.analysis.reviews.corpus import Indices
from placebrief.analysis.reviews.evidence import Evidence
from placebrief.analysis.reviews.examples import CLAUSE_SIMILARITY, TERM_SIMILARITY
from placebrief.facets import KINDS, facet_of, opposite
from placebrief.records.answers import MEASURES, Answer, Part, Stance
from placebrief.records.brief import Point, Quote
from placebrief.records.readings import NO_ALERT, normalise
from placebrief.text.labels import thing_label
from placebrief.text.words import capitalised

MAX_ANSWERS, MAX_RECOMMENDATIONS = 12, 30
MIN_SHARE_OF_TOP = 0.02
"""Beside an answer that hundreds give, one or two are more often a misreading."""
NEAREST, MIN_NEARNESS = 3, 0.5
"""So many passages, if they are this similar to the question."""
_STANCES: dict[str, tuple[Stance, Stance]] = {"yes_no": ("yes", "no")}


@dataclass(frozen=True)
class Outcome:
    answers: Sequence[Answer] = ()
    sides: Sides = ()
    """They include a small side that has no answer, because none of its reviews may be quoted."""
    is_concealed: bool = False
    """Whether there are no answers because what may be shown would mislead."""
    is_by_meaning: bool = False


def _stances(query: Query) -> tuple[Stance, Stance]:
    return _STANCES.get(query.form, ("positive", "negative"))


class Answering:
    def __init__(self, place: AskedPlace, models: Models) -> None:
        self._place, self._models = place, models
        self._narrowing, self._meaning = Narrowing(place, models), cache(self._meaning_of)

    @cached_property
    def _kind(self) -> str | None:
        """Where the domain does not say, the brief has only the claims of the kind that was chosen."""
        claims = self._place.stored.claims
        kinds = [k for k in KINDS.values() if claims and all(k in facet_of(c.claim).kinds for c in claims)]
        return self._place.domain.kind or next(iter(kinds), None)

    def _meaning_of(self, query: Query) -> Meaning | None:
        """An amenity is sought by all its names, and no review knows what `other` questions ask."""
        is_sought = query.asks == "existence" and any(amenity_of(query, name) for name in query.things)
        if is_sought or not query.is_whole or query.asks in ("other", "overall"):
            return None
        words = self._narrowing.likeliest(query)
        return Meaning(Search(words, query, self._models)) if words.count else None

    def queries(self, question: str) -> list[Query]:
        place = self._place
        parsed = parse(question, place.domain.name, self._kind, place.stored.place.name)
        return [self._own(query) for query in parsed]

    def _own(self, query: Query) -> Query:
        """A user's own facet comes before the catalogue, if the question is like its examples."""
        models, sign = self._models, "+" if query.is_hopeful else "-"
        for facet in self._place.domain.facets if query.form in JUDGING else ():
            names = query.things if query.claims else query.names
            examples = np.array([models.of_word(one) for one in (*facet.examples, facet.pro, facet.con)])
            is_named = any((examples @ models.of_word(name)).max() >= TERM_SIMILARITY for name in names)
            if is_named or (examples @ models.of_sentence(query.text)).max() >= CLAUSE_SIMILARITY:
                return replace(
                    query,
                    claims=(facet.id + sign,),
                    things=(),
                    subjects=query.names,
                    asks="",
                    is_sure=True,
                )
        return query

    def _label(self, claim: str) -> str:
        shown = (count.label for count in self._place.counts.claims if count.claim == claim)
        return next(shown, None) or self._place.domain.label(claim, self._place.counts.labels)

    def _of_points(self, points: Sequence[Point], stance: Stance | None) -> list[Answer]:
        found = []
        for point in points[:MAX_ANSWERS]:
            dates = sorted(filter(None, map(self._place.stamps.dates.get, point.review_ids)))
            first, last = (dates[0], dates[-1]) if dates else (None, None)
            found.append(Answer(**vars(point), stance=stance, first=first, last=last, quotes=[point.quote]))
        return found

    def _listed(self, query: Query) -> Iterator[Answer]:
        """The pros, or the cons, of one subject."""
        place, is_praise = self._place, query.form == "praise"
        claims = query.claims if is_praise else tuple(map(opposite, query.claims))
        for count in [count for count in place.counts.claims if count.claim in claims][:MAX_ANSWERS]:
            if answer := answer_of(place, Side([count]), count.label, _stances(query)[not is_praise]):
                yield answer

    def _counted(self, query: Query) -> Outcome:
        place, asked = self._place, (query.claims, tuple(map(opposite, query.claims)))
        sides = side_of(place, asked[0]), side_of(place, asked[1])
        if query.asks_for_facility:
            sides = by_presence(place, *sides, self._models.presence)
        found, ids = [], [side.review_ids() for side in sides]
        for side, stance, claims in zip(sides, _stances(query), asked, strict=True):
            if side.counts:
                label = side.counts[0].label if len(side.counts) == 1 else self._label(claims[0])
                label = wording(stance, query.language) if query.form == "yes_no" else label
                if answer := answer_of(place, side, label, stance):
                    found.append(answer)
                elif len(side.review_ids()) > MAX_CONCEALED * sum(map(len, ids)):
                    raise ConcealedError
        return Outcome(
            sorted(found, key=lambda answer: (answer.reviews, answer.last or ""), reverse=True), ids
        )

    def _sides(self, search: Search, sides: tuple[Indices, Indices]) -> Iterator[Finding]:
        query, labels = search.query, self._place.counts.labels
        for clauses, stance, sign in zip(sides, _stances(query), "+-", strict=True):
            if len(clauses) and query.form != {"+": "complaints", "-": "praise"}[sign]:
                if query.form == "yes_no":
                    label = wording(stance, query.language)
                elif query.names:
                    label = thing_label(" ".join(query.names), sign, labels)
                else:
                    label = wording("praised" if sign == "+" else "criticised", query.language)
                naming = clauses[search.naming(query)[clauses]]
                yield Finding(label, clauses, naming if len(naming) else None, stance)

    def _findings(self, search: Search) -> list[Finding]:
        form = search.query.form
        if form in ("recommendation", "warning"):
            return recommendations(search, self._place.matcher, self._place.stored.place.name)
        return open_answers(search) if form == "open" else list(self._sides(search, both_sides(search)))

    def _cleared(self, search: Search, findings: Sequence[Finding]) -> Iterator[Finding]:
        """Without the hidden clauses, or any answer that rests on them."""
        for finding in findings:
            is_hidden = self._place.is_hidden(search.corpus, finding.clauses)
            if is_hidden.mean() <= MAX_CONCEALED:
                clauses = finding.clauses[~is_hidden]
                best = clauses if finding.quotable is None else np.intersect1d(finding.quotable, clauses)
                yield replace(finding, clauses=clauses, quotable=best if len(best) else clauses)
            elif search.query.form in ("yes_no", "opinion"):
                raise ConcealedError

    def searched(self, query: Query) -> list[Answer]:
        query = with_paraphrases(query, self._place.domain, self._kind)
        if not (words := self._narrowing.naming(query)).count:
            return []
        return self._answers(search := Search(words, query, self._models), self._findings(search))

    def by_meaning(self, query: Query) -> list[Answer]:
        if not (meaning := self._meaning(query)):
            return []
        search, form = meaning.search, query.form
        if form in MEASURES:
            # "In the spring" says when, with no value. A price needs one, or "no free wifi" would give "Free".
            found = facts(meaning, form) or ([] if form == "price" else passages_by_meaning(meaning))
            return self._answers(search, found)
        if form in ("yes_no", "opinion"):
            return self._answers(search, list(self._sides(search, meaning.sides())))
        return (
            self._answers(search, passages_by_meaning(meaning)) if form in ("open", "recommendation") else []
        )

    def _answers(self, search: Search, findings: Sequence[Finding]) -> list[Answer]:
        query, corpus = search.query, search.corpus
        evidence, form = Evidence(corpus), query.form

        def rank(finding: Finding) -> tuple[float, int, int, str]:
            reviews = evidence.reviews_of(finding.clauses)
            # A price or an hour that guests gave lately is worth more than one that many gave long ago.
            weight = evidence.timeline.standing(reviews)[0] if form in ("price", "clock") else 0
            return -round(weight, 9), -len(reviews), finding.rank, finding.label

        distinct: dict[str, Finding] = {}
        for finding in sorted(self._cleared(search, findings), key=rank):
            distinct.setdefault(finding.label.casefold(), finding)
        largest = max((search.review_count(finding.clauses) for finding in distinct.values()), default=0)
        least = 1 if form in JUDGING else min(3, MIN_SHARE_OF_TOP * largest)
        shared = [finding for finding in distinct.values() if search.review_count(finding.clauses) >= least]
        listed, matcher = [], self._place.matcher
        for finding in shared[: MAX_RECOMMENDATIONS if form == "recommendation" else MAX_ANSWERS]:
            assert finding.quotable is not None
            quotes = best_quotes(
                evidence, finding.quotable, " ".join(query.names) if form in JUDGING else finding.label
            )
            centre = normalise(corpus.vectors[finding.quotable].sum(0, keepdims=True))
            point = evidence.finding(
                finding.clauses, finding.label, matcher.name(matcher.nearest(centre)[0]), quotes[0]
            )
            fields = vars(point.point) | self._place.measures(point.point.review_ids)
            listed.append(Answer(**fields, stance=finding.stance, quotes=quotes))
        return listed

    def _with_points(self, query: Query, found: list[Answer]) -> list[Answer]:
        """Where the brief has a point on the very thing, that is the side's count."""
        is_plain = not query.claims or facet_of(query.claims[0]).is_vague
        stored = (*self._place.stored.pros, *self._place.stored.cons)
        wanted = bare(" ".join(query.things))
        if query.asks or not is_plain or not any(p.thing and bare(p.thing) == wanted for p in stored):
            return found
        brief, by_stance = self._place.shown(), {answer.stance: answer for answer in found}
        sides = (brief.pros, brief.cons) if query.is_hopeful else (brief.cons, brief.pros)
        for points, stance, left_out in zip(sides, _stances(query), ("complaints", "praise"), strict=True):
            same = [point for point in points if point.thing and bare(point.thing) == wanted]
            for answer in self._of_points(same[:1] * (query.form != left_out), stance):
                ids, searched = set(answer.review_ids) - {answer.quote.review_id}, by_stance.get(stance)
                more = [quote for quote in (searched.quotes if searched else []) if quote.review_id in ids]
                label = wording(stance, query.language) if query.form == "yes_no" else answer.label
                by_stance[stance] = replace(answer, label=label, quotes=[answer.quote, *more[:2]])
        return sorted(by_stance.values(), key=lambda answer: -answer.reviews)

    def _uncounted(self, query: Query) -> list[Answer]:
        if query.asks == "other" or query.form in MEASURES:
            return []
        if query.asks == "tips" and not query.names:
            return self._of_points(self._place.shown().good_to_know, None)
        if query.form not in JUDGING or query.asks == "overall":
            return self.searched(query)
        if query.things:
            return self._with_points(query, self.searched(query))
        if query.form in ("praise", "complaints"):
            if query.claims:
                return list(self._listed(query))
            brief, is_praise = self._place.shown(), query.form == "praise"
            return self._of_points(brief.pros if is_praise else brief.cons, _stances(query)[not is_praise])
        # "There is a lift" is no opinion, and so no claim. But a word on the rooms says nothing of their size.
        is_whole_subject = query.claims[0][:-1] in FACILITIES if query.claims else query.form == "opinion"
        return self.searched(query) if query.subjects and (query.asks or is_whole_subject) else []

    def _sided(self, query: Query, found: list[Answer], *, is_by_meaning: bool = False) -> Outcome:
        by_stance = {answer.stance: answer.review_ids for answer in found}
        return Outcome(
            found, [by_stance.get(one, []) for one in _stances(query)], is_by_meaning=is_by_meaning
        )

    def _holds(self, query: Query, outcome: Outcome, narrowness: float = 1) -> bool:
        if not outcome.answers or query.is_sure or query.form not in ("yes_no", "opinion"):
            return bool(outcome.answers)
        meaning = self._meaning(query)
        return meaning is None or meaning.bears_out(outcome.answers[0], narrowness)

    def _outcome(self, query: Query) -> Outcome:
        if query.is_counted and self._holds(query, counted := self._counted(query), query.narrowness):
            return counted
        if self._holds(query, searched := self._sided(query, self._uncounted(query))):
            return searched
        return self._sided(query, self.by_meaning(query), is_by_meaning=True)

    def outcome(self, query: Query) -> Outcome:
        try:
            return self._outcome(query)
        except ConcealedError:
            return Outcome(is_concealed=True)

    def _nearest(self, query: Query) -> list[Quote]:
        corpus = self._place.corpus(self._narrowing.newest)
        similarity = corpus.vectors @ self._models.of_sentence(query.text)
        clauses = np.flatnonzero((similarity >= MIN_NEARNESS) & (corpus.clauses["alert"] == NO_ALERT))
        clauses = clauses[np.argsort(-similarity[clauses], kind="stable")[: 10 * NEAREST]]
        quotes = map(corpus.quote, clauses[~self._place.is_hidden(corpus, clauses)].tolist())
        return list({bare(quote.text): quote for quote in quotes}.values())[:NEAREST]

    def _subject(self, query: Query, outcome: Outcome) -> str | None:
        if query.form not in ("yes_no", "opinion"):
            return None
        is_on_facet = query.is_counted and (query.is_sure or not outcome.is_by_meaning)
        if is_on_facet and not (query.asks_for_facility and query.subjects):
            return self._label(query.claims[0])
        return capitalised(", ".join(query.names)) or None

    def part(self, query: Query, outcome: Outcome) -> Part:
        place, concluded = self._place, conclusion(query, outcome.answers, outcome.sides)
        part = Part(query.text, query.form, self._subject(query, outcome), *concluded)
        if outcome.is_concealed:  # the nearest passages would be one side of it
            return replace(part, conclusion=wording("concealed", query.language))
        if outcome.answers:
            return replace(part, recent=lately(query, outcome.sides, place.stored.period, place.stamps))
        # A review that the asker may not read may say.
        line = wording("concealed", query.language) if place.counts.withheld else part.conclusion
        return replace(part, conclusion=line, nearest=self._nearest(query))
