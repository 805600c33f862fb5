"""Temporary folders that may hold guests' words. One that a killed process has left is removed by the next."""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = ".placebrief-"
_NAME_LENGTH = 8
_LOCK = ".lock"


def sweep(parent: Path | None = None) -> None:
    """Remove the folders that no process is using, by default among the system's temporary files."""
    for folder in Path(parent or tempfile.gettempdir()).glob(_PREFIX + "?" * _NAME_LENGTH):
        with suppress(OSError):  # the folder is in use, or is another user's
            # An empty folder may be one that another process has just made and is about to lock.
            if not folder.is_symlink() and any(path.name != _LOCK for path in folder.iterdir()):
                with FileLock(folder / _LOCK, timeout=0):
                    pass
                shutil.rmtree(folder)


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A private folder among the system's temporary files, or an ordinary one in `parent`."""
    sweep(parent)
    folder = Path(parent or tempfile.gettempdir(), _PREFIX + secrets.token_hex(_NAME_LENGTH // 2))
    # On Windows, a file that is moved out of a private folder stays private.
    folder.mkdir(0o777 if parent else 0o700)
    try:
        with FileLock(folder / _LOCK, thread_local=False):
            (folder / ".locked").touch()
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
