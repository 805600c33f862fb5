"""The current schema. Every change to it needs a migration."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    text,
)

from placebrief.store.columns import Serial, Text

REVISIONS = ("0001", "0002")
VERSION_TABLE = "placebrief_version"

metadata = MetaData()
_HAS_PUBLIC_ID = text("public_id IS NOT NULL")
_HAS_REFERENCE = text("reference IS NOT NULL")

places = Table(
    "places",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("city", Text),
    Column("postal_code", Text),
    Column("category", Text),
    Column("platform_id", Text, index=True),
    # Whether the user gave the name, which no import then changes.
    Column("named", Boolean, nullable=False),
    Column("address", Text),
    Column("position", Text),
    Column("folded_name", Text, nullable=False, index=True),
    Column("search_text", Text, nullable=False),
    # A key of `domains`, where the user has chosen one.
    Column("domain", Text),
    Column("stale", Boolean, nullable=False, index=True),
)

reviews = Table(
    "reviews",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("place_id", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("content", LargeBinary, index=True),
    Column("rating", Float),
    Column("date", Text),
    Column("account", Text),
    Column("author", Text),
    Column("edited", Text),
    Column("fingerprint", Text, nullable=False, index=True),
    Column("copy", Integer, nullable=False),
    Column("deleted", Boolean, nullable=False),
    Column("language", Text),
    Column("trip_type", Text),
    Column("room_type", Text),
    Column("country", Text),
    Column("title", Text),
    Column("text", Text),
    Column("liked", Text),
    Column("disliked", Text),
    Column("points", Float),
    Column("reference", Text),
    Column("public_id", Text),
    Column("is_replied", Boolean),
    Column("reply", Text),
    Column("replied", Text),
    Column("scores", JSON(none_as_null=True)),
    Column("url", Text),
    Column("signature", LargeBinary, index=True),
    # The key of the review's current version, and the fields in which that version differs from this row.
    Column("version", LargeBinary),
    Column("given", LargeBinary),
    Index("ix_reviews_identity", "place_id", "id", "source", unique=True),
    Index("ix_reviews_public", "place_id", sqlite_where=_HAS_PUBLIC_ID, postgresql_where=_HAS_PUBLIC_ID),
    Index("ix_reviews_reference", "reference", sqlite_where=_HAS_REFERENCE, postgresql_where=_HAS_REFERENCE),
)

# Versions of reviews that an import gave but that are not current. Undoing an import may bring one back.
other_versions = Table(
    "other_versions",
    metadata,
    Column("place_id", Text, primary_key=True),
    Column("version", LargeBinary, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

imports = Table(
    "imports",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("made", Text, nullable=False),
    Column("name", Text, nullable=False),
)

import_files = Table(
    "import_files",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("import_number", Integer, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("digest", LargeBinary, nullable=False, index=True),
    Column("turn", Integer, nullable=False),
    Column("facts", LargeBinary, nullable=False),
)

import_parts = Table(
    "import_parts",
    metadata,
    Column("place_id", Text, primary_key=True),
    Column("file", Integer, primary_key=True, index=True),
    Column("origin", Text, primary_key=True),
    Column("given", LargeBinary, nullable=False),
    Column("date", Text, nullable=False),
    Column("source", Text),
    Column("rows", LargeBinary, nullable=False),
)

feed_batches = Table(
    "feed_batches",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("state", Text, nullable=False),
    Column("received", Text, nullable=False),
    Column("accepted", Integer, nullable=False),
    Column("is_photo", Boolean, nullable=False),
    # How much the batch counts toward the queue's limit.
    Column("weight", Integer, nullable=False),
    # The hash of the idempotency key, by which a retry is recognised, and the hash of the posted content.
    Column("key", LargeBinary, index=True),
    Column("digest", LargeBinary, nullable=False),
    Column("details", LargeBinary),
    # Only while it is queued: its rows as they were read, and a photo's bytes.
    Column("content", LargeBinary),
    Column("picture", LargeBinary),
    Index("ix_feed_batches_queue", "state", "is_photo", "number", "weight"),
)

# When each place's brief last changed or was removed, as a sequence number that only rises.
brief_changes = Table(
    "brief_changes",
    metadata,
    Column("place_id", Text, primary_key=True),
    Column("number", BigInteger, nullable=False, index=True),
)

aliases = Table(
    "aliases",
    metadata,
    Column("origin", Text, primary_key=True),
    Column("place_id", Text, index=True),
    Column("prefix", Text, nullable=False),
    Column("is_file_name", Boolean, nullable=False),
    # Whether an import made it, so that it goes when the last such import is undone.
    Column("is_imported", Boolean),
)

# Forgotten things, as hashes only. `scope` is empty for the whole library, or else the hash of a place's id.
tombstones = Table(
    "tombstones",
    metadata,
    Column("scope", LargeBinary, primary_key=True),
    Column("key", LargeBinary, primary_key=True),
)

readings = Table(
    "readings",
    metadata,
    Column("content", LargeBinary, primary_key=True),
    Column("model", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

photos = Table(
    "photos",
    metadata,
    Column("place_id", Text, primary_key=True),
    Column("file", Text, primary_key=True),
    Column("uploader", Text),
    Column("path", Text, nullable=False, index=True),
    Column("import_number", Integer, index=True),
    Column("content", LargeBinary, nullable=False, index=True),
    Column("deleted", Boolean, nullable=False),
)

looks = Table(
    "looks",
    metadata,
    Column("content", LargeBinary, primary_key=True),
    Column("model", Text, nullable=False),
    # Either why the photo cannot be read, or its embedding and thumbnail.
    Column("fault", Text),
    Column("data", LargeBinary),
    Column("thumbnail", LargeBinary),
)

# Each place's photo profile, and the results of comparing it with other places'. Derived from the briefs.
photo_profiles = Table(
    "photo_profiles",
    metadata,
    Column("place_id", Text, primary_key=True),
    Column("position", Text, nullable=False, index=True),
    Column("pending", Boolean, nullable=False),
    Column("matches", LargeBinary, nullable=False),
    Column("centre", LargeBinary, nullable=False),
    Column("suspects", LargeBinary, nullable=False),
    Index("ix_photo_profiles_pending", "pending", "position"),
)

# The key is the hash of a review's or photo's content, or a place's id.
failures = Table(
    "failures",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", LargeBinary, primary_key=True),
    Column("place_id", Text),
    Column("reason", Text, nullable=False),
)

domains = Table(
    "domains",
    metadata,
    Column("key", Text, primary_key=True),
    Column("definition", Text, nullable=False),
    Column("learned", Text, nullable=False),
)

phrase_vectors = Table(
    "phrase_vectors",
    metadata,
    Column("model", Text, primary_key=True),
    Column("phrase", Text, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
)

briefs = Table(
    "briefs",
    metadata,
    Column("place_id", Text, primary_key=True),
    Column("domain", Text, nullable=False),
    Column("review_count", Integer, nullable=False),
    Column("photo_count", Integer, nullable=False),
    Column("rating", Float),
    Column("score", Float, nullable=False),
    # When a build last gave a different brief, or a moderator changed it, in UTC.
    Column("changed", Text, nullable=False, index=True),
    # Its outline, its spans and review ids, and the table of its clauses. See `packing`.
    Column("data", LargeBinary, nullable=False),
    Column("evidence", LargeBinary),
    Column("clauses", LargeBinary),
)

aspect_ranks = Table(
    "aspect_ranks",
    metadata,
    Column("place_id", Text, primary_key=True),
    Column("aspect", Text, primary_key=True),
    Column("low", Float, nullable=False),
    Column("score", Float, nullable=False),
    Column("positive", Integer, nullable=False),
    Column("negative", Integer, nullable=False),
    Index("ix_aspect_ranks_order", "aspect", "low", "place_id"),
)

decisions = Table(
    "decisions",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("made", Text, nullable=False),
    Column("place_id", Text, nullable=False, index=True),
    Column("subject", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("content", LargeBinary, index=True),
    Column("topic", Text),
    Column("label", Text),
    Column("value", Text),
    # The place that a photo is moved to.
    Column("target", Text, index=True),
    Column("grounds", LargeBinary, nullable=False),
    # Shared by the rows of one decision on several photos.
    Column("batch", Integer, index=True),
    # A number is never used again, so that a second click on Undo cannot undo something else.
    sqlite_autoincrement=True,
)

# Sessions that a moderator has signed out of, until their cookies expire. In seconds since 1970.
ended_sessions = Table(
    "ended_sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("expires", BigInteger, nullable=False),
)

# A manager's marks. `fault` is a claim's id. For a fault in guests' words, it holds a hash and not the words.
fixes = Table(
    "fixes",
    metadata,
    Column("place_id", Text, primary_key=True),
    Column("fault", Text, primary_key=True),
    Column("date", Text, nullable=False),
    # For a discovered point, the content hash of the review whose words identify it.
    Column("content", LargeBinary),
)

handled = Table(
    "handled",
    metadata,
    Column("place_id", Text, primary_key=True),
    Column("source", Text, primary_key=True),
    Column("review_id", Text, primary_key=True),
    Column("rows", LargeBinary, nullable=False),
)

rivals = Table(
    "rivals",
    metadata,
    Column("place_id", Text, primary_key=True),
    Column("rival_id", Text, primary_key=True, index=True),
    Column("position", Integer, nullable=False),
)

# The next six tables are derived from the briefs and the decisions, and are written whenever either changes.
gallery = Table(
    "gallery",
    metadata,
    Column("id", Text, primary_key=True),
    Column("place_id", Text, nullable=False, index=True),
    Column("content", LargeBinary, nullable=False),
    Column("status", Text, nullable=False),
    Column("stray_score", Float),
    # Shared by the strays of one place that came together.
    Column("batch", Text),
    Index("ix_gallery_queue", "status", "stray_score"),
)

open_reports = Table(
    "open_reports",
    metadata,
    Column("place_id", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("review_id", Text, primary_key=True),
    Column("date", Text, nullable=False, index=True),
    Column("content", LargeBinary, index=True),
)

listings = Table(
    "listings",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("place_id", Text, nullable=False, index=True, unique=True),
    Column("name", Text, nullable=False, index=True),
    Column("words", Text, nullable=False),
    Column("review_count", Integer, nullable=False),
    Column("standing", Integer, nullable=False),
    Column("facets", LargeBinary, nullable=False),
    Column("card", LargeBinary, nullable=False),
    # Its value under each key of `listing_postings`. Null until a build has listed the place.
    Column("tallies", LargeBinary),
    # Which reviews the gate withheld when the place was listed. It is used only while the decisions are the same.
    Column("withheld", LargeBinary),
    Index("ix_listings_order", "review_count", "place_id"),
)

listing_grams = Table(
    "listing_grams",
    metadata,
    Column("gram", Text, primary_key=True),
    Column("standing", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    sqlite_with_rowid=False,
)

listing_postings = Table(
    "listing_postings",
    metadata,
    Column("key", Text, primary_key=True),
    Column("block", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)

# How many listings have each gram, word, city and aspect.
listing_counts = Table(
    "listing_counts",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("places", Integer, nullable=False),
    sqlite_with_rowid=False,
)

# What places are compared by. Whole numbers, so that the order of updates cannot matter.
tallies = Table(
    "tallies",
    metadata,
    Column("key", Text, primary_key=True),
    Column("places", Integer, nullable=False),
    Column("total", BigInteger, nullable=False),
)

settings = Table(
    "settings",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
