"""The pretrained models that placebrief downloads, each pinned to one revision."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from placebrief.errors import ModelUnavailableError

FOLDER_VARIABLE = "PLACEBRIEF_MODELS"


def _is_whole(path: Path) -> bool:
    """A copy that was cut short would otherwise fail deep inside a worker."""
    try:
        if path.suffix == ".safetensors":
            safe_open(path, "numpy")
            return True
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - 16))
            ending = file.read().rstrip()
        return ending.endswith(b"}") if path.suffix == ".json" else bool(ending)
    except (OSError, SafetensorError):
        return False


@dataclass(frozen=True)
class HubModel:
    repository: str
    revision: str
    licence: str

    def fetch(self, name: str) -> Path:
        """The path of one of the model's files: from the user's folder, the hub's cache or the hub."""
        if folder := os.environ.get(FOLDER_VARIABLE):
            path = Path(folder, self.repository, name)
            if not _is_whole(path):
                raise ModelUnavailableError(
                    f"{path} is missing or cut short. Copy it from huggingface.co/{self.repository}, "
                    f"or unset {FOLDER_VARIABLE} to have it downloaded."
                )
            return path

        import huggingface_hub as hub

        cached = hub.try_to_load_from_cache(self.repository, name, revision=self.revision)
        if isinstance(cached, str) and _is_whole(Path(cached)):
            return Path(cached)
        try:
            # This fails at once with no connection, where the download would retry aloud for half a minute.
            hub.get_hf_file_metadata(hub.hf_hub_url(self.repository, name, revision=self.revision))
            return Path(
                hub.hf_hub_download(
                    self.repository, name, revision=self.revision, force_download=isinstance(cached, str)
                )
            )
        except Exception as error:  # the hub's client passes on its transport's errors, of many types
            raise ModelUnavailableError(
                f"Could not download {name} of {self.repository} ({type(error).__name__}). Check the "
                f"connection to huggingface.co and run again, or set {FOLDER_VARIABLE} to a folder of models."
            ) from error


READER_BASE = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "Apache-2.0",
)
SIGLIP = HubModel("google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed", "Apache-2.0")
ANSWERER = HubModel("deepset/roberta-base-squad2", "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4", "CC BY 4.0")


def map_tensor(path: Path, name: str) -> NDArray[np.float32]:
    """Memory-map one float32 tensor of a safetensors file, so that workers share the rows they touch."""
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        entry = json.loads(file.read(header_size))[name]
    offset = 8 + header_size + entry["data_offsets"][0]
    return np.asarray(np.memmap(path, "<f4", "r", offset, tuple(entry["shape"])))
