"""Where a keyword stands in a place's reviews, and whether in praise or in blame."""

import re
from collections.abc import Iterator, Sequence

from placebrief.analysis.moderation.points import hidden_words
from placebrief.analysis.reviews.corpus import trimmed_quote
from placebrief.analysis.reviews.evidence import length_fault
from placebrief.analysis.reviews.points import MIN_REVIEWS
from placebrief.records.brief import SIDES, Keyword, Point, Quote, Side, Span
from placebrief.records.periods import count_by_period, newest_first
from placebrief.records.readings import NO_ALERT, SCALE
from placebrief.services.gate import OpenGate
from placebrief.text.languages import WORD, phrase_key
from placebrief.text.words import UNSPACED, capitalised

QUOTED_FROM = 5


def uses(phrase: str, language: str | None, text: str) -> Iterator[tuple[int, int]]:
    """Where a phrase stands in a text, in any of its inflections."""
    if UNSPACED.search(phrase):
        yield from (match.span() for match in re.finditer(re.escape(phrase), text, re.I))
        return
    key = phrase_key(phrase, language)
    size = len(key.split())
    opening = phrase[:2]
    # The look behind comes last, so that the search can skip ahead to the first letter.
    for start in re.finditer(rf"{re.escape(opening)}(?<![^\W_].{{{len(opening)}}})", text, re.I | re.S):
        words = list(WORD.finditer(text, start.start(), start.start() + len(phrase) + 20 * size))[:size]
        if words and phrase_key(text[start.start() : words[-1].end()], language) == key:
            yield start.start(), words[-1].end()


def _clauses(
    gate: OpenGate, phrase: str, side: Side, review_ids: Sequence[str]
) -> Iterator[tuple[float, Span]]:
    """Those on one side that have the phrase, each with how well it would serve as a quote."""
    hidden = hidden_words(gate.stored, gate.state)
    for review_id, item in gate.with_readings(review_ids).items():
        for field, reading in item.readings.items():
            text = getattr(item.review, field)
            starts = [start for start, _ in uses(phrase, gate.stored.language, text)]
            for start, end, alert, score, quotable in reading.clauses[
                ["start", "end", "alert", "score", "quotable"]
            ].tolist():
                span, is_on_side = (
                    Span(review_id, field, start, end),
                    SIDES[score < 0] == side and alert == NO_ALERT,
                )
                if is_on_side and any(start <= at < end for at in starts) and not hidden.overlap(span):
                    yield (abs(score) + quotable) / SCALE - length_fault(text[start:end]), span


def point_of(gate: OpenGate, keyword: Keyword, side: Side) -> Point | None:
    """`keyword` has passed the gate. Every review on that side is counted, and the spans are of the newest few."""
    if len(counted := keyword.review_ids_on(side)) < MIN_REVIEWS:
        return None
    dates = gate.dates
    ids = newest_first(dates.keys() & counted, dates)
    readable = [key for key in ids if key not in gate.withholding][:QUOTED_FROM]
    if not (found := list(_clauses(gate, keyword.phrase, side, readable))):
        return None
    best = max(found, key=lambda one: (one[0], one[1].review_id))[1]
    review = gate.reviews([best.review_id])[best.review_id]
    return Point(
        label=capitalised(keyword.phrase),
        aspect=None,
        reviews=len(ids),
        review_ids=ids,
        quote=trimmed_quote(review, best.field, best.start, best.end, gate.stored.language),
        share=round(len(ids) / gate.stored.reviews_read, 4),
        rating_gap=None,
        trend=None,
        by_period=count_by_period(map(dates.get, ids), gate.stored.period),
        spans=[span for _, span in found],
    )


def quote_naming(gate: OpenGate, point: Point, phrase: str) -> Quote | None:
    """One of a point's readable clauses that has the phrase."""
    language = gate.stored.language
    written = gate.as_written(key for key in point.review_ids if key not in gate.withholding)
    for span in point.spans:
        clause = (getattr(written.get(span.review_id), span.field, None) or "")[span.start : span.end]
        if any(uses(phrase, language, clause)):
            review = gate.reviews([span.review_id])[span.review_id]
            # Again, once it is redacted, or a search could tell what an address holds.
            if any(uses(phrase, language, getattr(review, span.field)[span.start : span.end])):
                return trimmed_quote(review, span.field, span.start, span.end, language)
    return None
