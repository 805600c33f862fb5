"""The log of moderators' decisions. Undoing one deletes it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

import msgspec
import sqlalchemy as sql

from placebrief.records.decisions import DecisionEvidence, ModerationState, StoredDecision
from placebrief.store import photo_profiles, reviews
from placebrief.store.statements import among
from placebrief.store.tables import decisions, photos
from placebrief.store.tables import reviews as reviews_table

_decode_evidence = msgspec.msgpack.Decoder(DecisionEvidence).decode
_PLACE = sql.bindparam("place", type_=sql.Text)
_IN_ORDER = sql.select(decisions).order_by(decisions.c.number)
_moves = decisions.alias("moves")
_OWN = _IN_ORDER.where(decisions.c.place_id == _PLACE)
_VISITING = (
    _IN_ORDER.add_columns(photos.c.file)
    .join_from(
        _moves,
        decisions,
        (decisions.c.content == _moves.c.content) & (decisions.c.place_id == _moves.c.place_id),
    )
    .join(photos, (photos.c.content == _moves.c.content) & (photos.c.place_id == _moves.c.place_id))
    .where(_moves.c.target == _PLACE, _moves.c.place_id != _PLACE, ~photos.c.deleted)
)
_ELSEWHERE = _IN_ORDER.where(
    decisions.c.content.in_(sql.select(reviews_table.c.content).where(reviews_table.c.place_id == _PLACE)),
    decisions.c.place_id != _PLACE,
)
_ANY_ELSEWHERE = sql.select(
    sql.exists().where(decisions.c.place_id != _PLACE, decisions.c.content.is_not(None))
)
_FILES = sql.select(photos.c.file, photos.c.content).where(photos.c.place_id == _PLACE)


def _from_row(row: sql.Row[*tuple[object, ...]]) -> StoredDecision:
    content = row.content.hex() if row.content else None
    about = row.place_id, row.subject, row.action, content, row.topic, row.label
    return StoredDecision(
        *about, row.target or row.value, _decode_evidence(row.grounds), row.number, row.made, row.batch
    )


def state_of(connection: sql.Connection, place_id: str) -> ModerationState:
    place = {"place": place_id}
    visiting = connection.execute(_VISITING, place).all()
    rows = {row.number: row for row in (*connection.execute(_OWN, place), *visiting)}
    stored = [_from_row(rows[number]) for number in sorted(rows)]
    needs_reviews = any(decision.subject != "photo" for decision in stored)
    return ModerationState(
        stored,
        photos={file: content.hex() for file, content in connection.execute(_FILES, place)},
        visiting={(row.place_id, row.content.hex()): row.file for row in visiting},
        reviews=reviews.contents(connection, place_id) if needs_reviews else {},
        matches=photo_profiles.matches(connection, place_id),
    )


def elsewhere(connection: sql.Connection, place_id: str) -> list[StoredDecision]:
    """The decisions at other places on reviews with the same words as one of this place's, the oldest first."""
    # This spares a pass over the place's reviews.
    if not connection.scalar(_ANY_ELSEWHERE, {"place": place_id}):
        return []
    return [_from_row(row) for row in connection.execute(_ELSEWHERE, {"place": place_id})]


def last_move_to(connection: sql.Connection, place_id: str) -> StoredDecision | None:
    query = sql.select(decisions).where(decisions.c.target == place_id).order_by(decisions.c.number.desc())
    row = connection.execute(query.limit(1)).first()
    return _from_row(row) if row else None


def add(connection: sql.Connection, decision: StoredDecision) -> StoredDecision:
    decision = replace(decision, made=datetime.now(UTC).isoformat(timespec="seconds"))
    row = {name: value for name, value in vars(decision).items() if name not in ("number", "evidence")} | {
        "content": decision.content and bytes.fromhex(decision.content),
        "grounds": msgspec.msgpack.encode(decision.evidence),
    }
    if decision.action == "move":
        row |= {"target": decision.value, "value": None}
    number = connection.execute(decisions.insert().values(row)).inserted_primary_key
    return replace(decision, number=number[0] if number else 0)


def add_batch(connection: sql.Connection, records: Sequence[StoredDecision]) -> StoredDecision:
    """Store one decision on several photos, and give its first record."""
    first = add(connection, records[0])
    if len(records) == 1:
        return first
    connection.execute(
        decisions.update().where(decisions.c.number == first.number).values(batch=first.number)
    )
    for record in records[1:]:
        add(connection, replace(record, batch=first.number))
    return replace(first, batch=first.number)


def records_of(connection: sql.Connection, decision: StoredDecision) -> list[StoredDecision]:
    """All the records of a decision: one for each photo of a batch, or else just the one."""
    if decision.batch is None:
        return [decision]
    return [
        _from_row(row) for row in connection.execute(_IN_ORDER.where(decisions.c.batch == decision.batch))
    ]


def get(connection: sql.Connection, number: int) -> StoredDecision | None:
    row = connection.execute(_IN_ORDER.where(decisions.c.number == number)).first()
    return _from_row(row) if row else None


def remove(connection: sql.Connection, number: int) -> None:
    connection.execute(decisions.delete().where(decisions.c.number == number))


def newest(connection: sql.Connection, place_id: str | None, offset: int, limit: int) -> list[StoredDecision]:
    """The newest decisions. A batch is represented by its first remaining record."""
    earlier = decisions.alias("earlier")
    is_first = ~sql.exists().where(
        earlier.c.batch == decisions.c.batch, earlier.c.number < decisions.c.number
    )
    query = (
        sql.select(decisions).where(is_first).order_by(decisions.c.number.desc()).offset(offset).limit(limit)
    )
    if place_id is not None:
        query = query.where((decisions.c.place_id == place_id) | (decisions.c.target == place_id))
    return [_from_row(row) for row in connection.execute(query)]


def places_affected(connection: sql.Connection, place_ids: Sequence[str]) -> set[str]:
    """Those of the places that a decision was made at, or moves a photo to."""
    columns = decisions.c["place_id", "target"]
    return {
        row[0] for one in columns for row in among(connection, sql.select(one).distinct(), one, place_ids)
    }


def targets(connection: sql.Connection, place_id: str) -> set[str]:
    """The other places that this one's photos have been moved to."""
    query = sql.select(decisions.c.target).where(
        decisions.c.place_id == place_id, decisions.c.target != place_id
    )
    return set(connection.scalars(query))


def carry_over(connection: sql.Connection, old: str, new: str) -> None:
    for column in (decisions.c.place_id, decisions.c.target):
        connection.execute(decisions.update().where(column == old).values({column: new}))


def drop_moves_to(connection: sql.Connection, place_id: str) -> None:
    connection.execute(decisions.delete().where(decisions.c.target == place_id))


def prune(connection: sql.Connection, place_id: str) -> None:
    """Erase all that a place's decisions hold of reviews and photos that it no longer has."""
    files = connection.execute(_FILES, {"place": place_id})
    present = {(review.content() or b"").hex() for review in reviews.of_place(connection, place_id)}
    present |= {content.hex() for _, content in files}
    for decision in map(_from_row, connection.execute(_OWN, {"place": place_id}).all()):
        spans = [span for span in decision.evidence.spans if span.review_id in present]
        if not spans and decision.content not in present:
            remove(connection, decision.number)
        elif spans != decision.evidence.spans:
            # The label goes too, since it may be in the words of the review that is gone.
            evidence = msgspec.msgpack.encode(replace(decision.evidence, spans=spans))
            this = decisions.c.number == decision.number
            connection.execute(decisions.update().where(this).values(grounds=evidence, label=None))
