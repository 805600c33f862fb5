"""The vision model: one pass of SigLIP over a photo gives its Look."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from placebrief.errors import ModelUnavailableError
from placebrief.looks import Look
from placebrief.models.features import BACKGROUND, DEPTHS, Rows, describe
from placebrief.models.hub import SIGLIP
from placebrief.models.images import open_picture
from placebrief.models.prepared import CACHE_VARIABLE, cache_folder, write_whole
from placebrief.models.prompts import embed_prompts

__all__ = ["Vision", "embed_prompts", "prepare_vision", "shared_vision", "vision_version"]

GRAPH = 1
"""Raise this when the graph or DEPTHS change, so that the prepared model is made again."""
FEATURES = 1
"""Raise this when the same graph comes to give other looks, so that stored ones are made again."""


@cache
def vision_version() -> str:
    background = hashlib.sha256(BACKGROUND.read_bytes()).hexdigest()
    return f"{SIGLIP.revision[:10]}.{GRAPH}.{background[:6]}.{FEATURES}"


def prepare_vision() -> None:
    """Download SigLIP and quantise its photo tower, unless this machine has done so before."""
    path = _prepared_path()
    if path.is_file():
        return
    from placebrief.models.siglip import photo_model

    SIGLIP.fetch("tokenizer.json")  # now, so that new prompts work offline later
    weights = SIGLIP.fetch("model.safetensors")
    try:
        content = photo_model(weights, DEPTHS).SerializeToString()
    except (KeyError, ValueError, MemoryError) as error:
        raise ModelUnavailableError(
            f"{weights} is damaged, or is not {SIGLIP.repository}. Delete or replace it and run again."
        ) from error
    try:
        write_whole(path, content)
    except OSError as error:
        raise ModelUnavailableError(
            f"Could not save the photo model in {path.parent} ({error.strerror}). "
            f"Set {CACHE_VARIABLE} to a folder with 100 MB free."
        ) from error


def _prepared_path() -> Path:
    return cache_folder() / f"photos-{SIGLIP.revision[:10]}.{GRAPH}.onnx"


class Vision:
    def __init__(self, model: Path) -> None:
        from placebrief.models.runtime import open_session

        self._session = open_session(model)

    def look(self, path: Path) -> tuple[Look, bytes]:
        """A photo's look, and its thumbnail as a JPEG without metadata. Raises UnreadablePhotoError."""
        picture = open_picture(path)
        return describe(picture, *self.outputs(picture.image)), picture.thumbnail()

    def outputs(self, image: Image.Image) -> tuple[Rows, list[Rows]]:
        """An RGB image's vector, and its patches' tokens after each of DEPTHS."""
        from placebrief.models.siglip import SIDE, to_patches

        pixels = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BICUBIC))
        vectors, *tokens = self._session.run(None, {"patches": to_patches(pixels)})
        return vectors[0], tokens


@cache
def shared_vision() -> Vision:
    """This process's vision model, loaded on first use."""
    prepare_vision()
    path = _prepared_path()
    with suppress(Exception):  # the runtime's errors share no base class
        return Vision(path)
    # The file is only a cache: if something has damaged it, make it again.
    path.unlink(missing_ok=True)
    prepare_vision()
    return Vision(path)
