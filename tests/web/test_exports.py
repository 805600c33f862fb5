import csv
import io
import json
import re
from datetime import datetime
from itertools import product
from urllib.parse import urlsplit

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

from placebrief.services.exports import spreadsheets
from placebrief.services.exports.files import MANIFEST
from placebrief.text import tabular
from placebrief.text.tabular import write_csv


def table(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture
def small(own, inn):
    """Only the inn and Tern House, which are quick to export."""
    own.forget("place", *(place.id for place in own.places() if place.id not in (inn, "tern-house")))
    return own


def test_csv_tables_agree_with_the_briefs_and_the_decisions(run, own, inn, small_rooms, tmp_path):
    own.moderation.decide_point(inn, "cons", small_rooms.label, "relabel", "Cabins")
    own.moderation.decide_alert(inn, "pests", "r4", "dismiss")
    assert run("export", "--format", "csv", "--output", "tables").status == 0
    places, points, clauses = (
        table(tmp_path / f"tables/{name}.csv") for name in ("places", "points", "clauses")
    )

    assert "雾桥古镇" in [place["name"] for place in places]
    (place,) = (row for row in places if row["place_id"] == inn)
    assert (place["reviews"], place["photos_set_aside"], place["alerts"]) == ("8", "1", "Pests (1)")
    (point,) = (row for row in points if row["label"] == "Cabins")
    assert {row["review_id"] for row in clauses if "Cabins" in row["points"]} == set(small_rooms.review_ids)
    assert int(point["reviews"]) == small_rooms.reviews
    assert {row["review_id"] for row in clauses if row["alerts"] and row["place_id"] == inn} == {"r3"}
    texts = {review.id: review for review in own.reviews("mist-bridge")}
    for row in (row for row in clauses if row["place_id"] == "mist-bridge"):
        assert (
            getattr(texts[row["review_id"]], row["field"])[int(row["start"]) : int(row["end"])] == row["text"]
        )

    piped = run("export", "--format", "csv", "--table", "places").out
    assert piped.encode() == (tmp_path / "tables/places.csv").read_bytes()


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1+A1", "@SUM(A1)", " =1", "\t=1", "＝1", "fine;=1+1", 'a\n"=1']
)
def test_a_csv_cell_cannot_start_a_formula_but_a_number_stays_one(text):
    write_csv([["a", "b"], [text, -0.5]], file := io.StringIO(newline=""))
    cell, number = list(csv.reader(io.StringIO(file.getvalue(), newline="")))[1]
    assert not re.search(r"(^|[;\n])\s*\"?[=+\-@＝]", cell)
    assert (cell.replace("'", ""), number) == (text, "-0.5")


def test_xlsx_keeps_text_as_text_and_goes_on_in_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheets, "SHEET_ROWS", 3)
    texts = ["=1+1", "007", "https://example.org", "<r>雾</r>"]
    rows = [["text", "date", "score"], *([text, "2026-03", -0.5] for text in texts)]
    spreadsheets.write_xlsx(
        [("clauses", rows[:2]), ("empty", [["a"]]), ("clauses", rows[2:])], tmp_path / "book.xlsx"
    )
    book = openpyxl.load_workbook(tmp_path / "book.xlsx")
    assert book.sheetnames == ["clauses", "clauses 2", "empty"]
    cells = [row for sheet in book for row in sheet.iter_rows(min_row=2)]
    assert [[cell.value for cell in row] for row in cells] == [
        [text, datetime(2026, 3, 1), -0.5] for text in texts
    ]
    assert {(row[0].data_type, row[0].hyperlink) for row in cells} == {("s", None)}


def test_csv_is_what_the_csv_module_writes(monkeypatch):
    monkeypatch.setattr(tabular, "ROWS_AT_A_TIME", 4)
    cells = [
        None,
        "",
        "a,b",
        'a "b"',
        "a\nb",
        "a\rb",
        " a ",
        "雾",
        1,
        1.0,
        True,
        "1",
        0,
        False,
        1e-7,
        0.1 + 0.2,
    ]
    for rows in ([[cell] for cell in cells], list(product(cells, repeat=2))):
        write_csv(rows, ours := io.StringIO(newline=""))
        csv.writer(theirs := io.StringIO(newline="")).writerows(rows)
        assert ours.getvalue() == "\ufeff" + theirs.getvalue()


def test_xlsx_cells_come_back_whatever_they_hold(tmp_path, monkeypatch):
    monkeypatch.setattr(tabular, "ROWS_AT_A_TIME", 4)
    texts = ["<b> & </b>", " padded ", "a\r\nb", "nul\0 bell\a \uffff", "_x0041_", "_x0041_x0042_", "😀"]
    numbers = [1, 1.0, True, 0, False, -2.5, 1e-7, 1e21]
    rows = [["cell", "date"], *([cell, "2026-03-09"] for cell in (*texts, *numbers)), [None, "1850-01-01"]]
    spreadsheets.write_xlsx([("cells", [*rows, ["x" * 40_000, None]])], tmp_path / "book.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "book.xlsx", read_only=True)["cells"]
    assert sheet.calculate_dimension() == f"A1:B{len(rows) + 1}"
    _, *found, old, long = sheet.values
    assert [unescape(cell) for cell, _ in found[: len(texts)]] == texts
    assert [(cell, cell is True or cell is False) for cell, _ in found[len(texts) :]] == [
        (number, isinstance(number, bool)) for number in numbers
    ]
    assert {day for _, day in found} == {datetime(2026, 3, 9)}
    assert (old, long) == ((None, "1850-01-01"), ("x" * 32_767, None))


def test_xlsx_has_the_three_tables(run, own, tmp_path):
    assert run("export", "--format", "xlsx").status == 0
    book = openpyxl.load_workbook(tmp_path / "placebrief.xlsx")
    assert book.sheetnames == ["places", "points", "clauses"]
    assert sorted(cell.value for cell in book["places"]["B"][1:]) == sorted(
        place.name for place in own.places()
    )
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]


def test_a_site_is_whole_and_shows_only_what_a_visitor_may_see(run, small, stray, tmp_path):
    assert "unconfirmed" in run("export", "--format", "site", "--output", "site").err
    files = files_in(tmp_path / "site")
    for name, content in files.items():
        for link in re.findall(
            r'(?:href|src|action)="([^"#]+)', content.decode() if name.endswith(".html") else ""
        ):
            assert (tmp_path / "site" / name).parent.joinpath(urlsplit(link).path).is_file(), (name, link)
    everything = b"".join(files.values()) + "".join(files).encode()
    for secret in (
        "Ana Ruiz",
        "secret-name",
        "guest3",
        "912 34 567",
        "ola.n@",
        "Pests",
        stray.id,
        "moderation",
    ):
        assert secret.encode() not in everything
    assert sum(name.startswith("photos/") for name in files) == 12


def test_exporting_again_removes_a_forgotten_place_and_nothing_else(run, small, inn, tmp_path):
    site = tmp_path / "site"
    run("export", "--format", "site", "--output", site)
    (folder,) = site.glob("places/skerry*")
    theirs = [site / "CNAME", folder / "notes.html", tmp_path / "outside.html"]
    for path in theirs:
        path.write_text("mine")
    listed = json.loads((site / MANIFEST).read_text())["files"]
    (site / MANIFEST).write_text(json.dumps({"files": [*listed, "../outside.html", str(theirs[2])]}))
    small.forget("place", inn)
    assert run("export", "--format", "site", "--output", site).status == 0
    assert all(path.read_text() == "mine" for path in theirs)
    assert list(folder.iterdir()) == [folder / "notes.html"]
    assert not (site / "photos").exists()
    assert b"skerry" not in b"".join(files_in(site).values()).lower()


def test_a_second_export_writes_only_what_has_changed(run, small, inn, small_rooms, tmp_path):
    def export():
        run("export", "--format", "site", "--output", "site")
        files = (path for path in (tmp_path / "site").rglob("*") if path.is_file())
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}

    first = export()
    assert export() == first
    small.moderation.decide_point(inn, "cons", small_rooms.label, "relabel", "Cabins")
    (spoilt,) = (tmp_path / "site").glob("places/tern*/index.html")
    spoilt.write_text("spoilt")
    changed = [path for path, stamp in export().items() if stamp != first[path]]
    assert spoilt in changed and all(b"Cabins" in path.read_bytes() for path in set(changed) - {spoilt})
    assert len(changed) > 1


def test_a_site_does_not_overwrite_anothers_page(run, own, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("mine")
    assert "not from an earlier export" in run("export", "--format", "site", "--output", "site").err
    assert files_in(tmp_path / "site") == {"index.html": b"mine"}


def test_an_export_takes_a_place_and_a_period(run, own, inn):
    period = ("--since", "2026-02", "--until", "2026-03")
    (brief,) = map(json.loads, run("export", "--place", "skerry", *period).out.splitlines())
    assert (brief["place"]["id"], brief["review_count"]) == (inn, 2)
    rows = run("export", "--format", "csv", "--table", "clauses", "--place", "skerry", *period).out
    assert {row["review_id"] for row in csv.DictReader(io.StringIO(rows))} == {"r1", "r2"}
    dated = [json.loads(line)["place"]["id"] for line in run("export", *period).out.splitlines()]
    assert inn in dated and ".." not in dated
    assert "no dates" in run("export", "--place", "..", *period).err
    assert "Leave out --place" in run("export", "--format", "site", "--place", "skerry").err


def test_the_report_has_every_new_complaint_even_a_single_one(run, own, inn, inn_rows, write, tmp_path):
    own.build(write([inn_rows[0] | {"review_id": "mute", "date": "2026-09-01", "rating": 1, "text": None}]))
    own.moderation.decide_alert(inn, "pests", "r4", "dismiss")
    result = run("report", "skerry", "--since", "2026-03", "--appendix")
    page = (tmp_path / result.out.strip()).read_text(encoding="utf-8")
    assert all(words in page for words in ("kettle was broken", "very small room", "bed bugs", "No words."))
    assert "far too small" not in page
    assert not re.search(r"<script|<link|src=|href=|<b onclick", page)

    changes = own.changes(inn, since="2026-03")
    assert (changes.before.reviews, changes.now.reviews) == (2, 7)
    assert [said.quote.review_id for group in changes.alerts for said in group.said] == ["r3"]
    assert (2, 2, 1, 6) in [(con.before, con.before_of, con.since, con.since_of) for con in changes.cons]


def test_the_report_marks_a_clear_change_and_leaves_out_a_hidden_point(
    own, inn, inn_rows, small_rooms, write
):
    new = [
        inn_rows[0] | {"review_id": f"n{n}", "date": "2027-01-09", "text": "The wifi was very slow."}
        for n in range(9)
    ]
    own.build(write([row | {"author": f"Guest {row['review_id']}"} for row in new]))
    worst = own.changes(inn, since="2027").cons[0]
    assert (worst.before, worst.since, worst.is_clear) == (0, 9, True)
    own.moderation.decide_point(inn, "cons", worst.label, "hide")
    changes = own.changes(inn, since="2027")
    assert (changes.complaints, changes.other_complaints, changes.fix_first, changes.hidden) == (
        [],
        [],
        [],
        9,
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "gull", "--since", "spring"], "not a date"),
        (["report", "..", "--since", "2026"], "no dates"),
        (["report", "gull", "--since", "2026", "--output", "placebrief.db"], "the library itself"),
        (["export", "--format", "xlsx", "--output", "absent/book.xlsx"], "cannot be written"),
        (["export", "--format", "xlsx", "--where", "country=Atlantis"], "Atlantis"),
        (["export", "--format", "csv", "--where", "country=Atlantis"], "Atlantis"),
        (["export", "--format", "site", "--output", "placebrief.db"], "cannot be written"),
        (["export", "--format", "site", "--where", "language=en"], "Leave out --where"),
        (["export", "--table", "places"], "no tables"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_file(run, own, tmp_path, arguments, message):
    result = run(*arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message.lower() in result.err.lower()
    assert all(path.name.startswith("placebrief.db") for path in tmp_path.iterdir())
