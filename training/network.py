"""The reader in torch: the base model's first layers under one small head."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from placebrief.learn.pretrained import PRECISION
from placebrief.models import heads
from placebrief.models.hub import READER_BASE, HubModel
from training.windows import Batch, Window, by_length, collate

HIDDEN, ATTENTION_HEADS, EPSILON = 384, 12, 1e-12
READER_LAYERS, BASE_LAYERS = 6, 12
CLAIM_HIDDEN = 512
FACETS = (heads.CLAIM.stop - heads.CLAIM.start) // 2
MAX_LOGIT = 30.0


@dataclass(frozen=True)
class Base:
    """A pretrained encoder with BERT's architecture."""

    model: HubModel
    first_position: int = 0
    epsilon: float = EPSILON
    prefix: str = ""

    def weights(self) -> dict[str, Tensor]:
        stored = load_file(self.model.fetch("model.safetensors"))
        return {name.removeprefix(self.prefix): tensor for name, tensor in stored.items()}


MINILM = Base(READER_BASE)


def mixed_precision() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == PRECISION)


class Dropout(nn.Module):
    """Dropout with masks cut from one random array: on a CPU, drawing new ones takes longer than the layer."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.stock = ((torch.rand(1 << 22) >= rate) / (1 - rate)).bfloat16()

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        start = int(torch.randint(len(self.stock) - values.numel(), ()))
        return values * self.stock[start : start + values.numel()].view(values.shape)


class Layer(nn.Module):
    def __init__(self, base: dict[str, Tensor], index: int, dropout: Dropout, epsilon: float) -> None:
        super().__init__()
        self.dropout = dropout
        width = len(base["embeddings.LayerNorm.bias"])
        self.query_key_value = nn.Linear(width, 3 * width)
        self.mix, self.mix_norm = nn.Linear(width, width), nn.LayerNorm(width, epsilon)
        self.widen = nn.Linear(width, 4 * width)
        self.narrow, self.narrow_norm = nn.Linear(4 * width, width), nn.LayerNorm(width, epsilon)
        origins = {
            self.query_key_value: [f"attention.self.{part}" for part in ("query", "key", "value")],
            self.mix: ["attention.output.dense"],
            self.mix_norm: ["attention.output.LayerNorm"],
            self.widen: ["intermediate.dense"],
            self.narrow: ["output.dense"],
            self.narrow_norm: ["output.LayerNorm"],
        }
        for module, names in origins.items():
            for kind, parameter in module.named_parameters():
                parameter.data = torch.cat([base[f"encoder.layer.{index}.{name}.{kind}"] for name in names])

    def forward(self, states: Tensor, padding: Tensor) -> Tensor:
        rows, length, width = states.shape
        parts = self.query_key_value(states).view(rows, length, 3, ATTENTION_HEADS, -1)
        query, key, value = parts.permute(2, 0, 3, 1, 4)
        # Written out, this is six times as fast in bfloat16 on a CPU as torch's fused attention.
        scores = (query * query.shape[-1] ** -0.5) @ key.transpose(-1, -2)
        attended = (scores + padding.to(scores.dtype)).softmax(-1) @ value
        mixed = self.mix(attended.transpose(1, 2).reshape(rows, length, width))
        states = self.mix_norm(states + self.dropout(mixed))
        return self.narrow_norm(states + self.dropout(self.narrow(functional.gelu(self.widen(states)))))


class Encoder(nn.Module):
    """A base model's first `depth` layers. Word embeddings are frozen, and stay out of checkpoints."""

    def __init__(self, depth: int, dropout: float, origin: Base = MINILM) -> None:
        super().__init__()
        base = origin.weights()
        self.words = base["embeddings.word_embeddings.weight"]
        width = self.words.shape[1]
        positions = base["embeddings.position_embeddings.weight"][origin.first_position :][:128]
        self.positions = nn.Parameter(positions + base["embeddings.token_type_embeddings.weight"][0])
        self.breaks = nn.Parameter(torch.zeros(2, width))
        self.boxes = nn.Parameter(torch.zeros(len(heads.BOXES), width))
        self.norm = nn.LayerNorm(width, origin.epsilon)
        self.norm.load_state_dict({kind: base[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias")})
        self.dropout = Dropout(dropout)
        self.layers = nn.ModuleList(
            Layer(base, index, self.dropout, origin.epsilon) for index in range(depth)
        )

    def look_up(self, ids: Tensor) -> Tensor:
        return self.words[ids]

    def embed(self, batch: Batch) -> Tensor:
        ids, breaks, boxes = batch.inputs
        flags = functional.embedding(breaks, self.breaks) + functional.embedding(boxes, self.boxes)
        return self.dropout(self.norm(self.look_up(ids) + self.positions[: ids.shape[1]] + flags))

    def attend(self, states: Tensor, batch: Batch, layers: Iterable[Layer]) -> Tensor:
        padding = torch.where(batch.present, 0.0, -1e4)[:, None, None, :]
        for layer in layers:
            states = layer(states, padding)
        return states

    def encode(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each token before the first layer and after the last."""
        embedded = self.embed(batch)
        return embedded, self.attend(embedded, batch, self.layers)


class SentenceEncoder(Encoder):
    """The base model whole, giving one unit vector for each text."""

    def __init__(self) -> None:
        super().__init__(BASE_LAYERS, 0.05)

    def forward(self, batch: Batch) -> Tensor:
        _, states = self.encode(batch)
        return functional.normalize((states.float() * batch.present[..., None]).sum(1), dim=-1)


class ClaimHead(nn.Module):
    """Each token's odds of each claim. The odds of a facet are split between its two signs."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.facets, self.signs = nn.Linear(width, FACETS), nn.Linear(width, FACETS)
        # A sign that all facets share lets a rare one learn praise and blame from the rest.
        self.shared_sign = nn.Linear(width, 1, bias=False)
        self.facets.bias.data[:] = -8.0
        self.register_buffer("calibration", torch.ones(2 * FACETS))

    def forward(self, states: Tensor) -> Tensor:
        odds = self.facets(states).float().clamp(max=MAX_LOGIT).exp()
        signs = (self.signs(states) + self.shared_sign(states)).float()
        return torch.cat([odds * signs.sigmoid(), odds * (-signs).sigmoid()], -1) * self.calibration


class ReaderNetwork(Encoder):
    def __init__(self) -> None:
        super().__init__(READER_LAYERS, 0.1)
        self.head_hidden = nn.Linear(2 * HIDDEN, 2 * HIDDEN)
        self.head_output = nn.Linear(2 * HIDDEN, heads.CLAIM.start)
        self.claim_hidden = nn.Linear(2 * HIDDEN, CLAIM_HIDDEN)
        self.claim_output = ClaimHead(CLAIM_HIDDEN)

    def forward(self, batch: Batch) -> Tensor:
        # The heads also see the bare word, which keeps rare dishes apart in the vectors.
        states = torch.cat(self.encode(batch), -1)
        others = self.head_output(functional.gelu(self.head_hidden(states))).float()
        return torch.cat([others, self.claim_output(functional.gelu(self.claim_hidden(states)))], -1)


def infer(network: Encoder, windows: Sequence[Window]) -> Iterator[tuple[int, Tensor]]:
    """Each window's position and output, in no particular order."""
    network.eval()
    for group in by_length(windows):
        with torch.inference_mode(), mixed_precision():
            outputs = network(collate([windows[position] for position in group]))
        yield from zip(group, outputs, strict=True)
