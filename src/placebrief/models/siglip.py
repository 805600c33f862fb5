"""SigLIP's two towers as ONNX graphs, written with the runtime's fused operators around the hub's weights."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from placebrief.models.hub import map_tensor

WIDTH = 768
LAYERS = 12
HEADS = 12
EPSILON = 1e-6
SIDE = 224
PATCH = 16
PROMPT_TOKENS = 64
# Seven bits: eight-bit weights saturate on x86 processors without VNNI.
MAX_WEIGHT = 63
# GELU goes no lower than minus this, so a row's range is known from its maximum alone.
GELU_DEPTH = 0.17

_FUSED = {"DynamicQuantizeMatMul", "FastGelu", "MultiHeadAttention"}

Array = NDArray[Any]


class _Tower:
    """Gathers the nodes and constants of one tower, in float32."""

    def __init__(self, weights: Path, prefix: str) -> None:
        self._weights, self._prefix = weights, prefix
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, Array] = {}

    def tensor(self, name: str) -> Array:
        return map_tensor(self._weights, f"{self._prefix}.{name}")

    def pair(self, name: str) -> tuple[Array, Array]:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name, domain = f"{operator}{len(self.nodes)}", "com.microsoft" if operator in _FUSED else ""
        self.nodes.append(helper.make_node(operator, names, [name], name, domain=domain, **attributes))
        return name

    def _constant(self, value: Array) -> str:
        name = f"constant{len(self.constants)}"
        self.constants[name] = value
        return name

    def linear(self, rows: str, *layers: tuple[Array, Array], after_gelu: bool = False) -> list[str]:
        """Apply each of several layers to the same rows."""
        return [self.add("Gemm", rows, weight, bias, transB=1) for weight, bias in layers]

    def norm(self, rows: str, name: str) -> str:
        return self.add("LayerNormalization", rows, *self.pair(name), epsilon=EPSILON)

    def attend(self, query: str, key: str, value: str, output_layer: str) -> str:
        batch_axis = np.array([0], np.int64)
        batches = [self.add("Unsqueeze", rows, batch_axis) for rows in (query, key, value)]
        mixed = self.add("Squeeze", self.add("MultiHeadAttention", *batches, num_heads=HEADS), batch_axis)
        return self.linear(mixed, self.pair(output_layer))[0]

    def feed_forward(self, rows: str, norm: str, mlp: str) -> str:
        (wide,) = self.linear(self.norm(rows, norm), self.pair(f"{mlp}.fc1"))
        (update,) = self.linear(self.add("FastGelu", wide), self.pair(f"{mlp}.fc2"), after_gelu=True)
        return self.add("Add", rows, update)

    def encode(self, rows: str) -> Iterator[str]:
        """The tokens after each layer."""
        for index in range(LAYERS):
            layer = f"encoder.layers.{index}"
            projections = [self.pair(f"{layer}.self_attn.{part}_proj") for part in "qkv"]
            query, key, value = self.linear(self.norm(rows, f"{layer}.layer_norm1"), *projections)
            rows = self.add("Add", rows, self.attend(query, key, value, f"{layer}.self_attn.out_proj"))
            rows = self.feed_forward(rows, f"{layer}.layer_norm2", f"{layer}.mlp")
            yield rows

    def model(self, inputs: dict[str, Array], outputs: Sequence[str]) -> onnx.ModelProto:
        """Constants that are not among the example `inputs` are stored in the model."""
        graph = helper.make_graph(
            self.nodes,
            self._prefix,
            [
                helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
                for name, value in inputs.items()
            ],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            [
                numpy_helper.from_array(value, name)
                for name, value in self.constants.items()
                if name not in inputs
            ],
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)


class _Int8Tower(_Tower):
    def linear(self, rows: str, *layers: tuple[Array, Array], after_gelu: bool = False) -> list[str]:
        # A few tokens are twenty times the size of the rest, and the runtime picks one scale for all of
        # them. Bringing each row to the same range first removes four fifths of the error.
        if after_gelu:
            peak = self.add("Max", self.add("ReduceMax", rows, axes=[-1]), np.array(GELU_DEPTH, np.float32))
        else:
            peak = self.add("ReduceMax", self.add("Abs", rows), axes=[-1])
        level = self.add("Div", rows, peak)
        results = []
        for weight, bias in layers:
            step = np.abs(weight).max(axis=1) / MAX_WEIGHT
            product = self.add("DynamicQuantizeMatMul", level, np.rint(weight.T / step).astype(np.int8), step)
            results.append(self.add("Add", self.add("Mul", product, peak), bias))
        return results


def photo_model(weights: Path, depths: Sequence[int], *, int8: bool = True) -> onnx.ModelProto:
    """From `patches`, a row of pixels each, to the photo's vector and its tokens after each of `depths`."""
    tower = (_Int8Tower if int8 else _Tower)(weights, "vision_model")
    kernel, bias = tower.pair("embeddings.patch_embedding")
    positions = tower.tensor("embeddings.position_embedding.weight")
    embedded = tower.add("Gemm", "patches", kernel.reshape(WIDTH, -1), positions + bias, transB=1)
    states = list(tower.encode(embedded))

    query_layer, *layers = zip(
        np.split(tower.tensor("head.attention.in_proj_weight"), 3),
        np.split(tower.tensor("head.attention.in_proj_bias"), 3),
        strict=True,
    )
    query = tower.add("Gemm", tower.tensor("head.probe")[0], *query_layer, transB=1)
    key, value = tower.linear(tower.norm(states[-1], "post_layernorm"), *layers)
    pooled = tower.attend(query, key, value, "head.attention.out_proj")
    vector = tower.feed_forward(pooled, "head.layernorm", "head.mlp")
    patches = np.empty((len(positions), 3 * PATCH * PATCH), np.float32)
    return tower.model({"patches": patches}, [vector, *(states[depth - 1] for depth in depths)])


def prompt_model(weights: Path) -> tuple[onnx.ModelProto, dict[str, Array]]:
    """From a prompt's token `ids` to its vector, and the weights to pass in beside them.

    The weights stay in the hub's memory-mapped file, so the model takes no time to load and no disk.
    """
    tower = _Tower(weights, "text_model")
    words = tower.add("Gather", tower.tensor("embeddings.token_embedding.weight"), "ids")
    *_, states = tower.encode(tower.add("Add", words, tower.tensor("embeddings.position_embedding.weight")))
    last = tower.add("Gather", states, np.array([PROMPT_TOKENS - 1], np.int64))
    vector = tower.linear(tower.norm(last, "final_layer_norm"), tower.pair("head"))
    passed = {name: value for name, value in tower.constants.items() if value.dtype == np.float32}
    return tower.model({"ids": np.empty(PROMPT_TOKENS, np.int64), **passed}, vector), passed


def to_patches(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Cut a SIDE by SIDE RGB picture into the rows that the photo model takes."""
    across = SIDE // PATCH
    patches = pixels.reshape(across, PATCH, across, PATCH, 3).transpose(0, 2, 4, 1, 3)
    return patches.reshape(across * across, -1).astype(np.float32) / np.float32(127.5) - np.float32(1)
