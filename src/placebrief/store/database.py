"""Opening a library: its kind of database, its transactions and its schema's version."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import sqlalchemy as sql

from placebrief.errors import LibraryError
from placebrief.store import settings
from placebrief.store.backend import Backend, BusyError
from placebrief.store.sqlite import Sqlite
from placebrief.store.tables import REVISIONS, VERSION_TABLE


def _backend(location: str | Path) -> Backend:
    if isinstance(location, str) and re.match(r"postgres(ql)?(\+\w+)?:", location, re.I):
        from placebrief.store.postgres import Postgres

        return Postgres(location)
    if isinstance(location, str) and re.match("sqlite:///.", location):
        return Sqlite(Path(location.removeprefix("sqlite:///")))
    # The message does not repeat it, since it may hold a password.
    if re.search(r"://|^\w\w+:/.*@|\bpassword=", str(location)):
        raise LibraryError(
            "That URL cannot be a library. Give a file's path, or postgresql://USER@HOST/DATABASE."
        )
    return Sqlite(Path(location).expanduser())


class Database:
    def __init__(self, location: str | Path) -> None:
        self._backend = backend = _backend(location)
        self.name, self.location, self.path = backend.name, backend.location, backend.path
        self._is_current = False

    def close(self) -> None:
        self._backend.engine.dispose()

    def exists(self) -> bool:
        with self._explained():
            return self._backend.exists()

    def open(self) -> None:
        """Check that the library exists and can be used."""
        if not self._is_current:
            if not self.exists():
                raise LibraryError(
                    f"There is no library at {self.name}. Make one with `placebrief build FILE`."
                )
            self._bring_up_to_date()

    @contextmanager
    def transaction(self) -> Iterator[sql.Connection]:
        """One consistent view of the library, for reading."""
        self.open()
        with self._explained(), self._backend.engine.begin() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """One transaction that writes. Keep it short: moderators and a build take turns."""
        self.open()
        with self._explained(), self._backend.writing() as connection:
            yield connection

    @contextmanager
    def building(self) -> Iterator[None]:
        """Be the only build, creating the library if need be."""
        with ExitStack() as stack:
            with self._explained(f"Another build is writing to {self.name}. Run again when it ends."):
                stack.enter_context(self._backend.sole_builder())
            self._bring_up_to_date()
            yield

    def size(self, connection: sql.Connection) -> int:
        return self._backend.size(connection)

    def scrub_if_due(self) -> None:
        with self.transaction() as connection:
            if not settings.get(connection, settings.SCRUB_DUE):
                return
        with self._explained():
            self._backend.scrub()
        with self.writing() as connection:
            settings.drop(connection, settings.SCRUB_DUE)

    @contextmanager
    def _explained(self, if_busy: str = "") -> Iterator[None]:
        try:
            yield
        except BusyError as error:
            message = if_busy or f"{self.name} is busy with a long write. Try again when it ends."
            raise LibraryError(message) from error
        except Exception as error:
            if explained := self._backend.explain(error):
                raise explained from None
            raise

    def _revision(self) -> str | None:
        with self._backend.engine.begin() as connection:
            tables = sql.inspect(connection).get_table_names()
            if VERSION_TABLE in tables:
                return str(connection.scalar(sql.text(f"SELECT version_num FROM {VERSION_TABLE}")))
        if self._backend.is_anothers(tables):
            raise LibraryError(f"{self.name} is another program's database. Give --library another.")
        return None

    def _bring_up_to_date(self) -> None:
        with self._explained():
            revision = self._revision()
            if revision not in (None, *REVISIONS):
                raise LibraryError(f"{self.name} was written by a newer placebrief. Upgrade to open it.")
            if revision != REVISIONS[-1]:
                self._migrate()
        self._is_current = True

    def _migrate(self) -> None:
        from alembic import command, config

        options = config.Config()
        options.set_main_option(
            "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
        )
        self._backend.prepare()
        with self._backend.writing() as connection:
            options.attributes["connection"] = connection
            command.upgrade(options, "head")
