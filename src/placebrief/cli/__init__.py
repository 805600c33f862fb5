"""The command line: a thin twin of `Library`."""

import io
import sys

from placebrief.cli.commands import app
from placebrief.cli.terminal import USER_MISTAKE, printable
from placebrief.errors import PlacebriefError


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe would otherwise take the locale's encoding
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        app(prog_name="placebrief")
    except PlacebriefError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(USER_MISTAKE)
