import gc
import os
import re
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from placebrief.services.exports import files
from placebrief.services.exports.spreadsheets import write_xlsx
from placebrief.store.scratch import scratch_folder, sweep

pytestmark = [
    pytest.mark.usefixtures("shared_examples"),
    pytest.mark.skipif(os.name != "posix", reason="needs modes, signals and terminals"),
]
needs_full_device = pytest.mark.skipif(
    not Path("/dev/full").exists(), reason="needs a device that is always full"
)

TEXTS = [
    "The quokka room was tiny.",
    "Our quokka room was far too small.",
    "Lovely \x1b]0;owned\x07\x9b2J breakfast.",
]
KILLED_MIDWAY = """
import os, signal
from placebrief import Library
from placebrief.cli import main
from placebrief.web import static_site

def then_killed(produce, kept=lambda item: item):
    def killed(*arguments, **options):
        items = list(map(kept, produce(*arguments, **options)))
        yield from items + items[-1:] * 300  # past any buffer
        os.kill(os.getpid(), signal.SIGKILL)
    return killed

Library.tables = then_killed(Library.tables, lambda pair: (pair[0], list(pair[1])))
Library.briefs = then_killed(Library.briefs)
static_site._place = then_killed(static_site._place)
main()
"""


@pytest.fixture
def built(library, write, monkeypatch, tmp_path):
    library.build(source := write([{"text": text, "date": "2026-01-01"} for text in TEXTS]))
    source.unlink()
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("PLACEBRIEF_LIBRARY", library.location)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr("tempfile.tempdir", None)
    monkeypatch.chdir(tmp_path)
    return library


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.mark.parametrize(
    ("words", "name"),
    [
        *((["export", "--output", name], name) for name in ("a.jsonl", "a.csv", "a.xlsx")),
        (["export", "--format", "site", "--output", "site"], "site/index.html"),
        (["report", "inn", "--since", "2026", "--output", "a.html"], "a.html"),
    ],
)
def test_an_export_keeps_the_mode_of_the_file_that_it_replaces(built, run, words, name):
    Path("ordinary").touch()
    assert (run(*words).status, mode(name)) == (0, mode("ordinary"))
    Path(name).write_text("old")
    Path(name).chmod(0o600)
    assert (run(*words).status, mode(name), Path(name).stat().st_size > 3) == (0, 0o600, True)


def test_an_export_goes_through_a_link_and_never_replaces_a_pipe(built, run):
    Path("link.jsonl").symlink_to("real.jsonl")
    run("export", "--output", "link.jsonl")
    assert (Path("link.jsonl").is_symlink(), "quokka" in Path("real.jsonl").read_text()) == (True, True)
    os.mkfifo("pipe")
    assert (run("export", "--output", "pipe").status, Path("pipe").is_fifo()) == (2, True)


def test_files_are_made_in_an_ordinary_folder_whose_permissions_windows_hands_down(tmp_path):
    (tmp_path / "ordinary").mkdir()
    with files.replacing(tmp_path / "a.csv", None) as staged:
        assert mode(staged.parent) == mode(tmp_path / "ordinary")


@pytest.mark.parametrize(
    "words", [["export"], ["export", "--format", "xlsx"], ["report", "inn", "--since", "2026"]]
)
def test_a_path_that_ends_in_a_slash_is_never_a_file(built, run, words):
    result = run(*words, "--output", "site/")
    assert (result.status, "is a folder" in result.err, Path("site").exists()) == (2, True, False)


def test_but_it_may_be_the_folder_of_the_tables(built, run):
    run("export", "--format", "csv", "--output", "v1.0/")
    assert Path("v1.0/places.csv").is_file()


def test_csv_for_a_terminal_has_no_control_codes(built, run, monkeypatch):
    words = ["export", "--format", "csv", "--table", "clauses"]
    assert "\x1b" in run(*words).out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = run(*words).out
    assert ("owned" in shown, re.findall(r"[\x07\x1b\x9b]", shown)) == (True, [])


@pytest.mark.parametrize("form", ["site", "xlsx", "csv", "jsonl"])
def test_a_killed_export_leaves_nothing_that_outlasts_forgetting(built, run, tmp_path, form):
    command = [sys.executable, "-c", KILLED_MIDWAY, "export", "--format", form, "--output", f"out.{form}"]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    built.forget("place", built.places()[0].id)
    assert [path for path in tmp_path.rglob("*") if path.is_file() and b"quokka" in path.read_bytes()] == []
    assert (run(*command[3:]).status, list(tmp_path.rglob(".placebrief-????????"))) == (0, [])


def test_the_next_export_clears_what_release_0_1_left_but_no_folder_in_use(built, run, tmp_path):
    (left := tmp_path / "site/.placebrief-k2_x9abc/places").mkdir(parents=True)
    (left / "index.html").write_text("quokka")
    with scratch_folder(tmp_path / "site") as in_use:
        (in_use / "page").touch()
        run("export", "--format", "site", "--output", "site")
        sweep(tmp_path / "site")
        assert (left.parent.exists(), (in_use / "page").exists()) == (False, True)


@pytest.mark.parametrize("room", [500, 4000, None])
def test_a_full_disk_during_an_xlsx_export_gets_one_line_and_keeps_the_old_file(built, run, tmp_path, room):
    run("export", "--output", "a.xlsx")
    old = Path("a.xlsx").read_bytes()
    limit = f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room or len(old) - 50},) * 2)"
    script = f"import resource; from placebrief.cli import main; {limit}; main()"
    result = subprocess.run(
        [sys.executable, "-Bc", script, "export", "--output", "a.xlsx"], capture_output=True, text=True
    )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    assert re.match(r"a.xlsx: cannot be written .* Make room", result.stderr)
    assert (Path("a.xlsx").read_bytes(), list(tmp_path.rglob(".placebrief-*"))) == (old, [])


@needs_full_device
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_zip_that_cannot_be_finished_prints_nothing_when_it_is_collected():
    with pytest.raises(OSError, match="No space"), Path("/dev/full").open("wb") as full:
        write_xlsx([("words", [["text"], ["Fine."]])], full)
    gc.collect()


@needs_full_device
def test_a_full_disk_behind_stdout_gets_one_line(built):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "placebrief", "places"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr.count("\n"), "Make room" in result.stderr) == (2, 1, True)
