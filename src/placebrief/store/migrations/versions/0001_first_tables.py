"""The first tables."""

import sqlalchemy as sa
from alembic import op

from placebrief.store.columns import Serial, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "aliases",
        sa.Column("origin", Text, nullable=False),
        sa.Column("place_id", Text, nullable=True),
        sa.Column("prefix", Text, nullable=False),
        sa.Column("is_file_name", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("origin"),
    )
    op.create_index(op.f("ix_aliases_place_id"), "aliases", ["place_id"], unique=False)
    op.create_table(
        "aspect_ranks",
        sa.Column("place_id", Text, nullable=False),
        sa.Column("aspect", Text, nullable=False),
        sa.Column("low", sa.Float(), nullable=False),
        sa.Column("score", sa.Float(), nullable=False),
        sa.Column("positive", sa.Integer(), nullable=False),
        sa.Column("negative", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("place_id", "aspect"),
    )
    op.create_index("ix_aspect_ranks_order", "aspect_ranks", ["aspect", "low", "place_id"], unique=False)
    op.create_table(
        "briefs",
        sa.Column("place_id", Text, nullable=False),
        sa.Column("domain", Text, nullable=False),
        sa.Column("review_count", sa.Integer(), nullable=False),
        sa.Column("photo_count", sa.Integer(), nullable=False),
        sa.Column("rating", sa.Float(), nullable=True),
        sa.Column("score", sa.Float(), nullable=False),
        sa.Column("changed", Text, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("place_id"),
    )
    op.create_index("ix_briefs_changed", "briefs", ["changed"], unique=False)
    op.create_table(
        "decisions",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("made", Text, nullable=False),
        sa.Column("place_id", Text, nullable=False),
        sa.Column("subject", Text, nullable=False),
        sa.Column("action", Text, nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=True),
        sa.Column("topic", Text, nullable=True),
        sa.Column("label", Text, nullable=True),
        sa.Column("value", Text, nullable=True),
        sa.Column("target", Text, nullable=True),
        sa.Column("grounds", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_decisions_place_id", "decisions", ["place_id"], unique=False)
    op.create_index("ix_decisions_target", "decisions", ["target"], unique=False)
    op.create_table(
        "domains",
        sa.Column("key", Text, nullable=False),
        sa.Column("definition", Text, nullable=False),
        sa.Column("learned", Text, nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "failures",
        sa.Column("kind", Text, nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("place_id", Text, nullable=True),
        sa.Column("reason", Text, nullable=False),
        sa.PrimaryKeyConstraint("kind", "key"),
    )
    op.create_table(
        "gallery",
        sa.Column("id", Text, nullable=False),
        sa.Column("place_id", Text, nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("status", Text, nullable=False),
        sa.Column("stray_score", sa.Float(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_gallery_place_id", "gallery", ["place_id"], unique=False)
    op.create_index("ix_gallery_queue", "gallery", ["status", "stray_score"], unique=False)
    op.create_table(
        "listing_counts",
        sa.Column("kind", Text, nullable=False),
        sa.Column("key", Text, nullable=False),
        sa.Column("places", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "key"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "listing_grams",
        sa.Column("gram", Text, nullable=False),
        sa.Column("standing", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("gram", "standing", "number"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "listings",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("place_id", Text, nullable=False),
        sa.Column("name", Text, nullable=False),
        sa.Column("words", Text, nullable=False),
        sa.Column("review_count", sa.Integer(), nullable=False),
        sa.Column("standing", sa.Integer(), nullable=False),
        sa.Column("facets", sa.LargeBinary(), nullable=False),
        sa.Column("card", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("ix_listings_name", "listings", ["name"], unique=False)
    op.create_index("ix_listings_order", "listings", ["review_count", "place_id"], unique=False)
    op.create_index("ix_listings_place_id", "listings", ["place_id"], unique=True)
    op.create_table(
        "looks",
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("model", Text, nullable=False),
        sa.Column("fault", Text, nullable=True),
        sa.Column("data", sa.LargeBinary(), nullable=True),
        sa.Column("thumbnail", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("content"),
    )
    op.create_table(
        "open_reports",
        sa.Column("place_id", Text, nullable=False),
        sa.Column("kind", Text, nullable=False),
        sa.Column("review_id", Text, nullable=False),
        sa.Column("date", Text, nullable=False),
        sa.PrimaryKeyConstraint("place_id", "kind", "review_id"),
    )
    op.create_index("ix_open_reports_date", "open_reports", ["date"], unique=False)
    op.create_table(
        "photos",
        sa.Column("place_id", Text, nullable=False),
        sa.Column("file", Text, nullable=False),
        sa.Column("uploader", Text, nullable=True),
        sa.Column("path", Text, nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("place_id", "file"),
    )
    op.create_index(op.f("ix_photos_content"), "photos", ["content"], unique=False)
    op.create_index("ix_photos_path", "photos", ["path"], unique=False)
    op.create_table(
        "phrase_vectors",
        sa.Column("model", Text, nullable=False),
        sa.Column("phrase", Text, nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("model", "phrase"),
    )
    op.create_table(
        "places",
        sa.Column("id", Text, nullable=False),
        sa.Column("name", Text, nullable=False),
        sa.Column("city", Text, nullable=True),
        sa.Column("postal_code", Text, nullable=True),
        sa.Column("category", Text, nullable=True),
        sa.Column("platform_id", Text, nullable=True),
        sa.Column("named", sa.Boolean(), nullable=False),
        sa.Column("described", Text, nullable=False),
        sa.Column("folded_name", Text, nullable=False),
        sa.Column("search_text", Text, nullable=False),
        sa.Column("domain", Text, nullable=True),
        sa.Column("stale", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_places_folded_name"), "places", ["folded_name"], unique=False)
    op.create_index(op.f("ix_places_platform_id"), "places", ["platform_id"], unique=False)
    op.create_index(op.f("ix_places_stale"), "places", ["stale"], unique=False)
    op.create_table(
        "readings",
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("model", Text, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("content"),
    )
    op.create_table(
        "reviews",
        sa.Column("number", Serial, nullable=False),
        sa.Column("place_id", Text, nullable=False),
        sa.Column("source", Text, nullable=False),
        sa.Column("id", Text, nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=True),
        sa.Column("rating", sa.Float(), nullable=True),
        sa.Column("date", Text, nullable=True),
        sa.Column("account", Text, nullable=True),
        sa.Column("author", Text, nullable=True),
        sa.Column("edited", Text, nullable=True),
        sa.Column("fingerprint", Text, nullable=False),
        sa.Column("copy", sa.Integer(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("language", Text, nullable=True),
        sa.Column("trip_type", Text, nullable=True),
        sa.Column("room_type", Text, nullable=True),
        sa.Column("country", Text, nullable=True),
        sa.Column("title", Text, nullable=True),
        sa.Column("text", Text, nullable=True),
        sa.Column("liked", Text, nullable=True),
        sa.Column("disliked", Text, nullable=True),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index(op.f("ix_reviews_content"), "reviews", ["content"], unique=False)
    op.create_index("ix_reviews_fingerprint", "reviews", ["fingerprint"], unique=False)
    op.create_index("ix_reviews_identity", "reviews", ["place_id", "id", "source"], unique=True)
    op.create_table(
        "settings",
        sa.Column("key", Text, nullable=False),
        sa.Column("value", Text, nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "tallies",
        sa.Column("key", Text, nullable=False),
        sa.Column("places", sa.Integer(), nullable=False),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "tombstones",
        sa.Column("scope", sa.LargeBinary(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("scope", "key"),
    )
