"""RoBERTa with its question-answering head, as an ONNX graph."""

from pathlib import Path

import numpy as np
import onnx

from placebrief.models.graphs import Array, Graph
from placebrief.models.hub import map_tensor

WIDTH = 768
LAYERS = 12
FIRST_POSITION = 2
OUTLIERS = (77, 588)
"""These hidden dimensions are 30 to 70 times as large as the rest, which would get only a few int8 levels."""


def span_model(weights: Path) -> onnx.ModelProto:
    """From the tokens' `words` and `positions` to each token's logits for starting and ending the answer."""
    graph = Graph(weights, "roberta", heads=12, epsilon=1e-5, int8=True)
    offsets = graph.tensor("embeddings.position_embeddings.weight")[FIRST_POSITION:]
    offsets = offsets + graph.tensor("embeddings.token_type_embeddings.weight")
    rows = graph.norm(
        graph.add("Add", "words", graph.add("Gather", offsets, "positions")), "embeddings.LayerNorm"
    )
    *_, rows = graph.bert_layers(rows, LAYERS, OUTLIERS)
    head = (map_tensor(weights, f"qa_outputs.{part}") for part in ("weight", "bias"))
    inputs: dict[str, Array] = {"words": np.empty((0, WIDTH), np.float32), "positions": np.empty(0, np.int64)}
    return graph.model(inputs, [graph.add("Gemm", rows, *head, transB=1)])
