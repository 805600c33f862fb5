"""Reading the data folder, and the model-labelled files that point into it."""

import argparse
import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from placebrief.records.reviews import TEXT_FIELDS

LABELS = Path(__file__).parent / "labels"
Row = dict[str, Any]

_TOKENISED = [
    (r"\b(\w+) n ?' ?t\b", r"\1n't"),
    (r"(\w) ?(['’]) (s|t|d|m|ll|re|ve)\b", r"\1\2\3"),
    (r"(\w) (['’])(s|t|d|m|ll|re|ve)\b", r"\1\2\3"),
    (r" +([.,!?;:)%])", r"\1"),
    (r"([(¿¡$]) +", r"\1"),
    # The translated sets set their terms off with spaces, which would give the terms away.
    (r"(?<=[\u3000-\u9fff，]) +| +(?=[\u3000-\u9fff，])", ""),
    (r"  +", " "),
]


def data_parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument(
        "--data", type=Path, required=True, help="the folder that docs/training.md describes"
    )
    return options


def untokenised(text: str) -> str:
    for pattern, replacement in _TOKENISED:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def read_rows(path: Path) -> list[Row]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def training_rows(data: Path, name: str) -> list[Row]:
    return read_rows(data / name / ("reviews.jsonl.gz" if name.startswith("places/") else "train.jsonl.gz"))


def dev_rows(data: Path, name: str) -> list[Row]:
    return read_rows(data / name / "dev.jsonl.gz")


@cache
def _texts_by_key(data: Path, name: str) -> dict[str, str]:
    texts = (row.get(field) or "" for row in training_rows(data, name) for field in TEXT_FIELDS)
    return {hashlib.sha256(text.encode()).hexdigest()[:12]: text for text in texts}


def text_of(data: Path, name: str, key: str) -> str:
    return _texts_by_key(data, name)[key]


def labelled_rows(data: Path, path: Path) -> Iterator[Row]:
    """Rows of a label file with their text, which is looked up by its hash: it is not ours to publish."""
    for row in read_rows(path):
        if "text" not in row:
            row["text"] = text_of(data, row["set"], row["key"])[row["start"] : row["end"]]
        yield row


def fingerprints(text: str) -> set[str]:
    """A text and its longer sentences, without the case, spacing and punctuation that differ between sets."""
    whole, *sentences = (
        re.sub(r"\W+", "", part.lower()) for part in (text, *re.split(r"[.!?。！？\n]", text))
    )
    return {whole} | {part for part in sentences if len(part.encode()) >= 30}


@cache
def held_out(data: Path) -> frozenset[str]:
    """The fingerprints of every dev text."""
    rows = [row for path in sorted(data.glob("*/*/dev.jsonl.gz")) for row in read_rows(path)]
    rows += [row for path in LABELS.glob("*-dev.jsonl") for row in labelled_rows(data, path)]
    rows = [part for row in rows for part in ([row] if "text" in row else row.get("sentences", [row]))]
    texts = (text for row in rows for text in row.get("reviews") or [row.get("text") or row["review"]])
    return frozenset().union(*map(fingerprints, texts))


@cache
def held_out_places(data: Path) -> frozenset[str]:
    """The places on which claims are measured, and those kept for reading their briefs."""
    measured = {row["place_id"] for row in dev_rows(data, "claims/place-reviews")}
    return frozenset(measured | set((LABELS / "held-out-places.txt").read_text(encoding="utf-8").split()))
