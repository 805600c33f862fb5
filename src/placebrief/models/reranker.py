"""The reranker: a cross-encoder that reads a question with one clause, in any two of the reader's languages."""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from placebrief.models.decode import Rows
from placebrief.models.reader import WEIGHTS as READER_WEIGHTS
from placebrief.models.reader import Reader
from placebrief.models.tokens import CLOSING_ID, OPENING_ID, Tokens, shared_tokeniser
from placebrief.text.scripts import simplified_if_chinese

WEIGHTS = READER_WEIGHTS.with_name("reranker.onnx")
RELEVANCE, HOPEFUL, GOOD, START, END = range(5)
"""The columns of its output. The first three are averaged: over all tokens, the question's and the clause's.

A clause says yes if it is good news and a yes would be, or if neither is. Asked for yes or no outright, the network
stays at chance."""
QUESTION, CONTEXT, CLAUSE = range(3)
MAX_QUESTION, MAX_CONTEXT, MAX_CLAUSE, MAX_SPAN = 40, 16, 64, 20


class Passage(NamedTuple):
    clause: str
    context: str = ""
    """The clause before, where this one names nothing: "It was dry."."""
    is_negative: bool = False


class Judgement(NamedTuple):
    relevance: float
    """The log-odds that the clause answers the question."""
    agreement: float
    """The log-odds that, if so, its answer is yes or praise."""
    span: tuple[int, int]
    """The clause's words that answer an open question."""


@lru_cache(maxsize=256)
def tokens_of(text: str) -> Tokens:
    return shared_tokeniser()(simplified_if_chinese(text))


def pair(question: str, passage: Passage) -> NDArray[np.int64]:
    """A row each for the tokens' ids, the clause's polarity and the segment."""
    asked = [OPENING_ID, *tokens_of(question).ids[-MAX_QUESTION:], CLOSING_ID, CLOSING_ID]
    context = tokens_of(passage.context).ids[-MAX_CONTEXT:]
    said = [*tokens_of(passage.clause).ids[:MAX_CLAUSE], CLOSING_ID]
    segments = np.repeat([QUESTION, CONTEXT, CLAUSE], [len(asked), len(context), len(said)])
    return np.array(
        [[*asked, *context, *said], (segments == CLAUSE) & passage.is_negative, segments], np.int64
    )


def _best_span(tokens: Tokens, rows: Rows) -> tuple[int, int]:
    """Of whole words."""
    if not (count := len(rows)):
        return 0, 0
    begins = tokens.begins_word[:count]
    ends = np.append(tokens.begins_word[1:], True)[:count]
    allowed = np.tril(np.triu(np.outer(begins, ends)), MAX_SPAN - 1)
    sums = np.where(allowed, rows[:, START, None] + rows[:, END], -np.inf)
    first, last = divmod(int(sums.argmax()), count)
    return int(tokens.starts[first]), int(tokens.ends[last])


class Reranker:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._network = Reader(weights)

    def judge(self, question: str, passage: Passage) -> Judgement:
        ids, polarities, segments = pair(question, passage)
        rows = self._network.run(ids, polarities, segments)
        span = _best_span(tokens_of(passage.clause), rows[segments == CLAUSE][:-1])
        relevance, hopeful, good = (
            rows[:, RELEVANCE].mean(),
            rows[segments == QUESTION, HOPEFUL].mean(),
            rows[segments == CLAUSE, GOOD].mean(),
        )
        return Judgement(
            float(relevance), float(np.logaddexp(hopeful + good, 0) - np.logaddexp(hopeful, good)), span
        )


@cache
def shared_reranker() -> Reranker:
    """This process's reranker, loaded on first use."""
    return Reranker()
