"""The reviews behind each thing that a brief says, with the very words marked."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

import sqlalchemy as sql

from placebrief.answers.records import Answer
from placebrief.assembly import materials_of
from placebrief.brief import POINT_SECTIONS, Brief, Span
from placebrief.clauses import Clause, clauses_of
from placebrief.errors import NotFoundError
from placebrief.periods import count_by_period
from placebrief.records import Review
from placebrief.reviews.languages import WORD, phrase_key
from placebrief.store import reviews
from placebrief.views.records import Claim, Mark, MarkedReview, Passage, ReviewPage, Side
from placebrief.words import UNSPACED

Marked = list[tuple[Span, Side | None]]
_SIDES: dict[str, Side] = {"pros": "positive", "cons": "negative", "alerts": "negative"}


def claims_in(brief: Brief) -> Iterator[Claim]:
    yield from [Claim("summary")] * bool(brief.summary)
    yield from (Claim("alerts", alert.kind) for alert in brief.alerts)
    yield from (
        Claim(section, point.label) for section in POINT_SECTIONS for point in getattr(brief, section)
    )
    for aspect in brief.aspects:
        yield from [Claim("aspects", aspect.name, "positive")] * bool(aspect.positive)
        yield from [Claim("aspects", aspect.name, "negative")] * bool(aspect.negative)
    yield from (Claim("keywords", keyword.phrase) for keyword in brief.keywords)


def marked_review(
    review: Review, marked: Marked, filtered: Callable[[str], str] = str, withheld: Sequence[Span] = ()
) -> MarkedReview:
    passages = []
    for field, text in review.parts().items():
        marks: list[Mark] = []
        for span, side in sorted(marked, key=lambda item: item[0].start):
            # Cut to the text, which may have been edited since the brief was made.
            start, end = max(span.start, marks[-1].end if marks else 0), min(span.end, len(text))
            if span.field == field and start < end:
                marks.append(Mark(start, end, side))
        text = filtered(text)
        for span in withheld:
            if (span.review_id, span.field) == (review.id, field):
                text = text[: span.start] + re.sub(r"\S", "•", text[span.start : span.end]) + text[span.end :]
        passages.append(Passage(field, text, marks))
    return MarkedReview(
        review.id, review.date, review.rating, review.source or None, review.trip_type, passages
    )


def _uses(phrase: str, language: str | None, text: str) -> Iterator[tuple[int, int]]:
    """Where a phrase stands in a text, in any of its inflections."""
    if UNSPACED.search(phrase):
        yield from (match.span() for match in re.finditer(re.escape(phrase), text, re.I))
        return
    key = phrase_key(phrase, language)
    size = len(key.split())
    for start in re.finditer(rf"(?<![^\W_]){re.escape(phrase[:2])}", text, re.I):
        words = list(WORD.finditer(text, start.start(), start.start() + len(phrase) + 20 * size))[:size]
        if words and phrase_key(text[start.start() : words[-1].end()], language) == key:
            yield start.start(), words[-1].end()


class Claims:
    """Answers only for the claims of the brief that it is given, so a visitor reaches no others."""

    def __init__(
        self,
        connection: sql.Connection,
        brief: Brief,
        filtered: Callable[[str], str],
        withheld: Sequence[Span] = (),
        answers: Sequence[Answer] = (),
    ) -> None:
        self._connection, self._brief, self._filtered = connection, brief, filtered
        self._withheld, self._answers = withheld, answers

    @cached_property
    def _clauses(self) -> list[Clause]:
        return clauses_of(materials_of(self._connection, self._brief, complete=False))

    @cached_property
    def _reviews(self) -> list[Review]:
        return reviews.as_listed(reviews.live(self._connection, self._brief.place.id))

    @cached_property
    def _dates(self) -> dict[str, str | None]:
        return reviews.dates(self._connection, self._brief.place.id)

    def _of_aspect(self, name: str, side: Side | None) -> Marked:
        sides: list[Side] = [side] if side else ["positive", "negative"]
        judging = [clause for clause in self._clauses if clause.judges(name)]
        return [(clause.quote, one) for one in sides for clause in judging if clause.polarity == one]

    def _of_keyword(self, phrase: str) -> Marked:
        return [
            (Span(review.id, field, *use), None)
            for review in self._reviews
            for field, text in review.parts().items()
            for use in _uses(phrase, self._brief.language, text)
        ]

    def _behind(self, claim: Claim) -> tuple[str, Marked]:
        brief, section, label = self._brief, claim.section, claim.label
        if section == "summary":
            return "In short", [(quote, None) for quote in brief.summary]
        if section == "aspects" and any(aspect.name == label for aspect in brief.aspects):
            return label, self._of_aspect(label, claim.side)
        if section == "keywords" and any(keyword.phrase == label for keyword in brief.keywords):
            return label, self._of_keyword(label)
        for answer in self._answers:
            if label == answer.label:
                side = answer.stance if answer.stance in ("positive", "negative") else None
                return label, [(span, side) for span in answer.spans]
        for point in getattr(brief, section) if section in (*POINT_SECTIONS, "alerts") else ():
            if label == getattr(point, "kind", point.label):
                return point.label, [(span, _SIDES.get(section)) for span in point.spans]
        raise NotFoundError(
            f'The brief of {brief.place.name} has no "{label}" in {section}. It may have changed.'
        )

    def pages(self, claim: Claim, size: int, numbers: Iterable[int] | None = None) -> Iterator[ReviewPage]:
        """Some pages of a claim's reviews, or all."""
        brief, (title, marked) = self._brief, self._behind(claim)
        by_review: dict[str, Marked] = defaultdict(list)
        for span, side in marked:
            by_review[span.review_id].append((span, side))
        dates = self._dates
        ids = sorted(sorted(by_review.keys() & dates), key=lambda key: dates[key] or "", reverse=True)
        by_period = count_by_period(map(dates.get, ids), brief.period)
        last = max(-(-len(ids) // size), 1)
        for number in numbers or range(1, last + 1):
            some = ids[(number - 1) * size : number * size]
            found = reviews.by_listed_id(self._connection, brief.place.id, some)
            shown = [
                marked_review(found[key], by_review[key], self._filtered, self._withheld) for key in some
            ]
            about = brief.place, claim, title, len(ids), by_period, brief.period, brief.language
            yield ReviewPage(*about, shown, number, number + 1 if number < last else None)
