"""The commands that take a library to other people: the website, exports and backups."""

import gc
import secrets
import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from typer import Argument, Option

import placebrief
from placebrief.cli.options import DEFAULT_LIBRARY, Labels, Location, Since, Top, Until, Where, parse_where
from placebrief.cli.terminal import json_line, progress, say, without_controls
from placebrief.errors import InputError
from placebrief.text.labels import checked_language
from placebrief.text.tabular import BYTE_ORDER_MARK, csv_text, write_csv
from placebrief.text.words import counted

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from placebrief.services.exports.tables import Row

Table = Literal["places", "points", "claims", "reviews", "clauses"]
Format = Literal["jsonl", "csv", "xlsx", "parquet", "site"]
_SUFFIXES: dict[str, Format] = {".jsonl": "jsonl", ".csv": "csv", ".xlsx": "xlsx", ".parquet": "parquet"}
_USUAL_TABLES: tuple[Table, ...] = ("places", "points", "clauses")


def serve(
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name that the site goes by, as behind a proxy.")
    ] = None,
    token: Annotated[
        str | None,
        Option(
            "--token",
            envvar="PLACEBRIEF_TOKEN",
            metavar="TOKEN",
            help="The moderator's. By default a new one.",
        ),
    ] = None,
    workers: Annotated[int, Option(min=1, metavar="N", help="Processes that fold the feed in.")] = 1,
    log: Annotated[Literal["api", "all", "none"], Option(help="Which requests to log.")] = "api",
    browser: Annotated[
        bool | None,
        Option(
            help="Open a browser, signed in. By default only on 127.0.0.1, from a terminal or for a new library."
        ),
    ] = None,
    library: Location = DEFAULT_LIBRARY,
) -> None:
    """Open the library as a website, with moderation and a JSON API. With no library, start one in the browser."""
    from placebrief.web.monitoring import logging_requests
    from placebrief.web.server import Server

    with placebrief.Library(library) as opened:
        server = Server(opened, token or secrets.token_urlsafe(24), host, port, allow_host or (), workers)
        # The server raises the signal again once it has stopped, and by default that would be a failure.
        signal.signal(signal.SIGTERM, lambda *_: server.stop())
        # A token that was configured outlives this run, and so is kept out of its logs.
        print(f"Visitors:    {server.url}/")
        print(f"Moderators:  {f'{server.url}/sign-in' if token else server.sign_in_link}", flush=True)
        if server.is_new:
            say(
                f"There was no library at {opened.name}, so this is a new one. Add reviews by the second link."
            )
        say("Ctrl-C stops it.")
        if browser or (browser is None and server.is_local and (server.is_new or sys.stdout.isatty())):
            server.open_browser()
        gc.freeze()  # or each full collection walks every imported module, and stalls a request
        server.warm()
        with logging_requests(log), suppress(KeyboardInterrupt):
            server.run()


def _export_jsonl(briefs: "Iterable[placebrief.Brief]", output: Path | None, library: Path | None) -> None:
    from placebrief.services.exports.files import writing

    lines = (json_line(brief.to_dict()) + "\n" for brief in briefs)
    if output is None:
        sys.stdout.writelines(lines)
        return
    with writing(output, library) as file:
        file.writelines(line.encode() for line in lines)
    say(f"Wrote {output}.")


def _single(names: "Sequence[Table]") -> Table:
    return "points" if len(names) > 1 else names[0]


def _files(names: "Sequence[Table]", output: str, suffix: str) -> dict[Table, Path]:
    """One table's file, or a folder with a file for each."""
    from placebrief.services.exports.files import make_folder, names_folder

    if Path(output).suffix and not names_folder(output):
        return {_single(names): Path(output)}
    make_folder(Path(output))
    return {name: Path(output, name + suffix) for name in names}


def _export_csv(
    library: "placebrief.Library", names: "Sequence[Table]", output: str | None, options: dict[str, Any]
) -> None:
    from placebrief.services.exports.files import writing

    if output is None:
        rows = library.table(_single(names), **options)
        write_csv(map(without_controls, rows) if sys.stdout.isatty() else rows, sys.stdout)
        return
    targets = _files(names, output, ".csv")
    with ExitStack() as stack:
        files = {name: stack.enter_context(writing(path, library.path)) for name, path in targets.items()}
        for file in files.values():
            file.write(BYTE_ORDER_MARK.encode())
        for name, some in library.tables(list(targets), **options):
            files[name].writelines(map(str.encode, csv_text(some)))
    for target in targets.values():
        say(f"Wrote {target}.")


def _export_parquet(tables: "Mapping[Table, Iterable[Row]]", output: str, library: Path | None) -> None:
    from placebrief.services.exports.files import writing
    from placebrief.services.exports.frames import write_parquet

    for name, target in _files(list(tables), output, ".parquet").items():
        with writing(target, library) as file:
            write_parquet(tables[name], file)
        say(f"Wrote {target}.")


def _export_xlsx(tables: "Iterable[tuple[str, Iterable[Row]]]", output: Path, library: Path | None) -> None:
    from placebrief.services.exports.files import writing
    from placebrief.services.exports.spreadsheets import write_xlsx

    with writing(output, library) as file:
        write_xlsx(tables, file)
    say(f"Wrote {output}.")


def _export_site(library: "placebrief.Library", output: Path, top: int, labels: str | None) -> None:
    from placebrief.web.static_site import write_site

    with progress() as draw:
        places = write_site(library, output, top, draw, labels)
    say(f"Wrote the pages of {counted(places, 'place')}. Open {output / 'index.html'}.")
    if alerts := library.moderation.waiting().alerts:
        say(
            f"Withheld: the reviews of {counted(alerts, 'unconfirmed alert')}. Moderate them with `placebrief serve`."
        )


def export(
    form: Annotated[
        Format | None,
        Option(
            "--format",
            help="jsonl: a brief a line. csv, xlsx, parquet: tables. site: static pages. By default as --output ends.",
        ),
    ] = None,
    output: Annotated[
        str | None,
        Option(metavar="PATH", help="The file or folder to write. For jsonl and csv, stdout by default."),
    ] = None,
    table: Annotated[
        Table | None, Option(help="Only this table. By default a single CSV file has the points.")
    ] = None,
    top: Top = 8,
    place: Annotated[
        str | None, Option("--place", metavar="PLACE", help="Only this place, by its id or name.")
    ] = None,
    since: Since = None,
    until: Until = None,
    where: Where = None,
    labels: Labels = None,
    changed_since: Annotated[
        str | None, Option(metavar="TIME", help="Only the briefs that have changed since this date or time.")
    ] = None,
    library: Location = DEFAULT_LIBRARY,
) -> None:
    """Write out briefs: as JSON, as tables or as a static website."""
    from placebrief.services.exports.files import names_folder

    if output is not None and names_folder(output) and form not in ("site", "csv", "parquet"):
        raise InputError(f"{output} is a folder. Give --format site, csv or parquet, or the name of a file.")
    path = None if output is None else Path(output)
    named = _SUFFIXES.get(path.suffix.lower()) if path else None
    form = form or named or "jsonl"
    if named and named != form:
        raise InputError(f"{output} would not be a {named} file. Give --format {named}, or another name.")
    if table and form in ("jsonl", "site"):
        raise InputError(
            f"--format {form} has no tables. Leave out --table, or give --format csv, xlsx or parquet."
        )
    chosen: dict[str, Any] = {"place": place, "since": since, "until": until, "changed_since": changed_since}
    chosen["where"] = parse_where(where) or None
    if form == "site" and (given := [name for name, value in chosen.items() if value is not None]):
        raise InputError(f"A site shows every place and review. Leave out --{given[0].replace('_', '-')}.")
    with placebrief.Library(library) as opened:
        # A missing library, language or place is reported before any folder is made.
        opened.places(limit=1)
        checked_language(labels)
        if place is not None:
            opened.brief(place)
        names = [table] if table else get_args(Table) if form == "parquet" else _USUAL_TABLES
        chosen |= {"top": top, "labels": labels}
        if form == "jsonl":
            _export_jsonl(opened.briefs(**chosen), path, opened.path)
        elif form == "csv":
            _export_csv(opened, names, output, chosen)
        elif form == "parquet":
            tables = {name: opened.table(name, **chosen) for name in names}
            _export_parquet(tables, output or "placebrief-tables", opened.path)
        elif form == "xlsx":
            _export_xlsx(opened.tables(names, **chosen), path or Path("placebrief.xlsx"), opened.path)
        else:
            _export_site(opened, path or Path("placebrief-site"), top, labels)


def backup(
    target: Annotated[str, Argument(metavar="PATH", help="The file to write, or a postgresql:// URL.")],
    library: Location = DEFAULT_LIBRARY,
) -> None:
    """Copy the library, even while it is being built. The copy is a library itself."""
    with placebrief.Library(library) as opened:
        say(f"Wrote {opened.backup(target)}.")
