"""The vectors that the reader learns to give.

A term's target is the base model's vector of the term alone. A clause's is a blend of the base model's
vectors of the clause and of its gist, so that "we queued for two hours" lies near "the wait is long" and
near 排队太久. Few clauses have a gist, so the base model is first tuned to give that blend, and then
supplies it for all the others.
"""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor

from placebrief.models import heads
from placebrief.models.decode import clause_starts, tagged_spans
from placebrief.models.tokens import WINDOW, Tokeniser
from placebrief.readings import DIMENSIONS, unit
from training.corpus import Source
from training.fit import Losses, fit
from training.network import ReaderNetwork, SentenceEncoder, infer
from training.passages import Mark, Passage
from training.windows import Batch, batched, to_window

GIST_SHARE = 0.6
Vectors = dict[str, np.ndarray]


def embed(encoder: SentenceEncoder, texts: set[str], tokenise: Tokeniser) -> Vectors:
    ordered = sorted(texts)
    windows = [to_window(Passage(text), tokenise) for text in ordered]
    return {ordered[position]: vector.numpy() for position, vector in infer(encoder, windows)}


def _words(passage: Passage, mark: Mark) -> str:
    return passage.text[mark.start : mark.end].strip()


def _gists(mark: Mark) -> list[str]:
    return [gist.strip() for gist in mark.value.split("&") if gist.strip()]


def _blend(passage: Passage, mark: Mark, base: Vectors) -> np.ndarray:
    own = base[_words(passage, mark)]
    if not _gists(mark):
        return own
    return unit((1 - GIST_SHARE) * own + GIST_SHARE * unit(sum(base[gist] for gist in _gists(mark))))


def _teacher_losses(outputs: Tensor, batch: Batch) -> Losses:
    targets = torch.from_numpy(np.array([value for *_, value in batch.spans["blend"]]))
    return {"blend": (1 - (outputs * targets).sum(-1)).sum() / 20}


def _tune(teacher: SentenceEncoder, blends: Vectors, tokenise: Tokeniser, checkpoint: Path) -> None:
    windows = [to_window(Passage(text), tokenise) for text in blends]
    for window, blend in zip(windows, blends.values(), strict=True):
        window.spans.append(("blend", 0, 0, blend))

    fit(
        teacher,
        lambda number: batched(windows, Random(number)),
        _teacher_losses,
        epochs=2,
        rate=8e-5,
        fresh_rate=3.2e-4,
        checkpoint=checkpoint,
    )


def segmented(source: Source, draft: ReaderNetwork, tokenise: Tokeniser) -> Source:
    """Mark the clauses and terms that a draft of the reader finds, as spans that want a vector."""
    passages = list(source.passages)
    for position, output in infer(draft, [to_window(passage, tokenise) for passage in passages]):
        tokens = tokenise(passages[position].text)
        count = min(len(tokens.ids), WINDOW)
        rows, words = output[1 : count + 1].numpy(), tokens.begins_word[:count]
        edges = [*clause_starts(rows, words), *([count] if count == len(tokens.ids) else [])]
        spans = [("clause", *span) for span in pairwise(edges)]
        found = {span for head in (heads.TERM, heads.SUBJECT) for span in tagged_spans(rows[:, head], words)}
        spans += [("found_term", *span) for span in sorted(found)]
        passages[position] = passages[position].adding(
            Mark(kind, int(tokens.starts[first]), int(tokens.ends[last - 1]))
            for kind, first, last in spans
            if count
        )
    return Source(source.name, passages, source.rate, source.sentences)


def with_vectors(sources: Sequence[Source], tokenise: Tokeniser, checkpoint: Path) -> list[Source]:
    passages = [passage for source in sources for passage in source.passages]
    gisted = [(passage, mark) for passage in passages for mark in passage.marked("gist")]
    term_kinds = ("term", "subject", "found_term")
    terms = {_words(p, mark).lower() for p in passages for mark in p.marks if mark.kind in term_kinds}
    gists = {gist for _, mark in gisted for gist in _gists(mark)}

    teacher = SentenceEncoder()
    base = embed(teacher, terms | gists | {_words(*pair) for pair in gisted}, tokenise)
    blends = {_words(*pair): _blend(*pair, base) for pair in gisted}
    _tune(teacher, blends, tokenise, checkpoint)
    taught = embed(teacher, {_words(p, mark) for p in passages for mark in p.marked("clause")}, tokenise)

    sample = np.array([*blends.values(), *(base[term] for term in sorted(terms))])
    centre = sample.mean(0)
    axes = np.linalg.svd(sample - centre, full_matrices=False)[2][:DIMENSIONS].T

    def target(kind: str, mark: Mark, vector: np.ndarray) -> Mark:
        return Mark(kind, mark.start, mark.end, unit((vector - centre) @ axes).astype(np.float16))

    def complete(p: Passage) -> Passage:
        marks = [target("clause_vector", mark, _blend(p, mark, base)) for mark in p.marked("gist")]
        marks += [target("clause_vector", mark, taught[_words(p, mark)]) for mark in p.marked("clause")]
        marks += [
            target("term_vector", m, base[_words(p, m).lower()]) for m in p.marks if m.kind in term_kinds
        ]
        return p.adding(marks).without("clause", "found_term")

    # A domain's example words are embedded alone, so the reader must know words and phrases alone too.
    alone = []
    for text in sorted(terms | gists):
        whole = Mark("", 0, len(text))
        alone.append(
            Passage(
                text, (target("term_vector", whole, base[text]), target("clause_vector", whole, base[text]))
            )
        )
    completed = [Source(s.name, [complete(p) for p in s.passages], s.rate, s.sentences) for s in sources]
    return [*completed, Source("words alone", alone, 0.3)]
