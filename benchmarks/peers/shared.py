"""What the comparisons share."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.common import places_rows
from training.files import Row

if TYPE_CHECKING:
    from nltk.tokenize.punkt import PunktTokenizer

OURS = "placebrief"


def print_row(name: str, cells: Iterable[object]) -> None:
    shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"{name:<62}" + "".join(f"{cell:>16}" for cell in shown), flush=True)


def print_times(seconds: dict[str, float]) -> None:
    print_row("Seconds", (f"{value:.2f}" for value in seconds.values()))
    print_row("  over placebrief's", (value / seconds[OURS] for value in seconds.values()))


def by_place(data: Path, name: str) -> dict[str, list[Row]]:
    """Each place's reviews, with nothing but their text, which is all that the alternatives can use."""
    places = defaultdict(list)
    for row in places_rows(data, name):
        if row.get("text"):
            places[row["place_id"]].append({key: row[key] for key in ("review_id", "place_id", "text")})
    return places


@cache
def punkt() -> "PunktTokenizer":
    import nltk

    try:
        nltk.data.find("tokenizers/punkt_tab/english")
    except LookupError:
        nltk.download("punkt_tab", quiet=True, raise_on_error=True)
    return nltk.tokenize.PunktTokenizer("english")
