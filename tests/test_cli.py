import io
import json
import os
import socket
import subprocess
import sys
from importlib.metadata import version

import pytest
import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from placebrief.cli.commands import app
from placebrief.cli.long_table import LongTable


def spawn(*arguments, cwd, prelude=(), **environment):
    command = [sys.executable, *prelude, "-m", "placebrief", *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, encoding="utf-8"
    )


def test_every_command_and_option_has_help_and_is_in_the_docs(docs):
    commands, manual = typer.main.get_command(app).commands, " ".join(docs.values())
    trainers = {f"train {name}": command for name, command in commands["train"].commands.items()}
    for name, command in (commands | trainers).items():
        assert command.help
        assert f"placebrief {name}" in manual
        for option in (
            flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")
        ):
            assert option in manual


def test_build_then_show_then_export(run, write, tmp_path):
    reviews = write(["The room was tiny.", "Our room was far too small.", {"rating": "x"}])
    built = run("build", reviews, "--place", "Tern Inn")
    assert "Reviews: 2 added, 0 updated, 0 unchanged, 1 skipped." in built.out
    assert "line 3" in built.err
    assert "Tern Inn · 2 reviews" in run("show", "tern").out
    brief = json.loads(run("show", "tern", "--json").out)
    assert [con["reviews"] for con in brief["cons"]] == [2]
    assert json.loads(run("export").out) == brief
    assert run("export", "--output", "briefs.jsonl").status == 0
    assert json.loads((tmp_path / "briefs.jsonl").read_text(encoding="utf-8")) == brief
    assert run("export", "--output", "placebrief.db").status == 2
    assert json.loads(run("places", "INN", "--json").out)["id"] == "tern-inn"


def test_the_demo_says_that_it_is_invented_and_keeps_out_of_the_users_library(run, tmp_path):
    result = run("demo")
    assert all(
        word in result.out for word in ("Hotel Gull Wharf", "Liked", "Disliked", "Reported", "invented")
    )
    assert not (tmp_path / "placebrief.db").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["build", "absent.csv"], "no such file"),
        (["build", "--photos", "absent"], "no such folder"),
        (["build", "--domain", "spa"], "no such domain"),
        (["show", "nowhere"], "No place matches"),
        (["show", "leith"], "several places"),
        (["show", "gull", "--since", "spring"], "not a date"),
        (["show", "gull", "--since", "2026", "--until", "2025"], "ends before it begins"),
        (["compare", "gull"], "two or more"),
        (["places", "--by", "magic"], "No place has the aspect"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(run, demo, arguments, message):
    result = run(*arguments, "--library", demo.path)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


@pytest.mark.parametrize("arguments", [["show", "gull"], ["build"], ["build", "absent.csv"]])
def test_a_mistake_creates_no_library(run, tmp_path, arguments):
    assert run(*arguments).status == 2
    assert list(tmp_path.iterdir()) == []


def test_an_unreachable_hub_gets_one_line(tmp_path, write):
    with socket.socket() as closed:  # bound but not listening, so that connections to it are refused
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        result = spawn(
            "build", write(["Fine"]), cwd=tmp_path, HF_ENDPOINT=hub, HF_HUB_CACHE=str(tmp_path / "hub")
        )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "Could not download" in result.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["show", "雾桥"], ["show", "gull", "--since", "2026"]])
def test_help_and_show_load_no_model_and_ignore_the_locale(demo, tmp_path, arguments):
    result = spawn(
        *arguments,
        cwd=tmp_path,
        prelude=("-X", "importtime"),
        PLACEBRIEF_LIBRARY=str(demo.path),
        PYTHONIOENCODING="ascii",
    )
    assert result.returncode == 0
    assert arguments[-1] in result.stdout
    assert not any(module in result.stderr for module in ("onnxruntime", "huggingface_hub", "torch"))
    # Only a period's brief is made afresh.
    assert ("numpy" in result.stderr) == ("--since" in arguments)


def test_a_reviewers_text_stays_text_in_the_terminal(run, write):
    text = "The [bold red]room[/] \x1b[2Jwas lovely :smile:"
    run("build", write([{"text": text, "place_name": "[link=x]Inn\x1b]0;x\x07"}]))
    for arguments in (["show", "inn"], ["places"], ["read", "inn.jsonl"]):
        result = run(*arguments)
        assert "\x1b" not in result.out
        assert ("[bold red]" if "read" in arguments else "[link=x]") in result.out


def test_read_gives_one_result_for_every_row(run, write):
    lines = run("read", write(["  Lovely staff.", "", "😀 Dirty room."]), "--json").out.splitlines()
    first, empty, last = map(json.loads, lines)
    assert (first["clauses"][0]["start"], first["clauses"][0]["polarity"]) == (2, "positive")
    assert empty == {"clauses": []}
    assert [(term["start"], term["end"]) for term in last["clauses"][-1]["terms"]] == [(8, 12)]


def test_compare_sets_places_side_by_side(run, demo):
    out = run("compare", "gull", "tern house", "--library", demo.path).out
    assert "Hotel Gull Wharf" in out.splitlines()[2]
    assert "Tern House" in out.splitlines()[2]
    (service,) = (line for line in out.splitlines() if line.startswith("Service"))
    assert service.index("+") < service.index("★") < service.index("-")


def test_an_export_takes_its_format_from_the_name_of_its_file(run, demo, tmp_path):
    assert run("export", "--output", "briefs.xlsx", "--library", demo.path).status == 0
    assert (tmp_path / "briefs.xlsx").read_bytes().startswith(b"PK")
    assert run("export", "--format", "csv", "--output", "briefs.xlsx", "--library", demo.path).status == 2


def test_version(run):
    result = run("--version")
    assert (result.status, result.out) == (0, f"placebrief {version('placebrief')}\n")


@pytest.mark.parametrize(
    "arguments",
    [
        ["show", "caf\udce9"],
        ["ask", "gull", "caf\udce9?"],
        ["forget", "author", "Jos\udce9"],
        ["rename", "gull", "caf\udce9"],
        ["build", "--place=caf\udce9"],
        ["serve", "--token", "\udce9"],
    ],
)
def test_an_argument_that_is_not_utf8_gets_one_line(run, demo, arguments):
    result = run(*arguments, "--library", demo.path)
    assert (result.status, result.err.count("\n"), "not valid UTF-8" in result.err) == (2, 1, True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs names of any bytes")
def test_but_a_files_name_may_be_any_bytes(run, write):
    library = ["--library", "caf\udce9.db"]
    source = write(["Fine."], "caf\udce9.jsonl")
    for arguments in (
        ["build", source],
        ["export", "--output", "\udce9.csv"],
        ["backup", "b.db"],
        ["status"],
    ):
        assert run(*arguments, *library).status == 0
    assert "not valid Unicode" in run("forget", "review", source.name, *library).err


@pytest.mark.parametrize("width", [130, 70, 50])
def test_a_long_table_is_laid_out_as_rich_would_lay_it_out(width):
    rows = [
        (
            "The Old Ferry Inn and Smokehouse by the Harbour",
            "Leith",
            "1,200",
            Text("+0.50", "green"),
            "x" * 40,
        ),
        ("雾桥古镇", "", "7", Text("-1.00"), "mist-bridge"),
    ]

    def head():
        table = Table(
            "Name", "City", "Reviews", "Food", "Id", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
        )
        for column in table.columns:
            column.overflow = "fold"
        for column in table.columns[2:4]:
            column.justify, column.no_wrap = "right", True
        return table

    def printed(table):
        console = Console(width=width, file=io.StringIO())
        console.print(table)
        return [line.rstrip() for line in console.file.getvalue().splitlines()]

    whole = head()
    for row in rows:
        whole.add_row(*row)
    assert printed(LongTable(head(), rows)) == printed(whole)


def test_dates_can_be_read_year_first(run, save):
    run("build", save("text,date\nThe room was tiny.,24.05.21\n"), "--dates", "year-first")
    assert json.loads(run("show", "inn", "--json").out)["period"]["first"] == "2024-05-21"
