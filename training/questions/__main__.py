"""Fine-tune the shipped reader into the question model, and write its weights."""

import logging
import tempfile
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from placebrief.analysis.answers.shortlist import Traits
from placebrief.facets import claim_ids
from placebrief.models import heads, reader
from placebrief.models import questions as model
from placebrief.models.tokens import WINDOW, shared_tokeniser
from placebrief.records.readings import DIMENSIONS
from training.export import export, imported
from training.files import data_parser
from training.fit import Losses, fit
from training.network import HIDDEN
from training.passages import Passage
from training.questions.examples import Example, Marks, drawn
from training.questions.pools import Question
from training.windows import Batch, Window, batched, to_window

BATCH_TOKENS = 1024
WHOLE = {"form": model.FORM, "language": model.LANGUAGE, "amenity": model.AMENITY}
BINARY = {"is_hopeful": model.HOPEFUL, "is_overall": model.OVERALL, "is_narrow": model.NARROW}
TOKENS = {"words": model.WORD, "cuts": model.CUT, "presence": model.PRESENCE}
UNMARKED = {"words": model.Word.THING, "cuts": 1, "presence": None}
"""In a partly marked example, an unmarked token may have any class below this."""
WEIGHTS = {"claims": 1.5, "language": 0.3, "words": 0.6, "cuts": 0.6, "presence": 0.6, "answered": 0.7}


def _allowed(example: Example, marks: Marks, kind: str) -> np.ndarray:
    """For each token, the classes that it may have."""
    tokens, classes = shared_tokeniser()(example.text), TOKENS[kind].stop - TOKENS[kind].start
    allowed = np.zeros((len(tokens.ids), classes), bool)
    allowed[:, : UNMARKED[kind] if example.is_partly_marked else 1] = True
    for start, end, mark in marks:
        allowed[(tokens.starts < end) & (start < tokens.ends)] = np.arange(classes) == mark
    return allowed[:WINDOW]


def _window(example: Example) -> Window:
    window = to_window(Passage(example.text), shared_tokeniser())
    count = window.inputs.shape[1] - 2
    labels = {kind: getattr(example, kind) for kind in BINARY}
    labels["form"] = example.forms and np.isin(model.FORMS, example.forms)
    labels["language"] = example.language and np.array(model.LANGUAGES) == example.language
    labels["amenity"] = None if example.amenity is None else np.array(model.AMENITIES) == example.amenity
    labels["claims"] = None if example.claims is None else np.isin(claim_ids(), example.claims)
    labels["answered"] = example.answered
    for kind in TOKENS:
        labels[kind] = None if (marks := getattr(example, kind)) is None else _allowed(example, marks, kind)
    if example.words is None and example.has_thing is False:
        labels["words"] = np.tile(np.arange(len(model.Word)) != model.Word.THING, (count, 1))
    elif example.words is None and example.has_thing:
        labels["has_thing"] = True
    window.spans = [(kind, 1, count + 1, value) for kind, value in labels.items() if value is not None]
    return window


def _any_of(logits: Tensor, allowed: Tensor) -> Tensor:
    """Cross-entropy, where any of the allowed classes is right."""
    return (logits.logsumexp(-1) - logits.masked_fill(~allowed, -1e4).logsumexp(-1)).sum()


def _retrieval(probe: Tensor, traits: Traits, question: Question) -> Tensor:
    """Each clause that answers should come before all of the pool's that do not."""
    scores = torch.from_numpy(traits.of(question.text)) @ probe
    answering = torch.zeros(len(scores), dtype=torch.bool)
    answering[list(question.sides)] = True
    return functional.softplus(scores[~answering].logsumexp(0) - scores[answering]).mean()


def _loss(kind: str, outputs: Tensor, spans: list) -> Tensor:
    rows, _, ends, values = zip(*spans, strict=True)
    outputs, positions = outputs[list(rows)], torch.arange(outputs.shape[1])
    inside = (positions > 0) & (positions < torch.tensor(ends)[:, None])
    if kind in TOKENS:
        return _any_of(outputs[..., TOKENS[kind]][inside], torch.from_numpy(np.concatenate(values)))
    if kind == "has_thing":
        things = outputs[..., model.WORD].log_softmax(-1)[..., model.Word.THING]
        return -things.masked_fill(~inside, -1e4).amax(1).sum()
    sums = (outputs * inside[..., None]).sum(1)
    means = sums / inside.sum(1, keepdim=True)
    if kind == "answered":
        return sum(_retrieval(probe, *one) for probe, one in zip(means[:, model.PROBE], values, strict=True))
    targets = torch.from_numpy(np.array(values))
    if kind in WHOLE:
        return _any_of(means[:, WHOLE[kind]], targets)
    logits = (
        (sums[:, model.CLAIMS_START :] + 1e-20).log() if kind == "claims" else means[:, BINARY[kind].start]
    )
    return functional.binary_cross_entropy_with_logits(logits, targets.float(), reduction="sum")


def losses(outputs: Tensor, batch: Batch) -> Losses:
    return {
        kind: WEIGHTS.get(kind, 1) * _loss(kind, outputs, spans) / 40 for kind, spans in batch.spans.items()
    }


def _head(of_reader: nn.Linear) -> nn.Linear:
    """At first it seeks the clauses whose vectors are like the question's own."""
    head = nn.Linear(2 * HIDDEN, model.CLAIMS_START)
    for own, given in zip(head.parameters(), of_reader.parameters(), strict=True):
        own.data[model.PROBE] = 0
        own.data[model.PROBE][: 2 * DIMENSIONS] = given.data[
            heads.CLAUSE_VECTOR.start : heads.TERM_VECTOR.stop
        ]
    head.bias.data[model.PROBE.stop - 1] = 2
    return head


def main() -> None:
    options = data_parser(__doc__)
    options.add_argument("--epochs", type=int, default=5)
    options.add_argument("--output", type=Path, default=model.WEIGHTS)
    given = options.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    torch.manual_seed(0)
    network = imported(reader.WEIGHTS)
    network.head_output = _head(network.head_output)

    def epoch(number: int) -> list[list[Window]]:
        random = Random(number)
        return batched(list(map(_window, drawn(given.data, random))), random, BATCH_TOKENS)

    with tempfile.TemporaryDirectory() as folder:
        fit(
            network,
            epoch,
            epochs=given.epochs,
            rate=1e-4,
            fresh_rate=1e-3,
            checkpoint=Path(folder, "questions.pt"),
            losses_of=losses,
            fresh_prefix="head",
        )
    export(network, given.output)


if __name__ == "__main__":
    main()
