"""Files made from the hub's models on this machine, kept so that they are made once."""

import os
import uuid
from pathlib import Path

CACHE_VARIABLE = "PLACEBRIEF_CACHE"


def cache_folder() -> Path:
    """The user's choice, or the folder that the hub's client sets aside for derived files."""
    if folder := os.environ.get(CACHE_VARIABLE):
        return Path(folder)
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "placebrief")


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that no reader, and no crash, ever finds a part of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            os.fsync(file.fileno())
        partial.replace(path)
    except PermissionError:
        # Windows will not replace a file that another process has just made and opened.
        if not path.is_file():
            raise
    finally:
        partial.unlink(missing_ok=True)
