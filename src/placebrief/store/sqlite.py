"""A library in a file."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

import sqlalchemy as sql
from filelock import BaseFileLock, FileLock, Timeout

from placebrief.errors import LibraryError
from placebrief.store import backend
from placebrief.store.backend import BusyError

SCRUB_WAIT_SECONDS = 5


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # The driver would leave reads and schema changes outside transactions, so `_begin` starts them.
    connection.isolation_level = None
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA synchronous = NORMAL")


def _begin(connection: sql.Connection) -> None:
    connection.exec_driver_sql("BEGIN")


class Sqlite:
    def __init__(self, path: Path) -> None:
        self._file = path.absolute()
        self.path: Path | None = path
        self.name, self.location = str(path), str(self._file)
        self.engine = sql.create_engine(
            sql.URL.create("sqlite", database=self.location),
            connect_args={"timeout": 60},
            max_overflow=-1,  # a reader never waits for another's connection
        )
        sql.event.listen(self.engine, "connect", _configure)
        sql.event.listen(self.engine, "begin", _begin)
        self._build_lock = FileLock(f"{self._file}.lock", backend.BUILD_WAIT_SECONDS)
        self._write_lock = FileLock(f"{self._file}.write.lock", backend.WRITE_WAIT_SECONDS)

    def exists(self) -> bool:
        return self._file.exists()

    def is_anothers(self, tables: Collection[str]) -> bool:
        return bool(tables)

    def prepare(self) -> None:
        with self._holding(self._write_lock), self.engine.connect() as connection:
            # Outside any transaction. Readings are about 2 KB each, and would leave small pages half empty.
            connection.connection.cursor().execute("PRAGMA page_size = 16384")
            connection.connection.cursor().execute("PRAGMA journal_mode = WAL").fetchall()

    @contextmanager
    def _holding(self, lock: BaseFileLock) -> Iterator[None]:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            lock.acquire(poll_interval=0.005)
        except Timeout as error:
            raise BusyError from error
        except OSError as error:
            raise self._unusable(error.strerror) from error
        try:
            yield
        finally:
            lock.release()

    def sole_builder(self) -> AbstractContextManager[None]:
        return self._holding(self._build_lock)

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        # SQLite's own lock is not enough: up to 3.51.2, a write during another's checkpoint can damage a WAL.
        with self._holding(self._write_lock), self.engine.begin() as connection:
            yield connection

    def scrub(self) -> None:
        """Rewrite the file and empty its log. Deleting alone leaves old copies of rows in both."""
        with (
            self._holding(self._write_lock),
            closing(sqlite3.connect(self._file, SCRUB_WAIT_SECONDS)) as direct,
        ):
            direct.execute("VACUUM")
            is_busy, *_ = direct.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if is_busy:
            raise LibraryError(
                f"What was forgotten is out of the briefs, but another program is reading {self.name}, so its "
                "bytes are not yet wiped. Close that program, and run `placebrief build`."
            )

    def size(self, connection: sql.Connection) -> int:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(connection.exec_driver_sql(query).scalar_one())

    def _unusable(self, cause: object) -> LibraryError:
        return LibraryError(f"The library {self.name} cannot be used: {cause}. Check its path and its disk.")

    def explain(self, error: BaseException) -> Exception | None:
        cause = getattr(error, "orig", error)
        if isinstance(cause, sqlite3.IntegrityError | sqlite3.ProgrammingError):
            return None
        if getattr(cause, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return LibraryError(
                f"The library {self.name} cannot be written: {cause}. Make room on its disk and in the folder "
                "for temporary files, then run again. Finished work is kept."
            )
        return self._unusable(cause) if isinstance(cause, sqlite3.DatabaseError | PermissionError) else None
