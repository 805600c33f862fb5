"""Train the reader and write it into the package. A run that is stopped resumes where it was."""

import argparse
import logging
import pickle
import re
from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch

from placebrief.models.reader import WEIGHTS
from placebrief.models.tokens import Tokeniser
from training.corpus import Source, labelled_sources, later_sources, review_sources
from training.export import export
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
        lambda number: epoch(sources, tokenise, Random(f"{checkpoint.stem} {number}")),
        reader_losses,
        epochs=epochs,
        rate=2e-4,
        checkpoint=checkpoint,
    )


def prepare(network: ReaderNetwork, data: Path, run: Path) -> list[Source]:
    """Train a draft on the labelled sets, and give target vectors to the clauses and terms that it finds."""
    tokenise = Tokeniser()
    labelled = without_translated_dev(labelled_sources(data, Random(0)), data, tokenise)
    log.info("A draft, from the labelled sets alone")
    train(network, labelled, 1, run / "draft.pt")
    log.info("Target vectors")
    sources = [segmented(s, network, tokenise) if MORE_LANGUAGES.search(s.name) else s for s in labelled]
    sources += [segmented(source, network, tokenise) for source in review_sources(data, Random(0))]
    return with_vectors([*sources, *later_sources(data)], tokenise, run / "teacher.pt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, required=True, help="the folder with absa/, places/ and the rest"
    )
    parser.add_argument("--run", type=Path, default=Path("runs/reader"), help="a folder for checkpoints")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    parser.add_argument("--epochs", type=int, default=3)
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    options.run.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)

    network, prepared = ReaderNetwork(), options.run / "sources.pickle"
    if prepared.exists():
        network.load_state_dict(torch.load(options.run / "draft.pt")["network"])
    else:
        prepared.write_bytes(pickle.dumps(prepare(network, options.data, options.run)))
    log.info("The reader, from everything")
    train(network, pickle.loads(prepared.read_bytes()), options.epochs, options.run / "reader.pt")
    export(network, options.output)


if __name__ == "__main__":
    main()
