"""Opening a library: connections, locks and the schema's version."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sql
from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy.dialects.sqlite import insert

from placebrief.errors import LibraryError
from placebrief.store.tables import REVISION, VERSION_TABLE, settings

T = TypeVar("T")
CHUNK = 500
SCRUB_WAIT_SECONDS = 5
BUILD_WAIT_SECONDS = 5
WRITE_WAIT_SECONDS = 30
_SCRUB_DUE = "scrub due"


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def upsert(connection: sql.Connection, table: sql.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        key = table.primary_key.columns.keys()
        statement = insert(table)
        changes = {name: statement.excluded[name] for name in rows[0] if name not in key}
        connection.execute(statement.on_conflict_do_update(index_elements=key, set_=changes), rows)


def accumulate(connection: sql.Connection, table: sql.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Add each row's numbers to those of the stored row that has its key."""
    if rows:
        key = table.primary_key.columns.keys()
        statement = insert(table)
        sums = {name: table.c[name] + statement.excluded[name] for name in rows[0] if name not in key}
        connection.execute(statement.on_conflict_do_update(index_elements=key, set_=sums), rows)


def ask_for_scrub(connection: sql.Connection) -> None:
    """Noted in the same transaction as a removal, so that an interrupted scrub is done by the next build."""
    upsert(connection, settings, [{"key": _SCRUB_DUE, "value": ""}])


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # The driver would leave reads and schema changes outside transactions, so `_begin` starts them.
    connection.isolation_level = None
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA synchronous = NORMAL")


def _begin(connection: sql.Connection) -> None:
    connection.exec_driver_sql("BEGIN")


def _path_of(location: str | Path) -> Path:
    if not isinstance(location, str) or "://" not in location:
        return Path(location).expanduser()
    scheme, _, rest = location.partition("://")
    if scheme != "sqlite" or not rest[1:]:
        raise LibraryError(f"A {scheme} URL cannot be a library. Give the path of a file, or sqlite:///PATH.")
    return Path(rest[1:])


class Database:
    def __init__(self, location: str | Path) -> None:
        self.path = _path_of(location)
        self._engine = sql.create_engine(
            sql.URL.create("sqlite", database=str(self.path.absolute())),
            connect_args={"timeout": 60},
            max_overflow=-1,  # a reader never waits for another's connection
        )
        sql.event.listen(self._engine, "connect", _configure)
        sql.event.listen(self._engine, "begin", _begin)
        self._build_lock = FileLock(f"{self.path.absolute()}.lock", BUILD_WAIT_SECONDS)
        self._write_lock = FileLock(f"{self.path.absolute()}.write.lock", WRITE_WAIT_SECONDS)
        self._is_current = False

    def close(self) -> None:
        self._engine.dispose()

    def open(self) -> None:
        """Check that the library exists and can be used."""
        if not self._is_current:
            if not self.path.exists():
                raise LibraryError(
                    f"There is no library at {self.path}. Make one with `placebrief build FILE`."
                )
            with self._explained():
                self._bring_up_to_date()

    @contextmanager
    def transaction(self) -> Iterator[sql.Connection]:
        """One consistent view of the library, for reading."""
        self.open()
        with self._explained(), self._engine.begin() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """One transaction that writes. Keep it short: moderators and a build take turns."""
        self.open()
        with self._sole_writer(), self.transaction() as connection:
            yield connection

    @contextmanager
    def building(self) -> Iterator[None]:
        """Be the only build, creating the library if need be."""
        with self._explained():
            self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._holding(
            self._build_lock, f"Another build is writing to {self.path}. Run again when it ends."
        ):
            with self._explained():
                self._bring_up_to_date()
            yield

    def _sole_writer(self) -> AbstractContextManager[None]:
        # SQLite's own lock is not enough: up to 3.51.2, a write during another's checkpoint can damage a WAL.
        return self._holding(
            self._write_lock, f"{self.path} is busy with a long write. Try again when it ends."
        )

    @contextmanager
    def _holding(self, lock: BaseFileLock, if_taken: str) -> Iterator[None]:
        try:
            with self._explained():
                lock.acquire(poll_interval=0.005)
        except Timeout as error:
            raise LibraryError(if_taken) from error
        try:
            yield
        finally:
            lock.release()

    def scrub_if_due(self) -> None:
        """Rewrite the file and empty its log. Deleting alone leaves old copies of rows in both."""
        due = settings.c.key == _SCRUB_DUE
        with self.transaction() as connection:
            if not connection.scalar(sql.select(sql.exists().where(due))):
                return
        with (
            self._sole_writer(),
            self._explained(),
            closing(sqlite3.connect(self.path, SCRUB_WAIT_SECONDS)) as direct,
        ):
            direct.execute("VACUUM")
            is_busy, *_ = direct.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if is_busy:
            raise LibraryError(
                f"What was forgotten is out of the briefs, but another program is reading {self.path}, so its "
                "bytes are not yet wiped. Close that program, and run `placebrief build`."
            )
        with self.writing() as connection:
            connection.execute(settings.delete().where(due))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (
            sql.exc.DatabaseError,
            sqlite3.DatabaseError,
            PermissionError,
            NotADirectoryError,
            FileExistsError,
        ) as error:
            cause = getattr(error, "orig", error)
            if isinstance(cause, sqlite3.IntegrityError | sqlite3.ProgrammingError):
                raise
            raise LibraryError(
                f"The library {self.path} cannot be used: {cause}. Check its path and its disk."
            ) from error

    def _revision(self) -> str | None:
        with self._engine.begin() as connection:
            tables = sql.inspect(connection).get_table_names()
            if VERSION_TABLE in tables:
                return str(connection.scalar(sql.text(f"SELECT version_num FROM {VERSION_TABLE}")))
        if tables:
            raise LibraryError(f"{self.path} is another program's database. Give --library another path.")
        return None

    def _bring_up_to_date(self) -> None:
        revision = self._revision()
        if revision is not None and revision > REVISION:
            raise LibraryError(f"{self.path} was written by a newer placebrief. Upgrade to open it.")
        if revision != REVISION:
            with self._sole_writer():
                self._migrate()
        self._is_current = True

    def _migrate(self) -> None:
        from alembic import command, config

        options = config.Config()
        options.set_main_option(
            "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
        )
        with self._engine.connect() as connection:
            # Outside any transaction. Readings are about 2 KB each, and would leave small pages half empty.
            connection.connection.cursor().execute("PRAGMA page_size = 16384")
            connection.connection.cursor().execute("PRAGMA journal_mode = WAL").fetchall()
            with connection.begin():
                options.attributes["connection"] = connection
                command.upgrade(options, "head")
