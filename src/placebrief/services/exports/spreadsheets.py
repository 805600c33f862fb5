"""Tables as xlsx, in which a stranger's text is always text.

XlsxWriter lays out the workbook and the headers. It spends five times as long on a cell as the library takes to find
it, so the rows below the headers are written here.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from functools import partial
from io import BytesIO
from itertools import chain, count, islice
from math import isfinite
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from placebrief.services.exports.tables import Cell, Row
from placebrief.text.tabular import written_rows

SHEET_ROWS, CELL_CHARACTERS = 1_048_576, 32_767
_WIDTHS = dict.fromkeys(("text", "quote", "summary", "pros", "cons", "fix_first", "keywords"), 60)
_WIDTHS |= dict.fromkeys(
    ("place_id", "name", "label", "review_id", "terms", "aspects", "points", "alerts"), 24
)
_BLOCK, _LARGE_SHEET = 1 << 20, 2_000_000_000
_ROW = "\0"
"""It stands for the row's number, so that equal cells of a column are written once."""
_DAY_ZERO = date(1899, 12, 30)
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Excel writes a character that XML cannot hold as _x001B_, and so must escape the first _ of such text too.
_UNSAFE = re.compile("[&<>\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff_](?:(?<!_)|(?=x[0-9A-Fa-f]{4}_))")


def _escaped(match: re.Match[str]) -> str:
    return _ENTITIES.get(match[0]) or f"_x{ord(match[0]):04X}_"


def _cell(column: str, cell: Cell) -> str:
    if isinstance(cell, str):
        text = _UNSAFE.sub(_escaped, cell[:CELL_CHARACTERS])
        space = "" if text == text.strip() else ' xml:space="preserve"'
        return f'<c r="{column}{_ROW}" t="inlineStr"><is><t{space}>{text}</t></is></c>'
    if cell is None or not isfinite(cell):
        return ""
    kind = ' t="b"' if isinstance(cell, bool) else ""
    return f'<c r="{column}{_ROW}"{kind}><v>{cell:.16G}</v></c>'


class _Book:
    def __init__(self, spool: IO[bytes], dates: bool) -> None:
        from xlsxwriter import Workbook

        self._spool, self._dates, self._layout = spool, dates, BytesIO()
        self._rows: dict[str, slice] = {}
        """Where each sheet's rows are in the spool, by the name of its part of the file."""
        self._book: Any = Workbook(self._layout, {"in_memory": True})
        self._bold = self._book.add_format({"bold": True, "bottom": 1})
        self._day, self._month = (
            self._book.add_format({"num_format": form})._get_xf_index() for form in ("yyyy-mm-dd", "yyyy-mm")
        )

    def _dated_cell(self, column: str, cell: Cell) -> str:
        if not isinstance(cell, str) or cell < "1901":  # Excel's calendar starts in 1900
            return _cell(column, cell)
        days = (date.fromisoformat(f"{cell}-01"[:10]) - _DAY_ZERO).days
        return f'<c r="{column}{_ROW}" s="{self._day if cell[7:] else self._month}"><v>{days}</v></c>'

    def _add_sheet(self, name: str, header: Row, rows: Iterable[Row]) -> None:
        from xlsxwriter.utility import xl_col_to_name

        sheet, start, last = self._book.add_worksheet(name), self._spool.tell(), 0
        writers: list[Callable[[Cell], str]] = []
        for column, title in enumerate(map(str, header)):
            width = 12 if title == "fix_first" and "section" in header else _WIDTHS.get(title, 12)
            sheet.set_column(column, column, max(width, len(title) + 3))
            sheet.write_string(0, column, title, self._bold)
            is_dated = self._dates and title.endswith("date")
            writers.append(partial(self._dated_cell if is_dated else _cell, xl_col_to_name(column)))
        for some in written_rows(rows, writers.__getitem__):
            lines = [
                f'<row r="{_ROW}">{"".join(cells)}</row>'.replace(_ROW, str(number))
                for number, cells in enumerate(some, last + 2)
            ]
            self._spool.write("".join(lines).encode())
            last += len(lines)
        if last:  # so that the sheet states its true size
            sheet.write_blank(last, 0, None, self._bold)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, last, len(header) - 1)
        self._rows[f"xl/worksheets/sheet{len(self._rows) + 1}.xml"] = slice(start, self._spool.tell())

    def add(self, name: str, rows: Iterable[Row]) -> None:
        remaining = iter(rows)
        header = next(remaining)
        for part in count(1):
            first = list(islice(remaining, 1))
            if part > 1 and not first:
                break
            some = chain(first, islice(remaining, SHEET_ROWS - 2))
            self._add_sheet(name if part == 1 else f"{name} {part}", header, some)

    def _with_rows(self, sheet: bytes, rows: slice) -> Iterator[bytes]:
        yield b"".join(sheet.partition(b"</row>")[:2])
        self._spool.seek(rows.start)
        for at in range(rows.start, rows.stop, _BLOCK):
            yield self._spool.read(min(_BLOCK, rows.stop - at))
        yield b"".join(sheet.partition(b"</sheetData>")[1:])

    def save(self, file: Path | IO[bytes]) -> None:
        self._book.close()
        with ZipFile(self._layout) as layout, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as whole:
            for name in layout.namelist():
                if (rows := self._rows.get(name)) is None:
                    whole.writestr(name, layout.read(name))
                    continue
                # Only where it is needed, since some programs refuse a file that uses ZIP64.
                with whole.open(name, "w", force_zip64=rows.stop - rows.start > _LARGE_SHEET) as sheet:
                    sheet.writelines(self._with_rows(layout.read(name), rows))


def write_xlsx(tables: Mapping[str, Iterable[Row]], file: Path | IO[bytes], *, dates: bool = True) -> None:
    """A sheet for each table. One that is too long for Excel goes on in further sheets.

    With `dates`, the columns whose names end in "date" must hold ISO dates.
    """
    with TemporaryFile() as spool:
        book = _Book(spool, dates)
        for name, rows in tables.items():
            book.add(name, rows)
        book.save(file)
