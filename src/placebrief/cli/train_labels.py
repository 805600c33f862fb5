"""The commands that learn a table's columns from its text, and label other tables."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TextIO

from typer import Argument, Option
from typer.core import TyperCommand

from placebrief.cli.options import Columns, Encoding, Json, parse_columns
from placebrief.cli.terminal import display, json_line, progress, say, without_controls
from placebrief.errors import InputError
from placebrief.text.tabular import write_csv
from placebrief.text.words import counted

if TYPE_CHECKING:
    from placebrief.learn.labels.labelling import LabelledTable

_SUFFIXES = (".csv", ".xlsx", ".jsonl", ".ndjson")


class ManyTargets(TyperCommand):
    """Takes `--target a b` for `--target a --target b`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        valued = {
            flag for option in self.params if not getattr(option, "is_flag", True) for flag in option.opts
        }
        loose, in_run, last = dict[int, bool](), False, ""
        for at, word in enumerate(args):
            if last in valued:
                last = ""
                continue
            if word.startswith("-"):
                in_run, last = word.partition("=")[0] == "--target", word
            else:
                loose[at] = in_run
        targets = [at for at, follows_target in loose.items() if follows_target]
        if len(targets) == len(loose):  # no word is left for FILE, so take the last
            targets = targets[:-1]
        return super().parse_args(
            ctx, [f"--target={word}" if at in targets else word for at, word in enumerate(args)]
        )


@contextmanager
def _steps() -> Iterator[Callable[[str, int, int | None], None]]:
    """Progress that also names each step in a log, where there are no bars."""
    last = ""

    def named(step: str, done: int, total: int | None) -> None:
        nonlocal last
        if step != last and not sys.stderr.isatty():
            say(last := step)
        draw(step, done, total)

    with progress() as draw:
        yield named


def train_labels(
    file: Annotated[Path, Argument(help="A table with a text column, and labels on some of its rows.")],
    targets: Annotated[list[str], Option("--target", metavar="COLUMN...", help="The columns to learn.")],
    output: Annotated[Path, Option(metavar="MODEL", help="The folder to write the model to.")],
    method: Annotated[
        Literal["stack", "entropy"],
        Option(help="stack: the most accurate. entropy: quick, with lists of keywords."),
    ] = "stack",
    test: Annotated[
        Path | None,
        Option(metavar="FILE", help="Report on this labelled table, and not by cross-validation."),
    ] = None,
    positive: Annotated[
        str | None, Option(metavar="LABEL", help="For entropy's consensus: which of two classes is positive.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The same seed and table give the same model.")] = 0,
    columns: Columns = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Learn columns of a table, such as stars or your own categories, from its title and text."""
    from placebrief.cli.labels_report import report_page
    from placebrief.learn.labels import train

    with _steps() as draw:
        report = train(
            file,
            targets,
            output,
            method=method,
            seed=seed,
            test=test,
            positive=positive,
            columns=parse_columns(columns),
            encoding=encoding,
            progress=draw,
        )
    if as_json:
        print(json_line(report.to_dict()))
    else:
        display(*report_page(report))
    folder = f'"{output}"' if " " in str(output) else output
    say(f"Wrote {output}. Label a table with: placebrief predict {folder} FILE")


def _check_output(output: Path, file: Path, as_json: bool) -> None:
    suffix = output.suffix.lower()
    if suffix not in _SUFFIXES[2:] and as_json:
        raise InputError(f"--json writes JSON Lines, and {output} is not named so. End its name in .jsonl.")
    if suffix not in _SUFFIXES:
        raise InputError(
            f"{output} is no kind of table that predict writes. End its name in .csv, .xlsx or .jsonl."
        )
    if output.resolve() == file.resolve():
        raise InputError(f"{output} is the table to label. Give --output another path.")


def _print(table: "LabelledTable", as_json: bool, stdout: TextIO) -> None:
    if as_json:
        stdout.writelines(json_line(record) + "\n" for record in table.records())
        return

    write_csv(map(without_controls, table.grid()), stdout)


def _write(table: "LabelledTable", path: Path) -> None:
    from placebrief.services.exports.spreadsheets import write_xlsx

    if path.suffix.lower() == ".xlsx":
        write_xlsx([("labelled", table.grid())], path, dates=False)
        return
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        if path.suffix.lower() == ".csv":
            write_csv(table.grid(), file)
        else:
            file.writelines(json_line(record) + "\n" for record in table.records())


def predict(
    model: Annotated[Path, Argument(help="A folder that `placebrief train labels` wrote.")],
    file: Annotated[Path, Argument(help="The table to label, or a .txt file with a text on each line.")],
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="A .csv, .xlsx or .jsonl file. By default, CSV goes to stdout."),
    ] = None,
    columns: Columns = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Write a table back with a trained model's labels and probabilities."""
    from placebrief.learn.labels import load
    from placebrief.learn.labels.labelling import LabelledTable
    from placebrief.learn.progress import silent
    from placebrief.services.exports.files import replacing

    if output:
        _check_output(output, file, as_json)
    # While a bar is drawn, Rich sends stdout to the bar's stream, so the real one is taken first.
    stdout = sys.stdout
    with _steps() as draw:
        among_rows = output is None and stdout.isatty()
        table = LabelledTable(
            load(model), file, parse_columns(columns), encoding, silent if among_rows else draw
        )
        if output:
            with replacing(output, file) as path:
                _write(table, path)
        else:
            _print(table, as_json, stdout)
    say(f"Labelled {counted(table.count, 'row')}" + (f" in {output}." if output else "."))
    if table.without_text:
        say(f"With no text, {counted(table.without_text, 'row')} got the commonest class.")
    if table.renamed:
        say(f"What the table had under the same names is kept in {', '.join(table.renamed.values())}.")
