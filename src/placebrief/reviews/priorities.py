"""What to fix first: many mentions are not the same as harm."""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from placebrief.brief import Priority
from placebrief.reviews.evidence import Evidence, shrunk_gap
from placebrief.reviews.points import Finding

MAX_PRIORITIES = 8
_UNSEEN_GAP = 0.01
"""Where every review makes a point, or all rate alike, the share alone decides."""


def fix_first(evidence: Evidence, cons: Sequence[Finding]) -> list[Priority]:
    """Cons by their rating gap times the root of their share, which follows their correlation with the rating.

    Where the point's reviews have no ratings, their tone stands in, on a scale of the same width.
    """
    tones = (2 * evidence.corpus.tones).astype(np.float32)
    priorities = []
    for con in cons:
        point = con.point
        gap = point.rating_gap
        if gap is None:
            gap = shrunk_gap(tones, evidence.reviews_of(con.clauses)) or 0.0
        harm = max(-gap, _UNSEEN_GAP) * sqrt(con.weight)
        priorities.append(Priority(point.label, point.reviews, point.share, point.rating_gap, round(harm, 4)))
    return sorted(priorities, key=lambda priority: -priority.harm)[:MAX_PRIORITIES]
