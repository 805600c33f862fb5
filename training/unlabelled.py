"""Unlabelled reviews, cut into passages for the teachers to label."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random

from training.corpus import ALERT_CUE, SENTENCE_END, Source, without_held_out
from training.files import Row, training_rows
from training.passages import UNSPACED, Mark, Passage

# name: thousands of characters. English has about four to a token.
ENGLISH = {
    "places/yelp-restaurants": 4600,
    "places/zomato-restaurants": 500,
    "places/opinrank-hotels": 2900,
    "places/airbnb-singapore": 200,
    "polarity/booking-london": 900,
    "polarity/booking-515k-sample": 300,
}
OTHERS = {
    "polarity/cuba-hotels-es": 600,
    "polarity/cuba-restaurants-es": 400,
    "polarity/ctrip-hotels-zh": 120,
    "polarity/waimai-zh": 40,
    "places/anonymous-attractions-zh": 90,
    "places/ctrip-japan-hotels-zh": 110,
}
# Reports are too rare to be learned from reviews as they come, so sentences with a cue word are added.
CUED = {"places/yelp-restaurants": 350, "places/opinrank-hotels": 900, "places/zomato-restaurants": 50}
RESTAURANTS, SENTENCES = ("places/yelp-restaurants", "places/zomato-restaurants"), 100_000
# Most reviews are all praise, which the reader already gets right.
PLEASED_KEPT = 0.4


def _sentences(text: str) -> list[str]:
    edges = sorted({0, len(text), *(match.end() for match in SENTENCE_END.finditer(text))})
    return [text[start:end] for start, end in pairwise(edges)]


def _passages(row: Row, random: Random) -> Iterator[Passage]:
    """A review in pieces of one sentence or several. A short one stays whole, with any label of its own."""
    text = row["text"].strip()
    most = 140 if UNSPACED.search(text) else 420
    leaning = {"positive": True, "negative": False}.get(row.get("label"))
    if leaning is not None and len(text) <= most:
        box = ("liked" if leaning else "disliked") if row["boxed"] and random.random() < 0.4 else "text"
        yield Passage(text, (Mark("leaning", 0, len(text), leaning),) * (box == "text"), box)
        return
    sentences = _sentences(text)
    while sentences:
        piece, limit = sentences.pop(0), random.choice([0, most // 2, most])
        while sentences and len(piece + sentences[0]) <= limit:
            piece += sentences.pop(0)
        if len(piece) <= most:
            yield Passage(piece.strip())


def _cued(row: Row, random: Random) -> Iterator[Passage]:
    sentences = _sentences(row["text"])
    for at, sentence in enumerate(sentences):
        if ALERT_CUE.search(sentence.lower()):
            piece = "".join(sentences[max(at - (random.random() < 0.3), 0) : at + 1])
            yield from [Passage(piece.strip())] * (len(piece) <= 420)


def _sample(data: Path, name: str, thousands: int, random: Random, cued: bool = False) -> Source:
    rows = [row | {"boxed": "booking" in name} for row in training_rows(data, name) if row.get("text")]
    passages, left = {}, 1000 * thousands
    for row in random.sample(rows, len(rows)):
        if (row.get("rating") or 0) < 4 or random.random() < PLEASED_KEPT:
            for passage in (_cued if cued else _passages)(row, random):
                left -= 0 if passage.text in passages else len(passage.text)
                passages[passage.text] = passage
        if left <= 0:
            break
    return without_held_out(Source(name, list(passages.values()), 1), data)


def english_passages(data: Path) -> list[Passage]:
    random = Random(0)
    sources = [_sample(data, name, size, random) for name, size in ENGLISH.items()]
    sources += [_sample(data, name, size, random, cued=True) for name, size in CUED.items()]
    return [passage for source in sources for passage in source.passages]


def restaurant_sentences(data: Path) -> list[Passage]:
    texts = (row.get("text") or "" for name in RESTAURANTS for row in training_rows(data, name))
    sentences = sorted({part.strip() for text in texts for part in _sentences(text) if 20 < len(part) < 200})
    passages = list(map(Passage, Random(0).sample(sentences, min(SENTENCES, len(sentences)))))
    return without_held_out(Source("restaurant sentences", passages, 1), data).passages


def other_passages(data: Path) -> list[Passage]:
    random = Random(0)
    return [p for name, size in OTHERS.items() for p in _sample(data, name, size, random).passages]
