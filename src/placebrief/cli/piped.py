"""Standard input, where a command is given `-` for a file."""

import codecs
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath

from placebrief.errors import InputError
from placebrief.ingest.files import InputFile
from placebrief.store.scratch import scratch_folder

NAME = "stdin"
_SIGNS = {b"PAR1": ".parquet", b"{": ".json", b"[": ".json", b"PK\x03\x04": ".xlsx"}


def _suffix(head: bytes, columns: Sequence[str]) -> str:
    """The format, since a pipe has no file name. Empty for text, whose reader tells a table from lines."""
    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if start.startswith(b"\x1f\x8b"):
        raise InputError("Standard input is gzipped. Unpack it first, as with `gunzip -c FILE |`.")
    return next((suffix for sign, suffix in _SIGNS.items() if start.startswith(sign)), ".csv" * bool(columns))


def _spooled(folder: Path, columns: Sequence[str]) -> InputFile:
    if sys.stdin.isatty():
        raise InputError("Nothing is piped in. Give a file, or pipe one into this command.")
    head = sys.stdin.buffer.read(4096)
    path = folder / (NAME + _suffix(head, columns))
    with path.open("wb") as file:
        file.write(head)
        shutil.copyfileobj(sys.stdin.buffer, file)
    return InputFile(NAME, PurePosixPath(path.as_posix()), lambda: path.open("rb"), named=True)


@contextmanager
def with_stdin(paths: Sequence[Path], columns: Sequence[str] | None) -> Iterator[list[Path | InputFile]]:
    """Piped input is saved to a temporary file, since a table is read more than once."""
    with ExitStack() as stack:
        is_piped = any(str(path) == "-" for path in paths)
        piped = _spooled(stack.enter_context(scratch_folder()), columns or ()) if is_piped else None
        yield [piped if piped and str(path) == "-" else path for path in paths]
