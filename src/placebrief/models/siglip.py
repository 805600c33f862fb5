"""SigLIP's two towers as ONNX graphs, written with the runtime's fused operators around the hub's weights."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray

from placebrief.models.graphs import Array, Graph

WIDTH = 768
LAYERS = 12
HEADS = 12
EPSILON = 1e-6
SIDE = 224
PATCH = 16
PROMPT_TOKENS = 64


class _Tower(Graph):
    def __init__(self, weights: Path, prefix: str, *, int8: bool = False) -> None:
        super().__init__(weights, prefix, heads=HEADS, epsilon=EPSILON, int8=int8)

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


def photo_model(weights: Path, depths: Sequence[int], *, int8: bool = True) -> onnx.ModelProto:
    """From `patches`, a row of pixels each, to the photo's vector and its tokens after each of `depths`."""
    tower = _Tower(weights, "vision_model", int8=int8)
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
