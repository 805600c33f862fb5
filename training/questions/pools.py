"""Pools of reviews, real or invented, with questions whose answers are labelled among all of a pool's clauses."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from placebrief.analysis.answers.concordance import Concordance
from placebrief.analysis.answers.shortlist import Traits
from placebrief.analysis.reviews.corpus import Corpus
from placebrief.models.reader import shared_reader
from training.files import LABELS, Row, read_rows, text_of


@dataclass(frozen=True)
class Question:
    text: str
    language: str
    form: str
    claim: str
    """The claim that a yes would confirm. After a `~`, the nearest one to a narrower question."""
    sides: dict[int, bool | None]
    """Each clause that answers it, and whether that says yes."""
    spans: dict[int, tuple[int, int]]
    """The words of a clause that answer an open question."""


class Pool:
    def __init__(self, data: Path, row: Row) -> None:
        texts = row.get("texts") or [text_of(data, row["set"], key) for key in row["keys"]]
        self.words = Concordance(Corpus.of_texts((text, shared_reader().read(text)) for text in texts))
        self.traits, self._rows = Traits(self.words), row["questions"]

    def _clause(self, review: int, start: int, end: int) -> int:
        corpus = self.words.corpus
        before = (corpus.review_of == review) & (corpus.clauses["start"] <= (start + end) // 2)
        return int(np.flatnonzero(before)[-1])

    def _question(self, row: Row) -> Question:
        sides = {self._clause(*at): side == "yes" for side in ("yes", "no") for at in row.get(side, ())}
        spans = {}
        for review, start, end in row.get("spans", ()):
            first, _ = self.words.corpus.bounds(clause := self._clause(review, start, end))
            spans[clause] = start - first, end - first
        return Question(
            row["text"], row["language"], row["form"], row["claim"], dict.fromkeys(spans) | sides, spans
        )

    @cached_property
    def questions(self) -> list[Question]:
        return list(map(self._question, self._rows))


@cache
def pools(data: Path) -> list[Pool]:
    paths = (LABELS / "questions" / f"{name}.jsonl" for name in ("pools", "pools-written"))
    return [Pool(data, row) for path in paths for row in read_rows(path)]
