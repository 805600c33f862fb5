import random
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sql
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from placebrief import InputError, Library, LibraryError, ModelUnavailableError
from placebrief.models.reader import reader_version
from placebrief.services.build import refresh, tasks
from placebrief.store.database import Database
from placebrief.store.tables import VERSION_TABLE, metadata

pytestmark = [pytest.mark.both_stores, pytest.mark.usefixtures("shared_examples")]

LONG = "We stayed for a week in the spring and found the garden delightful and the breakfast generous every single day."
SUBJECTS = ["The pool was cold.", "Lovely breakfast!", "Our taxi never came.", "Very noisy street."]


def exported(library):
    return [brief.to_dict() for brief in library.briefs()]


def forbid_models(monkeypatch, *names):
    for name in names:
        monkeypatch.setattr(tasks, name, lambda _: pytest.fail("a model ran"))


def test_order_workers_and_splitting_do_not_change_the_briefs(demo, demo_rows, library, write, monkeypatch):
    monkeypatch.setattr(refresh, "TEXTS_PER_WORKER", 10)
    rows = random.Random(1).sample(demo_rows, len(demo_rows))
    library.build([write(rows[:100])], workers=2)
    library.build([write(rows[80:])])
    assert exported(library) == exported(demo)


def test_every_quote_and_span_points_into_its_stored_review(demo):
    for brief in demo.briefs(top=50):
        stored = {review.id: review for review in demo.reviews(brief.place.id)}
        points = [*brief.pros, *brief.cons, *brief.alerts, *brief.topics, *brief.good_to_know]
        assert points
        for quote in [*brief.summary, *(point.quote for point in points)]:
            assert getattr(stored[quote.review_id], quote.field)[quote.start : quote.end] == quote.text
        for point in points:
            assert point.reviews == len(set(point.review_ids))
            assert {span.review_id for span in point.spans} == set(point.review_ids)
            assert point.quote.review_id in point.review_ids


def test_a_second_build_runs_no_model(library, write, monkeypatch):
    library.build([write(SUBJECTS)])
    forbid_models(monkeypatch, "read_texts", "embed_examples")
    report = library.build([write(SUBJECTS)])
    assert (report.reviews.added, report.reviews.unchanged, report.briefs_made) == (0, 4, 0)


def test_a_new_review_is_the_only_one_read_and_its_place_the_only_one_digested(library, write):
    rows = [{"place_id": place, "text": text} for place in "ab" for text in SUBJECTS]
    assert library.build([write(rows)]).texts_read == 4
    report = library.build([write([*rows, {"place_id": "b", "text": "Kind staff."}])])
    assert (report.reviews.added, report.texts_read, report.briefs_made) == (1, 1, 1)


def test_a_changed_domain_file_rereads_nothing(library, write, tmp_path, monkeypatch):
    domain = tmp_path / "lido.toml"
    domain.write_text('[aspects.water]\nexamples = ["pool", "swimming"]\n')
    library.build([write(SUBJECTS)], domain=domain)
    assert [aspect.name for aspect in library.brief("inn").aspects] == ["water"]
    forbid_models(monkeypatch, "read_texts")
    domain.write_text('[aspects.meals]\nexamples = ["breakfast", "lunch"]\n')
    library.build(domain=domain)
    brief = library.brief("inn")
    assert (brief.place.domain, [aspect.name for aspect in brief.aspects]) == ("lido", ["meals"])


def test_a_new_reader_reads_everything_again(library, write, monkeypatch):
    library.build([write(SUBJECTS)])
    monkeypatch.setattr("placebrief.models.reader.DECODING", -1)
    reader_version.cache_clear()
    try:
        assert library.build().texts_read == 4
    finally:
        reader_version.cache_clear()


@pytest.mark.parametrize(
    ("rows", "count"),
    [
        (["Great!", "Great!"], 2),
        ([{"text": "Great!", "author": "Anonymous"}] * 2, 2),
        ([LONG, LONG], 1),
        ([{"text": "Great!", "author": "Sam"}] * 2, 1),
        ([{"text": text, "author": "Sam", "date": "2025-01-01"} for text in ("Great!", "Awful.")], 2),
        ([{"text": text, "author_id": "u7", "date": "2025-01-01"} for text in ("Great!", "Awful.")], 2),
        ([{"text": "Great!", "review_id": "1", "source": source} for source in ("a", "b")], 2),
        ([{"text": text, "review_id": "1.23457E+17"} for text in SUBJECTS], 4),
    ],
)
def test_what_counts_as_one_review(build, rows, count):
    assert build(rows).review_count == count
    assert build(rows).review_count == count


def test_of_two_versions_the_later_date_wins_then_the_later_import(build, library):
    for date, text, kept in [
        ("2025-03", "Second", "Second"),
        ("2025-01", "First", "Second"),
        ("2025-03", "Third", "Third"),
    ]:
        build([{"review_id": "r", "date": date, "text": text}])
        assert [review.text for review in library.reviews("inn")] == [kept]


def test_ids_that_name_other_reviews_than_before_stop_the_build(library, write):
    def numbered(texts):
        return write([{"review_id": number, "text": text} for number, text in enumerate(texts, 500)])

    library.build([numbered(SUBJECTS)])
    before = exported(library)
    later = numbered(["Kind staff.", "A grim lobby.", "Superb coffee.", "Thin walls."])
    with pytest.raises(InputError, match="would replace 4 reviews"):
        library.build([later])
    assert exported(library) == before
    assert library.build([later], ids="ignore").reviews.added == 4


def test_many_true_edits_are_accepted(library, write):
    for ending in ("", " Update: they wrote to apologise."):
        report = library.build(
            [write([{"review_id": n, "text": text + ending} for n, text in enumerate(SUBJECTS)])]
        )
    assert report.reviews.updated == 4


def test_a_bad_file_changes_nothing(library, write):
    library.build([write(SUBJECTS)])
    before = exported(library)
    with pytest.raises(InputError, match=r"no column holds review text \(found: verdict\)"):
        library.build([write(["Kind staff."]), write([{"verdict": "Fine"}], "other.jsonl")])
    assert exported(library) == before


def test_a_build_without_its_model_loses_nothing(library, write, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PLACEBRIEF_MODELS", str(tmp_path))
        with pytest.raises(ModelUnavailableError):
            library.build([write(SUBJECTS)])
    with pytest.raises(LibraryError, match="has not finished"):
        library.brief("inn")
    library.build()
    assert library.brief("inn").review_count == 4


def test_a_named_place_gathers_several_files(library, write):
    library.build([write(SUBJECTS, "one.jsonl")], place="Café Étoile")
    library.build([write(["Kind staff."], "two.jsonl")], place="cafe etoile")
    assert [(place.name, place.review_count) for place in library.places()] == [("Café Étoile", 5)]


def test_an_older_export_does_not_undo_a_new_name(library, write):
    for name, date in (("New Inn", "2026-01-01"), ("Old Inn", "2020-01-01")):
        library.build([write([{"place_id": "p", "place_name": name, "date": date, "text": "Fine"}])])
    assert library.brief("p").place.name == "New Inn"


def test_the_migrations_give_the_current_schema(library, write):
    library.build(write(SUBJECTS))
    with closing(Database(library.location)) as database, database.transaction() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []
        assert connection.scalar(sql.text("SELECT avg(length(data)) FROM readings")) < 2000


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE TABLE accounts (id)", "another program"),
        (f"CREATE TABLE {VERSION_TABLE} (version_num); INSERT INTO {VERSION_TABLE} VALUES ('9999')", "newer"),
    ],
)
def test_a_database_that_is_not_ours_to_change_is_left_untouched(tmp_path, write, script, message):
    path = tmp_path / "other.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    before = path.read_bytes()
    with Library(path) as library, pytest.raises(LibraryError, match=message):
        library.build([write(SUBJECTS)])
    assert path.read_bytes() == before


def test_places_with_only_ratings_are_written_in_bulk_and_as_they_would_be_alone(library, write, tmp_path):
    def rows(places, ratings):
        return [
            {
                "place_id": f"p{at}",
                "place_name": f"Inn {at}",
                "review_id": f"r{n}",
                "rating": 1 + (at + n) % 5,
                "text": "",
            }
            for at in places
            for n in ratings
        ]

    library.build([write(rows(range(200), [0]))])
    statements = []
    sql.event.listen(sql.Engine, "before_execute", note := lambda *given: statements.append(given[1]))
    try:
        with library._database.writing() as connection:
            connection.execute(sql.text("UPDATE places SET stale = true"))
        assert library.build().briefs_made == 200
    finally:
        sql.event.remove(sql.Engine, "before_execute", note)
    assert len(statements) < 100
    library.build([write(rows(range(0, 200, 2), [1, 2]))])
    with Library(tmp_path / "alone.db") as alone:
        alone.build([write(rows([8], range(3)))])
        assert alone.places()[0] in library.places("Inn 8")


def test_a_table_of_ratings_alone_is_told_what_to_add(library, save):
    with pytest.raises(InputError, match='add an empty column called "text"'):
        library.build(save("place_id,rating\ninn,2\ninn,4\n"))
    library.build(save("place_id,rating,text\ninn,2,\ninn,4,\n"))
    assert library.brief("inn").rating == 3
