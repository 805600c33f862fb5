"""Makes the sample library of the current schema, and notes what it holds. Run it once for each new migration."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from placebrief import Library
from placebrief.store.tables import REVISIONS

DOMAIN = """
[aspects.room]
examples = ["room", "bed"]
scene = "room"
[aspects.staff]
examples = ["staff"]
[scenes.room]
prompts = ["a photo of a bedroom"]
"""
TEXTS = [
    "The room was tiny. The staff were very friendly.",
    "Our room was far too small. Friendly and helpful staff.",
    "We found bed bugs in the bed and woke up covered in bites.",
    "房间很干净。",
    "This one is taken down.",
    "This one is forgotten.",
]
ROWS = [
    {
        "place_id": "tern",
        "place_name": "Tern Inn",
        "city": "Leith",
        "review_id": f"r{at}",
        "author_id": f"guest{at}",
    }
    | {
        "date": f"2026-0{at + 1}-15",
        "rating": 1 + at % 5,
        "trip_type": "family",
        "text": text,
        "deleted": at == 4,
    }
    for at, text in enumerate(TEXTS)
] + [{"place_id": "annex", "review_id": "a1", "liked": "Quiet garden", "disliked": "No lift"}]


def holdings(library):
    return {
        "briefs": [brief.to_dict() for brief in library.briefs()],
        "reviews": [vars(review) for review in library.reviews("tern")],
        "decisions": library.moderation.decisions().to_dict(),
        "thumbnail": library.thumbnail("tern", "tern/red.jpg").hex(),
    }


def make(folder):
    (folder / "reviews.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    (folder / "inn.toml").write_text(DOMAIN)
    (folder / "photos/tern").mkdir(parents=True)
    Image.new("RGB", (320, 240), "red").save(folder / "photos/tern/red.jpg")
    with Library(folder / "library.db") as library:
        library.build(folder / "reviews.jsonl", photos=folder / "photos", domain=folder / "inn.toml")
        library.merge("tern", "annex", name="Tern House")
        library.forget("review", "r5")
        library.moderation.decide_alert("tern", "pests", "r2", "confirm")
        library.moderation.decide_point(
            "tern", "cons", library.brief("tern").cons[0].label, "relabel", "Snug rooms"
        )
        held = holdings(library)
    with closing(sqlite3.connect(folder / "library.db")) as connection:
        connection.executescript("UPDATE photos SET path = '/photos/' || file; VACUUM")
    stem = Path(__file__).with_name(REVISIONS[-1])
    stem.with_suffix(".db.gz").write_bytes(gzip.compress((folder / "library.db").read_bytes(), mtime=0))
    stem.with_suffix(".json").write_text(json.dumps(held, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        make(Path(name))
