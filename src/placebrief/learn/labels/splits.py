"""Which texts are fitted, and which are held out. Texts arrive distinct and shuffled, so nothing here is random."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from placebrief.learn.labels.arrays import Indices
from placebrief.learn.labels.grams import Text

FOLDS = 5
# A batch's n-grams are in memory at once, and take under 100 bytes for each character.
BATCH_TEXTS = 25_000
BATCH_CHARACTERS = 12_000_000
MAX_HELD_OUT = 10_000


class Split(NamedTuple):
    fitted: Indices
    held: Indices


def _dealt(truth: Indices, piles: int) -> Indices:
    """The pile of each text, with every class spread evenly."""
    pile = np.empty_like(truth)
    pile[np.argsort(truth, kind="stable")] = np.arange(len(truth)) % piles
    return pile


def folds(truth: Indices, count: int = FOLDS) -> list[Split]:
    pile = _dealt(truth, count)
    return [Split(np.flatnonzero(pile != at), np.flatnonzero(pile == at)) for at in np.unique(pile)]


def sample(truth: Indices, size: int, least: int = 3) -> Indices:
    """The first texts, and any more that it takes to have `least` of each class."""
    firsts = (np.flatnonzero(truth == label)[:least] for label in np.unique(truth))
    return np.unique(np.concatenate([np.arange(min(size, len(truth))), *firsts]))


def hold_out(truth: Indices) -> Split:
    """A fifth of the texts, up to a number that is plenty."""
    held = folds(truth)[0].held[:MAX_HELD_OUT]
    return Split(np.setdiff1d(np.arange(len(truth)), held), held)


def batch_count(texts: Sequence[Text]) -> int:
    characters = sum(len(title) + len(body) for title, body in texts)
    return math.ceil(max(len(texts) / BATCH_TEXTS, characters / BATCH_CHARACTERS))


def batches(truth: Indices, count: int) -> list[Indices]:
    """Equal batches. A class too rare to share out is in all of them, so that every learner knows it."""
    is_rare = np.bincount(truth)[truth] < 2 * count
    pile = _dealt(truth, count)
    return [np.flatnonzero((pile == at) | is_rare) for at in range(count)]
