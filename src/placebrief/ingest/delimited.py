"""CSV, TSV and text files."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from placebrief.ingest import limits
from placebrief.ingest.files import InputFile
from placebrief.ingest.rows import (
    HEADER_DEPTH,
    Cells,
    HeaderScore,
    Row,
    Table,
    below_header,
    find_header,
    table_in,
)

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_HEAD_LENGTH = 100_000


def _records(lines: Iterable[str], separator: str, spaced: bool, width: int) -> Iterator[Cells]:
    """A stray quotation mark costs its own row, and not the rows that it would swallow."""
    source, again = iter(lines), deque[str]()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(source, ""):
            taken.append(line)
            yield line

    line, suspect_until = 1, 0
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=spaced, strict=True):
                if line < suspect_until and 0 < len(cells) < width:
                    yield Cells(line, [], "it continues a broken row")
                else:
                    yield Cells(line, cells)
                line += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            bare = taken[0].rstrip("\r\n").split(separator)
            if "field limit" in str(error):
                yield Cells(
                    line, [], f"a cell is longer than the limit of {limits.MAX_CELL_LENGTH:,} characters"
                )
            elif separator in ("\t", _NO_SEPARATOR) and len(bare) == width:  # such files often quote nothing
                yield Cells(line, bare)
            else:
                yield Cells(line, [], "a quotation mark is not closed, or not doubled")
            again.extendleft(reversed(taken[1:]))
            line, suspect_until = line + 1, max(suspect_until, line + len(taken))
            taken.clear()


def _dialect(head: list[str], separator: str, score: HeaderScore) -> tuple[tuple[float, ...], str, list[str]]:
    """How well a separator suits these lines, and the header's line and cells by it."""
    records = [record for record in _records(head, separator, True, 0) if record.cells][:HEADER_DEPTH] or [
        Cells(1, [])
    ]
    start, _ = find_header([record.cells for record in records], score)
    line, names, _ = records[start]
    is_even = (
        2 * sum(len(record.cells) == len(names) for record in records[start:]) > len(records[start:]) + 1
    )
    # Commas in a list of reviews make no table of it.
    is_table = len(names) > 1 and (is_even or score(names) > 1)
    return (
        (is_table, is_table and is_even, score(names), len(names) * is_table),
        "".join(head[line - 1 : line]),
        names,
    )


def delimited_table(file: InputFile, encoding: str, score: HeaderScore) -> Table:
    csv.field_size_limit(limits.MAX_CELL_LENGTH)
    head = [line[:_HEAD_LENGTH] for line in islice(file.lines(encoding), 3 * HEADER_DEPTH)]
    dialects = {separator: _dialect(head, separator, score) for separator in _NO_SEPARATOR + _SEPARATORS}
    separator = max(dialects, key=lambda separator: dialects[separator][0])
    _, line, names = dialects[separator]
    spaced = line.count(separator) == line.count(f"{separator} ") > 0

    def texts() -> Iterator[Row]:
        lines = enumerate(file.lines(encoding), 1)
        return (Row(number, {"text": line.rstrip("\r\n")}) for number, line in lines)

    def rows() -> Iterator[Row]:
        return below_header(file.name, _records(file.lines(encoding), separator, spaced, len(names)), score)

    # Excel saves "Unicode Text" as a .txt with tabs. "Comment, please" in a file of reviews is no header.
    # A pipe has no suffix to say that it holds lines of text, so one known name is enough there.
    least = 2 if file.suffix or ", " in line else 1
    is_table = (separator == "\t" and len(names) > 1) or (score(names) >= least and line == head[0])
    return table_in(file, texts if file.suffix in (".txt", "") and not is_table else rows, encoding=encoding)
