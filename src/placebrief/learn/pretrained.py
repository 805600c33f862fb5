"""Frozen hub models in torch."""

import json
from collections.abc import Callable
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from transformers.utils import logging

from placebrief.errors import ModelUnavailableError
from placebrief.models.hub import HubModel

PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
"""bfloat16 only where the processor has it. Emulated, it is several times slower than float32."""


def load_pretrained(
    source: HubModel, architecture: Any, rename: Callable[[str], str] = str, **settings: Any
) -> torch.nn.Module:
    """`rename` gives the name that `architecture` has for a weight, and `settings` amend its configuration."""
    config, weights = source.fetch("config.json"), source.fetch("model.safetensors")
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        model, faults = architecture.from_pretrained(
            None,
            config=architecture.config_class(**json.loads(config.read_bytes()) | settings),
            state_dict={rename(name): tensor for name, tensor in load_file(weights).items()},
            dtype=PRECISION,
            output_loading_info=True,
        )
        if faults["missing_keys"]:  # transformers would fill them at random
            raise ValueError(f"it lacks {min(faults['missing_keys'])}")
    except (SafetensorError, ValueError) as error:
        raise ModelUnavailableError(
            f"{weights} is damaged, or is not {source.repository} ({error}). Delete it and run again."
        ) from error
    frozen: torch.nn.Module = model.to(memory_format=torch.channels_last).eval().requires_grad_(False)
    return frozen
