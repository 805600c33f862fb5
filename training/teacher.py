"""The reader's teacher: roberta-base, eight times its size, fine-tuned on the English labels.

The sets disagree on what a term is. The teacher is told which notion each text follows, so it learns from
mams without taking on its habits, and can then mark any text as semeval2014 or oats would.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tokenizers import Tokenizer, pre_tokenizers
from torch import Tensor, nn
from torch.nn import functional

from placebrief.models import heads
from placebrief.models.hub import HubModel
from placebrief.models.roberta import FIRST_POSITION, LAYERS
from placebrief.models.tokens import Tokeniser
from placebrief.reviews.languages import language_votes
from training.corpus import Source
from training.fit import fit, reader_losses
from training.network import Base, Encoder
from training.windows import Batch, epoch

ROBERTA = HubModel("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b", "MIT")
# The lowest layers hardly change in fine-tuning, and leaving them saves a quarter of the time.
FROZEN_LAYERS = 4
EPOCHS, BATCH_TOKENS = 4, 1024
OTHER_NOTIONS = {"absa/mams-atsa": 1}
# name: times seen in all
TEACHING = {
    "absa/semeval2014-restaurants": 5.0,
    "absa/mams-atsa": 1.5,
    "absa/oats-hotels": 2.0,
    "absa/asqp-restaurants": 2.0,
    "absa/semeval2016-restaurants": 1.0,
    "absa/opener-hotels": 1.5,
    "bare terms": 0.4,
    "terms": 2.5,
    "clauses": 2.0,
    "written clauses": 3.0,
    "damaged clauses": 0.08,
    "alerts": 1.8,
    "sentences/cola": 0.8,
    "sentences/ewt-review-boundaries": 1.5,
}


class TeacherTokeniser(Tokeniser):
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(str(ROBERTA.fetch("tokenizer.json")))
        self._tokenizer.encode_special_tokens = True
        self._tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.ByteLevel(add_prefix_space=True)]
        )
        self._tokenizer.post_processor = None
        self._bare_space = self._tokenizer.token_to_id("Ġ")


class TeacherNetwork(Encoder):
    def __init__(self) -> None:
        base = Base(ROBERTA, prefix="roberta.", first_position=FIRST_POSITION, epsilon=1e-5)
        super().__init__(LAYERS, 0.1, base, notions=1 + len(OTHER_NOTIONS))
        for frozen in (self.positions, self.breaks, self.boxes, self.norm, *self.layers[:FROZEN_LAYERS]):
            frozen.requires_grad_(False)
        width = self.words.shape[1]
        # Flags enter above the frozen layers, so that no gradient has to pass through those.
        self.head_breaks = nn.Parameter(self.breaks.data.clone())
        self.head_boxes = nn.Parameter(self.boxes.data.clone())
        self.head_output = nn.Linear(width, heads.WIDTH)
        self.head_output.bias.data[heads.ALERT] = -5.0

    def forward(self, batch: Batch) -> Tensor:
        _, breaks, boxes = batch.inputs
        states = self.attend(self.embed(batch), batch, self.layers[:FROZEN_LAYERS])
        flags = functional.embedding(breaks, self.head_breaks) + functional.embedding(boxes, self.head_boxes)
        return self.head_output(self.attend(states + 4 * flags, batch, self.layers[FROZEN_LAYERS:])).float()


def is_english(text: str) -> bool:
    votes = language_votes(text)
    return votes["en"] == max(votes.values()) if votes else text.isascii()


def train_teacher(sources: Sequence[Source], checkpoint: Path) -> TeacherNetwork:
    english = [
        replace(
            source,
            passages=[passage for passage in source.passages if is_english(passage.text)],
            rate=TEACHING[source.name] / EPOCHS,
            notion=OTHER_NOTIONS.get(source.name, 0),
        )
        for source in sources
        if source.name in TEACHING
    ]
    network, tokenise = TeacherNetwork(), TeacherTokeniser()
    fit(
        network,
        lambda number: epoch(english, tokenise, f"teacher {number}", BATCH_TOKENS),
        reader_losses,
        epochs=EPOCHS,
        rate=6e-5,
        fresh_rate=1e-3,
        checkpoint=checkpoint,
    )
    return network
