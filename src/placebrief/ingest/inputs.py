"""All that a user names as input, table by table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from placebrief.errors import InputError
from placebrief.ingest.files import InputFile, find_files
from placebrief.ingest.headers import column_key, field_names
from placebrief.ingest.identity import is_vague
from placebrief.ingest.layout import header_score, no_text
from placebrief.ingest.options import InputOptions
from placebrief.ingest.reviews import TableReader
from placebrief.ingest.rows import Table
from placebrief.ingest.tables import open_tables
from placebrief.records.reports import Skipped
from placebrief.records.reviews import TEXT_FIELDS

Source = Path | InputFile | Table

_WAY_OUT = "Give CSV, Excel, JSON or Parquet files. Photos go after --photos."


class Inputs:
    def __init__(self, paths: Iterable[Source], options: InputOptions) -> None:
        self._paths, self._options = list(paths), options
        self.passed_over: list[Skipped] = []
        """The files and sheets that hold no reviews, though others beside them do."""
        self._unmet = {column_key(name): name for name in options.columns.values() if name}
        self._folders: dict[str, PurePosixPath] = {}
        self.current = Path()
        """The input that the last table came from."""

    def _useful(self, name: str, readers: list[TableReader], *, is_named: bool) -> list[TableReader]:
        useful = [reader for reader in readers if reader.layout.holds != "other"]
        # Prose alone may be notes or descriptions, unless the user has named the file for nothing else.
        useful = [reader for reader in useful if reader.layout.is_sure] or useful * is_named
        for reader in sorted(readers, key=lambda reader: "rating" not in reader.layout.fields):
            for column in reader.sample.names:
                self._unmet.pop(column_key(column), None)
            if reader in useful:
                continue
            reason = no_text(reader.sample, reader.layout)
            is_needed = is_named or "rating" in reader.layout.fields
            if is_needed and not useful and not reader.layout.format:
                self._check_columns(f"{reader.table.name}: ", list(reader.sample.columns))
                raise InputError(f"{reader.table.name}: {reason}")
            self.passed_over.append(Skipped(reader.table.name, None, reason))
        if not readers and is_named:
            raise InputError(f"{name}: holds no reviews. Give a table with a row for each.")
        # A sheet for each place is as common as one for each month, and places are easier joined than parted.
        unplaced = [reader for reader in useful if not reader.layout.has_place]
        for reader in unplaced if len(unplaced) > 1 else ():
            if reader.table.sheet and not is_vague(reader.table.sheet):
                reader.stand_in = reader.table.sheet.strip()
        return sorted(useful, key=readers.index)

    def _check_columns(self, where: str, found: list[str]) -> None:
        for name in self._unmet.values():
            raise InputError(
                f'{where}there is no column "{name}" (found: {", ".join(found)[:200]}). Check --column.'
            )

    def _check_stand_in(self, reader: TableReader) -> None:
        folder = reader.table.path.parent
        if reader.layout.has_place or self._options.place or reader.layout.holds != "reviews":
            return
        if is_vague(reader.stand_in) and self._folders.setdefault(reader.stand_in, folder) != folder:
            raise InputError(
                f"{reader.table.name}: names no place, and a file in another folder has the same name. "
                "Build each with --place NAME, or name the files after their places."
            )

    def _readers(self, source: Source) -> Iterator[TableReader]:
        if isinstance(source, Table):
            yield from self._useful(source.name, [TableReader(source, self._options)], is_named=True)
            return
        for file in find_files(source) if isinstance(source, Path) else [source]:
            with open_tables(file, header_score(self._options), self._options.encoding) as tables:
                readers = [TableReader(table, self._options) for table in tables]
                yield from self._useful(file.name, readers, is_named=file.named)

    def tables(self) -> Iterator[TableReader]:
        """Each must be read before the next is asked for."""
        has_reviews, columns, loose = False, [], None
        for source in self._paths:
            path = source if isinstance(source, Path) else Path(source.name)
            found, known, self.current = False, len(self.passed_over), path
            for reader in self._readers(source):
                self._check_stand_in(reader)
                found, columns = True, list(reader.sample.columns)
                has_reviews |= reader.layout.holds == "reviews"
                if reader.layout.holds == "places" and not reader.layout.format:
                    loose = f"{reader.table.name}: {no_text(reader.sample, reader.layout)}"
                yield reader
            is_named_aside = len(self._paths) > 1 and path.is_file() and path.suffix.lower() != ".zip"
            if not found and not is_named_aside:
                first = self.passed_over[known : known + 1]
                raise InputError(f"{path}: holds no reviews. {first[0] if first else _WAY_OUT}")
        if loose and not has_reviews:  # on its own, such a table is more likely reviews in an unknown column
            raise InputError(loose)
        if self._paths:
            self._check_columns("In the input, ", columns)


def text_tables(
    path: Source, columns: Mapping[str, str] | None, encoding: str | None, reserved: Sequence[str] = ()
) -> Iterator[TableReader]:
    """The tables that have a text column."""
    # With a place given and no other field sought, only a doubt about the text can stop the reading.
    unsought = {field: "" for field in field_names() if field not in TEXT_FIELDS}
    options = InputOptions("any", unsought | dict(columns or {}), encoding=encoding, reserved=reserved)
    return (reader for reader in Inputs([path], options).tables() if reader.layout.holds == "reviews")


def read_texts(
    path: Source, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> Iterator[str]:
    """One text for every row of reviews, empty or not."""
    for reader in text_tables(path, columns, encoding):
        yield from reader.texts()
