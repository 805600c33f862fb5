"""Reviews, and the reader's results for them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import sqlalchemy as sql

from placebrief.records.reviews import ReadReview, Review
from placebrief.store.blobs import decoding
from placebrief.store.failures import has_failed
from placebrief.store.statements import chunks, upsert
from placebrief.store.tables import places, readings, reviews

_FIELDS = [reviews.c[field.name] for field in fields(Review)]
_LIVE = ~reviews.c.deleted
_READ = reviews.c.content == readings.c.content
_WITH_READINGS = (
    sql.select(readings.c.data, *_FIELDS)
    .select_from(reviews.outerjoin(readings, _READ))
    .where(reviews.c.place_id.in_(sql.bindparam("places", expanding=True)), _LIVE)
)
_NAMESAKES = reviews.alias()
"""A review is loaded with all that share its id, since they decide how it is listed."""
_WITH_IDS = sql.select(*_FIELDS).where(
    reviews.c.place_id == sql.bindparam("place"), reviews.c.id.in_(sql.bindparam("ids", expanding=True))
)


def _select(connection: sql.Connection, test: sql.ColumnElement[bool], place_id: str | None) -> list[Review]:
    within = sql.true() if place_id is None else reviews.c.place_id == place_id
    query = sql.select(*_FIELDS).where(test, within).order_by(reviews.c.place_id, reviews.c.id)
    return [Review.of_values(row) for row in connection.execute(query).all()]


def of_place(connection: sql.Connection, place_id: str) -> list[Review]:
    """A place's reviews, including those that are taken down."""
    return _select(connection, sql.true(), place_id)


def live(connection: sql.Connection, place_id: str) -> list[Review]:
    return _select(connection, _LIVE, place_id)


def with_signatures(
    connection: sql.Connection, signatures: Iterable[bytes], place_id: str | None
) -> list[Review]:
    tests = (reviews.c.signature.in_(chunk) for chunk in chunks(signatures))
    return [review for test in tests for review in _select(connection, test, place_id)]


def with_references(connection: sql.Connection, references: Iterable[str]) -> list[Review]:
    tests = (reviews.c.reference.in_(chunk) for chunk in chunks(references))
    return [review for test in tests for review in _select(connection, test, None)]


def count(connection: sql.Connection, place_id: str) -> int:
    return connection.execute(sql.select(sql.func.count()).where(reviews.c.place_id == place_id)).scalar_one()


def with_id(connection: sql.Connection, review_id: str, place_id: str | None) -> list[Review]:
    """The reviews with this id, which may have its source as a prefix, as `load` gives it."""
    source, _, bare = review_id.partition(":")
    prefixed = (reviews.c.source == source) & (reviews.c.id == bare)
    return _select(connection, (reviews.c.id == review_id) | prefixed, place_id)


def by_person(connection: sql.Connection, people: Iterable[str], place_id: str | None) -> list[Review]:
    hashes = list(people)
    return _select(connection, reviews.c.account.in_(hashes) | reviews.c.author.in_(hashes), place_id)


def segment_values(connection: sql.Connection, field: str) -> list[str]:
    """The values of a field throughout the library, the most common first."""
    column = reviews.c[field]
    query = (
        sql.select(column)
        .where(column != "", _LIVE)
        .group_by(column)
        .order_by(sql.func.count().desc(), column)
    )
    return list(connection.scalars(query))


def drop_unused_readings(connection: sql.Connection, contents: Iterable[bytes]) -> None:
    for chunk in chunks(contents):
        connection.execute(readings.delete().where(readings.c.content.in_(chunk), ~sql.exists().where(_READ)))


def _unread(model: str) -> sql.ColumnElement[bool]:
    is_read = sql.exists().where(_READ, readings.c.model == model)
    return reviews.c.content.is_not(None) & _LIVE & ~is_read & ~has_failed("review", reviews.c.content)


def count_unread(
    connection: sql.Connection, model: str, stale: sql.ColumnElement[bool] = places.c.stale
) -> int:
    here = reviews.c.place_id.in_(sql.select(places.c.id).where(stale))
    query = sql.select(sql.func.count(reviews.c.content.distinct())).where(here, _unread(model))
    return connection.execute(query).scalar_one()


def unread(connection: sql.Connection, place_id: str, model: str) -> dict[bytes, dict[str, str]]:
    """The texts of a place that this model has not read, by their content."""
    query = sql.select(reviews.c.content, *_FIELDS).where(reviews.c.place_id == place_id, _unread(model))
    return {content: Review.of_values(values).parts() for content, *values in connection.execute(query)}


def save_readings(connection: sql.Connection, model: str, results: Mapping[bytes, bytes]) -> None:
    upsert(
        connection,
        readings,
        [{"content": key, "model": model, "data": data} for key, data in results.items()],
    )


def _listed_ids(rows: Sequence[Review] | Sequence[sql.Row[*tuple[object, ...]]]) -> list[str]:
    """Ids as briefs give them: one that two sources share gains its source as a prefix."""
    uses = Counter(row.id for row in rows)
    return [f"{row.source}:{row.id}" if uses[row.id] > 1 and row.source else row.id for row in rows]


def as_listed(found: Sequence[Review]) -> list[Review]:
    """One place's reviews, with their ids as briefs give them."""
    pairs = zip(found, _listed_ids(found), strict=True)
    return [review if review.id == listed else replace(review, id=listed) for review, listed in pairs]


def by_listed_id(connection: sql.Connection, place_id: str, ids: Iterable[str]) -> dict[str, Review]:
    # A source's name may itself hold a colon, so the bare id may start after any.
    parts = [key.split(":") for key in ids]
    bare = sorted({":".join(key[at:]) for key in parts for at in range(len(key))})
    rows = (
        row
        for chunk in chunks(bare)
        for row in connection.execute(_WITH_IDS, {"place": place_id, "ids": chunk})
        if not row.deleted
    )
    return {review.id: review for review in as_listed([Review.of_values(row) for row in rows])}


def _column(connection: sql.Connection, place_id: str, name: str) -> dict[str, Any]:
    query = sql.select(*reviews.c["id", "source", name]).where(reviews.c.place_id == place_id, _LIVE)
    rows = connection.execute(query.order_by(reviews.c.id, reviews.c.source)).all()
    return dict(zip(_listed_ids(rows), (row[2] for row in rows), strict=True))


def public_ids(connection: sql.Connection, place_id: str) -> dict[str, str]:
    """The id that visitors see for each review whose own id was made from its author, keyed by that own id."""
    query = sql.select(*reviews.c["id", "source", "public_id"]).where(
        reviews.c.place_id == place_id, reviews.c.public_id.is_not(None)
    )
    rows = connection.execute(query).all()
    return {key: public for bare, source, public in rows for key in (bare, f"{source}:{bare}")}


def lacks_dates(connection: sql.Connection, place_id: str) -> bool:
    """Whether a place has reviews, and none has a date."""
    own = sql.exists().where(reviews.c.place_id == place_id, _LIVE)
    return bool(connection.scalar(sql.select(own & ~own.where(reviews.c.date != ""))))


def dates(connection: sql.Connection, place_id: str) -> dict[str, str | None]:
    return _column(connection, place_id, "date")


def _keys(rows: Sequence[sql.Row[*tuple[Any, ...]]]) -> list[str]:
    """`_listed_ids`, at once where no two rows share the id in their first column."""
    ids = [row[0] for row in rows]
    return ids if len(set(ids)) == len(ids) else _listed_ids(rows)


def stamps(connection: sql.Connection, place_id: str) -> list[tuple[str, str | None, float | None]]:
    """The id, date and rating of each review that has words."""
    query = sql.select(*reviews.c["id", "source", "date", "rating"], reviews.c.content.is_not(None))
    rows = connection.execute(query.where(reviews.c.place_id == place_id, _LIVE)).all()
    listed = _keys(rows)
    return [(key, row[2], row[3]) for key, row in zip(listed, rows, strict=True) if row[4]]


def texts(connection: sql.Connection, place_id: str) -> dict[str, str]:
    """All the words of each review."""
    query = sql.select(*reviews.c["id", "source", "title", "text", "liked", "disliked"])
    rows = connection.execute(query.where(reviews.c.place_id == place_id, _LIVE)).all()
    listed = _keys(rows)
    return {key: "\n".join(filter(None, row[2:])) for key, row in zip(listed, rows, strict=True)}


def identities(connection: sql.Connection, place_id: str) -> dict[str, tuple[str, str]]:
    """The source and the bare id of each review."""
    ids = _column(connection, place_id, "id")
    return {key: (source, ids[key]) for key, source in _column(connection, place_id, "source").items()}


def contents(connection: sql.Connection, place_id: str) -> dict[str, str]:
    """The hash of the words of each review that has any."""
    return {
        key: content.hex() for key, content in _column(connection, place_id, "content").items() if content
    }


def with_readings(review: Review, data: bytes | None) -> ReadReview:
    from placebrief.records.readings import unpacked  # showing a brief must not wait for numpy

    with decoding("reading", review.place_id):
        parts = [] if data is None else unpacked(data)
    return ReadReview(review, dict(zip(review.parts(), parts, strict=False)))


def load(
    connection: sql.Connection,
    place_id: str,
    keeps: Callable[[Review], bool] | None = None,
    since: str | None = None,
    until: str | None = None,
) -> list[ReadReview]:
    """A place's reviews, or those that pass a test, in order of their ids as briefs give them.

    If the test passes only those of a period, `since` and `until` spare it the other months.
    """
    query, month = _WITH_READINGS, sql.func.substr(_NAMESAKES.c.date, 1, 7)
    if since or until:
        ids = sql.select(_NAMESAKES.c.id).where(
            _NAMESAKES.c.place_id == place_id,
            month.between(f"{since or '0000'}-00"[:7], f"{until or '9999'}-12"[:7]),
        )
        query = query.where(reviews.c.id.in_(ids))
    return _loaded(connection, query, [place_id], keeps).get(place_id, [])


def load_each(connection: sql.Connection, place_ids: Iterable[str]) -> dict[str, list[ReadReview]]:
    """Of those of the places that have any."""
    return _loaded(connection, _WITH_READINGS, place_ids, None)


def _loaded(
    connection: sql.Connection,
    query: sql.Select[*tuple[Any, ...]],
    place_ids: Iterable[str],
    keeps: Callable[[Review], bool] | None,
) -> dict[str, list[ReadReview]]:
    rows = defaultdict(list)
    for chunk in chunks(place_ids):
        for data, *values in connection.execute(query, {"places": chunk}).all():
            review = Review.of_values(values)
            rows[review.place_id].append((review, data))

    def in_order(found: Sequence[Review], data: Sequence[bytes | None]) -> list[ReadReview]:
        pairs = zip(as_listed(found), data, strict=True)
        return sorted(
            (with_readings(*pair) for pair in pairs if not keeps or keeps(pair[0])),
            key=lambda item: item.review.id,
        )

    return {place_id: in_order(*zip(*pairs, strict=True)) for place_id, pairs in rows.items()}


def with_their_readings(connection: sql.Connection, found: Sequence[Review]) -> list[ReadReview]:
    stored: dict[bytes | None, bytes] = {}
    for chunk in chunks(filter(None, {review.content() for review in found})):
        query = sql.select(readings.c.content, readings.c.data).where(readings.c.content.in_(chunk))
        stored.update((content, data) for content, data in connection.execute(query))
    return [with_readings(review, stored.get(review.content())) for review in found]
