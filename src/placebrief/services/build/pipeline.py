"""The steps of a build, in order."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from placebrief.domains import Domain
from placebrief.errors import ConnectionLostError
from placebrief.ingest.inputs import Inputs, Source
from placebrief.ingest.options import InputOptions
from placebrief.ingest.photos import PhotoFile, find_photos
from placebrief.ingest.wording import storable
from placebrief.records.reports import BuildReport, Progress, Skipped
from placebrief.services.build.folding import drain
from placebrief.services.build.loading import Loading
from placebrief.services.build.merge import Merge
from placebrief.services.build.recipe import Recipe
from placebrief.services.build.refresh import Refresh
from placebrief.services.build.staging import Staging
from placebrief.services.build.workers import Runner
from placebrief.store import domains, failures, feed, photos, places
from placebrief.store.database import Database

RECONNECT_WAITS = (0.2, 2, 5, 10, 20)
"""Seconds before each new try at a server that has gone away. They start over once work is saved again."""


@dataclass
class Build:
    database: Database
    inputs: Sequence[Source] = ()
    photo_source: Path | None = None
    options: InputOptions = field(default_factory=InputOptions)
    domain: Domain | None = None
    workers: int | Runner | None = 1
    progress: Progress = lambda *_: None
    retry_failed: bool = False
    report: BuildReport = field(default_factory=BuildReport)
    _outcomes: list[tuple[PhotoFile, str]] | None = None
    """What became of each photo, once the input is merged."""

    def run(self) -> BuildReport:
        if self.database.exists():
            self.database.open()  # a library that cannot be used is refused before hours of input are read
        waits = iter(RECONNECT_WAITS)
        while True:
            done = self.report.texts_read + self.report.photos_looked_at + self.report.briefs_made
            try:
                self._run()
                return self.report
            except ConnectionLostError:
                if done < self.report.texts_read + self.report.photos_looked_at + self.report.briefs_made:
                    waits = iter(RECONNECT_WAITS)
                if (wait := next(waits, None)) is None:
                    raise
                time.sleep(wait)

    def _run(self) -> None:
        with self.merged() if self._outcomes is None else self.database.building():
            try:
                self._refresh()
            finally:
                self.database.scrub_if_due()
            self._count_photos(self._outcomes or [])

    def _refresh(self) -> None:
        Refresh(self.database, self.workers, self.progress, self.report).mending(at_once=self.retry_failed)
        with self.database.writing() as connection:
            feed.finish(connection)

    @contextmanager
    def merged(self) -> Iterator[None]:
        """Read all the input and merge it, running no model. Other builds are kept out until the block ends."""
        self.report = BuildReport()
        with closing(Staging()) as staged:
            loading = Loading(self.database, self.options, self.progress, self.report)
            loading.run(Inputs(self.inputs, self.options), staged)
            if not (files := list(self._photo_files())):
                loading.require_rows(staged)
            with self.database.building():
                drain(self.database)  # what was posted earlier counts as earlier
                self._outcomes = self._merge(staged, files)
                staged.close()  # frees its disk before the models' long run
                yield

    def _photo_files(self) -> Iterator[PhotoFile]:
        for item in find_photos(self.photo_source, self.options.place) if self.photo_source else ():
            if isinstance(item, Skipped):
                self.report.skip(self.report.photos, item)
            else:
                yield item

    def _merge(self, staged: Staging, files: list[PhotoFile]) -> list[tuple[PhotoFile, str]]:
        has_input, name = bool(self.inputs or self.photo_source), self.options.place
        with self.database.writing() as connection:
            Recipe.current().adopt(connection)
            if self.retry_failed:
                failures.clear_for_retry(connection)
            merge = Merge(connection, staged, self.options if has_input else InputOptions(), self.report)
            merge.add_reviews()
            outcomes = merge.add_photos(files, storable(str(self.photo_source)))
            merge.finish()
            if self.domain:
                touched = (
                    merge.placing.touched
                    if has_input
                    else {places.find(connection, name).id}
                    if name
                    else None
                )
                domains.save(connection, self.domain)
                places.set_domain(connection, domains.key_of(self.domain), touched)
        return outcomes

    def _count_photos(self, outcomes: list[tuple[PhotoFile, str]]) -> None:
        counts = self.report.photos
        with self.database.transaction() as connection:
            for file, outcome in outcomes:
                if fault := photos.fault(connection, file.content):
                    self.report.skip(counts, Skipped(str(file.path), None, fault))
                else:
                    counts.count(outcome)
