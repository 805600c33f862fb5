"""The model work that a worker does. Models load once in each process, on first use."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from placebrief.ingest.photos import content_of
from placebrief.models.images import UnreadablePhotoError
from placebrief.models.reader import shared_reader
from placebrief.models.vision import shared_vision
from placebrief.readings import Reading
from placebrief.store.photos import Sight


def read_texts(texts: Sequence[tuple[bytes, dict[str, str]]]) -> dict[bytes, list[Reading]]:
    reader = shared_reader()
    return {content: [reader.read(text, field) for field, text in parts.items()] for content, parts in texts}


def embed_examples(phrases: Sequence[str]) -> NDArray[np.float32]:
    return shared_reader().embed(phrases)


def look_at(photos: Sequence[tuple[bytes, Path, bytes | None]]) -> dict[bytes, Sight]:
    """Each photo comes with its content's hash, its path, and the thumbnail of an earlier look, if any."""
    sights: dict[bytes, Sight] = {}
    for content, path, thumbnail in photos:
        try:
            if path.is_file() and content_of(path) == content:
                sights[content] = shared_vision().look(path)
            elif thumbnail:  # the original has moved, and a new model must make do with what the library kept
                with TemporaryDirectory() as folder:
                    Path(folder, "thumbnail").write_bytes(thumbnail)
                    sights[content] = shared_vision().look(Path(folder, "thumbnail"))[0], thumbnail
        except UnreadablePhotoError as error:
            sights[content] = str(error)
    return sights
