"""CSV, TSV and text files."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from placebrief.ingest import limits
from placebrief.ingest.files import InputFile
from placebrief.ingest.rows import HEADER_DEPTH, Cells, HeaderScore, Row, Table, below_header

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


def _header(head: list[str], score: HeaderScore) -> tuple[str, str, list[str]]:
    """The line, separator and cells that name the most known columns, or else the most columns."""
    readings = [
        (line, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
        for line in head
        for separator in _SEPARATORS
        if separator in line or not any(other in line for other in _SEPARATORS)
    ]
    best = max(readings, key=lambda reading: score(reading[2]), default=("", ",", []))
    if score(best[2]):
        return best
    return max(readings[: len(_SEPARATORS)], key=lambda reading: len(reading[2]), default=best)


def delimited_table(file: InputFile, encoding: str, score: HeaderScore) -> Table:
    csv.field_size_limit(limits.MAX_CELL_LENGTH)
    head = [line[:_HEAD_LENGTH] for line in islice(file.lines(encoding), HEADER_DEPTH)]
    line, separator, names = _header(head, score)
    if len(names) == 1:
        separator = _NO_SEPARATOR
    spaced = line.count(separator) == line.count(f"{separator} ") > 0

    def texts() -> Iterator[Row]:
        lines = enumerate(file.lines(encoding), 1)
        return (Row(number, {"text": line.rstrip("\r\n")}) for number, line in lines)

    def rows() -> Iterator[Row]:
        return below_header(file.name, _records(file.lines(encoding), separator, spaced, len(names)), score)

    # Excel saves "Unicode Text" as a .txt with tabs. "Comment, please" in a file of reviews is no header.
    is_table = score(names) >= 2 and (separator == "\t" or line == head[0])
    return Table(file, texts if file.suffix == ".txt" and not is_table else rows, encoding=encoding)
