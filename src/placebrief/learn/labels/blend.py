"""A weighted sum of learners' logits. It turns margins into probabilities, and is where the trees start."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from placebrief.learn.labels.arrays import Floats, Indices

# A few held-out texts can make any learner look worse than chance. It still gets a say.
MIN_WEIGHT = 0.05


@dataclass(frozen=True)
class Blend:
    weights: Floats
    bias: Floats

    def logits(self, learners: Floats) -> Floats:
        """`learners` is indexed by learner, text and class."""
        return np.asarray(np.tensordot(self.weights, learners, 1) + self.bias)


def log_loss(logits: Floats, truth: Indices) -> float:
    return float(-log_softmax(logits, axis=1)[np.arange(len(truth)), truth].mean())


def fit_blend(learners: Floats, truth: Indices) -> Blend:
    """The likeliest weights, drawn towards a plain mean, which prevails where there are few texts."""
    from scipy.optimize import minimize

    count, _, classes = learners.shape
    wanted = np.eye(classes)[truth]
    plain = np.concatenate([np.full(count, 1 / count), np.zeros(classes)])

    def loss(values: Floats) -> tuple[float, Floats]:
        logs = log_softmax(Blend(values[:count], values[count:]).logits(learners), axis=1)
        errors, drift = np.exp(logs) - wanted, values - plain
        slopes = np.concatenate([np.tensordot(learners, errors, 2), errors.sum(0)])
        return drift @ drift - (logs * wanted).sum(), slopes + 2 * drift

    bounds = [(MIN_WEIGHT, None)] * count + [(None, None)] * classes
    best = minimize(loss, plain, jac=True, method="L-BFGS-B", bounds=bounds).x
    return Blend(best[:count], best[count:])
