"""The steps of a build, in order."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from placebrief.build import tasks
from placebrief.build.materials import load_materials
from placebrief.build.merge import Merge
from placebrief.build.report import BuildReport, Progress
from placebrief.build.staging import Staging
from placebrief.build.workers import Workers
from placebrief.digest import METHOD, Materials, digest
from placebrief.domains import BUNDLED, Domain, bundled_domain
from placebrief.errors import InputError
from placebrief.ingest.inputs import Inputs
from placebrief.ingest.options import InputOptions
from placebrief.ingest.photos import PhotoFile, find_photos
from placebrief.ingest.reviews import Entry, TableReader
from placebrief.ingest.rows import Skipped
from placebrief.models.reader import prepare_reader, reader_version
from placebrief.models.vision import embed_prompts, prepare_vision, vision_version
from placebrief.records import digest_of
from placebrief.store import briefs, domains, photos, places, reviews
from placebrief.store.database import Database, chunks

TEXTS_PER_TASK = 32
PHOTOS_PER_TASK = 8
# Starting a worker takes about as long as this much work.
TEXTS_PER_WORKER = 200
PHOTOS_PER_WORKER = 20
PLACES_PER_WORKER = 20


@dataclass
class Build:
    database: Database
    inputs: Sequence[Path] = ()
    photo_source: Path | None = None
    options: InputOptions = field(default_factory=InputOptions)
    domain: Domain | None = None
    workers: int = 1
    progress: Progress = lambda *_: None
    report: BuildReport = field(default_factory=BuildReport)

    def run(self) -> BuildReport:
        with self.merged() as outcomes:
            try:
                self._refresh()
            finally:
                self.database.scrub_if_due()
            self._count_photos(outcomes)
        return self.report

    @contextmanager
    def merged(self) -> Iterator[list[tuple[PhotoFile, str]]]:
        """Read all the input and merge it, running no model. Other builds are kept out until the block ends."""
        with closing(Staging()) as staged:
            inputs = Inputs(self.inputs, self.options)
            for reader in inputs.tables():
                staged.add_table(self._entries(reader))
            self.report.passed_over = inputs.passed_over
            files = list(self._photo_files())
            if self.report.reviews.skipped and not staged.has_reviews and not files:
                raise InputError(
                    f"{self.report.skipped[0]}, and no other row can be used. --dry-run shows how the columns are read."
                )
            with self.database.building():
                outcomes = self._merge(staged, files)
                staged.close()  # frees its disk before the models' long run
                yield outcomes

    def _entries(self, reader: TableReader) -> Iterator[Entry]:
        for count, item in enumerate(reader.entries(), 1):
            if count % 5000 == 0:
                self.progress(f"Loading {reader.table.file.path.name}", count, None)
            if isinstance(item, Skipped):
                self.report.skip(self.report.reviews, item)
            else:
                yield item
        for remark in reader.remarks():
            self.report.note(f"{reader.table.name}: {remark}.")

    def _photo_files(self) -> Iterator[PhotoFile]:
        for item in find_photos(self.photo_source, self.options.place) if self.photo_source else ():
            if isinstance(item, Skipped):
                self.report.skip(self.report.photos, item)
            else:
                yield item

    def _merge(self, staged: Staging, files: list[PhotoFile]) -> list[tuple[PhotoFile, str]]:
        bundled = [bundled_domain(name).definition for name in BUNDLED]
        has_input, name = bool(self.inputs or self.photo_source), self.options.place
        with self.database.writing() as connection:
            domains.adopt_recipe(
                connection, digest_of(reader_version(), vision_version(), METHOD, bundled).hex()
            )
            merge = Merge(connection, self.report)
            merge.add_reviews(staged, name if has_input else None, trust_ids=self.options.ids == "trust")
            outcomes = merge.add_photos(files)
            if self.domain:
                touched = (
                    merge.homes.touched if has_input else {places.find(connection, name).id} if name else None
                )
                domains.save(connection, self.domain)
                places.set_domain(connection, domains.key_of(self.domain), touched)
        return outcomes

    def _refresh(self) -> None:
        with self.database.transaction() as connection:
            stale = places.stale_ids(connection)
            unread = reviews.count_unread(connection, reader_version())
            unseen = photos.unseen(connection, vision_version())
        if unread:
            prepare_reader()
        if unseen:
            prepare_vision()
        useful = max(
            unread // TEXTS_PER_WORKER, len(unseen) // PHOTOS_PER_WORKER, len(stale) // PLACES_PER_WORKER
        )
        with Workers(min(self.workers, useful)) as workers:
            self._read(workers, stale, unread)
            self._look(workers, unseen)
            for brief in workers.map(
                digest, (self._materials(workers, place_id) for place_id in stale), ahead=2
            ):
                with self.database.writing() as connection:
                    briefs.swap(connection, brief)
                self.report.briefs_made += 1
                self.progress("Writing briefs", self.report.briefs_made, len(stale))

    def _read(self, workers: Workers, stale: list[str], total: int) -> None:
        running: set[bytes] = set()

        def unread() -> Iterator[tuple[bytes, dict[str, str]]]:
            for place_id in stale if total else ():
                with self.database.transaction() as connection:
                    texts = reviews.unread(connection, place_id, reader_version())
                new = [text for text in texts.items() if text[0] not in running]
                running.update(content for content, _ in new)
                yield from new

        for results in workers.map(tasks.read_texts, chunks(unread(), TEXTS_PER_TASK)):
            with self.database.writing() as connection:
                reviews.save_readings(connection, reader_version(), results)
            running.difference_update(results)
            self.report.texts_read += len(results)
            self.progress("Reading reviews", self.report.texts_read, total)

    def _look(self, workers: Workers, unseen: dict[bytes, Path]) -> None:
        def with_thumbnails(chunk: list[tuple[bytes, Path]]) -> list[tuple[bytes, Path, bytes | None]]:
            with self.database.transaction() as connection:
                return [
                    (content, path, photos.stored_thumbnail(connection, content)) for content, path in chunk
                ]

        for sights in workers.map(
            tasks.look_at, map(with_thumbnails, chunks(unseen.items(), PHOTOS_PER_TASK))
        ):
            with self.database.writing() as connection:
                photos.save_looks(connection, vision_version(), sights)
            self.report.photos_looked_at += len(sights)
            self.progress("Looking at photos", self.report.photos_looked_at, len(unseen))

    def _materials(self, workers: Workers, place_id: str) -> Materials:
        """A place's materials, after embedding any of its domain's words or prompts that are new."""
        with self.database.transaction() as connection:
            materials = load_materials(connection, place_id)
        if examples := materials.missing_examples():
            (vectors,) = workers.map(tasks.embed_examples, [examples])
            materials.examples.update(zip(examples, vectors, strict=True))
            with self.database.writing() as connection:
                domains.save_vectors(connection, reader_version(), materials.examples)
        if prompts := materials.missing_prompts():
            materials.prompts.update(zip(prompts, embed_prompts(prompts), strict=True))
            with self.database.writing() as connection:
                domains.save_vectors(connection, vision_version(), materials.prompts)
        return materials

    def _count_photos(self, outcomes: list[tuple[PhotoFile, str]]) -> None:
        counts = self.report.photos
        with self.database.transaction() as connection:
            for file, outcome in outcomes:
                if fault := photos.fault(connection, file.content):
                    self.report.skip(counts, Skipped(str(file.path), None, fault))
                else:
                    setattr(counts, outcome, getattr(counts, outcome) + 1)
