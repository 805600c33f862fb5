"""The trained network as an int8 ONNX graph, written with the runtime's fused operators, and back again."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from placebrief.models.graphs import Nodes
from training.network import ATTENTION_HEADS, EPSILON, HIDDEN, ReaderNetwork


class _ReaderGraph(Nodes):
    """Its constants share their memory with the network's parameters."""

    def __init__(self, network: ReaderNetwork) -> None:
        super().__init__("reader")
        summed = "words"
        for name in ("positions", "breaks", "boxes"):
            summed = self.apply("Add", summed, self.apply("Gather", getattr(network, name), name))
        embedded = states = self.apply(
            "LayerNormalization", summed, network.norm.weight, network.norm.bias, epsilon=EPSILON
        )
        for layer in network.layers:
            projection = layer.query_key_value
            attended = self.apply(
                "Attention", states, projection.weight.T, projection.bias, num_heads=ATTENTION_HEADS
            )
            states = self.residual(states, attended, layer.mix, layer.mix_norm)
            states = self.residual(states, self.widen(states, layer.widen), layer.narrow, layer.narrow_norm)
        hidden = self.widen(self.apply("Concat", embedded, states, axis=-1), network.head_hidden)
        product = self.apply("MatMul", hidden, network.head_output.weight.T)
        self.output = self.apply("Add", product, network.head_output.bias)

    def apply(self, operator: str, *inputs: str | Tensor, **attributes: float) -> str:
        arrays = (value if isinstance(value, str) else value.detach().numpy() for value in inputs)
        return self.add(operator, *arrays, **attributes)

    def widen(self, states: str, linear: nn.Linear) -> str:
        return self.apply("BiasGelu", self.apply("MatMul", states, linear.weight.T), linear.bias)

    def residual(self, states: str, update: str, linear: nn.Linear, norm: nn.LayerNorm) -> str:
        product = self.apply("MatMul", update, linear.weight.T)
        return self.apply(
            "SkipLayerNormalization", product, states, norm.weight, norm.bias, linear.bias, epsilon=EPSILON
        )


def export(network: ReaderNetwork, path: Path) -> None:
    graph = _ReaderGraph(network)
    inputs = {"words": np.empty((1, 0, HIDDEN), np.float32)}
    inputs |= dict.fromkeys(("positions", "breaks", "boxes"), np.empty((1, 0), np.int64))
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder, "reader.onnx")
        onnx.save(graph.model(inputs, [graph.output]), exact)
        quantize_dynamic(
            exact,
            path,
            op_types_to_quantize=["MatMul", "Attention"],
            per_channel=True,
            reduce_range=True,  # eight-bit weights saturate on x86 processors without VNNI
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": TensorProto.FLOAT},
        )


def imported(path: Path) -> ReaderNetwork:
    """The network that an exported file holds, to within its rounding."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer}
    network = ReaderNetwork()
    for name, values in _ReaderGraph(network).constants.items():
        values[...] = (
            stored[name] if name in stored else stored[f"{name}_quantized"] * stored[f"{name}_scale"]
        )
    return network
