import html
import io
import re
import tempfile
import threading
import time
import zipfile

import pytest
from fastapi.testclient import TestClient
from PIL import Image
from playwright.sync_api import expect

from placebrief.errors import ModelUnavailableError
from placebrief.services.build import tasks, uploads
from placebrief.web import import_pages
from placebrief.web.app import create_app
from placebrief.web.server import Server

pytestmark = pytest.mark.usefixtures("shared_examples")

HEADER = "date,author,rating,text\n"
MAY = "2026-05-03,Ana Ruiz,2,The room was tiny and dark.\n2026-05-20,Bo Lind,3,Our room was far too small.\n"
JUNE = "2026-06-11,Cy Okoro,5,The staff were very friendly.\n"
NAMED = "place_name,text\nTern Inn,The breakfast was lovely.\n"
SURVEY = "When,Mark,Remarks,Wishes\n03/04/2026,4,The room was tiny.,Please get a kettle.\n"


class Manager:
    def __init__(self, client):
        self.client, self.page = client, client.get("/manage/import")
        self.key = re.search('name="key" value="(\\w+)"', self.page.text)[1]

    @property
    def words(self):
        return " ".join(html.unescape(re.sub("<[^>]*>", "", self.page.text)).split())

    def post(self, path, files=None, **fields):
        self.page = self.client.post(path, data={"key": self.key} | fields, files=files)
        return self.words

    def drop(self, *files):
        self.post("/manage/import", [("files", file) for file in files])
        self.job = self.page.url.path
        return self.words

    def correct(self, item=1, **fields):
        return self.post(f"{self.job}/items/{item}", **fields)

    def build(self):
        self.post(f"{self.job}/build")
        while "<progress aria" in self.page.text:
            time.sleep(0.02)
            self.page = self.client.get(self.job)
        return self.page.url.path


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def manager(library, token, scratch):
    library.create()
    with TestClient(create_app(library, token), base_url="http://localhost") as client:
        assert client.get("/sign-in", params={"token": token}).url.path == "/manage/import"
        yield Manager(client)


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def jpeg(red):
    Image.new("RGB", (400, 300), (red, 120, 160)).save(data := io.BytesIO(), "JPEG")
    return data.getvalue()


@pytest.mark.both_stores
def test_next_months_file_adds_what_is_new_and_can_be_undone(manager, library, scratch, select):
    assert "Which place are these reviews about?" in manager.drop(("booking.csv", HEADER + MAY))
    assert manager.build() == manager.job
    words = manager.correct(place="Skerry Inn")
    assert all(fact in words for fact in ("Skerry Inn new", "2 new", "Out of 5", "3 May 2026 to 20 May 2026"))
    assert library.places() == library.imports() == []
    assert manager.build() == "/places/skerry-inn"

    assert "Skerry Inn Reviews 1 new, 2 already here" in manager.drop(
        ("booking (1).csv", HEADER + MAY + JUNE)
    )
    assert manager.build() == "/places/skerry-inn"
    assert [(one.name, one.files) for one in library.imports()] == [
        (name, [name]) for name in ("booking.csv", "booking (1).csv")
    ]
    assert b"scratch" not in b"".join(facts for (facts,) in select(library, "SELECT facts FROM import_files"))
    assert list(scratch.iterdir()) == []
    assert library.brief("skerry").review_count == 3
    for _ in range(2):
        assert "Import 2 is undone" in manager.post("/manage/import/undo", number=2)
    assert library.brief("skerry").review_count == 2


def test_another_hotels_file_of_the_same_name_is_not_taken_for_the_first(manager):
    manager.drop(("booking.csv", HEADER + MAY))
    manager.correct(place="Skerry Inn")
    manager.build()
    assert "Which place are these reviews about?" in manager.drop(("booking.csv", HEADER + JUNE))


def test_doubts_are_asked_and_corrections_are_remembered(manager, library):
    manager.drop(("survey.csv", SURVEY))
    corrections = {"place": "Tern Inn", "column.text": "=Wishes", "column.rating": "=Mark", "scale": "10"}
    assert "The dates are month-first" in (words := manager.correct(**corrections))
    assert "--" not in words
    manager.correct(choice=1, **corrections)
    manager.build()
    [review] = library.reviews("tern")
    assert (review.date, review.rating, review.text) == ("2026-03-04", 2, "Please get a kettle.")
    words = manager.drop(("more.csv", SURVEY.replace("03/04", "05/06")))
    assert "Wishes → Review" in words
    assert "6 May 2026" in words


def test_places_that_have_only_ids_are_named(manager, library):
    manager.drop(("all.csv", "place_id,text\n71,Lovely breakfast.\n72,Noisy rooms.\n"))
    manager.correct(**{"name.71": "Tern Inn", "name.72": "Skerry Inn"})
    assert manager.build() == "/manage"
    assert "Choose the place that you manage" in manager.words
    assert [place.name for place in library.places()] == ["Skerry Inn", "Tern Inn"]


def test_a_file_that_fails_beside_another_changes_nothing(manager, library, write):
    manager.drop(("tern.csv", NAMED), ("booking.csv", HEADER + MAY))
    manager.correct(2, place="Skerry Inn")
    library.build(write([{"place_id": n, "place_name": "Skerry Inn", "text": "Fine."} for n in "ab"]))
    before = library.places(), library.imports()
    assert manager.build() == manager.job
    assert "booking.csv could not be added. Nothing was changed." in manager.words
    assert "matches several places" in manager.words
    assert (library.places(), library.imports()) == before


def test_a_missing_model_changes_nothing(manager, library, monkeypatch):
    def offline():
        raise ModelUnavailableError("The model cannot be downloaded.")

    monkeypatch.setattr(uploads, "prepare_reader", offline)
    manager.drop(("tern.csv", NAMED))
    manager.build()
    assert "cannot be downloaded. Nothing was changed." in manager.words
    assert library.imports() == []


def test_an_upload_past_the_limit_is_refused_unread(manager, monkeypatch, scratch):
    monkeypatch.setattr(import_pages, "MAX_MEGABYTES", 1)
    assert "can hold 1 MB" in manager.drop(("big.csv", "x" * 1_000_001))
    assert (manager.page.status_code, list(scratch.iterdir())) == (413, [])
    assert "Reviews 1 new" in manager.drop(("large.csv", NAMED + "\n" * 100_000))


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (("notes.pdf", "%PDF"), "notes.pdf: not a known kind of table"),
        (("cut.zip", zipped({"a.csv": NAMED})[:30]), "cut.zip: cannot be read"),
        (("empty.csv", ""), "empty.csv: holds no reviews"),
        ((".DS_Store", "x"), "No file arrived"),
    ],
)
def test_a_file_of_no_use_is_named(manager, scratch, file, words):
    assert words in manager.drop(file)
    assert str(scratch) not in manager.words


def test_a_files_name_stays_text_and_stays_in_its_folder(manager, library, scratch):
    manager.drop(("../../<b>*.csv", NAMED), ("x" * 400 + ".csv", NAMED + "Tern Inn,Kind staff.\n"))
    assert [path.name[:12] for path in scratch.iterdir()] == [".placebrief-"]
    manager.build()
    assert [one.name[:9] for one in library.imports()] == ["_b__.csv", "x" * 9]


def test_photos_come_loose_or_zipped_and_a_new_one_replaces_none(manager, library, monkeypatch, embeddings):
    monkeypatch.setattr(tasks, "embed_photos", embeddings)
    manager.drop(("all.zip", zipped({"tern.csv": NAMED, "pictures/Tern Inn/IMG_1.jpg": jpeg(10)})))
    assert manager.build() == "/places/tern-inn"
    assert "Which place are these photos of?" in manager.drop(("IMG_1.jpg", jpeg(200)), ("bad.jpg", b"no"))
    manager.correct(answer="tern-inn")
    manager.build()
    assert "bad.jpg" in manager.words
    assert len(library.brief("tern").photos) == 2
    library.undo_import(library.imports()[-1].number)
    assert [photo.file for photo in library.brief("tern").photos] == ["IMG_1.jpg"]


def test_cancelling_deletes_the_files(manager, scratch):
    manager.drop(("tern.csv", NAMED))
    manager.post(f"{manager.job}/cancel")
    assert list(scratch.iterdir()) == []
    assert manager.client.get(manager.job).status_code == 404


def test_only_the_manager_uploads(manager):
    manager.drop(("tern.csv", NAMED))
    visitor, files = TestClient(manager.client.app, base_url="http://localhost"), {"files": ("a.csv", NAMED)}
    assert {visitor.get(path).status_code for path in ("/manage/import", manager.job)} == {401}
    assert visitor.post("/manage/import", data={"key": manager.key}, files=files).status_code == 401
    assert manager.client.post("/manage/import", files=files).status_code == 403


def test_from_no_library_to_a_brief_with_no_token_typed(library, token, browser, monkeypatch):
    links, opened = [], threading.Event()
    monkeypatch.setenv("BROWSER", "recorded")
    monkeypatch.setattr("webbrowser.open", lambda link: (links.append(link), opened.set()))
    server = Server(library, token, "127.0.0.1", 0)
    (thread := threading.Thread(target=server.run)).start()
    try:
        server.open_browser()
        assert opened.wait(10)
        assert token not in links[0]
        page = browser.new_page()
        page.goto(links[0])
        drop = """([text, size]) => {
            const dataTransfer = new DataTransfer();
            const file = new File([text], "booking.csv");
            document.querySelector(".dropzone").dataset.maxMegabytes = size;
            dataTransfer.items.add(file);
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }"""
        page.evaluate(drop, [HEADER + MAY, 0])
        expect(page.get_by_role("alert")).to_contain_text("an upload can hold 0 MB")
        page.evaluate(drop, [HEADER + MAY, 1])
        page.get_by_label("Which place").fill("Skerry Inn")
        page.get_by_role("button", name="Use my changes").click()
        page.get_by_role("button", name="Add and build", disabled=False).click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Skerry Inn", timeout=60_000)
        assert browser.new_page().goto(links[0]).status == 401
    finally:
        for context in browser.contexts:
            context.close()
        server.stop()
        thread.join()
