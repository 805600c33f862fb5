"""Imports as records, and moderation of whole reviews."""

import struct
from datetime import UTC, datetime
from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op

from placebrief.records.reviews import Review, digest_of
from placebrief.store.columns import Serial, Text

revision = "0002"
down_revision = "0001"

_ROW = struct.Struct("<8sIB")
_DOWN = 1
_PLACE_FIELDS = ("id", "name", "city", "postal_code", "category", "platform_id")
_SIGNED_FIELDS = ("title", "text", "liked", "disliked", "date", "account", "author", "fingerprint")


def _moderate_whole_reviews() -> None:
    op.create_table(
        "ended_sessions",
        sa.Column("id", Text, primary_key=True),
        sa.Column("expires", sa.BigInteger, nullable=False),
    )
    op.add_column("open_reports", sa.Column("content", sa.LargeBinary))
    op.execute(
        "UPDATE open_reports SET content = (SELECT content FROM reviews"
        " WHERE reviews.place_id = open_reports.place_id AND NOT deleted"
        " AND open_reports.review_id IN (reviews.id, reviews.source || ':' || reviews.id) LIMIT 1)"
    )
    op.create_index("ix_open_reports_content", "open_reports", ["content"])
    op.create_index("ix_decisions_content", "decisions", ["content"])

    # These cards' labels may be in the words of a review that is now withheld. The next build writes them again.
    connection = op.get_bind()
    reported = sa.text(
        "SELECT number, card FROM listings WHERE place_id IN"
        " (SELECT place_id FROM open_reports UNION SELECT place_id FROM decisions WHERE action = 'dismiss')"
    )
    for number, card in connection.execute(reported).all():
        bare = msgspec.msgpack.decode(card) | {"liked": [], "disliked": [], "claims": {}, "things": {}}
        values = {"card": msgspec.msgpack.encode(bare), "number": number}
        connection.execute(sa.text("UPDATE listings SET card = :card WHERE number = :number"), values)


def _add_import_tables() -> None:
    op.create_table(
        "imports",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("made", Text, nullable=False),
        sa.Column("name", Text, nullable=False),
    )
    op.create_table(
        "import_files",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("import_number", sa.Integer(), nullable=False, index=True),
        sa.Column("name", Text, nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False, index=True),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("facts", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "import_parts",
        sa.Column("place_id", Text, primary_key=True),
        sa.Column("file", sa.Integer(), primary_key=True, index=True),
        sa.Column("origin", Text, primary_key=True),
        sa.Column("given", sa.LargeBinary(), nullable=False),
        sa.Column("date", Text, nullable=False),
        sa.Column("source", Text),
        sa.Column("rows", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "other_versions",
        sa.Column("place_id", Text, primary_key=True),
        sa.Column("version", sa.LargeBinary(), primary_key=True),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )
    op.add_column("aliases", sa.Column("is_imported", sa.Boolean()))
    op.add_column("photos", sa.Column("import_number", sa.Integer()))
    op.add_column("reviews", sa.Column("points", sa.Float()))
    for table, name in (
        ("places", "address"),
        ("places", "position"),
        ("reviews", "reference"),
        ("reviews", "public_id"),
    ):
        op.add_column(table, sa.Column(name, Text))
    for name in ("signature", "version", "given"):
        op.add_column("reviews", sa.Column(name, sa.LargeBinary()))


def _as_part(connection: sa.Connection, place: sa.Row[*tuple[Any, ...]]) -> dict[str, object]:
    """Fill in the columns that an import would have set on a place's reviews, and list them as that import's rows."""
    columns = ", ".join(("number", "deleted", "copy", *_SIGNED_FIELDS))
    query = f"SELECT {columns} FROM reviews WHERE place_id = :id ORDER BY number"
    changes = [
        {
            "at": number,
            "signature": Review("", "", **dict(zip(_SIGNED_FIELDS, values, strict=True))).signature(),
            "version": number.to_bytes(8),
            "given": msgspec.msgpack.encode({"deleted": False}) if deleted else None,
            "public_id": digest_of(number).hex()[:16] if copy else None,
        }
        for number, deleted, copy, *values in connection.execute(sa.text(query), {"id": place.id})
    ]
    if changes:
        update = "signature = :signature, version = :version, given = :given, public_id = :public_id, points = rating"
        connection.execute(sa.text(f"UPDATE reviews SET {update} WHERE number = :at"), changes)
    return {
        "place_id": place.id,
        "given": msgspec.msgpack.encode({name: getattr(place, name) for name in _PLACE_FIELDS}),
        "date": place.described,
        "source": "" if changes else None,
        "rows": b"".join(
            _ROW.pack(one["version"], at, _DOWN * bool(one["given"])) for at, one in enumerate(changes)
        ),
    }


def _record_imports() -> None:
    """All that a library holds becomes its first import."""
    _add_import_tables()
    connection = op.get_bind()
    places = connection.execute(sa.text(f"SELECT described, {', '.join(_PLACE_FIELDS)} FROM places")).all()
    add_part = sa.text(
        "INSERT INTO import_parts VALUES (:place_id, 1, :place_id, :given, :date, :source, :rows)"
    )
    for place in places:
        connection.execute(add_part, _as_part(connection, place))
    if places:
        made, facts = datetime.now(UTC).isoformat(timespec="seconds"), msgspec.msgpack.encode({})
        first = {"name": "all that was built with release 0.1.0", "made": made, "digest": b"", "facts": facts}
        for statement in (
            "INSERT INTO imports VALUES (1, :made, :name)",
            "INSERT INTO import_files VALUES (1, 1, :name, :digest, 1, :facts)",
            "INSERT INTO settings VALUES ('last import', '1'), ('last turn', '1')",
            "UPDATE photos SET import_number = 1",
        ):
            connection.execute(sa.text(statement), first)
    with op.batch_alter_table("places") as table:
        table.drop_column("described")
    op.create_index("ix_photos_import_number", "photos", ["import_number"])
    op.create_index("ix_reviews_signature", "reviews", ["signature"])
    has_id = sa.text("public_id IS NOT NULL")
    op.create_index(
        "ix_reviews_public", "reviews", ["place_id"], sqlite_where=has_id, postgresql_where=has_id
    )


def _photo_profiles() -> None:
    op.create_table(
        "photo_profiles",
        sa.Column("place_id", Text, primary_key=True),
        sa.Column("position", Text, nullable=False, index=True),
        sa.Column("pending", sa.Boolean(), nullable=False),
        sa.Column("matches", sa.LargeBinary(), nullable=False),
        sa.Column("centre", sa.LargeBinary(), nullable=False),
        sa.Column("suspects", sa.LargeBinary(), nullable=False),
    )
    op.create_index("ix_photo_profiles_pending", "photo_profiles", ["pending", "position"])


def _photo_batches() -> None:
    op.add_column("decisions", sa.Column("batch", sa.Integer()))
    op.create_index("ix_decisions_batch", "decisions", ["batch"])
    op.add_column("gallery", sa.Column("batch", Text))
    op.execute("UPDATE gallery SET batch = id WHERE status = 'stray'")


def _keep_replies_scores_and_links() -> None:
    op.add_column("reviews", sa.Column("is_replied", sa.Boolean()))
    op.add_column("reviews", sa.Column("scores", sa.JSON(none_as_null=True)))
    for name in ("reply", "replied", "url"):
        op.add_column("reviews", sa.Column(name, Text))


def _find_by_need() -> None:
    """The next build fills these, as it lists every place again."""
    for name in ("tallies", "withheld"):
        op.add_column("listings", sa.Column(name, sa.LargeBinary))
    op.create_table(
        "listing_postings",
        sa.Column("key", Text, primary_key=True),
        sa.Column("block", sa.Integer, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sqlite_with_rowid=False,
    )


def _managers_marks() -> None:
    def key(*names: str) -> list[sa.Column[str]]:
        return [sa.Column(name, Text, primary_key=True) for name in ("place_id", *names)]

    op.create_table(
        "fixes", *key("fault"), sa.Column("date", Text, nullable=False), sa.Column("content", sa.LargeBinary)
    )
    op.create_table("handled", *key("source", "review_id"), sa.Column("rows", sa.LargeBinary, nullable=False))
    op.create_table("rivals", *key("rival_id"), sa.Column("position", sa.Integer, nullable=False))
    op.create_index("ix_rivals_rival_id", "rivals", ["rival_id"])


def _take_a_feed() -> None:
    op.create_table(
        "feed_batches",
        sa.Column("number", Serial, primary_key=True),
        sa.Column("state", Text, nullable=False),
        sa.Column("received", Text, nullable=False),
        sa.Column("accepted", sa.Integer(), nullable=False),
        sa.Column("is_photo", sa.Boolean(), nullable=False),
        sa.Column("weight", sa.Integer(), nullable=False),
        sa.Column("key", sa.LargeBinary(), index=True),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        *(sa.Column(name, sa.LargeBinary()) for name in ("details", "content", "picture")),
        sa.Index("ix_feed_batches_queue", "state", "is_photo", "number", "weight"),
    )
    op.create_table(
        "brief_changes",
        sa.Column("place_id", Text, primary_key=True),
        sa.Column("number", sa.BigInteger(), nullable=False, index=True),
    )
    op.execute(
        "INSERT INTO brief_changes SELECT place_id, row_number() OVER (ORDER BY changed, place_id) FROM briefs"
    )
    op.execute("INSERT INTO settings SELECT 'last change', CAST(count(*) AS TEXT) FROM briefs")


def _keep_evidence_apart() -> None:
    for name in ("evidence", "clauses"):
        op.add_column("briefs", sa.Column(name, sa.LargeBinary()))


def _find_bookings() -> None:
    has_one = sa.text("reference IS NOT NULL")
    op.create_index(
        "ix_reviews_reference", "reviews", ["reference"], sqlite_where=has_one, postgresql_where=has_one
    )


def upgrade() -> None:
    _keep_evidence_apart()
    _keep_replies_scores_and_links()
    _moderate_whole_reviews()
    _record_imports()
    _managers_marks()
    _photo_profiles()
    _photo_batches()
    _find_by_need()
    _take_a_feed()
    _find_bookings()
