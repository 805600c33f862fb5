"""Whether a clause is a serious report.

Reports are rarer than one clause in a thousand, so even the reader's few slips would outnumber them. It is
believed readily where the clause has a word for such a thing, and otherwise only when it is very sure.
"""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from placebrief.readings import ALERT_KINDS, NO_ALERT, Role

# Log-odds, set on the tuning set and on the alerts raised in whole places.
WITH_A_CUE = np.array([-1.0 if kind == "discrimination" else 0.0 for kind in ALERT_KINDS])
"""The reader has met few real reports of discrimination, and scores even plain ones low."""
UNJUDGING = 1.2
"""So much more is needed in narrative, a tip or an aside, where worries and hearsay stand."""
WITHOUT_A_CUE = 2.5
PLEASED = 0.3
"""In a clause that scores more, a cue is likely a figure of speech."""


@cache
def cues() -> dict[str, dict[str, str]]:
    """By language, a pattern for each kind."""
    patterns: dict[str, dict[str, str]] = json.loads(Path(__file__).with_name("alert-cues.json").read_bytes())
    return patterns


@cache
def _cue(kind: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns[kind] for patterns in cues().values()))


def alert_of(logits: NDArray[np.float32], clause: str, score: float, role: int) -> int:
    kind = int(logits.argmax())
    if logits[kind] <= WITH_A_CUE[kind] + UNJUDGING * (role not in (Role.OPINION, Role.VERDICT)):
        return NO_ALERT
    is_cued = score < PLEASED and _cue(ALERT_KINDS[kind]).search(clause.lower()[:1000])
    return kind if is_cued or logits[kind] > WITHOUT_A_CUE else NO_ALERT
