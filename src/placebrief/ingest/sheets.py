"""The process that opens one workbook: its bytes on stdin, and JSON Lines on stdout.

A line is a sheet's name, or a row of the sheet last named. calamine lays out a whole sheet in memory, and
aborts if that fails, so it runs where it can be watched and stopped.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from placebrief.ingest import limits
from placebrief.ingest.values import to_cell

TOO_LARGE = 1
UNREADABLE = 3


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """A cell merged downwards, such as a hotel's name beside its reviews, stands in each of their rows."""
    starts: dict[int, list[tuple[int, int]]] = {}
    with suppress(CalamineError):  # ods gives none
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            starts.setdefault(top, []).append((left - (sheet.start or (0, 0))[1], bottom))
    merged: dict[int, tuple[str, int]] = {}
    for number, row in enumerate(sheet.iter_rows()):
        cells = [to_cell(cell) for cell in row]
        for column, (cell, bottom) in merged.items() if any(cells) else ():
            cells[column] = cells[column] or (cell if number <= bottom else "")
        merged |= {
            column: (cells[column], end) for column, end in starts.get(number, ()) if 0 <= column < len(cells)
        }
        yield cells


def main() -> int:
    try:
        book = CalamineWorkbook.from_filelike(sys.stdin.buffer)
        for about in book.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
                continue
            try:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
            except MergedCellsNotSupported:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.height * sheet.width > limits.MAX_SHEET_CELLS:
                return TOO_LARGE
            if sheet.height:
                print(json.dumps(about.name))
                sys.stdout.writelines(json.dumps(cells) + "\n" for cells in _rows(sheet))
    except (CalamineError, OSError, ValueError) as error:
        return TOO_LARGE if "limit exceeded" in str(error) else UNREADABLE
    return 0


if __name__ == "__main__":
    sys.exit(main())
