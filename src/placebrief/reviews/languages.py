"""The little that briefs need to know of each language. The reader itself needs none of it."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from placebrief.words import UNSPACED

WORD = re.compile(r"[^\W_]+")
_KANA = re.compile(r"[\u3040-\u30ff]")


@dataclass(frozen=True)
class Language:
    """See languages.toml for the fields."""

    function: frozenset[str] = frozenset()
    degree: frozenset[str] = frozenset()
    negating: frozenset[str] = frozenset()
    whole: frozenset[str] = frozenset()
    guests: frozenset[str] = frozenset()
    personal: frozenset[str] = frozenset()
    present: frozenset[str] = frozenset()
    plural: frozenset[str] = frozenset()
    joining: str = ""
    stemmer: str | None = None
    pairing: str = "{thing}: {quality}"
    praise: str | None = None
    blame: str | None = None


@cache
def _languages() -> dict[str | None, Language]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    for table in tables.values():
        table |= {
            name: frozenset(table.get(name, "").split())
            for name in ("function", "degree", "negating", "whole", "guests", "personal", "present", "plural")
        }
    return {code: Language(**table) for code, table in tables.items()}


@cache
def language(code: str | None) -> Language:
    return _languages().get(code, Language())


@cache
def _speakers() -> dict[str, list[str | None]]:
    speakers: dict[str, list[str | None]] = {}
    for code, entry in _languages().items():
        for word in entry.function:
            speakers.setdefault(word, []).append(code)
    return speakers


def language_votes(text: str) -> Counter[str | None]:
    """Evidence for each language, from the text's script or its function words."""
    text = text[:400].lower()
    if len(UNSPACED.findall(text)) * 5 > len(text):
        return Counter({"ja" if _KANA.search(text) else "zh": 5})
    return Counter(code for word in WORD.findall(text) for code in _speakers().get(word, ()))


@lru_cache(maxsize=200_000)
def _stem(word: str, name: str) -> str:
    import snowballstemmer

    # A stemmer holds its word while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer(name).stemWord(word))


@lru_cache(maxsize=200_000)
def phrase_key(phrase: str, code: str | None) -> str:
    """What "Lobster Rolls" and "lobster roll" have in common."""
    words = WORD.findall(phrase.casefold())
    name = language(code).stemmer
    return " ".join([_stem(word, name) for word in words] if name else words)
