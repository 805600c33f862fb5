"""The reader: clauses, claims, terms, polarity, quotability, alerts and vectors from one pass over a text."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count as counter
from itertools import starmap
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from placebrief.errors import ModelUnavailableError
from placebrief.facets import catalogue
from placebrief.models import heads
from placebrief.models.decode import Rows, clause_starts, decode
from placebrief.models.hub import READER_BASE, map_tensor
from placebrief.models.parts import BASE_EMBEDDINGS
from placebrief.models.tokens import CLOSING_ID, OPENING_ID, WINDOW, Tokeniser, Tokens, shared_tokeniser
from placebrief.records.readings import DIMENSIONS, Reading, normalise
from placebrief.text.words import is_sentence

WEIGHTS = Path(__file__).parent / "weights" / "reader.onnx"
FEW_CHARACTERS = 10_000
TOKENS_HELD = 10_000
DECODING = 1
"""Raise this when the same weights come to give other readings, so that stored ones are made again.
tests/test_versions.py fails until you do."""
FACETS = 123
"""How many facets the shipped weights have outputs for."""


def _check_catalogue() -> None:
    """Readings name their claims by position, so with another catalogue even the stored ones would be misread."""
    if len(catalogue()) != FACETS:
        raise ModelUnavailableError(
            f"facets.tsv has {len(catalogue())} facets, but the reader was trained on {FACETS}. Take the change back, "
            'or train it again ("Adding a facet" in docs/training.md) and then set FACETS in models/reader.py. '
            "A facet in a domain file needs no training."
        )


@cache
def reader_version() -> str:
    _check_catalogue()
    return f"{hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:10]}.{DECODING}"


def prepare_reader() -> None:
    """Download what the reader needs, so that workers find it there."""
    READER_BASE.fetch("tokenizer.json")
    BASE_EMBEDDINGS.fetch()


def is_reader_prepared() -> bool:
    return READER_BASE.has("tokenizer.json") and BASE_EMBEDDINGS.is_fetched()


class Reader:
    def __init__(self, weights: Path = WEIGHTS, tokenise: Tokeniser | None = None) -> None:
        from placebrief.models.runtime import open_session  # asking for the version must not load the runtime

        _check_catalogue()
        self._tokenise = tokenise or shared_tokeniser()
        self._words = map_tensor(BASE_EMBEDDINGS.fetch(), "embeddings.word_embeddings.weight")
        self._session = open_session(weights)

    def read(self, text: str, field: str = "text") -> Reading:
        """Read a text whole. `field` tells the reader when the text stood in a liked or disliked box."""
        return next(self.read_all([(text, field)]))

    def read_all(self, texts: Sequence[tuple[str, str]]) -> Iterator[Reading]:
        """Each text comes with its field.

        Each step is done for many texts in turn, so that the processor's cache keeps what that step needs.
        """
        waiting: list[tuple[str, Tokens, Rows]] = []
        held = 0
        for (text, field), tokens in zip(texts, [self._tokenise(text) for text, _ in texts], strict=True):
            waiting.append((text, tokens, self.outputs(tokens, field)))
            if (held := held + len(tokens.ids)) >= TOKENS_HELD:
                yield from starmap(decode, waiting)
                waiting, held = [], 0
        yield from starmap(decode, waiting)

    def embed(self, phrases: Sequence[str]) -> Rows:
        """Unit vectors of words or sentences, comparable with those of terms and clauses."""
        columns = [heads.CLAUSE_VECTOR if is_sentence(phrase) else heads.TERM_VECTOR for phrase in phrases]
        return np.array(list(map(self._pooled, phrases, columns)), np.float32).reshape(-1, DIMENSIONS)

    def embed_sentence(self, text: str) -> Rows:
        """The unit vector that a text would have as one clause."""
        return self._pooled(text, heads.CLAUSE_VECTOR)

    def _pooled(self, text: str, columns: slice) -> Rows:
        return normalise(self.outputs(self._tokenise(text))[:, columns].sum(0))

    def outputs(self, tokens: Tokens, field: str = "text") -> Rows:
        """A row of `heads` columns for each token."""
        box = heads.BOXES.index(field) if field in heads.BOXES else 0
        count = len(tokens.ids)
        rows = np.empty((count, heads.WIDTH), np.float32)
        first = 0
        while first < count:
            last = min(first + WINDOW, count)
            start_logit = rows[first, heads.START].copy() if first else 1.0
            rows[first:last] = self.window(tokens, slice(first, last), box)
            # The earlier window saw what precedes this token, so it knows better whether a clause starts.
            rows[first, heads.START] = start_logit
            if last == count:
                break
            # The last clause was cut short: read it again, whole, at the head of the next window.
            resume = clause_starts(rows[first : last - 2], tokens.begins_word[first : last - 2])[-1]
            first += resume if resume >= WINDOW // 3 else WINDOW * 3 // 4
        return rows

    def window(self, tokens: Tokens, span: slice, box: int) -> Rows:
        # One window a call: int8 picks its scale per call, so a batch would let texts affect each other.
        ids = np.concatenate([[OPENING_ID], tokens.ids[span], [CLOSING_ID]])
        breaks = np.zeros(len(ids), np.int64)
        breaks[2:-1] = tokens.after_break[span][1:]
        return self.run(ids, breaks, np.full(len(ids), box, np.int64))[1:-1]

    def run(self, ids: NDArray[np.int64], breaks: NDArray[np.int64], boxes: NDArray[np.int64]) -> Rows:
        positions = np.arange(len(ids), dtype=np.int64)
        inputs = {"words": self._words[ids], "positions": positions, "breaks": breaks, "boxes": boxes}
        rows: Rows = self._session.run(None, inputs)[0]
        return rows


@cache
def shared_reader() -> Reader:
    """This process's reader, loaded on first use."""
    return Reader()


_requests = counter()


def reader_for(texts: Sequence[str]) -> Reader:
    """A process may be started to read one review, so its first few texts are spared the whole vocabulary."""
    is_first = next(_requests) == 0 and not shared_tokeniser.cache_info().currsize
    if is_first and sum(map(len, texts)) <= FEW_CHARACTERS:
        return Reader(tokenise=Tokeniser(only=texts))
    return shared_reader()
