"""The extractive model: the words of an English passage that answer a question."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from placebrief.models.hub import ANSWERER, map_tensor
from placebrief.models.prepared import Prepared

GRAPH = 1
"""Raise this when the graph changes, so that the prepared model is made again."""
MAX_TOKENS = 384
MAX_QUESTION_TOKENS = 64
MAX_ANSWER_TOKENS = 30
_OPENING, _CLOSING = 0, 2


def _graph(weights: Path) -> bytes:
    from placebrief.models.roberta import span_model

    content: bytes = span_model(weights).SerializeToString()
    return content


PREPARED = Prepared(
    f"answers-{ANSWERER.revision[:10]}.{GRAPH}", ANSWERER, ("vocab.json", "merges.txt"), _graph
)


class Extract(NamedTuple):
    start: int
    end: int
    margin: float
    """The span's logit less that of "no answer". Below zero, the model thinks that the passage does not say."""


class Answerer:
    def __init__(self, model: Path) -> None:
        from tokenizers import ByteLevelBPETokenizer

        from placebrief.models.runtime import open_session

        files = (str(ANSWERER.fetch(name)) for name in PREPARED.vocabulary)
        self._tokenizer = ByteLevelBPETokenizer(*files, trim_offsets=True)
        weights = ANSWERER.fetch("model.safetensors")
        self._words = map_tensor(weights, "roberta.embeddings.word_embeddings.weight")
        self._session = open_session(model)

    def logits(self, ids: list[int]) -> NDArray[np.float32]:
        inputs = {"words": self._words[ids], "positions": np.arange(len(ids), dtype=np.int64)}
        logits: NDArray[np.float32] = self._session.run(None, inputs)[0]
        return logits

    def extract(self, question: str, passage: str) -> Extract:
        """The best span. A long passage is read in overlapping windows."""
        lead = [_OPENING, *self._tokenizer.encode(question).ids[:MAX_QUESTION_TOKENS], _CLOSING, _CLOSING]
        encoded, room = self._tokenizer.encode(passage), MAX_TOKENS - len(lead) - 1
        ids, offsets = encoded.ids, encoded.offsets
        best = Extract(0, 0, -np.inf)
        for first in range(0, max(len(ids) - MAX_ANSWER_TOKENS, bool(ids)), room - MAX_ANSWER_TOKENS):
            logits = self.logits([*lead, *ids[first : first + room], _CLOSING])
            starts, ends = logits[len(lead) : -1].T
            allowed = np.tril(np.triu(np.ones((len(starts),) * 2, bool)), MAX_ANSWER_TOKENS - 1)
            sums = np.where(allowed, starts[:, None] + ends, -np.inf)
            start, end = divmod(int(sums.argmax()), len(starts))
            if (margin := float(sums.max() - logits[0].sum())) > best.margin:
                best = Extract(offsets[first + start][0], offsets[first + end][1], margin)
        return best


@cache
def shared_answerer() -> Answerer:
    """This process's answerer, loaded on first use."""
    return PREPARED.open(Answerer)
