"""Fine-tune a multilingual cross-encoder into the reranker, and write its weights. Train the question model first."""

import logging
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from placebrief.analysis.answers.shortlist import passage
from placebrief.models import reranker as model
from placebrief.models.hub import HubModel
from placebrief.models.questions import shared_question_model
from training.export import EncoderGraph
from training.files import data_parser
from training.fit import Losses, fit
from training.network import HIDDEN, MINILM, Base, Encoder
from training.questions.pools import Pool, Question, pools
from training.windows import TAGS, Batch, Window, batched

MMARCO = HubModel(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "1427fd652930e4ba29e8149678df786c240d8825", "Apache-2.0"
)
ORIGIN = Base(MMARCO, first_position=2, epsilon=1e-5, prefix="roberta.")
LAYERS = 9
"""The last three of the twelve keep nothing but relevance, and do not learn a side."""
BATCH_TOKENS = 1536
WEIGHTS = {"hopeful": 0.3, "span": 0.35}
OF_EACH_SIDE = 2
NEGATIVES = ((0, 4), (4, 12), (12, 40))
"""One is drawn from each of these ranks of the shortlist."""


class Network(Encoder):
    """It takes the reader's word embeddings through a linear map, so that users download no second table."""

    def __init__(self, data: Path) -> None:
        super().__init__(LAYERS, 0.05, ORIGIN)
        own, self.words = self.words, MINILM.weights()["embeddings.word_embeddings.weight"][: len(self.words)]
        self.projection = _fitted(self.words, own, _token_counts(data, len(own)).sqrt() + 0.02)
        self.head_hidden, self.head_output = nn.Linear(2 * HIDDEN, HIDDEN), nn.Linear(HIDDEN, model.END + 1)

    def look_up(self, ids: Tensor) -> Tensor:
        return self.projection(self.words[ids]).float()

    def forward(self, batch: Batch) -> Tensor:
        return self.head_output(functional.gelu(self.head_hidden(torch.cat(self.encode(batch), -1)))).float()


def _token_counts(data: Path, size: int) -> Tensor:
    texts = (text for pool in pools(data) for text in pool.words.texts)
    ids = np.concatenate([model.pair("", model.Passage(text))[0] for text in texts])
    return torch.from_numpy(np.bincount(ids, minlength=size)).float()


def _fitted(inputs: Tensor, targets: Tensor, weights: Tensor) -> nn.Linear:
    """By weighted least squares."""
    inputs = functional.pad(inputs, (0, 1), value=1)
    weighted = (inputs * weights[:, None]).T
    solution, linear = torch.linalg.solve(weighted @ inputs, weighted @ targets), nn.Linear(HIDDEN, HIDDEN)
    linear.weight.data, linear.bias.data = solution[:-1].T.contiguous(), solution[-1].clone()
    return linear


def _window(pool: Pool, question: Question, clause: int) -> Window:
    said = passage(pool.words, clause)
    inputs = model.pair(question.text, said)
    first, last = int((inputs[2] == model.CLAUSE).argmax()), inputs.shape[1] - 1
    labels = {"relevance": clause in question.sides, "agreement": question.sides.get(clause)}
    labels["hopeful"] = {"+": True, "-": False}.get(question.claim[-1:])
    if clause in question.spans:
        (start, end), tokens = question.spans[clause], model.tokens_of(said.clause)
        inside = first + np.flatnonzero((tokens.starts < end) & (start < tokens.ends))
        labels["span"] = (inside[0], inside[-1]) if len(inside) and inside[-1] < last else None
    spans = [(kind, first, last, value) for kind, value in labels.items() if value is not None]
    return Window(inputs, np.zeros((len(TAGS), inputs.shape[1], 3), np.float16), spans)


@cache
def _misses(pool: Pool) -> list[list[int]]:
    """For each question, the clauses that do not answer it, in the shortlist's order."""
    scores = (pool.traits.of(one.text) @ shared_question_model().probe(one.text) for one in pool.questions)
    return [
        [clause for clause in np.argsort(-own).tolist() if clause not in one.sides]
        for one, own in zip(pool.questions, scores, strict=True)
    ]


def _drawn(pool: Pool, random: Random) -> Iterator[Window]:
    for question, misses in zip(pool.questions, _misses(pool), strict=True):
        clauses = [random.choice(some) for first, last in NEGATIVES if (some := misses[first:last])]
        clauses = clauses if question.sides else clauses[:2]
        for side in (True, False, None):
            some = [clause for clause, own in question.sides.items() if own is side]
            clauses += random.sample(some, min(len(some), OF_EACH_SIDE))
        yield from (_window(pool, question, clause) for clause in clauses)


def _loss(kind: str, outputs: Tensor, means: Tensor, spans: list) -> Tensor:
    rows, first, last, values = (torch.tensor(np.array(column)) for column in zip(*spans, strict=True))
    if kind == "span":
        positions = torch.arange(outputs.shape[1])
        outside = (positions < first[:, None]) | (positions >= last[:, None])
        logits = outputs[rows][..., model.START :].masked_fill(outside[..., None], -1e4)
        return functional.cross_entropy(logits, values, reduction="sum")
    relevance, hopeful, good = means[rows].T
    agreement = functional.softplus(hopeful + good) - torch.logaddexp(hopeful, good)
    logits = {"relevance": relevance, "hopeful": hopeful, "agreement": agreement}[kind]
    return functional.binary_cross_entropy_with_logits(logits, values.float(), reduction="sum")


def losses(outputs: Tensor, batch: Batch) -> Losses:
    segments = batch.inputs[2]
    among = torch.stack(
        [batch.present, batch.present & (segments == model.QUESTION), segments == model.CLAUSE], -1
    )
    means = (outputs[..., : model.START] * among).sum(1) / among.sum(1)
    return {
        kind: WEIGHTS.get(kind, 1) * _loss(kind, outputs, means, spans) / 40
        for kind, spans in batch.spans.items()
    }


def export(network: Network, path: Path) -> None:
    graph = EncoderGraph("reranker")
    states = graph.add("Concat", *graph.encode(network, graph.linear("words", network.projection)), axis=-1)
    graph.save(graph.feed_forward(states, network.head_hidden, network.head_output), path)


def main() -> None:
    options = data_parser(__doc__)
    options.add_argument("--epochs", type=int, default=3)
    options.add_argument("--checkpoint", type=Path, default=Path("reranker.pt"))
    options.add_argument("--output", type=Path, default=model.WEIGHTS)
    given = options.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    torch.manual_seed(0)
    network = Network(given.data)

    def epoch(number: int) -> list[list[Window]]:
        random = Random(number)
        return batched(
            [one for pool in pools(given.data) for one in _drawn(pool, random)], random, BATCH_TOKENS
        )

    fit(
        network,
        epoch,
        epochs=given.epochs,
        rate=1e-4,
        fresh_rate=7e-4,
        checkpoint=given.checkpoint,
        losses_of=losses,
        fresh_prefix="head",
    )
    export(network, given.output)


if __name__ == "__main__":
    main()
