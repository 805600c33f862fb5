"""The commands that change a library, and say how it stands."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option

import placebrief
from placebrief.cli.options import DEFAULT_LIBRARY, Columns, Encoding, Json, Location, parse_columns
from placebrief.cli.terminal import PARTLY_DONE, display, json_line, printable, progress, say
from placebrief.errors import InputError
from placebrief.text.dates import Order
from placebrief.text.words import counted

if TYPE_CHECKING:
    from placebrief.ingest.inputs import Source
    from placebrief.records.reports import BuildReport
    from placebrief.services.status import Status

LINES_SHOWN = 20


def _say_some(lines: list[str], total: int, verb: str) -> None:
    for line in lines[:LINES_SHOWN]:
        say(f"{verb} {line}")
    if total > LINES_SHOWN:
        say(f"{verb} {total - LINES_SHOWN:,} more.")


def _close_build(report: "BuildReport") -> None:
    for note in report.columns[:LINES_SHOWN] + report.notes[:LINES_SHOWN]:
        say(note)
    _say_some(list(map(str, report.passed_over)), len(report.passed_over), "Passed over")
    _say_some(list(map(str, report.skipped)), report.reviews.skipped + report.photos.skipped, "Skipped")
    for name, counts in (("Reviews", report.reviews), ("Photos", report.photos)):
        if any(vars(counts).values()):
            print(f"{name}: {', '.join(f'{count:,} {outcome}' for outcome, count in vars(counts).items())}.")
    if report.removed:
        print(f"Removed, as an earlier reading of the same file: {report.removed:,}.")
    if report.taken_down or report.restored:
        print(f"Taken down: {report.taken_down:,}. Restored: {report.restored:,}.")
    if report.forgotten:
        print(f"Left out as forgotten: {report.forgotten:,}.")
    print(
        f"Read {counted(report.texts_read, 'text')}, looked at {counted(report.photos_looked_at, 'photo')} "
        f"and wrote {counted(report.briefs_made, 'brief')}."
    )


def _status_lines(found: "Status") -> Iterator[str]:
    def some(*counts: tuple[int, str]) -> str:
        return ", ".join(counted(count, noun) for count, noun in counts)

    yield f"Library: {found.library} ({found.size / 1e6:,.1f} MB)"
    yield "Holds: " + some(
        (found.places, "place"), (found.briefs, "brief"), (found.reviews, "review"), (found.photos, "photo")
    )
    if found.taken_down or found.unreadable_photos:
        yield f"Left out: {found.taken_down:,} taken down, {counted(found.unreadable_photos, 'unreadable photo')}"
    if found.last_change:
        yield f"Last change: {found.last_change[:19]}Z"
    if found.stale_places:
        yield (
            f"Stale: {counted(found.stale_places, 'place')}, with {counted(found.unread_texts, 'text')} to read and "
            f"{counted(found.unseen_photos, 'photo')} to look at. "
            + "A build is running, or was cut short. " * found.build_unfinished
            + "`placebrief build` does the rest."
        )
    else:
        yield "Stale: nothing"
    if found.forget_unfinished:
        yield "Unfinished: the bytes of what was forgotten are not yet wiped. `placebrief build` does it."
    yield (
        f"Failed: {len(found.failed):,}. `placebrief build --retry-failed` tries again."
        if found.failed
        else "Failed: nothing"
    )
    yield from (f"- {failed}" for failed in found.failed[:LINES_SHOWN])


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say("Stopped. Finished work is kept, and the same command does the rest.")
        raise


def _dry_run(inputs: "Sequence[Source]", photos: Path | None, options: dict[str, Any], as_json: bool) -> None:
    from placebrief.cli.preview import preview_page
    from placebrief.records.reports import Skipped

    if not inputs and not photos:
        raise InputError("There is nothing to try. Give a file of reviews, or --photos FOLDER.")
    for preview in placebrief.Library.preview(inputs, **options):
        if as_json:
            print(json_line(preview.to_dict()))
        else:
            display(*preview_page(preview))
    if photos:
        from placebrief.ingest.photos import find_photos

        found = list(find_photos(photos, options["place"]))
        skipped = [str(item) for item in found if isinstance(item, Skipped)]
        places = {item.photo.place_id for item in found if not isinstance(item, Skipped)}
        _say_some(skipped, len(skipped), "Skipped")
        say(f"{photos}: {counted(len(found) - len(skipped), 'photo')} of {counted(len(places), 'place')}.")
    say("This was a dry run: no library was changed.")


def build(
    inputs: Annotated[
        list[Path] | None,
        Argument(metavar="[INPUT]...", help="Files of reviews, folders or zips of them, or - for stdin."),
    ] = None,
    photos: Annotated[
        Path | None, Option(metavar="DIR_OR_TABLE", help="A folder for each place, or a table.")
    ] = None,
    place: Annotated[
        str | None, Option(metavar="NAME", help="The one place that all this input is about, now and later.")
    ] = None,
    domain: Annotated[
        str | None,
        Option(metavar="NAME_OR_FILE", help="The domain of these places. By default each gets its own."),
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, metavar="N", help="By default, what cores and memory allow.")
    ] = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help='Run on this Ray cluster: HOST:PORT, "auto" or "local".')
    ] = None,
    retry_failed: Annotated[
        bool, Option("--retry-failed", help="Try again the reviews and photos that earlier builds failed on.")
    ] = False,
    columns: Columns = None,
    dates: Annotated[Order | None, Option(help="How to read a date such as 03/04/2025.")] = None,
    scale: Annotated[
        float | None, Option(metavar="N", help="The top rating, in a table that does not state it.")
    ] = None,
    encoding: Encoding = None,
    source: Annotated[
        str | None,
        Option(metavar="NAME", help="The site that these reviews are from, if a table does not say."),
    ] = None,
    ids: Annotated[
        Literal["check", "trust", "ignore"],
        Option(help="What to do with review ids that might be row numbers."),
    ] = "check",
    join_places: Annotated[
        bool, Option("--join-places", help="Let --place make one place of the several that a file names.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show how each column is understood, and change nothing.")
    ] = False,
    as_json: Annotated[
        bool, Option("--json", help="Print the counts, or each table of a dry run, as JSON.")
    ] = False,
    library: Location = DEFAULT_LIBRARY,
) -> None:
    """Add reviews and photos to the library, and bring its briefs up to date."""
    from placebrief.cli.piped import with_stdin

    options: dict[str, Any] = {"place": place, "columns": parse_columns(columns), "ids": ids}
    options |= {
        "dates": dates,
        "scale": scale,
        "encoding": encoding,
        "source": source,
        "join_places": join_places,
    }
    if ray is not None and workers:
        raise InputError("Ray uses every CPU of its cluster. Give --workers or --ray, and not both.")
    if dry_run:
        with with_stdin(inputs or [], columns) as paths:
            _dry_run(paths, photos, options, as_json)
        return
    with (
        _resumable(),
        with_stdin(inputs or [], columns) as paths,
        placebrief.Library(library) as opened,
        progress() as draw,
    ):
        report = opened.build(
            paths,
            photos=photos,
            domain=domain,
            workers=workers,
            ray=ray,
            retry_failed=retry_failed,
            progress=draw,
            **options,
        )
    if as_json:
        print(json_line(report.to_dict()))
    else:
        _close_build(report)
    if report.failed:
        _say_some(list(map(str, report.failed)), len(report.failed), "Failed:")
        raise Exit(PARTLY_DONE)


def status(
    check: Annotated[
        bool, Option("--check", help="Look for damage too. Exit with status 3 if anything is amiss.")
    ] = False,
    as_json: Json = False,
    library: Location = DEFAULT_LIBRARY,
) -> None:
    """Say what the library holds, what is stale and what has failed."""
    with placebrief.Library(library) as opened:
        found = opened.status(check=check)
    for line in [json_line(found.to_dict())] if as_json else map(printable, _status_lines(found)):
        print(line)
    if check and not found.is_up_to_date:
        raise Exit(PARTLY_DONE)


def merge(
    names: Annotated[
        list[str], Argument(metavar="PLACE PLACE...", help="The place to keep, and those to move into it.")
    ],
    name: Annotated[str | None, Option("--name", metavar="NAME", help="A new name for the place.")] = None,
    library: Location = DEFAULT_LIBRARY,
) -> None:
    """Make several places one. Later imports of any of them go to it."""
    with placebrief.Library(library) as opened:
        place = opened.merge(*names, name=name)
        reviews = counted(opened.brief(place.id).review_count, "review")
    print(printable(f"{place.name} ({place.id}) now has {reviews}."))


def rename(
    place: Annotated[str, Argument(help="An id or a name, whole or in part.")],
    name: Annotated[str, Argument(help="The new name.")],
    library: Location = DEFAULT_LIBRARY,
) -> None:
    """Give a place a name that later imports leave alone."""
    with placebrief.Library(library) as opened:
        renamed = opened.rename(place, name)
    print(printable(f"{renamed.id} is now called {renamed.name}."))


def forget(
    kind: Annotated[
        Literal["review", "photo", "author", "author-of", "place"], Argument(help="What is to be removed.")
    ],
    names: Annotated[
        list[str],
        Argument(
            metavar="NAME...",
            help="A review's id (also for author-of), a photo's file, an author's name or account id, "
            "or a place's whole id or name.",
        ),
    ],
    place: Annotated[str | None, Option("--place", metavar="PLACE", help="Look only in this place.")] = None,
    allow_return: Annotated[
        bool, Option("--allow-return", help="Let a later import bring it back, and leave its copies.")
    ] = False,
    namesakes: Annotated[
        bool, Option("--namesakes", help="Forget everyone who has this author's name.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Count what would go, and change nothing.")] = False,
    library: Location = DEFAULT_LIBRARY,
) -> None:
    """Remove a review, photo, author or place for good, with all that was derived from it."""
    with placebrief.Library(library) as opened:
        gone = opened.forget(
            kind, *names, place=place, allow_return=allow_return, namesakes=namesakes, dry_run=dry_run
        )
    print(f"Would forget {gone}." if dry_run else f"Forgot {gone}.")


def imports(
    undo: Annotated[
        list[int] | None, Option(metavar="N", help="Leave the library as if this import had never been made.")
    ] = None,
    as_json: Json = False,
    library: Location = DEFAULT_LIBRARY,
) -> None:
    """List what builds have been given, or undo some of it."""
    from placebrief.cli.tables import imports_table

    with placebrief.Library(library) as opened:
        if undo:
            gone = opened.undo_import(*undo)
            print(json_line(vars(gone)) if as_json else f"Undone. That removed {gone}.")
        elif as_json:
            for one in opened.imports():
                print(json_line(one.to_dict()))
        elif listed := opened.imports():
            display(imports_table(listed))
        else:
            say("The library has no imports.")
