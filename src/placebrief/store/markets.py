"""Reviews across places."""

from collections.abc import Iterator, Sequence
from dataclasses import fields

import sqlalchemy as sql

from placebrief.records.reviews import Review
from placebrief.store.tables import briefs, places, readings, reviews


def cities(connection: sql.Connection) -> list[str]:
    query = sql.select(places.c.city).where(places.c.city != "").group_by(places.c.city)
    return list(connection.scalars(query.order_by(sql.func.count().desc(), places.c.city)))


def domain_names(connection: sql.Connection) -> list[str]:
    return list(connection.scalars(sql.select(briefs.c.domain).distinct().order_by(briefs.c.domain)))


def shuffled(
    connection: sql.Connection, model: str, in_cities: Sequence[str] | None, in_domains: Sequence[str] | None
) -> Iterator[tuple[str, Review, bytes]]:
    """Each read review with its domain's key and its readings, in hash order, so the first N are a random sample."""
    query = (
        sql.select(sql.func.coalesce(places.c.domain, briefs.c.domain), readings.c.data)
        .add_columns(*(reviews.c[field.name] for field in fields(Review)))
        .join_from(reviews, readings, readings.c.content == reviews.c.content)
        .join(places, places.c.id == reviews.c.place_id)
        .join(briefs, briefs.c.place_id == places.c.id)
        .where(~reviews.c.deleted, readings.c.model == model)
        .where(sql.true() if in_cities is None else places.c.city.in_(in_cities))
        .where(sql.true() if in_domains is None else briefs.c.domain.in_(in_domains))
        .order_by(*reviews.c["fingerprint", "place_id", "id", "source"])
    )
    with connection.execute(query, execution_options={"yield_per": 500}) as rows:
        for domain, data, *values in rows:
            yield domain, Review.of_values(values), data
