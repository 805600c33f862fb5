"""Reading a build's tables into its staging area, with the scales that earlier imports had."""

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from placebrief.errors import InputError
from placebrief.ingest.headers import column_key
from placebrief.ingest.identity import site_in
from placebrief.ingest.inputs import Inputs
from placebrief.ingest.options import InputOptions
from placebrief.ingest.preview import Preview, watched
from placebrief.ingest.reviews import Entry, TableReader
from placebrief.ingest.wording import storable
from placebrief.records.imports import ImportedFile, TableFacts
from placebrief.records.reports import MAX_LISTED, BuildReport, Progress, Skipped
from placebrief.records.reviews import digest_of
from placebrief.services.build.staging import StagedFile, Staging
from placebrief.store import imports
from placebrief.store.database import Database

FILES_RECALLED = 2000
COLUMNS_KEPT = 60


def _given(options: InputOptions) -> dict[str, object]:
    defaults = asdict(InputOptions())
    return {name: value for name, value in asdict(options).items() if value != defaults[name]}


@dataclass
class Loading:
    database: Database
    options: InputOptions
    progress: Progress
    report: BuildReport
    folder: Path | None = None
    """A temporary folder that holds the input, and is no part of its name."""
    previews: list[Preview] | None = None
    """To be given one for each table."""
    _by_source: dict[str, float] = field(default_factory=dict)
    _by_columns: dict[tuple[str, ...], float] = field(default_factory=dict)

    def _remember(self, facts: TableFacts) -> None:
        self._by_source |= {source: scale for source, scale in facts.scales.items() if source}
        if "" in facts.scales:
            self._by_columns[tuple(facts.columns)] = facts.scales[""]

    def _earlier(self, digest: bytes | None = None) -> list[ImportedFile]:
        if not self.database.exists():
            return []
        with self.database.transaction() as connection:
            return (
                imports.with_digest(connection, digest)
                if digest
                else imports.latest_files(connection, FILES_RECALLED)
            )

    def _entries(self, reader: TableReader) -> Iterator[Entry]:
        entries = reader.entries()
        if self.previews is not None:
            self.previews.append(shown := Preview(reader.table.name))
            entries = watched(reader, self.options.place, shown)
        for count, item in enumerate(entries, 1):
            if count % 5000 == 0:
                self.progress(f"Loading {reader.table.path.name}", count, None)
            if isinstance(item, Skipped):
                self.report.skip(self.report.reviews, item)
            else:
                yield item
        used, listed = reader.columns_used(), self.report.columns
        if len(listed) < MAX_LISTED and not any(line.endswith(used) for line in listed):
            listed.append(f"{reader.table.name}: {used}")
        for remark in reader.remarks():
            self.report.note(f"{reader.table.name}: {remark}.")

    def _named(self, name: str) -> str:
        return storable(name.removeprefix(f"{self.folder}{os.sep}") if self.folder else name)

    def _stage(self, staged: Staging, reader: TableReader, input_name: str) -> None:
        table, known = reader.table, reader.known_scales
        digest = digest_of(table.digest().hex(), table.sheet)
        columns = sorted(map(column_key, reader.sample.columns))[:COLUMNS_KEPT]
        known.of_sources, known.of_these_columns = self._by_source, self._by_columns.get(tuple(columns))
        series = (
            f"{column_key(next(iter(reader.layout.fields.get('rating', ())), ''))} {site_in(table.path.stem)}"
        )
        stated = [file.facts for file in self._earlier(digest) if file.facts.series == series]
        known.of_this_file = stated[-1].scales if stated else {}
        file = StagedFile(
            len(staged.files),
            self._named(input_name),
            self._named(table.name),
            digest,
            is_feed=reader.is_feed,
        )
        staged.add(file, self._entries(reader))
        file.facts = TableFacts(
            # No two uploads are in one folder, which would make files of one name the same place's.
            f"{digest.hex()[:8]}/{table.path.name}" if self.folder else str(table.path),
            columns,
            reader.conventions.settled,
            staged.newest,
            _given(self.options),
            series,
            reader.layout.has_place,
        )
        self._remember(file.facts)
        if staged.numbered and not reader.is_feed and (ids := reader.layout.fields.get("review_id")):
            count, lowest, highest = staged.numbered
            # A spreadsheet's first row of data is its second.
            file.has_row_numbers = (
                lowest <= 2 and highest <= 2 * count + 1 and (count > 1 or column_key(ids[0]) != "reviewid")
            )

    def run(self, inputs: Inputs, staged: Staging) -> None:
        for file in self._earlier():
            self._remember(file.facts)
        for reader in inputs.tables():
            self._stage(staged, reader, str(inputs.current))
        self.report.passed_over = inputs.passed_over

    def require_rows(self, staged: Staging) -> None:
        if self.report.reviews.skipped and not (staged.reviews or staged.flags):
            raise InputError(
                f"{self.report.skipped[0]}, and no other row can be used. --dry-run shows how the columns are read."
            )
