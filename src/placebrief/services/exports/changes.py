"""What has changed at a place since a date, for its manager."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sql

from placebrief.analysis.clauses import Clause, clauses_in
from placebrief.analysis.management.feedback import stretch_of
from placebrief.analysis.management.movements import CLEAR, p_of_change
from placebrief.analysis.moderation.alerts import reports_of
from placebrief.analysis.moderation.points import hidden_words
from placebrief.records.brief import SIDES, AspectScore, Brief, BriefPlace, Point, Priority, Quote, Record
from placebrief.records.clause_table import ClauseTable
from placebrief.records.management import Count, Stretch
from placebrief.records.reviews import Review
from placebrief.records.spans import Spans
from placebrief.services.assembly import (
    EVERY_POINT,
    Narrowing,
    clause_table_of,
    counted_reviews,
    read_brief,
    stored_brief,
)
from placebrief.store import decisions

LOW_RATING = 2


@dataclass(frozen=True)
class Shift:
    """A count before the date and since, each with what it is out of."""

    label: str
    before: int
    before_of: int
    since: int
    since_of: int
    is_clear: bool

    @property
    def change(self) -> float:
        return (
            self.since / self.since_of - self.before / self.before_of
            if self.since_of and self.before_of
            else 0.0
        )


@dataclass(frozen=True)
class Said:
    quote: Quote
    rating: float | None
    is_confirmed: bool = False


@dataclass(frozen=True)
class Complaints:
    """What new reviews say of one alert, one con or one aspect. `earlier` counts the older reviews that said it."""

    label: str | None
    said: list[Said]
    reviews: int
    earlier: int


@dataclass(frozen=True)
class Changes(Record):
    place: BriefPlace
    language: str | None
    since: str
    until: str | None
    before: Stretch
    now: Stretch
    undated: int
    alerts: list[Complaints]
    pros: list[Shift]
    cons: list[Shift]
    aspects: list[Shift]
    """Praise, out of praise and complaints."""
    fix_first: list[Priority]
    complaints: list[Complaints]
    """By con."""
    other_complaints: list[Complaints]
    """Those that belong to no con, by aspect."""
    low_ratings: list[Review]
    """New reviews of two stars or less in which no complaint was found."""
    hidden: int
    """New complaints that belong to a point that a moderator has hidden."""


def _shift(label: str, before: tuple[int, int], since: tuple[int, int]) -> Shift:
    return Shift(label, *before, *since, is_clear=p_of_change(Count(*before), Count(*since)) < CLEAR)


class _Split:
    """A place's reviews on either side of a date."""

    def __init__(self, reviews: Sequence[Review], period: Narrowing) -> None:
        self.new = {review.id: review for review in reviews if period.keeps(review)}
        later = Narrowing(period.since)
        self.old = {review.id: review for review in reviews if review.date and not later.keeps(review)}
        self.before, self.now = stretch_of(self.old.values()), stretch_of(self.new.values())

    def counts(self, review_ids: Iterable[str]) -> tuple[int, int]:
        ids = set(review_ids)
        return len(ids & self.old.keys()), len(ids & self.new.keys())

    def point_shifts(self, points: Sequence[Point]) -> list[Shift]:
        counts = ((point.label, *self.counts(point.review_ids)) for point in points)
        shifts = [
            _shift(label, (old, self.before.with_words), (new, self.now.with_words))
            for label, old, new in counts
        ]
        return sorted(shifts, key=lambda shift: (not shift.is_clear, -abs(shift.change), -shift.since))

    def aspect_shift(self, aspect: AspectScore, table: ClauseTable) -> Shift:
        sides = table.judgements.get(aspect.name, {})
        good, bad = (
            self.counts(table.review_ids[table.reviews[at]] for at in sides.get(side, ())) for side in SIDES
        )
        return _shift(aspect.title, (good[0], good[0] + bad[0]), (good[1], good[1] + bad[1]))

    def complaints(
        self, label: str | None, quotes: Sequence[Quote], confirmed: Sequence[str] = ()
    ) -> Complaints:
        new = sorted((q for q in quotes if q.review_id in self.new), key=lambda q: q.date or "", reverse=True)
        said = [Said(quote, self.new[quote.review_id].rating, quote.review_id in confirmed) for quote in new]
        earlier, reviews = self.counts(quote.review_id for quote in quotes)
        return Complaints(label, said, reviews, earlier)


def _ranked(groups: Iterable[Complaints]) -> list[Complaints]:
    return sorted(
        (group for group in groups if group.said), key=lambda group: (not group.label, -group.reviews)
    )


def _joined(clauses: Sequence[Clause]) -> list[Quote]:
    """Clauses that follow one another read better as one quote."""
    quotes: list[Quote] = []
    for clause in clauses:
        quote, last, text = (
            clause.quote,
            quotes[-1] if quotes else None,
            getattr(clause.review, clause.quote.field),
        )
        if (
            last
            and (last.review_id, last.field) == (quote.review_id, quote.field)
            and quote.start - last.end <= 8
        ):
            quotes[-1] = replace(last, end=quote.end, text=text[last.start : quote.end])
        else:
            quotes.append(quote)
    return quotes


def _may_complain(table: ClauseTable, brief: Brief) -> set[int]:
    """The clauses that `_grouped` has any use for."""
    in_cons = (clauses for _, clauses in table.overlapping((con.label, con.spans) for con in brief.cons))
    blaming = (sides.get("negative", ()) for sides in table.judgements.values())
    return {at for at, polarity in enumerate(table.polarities) if polarity < 0}.union(*in_cons, *blaming)


def _grouped(
    brief: Brief, clauses: Sequence[Clause], hidden: Spans
) -> tuple[dict[str | None, list[Clause]], dict[str | None, list[Clause]], list[Clause]]:
    """The complaints by con, the rest by aspect, and those that are hidden."""
    cons = Spans.labelled((con.label, con.spans) for con in brief.cons)
    titles = {aspect.name: aspect.title for aspect in brief.aspects}
    reported = Spans(quote for alert in brief.alerts for quote in reports_of(alert))
    by_con: dict[str | None, list[Clause]] = defaultdict(list)
    by_aspect: dict[str | None, list[Clause]] = defaultdict(list)
    withheld: list[Clause] = []
    for clause in clauses:
        if labels := cons.labels(clause.quote):
            for label in labels:
                by_con[label].append(clause)
        elif not reported.overlap(clause.quote):
            blamed = [titles.get(aspect) for aspect, side in clause.judgements if side == "negative"]
            if blamed or clause.polarity == "negative":
                (withheld if hidden.overlap(clause.quote) else by_aspect[next(iter(blamed), None)]).append(
                    clause
                )
    return by_con, by_aspect, withheld


def changes_of(connection: sql.Connection, place_id: str, period: Narrowing, labels: str | None) -> Changes:
    recent = read_brief(connection, place_id, narrowing=period, labels=labels)
    brief = read_brief(connection, place_id, EVERY_POINT, labels=labels)
    reviews = counted_reviews(connection, brief).distinct()
    table = clause_table_of(connection, brief)
    clauses = clauses_in(table, {review.id: review for review in reviews}, _may_complain(table, brief))
    split = _Split(reviews, period)
    state = decisions.state_of(connection, place_id)
    hidden = hidden_words(stored_brief(connection, place_id), state) if state.on("point") else Spans()
    by_con, by_aspect, withheld = _grouped(brief, clauses, hidden)
    alerts = _ranked(
        split.complaints(alert.label, reports_of(alert), alert.confirmed) for alert in brief.alerts
    )
    complaints, others = (
        _ranked(split.complaints(label, _joined(group)) for label, group in groups.items())
        for groups in (by_con, by_aspect)
    )
    heard = {said.quote.review_id for group in (*alerts, *complaints, *others) for said in group.said}
    heard.update(clause.review.id for clause in withheld)
    low = [r for r in split.new.values() if r.rating and r.rating <= LOW_RATING and r.id not in heard]
    return Changes(
        place=brief.place,
        language=brief.language,
        since=period.since or "",
        until=period.until,
        before=split.before,
        now=split.now,
        undated=sum(review.date is None for review in reviews),
        alerts=alerts,
        pros=split.point_shifts(brief.pros),
        cons=split.point_shifts(brief.cons),
        aspects=[split.aspect_shift(aspect, table) for aspect in brief.aspects],
        fix_first=recent.fix_first,
        complaints=complaints,
        other_complaints=others,
        low_ratings=sorted(low, key=lambda review: review.date or "", reverse=True),
        hidden=sum(clause.review.id in split.new for clause in withheld),
    )
