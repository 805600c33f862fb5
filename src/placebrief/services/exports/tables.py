"""The tables of places, points, claims, reviews and clauses."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from operator import attrgetter, getitem
from typing import Literal, get_args

import sqlalchemy as sql

from placebrief.analysis.vague import specific
from placebrief.errors import InputError
from placebrief.facets import polarity_of
from placebrief.records.brief import POINT_SECTIONS, Alert, Brief
from placebrief.records.management import Agenda
from placebrief.records.photos import SHOWN
from placebrief.records.readings import POLARITIES, SCORES, Role
from placebrief.records.reviews import TEXT_FIELDS
from placebrief.services.assembly import (
    EVERY_POINT,
    Narrowing,
    check_top,
    clause_table_of,
    counted_reviews,
    every_point,
)
from placebrief.store import briefs, reviews
from placebrief.text.tabular import Column, Columns

TableName = Literal["places", "points", "claims", "reviews", "clauses"]
Cell = str | int | float | None
Row = Sequence[Cell]
LIST_SEPARATOR = "; "

_PLACE_COLUMNS = (
    *("place_id", "name", "domain", "city", "postal_code", "reviews", "reviews_read", "rating", "score"),
    *("first_date", "last_date", "photos_shown", "photos_set_aside"),
    *("pros", "cons", "fix_first", "alerts", "keywords", "summary", "ratings"),
)
_POINT_COLUMNS = (
    *("place_id", "name", "section", "rank", "label", "aspect", "reviews", "share", "rating_gap", "trend"),
    *("fix_first", "confirmed", "quote", "review_id", "date", "claim", "details"),
)
_ACTION_COLUMNS = (
    *("place_id", "name", "department", "label", "alert", "reviews", "share", "cost", "trend", "last_date"),
    *("details", "rooms", "fixed_date", "since_fixed", "quote", "claim"),
)
_CLAUSE_COLUMNS = (
    *("place_id", "name", "review_id", "date", "rating", "source", "field", "start", "end", "text"),
    *("polarity", "score", "role", "terms", "aspects", "points", "alerts", "claims"),
)


_CLAIM_COLUMNS = (
    *(
        "place_id",
        "name",
        "month",
        "claim",
        "facet",
        "side",
        "label",
        "aspect",
        "reviews",
        "reviews_read",
        "share",
    ),
)
_REVIEW_COLUMNS = (
    *(
        "place_id",
        "name",
        "review_id",
        "date",
        "rating",
        "source",
        "language",
        "trip_type",
        "room_type",
        "country",
    ),
    *("title", "text", "liked", "disliked", "is_repeat", "claims"),
)


class Listed(str):
    """A cell with several values, which a typed table gives as a list."""

    items: Sequence[str]


def _listed(items: Sequence[str]) -> str | None:
    cell = Listed(LIST_SEPARATOR.join(items))
    cell.items = items
    return cell or None


_often_listed = lru_cache(20_000)(_listed)


def _lists(cells: Sequence[tuple[str, ...]]) -> Column[Cell]:
    positions = dict(zip(dict.fromkeys(cells), count(), strict=False))
    return Column(list(map(_often_listed, positions)), list(map(positions.__getitem__, cells)))


def _place_row(brief: Brief, aspects: Sequence[str]) -> Row:
    place, period, scores = brief.place, brief.period, {aspect.name: aspect.score for aspect in brief.aspects}
    shown = sum(photo.status == SHOWN for photo in brief.photos)
    counted = (brief.pros, brief.cons, brief.fix_first, brief.alerts)
    return (
        *(place.id, place.name, place.domain, place.city, place.postal_code),
        *(brief.review_count, brief.reviews_read, brief.rating, brief.score if brief.reviews_read else None),
        *((period.first, period.last) if period else (None, None)),
        *(shown, len(brief.photos) - shown),
        *(_listed([f"{point.label} ({point.reviews})" for point in points]) for points in counted),
        _listed([keyword.phrase for keyword in brief.keywords]),
        _listed([quote.text for quote in brief.summary]),
        brief.rating_count,
        *map(scores.get, aspects),
    )


def _point_rows(brief: Brief) -> Iterator[Row]:
    priorities = {("cons", item.label): rank for rank, item in enumerate(brief.fix_first, 1)}
    for section in ("alerts", *POINT_SECTIONS):
        for rank, point in enumerate(getattr(brief, section), 1):
            yield (
                *(brief.place.id, brief.place.name, section, rank, point.label, point.aspect),
                *(point.reviews, point.share, point.rating_gap, point.trend),
                priorities.get((section, point.label)),
                len(point.confirmed) if isinstance(point, Alert) else None,
                *(point.quote.text, point.quote.review_id, point.quote.date, point.claim),
                _listed([f"{detail.label} ({detail.reviews})" for detail in point.details]),
            )


def _clause_rows(connection: sql.Connection, narrowing: Narrowing, brief: Brief) -> Columns[Cell]:
    """Column by column, since there are a dozen rows for each review."""
    table = clause_table_of(connection, brief, narrowing)
    live = {review.id: review for review in reviews.as_listed(reviews.live(connection, brief.place.id))}
    counted, place = [live[review_id] for review_id in table.review_ids], brief.place
    fields = [TEXT_FIELDS[field] for field in table.fields]
    texts = list(map(getattr, map(counted.__getitem__, table.reviews), fields))
    points = (*brief.pros, *brief.cons, *brief.good_to_know)
    groups: list[Iterable[tuple[str, Iterable[int]]]] = [
        ((name, set().union(*sides.values())) for name, sides in sorted(table.judgements.items())),
        table.overlapping((point.label, point.spans) for point in points),
        table.overlapping((alert.kind, alert.spans) for alert in brief.alerts),
        table.claims.items(),
    ]
    terms: list[tuple[str, ...]] = [()] * len(texts)
    for at, start, end in zip(table.term_clauses, table.term_starts, table.term_ends, strict=True):
        terms[at] += (texts[at][start:end],)
    same = [0] * len(texts)
    return Columns(
        [
            Column([place.id], same),
            Column([place.name], same),
            *(
                Column(list(map(attrgetter(name), counted)), table.reviews)
                for name in ("id", "date", "rating")
            ),
            Column([review.source or None for review in counted], table.reviews),
            Column(TEXT_FIELDS, table.fields),
            Column(table.starts),
            Column(table.ends),
            Column(list(map(getitem, texts, map(slice, table.starts, table.ends))), range(len(texts))),
            Column(POLARITIES, [polarity + 1 for polarity in table.polarities]),
            Column(list(map(SCORES.__getitem__, table.scores))),
            Column([role.name.lower() for role in Role], table.roles),
            *map(_lists, (terms, *map(table.by_clause, groups))),
        ]
    )


def _claim_rows(connection: sql.Connection, narrowing: Narrowing, brief: Brief) -> Iterator[Row]:
    """A row for each of a place's claims in each month that has reviews, so that a month without it counts as 0."""
    counted = counted_reviews(connection, brief, narrowing)
    months = {one.id: (one.date or "")[:7] for one in counted.reviews if one.id in counted.read}
    totals = sorted(Counter(months.values()).items())
    for claim in sorted(brief.claims, key=lambda claim: claim.claim):
        making = Counter(map(months.get, claim.review_ids))
        side = "positive" if polarity_of(claim.claim) > 0 else "negative"
        for month, total in totals:
            yield (
                *(brief.place.id, brief.place.name, month or None),
                *(claim.claim, claim.claim[:-1], side, claim.label, claim.aspect),
                *(making[month], total, round(making[month] / total, 4)),
            )


def _review_rows(connection: sql.Connection, narrowing: Narrowing, brief: Brief) -> Iterator[Row]:
    counted = counted_reviews(connection, brief, narrowing)
    claims: dict[str, list[str]] = {}
    for claim in brief.claims:
        for review_id in claim.review_ids:
            claims.setdefault(review_id, []).append(claim.claim)
    for review in counted.reviews:
        yield (
            *(brief.place.id, brief.place.name, review.id, review.date, review.rating, review.source or None),
            *(review.language, review.trip_type, review.room_type, review.country),
            *(review.title, review.text, review.liked, review.disliked),
            *(review.id in counted.repeats, _listed(sorted(claims.get(review.id, ())))),
        )


def action_rows(agenda: Agenda) -> Iterator[Row]:
    """The header, and then a row for each action."""
    yield _ACTION_COLUMNS
    for action in agenda.actions:
        yield (
            *(agenda.place.id, agenda.place.name, action.department, action.label, action.kind),
            *(action.reviews, action.share, action.cost, action.trend, action.last),
            _listed([f"{detail.label} ({detail.reviews})" for detail in action.details]),
            _listed([room.number for room in action.rooms]),
            *((action.fix.date, action.fix.verdict) if action.fix else (None, None)),
            *(action.quote.text, action.claim),
        )


def rows_of(
    connection: sql.Connection,
    names: Sequence[TableName],
    top: int,
    narrowing: Narrowing,
    place_ids: Sequence[str],
    labels: str | None,
) -> Iterator[tuple[TableName, Iterable[Row]]]:
    """Each table's header, and then each place's rows of each table. A brief is read once for all of them."""
    for name in names:
        if name not in get_args(TableName):
            raise InputError(f'There is no table "{name}". Give one of: {", ".join(get_args(TableName))}.')
    check_top(top)
    aspects = briefs.aspect_names(connection) if "places" in names else []
    tables: dict[TableName, tuple[Row, Callable[[Brief], Iterable[Row]]]] = {
        "places": (
            (*_PLACE_COLUMNS, *(f"{aspect}_score" for aspect in aspects)),
            lambda brief: [_place_row(brief, aspects)],
        ),
        "points": (_POINT_COLUMNS, _point_rows),
        "claims": (_CLAIM_COLUMNS, partial(_claim_rows, connection, narrowing)),
        "reviews": (_REVIEW_COLUMNS, partial(_review_rows, connection, narrowing)),
        "clauses": (_CLAUSE_COLUMNS, partial(_clause_rows, connection, narrowing)),
    }
    yield from ((name, [tables[name][0]]) for name in names)
    for place_id in place_ids:
        brief = every_point(connection, place_id, narrowing, labels, with_peers=False)
        brief = specific(brief, EVERY_POINT)
        shown = replace(brief, pros=brief.pros[:top], cons=brief.cons[:top])
        for name in names:
            yield name, tables[name][1](brief if name == "clauses" else shown)
