"""Windows whose labels are what the teacher and the first reader make of them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import expit, softmax

from placebrief.models import heads
from placebrief.models.decode import SUBJECT_LOGIT, clause_starts, tagged_spans
from placebrief.models.tokens import WINDOW, Tokeniser, Tokens
from placebrief.readings import unit
from training.fit import TAG_COLUMNS
from training.network import Encoder, infer
from training.passages import Passage
from training.teacher import TeacherTokeniser
from training.windows import Window, to_window

LABEL_COLUMNS = np.r_[: heads.CLAUSE_VECTOR.start, heads.SUBJECT]
"""All but the vectors, which the teacher does not learn."""


def aligned(rows: np.ndarray, theirs: Tokens, ours: Tokens) -> np.ndarray:
    """The teacher's rows on the reader's tokens: each takes the row of the one that holds its first character."""
    holders = np.minimum(np.searchsorted(theirs.ends, ours.starts[:WINDOW], "right"), len(rows) - 1)
    moved = rows[holders]
    again = np.flatnonzero(np.diff(holders) == 0) + 1
    moved[again, heads.START] = -10
    for column in TAG_COLUMNS.values():
        begin, inside = column.start + heads.BEGIN, column.start + heads.INSIDE
        moved[again, inside] = np.logaddexp(moved[again, begin], moved[again, inside])
        moved[again, begin] = moved[again, column].max(1) - 10
    return moved


def teacher_rows(teacher: Encoder, passages: Sequence[Passage]) -> list[np.ndarray]:
    theirs, ours = TeacherTokeniser(), Tokeniser()
    rows = {}
    for at, output in infer(teacher, [to_window(passage, theirs) for passage in passages]):
        tokens = theirs(passages[at].text)
        own = output[1 : min(len(tokens.ids), WINDOW) + 1].numpy()
        rows[at] = aligned(own, tokens, ours(passages[at].text))[:, LABEL_COLUMNS].astype(np.float16)
    return [rows[at] for at in range(len(passages))]


def blended(first: np.ndarray, taught: np.ndarray, begins_word: np.ndarray, share: float) -> np.ndarray:
    """The two together are better than either. `share` is the teacher's."""
    second = first.copy()
    second[:, LABEL_COLUMNS] = taught
    rows = first + share * (second - first)
    # An alert is a clause's strongest token, and the two seldom pick the same one.
    for start, end in pairwise([*clause_starts(rows, begins_word), len(rows)]):
        own, theirs = (some[start:end, heads.ALERT].max(0) for some in (first, second))
        rows[start:end, heads.ALERT] = own + share * (theirs - own)
    return rows


def _span_labels(rows: np.ndarray, begins_word: np.ndarray) -> Iterator[tuple[str, int, int, np.ndarray]]:
    for first, last in pairwise([*clause_starts(rows, begins_word), len(rows)]):
        mean = rows[first:last].mean(0)
        yield "polarity", first, last, softmax(mean[heads.POLARITY])
        yield "role", first, last, softmax(mean[heads.ROLE])
        yield "quotable", first, last, expit(mean[heads.QUOTABLE.start])
        yield "alert", first, last, expit(rows[first:last, heads.ALERT].max(0))
        yield "clause_vector", first, last, unit(mean[heads.CLAUSE_VECTOR]).astype(np.float16)
    terms = {
        span
        for column in (heads.TERM, heads.SUBJECT)
        for span in tagged_spans(rows[:, column], begins_word, least=SUBJECT_LOGIT)
    }
    for first, last in sorted(terms):
        mean = rows[first:last].mean(0)
        yield "term_polarity", first, last, softmax(mean[heads.TERM_POLARITY])
        yield "term_vector", first, last, unit(mean[heads.TERM_VECTOR]).astype(np.float16)


def lesson(passage: Passage, rows: np.ndarray, tokenise: Tokeniser) -> Window:
    window = to_window(passage, tokenise)
    starts = expit(rows[:, heads.START.start])
    window.tags[0, 1:-1, heads.OUTSIDE], window.tags[0, 1:-1, heads.BEGIN] = 1 - starts, starts
    window.tags[1:, 1:-1] = [softmax(rows[:, column], 1) for column in TAG_COLUMNS.values()]
    labels = _span_labels(rows, tokenise(passage.text).begins_word[:WINDOW])
    window.spans += [(kind, first + 1, last + 1, value) for kind, first, last, value in labels]
    return window


def lesson_of_phrase(phrase: str, rows: np.ndarray, tokenise: Tokeniser) -> Window:
    """A domain's example words are embedded alone."""
    window = to_window(Passage(phrase), tokenise)
    for kind, column in (("clause_vector", heads.CLAUSE_VECTOR), ("term_vector", heads.TERM_VECTOR)):
        window.spans.append((kind, 1, len(rows) + 1, unit(rows[:, column].mean(0))))
    return window


def doubt(rows: np.ndarray, begins_word: np.ndarray) -> float:
    """How torn a reader is between praise and blame, for some term or between two terms."""
    spans = tagged_spans(rows[:, heads.TERM], begins_word)
    chances = np.array([softmax(rows[first:last, heads.TERM_POLARITY].mean(0))[::2] for first, last in spans])
    return float(chances.min(1).max() + chances.max(0).min() / 4) if spans else 0.0


def surprise(window: Window, first: np.ndarray) -> float:
    """How far the first reader is from a lesson on the polarity of its terms, for each token that it costs."""
    gaps = [
        np.abs(softmax(first[start - 1 : end - 1, heads.TERM_POLARITY].mean(0)) - value).sum()
        for kind, start, end, value in window.spans
        if kind == "term_polarity"
    ]
    return float(sum(gaps)) / (len(first) + 8)
