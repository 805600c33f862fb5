"""The question model: what a question or a need asks for, in the reader's claims. It is the reader, fine-tuned."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from itertools import accumulate, groupby, pairwise

import numpy as np
from scipy.special import expit, softmax

from placebrief.facets import amenities, catalogue
from placebrief.models.decode import Rows
from placebrief.models.reader import WEIGHTS as READER_WEIGHTS
from placebrief.models.reader import Reader
from placebrief.models.tokens import WINDOW, Tokens, shared_tokeniser
from placebrief.records.readings import DIMENSIONS, Role
from placebrief.text.scripts import simplified_if_chinese

WEIGHTS = READER_WEIGHTS.with_name("questions.onnx")
FORMS = (
    *("yes_no", "existence", "opinion", "recommendation", "warning", "praise", "complaints", "tips"),
    *("price", "duration", "distance", "clock", "count", "open", "need", "other"),
)
LANGUAGES = ("en", "es", "fr", "de", "it", "pt", "nl", "ru", "tr", "id", "ja", "ko", "zh")
AMENITIES = ("", *amenities())
MAX_PARTS = 3
SURE = 0.7
DOUBT = 0.1
"""A clause this likely to deny a thing does not show that it is there."""
MIN_KEPT = 0.02
"""Facets less likely than this are left out of an intent."""


class Word(IntEnum):
    OTHER = 0
    SUBJECT = 1
    """It names a facet as a whole: the pool, the staff."""
    THING = 2
    """It names something narrower than any facet, which an answer must mention: a kettle, the brisket."""


class Cut(IntEnum):
    NONE = 0
    NEXT_PART = 1
    BETWEEN = 2
    """The "and" that joins two questions."""


class Presence(IntEnum):
    """What a review's clause says of a thing that it names."""

    NOT_A_THING = 0
    THERE = 1
    ABSENT = 2
    MENTIONED = 3


TRAITS = 2 * DIMENSIONS + len(catalogue()) + len(Role) + 3
_OF_TEXT = (len(FORMS), len(LANGUAGES), len(AMENITIES), 1, 1, 1, TRAITS)
"""These columns are averaged over a text's tokens."""
_EDGES = (0, *accumulate((*_OF_TEXT, len(Word), len(Cut), len(Presence))))
# After all of these come the reader's columns of claims.
FORM, LANGUAGE, AMENITY, HOPEFUL, OVERALL, NARROW, PROBE, WORD, CUT, PRESENCE = map(slice, _EDGES, _EDGES[1:])
CLAIMS_START = _EDGES[-1]


@dataclass(frozen=True)
class Intent:
    """What one question asks."""

    text: str
    form: str
    language: str
    claims: dict[str, float]
    """The claim of each facet that a yes would confirm, with its probability. The likeliest come first, as asked."""
    is_hopeful: bool
    """Whether a yes would be praise."""
    is_overall: bool
    """Whether it asks for a verdict on the whole place."""
    narrowness: float
    """The chance that it asks for less than its facet holds: the shower's temperature, and not the shower."""
    subjects: tuple[str, ...]
    things: tuple[str, ...]
    amenity: str
    """The amenity that it asks for, if any. It need not be named: "Can I keep milk cold?"."""


def _if_sure(classes: tuple[str, ...], logits: Rows) -> str:
    """The likeliest class, or in doubt the first: English, or no amenity."""
    return classes[int(logits.argmax()) if softmax(logits).max() >= SURE else 0]


def _marked(text: str, tokens: Tokens, rows: Rows) -> Iterator[tuple[Word, str]]:
    """Runs of words with the same tag. A word's tag comes from the mean probabilities of its tokens."""
    words = np.cumsum(tokens.begins_word)
    chances = softmax(rows[:, WORD], axis=1)
    means = {word: chances[words == word].mean(0) for word in set(words.tolist())}
    for mark, run in groupby(range(len(words)), lambda at: Word(means[words[at]].argmax())):
        some = list(run)
        if mark and any(map(str.isalnum, phrase := text[tokens.starts[some[0]] : tokens.ends[some[-1]]])):
            yield mark, phrase.strip()


class QuestionModel:
    def __init__(self) -> None:
        self._network, self._tokenise = Reader(WEIGHTS), shared_tokeniser()
        # A question is read for its parts, for its intent, and again for each kind of place.
        self._outputs = lru_cache(maxsize=16)(self._run)

    def _run(self, text: str) -> tuple[Tokens, Rows]:
        """A text too long for one window loses its beginning: the question comes last."""
        every = self._tokenise(simplified_if_chinese(text))
        tokens = Tokens(*(column[-WINDOW:] for column in vars(every).values()))
        return tokens, self._network.window(tokens, slice(None), 0)

    def intent(self, text: str) -> Intent:
        """The intent of a text, taken as one question or need."""
        tokens, rows = self._outputs(text)
        whole = rows.sum(0) / max(len(rows), 1)
        praise, blame = rows[:, CLAIMS_START:].sum(0).reshape(2, -1)
        chances, facets = 1 - 1 / (1 + praise + blame), list(catalogue())
        peaks = (
            rows[:, CLAIMS_START:].reshape(len(rows), 2, len(facets)).sum(1).argmax(0)
            if len(rows)
            else chances
        )
        claims = {
            facets[at] + ("+" if praise[at] >= blame[at] else "-"): float(chances[at])
            for at in np.lexsort((peaks, -chances.round(1)))
            if chances[at] >= MIN_KEPT
        }
        marked = list(_marked(text, tokens, rows))
        return Intent(
            text,
            FORMS[whole[FORM].argmax()],
            _if_sure(LANGUAGES, whole[LANGUAGE]),
            claims,
            is_hopeful=bool(expit(whole[HOPEFUL.start]) >= 0.5),
            is_overall=bool(expit(whole[OVERALL.start]) >= 0.5),
            narrowness=float(expit(whole[NARROW.start])),
            subjects=tuple(phrase for mark, phrase in marked if mark == Word.SUBJECT),
            things=tuple(phrase for mark, phrase in marked if mark == Word.THING),
            amenity=_if_sure(AMENITIES, whole[AMENITY]),
        )

    def probe(self, text: str) -> Rows:
        """How much each stored trait of a clause speaks for its answering a question."""
        rows = self._outputs(text)[1][:, PROBE]
        mean: Rows = rows.sum(0) / max(len(rows), 1)
        return mean

    def parts(self, text: str) -> list[str]:
        """The questions that a text asks, without the words that join them."""
        tokens, rows = self._outputs(text)
        cuts = rows[:, CUT].argmax(1)
        is_first = (cuts == Cut.NEXT_PART) & tokens.begins_word & (np.roll(cuts, 1) != Cut.NEXT_PART)
        firsts = [at for at in np.flatnonzero(is_first).tolist() if 1 < at < len(cuts) - 1][: MAX_PARTS - 1]
        found = []
        for first, end in pairwise([0, *firsts, len(cuts)] if firsts else []):
            while end > first + 1 and cuts[end - 1] == Cut.BETWEEN:
                end -= 1
            found.append(text[tokens.starts[first] if first else 0 : tokens.ends[end - 1]].strip(" ,，"))
        return found or [text]

    def presence(self, clause: str, span: tuple[int, int] | None = None) -> Presence:
        """What a clause says of the thing at `span`. With no span, whether it denies that anything is there."""
        tokens, rows = self._outputs(clause)
        chances = softmax(rows[:, PRESENCE], axis=1)
        if span is None:
            denial = chances[:, Presence.ABSENT].max(initial=0)
            return (
                Presence.ABSENT
                if denial >= 0.5
                else Presence.MENTIONED
                if denial >= DOUBT
                else Presence.THERE
            )
        own = chances[(tokens.starts < span[1]) & (span[0] < tokens.ends), Presence.THERE :]
        return Presence(Presence.THERE + int(own.sum(0).argmax())) if len(own) else Presence.MENTIONED


@cache
def shared_question_model() -> QuestionModel:
    """This process's model, loaded on first use."""
    return QuestionModel()
