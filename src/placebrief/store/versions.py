"""The versions of a place's reviews, as files gave them. The current one is stored once, as the review itself."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, fields, replace
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sql

from placebrief.records.reviews import Review
from placebrief.store.statements import upsert
from placebrief.store.tables import other_versions, reviews

_NAMES = [field.name for field in fields(Review)]
_DEFAULTS = {field.name: field.default for field in fields(Review) if field.default is not MISSING}
_EXTRA = ("content", "signature", "version", "given")
_values = itemgetter(*_NAMES)
# Written out, because binding each value through SQLAlchemy would take longer than storing it.
_INSERT = (
    f"INSERT INTO reviews ({', '.join((*_NAMES, *_EXTRA))}) VALUES ({', '.join('?' * (len(_NAMES) + 4))})"
)
_PLACE = sql.bindparam("place", type_=sql.Text)
_CURRENT = sql.select(*reviews.c["number", "version", "given"], *(reviews.c[name] for name in _NAMES)).where(
    reviews.c.place_id == _PLACE
)
_OTHERS = sql.select(*other_versions.c["version", "data"]).where(other_versions.c.place_id == _PLACE)


class Stored(NamedTuple):
    number: int
    version: bytes
    review: Review


def packed(review: Review) -> bytes:
    """A version as bytes. The place and empty fields are left out, so neither a merge nor a new field changes them."""
    said = {name: value for name, value in vars(review).items() if value != _DEFAULTS.get(name)}
    del said["place_id"]
    return msgspec.msgpack.encode(said)


def unpacked(data: bytes, place_id: str) -> Review:
    return Review(place_id, **msgspec.msgpack.decode(data))


def key_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:8]


def load(connection: sql.Connection, place_id: str) -> tuple[list[Stored], dict[bytes, Review], set[bytes]]:
    """A place's reviews, all their versions, and the keys of the versions that are not current."""
    place = {"place": place_id}
    versions = {key: unpacked(data, place_id) for key, data in connection.execute(_OTHERS, place)}
    others, stored = set(versions), []
    for number, key, given, *values in connection.execute(_CURRENT, place):
        stored.append(Stored(number, key, review := Review.of_values(values)))
        versions[key] = replace(review, **msgspec.msgpack.decode(given)) if given else review
    return stored, versions, others


def _differences(review: Review, given: Review) -> bytes | None:
    if review is given or review == given:
        return None
    return msgspec.msgpack.encode(
        {name: value for name, value in vars(given).items() if value != vars(review)[name]}
    )


def _row(review: Review) -> Any:
    return _values(vars(review) | {"scores": json.dumps(review.scores)} if review.scores else vars(review))


def add(connection: sql.Connection, new: Sequence[tuple[Review, bytes, Review]]) -> None:
    """Each review comes with its version's key, and that version."""
    if new:
        rows = [
            (*_row(review), review.content(), review.signature(), key, _differences(review, given))
            for review, key, given in new
        ]
        is_sqlite = connection.dialect.paramstyle == "qmark"
        connection.exec_driver_sql(_INSERT if is_sqlite else _INSERT.replace("?", "%s"), rows)


def remove(connection: sql.Connection, gone: Iterable[Stored]) -> None:
    """Their readings stay until `reviews.drop_unused_readings`."""
    if numbers := [{"gone": one.number} for one in gone]:
        connection.execute(reviews.delete().where(reviews.c.number == sql.bindparam("gone")), numbers)


def change_others(
    connection: sql.Connection, place_id: str, new: Mapping[bytes, Review], gone: Iterable[bytes]
) -> None:
    rows = [{"place_id": place_id, "version": key, "data": packed(review)} for key, review in new.items()]
    upsert(connection, other_versions, rows)
    if keys := [{"place": place_id, "key": key} for key in gone]:
        same = other_versions.c.place_id == _PLACE, other_versions.c.version == sql.bindparam("key")
        connection.execute(other_versions.delete().where(*same), keys)
