"""How each table would be read, for a user to check before a build."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from placebrief.ingest.files import find_files
from placebrief.ingest.inputs import Inputs, Source
from placebrief.ingest.layout import header_score
from placebrief.ingest.options import InputOptions
from placebrief.ingest.reviews import Entry, TableReader
from placebrief.ingest.sample import Sample
from placebrief.ingest.tables import open_tables
from placebrief.records.brief import Record
from placebrief.records.imports import ONLY_FLAG
from placebrief.records.reports import Skipped
from placebrief.records.segments import SEGMENTS

ROWS_SHOWN = 5
SKIPS_LISTED = 20


@dataclass
class Preview(Record):
    file: str
    format: str | None = None
    """None for a table that is read by its headers and values."""
    columns: dict[str, list[str]] = field(default_factory=dict)
    """The fields that each column gives: none if it is not kept."""
    places: int = 0
    reviews: int = 0
    with_text: int = 0
    skipped: int = 0
    problems: list[str] = field(default_factory=list)
    """The first of the skipped rows, each with its reason."""
    notes: list[str] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)
    """The first few, as they would be stored."""
    names_places: bool = True
    """False if only the file's name, or an option, says which place it is about."""
    scales: list[float] = field(default_factory=list)
    """The top ratings."""
    dates: str | None = None
    """The order of day and month, where that had to be settled."""
    period: list[str] = field(default_factory=list)
    """The first and the last date."""


def _row(entry: Entry, place: str | None) -> dict[str, Any]:
    row: dict[str, Any] = {"place": (entry.review and place) or entry.place.name}
    if review := entry.review:
        row |= {"id": review.id, "date": review.date, "rating": review.rating, **review.parts()}
        row |= {name: value for name in SEGMENTS if (value := getattr(review, name))}
    return row


def watched(reader: TableReader, place: str | None, shown: Preview) -> Iterator[Entry | Skipped]:
    """A table's entries. The preview is complete after the last."""
    places = set()
    for item in reader.entries():
        yield item
        if isinstance(item, Skipped):
            shown.skipped += 1
            shown.problems += [f"{item.unit} {item.line}: {item.reason}"][
                : SKIPS_LISTED - len(shown.problems)
            ]
            continue
        places.add((item.review and place) or item.place.id)
        if item.marks & ONLY_FLAG:
            continue
        shown.reviews += bool(item.review)
        shown.with_text += bool(item.review and item.review.parts())
        if item.review and (day := item.review.date):
            shown.period = [min([day, *shown.period]), max([day, *shown.period])]
        if len(shown.rows) < ROWS_SHOWN:
            shown.rows.append(_row(item, place))
    layout, conventions = reader.layout, reader.conventions
    shown.format, shown.places = layout.format.name if layout.format else None, len(places)
    shown.columns = {
        name: [field for field, names in layout.fields.items() if name in names]
        for name in reader.sample.columns
    }
    shown.names_places, shown.scales, shown.dates = (
        layout.has_place,
        sorted(conventions.scales),
        conventions.order,
    )
    shown.notes = reader.remarks()
    if conventions.scales and not conventions.found_scale:
        shown.notes.append(
            f"the ratings are out of {' or '.join(f'{s:g}' for s in sorted(conventions.scales))}"
        )
    if conventions.order:
        shown.notes.append(f"the dates are {conventions.order}")


def _read(reader: TableReader, place: str | None) -> Preview:
    deque(watched(reader, place, shown := Preview(reader.table.name)), maxlen=0)
    return shown


def sampled_columns(path: Path, options: InputOptions, name: str | None = None) -> dict[str, str]:
    """The columns of the table with this name, or of the first, each with a value. Nothing need be understood."""
    for file in find_files(path):
        if name is None or name.startswith(file.name):
            with open_tables(file, header_score(options), options.encoding) as tables:
                for table in (table for table in tables if name in (None, table.name)):
                    columns = Sample(table).columns.items()
                    return {name: next(iter(column.values), "") for name, column in columns}
    return {}


def preview(paths: Iterable[Source], options: InputOptions) -> list[Preview]:
    """Reads every row, so that whatever would stop a build's reading stops this too."""
    inputs = Inputs(paths, options)
    read = [_read(reader, options.place) for reader in inputs.tables()]
    aside = [
        Preview(item.file, notes=[f"passed over: {item.reason.rstrip('.')}"]) for item in inputs.passed_over
    ]
    return read + aside
