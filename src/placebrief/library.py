"""The public object: a library of places, their reviews and photos, and their briefs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import sqlalchemy as sql

from placebrief.analysis.differences import comparison_of
from placebrief.errors import InputError
from placebrief.ingest.options import InputOptions
from placebrief.records.brief import Brief, PlaceEntry
from placebrief.records.imports import Import
from placebrief.records.photos import STRAY
from placebrief.records.reports import BuildReport, Forgotten, Progress
from placebrief.records.reviews import Place, Review
from placebrief.records.segments import Where
from placebrief.services.assembly import (
    DEFAULT_TOP,
    Narrowing,
    aspect_of,
    check_top,
    moderated_outline,
    narrowing_of,
    place_ids,
    read_brief,
)
from placebrief.services.backup import back_up
from placebrief.store import briefs, imports, photo_profiles, places, reviews
from placebrief.store.database import Database
from placebrief.store.scratch import scratch_folder
from placebrief.text.dates import Order
from placebrief.text.labels import checked_language
from placebrief.text.periods import bound
from placebrief.text.words import counted

if TYPE_CHECKING:
    from placebrief.ingest.preview import Preview
    from placebrief.records.answers import Answers
    from placebrief.records.drivers import Drivers
    from placebrief.records.finds import Found
    from placebrief.records.management import Action
    from placebrief.records.views import Comparison
    from placebrief.services.build.uploads import Upload
    from placebrief.services.exports.changes import Changes
    from placebrief.services.exports.frames import Backend
    from placebrief.services.exports.tables import Row, TableName
    from placebrief.services.feed.posting import Feed
    from placebrief.services.management.workspace import Workspace
    from placebrief.services.moderation import Desk
    from placebrief.services.status import Status
    from placebrief.services.views.view import View

PathLike = str | Path


class Library:
    """A library: a file, or a PostgreSQL database by its URL. The first `build` creates it."""

    def __init__(self, location: PathLike = "placebrief.db") -> None:
        self._database = Database(location)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def path(self) -> Path | None:
        """None for a library on a server."""
        return self._database.path

    @property
    def location(self) -> str:
        """What opens this library from another process. A URL has its password."""
        return self._database.location

    @property
    def name(self) -> str:
        """Its path or URL, without any password."""
        return self._database.name

    def close(self) -> None:
        self._database.close()

    def build(
        self,
        inputs: Any = (),
        *,
        photos: PathLike | None = None,
        place: str | None = None,
        domain: PathLike | None = None,
        workers: int | None = 1,
        ray: str | None = None,
        retry_failed: bool = False,
        columns: Mapping[str, str] | None = None,
        dates: Order | None = None,
        scale: float | None = None,
        encoding: str | None = None,
        source: str | None = None,
        ids: Literal["check", "trust", "ignore"] = "check",
        join_places: bool = False,
        progress: Progress | None = None,
    ) -> BuildReport:
        """Add reviews and photos, and bring every brief up to date.

        An input is a file, a folder, a zip or a pattern; or dicts, or a pandas, Polars or Arrow table.
        `columns` names the column of any field, such as
        `{"text": "remarks"}`. `workers=None` uses as many processes as the machine affords. `ray` is the
        address of a cluster to run on instead, or "local".
        """
        from placebrief.domains import load_domain
        from placebrief.ingest.memory import sources_of
        from placebrief.services.build.cluster import Cluster
        from placebrief.services.build.pipeline import Build

        sources = sources_of(inputs)
        if not sources and photos is None and not self._database.exists():
            raise InputError("There is nothing to build. Give a file of reviews, or --photos FOLDER.")
        return Build(
            self._database,
            sources,
            None if photos is None else Path(photos),
            InputOptions(place, columns or {}, dates, scale, encoding, source, ids, join_places),
            None if domain is None else load_domain(domain),
            (workers or None) if ray is None else Cluster(ray),
            progress or (lambda *_: None),
            retry_failed,
        ).run()

    @staticmethod
    def preview(inputs: Any, **options: Any) -> list["Preview"]:
        """How `build` would read each table, given the same options for reading. Touches no library."""
        from placebrief.ingest.memory import sources_of
        from placebrief.ingest.preview import preview

        return preview(sources_of(inputs), InputOptions(**options))

    def merge(self, *names: str, name: str | None = None) -> Place:
        """Make several places one, for good: the first keeps its id, and later imports of the others go to it."""
        from placebrief.services.build.joining import join, rename

        with self._amending() as connection:
            kept, *others = dict.fromkeys(places.find(connection, query).id for query in names or [""])
            if not others:
                raise InputError("There is only one place to merge. Give two or more.")
            for other in others:
                join(connection, other, kept)
            if name is not None:
                rename(connection, kept, name)
            return places.load(connection, kept)[0]

    def rename(self, place: str, name: str) -> Place:
        """Give a place a name that later imports leave alone. Its id stays."""
        from placebrief.services.build.joining import rename

        with self._amending() as connection:
            place_id = places.find(connection, place).id
            rename(connection, place_id, name)
            return places.load(connection, place_id)[0]

    def forget(
        self,
        kind: Literal["review", "photo", "author", "author-of", "place"],
        *names: str,
        place: str | None = None,
        allow_return: bool = False,
        namesakes: bool = False,
        dry_run: bool = False,
    ) -> Forgotten:
        """Remove things and all that was derived from them, down to the bytes, and keep them from coming back.

        `names` are review ids, photos' files, authors' names or account ids, the ids of reviews whose authors
        are meant, or places' whole ids or names. `place` limits the search to one place. With `namesakes`, a
        name means everyone who has it.
        """
        from placebrief.services.build.forgetting import Removal

        if dry_run and self.feed.backlog().batches:  # what is queued must be found too
            with self._amending():
                pass
        with self._database.transaction() if dry_run else self._amending(forgets=True) as connection:
            within = None if place is None else places.find(connection, place).id
            removal = Removal(connection, within, namesakes=namesakes)
            for name in names:
                removal.add(kind, name)
            if not allow_return:
                removal.add_copies()
            if not dry_run:
                removal.carry_out(bar=not allow_return)
            return removal.counts()

    def create(self) -> bool:
        """Make an empty library, unless there is one. Says whether it did."""
        if self._database.exists():
            return False
        with self._database.building():
            return True

    def upload(self) -> "Upload":
        """Somewhere to hold files from a browser while they are checked and corrected. Close it afterwards."""
        from placebrief.services.build.uploads import Upload

        return Upload(self._database)

    def imports(self) -> list[Import]:
        """What builds have been given, the oldest first."""
        with self._database.transaction() as connection:
            return imports.listed(connection)

    def undo_import(self, *numbers: int) -> Forgotten:
        """Leave the library as if these imports had never been made. What others gave too stays."""
        from placebrief.services.build.removing import undo_imports

        with self._amending() as connection:
            return undo_imports(connection, numbers)

    @contextmanager
    def _amending(self, *, forgets: bool = False) -> Iterator[sql.Connection]:
        """One transaction that changes the library, and then new briefs for the places that it changed."""
        from placebrief.services.build.folding import drain
        from placebrief.services.build.pipeline import Build

        self._database.open()  # fails where `building` would create a library
        with self._database.building():
            drain(self._database, keep_no_photo=forgets)
            with self._database.writing() as connection:
                yield connection
            Build(self._database).run()

    def backup(self, target: PathLike) -> str:
        """Copy one moment of the library to a file or a PostgreSQL URL, even during a build. Returns its name."""

        return back_up(self._database, target)

    def status(self, *, check: bool = False) -> "Status":
        """What the library holds, what is stale and what has failed. `check` reads all of it, for damage."""
        from placebrief.services.status import status_of

        return status_of(self._database, check=check)

    def places(
        self, query: str | None = None, *, by: str | None = None, limit: int | None = None
    ) -> list[PlaceEntry]:
        """The places that match a query, by name, or ranked by the aspect `by`."""
        with self._database.transaction() as connection:
            if by and by not in (known := briefs.aspect_names(connection)):
                raise InputError(f'No place has the aspect "{by}". Give one of: {", ".join(known)}.')
            entries = briefs.entries(connection, query, by, limit)
            if query and not entries:
                from placebrief.services.views.finding import entries_in_scope

                entries = entries_in_scope(connection, query, by, limit)
            if by:
                entries = [replace(entry, aspect=aspect_of(connection, entry.id, by)) for entry in entries]
        return entries

    def brief(
        self,
        place: str,
        *,
        top: int = DEFAULT_TOP,
        since: str | None = None,
        until: str | None = None,
        where: Where | None = None,
        labels: str | None = None,
    ) -> Brief:
        """The brief of a place, given by id or name.

        `since` and `until` keep only the reviews of a period, and `where` those of some guests, such as
        `{"trip_type": "family"}`. `labels` is the language of the labels, by default the place's own.
        """
        with self._database.transaction() as connection:
            place_id = places.find(connection, place).id
            narrowing = narrowing_of(connection, since, until, where)
            return read_brief(connection, place_id, top, narrowing, checked_language(labels))

    def briefs(
        self,
        *,
        top: int = DEFAULT_TOP,
        place: str | None = None,
        since: str | None = None,
        until: str | None = None,
        where: Where | None = None,
        changed_since: str | date | None = None,
        labels: str | None = None,
    ) -> Iterator[Brief]:
        """Every brief, in order of place id. With a period or `where`, only of places that have such reviews."""
        with self._database.transaction() as connection:
            narrowing = narrowing_of(connection, since, until, where)
            for place_id in place_ids(connection, narrowing, changed_since, place):
                yield read_brief(connection, place_id, top, narrowing, checked_language(labels))

    def find(self, need: str, *, top: int = 10, labels: str | None = None) -> list["Found"]:
        """The places whose guests best bear out a need, such as "a calm hotel with a good breakfast in Leith"."""
        check_top(top)
        return self.view(moderator=True, labels=labels).find(need, size=top).places

    def compare(self, *names: str, **options: Any) -> "Comparison":
        """Where places really differ, claim by claim, with their briefs. It takes the options of `brief`."""

        if len(names) < 2:
            raise InputError("There is only one place to compare. Give two or more.")
        return comparison_of([self.brief(name, **options) for name in names])

    def ask(self, place: str, question: str) -> "Answers":
        """A conclusion, and the answers that a place's reviews give, the most widely shared first."""
        from placebrief.services.asking import ask, gate_for
        from placebrief.services.gate import OpenGate

        with self._database.transaction() as connection:
            return ask(gate_for(question, OpenGate, connection, places.find(connection, place).id), question)

    def drivers(
        self, market: Where | None = None, *, top: int = 10, sample: int = 50_000, labels: str | None = None
    ) -> "Drivers":
        """The claims and words that mark the satisfied and the dissatisfied guests of a market.

        `market` is such as `{"city": "Osaka", "language": "zh", "since": "2024"}`. By default it is every place.
        """
        from placebrief.services.drivers import Market

        with self._database.transaction() as connection:
            return Market(connection, market or {}, sample, checked_language(labels)).drivers(top)

    def reviews(self, place: str) -> list[Review]:
        """A place's reviews as stored: the text that quotes and spans refer to."""
        with self._database.transaction() as connection:
            return [item.review for item in reviews.load(connection, places.find(connection, place).id)]

    def thumbnail(self, place: str, file: str) -> bytes | None:
        """The library's own small copy of a photo."""
        from placebrief.store import photos

        with self._database.transaction() as connection:
            return photos.thumbnail(connection, places.find(connection, place).id, file)

    def resemblances(self, place: str) -> dict[str, str]:
        """For each of a place's stray photos, the id of the other place that it is most like."""
        with self._database.transaction() as connection:
            place_id = places.find(connection, place).id
            strays = [
                photo.file
                for photo in moderated_outline(connection, place_id).photos
                if photo.status == STRAY
            ]
            matches = photo_profiles.matches(connection, place_id)
        return {file: matches[file].home for file in strays if file in matches}

    @property
    def feed(self) -> "Feed":
        """The queue of posted reviews and photos, and the briefs that have changed."""
        from placebrief.services.feed.posting import Feed

        return Feed(self._database)

    @property
    def moderation(self) -> "Desk":
        """The queue of strays and alerts, and the decisions on them."""
        from placebrief.services.moderation import Desk

        return Desk(self._database)

    def view(self, *, moderator: bool = False, labels: str | None = None) -> "View":
        """Search, briefs and the reviews behind them, as the website shows them to a visitor or a moderator."""
        from placebrief.services.views.view import View

        self._database.open()
        return View(self._database, is_moderator=moderator, labels=checked_language(labels))

    def workspace(self, *, labels: str | None = None) -> "Workspace":
        """What a manager works with: actions and their fixes, the inbox, rivals and the report."""
        from placebrief.services.management.workspace import Workspace

        return Workspace(self._database, checked_language(labels))

    def actions(
        self,
        place: str,
        *,
        since: str | None = None,
        until: str | None = None,
        department: str | None = None,
        labels: str | None = None,
    ) -> list["Action"]:
        """The specific faults of a period. Serious reports come first, and what nobody there can change last."""
        agenda = self.workspace(labels=labels).agenda(place, since=since, until=until, department=department)
        return agenda.actions

    def changes(
        self, place: str, *, since: str, until: str | None = None, labels: str | None = None
    ) -> "Changes":
        """What has changed at a place since a date, and every complaint that has come in."""
        from placebrief.services.exports.changes import changes_of

        period = Narrowing(bound(since, "since"), bound(until, "until"))
        with self._database.transaction() as connection:
            return changes_of(connection, places.find(connection, place).id, period, checked_language(labels))

    def table(self, name: "TableName", **options: Any) -> Iterator["Row"]:
        """The header and then the rows of `places`, `points`, `claims`, `reviews` or `clauses`.

        It takes the options of `tables`.
        """
        for _, rows in self.tables([name], **options):
            yield from rows

    def tables(
        self,
        names: Sequence["TableName"],
        *,
        top: int = DEFAULT_TOP,
        place: str | None = None,
        since: str | None = None,
        until: str | None = None,
        where: Where | None = None,
        changed_since: str | date | None = None,
        labels: str | None = None,
    ) -> Iterator[tuple["TableName", Iterable["Row"]]]:
        """Several tables in one pass, as pairs of a name and some rows. Use each pair before taking the next."""
        from placebrief.services.exports.tables import rows_of

        with self._database.transaction() as connection:
            narrowing = narrowing_of(connection, since, until, where)
            ids = place_ids(connection, narrowing, changed_since, place)
            yield from rows_of(connection, names, top, narrowing, ids, checked_language(labels))

    def frame(self, name: "TableName", *, backend: "Backend | None" = None, **narrowing: Any) -> Any:
        """A `table` as a DataFrame, narrowed by the same options.

        `backend` is "pandas", "polars" or "pyarrow", by default the first of them that is installed.
        """
        from placebrief.services.exports.frames import frame_of

        return frame_of(self.table(name, **narrowing), backend)


def read(texts: Iterable[str | None] | str, *, domain: PathLike = "general") -> list[dict[str, Any]]:
    """The clauses of each text, with their claims, terms and alerts, as `placebrief read --json` gives them."""
    from placebrief.domains import load_domain
    from placebrief.services.inspection import read_all

    return read_all(texts, load_domain(domain))


def brief_of(rows: Any, *, top: int = DEFAULT_TOP, labels: str | None = None, **options: Any) -> Brief:
    """The brief of one place's rows, with no library kept. `options` are those of `Library.build`."""
    with scratch_folder() as folder, Library(folder / "rows.db") as library:
        library.build(rows, **options)
        if len(found := library.places()) != 1:
            raise InputError(
                f"These rows are about {counted(len(found), 'place')}. Give one place's, or build a Library."
            )
        return library.brief(found[0].id, top=top, labels=labels)
