"""Rows that a program holds, as a table: dicts, or a pandas, Polars or Arrow table."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

from placebrief.errors import InputError
from placebrief.ingest.files import InputFile
from placebrief.ingest.inputs import Source
from placebrief.ingest.nested import rows_of
from placebrief.ingest.rows import Row, Table
from placebrief.ingest.values import to_cells

NAME = "rows"


def _table(records: Callable[[], Iterable[object]], unit: str) -> Table:
    def rows() -> Iterator[Row]:
        for number, record in enumerate(records(), 1):
            try:
                yield from rows_of(to_cells(record) if isinstance(record, Mapping) else None, number)
            except RecursionError:
                yield Row(number, {}, "it holds itself, or is nested too deeply")

    def digest() -> bytes:
        hashed = hashlib.sha256()
        for row in rows():
            hashed.update(json.dumps(row.values).encode())
        return hashed.digest()[:16]

    return Table(NAME, rows, digest, PurePosixPath(NAME), unit, has_types=True)


def table_of_records(records: Iterable[object]) -> Table:
    """Read as JSON Lines are."""
    held = list(records)
    return _table(lambda: held, "line")


def _table_of_frame(given: Any) -> Table | None:
    """Read as Parquet is. None for what is no DataFrame."""
    import narwhals  # 0.1 s, which a build of files is spared

    try:
        frame = narwhals.from_native(given, pass_through=True, allow_series=True)
    except narwhals.exceptions.DuplicateError as error:
        raise InputError("The table has two columns of one name. Rename or drop one.") from error
    if isinstance(frame, narwhals.Series):
        raise InputError("A single column is no table of reviews. Give a DataFrame.")
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        return None
    index = narwhals.maybe_get_index(frame)
    if index is not None and any(name not in (None, *frame.columns) for name in index.names):
        frame = narwhals.from_native(frame.to_native().reset_index())
    return _table(lambda: frame.iter_rows(named=True), "row")


def sources_of(given: Any) -> list[Source]:
    """What `build` was given: a path, a table in memory, dicts, or a list of paths and tables."""
    if isinstance(given, str | PathLike):
        return [Path(given)]
    if isinstance(given, InputFile | Table):
        return [given]
    if not isinstance(given, list | tuple | Mapping) and (table := _table_of_frame(given)):
        return [table]
    if isinstance(given, Mapping):
        if not given or not all(isinstance(column, list | tuple) for column in given.values()):
            return [table_of_records([given])]
        if len(set(map(len, given.values()))) > 1:
            raise InputError("The columns differ in length. Give a list of dicts, one for each review.")
        return [
            table_of_records(dict(zip(given, row, strict=True)) for row in zip(*given.values(), strict=True))
        ]
    if isinstance(given, bytes) or not isinstance(given, Iterable):
        raise InputError(
            f"A {type(given).__name__} is no table of reviews. Give paths, dicts or a DataFrame."
        )
    items = list(given)
    if any(isinstance(item, Mapping) for item in items):
        return [table_of_records(items)]
    return [source for item in items for source in sources_of(item)]
