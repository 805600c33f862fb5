"""Stored briefs, and the tallies by which they are compared."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import sqlalchemy as sql

from placebrief.analysis.comparisons import Tally, contributions
from placebrief.records.brief import Brief, PlaceEntry
from placebrief.records.clause_table import ClauseTable
from placebrief.store import brief_changes, failures, listings, packing, photo_profiles, queue
from placebrief.store.blobs import decoding
from placebrief.store.places import matching
from placebrief.store.statements import accumulate, among, chunks, delete_among, upsert
from placebrief.store.tables import aspect_ranks, briefs, places, tallies
from placebrief.text.periods import moment

_OWN = briefs.c.place_id == sql.bindparam("place")
_DATA = sql.select(briefs.c.data, briefs.c.evidence).where(_OWN)
_CLAUSES = sql.select(briefs.c.clauses).where(_OWN)
_TALLIES = sql.select(tallies).where(tallies.c.key.in_(sql.bindparam("keys", expanding=True)))


def load(
    connection: sql.Connection,
    place_id: str,
    keeps: packing.Keeps | None = None,
    *,
    with_evidence: bool = True,
) -> Brief | None:
    """A brief as its digest left it, before any comparison with other places.

    With `keeps`, it has only those points, claims and keywords, and no summary, tips or topics: a fraction of the work.
    Without `with_evidence`, their spans and review ids may be left empty.
    """
    if (row := connection.execute(_DATA, {"place": place_id}).first()) is None:
        return None
    with decoding("brief", place_id):
        return packing.unpack_brief(row.data, row.evidence if with_evidence else None, keeps)


def clause_table(connection: sql.Connection, place_id: str, *, with_terms: bool = True) -> ClauseTable | None:
    """Of the reviews that the brief was made from. None if they have no words, or if release 0.1.0 made it."""
    if (data := connection.scalar(_CLAUSES, {"place": place_id})) is None:
        return None
    with decoding("brief", place_id):
        return packing.unpack_clauses(data, with_terms=with_terms)


def clause_dates(connection: sql.Connection, place_id: str) -> dict[str, str | None] | None:
    """The date of each review of that table, without the work of decoding its clauses."""
    data = connection.scalar(_CLAUSES, {"place": place_id})
    with decoding("brief", place_id):
        return None if data is None else packing.unpack_dates(data)


def domain_name(connection: sql.Connection, place_id: str) -> str | None:
    found: str | None = connection.scalar(sql.select(briefs.c.domain).where(briefs.c.place_id == place_id))
    return found


def _add_to_tallies(connection: sql.Connection, some: Iterable[Brief], sign: int) -> list[str]:
    """Gives the keys that it has changed."""
    counts, totals = Counter[str](), Counter[str]()
    for amounts in map(contributions, some):
        counts.update(amounts.keys())
        totals.update(amounts)
    rows = [
        {"key": key, "places": sign * count, "total": sign * totals[key]} for key, count in counts.items()
    ]
    accumulate(connection, tallies, rows)
    return list(counts)


def _stored(connection: sql.Connection, place_ids: Iterable[str]) -> dict[str, tuple[bytes, bytes | None]]:
    rows = among(
        connection, sql.select(*briefs.c["place_id", "data", "evidence"]), briefs.c.place_id, place_ids
    )
    return {place_id: (outline, evidence) for place_id, outline, evidence in rows}


def _remove(connection: sql.Connection, place_ids: Sequence[str]) -> None:
    old = filter(None, (load(connection, place_id, with_evidence=False) for place_id in place_ids))
    for keys in chunks(_add_to_tallies(connection, old, -1)):
        connection.execute(tallies.delete().where(tallies.c.key.in_(keys), tallies.c.places == 0))
    for table in (aspect_ranks, briefs):
        delete_among(connection, table.c.place_id, place_ids)


def discard(connection: sql.Connection, damaged: Iterable[str]) -> None:
    """Remove briefs that cannot be decoded. Their part in the tallies is unknown, so the tallies are summed again."""
    for place_id in damaged:
        connection.execute(briefs.delete().where(briefs.c.place_id == place_id))
        withdraw(connection, place_id)
    connection.execute(tallies.delete())
    _add_to_tallies(connection, filter(None, (load(connection, one) for one in place_ids(connection))), 1)


def withdraw(connection: sql.Connection, place_id: str) -> None:
    """Remove a place's brief, and with it all that the brief adds to the tallies, the listings and the queue."""
    if domain_name(connection, place_id):
        brief_changes.note(connection, place_id)
    _remove(connection, [place_id])
    failures.clear(connection, place_id)
    listings.remove(connection, place_id)
    queue.clear(connection, place_id)
    photo_profiles.remove(connection, place_id)


def now() -> str:
    return moment(datetime.now(UTC))


def mark_changed(connection: sql.Connection, place_id: str) -> None:
    connection.execute(briefs.update().where(briefs.c.place_id == place_id).values(changed=now()))
    brief_changes.note(connection, place_id)


def set_photo_count(connection: sql.Connection, place_id: str, count: int) -> None:
    outdated = briefs.update().where(briefs.c.place_id == place_id, briefs.c.photo_count != count)
    connection.execute(outdated.values(photo_count=count))


def row_of(brief: Brief, clauses: ClauseTable | None = None) -> dict[str, object]:
    outline, evidence = packing.pack_brief(brief)
    return {
        "place_id": brief.place.id,
        "domain": brief.place.domain,
        "review_count": brief.review_count,
        "photo_count": len(brief.photos),
        "rating": brief.rating,
        "score": brief.score,
        "changed": now(),
        "data": outline,
        "evidence": evidence,
        "clauses": clauses and packing.pack_clauses(clauses),
    }


def _settle(connection: sql.Connection, *place_ids: str) -> None:
    for chunk in chunks(place_ids):
        connection.execute(places.update().where(places.c.id.in_(chunk)).values(stale=False))
    failures.clear(connection, *place_ids)


def retire(connection: sql.Connection, place_id: str) -> None:
    """Remove the brief of a place with nothing left to show, as if the place had never been imported."""
    _settle(connection, place_id)
    withdraw(connection, place_id)


def swap(connection: sql.Connection, made: Sequence[tuple[Brief, ClauseTable | None]]) -> list[str]:
    """Store some places' new briefs, and give the ids of those that differ from the last."""
    rows = {brief.place.id: row_of(brief, clauses) for brief, clauses in made}
    _settle(connection, *rows)
    old = _stored(connection, rows)
    same = {key for key, stored in old.items() if stored == (rows[key]["data"], rows[key]["evidence"])}
    # A review may have changed in words that the brief does not count.
    if tables := [{"place": key, "clauses": rows[key]["clauses"]} for key in same]:
        connection.execute(briefs.update().where(_OWN), tables)
    new = {brief.place.id: brief for brief, _ in made if brief.place.id not in same}
    _remove(connection, [place_id for place_id in new if place_id in old])
    _add_to_tallies(connection, new.values(), 1)
    ranks = [
        {"place_id": place_id, "aspect": aspect.name}
        | {name: getattr(aspect, name) for name in ("low", "score", "positive", "negative")}
        for place_id, brief in new.items()
        for aspect in brief.aspects
    ]
    upsert(connection, aspect_ranks, ranks)
    upsert(connection, briefs, [rows[place_id] for place_id in new])
    brief_changes.note(connection, *new)
    return list(new)


def read_tallies(connection: sql.Connection, keys: Iterable[str]) -> dict[str, Tally]:
    found = (connection.execute(_TALLIES, {"keys": chunk}).all() for chunk in chunks(keys))
    return {key: Tally(count, total) for rows in found for key, count, total in rows}


def place_ids(connection: sql.Connection, changed_since: str | None = None) -> list[str]:
    test = briefs.c.changed >= changed_since if changed_since else sql.true()
    return sorted(connection.scalars(sql.select(briefs.c.place_id).where(test)))


def aspect_names(connection: sql.Connection) -> list[str]:
    return list(
        connection.scalars(sql.select(aspect_ranks.c.aspect).distinct().order_by(aspect_ranks.c.aspect))
    )


def entries(
    connection: sql.Connection, query: str | None, aspect: str | None, limit: int | None
) -> list[PlaceEntry]:
    """Places in order of name, or of the lower confidence bound of an aspect's score."""
    listing = sql.select(
        *(places.c.id, places.c.name, briefs.c.domain, places.c.city, places.c.postal_code),
        *(briefs.c.review_count, briefs.c.photo_count, briefs.c.rating, briefs.c.score),
    ).join_from(places, briefs, briefs.c.place_id == places.c.id)
    if query:
        listing = listing.where(matching(query))
    if aspect:
        ranked = (aspect_ranks.c.place_id == places.c.id) & (aspect_ranks.c.aspect == aspect)
        listing = listing.join(aspect_ranks, ranked).order_by(aspect_ranks.c.low.desc())
    return [
        PlaceEntry(*row)
        for row in connection.execute(listing.order_by(places.c.folded_name, places.c.id).limit(limit))
    ]
