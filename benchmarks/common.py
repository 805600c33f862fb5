"""What the text benchmarks share: their options, their input, and printing a figure beside its floor."""

import argparse
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from placebrief import Brief, Library
from training.files import Row, read_rows

DATA = Path(__file__).parent / "data"


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument(
        "--data", type=Path, required=True, help="the folder with absa/, places/ and the rest"
    )
    return options


def report(name: str, value: float, floor: float | None = None, note: str = "") -> None:
    verdict = "" if floor is None else f"floor {floor:g}{'' if value >= floor else ', MISSED'}"
    print(f"{name:<58} {value:7.3f}  {'; '.join(filter(None, (verdict, note)))}", flush=True)


def write_rows(rows: Iterable[Row], path: Path) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def places_rows(data: Path, name: str) -> list[Row]:
    return read_rows(data / "places" / name / "reviews.jsonl.gz")


@contextmanager
def library_with(rows: Iterable[Row], location: Path | None = None) -> Iterator[Library]:
    """Build these reviews into a library, as a user would. By default it is a new one."""
    with TemporaryDirectory() as folder, Library(location or Path(folder, "library.db")) as library:
        library.build([write_rows(rows, Path(folder, "reviews.jsonl"))], workers=None)
        yield library


def briefs_of(rows: Iterable[Row]) -> dict[str, Brief]:
    with library_with(rows) as library:
        return {brief.place.id: brief for brief in library.briefs()}
