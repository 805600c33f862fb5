"""The trained network as an int8 ONNX graph, written with the runtime's fused operators."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from placebrief.models import heads
from training.network import ATTENTION_HEADS, EPSILON, HIDDEN, ReaderNetwork

_FUSED = {"Attention", "BiasGelu", "SkipLayerNormalization"}


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | Tensor, **attributes: float) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name, domain = f"{operator}{len(self.nodes)}", "com.microsoft" if operator in _FUSED else ""
        self.nodes.append(helper.make_node(operator, names, [name], name, domain=domain, **attributes))
        return name

    def _constant(self, value: Tensor) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value.detach().numpy()), name))
        return name

    def widen(self, states: str, linear: nn.Linear) -> str:
        return self.add("BiasGelu", self.add("MatMul", states, linear.weight.T), linear.bias)

    def residual(self, states: str, update: str, linear: nn.Linear, norm: nn.LayerNorm) -> str:
        product = self.add("MatMul", update, linear.weight.T)
        return self.add(
            "SkipLayerNormalization", product, states, norm.weight, norm.bias, linear.bias, epsilon=EPSILON
        )


def to_onnx(network: ReaderNetwork) -> onnx.ModelProto:
    graph = _Graph()
    summed = "words"
    for name, table in (
        ("positions", network.positions),
        ("breaks", network.breaks),
        ("boxes", network.boxes),
    ):
        summed = graph.add("Add", summed, graph.add("Gather", table, name))
    embedded = states = graph.add(
        "LayerNormalization", summed, network.norm.weight, network.norm.bias, epsilon=EPSILON
    )
    for layer in network.layers:
        projection = layer.query_key_value
        attended = graph.add(
            "Attention", states, projection.weight.T, projection.bias, num_heads=ATTENTION_HEADS
        )
        states = graph.residual(states, attended, layer.mix, layer.mix_norm)
        states = graph.residual(states, graph.widen(states, layer.widen), layer.narrow, layer.narrow_norm)
    hidden = graph.widen(graph.add("Concat", embedded, states, axis=-1), network.head_hidden)
    product = graph.add("MatMul", hidden, network.head_output.weight.T)
    output = graph.add("Add", product, network.head_output.bias)

    describe = helper.make_tensor_value_info
    inputs = [describe("words", TensorProto.FLOAT, [1, "tokens", HIDDEN])]
    inputs += [describe(name, TensorProto.INT64, [1, "tokens"]) for name in ("positions", "breaks", "boxes")]
    outputs = [describe(output, TensorProto.FLOAT, [1, "tokens", heads.WIDTH])]
    return helper.make_model(
        helper.make_graph(graph.nodes, "reader", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )


def export(network: ReaderNetwork, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder, "reader.onnx")
        onnx.save(to_onnx(network), exact)
        quantize_dynamic(
            exact,
            path,
            op_types_to_quantize=["MatMul", "Attention"],
            per_channel=True,
            reduce_range=True,  # eight-bit weights saturate on x86 processors without VNNI
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": TensorProto.FLOAT},
        )
