"""The second stage: the first reader learns from its teacher, over about three million tokens of reviews.

The teacher knows English alone. In other languages, and for the vectors, the first reader's own outputs hold it steady.
"""

import pickle
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import TypeVar

import numpy as np
from torch import Tensor

from placebrief.models.tokens import WINDOW, Tokeniser
from training.corpus import Source
from training.fit import Losses, fit, log, reader_losses
from training.lessons import blended, doubt, lesson, lesson_of_phrase, surprise, teacher_rows
from training.network import Encoder, ReaderNetwork, infer
from training.passages import Passage
from training.teacher import OTHER_NOTIONS, is_english, train_teacher
from training.unlabelled import english_passages, other_passages, restaurant_sentences
from training.windows import Batch, Window, batched, drawn, to_window

SHARD = 4000
EPOCHS = 4
DOUBTFUL = 20_000
LAST_ROUND_SHARE = 0.7
"""The weights end between those of the two rounds, which evens out what each got wrong."""
PHRASES = 12_000
# The teacher marks these again as semeval2014 would.
RETAUGHT = ("absa/mams-atsa", "absa/asqp-restaurants", "absa/semeval2016-restaurants")
T = TypeVar("T")


@dataclass(frozen=True)
class Round:
    name: str
    share: float
    """The teacher's share in a lesson, beside the reader's own."""
    rate: float
    revision: float
    """Passes over the labelled sets, which the first reader has seen many times."""
    emphasis: float
    """On the polarity of terms."""


BROAD = Round("broad", share=0.6, rate=1.2e-4, revision=1, emphasis=1)
POINTED = Round("pointed", share=0.9, rate=1e-4, revision=0.5, emphasis=2.5)
"""Most reviews are easy. This round is on the sentences that leave the reader in doubt."""


def kept(path: Path, make: Callable[[], T]) -> T:
    """Made once, however often the run is resumed."""
    if not path.exists():
        path.with_suffix(".part").write_bytes(pickle.dumps(make()))
        path.with_suffix(".part").replace(path)
    return pickle.loads(path.read_bytes())


def for_the_teacher(data: Path, labelled: Sequence[Source]) -> list[Passage]:
    texts = {p.text for source in labelled if source.name in RETAUGHT for p in source.passages}
    passages = [*english_passages(data), *map(Passage, sorted(texts))]
    passages = [p for p in passages if is_english(p.text) and any(map(str.isalnum, p.text))]
    return Random(0).sample(passages, len(passages))


def taught_rows(
    teacher: Callable[[], Encoder], passages: Sequence[Passage], folder: Path
) -> list[np.ndarray]:
    folder.mkdir(exist_ok=True)
    rows = []
    for start in range(0, len(passages), SHARD):
        shard = passages[start : start + SHARD]
        rows += kept(folder / f"{start}.pickle", lambda shard=shard: teacher_rows(teacher(), shard))
        log.info("The teacher has read %d of %d passages", len(rows), len(passages))
    return rows


def _own_rows(
    network: ReaderNetwork, passages: Sequence[Passage], tokenise: Tokeniser
) -> Iterator[tuple[int, np.ndarray]]:
    windows = [to_window(passage, tokenise) for passage in passages]
    for at, output in infer(network, windows):
        if 2 < (size := windows[at].inputs.shape[1]) < WINDOW + 2:
            yield at, output[1 : size - 1].numpy()


def english_lessons(
    first: ReaderNetwork, passages: Sequence[Passage], taught: Sequence[np.ndarray], share: float
) -> list[Window]:
    """With the most surprising first."""
    tokenise, lessons = Tokeniser(), []
    for at, rows in _own_rows(first, passages, tokenise):
        window = lesson(
            passages[at], blended(rows, taught[at], tokenise(passages[at].text).begins_word, share), tokenise
        )
        lessons.append((-surprise(window, rows), at, window))
    return [window for *_, window in sorted(lessons)]


def steadying_lessons(first: ReaderNetwork, data: Path, labelled: Sequence[Source]) -> list[Window]:
    tokenise, random = Tokeniser(), Random(0)
    marked = [p for source in labelled if source.name.startswith("absa/") for p in source.passages]
    foreign = [Passage(p.text) for p in marked if not is_english(p.text) and random.random() < 0.25]
    passages = [*other_passages(data), *foreign]
    lessons = [lesson(passages[at], rows, tokenise) for at, rows in _own_rows(first, passages, tokenise)]
    every = [p for source in labelled for p in source.passages]
    phrases = {
        p.text[m.start : m.end].lower() for p in every for m in p.marks if m.kind in ("term", "subject")
    }
    phrases |= {gist.strip() for p in every for mark in p.marked("gist") for gist in mark.value.split("&")}
    alone = [Passage(phrase) for phrase in random.sample(sorted(phrases), PHRASES)]
    return lessons + [
        lesson_of_phrase(alone[at].text, rows, tokenise) for at, rows in _own_rows(first, alone, tokenise)
    ]


def doubtful(network: ReaderNetwork, passages: Sequence[Passage]) -> list[Passage]:
    tokenise = Tokeniser()
    english = [passage for passage in passages if is_english(passage.text)]
    doubts = {
        at: doubt(rows, tokenise(english[at].text).begins_word)
        for at, rows in _own_rows(network, english, tokenise)
    }
    return [english[at] for at in sorted(doubts, key=doubts.__getitem__, reverse=True)[:DOUBTFUL]]


def learn(
    network: ReaderNetwork, lessons: list[Window], labelled: Sequence[Source], plan: Round, run: Path
) -> None:
    tokenise, lessons = Tokeniser(), Random(0).sample(lessons, len(lessons))
    revised = [
        replace(
            source,
            passages=[
                p.without("term", "term_known") if source.name in OTHER_NOTIONS else p
                for p in source.passages
            ],
            rate=source.rate * plan.revision / EPOCHS,
        )
        for source in labelled
    ]

    def draw_epoch(number: int) -> list[list[Window]]:
        random = Random(f"{plan.name} {number}")
        return batched([*lessons[number::EPOCHS], *drawn(revised, tokenise, random)], random)

    def losses_of(outputs: Tensor, batch: Batch) -> Losses:
        losses = reader_losses(outputs, batch)
        return {
            kind: loss * (plan.emphasis if kind == "term_polarity" else 1) for kind, loss in losses.items()
        }

    checkpoint = run / f"{plan.name}.pt"
    fit(network, draw_epoch, losses_of, epochs=EPOCHS, rate=plan.rate, fresh_rate=2e-4, checkpoint=checkpoint)


def distil(network: ReaderNetwork, data: Path, labelled: Sequence[Source], run: Path) -> None:
    teacher = cache(partial(train_teacher, labelled, run / "roberta.pt"))

    def lessons_of(plan: Round, choose: Callable[[], list[Passage]]) -> list[Window]:
        passages = kept(run / f"{plan.name}-passages.pickle", choose)
        return kept(
            run / f"{plan.name}-lessons.pickle",
            lambda: english_lessons(
                network, passages, taught_rows(teacher, passages, run / plan.name), plan.share
            ),
        )

    steadying = kept(run / "steadying.pickle", lambda: steadying_lessons(network, data, labelled))
    broad = lessons_of(BROAD, lambda: for_the_teacher(data, labelled))
    hardest = broad[: len(broad) // 4]
    learn(network, [*broad, *hardest, *steadying], labelled, BROAD, run)
    earlier = deepcopy(network.state_dict())
    pointed = lessons_of(POINTED, lambda: doubtful(network, restaurant_sentences(data)))
    learn(
        network, [*pointed * 3, *hardest, *broad[len(hardest) :: 5], *steadying[::2]], labelled, POINTED, run
    )
    network.load_state_dict(
        {name: earlier[name].lerp(last, LAST_ROUND_SHARE) for name, last in network.state_dict().items()}
    )
