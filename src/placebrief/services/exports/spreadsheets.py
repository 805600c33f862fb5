"""Tables as xlsx, in which a stranger's text is always text.

XlsxWriter lays out the workbook and the headers. It spends five times as long on a cell as the library takes to find
it, so the rows below the headers are written here.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date
from functools import partial
from io import BytesIO
from itertools import count
from math import isfinite
from pathlib import Path
from shutil import copyfileobj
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
_LARGE_SHEET = 2_000_000_000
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


@dataclass
class _Sheet:
    header: Row
    spool: IO[bytes]
    """The rows below the header."""
    rows: int = 0

    def take(self, lines: list[str]) -> list[str]:
        """Add the cells of as many rows as fit, and give back the others."""
        fitting, numbers = lines[: SHEET_ROWS - 1 - self.rows], map(str, count(self.rows + 2))
        rows = [
            f'<row r="{at}">{line.replace(_ROW, at)}</row>'
            for line, at in zip(fitting, numbers, strict=False)
        ]
        self.spool.write("".join(rows).encode())
        self.rows += len(rows)
        return lines[len(rows) :]


class _Book:
    def __init__(self, new_spool: Callable[[], IO[bytes]], dates: bool) -> None:
        from xlsxwriter import Workbook

        self._new_spool, self._dates, self._layout = new_spool, dates, BytesIO()
        self._tables: dict[str, list[_Sheet]] = {}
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

    def add(self, name: str, rows: Iterable[Row]) -> None:
        from xlsxwriter.utility import xl_col_to_name

        if name not in self._tables:
            self._tables[name] = [_Sheet(next(rows := iter(rows)), self._new_spool())]
        sheets = self._tables[name]
        writers = [
            partial(
                self._dated_cell if self._dates and str(title).endswith("date") else _cell, xl_col_to_name(at)
            )
            for at, title in enumerate(sheets[0].header)
        ]
        for some in written_rows(rows, writers.__getitem__):
            lines = list(map("".join, some))
            while lines:
                if sheets[-1].rows == SHEET_ROWS - 1:
                    sheets.append(_Sheet(sheets[0].header, self._new_spool()))
                lines = sheets[-1].take(lines)

    def _lay_out(self, name: str, sheet: _Sheet) -> None:
        page = self._book.add_worksheet(name)
        for column, title in enumerate(map(str, sheet.header)):
            width = 12 if title == "fix_first" and "section" in sheet.header else _WIDTHS.get(title, 12)
            page.set_column(column, column, max(width, len(title) + 3))
            page.write_string(0, column, title, self._bold)
        if sheet.rows:  # so that it states its true size
            page.write_blank(sheet.rows, 0, None, self._bold)
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, sheet.rows, len(sheet.header) - 1)

    def save(self, file: Path | IO[bytes]) -> None:
        spools: dict[str, IO[bytes]] = {}
        for name, sheets in self._tables.items():
            for number, sheet in enumerate(sheets, 1):
                self._lay_out(name if number == 1 else f"{name} {number}", sheet)
                spools[f"xl/worksheets/sheet{len(spools) + 1}.xml"] = sheet.spool
        self._book.close()
        with ZipFile(self._layout) as layout, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as whole:
            for name in layout.namelist():
                content = layout.read(name)
                if (spool := spools.get(name)) is None:
                    whole.writestr(name, content)
                    continue
                # Only where it is needed, since some programs refuse a file that uses ZIP64.
                with whole.open(name, "w", force_zip64=spool.tell() > _LARGE_SHEET) as part:
                    part.writelines(content.partition(b"</row>")[:2])
                    spool.seek(0)
                    copyfileobj(spool, part)
                    part.writelines(content.partition(b"</sheetData>")[1:])


def write_xlsx(
    tables: Iterable[tuple[str, Iterable[Row]]], file: Path | IO[bytes], *, dates: bool = True
) -> None:
    """A sheet for each table, which may come in parts, the header first. One too long for Excel goes on in more sheets.

    With `dates`, the columns whose names end in "date" must hold ISO dates.
    """
    with ExitStack() as stack:
        book = _Book(lambda: stack.enter_context(TemporaryFile()), dates)
        for name, rows in tables:
            book.add(name, rows)
        book.save(file)
