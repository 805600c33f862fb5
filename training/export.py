"""The trained network as an int8 ONNX graph, and back again."""

import math
from copy import deepcopy
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from torch import Tensor, nn

from placebrief.models.graphs import Array, Nodes, quantised
from training.network import ATTENTION_HEADS, HIDDEN, MAX_LOGIT, ClaimHead, Encoder, Layer, ReaderNetwork

HEAD_WIDTH = HIDDEN // ATTENTION_HEADS


class EncoderGraph(Nodes):
    """Its tensors have no batch axis. With one, the runtime would fuse each sum and norm into an operator that
    is seven times as slow as the two."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.origins: list[tuple[Array, list[str]]] = []
        """A writable view of each parameter, and the names of the constants whose product gives its values."""

    def encode(self, network: Encoder, words: str = "words") -> tuple[str, str]:
        """Each token before the first layer and after the last."""
        for name in ("positions", "breaks", "boxes"):
            words = self.add("Add", words, self.add("Gather", self.parameter(getattr(network, name)), name))
        embedded = rows = self.norm(words, network.norm)
        for layer in network.layers:
            rows = self.norm(self.add("Add", rows, self.attend(rows, layer)), layer.mix_norm)
            update = self.feed_forward(rows, layer.widen, layer.narrow)
            rows = self.norm(self.add("Add", rows, update), layer.narrow_norm)
        return embedded, rows

    def feed_forward(self, states: str, hidden: nn.Linear, output: nn.Linear) -> str:
        return self.linear(self.add("Gelu", self.linear(states, hidden)), output)

    def save(self, output: str, path: Path) -> None:
        inputs = {"words": np.empty((0, HIDDEN), np.float32)}
        inputs |= dict.fromkeys(("positions", "breaks", "boxes"), np.empty(0, np.int64))
        onnx.save(self.model(inputs, [output]), path)

    def parameter(self, parameter: Tensor) -> str:
        name = self.constant(values := parameter.detach().numpy())
        self.origins.append((values, [name]))
        return name

    def norm(self, rows: str, norm: nn.LayerNorm) -> str:
        return self.add(
            "LayerNormalization",
            rows,
            self.parameter(norm.weight),
            self.parameter(norm.bias),
            epsilon=norm.eps,
        )

    def linear(self, rows: str, linear: nn.Linear) -> str:
        weight = linear.weight.detach().numpy()
        names = list(map(self.constant, quantised(weight)))
        self.origins.append((weight.T, names))
        return self.add("DynamicQuantizeMatMul", rows, *names, "", self.parameter(linear.bias))

    def attend(self, rows: str, layer: Layer) -> str:
        # Written out, this is a fifth faster than the runtime's own attention.
        parts = self.linear(rows, layer.query_key_value)
        by_head = self.add("Reshape", parts, np.array([-1, 3, ATTENTION_HEADS, HEAD_WIDTH]))
        by_head = self.add("Transpose", by_head, perm=[1, 2, 0, 3])
        query, key, value = (self.add("Gather", by_head, np.array(part)) for part in range(3))
        scores = self.add("FusedMatMul", query, key, transB=1, alpha=HEAD_WIDTH**-0.5)
        mixed = self.add("Transpose", self.add("MatMul", self.add("Softmax", scores), value), perm=[1, 0, 2])
        return self.linear(self.add("Reshape", mixed, np.array([-1, HIDDEN])), layer.mix)


class _ReaderGraph(EncoderGraph):
    def __init__(self, network: ReaderNetwork) -> None:
        super().__init__("reader")
        states = self.add("Concat", *self.encode(network), axis=-1)
        others = self.feed_forward(states, network.head_hidden, network.head_output)
        claims = self.claims(
            self.add("Gelu", self.linear(states, network.claim_hidden)), network.claim_output
        )
        self.output = self.add("Concat", others, claims, axis=-1)

    def claims(self, rows: str, head: ClaimHead) -> str:
        odds = self.add(
            "Exp", self.add("Min", self.linear(rows, head.facets), np.array(MAX_LOGIT, np.float32))
        )
        signs = self.linear(rows, head.signs)
        sides = [self.add("Mul", odds, self.add("Sigmoid", side)) for side in (signs, self.add("Neg", signs))]
        return self.add("Mul", self.add("Concat", *sides, axis=-1), self.constant(head.calibration.numpy()))


def export(network: ReaderNetwork, path: Path) -> None:
    network = deepcopy(network)
    network.claim_output.signs.weight.data += network.claim_output.shared_sign.weight.data
    graph = _ReaderGraph(network)
    graph.save(graph.output, path)


def imported(path: Path) -> ReaderNetwork:
    """The network that an exported file holds, to within its rounding. A head that it lacks starts fresh."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer}
    network = ReaderNetwork()
    for values, names in _ReaderGraph(network).origins:
        if names[0] in stored:
            values[...] = math.prod(stored[name] for name in names)
    network.claim_output.shared_sign.weight.data[:] = 0
    return network
