"""The second stage: the first reader learns from its teacher, over about three million tokens of reviews.

The teacher knows English alone. In other languages, and for the vectors, the first reader's own outputs hold it steady.
"""

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import TypeVar

import numpy as np

from placebrief.models.tokens import WINDOW, Tokeniser
from training.corpus import Source
from training.fit import fit, log, reader_losses
from training.lessons import blended, lesson, lesson_of_phrase, surprise, teacher_rows
from training.network import ReaderNetwork, infer
from training.passages import Passage
from training.teacher import OTHER_NOTIONS, is_english, train_teacher
from training.unlabelled import english_passages, other_passages
from training.windows import Window, batched, drawn, to_window

SHARD = 4000
EPOCHS = 4
HARDEST = 0.25
"""This share of the teacher's lessons is seen a second time."""
PHRASES = 12_000
# The teacher marks these again as semeval2014 would.
RETAUGHT = ("absa/mams-atsa", "absa/asqp-restaurants", "absa/semeval2016-restaurants")
T = TypeVar("T")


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


def taught_rows(passages: Sequence[Passage], labelled: Sequence[Source], run: Path) -> list[np.ndarray]:
    teacher, rows = cache(partial(train_teacher, labelled, run / "roberta.pt")), []
    for start in range(0, len(passages), SHARD):
        shard = passages[start : start + SHARD]
        rows += kept(run / f"taught-{start}.pickle", lambda shard=shard: teacher_rows(teacher(), shard))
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
    first: ReaderNetwork, passages: Sequence[Passage], taught: Sequence[np.ndarray]
) -> list[Window]:
    """With the most surprising first."""
    tokenise, lessons = Tokeniser(), []
    for at, rows in _own_rows(first, passages, tokenise):
        window = lesson(passages[at], blended(rows, taught[at]), tokenise)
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


def _revised(source: Source) -> Source:
    """The first reader has seen the labelled sets many times, so one more pass in all is enough."""
    dropped = ("term", "term_known") if source.name in OTHER_NOTIONS else ()
    return replace(source, passages=[p.without(*dropped) for p in source.passages], rate=source.rate / EPOCHS)


def learn(
    network: ReaderNetwork,
    english: list[Window],
    steadying: list[Window],
    labelled: Sequence[Source],
    checkpoint: Path,
) -> None:
    tokenise, revised = Tokeniser(), [_revised(source) for source in labelled]
    lessons = [*english, *english[: int(HARDEST * len(english))], *steadying]
    Random(0).shuffle(lessons)

    def draw_epoch(number: int) -> list[list[Window]]:
        random = Random(f"distil {number}")
        return batched([*lessons[number::EPOCHS], *drawn(revised, tokenise, random)], random)

    fit(
        network, draw_epoch, reader_losses, epochs=EPOCHS, rate=1.2e-4, fresh_rate=2e-4, checkpoint=checkpoint
    )


def distil(network: ReaderNetwork, data: Path, labelled: Sequence[Source], run: Path) -> None:
    passages = kept(run / "unlabelled.pickle", lambda: for_the_teacher(data, labelled))
    english = kept(
        run / "english.pickle",
        lambda: english_lessons(network, passages, taught_rows(passages, labelled, run)),
    )
    steadying = kept(run / "steadying.pickle", lambda: steadying_lessons(network, data, labelled))
    learn(network, english, steadying, labelled, run / "distilled.pt")
