"""A whole build beside embedding the same sentences in torch, a user's waits, and how a digest grows."""

import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.common import parser, places_rows, report, write_rows
from benchmarks.costs import GIGABYTE, measured, peak_gigabytes, stored_beyond_text, timed
from benchmarks.division import division
from placebrief.analysis.digest import digest
from placebrief.models.hub import READER_BASE
from placebrief.models.reader import prepare_reader
from placebrief.services.materials import load_materials
from placebrief.store.database import Database
from training.files import Row

REVIEWS = 3000
FIRST = 200


def texts_of(rows: list[Row]) -> list[str]:
    return [row[field] for row in rows for field in ("title", "text") if row.get(field)]


def timed_embedding(
    texts: list[str], clock: Callable[[], float] = time.perf_counter, every: int = 1
) -> float:
    """As sentence-transformers does it: sorted by length, in batches of 32, on every core. Loading is not timed.

    With `every`, one batch in so many stands for the others.
    """
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(READER_BASE.repository, revision=READER_BASE.revision)
    model = AutoModel.from_pretrained(READER_BASE.repository, revision=READER_BASE.revision).eval()
    began = clock()
    sentences = sorted(
        (part for text in texts for part in re.split(r"(?<=[.!?])\s*(?=[A-Z])", text)), key=len
    )
    with torch.inference_mode():
        for start in range(32 * (every // 2), len(sentences), 32 * every):
            batch = tokenizer(
                sentences[start : start + 32],
                padding=True,
                truncation=True,
                max_length=128,
                return_tensors="pt",
            )
            (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
    return every * (clock() - began)


def build_speed(data: Path, folder: Path) -> None:
    rows, library = places_rows(data, "opinrank-hotels")[:REVIEWS], folder / "speed.db"
    library.unlink(missing_ok=True)
    run = measured("build", write_rows(rows, folder / "speed.jsonl"), "--library", library)
    baseline = timed_embedding(texts_of(rows))
    note = f"{run.seconds:.1f} s and {baseline:.1f} s"
    report(f"Build of {REVIEWS:,} reviews, times as fast as embedding", baseline / run.seconds, 7, note)
    report("  the largest process's peak memory, GB", run.largest / GIGABYTE, note="at most 1")
    report("  stored KB a review, beyond its text", stored_beyond_text(library) / 1024, note="at most 3")
    division(texts_of(rows), library, run.core_seconds)


def waits(data: Path, folder: Path) -> None:
    """What someone with one export waits for, once the model is downloaded."""
    rows = places_rows(data, "opinrank-hotels")
    place = next(place for place, count in Counter(row["place_id"] for row in rows).items() if count >= FIRST)
    export = write_rows([row for row in rows if row["place_id"] == place][:FIRST], folder / "first.jsonl")
    library = folder / "first.db"
    library.unlink(missing_ok=True)

    def seconds(*arguments: object) -> float:
        command = [sys.executable, *map(str, arguments)]
        return timed(partial(subprocess.run, command, check=True, capture_output=True))[1]

    build = seconds("-m", "placebrief", "build", export, "--library", library)
    show = median(seconds("-m", "placebrief", "show", place, "--library", library) for _ in range(9))
    imports = median(seconds("-c", "import sqlalchemy, typer") for _ in range(9))
    report(f"Seconds to build and show {FIRST} long reviews", build + show, note="at most 10")
    report("Seconds to show a brief, median of nine", show, note="at most 0.5")
    report("  over only importing SQLAlchemy and Typer", show / imports)


def digest_growth(data: Path, folder: Path, count: int) -> None:
    """Reviews of yelp-restaurants and then of zomato-restaurants, real and distinct, as those of one place."""
    rows = [*places_rows(data, "yelp-restaurants"), *places_rows(data, "zomato-restaurants")][:count]
    reviews = write_rows((row | {"place_id": "all"} for row in rows), folder / "one.jsonl")
    measured("build", reviews, "--library", folder / "one.db")
    costs = []
    with closing(Database(folder / "one.db")) as database, database.transaction() as connection:
        materials = load_materials(connection, "all")
        for step in (10, 1):
            some = replace(materials, reviews=materials.reviews[::step])
            costs.append((timed(digest, some)[1], peak_gigabytes(digest, some)))
    (small_time, small_memory), (large_time, large_memory) = costs
    report(
        f"Digest of {count:,} reviews over that of {count // 10:,}: time",
        large_time / small_time,
        note=f"{large_time:.1f} s and {small_time:.1f} s",
    )
    report(
        "  memory allocated at the peak",
        large_memory / small_memory,
        note=f"{large_memory:.2f} GB and {small_memory:.2f} GB",
    )


def main() -> None:
    options = parser(__doc__, ("build", "waits", "digest"))
    options.add_argument("--digested", type=int, default=25_000, help="the reviews of the larger digest")
    options.add_argument(
        "--folder", type=Path, help="keep the digest's library here, so that a rerun reads nothing"
    )
    given = options.parse_args()
    measures = {"build": build_speed, "waits": waits, "digest": partial(digest_growth, count=given.digested)}
    prepare_reader()
    with TemporaryDirectory() as folder:
        for name in given.only:
            measures[name](given.data, given.folder or Path(folder))


if __name__ == "__main__":
    main()
