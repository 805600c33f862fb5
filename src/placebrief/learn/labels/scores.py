"""How well guesses agree with the truth."""

from dataclasses import dataclass

import numpy as np

from placebrief.learn.labels.arrays import Floats, Indices, shares


@dataclass(frozen=True)
class Score:
    accuracy: float
    macro_f1: float
    weighted_f1: float
    """Rest-Mex's measure for stars: each class weighs 1 less its share, so the rare ones count most."""


def class_f1(truth: Indices, guesses: Indices, classes: int) -> Floats:
    hits = np.bincount(truth[truth == guesses], minlength=classes)
    return 2 * hits / np.maximum(np.bincount(np.concatenate([truth, guesses]), minlength=classes), 1)


def score(truth: Indices, guesses: Indices) -> Score:
    """The means are over the classes that `truth` has."""
    classes = int(max(truth.max(), guesses.max())) + 1
    share = shares(truth, classes)
    f1, share = class_f1(truth, guesses, classes)[share > 0], share[share > 0]
    weighted = np.average(f1, weights=1 - share if len(f1) > 1 else None)
    return Score(float(np.mean(truth == guesses)), float(f1.mean()), float(weighted))


def rest_mex(stars: Score, kind: Score, country: Score) -> float:
    return (2 * stars.weighted_f1 + kind.macro_f1 + country.macro_f1) / 4
