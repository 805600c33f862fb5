"""Numbers, dates and quotes as the pages write them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from placebrief.analysis.moderation.contacts import MASK
from placebrief.records.management import Choice
from placebrief.records.photos import BriefPhoto
from placebrief.records.views import Passage
from placebrief.text.languages import language_name
from placebrief.text.words import capitalised

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_KINDS = {"indoor": "inside", "outdoor": "outside"}
CONTEXT = 110
"""An excerpt keeps about this many characters on each side of the marked words."""
WHOLE_UP_TO = 520
_MASKED = re.compile(f"{MASK}{{3,}}")


def explain_masks(value: object) -> object:
    """Every text on a page passes here, so that no row of dots stands without its reason. Markup already has."""
    return _MASKED.sub("[contact removed]", value) if type(value) is str and MASK in value else value


@lru_cache(4096)
def spoken_date(date: str | None) -> str:
    """A year, a quarter, a month or a day."""
    year, month, day = [*(date or "").split("-"), "", ""][:3]
    return " ".join(
        filter(None, (day.lstrip("0"), _MONTHS[int(month) - 1] if month.isdigit() else month, year))
    )


def clipped(text: str) -> str:
    """Some quotes end a sentence and some do not. Without the full stop they all look alike."""
    return capitalised(text if text.endswith("..") else text.rstrip(".。"))


def heading(name: str) -> str:
    """An aspect, scene or domain."""
    return "Wi-Fi" if name == "wifi" else capitalised(name.replace("_", " "))


def choice(option: Choice, field: str) -> str:
    """One of the values that the inbox can be filtered by."""
    label = language_name(option.value) if field == "language" else capitalised(option.label)
    return f"{label} ({option.reviews:,})"


def by_scene(photos: Sequence[BriefPhoto]) -> list[tuple[str, list[BriefPhoto]]]:
    groups = defaultdict(list)
    for photo in photos:
        groups[photo.scene or _KINDS.get(photo.kind, photo.kind)].append(photo)
    return sorted(groups.items(), key=lambda group: (group[0] in ("people", "other"), -len(group[1])))


class Piece(NamedTuple):
    text: str
    mark: str | None


def pieces(passage: Passage) -> Iterator[Piece]:
    """The whole text, cut at its marks."""
    done = 0
    for mark in passage.marks:
        yield Piece(passage.text[done : mark.start], None)
        yield Piece(passage.text[mark.start : mark.end], mark.side or "plain")
        done = mark.end
    yield Piece(passage.text[done:], None)


def _start_of(text: str) -> str:
    cut = text.find(" ", CONTEXT, CONTEXT + 25)
    return text[: CONTEXT if cut < 0 else cut]


def excerpt(passage: Passage) -> list[Piece]:
    """The marked words, and a little on either side."""
    whole = list(pieces(passage))
    if len(passage.text) <= WHOLE_UP_TO:
        return whole
    short = []
    for at, piece in enumerate(whole):
        after = _start_of(piece.text) if at or not passage.marks else ""
        before = _start_of(piece.text[::-1])[::-1] if at < len(whole) - 1 else ""
        is_kept = piece.mark or len(after) + len(before) + 30 >= len(piece.text)
        short.append(piece if is_kept else Piece(" ".join(filter(None, (after, "…", before))), None))
    return short
