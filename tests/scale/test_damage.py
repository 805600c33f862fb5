import os
from contextlib import closing

import pytest
import sqlalchemy as sql

from placebrief import Library
from placebrief.store.database import Database

pytestmark = pytest.mark.usefixtures("shared_examples")

ROWS = [
    {"place_id": place, "review_id": f"{place}{at}", "date": "2026-01-01", "text": f"{text} at {place}."}
    for place in "ab"
    for at, text in enumerate(["The room was tiny", "Our room was far too small", "Lovely breakfast"])
]


@pytest.fixture
def command(library, write, run):
    library.build(write(ROWS))
    library.close()
    return lambda *arguments: run(*arguments, "--library", library.location)


def spoil(library, statement):
    with closing(Database(library.location)) as database, database.writing() as connection:
        connection.execute(sql.text(statement), {"junk": b"not what was stored"})


@pytest.mark.parametrize("kept", [0, 1, 100, 16384, -16384, -4096, -1])
def test_a_truncated_library_fails_the_check_and_is_left_as_it_is(command, library, kept):
    assert command("status", "--check").status == 0
    os.truncate(library.path, kept % library.path.stat().st_size)
    before, result = library.path.read_bytes(), command("status", "--check")
    assert (result.status, result.err.count("\n"), library.path.read_bytes()) == (2, 1, before)


@pytest.mark.parametrize("name", ["ix_reviews_fingerprint", "tallies"])
def test_a_damaged_page_fails_the_check(command, library, select, name):
    ((page,),) = select(library, f"SELECT rootpage FROM sqlite_master WHERE name = '{name}'")
    with library.path.open("r+b") as file:
        file.seek((page - 1) * 16384)
        file.write(bytes(16384))
    result = command("status", "--check")
    assert (result.status, "is damaged" in result.err) == (2, True)


@pytest.mark.both_stores
def test_a_missing_table_fails_the_check(command, library):
    spoil(library, "DROP TABLE tallies")
    result = command("status", "--check")
    assert (result.status, "tallies" in result.err) == (2, True)


@pytest.mark.both_stores
def test_a_half_finished_forget_fails_the_check_until_a_build_finishes_it(command, library, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Database, "scrub_if_due", lambda _: None)
        library.forget("review", "a0")
    result = command("status", "--check")
    assert (result.status, "not yet wiped" in result.out) == (3, True)
    assert [command(*words).status for words in (["build"], ["status", "--check"])] == [0, 0]


@pytest.mark.both_stores
@pytest.mark.parametrize("table", ["readings", "briefs"])
def test_a_damaged_result_gets_a_sentence_whose_advice_mends_it(command, library, exported, select, table):
    before = exported(library), set(select(library, "SELECT * FROM tallies"))
    ours = (
        "content IN (SELECT content FROM reviews WHERE id = 'a0')"
        if table == "readings"
        else "place_id = 'a'"
    )
    spoil(library, f"UPDATE {table} SET data = :junk WHERE {ours}")
    # The clauses of a whole place are stored with its brief. A period's need the readings.
    for words in (["show", "a"], ["export", "--format", "csv", "--table", "clauses"]):
        result = command(*words, "--since", "2026")
        assert (result.status, result.err.count("\n")) == (2, 1)
        assert "damaged. `placebrief build --retry-failed`" in result.err
    result = command("status", "--check")
    assert (result.status, "Failed: 1" in result.out, command("show", "b").status) == (3, True, 0)
    assert [command(*words).status for words in (["build", "--retry-failed"], ["status", "--check"])] == [
        0,
        0,
    ]
    assert (exported(library), set(select(library, "SELECT * FROM tallies"))) == before


def test_a_build_that_meets_a_damaged_reading_reads_that_review_again(command, library, write):
    spoil(
        library,
        "UPDATE readings SET data = :junk WHERE content IN (SELECT content FROM reviews WHERE id = 'a0')",
    )
    with Library(library.location) as again:
        report = again.build(write([{"place_id": "a", "text": "Kind staff."}], "more.jsonl"))
        assert (report.texts_read, report.failed, again.brief("a").cons[0].reviews) == (2, [], 2)
