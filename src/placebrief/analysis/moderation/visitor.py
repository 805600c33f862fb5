"""What a visitor may see of a brief. Each of its quotes and labels must be found in a review that they may read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from operator import itemgetter
from typing import Any, Protocol

import numpy as np

from placebrief.analysis.alerts import newest_first
from placebrief.analysis.moderation.alerts import made_of, reports_of
from placebrief.analysis.moderation.contacts import without_contacts
from placebrief.analysis.moderation.withholding import Withholding
from placebrief.analysis.reviews.corpus import trimmed_quote
from placebrief.analysis.reviews.evidence import echo, length_fault
from placebrief.analysis.reviews.points import MIN_REVIEWS, SURENESS
from placebrief.analysis.vague import specific
from placebrief.facets import claim_ids
from placebrief.records.brief import POINT_SECTIONS, Alert, Brief, ClaimCount, Detail, Point, Quote, Span
from placebrief.records.periods import count_by_period
from placebrief.records.photos import SHOWN
from placebrief.records.readings import SCALE
from placebrief.records.reviews import ReadReview, Review
from placebrief.records.views import Card
from placebrief.text.languages import detect
from placebrief.text.words import UNSPACED, capitalised, folded, length_in_words

LIKED_ON_CARD, DISLIKED_ON_CARD = 2, 1
REVIEWS_TRIED = 12
MAX_NAME_WORDS = 3
"""A label up to this long is a name, whose words may come from several reviews. A longer one is a quote."""


class Source(Protocol):
    """Loads reviews by id, unredacted. Ids that the place no longer has are left out."""

    @property
    def dates(self) -> Mapping[str, str | None]: ...

    def as_written(self, review_ids: Iterable[str]) -> Mapping[str, Review]: ...

    def with_readings(self, review_ids: Iterable[str]) -> Mapping[str, ReadReview]: ...


class _Screen:
    def __init__(self, brief: Brief, withholding: Withholding, source: Source) -> None:
        self._brief, self._withholding, self._source = brief, withholding, source
        self._find = source.as_written
        self._searchable = cache(self._words_of)

    def _text(self, span: Span) -> str:
        return getattr(self._find([span.review_id]).get(span.review_id), span.field, None) or ""

    def may_quote(self, quote: Quote) -> bool:
        return (
            quote.review_id not in self._withholding
            and self._text(quote)[quote.start : quote.end] == quote.text
        )

    def redacted(self, quote: Quote) -> Quote:
        """The quote with contacts masked. The whole review is searched, since a quote may hold half of an address."""
        return replace(quote, text=without_contacts(self._text(quote))[quote.start : quote.end])

    def _words_of(self, review_id: str) -> list[tuple[str, bool]] | None:
        """Each of its texts as it is searched, and whether that is all of it."""
        if not (review := self._find([review_id]).get(review_id)):
            return None
        texts = ((text, without_contacts(text)) for text in review.parts().values())
        return [(f" {folded(shown)} ", shown == text) for text, shown in texts]

    def is_public(self, label: str, review_ids: Sequence[str]) -> bool:
        """Whether a label made from these reviews' words can be shown without revealing withheld or masked words."""
        words = folded(label)
        parts = [words] if length_in_words(words) > MAX_NAME_WORDS else words.split()
        missing = {part if UNSPACED.search(part) else f" {part} " for part in parts}
        is_whole = not self._withholding.is_stale and bool(review_ids or not self._withholding)
        for review_id in review_ids:
            if review_id in self._withholding or (texts := self._searchable(review_id)) is None:
                is_whole = False
                continue
            for searched, is_unmasked in texts:
                is_whole &= is_unmasked
                if not (missing := {part for part in missing if part not in searched}):
                    return True
        # No review has the label as it is spelt. That is safe only if none of its reviews is withheld or masked.
        return is_whole and without_contacts(label) == label

    def _counted(self, point: Point) -> Point:
        """The point, recounted without the reviews that make it only in a withheld report."""
        withholding = self._withholding
        if not (accusers := withholding.reported_claims.keys() & point.review_ids):
            return point
        if point.claim:
            if not (gone := {key for key in accusers if withholding.is_reported(key, point.claim)}):
                return point
            spans = [span for span in point.spans if span.review_id not in gone]
        else:
            is_reported = withholding.reports.overlap
            spans = [span for span in point.spans if span.review_id not in accusers or not is_reported(span)]
        if len(spans) == len(point.spans):
            return point
        left = {span.review_id for span in spans}
        ids = [review_id for review_id in point.review_ids if review_id in left]
        dates = map(self._source.dates.get, ids)
        details = [
            replace(detail, reviews=len(own), review_ids=own)
            for detail in point.details
            if len(own := [review_id for review_id in detail.review_ids if review_id in left]) >= MIN_REVIEWS
        ]
        return replace(
            point,
            reviews=len(ids),
            review_ids=ids,
            spans=spans,
            share=round(len(ids) / self._brief.reviews_read, 4),
            by_period=count_by_period(dates, self._brief.period),
            details=details,
            rating_gap=None,
            trend=None,
            peers=point.peers and replace(point.peers, ratio=None),
        )

    def _other_quote(self, point: Point) -> Quote | None:
        """Of the newest readable reviews, the clause that reads well and most surely makes the point."""
        ids = [key for key in point.review_ids if key not in self._withholding][:REVIEWS_TRIED]
        read, language = self._source.with_readings(ids), self._brief.language
        options: list[tuple[float, Quote]] = []
        for span in point.spans:
            if not (item := read.get(span.review_id)) or not (reading := item.readings.get(span.field)):
                continue
            for at in np.flatnonzero(reading.clauses["start"] == span.start).tolist():
                made = reading.claims[reading.claims["clause"] == at].tolist()
                chance = sum(chance for _, claim, chance in made if claim_ids()[claim] == point.claim)
                code = detect(getattr(item.review, span.field), language)
                quote = trimmed_quote(
                    item.review, span.field, span.start, int(reading.clauses["end"][at]), code
                )
                score = (SURENESS * chance + int(reading.clauses["quotable"][at])) / SCALE + (
                    code == language
                )
                options.append(
                    (score + echo(quote.text, point.label, language) / 3 - length_fault(quote.text), quote)
                )
        return max(options, key=itemgetter(0))[1] if options else None

    def _is_public_detail(self, detail: Detail) -> bool:
        return bool(detail.claim) or self.is_public(detail.label, detail.review_ids)

    def points(self, points: Iterable[Point], *, are_topics: bool = False) -> Iterator[Point]:
        """The points that enough reviews still make, and that a readable review is quoted for. Not yet `finished`."""
        for stored in points:
            point = self._counted(stored)
            if point.reviews < min(MIN_REVIEWS, stored.reviews):
                continue
            if not (quote := point.quote if self.may_quote(point.quote) else self._other_quote(point)):
                continue
            words = point.thing or ("" if point.claim or point.relabelled else point.label)
            names = filter(None, words.split(", ") if are_topics else [words])
            if not all(self.is_public(name, [quote.review_id, *point.review_ids]) for name in names):
                if are_topics or point.thing:
                    continue
                point = replace(point, label=capitalised(self.redacted(quote).text.rstrip(".。")))
            yield point if quote is point.quote else replace(point, quote=quote)

    def finished(self, point: Point) -> Point:
        """The last step, which is taken only for the points that are shown."""
        details = list(filter(self._is_public_detail, point.details))
        return replace(point, quote=self.redacted(point.quote), details=details)

    def alerts(self) -> Iterator[Alert]:
        for alert in self._brief.alerts:
            confirmed = (quote for quote in reports_of(alert) if quote.review_id in alert.confirmed)
            if shown := {
                quote.review_id: self.redacted(quote) for quote in filter(self.may_quote, confirmed)
            }:
                made = made_of(self._brief, alert.kind, list(shown.values()), set(shown))
                recent, earlier = ([shown[q.review_id] for q in some] for some in (made.recent, made.earlier))
                yield replace(made, quote=shown[made.quote.review_id], recent=recent, earlier=earlier)


def _with_sides(brief: Brief, pros: list[Point], cons: list[Point]) -> Brief:
    """The brief with these pros and cons, and with every part that refers to them updated to match."""
    counts = {made.claim: made.reviews for made in brief.claims}

    def disputed(point: Point, others: Sequence[Point]) -> Point:
        if not (other := point.disputed_by):
            return point
        same = (one.reviews for one in others if one.label == other.label)
        count = counts.get(other.claim, 0) if other.claim else next(same, 0)
        if count == other.reviews:
            return point
        return replace(point, disputed_by=replace(other, reviews=count) if count else None)

    by_label = {con.label: con for con in cons}
    return replace(
        brief,
        pros=[disputed(pro, cons) for pro in pros],
        cons=[disputed(con, pros) for con in cons],
        fix_first=[
            replace(item, reviews=con.reviews, share=con.share, rating_gap=con.rating_gap)
            for item in brief.fix_first
            if (con := by_label.get(item.label))
        ],
    )


def _with_shown_photos(brief: Brief) -> Brief:
    names = {photo.file: f"{photo.id}.jpg" for photo in brief.photos if photo.status == SHOWN}
    photos = [replace(photo, file=names[photo.file]) for photo in brief.photos if photo.status == SHOWN]
    return replace(brief, photos=photos, cover=names.get(brief.cover or ""))


def _without_reports(made: ClaimCount, withholding: Withholding) -> ClaimCount | None:
    accusers = withholding.reported_claims.keys() & made.review_ids
    if not (reported := {key for key in accusers if withholding.is_reported(key, made.claim)}):
        return made
    ids = [key for key in made.review_ids if key not in reported]
    return replace(made, reviews=len(ids), review_ids=ids) if ids else None


def for_visitor(brief: Brief, withholding: Withholding, source: Source, top: int | None) -> Brief:
    """`brief` is moderated already, and has every point. Of those that are left, `top` pros and cons are kept."""
    screen = _Screen(brief, withholding, source)
    points = (*brief.pros, *brief.cons, *brief.good_to_know, *brief.topics)
    # Load the reviews all at once, which saves a query for each.
    source.as_written(
        {quote.review_id for quote in (*brief.summary, *(point.quote for point in points))}
        | {review_id for word in brief.keywords for review_id in word.review_ids[:1]}
    )
    claims = [counted for made in brief.claims if (counted := _without_reports(made, withholding))]
    seen = replace(
        _with_shown_photos(brief),
        summary=list(map(screen.redacted, filter(screen.may_quote, brief.summary))),
        alerts=newest_first(list(screen.alerts())),
        good_to_know=list(screen.points(brief.good_to_know)),
        topics=list(screen.points(brief.topics, are_topics=True)),
        claims=claims,
        keywords=[word for word in brief.keywords if screen.is_public(word.phrase, word.review_ids)],
        withheld=withholding.in_all(),
    )
    seen = specific(_with_sides(seen, list(screen.points(brief.pros)), list(screen.points(brief.cons))), top)
    shown = {section: getattr(seen, section) for section in POINT_SECTIONS}
    source.as_written(part.review_ids[0] for some in shown.values() for one in some for part in one.details)
    sections: dict[str, Any] = {section: list(map(screen.finished, some)) for section, some in shown.items()}
    return replace(seen, **sections)


def cover_id(brief: Brief) -> str | None:
    return next((photo.id for photo in brief.photos if photo.file == brief.cover), None)


def card_of(seen: Brief) -> Card:
    """The card that represents a visitor's brief in a list of places."""
    pros, cons = seen.pros[:LIKED_ON_CARD], seen.cons[:DISLIKED_ON_CARD]
    liked, disliked = ([point.label for point in side] for side in (pros, cons))
    return Card(
        seen.place,
        seen.review_count,
        len(seen.photos),
        seen.rating,
        seen.score,
        cover_id(seen),
        liked,
        disliked,
        claims={p.label: p.claim for p in (*pros, *cons) if p.claim and not p.relabelled},
        things={p.label: p.thing for p in cons if p.thing and not p.relabelled},
        rating_count=seen.rating_count,
        language=seen.language,
        liked_keys=[p.key for p in pros if p.claim or p.thing],
        disliked_keys=[p.key for p in cons if p.claim or p.thing],
    )
