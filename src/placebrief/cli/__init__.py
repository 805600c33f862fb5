"""The command line: a thin twin of `Library`."""

import atexit
import gc
import io
import sys

from placebrief.cli.commands import app
from placebrief.cli.terminal import USER_MISTAKE, printable
from placebrief.errors import PlacebriefError

# By default a fifth of `show` goes on searching imported modules for garbage, as they load and at the exit.
YOUNG_OBJECTS = 200_000


def main() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe would otherwise take the locale's encoding
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        app(prog_name="placebrief")
    except PlacebriefError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(USER_MISTAKE)
