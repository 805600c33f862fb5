"""Taking things out of a library, with all that was derived from them."""

from collections.abc import Collection, Iterable

import sqlalchemy as sql

from placebrief.errors import InputError
from placebrief.ingest.identity import full_id, sourced_id
from placebrief.records.reports import Forgotten
from placebrief.services import listing
from placebrief.services.build.history import Changes, describe, histories
from placebrief.store import (
    aliases,
    briefs,
    decisions,
    failures,
    feed,
    imports,
    marks,
    photos,
    places,
    settings,
)


def withdraw(connection: sql.Connection, place_id: str) -> None:
    """Remove a place's brief, and all that its decisions and marks hold of what it no longer has."""
    briefs.withdraw(connection, place_id)
    hosts = decisions.targets(connection, place_id)
    decisions.prune(connection, place_id)
    marks.prune_fixes(connection, place_id)
    listing.relist(connection, hosts)


def remove_unused_places(connection: sql.Connection, place_ids: Iterable[str]) -> set[str]:
    """Remove those that nothing describes any more, and give their ids."""
    gone = places.unused(connection, place_ids)
    for place_id in gone:
        withdraw(connection, place_id)
        aliases.drop(connection, [alias.origin for alias in aliases.leading_to(connection, place_id)])
        decisions.drop_moves_to(connection, place_id)
        marks.remove_place(connection, place_id)
        places.remove(connection, place_id)
    return set(gone)


def drop_unused_aliases(connection: sql.Connection, place_ids: Collection[str]) -> None:
    """What an import has joined to a place lasts only as long as that import, or another that uses it."""
    origins: dict[str, set[str]] = {}
    for alias in aliases.imported(connection) if place_ids else ():
        if alias.place_id and alias.place_id in place_ids:
            origins.setdefault(alias.place_id, set()).add(alias.origin)
    for place_id, own in origins.items():
        parts = imports.parts_at(connection, [place_id], with_rows=False).get(place_id, ())
        used = {key for p in parts for key in (p.given.id, full_id(p.given), sourced_id(p.given, p.source))}
        aliases.drop(connection, own - used)


def undo_imports(connection: sql.Connection, numbers: Collection[int]) -> Forgotten:
    """Leave the library as if these imports had never been made."""
    for number in numbers:
        if not 0 < number < 1 << 31 or not imports.exists(connection, number):
            raise InputError(f"There is no import {number}. `placebrief imports` lists them.")
    if int(settings.get(connection, settings.FEED_IMPORT) or 0) in numbers:
        feed.drop_keys(connection)
    files = [file.number for number in numbers for file in imports.files_of(connection, number)]
    pictures = {photo for number in numbers for photo in photos.of_import(connection, number)}
    reached = imports.places_reached(connection, files)
    for file in files:
        imports.remove_parts_of(connection, file)
    changes = Changes(connection)
    for history in histories(connection, sorted(reached)):
        changes.store(history)
    changes.finish()
    photos.remove(connection, pictures)
    failures.prune(connection)
    places.mark_stale(connection, pictured := {photo.place_id for photo in pictures})
    for place_id in pictured:
        listing.relist(connection, decisions.targets(connection, place_id))
    gone = remove_unused_places(connection, reached | pictured)
    describe(connection, reached)
    drop_unused_aliases(connection, reached)
    imports.prune(connection, files=files, numbers=numbers)
    return Forgotten(changes.removed, len(pictures), len(gone))
