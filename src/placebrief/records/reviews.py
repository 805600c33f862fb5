"""What people upload: places, reviews and photos."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Self

from placebrief.text.placeholders import is_placeholder
from placebrief.text.words import CHANCE_WORDS, length_in_words, squashed

if TYPE_CHECKING:
    from placebrief.records.readings import Reading

TEXT_FIELDS = ("title", "text", "liked", "disliked")
SIGNATURE_WORDS = 4
"""A text of fewer words than this can turn up at any two places, and so does not identify a review."""

_WORDS_COUNTED = CHANCE_WORDS + 3
_BEYOND_ASCII = re.compile("[\x80-\u2e7f]")


def digest_of(*parts: object) -> bytes:
    """A short, stable hash of plain values."""
    return hashlib.sha256(json.dumps(parts).encode()).digest()[:16]


def parts_of(title: str | None, text: str | None, liked: str | None, disliked: str | None) -> dict[str, str]:
    """The fields to read: no placeholder, and no text that only joins the liked and disliked boxes."""
    if not (title or text or liked or disliked):
        return {}
    if text and (liked or disliked):
        first, second = squashed(liked or ""), squashed(disliked or "")
        if squashed(text) in (first + second, second + first):
            text = None
    fields = zip(TEXT_FIELDS, (title, text, liked, disliked), strict=True)
    return {name: value for name, value in fields if value and not is_placeholder(value, name)}


def fingerprint(person: str | None, date: str | None, parts: Mapping[str, str], rating: float | None) -> str:
    """Libraries recognise forgotten reviews by this hash, so the way that it is computed must never change."""
    words = " ".join("\0".join(f"{field}:{text.strip()}" for field, text in parts.items()).split())
    known = f"{person}\0{date}\0{rating}\0{unicodedata.normalize('NFC', words)}"
    return hashlib.sha256(known.encode()).hexdigest()[:16]


def out_of_five(points: float, scale: float) -> float:
    """A rating as it is stored. Fingerprints hold it, so its rounding never changes."""
    return max(1.0, round(points * 5 / scale, 3))


def bare_words(text: str) -> str:
    """A text's letters and digits. Latin text loses those that a wrong encoding would change."""
    letters = squashed(unicodedata.normalize("NFC", text))
    if not letters.isascii() and len(plain := _BEYOND_ASCII.sub("", letters)) >= 0.7 * len(letters):
        return plain
    return letters


@lru_cache(2048)  # a review is measured several times as it is merged
def _length(opening: str) -> float:
    return length_in_words(" ".join(opening.split(None, _WORDS_COUNTED)[:_WORDS_COUNTED]))


def unordered_date(date: str | None) -> tuple[str, ...]:
    """A form of a date that is the same if its day and month are swapped."""
    year, *rest = (date or "").split("-")
    return year, *sorted(rest)


@dataclass(frozen=True)
class Place:
    id: str
    name: str
    city: str | None = None
    postal_code: str | None = None
    category: str | None = None
    platform_id: str | None = None
    """The id without its platform's prefix, if it has one."""
    address: str | None = None
    position: str | None = None
    """Latitude and longitude, a space apart. Like the address, it only tells namesakes apart."""


@dataclass(frozen=True)
class Review:
    place_id: str
    id: str
    source: str = ""
    title: str | None = None
    text: str | None = None
    liked: str | None = None
    disliked: str | None = None
    rating: float | None = None
    """From 1 to 5, whatever the source's scale."""
    date: str | None = None
    """YYYY-MM-DD, or YYYY-MM where the source gives only the month."""
    account: str | None = None
    """A hash of the author's account. A name alone is not used, since many people share one."""
    language: str | None = None
    trip_type: str | None = None
    room_type: str | None = None
    country: str | None = None
    """The guest's."""
    author: str | None = None
    """A hash of the author's name."""
    edited: str | None = None
    """The day of the last edit, where the source gives one."""
    fingerprint: str = ""
    """A hash of the author, date, words and rating, as they were read."""
    copy: int = 0
    """0 if the file gave the id. For a generated id it is 1, or 2 and up for further reviews that would share it."""

    deleted: bool = False
    """Taken down: the library keeps it, and nothing shows or counts it."""
    points: float | None = None
    """The rating as the file gives it."""
    reference: str | None = None
    """A hash of the booking's number, by which an edit is known."""
    public_id: str | None = None
    """What visitors are given for an id that release 0.1.0 made from the author's name."""

    # For the place's managers. A reply or a link may name the author, so visitors get none of these.
    is_replied: bool | None = None
    """None where the source does not say."""
    reply: str | None = None
    replied: str | None = None
    """The date of the reply."""
    scores: tuple[tuple[str, float], ...] | None = None
    """The site's sub-scores, each under its own name, from 1 to 5."""
    url: str | None = None

    def __post_init__(self) -> None:
        if self.scores and not isinstance(self.scores, tuple):  # JSON and MessagePack give lists
            object.__setattr__(self, "scores", tuple(map(tuple, self.scores)))
        if self.reply or self.replied:
            object.__setattr__(self, "is_replied", True)

    @classmethod
    def of_values(cls, values: Iterable[object]) -> Self:
        """From every field in order, as a library stores them. It takes a third of the time of a call."""
        review = object.__new__(cls)
        vars(review).update(zip(cls.__dataclass_fields__, values, strict=True))
        review.__post_init__()
        return review

    def without_managers_fields(self) -> "Review":
        if self.is_replied is None and not (self.scores or self.url):
            return self
        return replace(self, is_replied=None, reply=None, replied=None, scores=None, url=None)

    def parts(self) -> dict[str, str]:
        return parts_of(self.title, self.text, self.liked, self.disliked)

    def body(self) -> str:
        """Its text without the title, unless that is all it has. Sites differ in whether they ask for a title."""
        parts = self.parts()
        return " ".join(text for field, text in parts.items() if field != "title") or parts.get("title", "")

    def length(self) -> float:
        """The body's length in words. Counting stops early in a long one."""
        return _length(self.body()[:300])

    def words(self) -> bytes:
        """A hash of the body that outlasts changes of case, punctuation and encoding."""
        return hashlib.sha256(bare_words(self.body()).encode()).digest()[:8]

    def signature(self) -> bytes | None:
        """A key by which to find the same review in another file. None if it is too plain to be told from others."""
        if self.length() >= SIGNATURE_WORDS:
            return self.words()
        return bytes.fromhex(self.fingerprint) if self.is_distinctive() else None

    def made_id(self) -> str:
        """An id for a review that has none. It gives away no author, and no option of a build changes it."""
        more = "" if self.is_long() else f"{unordered_date(self.date)} {self.points}"
        return hashlib.sha256(self.words() + more.encode()).hexdigest()[:16]

    def is_long(self) -> bool:
        """Whether its words are too many for two guests to write by chance."""
        return self.length() >= CHANCE_WORDS

    def may_repeat(self) -> bool:
        """Whether it is short and anonymous, so that an equal row in the same file is another guest's review."""
        return not (self.account or self.author or self.is_long())

    def is_distinctive(self) -> bool:
        """Whether an equal review, even at a place of another name, can only be this one."""
        return self.is_long() or bool((self.account or self.author) and self.date and self.parts())

    def content(self) -> bytes | None:
        """The key of this review's reading, shared by all reviews with the same words."""
        parts = self.parts()
        return digest_of(parts) if parts else None


@dataclass(frozen=True)
class ReadReview:
    review: Review
    readings: dict[str, "Reading"]
    """By field."""

    def alert_kinds(self) -> set[str]:
        """What it reports, whether or not the place's domain looks for that."""
        return {kind for reading in self.readings.values() for kind in reading.alert_kinds()}


@dataclass(frozen=True)
class Photo:
    place_id: str
    file: str
    """The name that the brief shows: the path below the photo folder, or as the table gives it."""
    uploader: str | None = None
    """A hash of the uploader, if known."""
