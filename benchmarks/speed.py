"""A whole build beside embedding the same sentences in torch, and how a digest grows. Needs the train extra."""

import re
import subprocess
import sys
import time
import tracemalloc
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.common import parser, places_rows, report, write_rows
from placebrief.build.materials import load_materials
from placebrief.digest import digest
from placebrief.models.hub import READER_BASE
from placebrief.models.reader import prepare_reader
from placebrief.store.database import Database
from training.files import Row

REVIEWS = 3000
GIGABYTE = 1 << 30


def texts_of(rows: list[Row]) -> list[str]:
    return [row[field] for row in rows for field in ("title", "text") if row.get(field)]


def timed_build(reviews: Path, library: Path) -> tuple[float, int]:
    """The command's seconds, from start to exit, and the most memory that any one of its processes held."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "placebrief", "build", reviews, "--library", library],
        stdout=subprocess.DEVNULL,
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, *(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.2)
    if process.returncode:
        raise SystemExit("The build failed.")
    return time.perf_counter() - began, peak


def timed_embedding(texts: list[str]) -> float:
    """As sentence-transformers does it: sorted by length, in batches of 32, on every core. Loading is not timed."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(READER_BASE.repository, revision=READER_BASE.revision)
    model = AutoModel.from_pretrained(READER_BASE.repository, revision=READER_BASE.revision).eval()
    began = time.perf_counter()
    sentences = sorted(
        (part for text in texts for part in re.split(r"(?<=[.!?])\s*(?=[A-Z])", text)), key=len
    )
    with torch.inference_mode():
        for start in range(0, len(sentences), 32):
            batch = tokenizer(
                sentences[start : start + 32],
                padding=True,
                truncation=True,
                max_length=128,
                return_tensors="pt",
            )
            (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
    return time.perf_counter() - began


def build_speed(data: Path, folder: Path) -> None:
    rows = places_rows(data, "opinrank-hotels")[:REVIEWS]
    (folder / "speed.db").unlink(missing_ok=True)
    seconds, peak = timed_build(write_rows(rows, folder / "speed.jsonl"), folder / "speed.db")
    baseline = timed_embedding(texts_of(rows))
    report(
        f"Build of {REVIEWS:,} reviews, times as fast as embedding",
        baseline / seconds,
        3,
        f"{seconds:.0f} s and {baseline:.0f} s",
    )
    report("  the largest process's peak memory, GB", peak / GIGABYTE, note="at most 1")
    extra = (folder / "speed.db").stat().st_size - sum(len(text.encode()) for text in texts_of(rows))
    report("  stored KB a review, beyond its text", extra / REVIEWS / 1024, note="at most 3")


def digest_growth(data: Path, folder: Path) -> None:
    """All of yelp-restaurants and some of zomato-restaurants, real and distinct, as the reviews of one place."""
    rows = [*places_rows(data, "yelp-restaurants"), *places_rows(data, "zomato-restaurants")][:25_000]
    timed_build(
        write_rows((row | {"place_id": "all"} for row in rows), folder / "one.jsonl"), folder / "one.db"
    )
    measured = []
    with closing(Database(folder / "one.db")) as database, database.transaction() as connection:
        materials = load_materials(connection, "all")
        for step in (10, 1):
            some = replace(materials, reviews=materials.reviews[::step])
            began = time.perf_counter()
            digest(some)
            seconds = time.perf_counter() - began
            tracemalloc.start()
            digest(some)
            measured.append((seconds, tracemalloc.get_traced_memory()[1] / GIGABYTE))
            tracemalloc.stop()
    (small_time, small_memory), (large_time, large_memory) = measured
    report(
        "Digest of 25,000 reviews over that of 2,500: time",
        large_time / small_time,
        note=f"{large_time:.1f} s and {small_time:.1f} s",
    )
    report(
        "  memory allocated at the peak",
        large_memory / small_memory,
        note=f"{large_memory:.2f} GB and {small_memory:.2f} GB",
    )


def main() -> None:
    measures = {"build": build_speed, "digest": digest_growth}
    options = parser(__doc__)
    options.add_argument("--only", choices=measures, nargs="+", default=list(measures))
    options.add_argument(
        "--folder", type=Path, help="keep the digest's library here, so that a rerun reads nothing"
    )
    given = options.parse_args()
    prepare_reader()
    with TemporaryDirectory() as folder:
        for name in given.only:
            measures[name](given.data, given.folder or Path(folder))


if __name__ == "__main__":
    main()
