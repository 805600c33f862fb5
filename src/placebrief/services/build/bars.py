"""What a forgotten review is known again by, however its file is read or wherever it is posted."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

import sqlalchemy as sql

from placebrief.records.imports import ImportedFile
from placebrief.records.reviews import Review, digest_of, fingerprint, out_of_five, unordered_date
from placebrief.store import tombstones
from placebrief.store.tombstones import Key, Tombstones, person_key

COPY_WORDS = 6
"""At one place, the same text of this many words is a copy, whoever signs it."""
_TELLING_WORDS = 3
_USUAL_SCALES = (5, 10, 100)


def row_key(file: ImportedFile, position: int) -> Key:
    """A row of a file's very bytes, which no option of a build changes."""
    return "row", file.digest.hex(), str(position)


def _id_key(source: str, review_id: str) -> Key:
    return "review", source, review_id


def _copy_key(source: str, mark: str, copy: int) -> Key:
    """The first, second or later of a file's equal short anonymous rows."""
    return _id_key(source, f"{mark}-{copy}" if copy > 1 else mark)


def _unsigned_key(review: Review) -> Key:
    """A signed review, as a file without authors gives it."""
    return "unsigned", review.words().hex(), *unordered_date(review.date)


def _lasting_keys(review: Review) -> Iterator[Key]:
    """What its edits and copies have too."""
    if review.copy and review.account and review.date:
        yield _id_key(review.source, digest_of(review.account, review.date).hex()[:16])
    if review.reference:
        yield "reference", review.reference
    if review.length() >= COPY_WORDS:
        yield "text", review.words().hex()
    if review.author and review.signature():
        yield "text", review.words().hex(), review.author


@lru_cache(1)  # a row is tested by its words, and then as a copy
def _fingerprints(review: Review) -> list[str]:
    """As it was read, and as it would be with another scale or order of dates."""
    points, (year, *rest) = review.points, (review.date or "").split("-")
    ratings = {out_of_five(points, scale) for scale in _USUAL_SCALES if points and points <= scale}
    dates = {review.date, review.date and "-".join([year, *reversed(rest)])}
    person, parts = review.account or review.author, review.parts()
    return [
        fingerprint(person, date, parts, rating) for date in dates for rating in {review.rating, *ratings}
    ]


class Bars:
    def __init__(self, connection: sql.Connection) -> None:
        self._connection, self.tombstones = connection, Tombstones(connection)

    def add(self, place_id: str, review: Review, versions: list[Review]) -> None:
        """Bar a review, in each version that any file gave."""
        here: set[Key] = {_id_key(review.source, review.id)} if not review.copy else set()
        everywhere: set[Key] = set()
        for one in (review, *versions):
            here.update(_lasting_keys(one), [("words", one.fingerprint)] * (not one.may_repeat()))
            here.update(
                [_unsigned_key(one)] * bool((one.author or one.account) and one.length() >= _TELLING_WORDS)
            )
            here.update([_id_key(one.source, one.id)] * (not one.copy))
            # Next month's file may have another name, and so be another place.
            everywhere.update([("words", one.fingerprint)] * one.is_distinctive())
            everywhere.update([("text", one.words().hex())] * one.is_long())
        if review.copy and review.may_repeat():
            keys = (_copy_key(review.source, review.fingerprint, copy) for copy in count(1))
            here.add(next(key for key in keys if not self.tombstones.bar(key, place_id)))
            self.tombstones.note(here, place_id)
        tombstones.add(self._connection, here, place_id)
        tombstones.add(self._connection, everywhere)

    def is_by_forgotten_author(self, review: Review) -> bool:
        people = filter(None, (review.account, review.author))
        return any(self.tombstones.bar(person_key(person), review.place_id) for person in people)

    def has_forgotten_id(self, review: Review, prefix: str) -> bool:
        as_given = _id_key(review.source, review.id.removeprefix(f"{prefix}:"))
        is_barred = self.tombstones.bar(_id_key(review.source, review.id), review.place_id)
        return not review.copy and (is_barred or bool(prefix and self.tombstones.bar(as_given, prefix)))

    def has_forgotten_words(self, review: Review) -> bool:
        keys = [*_lasting_keys(review), *(("words", mark) for mark in _fingerprints(review))]
        keys += [_unsigned_key(review)] * (not (review.author or review.account))
        return any(self.tombstones.bar(key, review.place_id) for key in keys)

    def is_forgotten_copy(self, review: Review, seen: Counter[str]) -> bool:
        """Of equal short anonymous rows, as many are left out as were forgotten. `seen` counts a file's so far."""
        if not (review.copy and review.may_repeat()):
            return False
        seen[review.fingerprint] += 1
        keys = (_copy_key(review.source, mark, seen[review.fingerprint]) for mark in _fingerprints(review))
        return any(self.tombstones.bar(key, review.place_id) for key in keys)
