"""Tables in memory, in and out, and the analyst's shortcuts."""

import datetime
import io
import json
import re
import subprocess
import sys

import pandas
import polars
import pyarrow
import pytest
from pyarrow import parquet

import placebrief
from placebrief import InputError, Library

pytestmark = pytest.mark.usefixtures("shared_examples")

ROWS = [
    {
        "Hotel": "Gull Inn",
        "Comment": "The room was tiny.",
        "Stars": 2,
        "Date": datetime.date(2025, 1, 2),
        "id": 70,
    },
    {"Hotel": "Gull Inn", "Comment": "Our room was far too small.", "Stars": None, "Date": None, "id": 71},
    {"Hotel": "Gull Inn", "Comment": None, "Stars": 5, "Date": datetime.date(2025, 3, 4), "id": 72},
]
SHAPES = {
    "dicts": iter,
    "columns": lambda rows: {name: [row[name] for row in rows] for name in rows[0]},
    "pandas": lambda rows: pandas.DataFrame(rows).astype({"Date": "datetime64[ns]"}).set_index("id"),
    "nullable": lambda rows: pandas.DataFrame(rows).convert_dtypes(),
    "polars": polars.DataFrame,
    "lazy": polars.LazyFrame,
    "arrow": pyarrow.Table.from_pylist,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_table_in_memory_is_read_as_its_file_is(save, shape):
    (expected,) = Library.preview(save(pandas.DataFrame(ROWS).to_csv(index=False)))
    (found,) = Library.preview(SHAPES[shape](ROWS))
    assert (found.rows, found.reviews, found.skipped) == (expected.rows, 3, 0)


def test_the_same_rows_again_add_nothing_and_can_be_undone(library):
    assert library.build(pandas.DataFrame(ROWS)).reviews.added == 3
    assert library.build(pandas.DataFrame(ROWS)).reviews.unchanged == 3
    assert library.undo_import(*(one.number for one in library.imports())).reviews == 3


@pytest.mark.parametrize(
    "given",
    [7, pandas.Series(["Fine"]), pandas.DataFrame([[1, 2]], columns=["text", "text"]), pandas.DataFrame()],
)
def test_what_is_no_table_of_reviews_gets_a_sentence(library, given):
    with pytest.raises(InputError):
        library.build(given)


@pytest.mark.parametrize("name", ["places", "points", "claims", "reviews", "clauses"])
def test_every_backend_has_the_rows_of_the_table(demo, name):
    header, *rows = demo.table(name, place="tern house")
    for backend in ("pandas", "polars", "pyarrow"):
        assert demo.frame(name, place="tern house", backend=backend).shape == (len(rows), len(header))
    assert list(demo.frame(name, since="2090").columns) == list(header)


def test_frames_have_proper_types(demo):
    places, points = demo.frame("places", backend="polars"), demo.frame("points")
    assert [places.schema[name] for name in ("reviews", "rating", "last_date", "summary")] == [
        polars.Int64,
        polars.Float64,
        polars.Date,
        polars.List(polars.String),
    ]
    assert (points.fix_first.dtype.name, points.date.dtype.kind) == ("Int64", "M")


@pytest.mark.parametrize("period", [{}, {"since": "2026-03"}])
def test_claims_by_month_add_up_to_the_brief(demo, period):
    brief, claims = demo.brief("gull wharf", **period), demo.frame("claims", place="gull wharf", **period)
    totals = claims.groupby("claim")[["reviews", "reviews_read"]].sum()
    assert totals.reviews.to_dict() == {claim.claim: claim.reviews for claim in brief.claims}
    assert set(totals.reviews_read) == {brief.reviews_read}
    reviews = demo.frame("reviews", place="gull wharf", **period)
    assert reviews.claims.explode().value_counts().to_dict() == totals.reviews.to_dict()


def test_parquet_has_the_frames(demo, run, tmp_path):
    options = "--library", demo.location, "--place", "tern house"
    assert run("export", "--format", "parquet", *options).status == 0
    assert run("export", "--output", "one.parquet", "--table", "claims", *options).status == 0
    expected = demo.frame("claims", place="tern house", backend="pyarrow")
    assert parquet.read_table(tmp_path / "one.parquet") == expected
    assert len(list((tmp_path / "placebrief-tables").glob("*.parquet"))) == 5


def test_texts_are_read_with_no_library():
    tiny, missing = placebrief.read(pandas.Series(["The room was tiny.", None]), domain="hotel")
    assert ([(c["text"], c["claims"]) for c in tiny["clauses"]], missing) == (
        [("The room was tiny.", ["room.size-"])],
        {"clauses": []},
    )


def test_rows_give_a_brief_that_draws_itself_safely():
    brief = placebrief.brief_of([row | {"Hotel": "<b>Gull</b> <script>$5"} for row in ROWS], domain="hotel")
    page = brief._repr_html_()
    assert (brief.cons[0].claim, brief.cons[0].label in page, "<script>" in page) == (
        "room.size-",
        True,
        False,
    )
    with pytest.raises(InputError, match="2 places"):
        placebrief.brief_of([*ROWS, ROWS[0] | {"Hotel": "Tern House"}])


@pytest.mark.parametrize(
    "piped",
    [
        "text,rating\nThe room was tiny.,2\n",
        "review\nThe room was tiny.\n",
        "qx;text\n7;The room was tiny.\n",
        '{"text": "The room was tiny."}\n',
        "The room was tiny.\n",
    ],
)
def test_build_and_read_take_standard_input(run, monkeypatch, piped):
    def pipe(*arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
        return json.loads(run(*arguments, "-", "--json").out)

    assert pipe("read", "--domain", "hotel")["clauses"][0]["claims"] == ["room.size-"]
    assert pipe("build", "--place", "Inn")["reviews"]["added"] == 1
    assert json.loads(run("imports", "--json").out)["name"] == "stdin"


def test_a_piped_table_is_known_in_any_encoding_and_is_named_without_its_folder(run, monkeypatch):
    piped = "text,rating\nThe room was tiny.,2\nOne,cell,more\n".encode("utf-16")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    result = run("build", "-", "--place", "Inn")
    assert "Reviews: 1 added" in result.out
    assert "Skipped stdin" in result.err
    assert ".placebrief-" not in result.err


def test_a_piped_review_with_a_comma_is_no_header(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Comment, please\nGreat room, bad bed\n")))
    assert len(run("read", "-", "--json").out.splitlines()) == 2


def test_the_worked_analysis_runs_with_workers_and_no_main_guard(docs, tmp_path):
    script = re.search(r"```python\n(.*?)```", docs["analysis.md"], re.S)[1]
    (tmp_path / "script.py").write_text(
        'print("begun")\n' + script.replace("(reviews)", "(reviews, workers=2)")
    )
    result = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert (result.returncode, result.stdout.count("begun")) == (0, 1), result.stderr
    assert "Hotel Gull Wharf" in result.stdout
    assert (tmp_path / "complaint.png").stat().st_size > 5000
