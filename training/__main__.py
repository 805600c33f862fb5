"""Train the reader and write it into the package. A run that is stopped resumes where it was."""

import argparse
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch

from placebrief.models.reader import WEIGHTS
from placebrief.models.tokens import Tokeniser
from training.corpus import Source, labelled_sources, later_sources, review_sources
from training.distil import distil, kept
from training.export import export, imported
from training.fit import fit, log, reader_losses
from training.network import ReaderNetwork
from training.translations import without_translated_dev
from training.vectors import segmented, with_vectors
from training.windows import epoch

# These sets carry the vectors into the languages that have no unlabelled reviews.
MORE_LANGUAGES = re.compile(r"mabsa|-(nl|ru|tr)$")


def train(network: ReaderNetwork, sources: Sequence[Source], epochs: int, checkpoint: Path) -> None:
    tokenise = Tokeniser()
    fit(
        network,
        lambda number: epoch(sources, tokenise, f"{checkpoint.stem} {number}"),
        reader_losses,
        epochs=epochs,
        rate=2e-4,
        fresh_rate=8e-4,
        checkpoint=checkpoint,
    )


def with_targets(draft: ReaderNetwork, data: Path, labelled: Sequence[Source], run: Path) -> list[Source]:
    """Give target vectors to the clauses and terms that the draft finds."""
    tokenise = Tokeniser()
    sources = [segmented(s, draft, tokenise) if MORE_LANGUAGES.search(s.name) else s for s in labelled]
    sources += [segmented(source, draft, tokenise) for source in review_sources(data, Random(0))]
    return with_vectors([*sources, *later_sources(data)], tokenise, run / "vectors.pt")


def first_reader(data: Path, labelled: Sequence[Source], run: Path) -> Path:
    network = ReaderNetwork()
    log.info("A draft, from the labelled sets alone")
    train(network, labelled, 1, run / "draft.pt")
    log.info("The first reader, with vectors")
    sources = kept(run / "sources.pickle", lambda: with_targets(network, data, labelled, run))
    train(network, sources, 3, run / "first.pt")
    export(network, run / "first.onnx")
    return run / "first.onnx"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, required=True, help="the folder with absa/, places/ and the rest"
    )
    parser.add_argument("--run", type=Path, default=Path("runs/reader"), help="a folder for checkpoints")
    parser.add_argument("--first", type=Path, help="skip the first stage, and teach this exported reader")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    data, run = options.data, options.run
    run.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)

    labelled = kept(
        run / "labelled.pickle",
        lambda: without_translated_dev(labelled_sources(data, Random(0)), data, Tokeniser()),
    )
    network = imported(options.first or first_reader(data, labelled, run))
    log.info("The reader, from its teacher")
    distil(network, data, [*labelled, *later_sources(data)], run)
    export(network, options.output)


if __name__ == "__main__":
    main()
