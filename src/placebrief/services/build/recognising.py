"""Whether a place in a file is one that the library has. A file's name or a bare number is never enough."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import sqlalchemy as sql

from placebrief.analysis.identity.details import details_of
from placebrief.analysis.identity.edits import is_same_visit
from placebrief.analysis.identity.namesakes import Whereabouts, are_alike
from placebrief.errors import InputError
from placebrief.ingest.identity import (
    full_id,
    is_bare_number,
    is_vague,
    named_place,
    site_in,
    sourced_id,
    telling_words,
)
from placebrief.ingest.options import InputOptions
from placebrief.records.imports import Part
from placebrief.records.reviews import Place, Review
from placebrief.services.build.staging import Origin, StagedFile, Staging
from placebrief.store import aliases, imports, places, reviews, tombstones
from placebrief.store.aliases import Alias, former_name
from placebrief.store.statements import CHUNK
from placebrief.text.words import folded

SAME_PLACE_REVIEWS = 3
"""Two files are about one place if they share this many reviews, or half of the smaller."""


class UnsureError(InputError):
    """Nothing shows whether a place in a file is the one that the library has under that name or number."""


def _is_enough(shared: int, *sizes: int) -> bool:
    return shared > 0 and shared >= min(SAME_PLACE_REVIEWS, min(sizes) / 2)


def _bookings(given: Sequence[Review]) -> set[tuple[str, str]]:
    """These outlast any edit. A number alone could be that of another hotel's booking."""
    return {(review.reference, review.author) for review in given if review.reference and review.author}


def holder(connection: sql.Connection, staged: Staging, file: StagedFile, origin: Origin) -> Place | None:
    """The place at which the library already has an origin's reviews, as it has of an overlapping export."""
    given = staged.reviews_of(file, origin, CHUNK)
    signed = {review.signature() or b"": review for review in given if review.is_distinctive()}
    same = [
        review
        for review in reviews.with_signatures(connection, signed, None)
        if review.is_long() or is_same_visit(review, signed[review.signature() or b""])
    ]
    booked = _bookings(given)
    referred = reviews.with_references(connection, {reference for reference, _ in booked})
    same += [review for review in referred if (review.reference, review.author) in booked]
    counts = Counter(review.place_id for review in set(same))
    holders = [place for place, count in counts.items() if _is_enough(count, len(given))]
    return places.get(connection, holders[0]) if len(holders) == 1 else None


class Recogniser:
    """Loads at once all that the library knows of some origins of one file."""

    def __init__(
        self,
        connection: sql.Connection,
        staged: Staging,
        file: StagedFile,
        origins: Sequence[Origin],
        options: InputOptions,
    ) -> None:
        self._connection, self._staged, self._file, self._options = connection, staged, file, options
        named = [origin.place for origin in origins if origin.known_by == "name"]
        ids = {origin.place.id for origin in origins} | set(map(full_id, named))
        ids |= {
            sourced_id(origin.place, origin.source)
            for origin in origins
            if origin.source and origin.known_by == "id"
        }
        self.aliases = aliases.load(connection, ids | {former_name(place.name) for place in named})
        ids |= {alias.place_id for alias in self.aliases.values() if alias.place_id}
        found = places.with_ids(connection, ids)
        self.places = {place.id: place for place, _ in found.values()}
        self._named = {place.id for place, is_named in found.values() if is_named}
        self._parts = imports.parts_at(connection, self.places, with_rows=False)
        self._namesakes: dict[str, dict[str, Whereabouts | None]] = {}
        for place in (*self.places.values(), *places.with_names(connection, {folded(p.name) for p in named})):
            self.places[place.id] = place
            self._note_namesake(place.id, place)
        for place_id, parts in self._parts.items():
            for part in parts:
                self._note_namesake(place_id, part.given)

    def _note_namesake(self, place_id: str, given: Place) -> None:
        """A place that is known by its name is a candidate for others of that name."""
        slug = re.sub("-[0-9a-f]{6}$", "", given.id)
        if given.platform_id or named_place(given.name) not in (slug, given.id):
            return
        known = self._namesakes.setdefault(named_place(given.name), {})
        fuller = replace(given, **{k: v for k, v in details_of(self.places[place_id]).items() if k != "name"})
        # A library of release 0.1.0 kept no address, though an id may show that there was one.
        ids = (named_place(given.name, where or "") for where in (given.postal_code, given.city, ""))
        is_known = given.address or given.position or given.id in ids
        known[place_id] = Whereabouts.of(fuller) if is_known else known.get(place_id)

    def note(self, origin: Origin, home: str, part: Part) -> None:
        """Take in where an origin has gone, for those that follow."""
        place = self.places.get(home) or replace(origin.place, id=home)
        self.places[home] = replace(origin.place, **details_of(place), id=home)
        self._parts.setdefault(home, []).append(part)
        if origin.known_by == "name":
            self._note_namesake(home, origin.place)

    def shares_reviews(self, origin: Origin, place_id: str) -> bool:
        """Whether the place has these reviews already, from this file or from one that overlaps it."""
        if any(
            part.file.digest == self._file.digest and part.file.turn for part in self._parts.get(place_id, ())
        ):
            return True
        given = self._staged.reviews_of(self._file, origin)
        held = [*reviews.of_place(self._connection, place_id), *self._staged.reviews_sent_to(place_id)]
        ours, theirs = ({review.signature() for review in some} - {None} for some in (given, held))
        if _is_enough(len(ours & theirs), len(ours), len(theirs)):
            return True
        if _is_enough(len(_bookings(given) & _bookings(held)), len(given), len(held)):
            return True
        plain = (
            {review.fingerprint for review in some if review.date or review.parts()} for some in (given, held)
        )
        fewer, more = sorted(plain, key=len)
        return bool(fewer) and fewer <= more and (len(fewer) > 1 or fewer == more)

    def _at(self, origin_id: str) -> Alias | None:
        """Where an id leads today, if anywhere."""
        alias = self.aliases.get(origin_id)
        if alias and not alias.is_file_name:
            return alias
        return Alias(origin_id, origin_id) if origin_id in self.places else None

    def _with_reviews(self, place_id: str) -> list[Part]:
        return [part for part in self._parts.get(place_id, ()) if part.source is not None]

    def find(self, origin: Origin) -> Alias:
        """Where an origin goes. That place is not in `places` if it is a new one."""
        by = {"file": self._by_file_name, "name": self._by_name, "id": self._by_id}
        return by[origin.known_by](origin)

    def _is_named_after(self, origin: Origin, place_id: str) -> bool:
        """Whether a file's name is plainly this place's: the user says so, or the file stands where it stood."""
        if is_vague(origin.place.id):
            return False
        if place_id in self._named and folded(self.places[place_id].name) == folded(origin.place.id):
            return True
        earlier, folder = self._with_reviews(place_id), PurePosixPath(self._file.facts.path).parent
        if any(
            not part.file.digest or PurePosixPath(part.file.facts.path).parent == folder for part in earlier
        ):
            return True
        return self._follows(origin, earlier)

    def _follows(self, origin: Origin, earlier: list[Part]) -> bool:
        """Whether these are next month's reviews. Two places' files would cover the same days."""
        dates = [review.date or "" for review in self._staged.reviews_of(self._file, origin)]
        return "" < max(part.date for part in earlier) <= min(dates)

    def _by_file_name(self, origin: Origin) -> Alias:
        name = origin.place.id
        before = self.aliases.get(name) or self._at(name)
        home = before and before.place_id
        if not origin.reviews:
            return before if before and home else Alias(name, name)
        if before and home and (not self._with_reviews(home) or self.shares_reviews(origin, home)):
            return before
        for file in reversed(imports.with_digest(self._connection, self._file.digest) if before else []):
            if known := imports.places_of(self._connection, file.number).get(origin.key):
                return Alias(name, known, is_file_name=True)
        # A browser calls next month's download "booking (1).csv".
        if other := holder(self._connection, self._staged, self._file, origin):
            return Alias(name, other.id, is_file_name=True)
        if before is None:
            return Alias(name, name)
        if home and self._is_named_after(origin, home):
            return before
        taken = (
            f"was {self.places[home].name}, with none of these reviews" if home else "has been several places"
        )
        same = f'Add --place "{self.places[home].name}" if it is that place, or else' if home else "Add"
        raise UnsureError(
            f'{self._file.name}: names no place, and an earlier file called "{name}" {taken}. '
            f"{same} --place NAME, building each such file by itself."
        )

    def _by_name(self, origin: Origin) -> Alias:
        given, where = origin.place, Whereabouts.of(origin.place)
        whole = full_id(given)
        if whole != given.id and (exact := self._at(whole)):
            return exact
        if before := self._at(given.id):
            home = self.places[before.place_id or ""]
            parts = self._parts.get(home.id, ())
            described = [part.given for part in parts if part.given.id == given.id] or [home]
            has_city_in_id = whole == given.id
            if has_city_in_id or any(where.agrees_with(Whereabouts.of(other)) for other in described):
                return before
            # Release 0.1.0 took namesakes at one address for one place. What it joined stays so.
            if any(not part.file.digest for part in parts):
                held = {review.fingerprint for review in reviews.of_place(self._connection, home.id)}
                if any(review.fingerprint in held for review in self._staged.reviews_of(self._file, origin)):
                    return before
                tombstones.carry_over(self._connection, home.id, whole)
        fitting = [
            place_id
            for place_id, other in self._namesakes.get(named_place(given.name), {}).items()
            if other and where.agrees_with(other) and where.is_comparable_with(other)
        ]
        if 1 < len(fitting) <= CHUNK:
            fitting = [place_id for place_id in fitting if self.shares_reviews(origin, place_id)]
        if len(fitting) == 1:
            return Alias(whole, fitting[0])
        return Alias(whole, whole) if before else Alias(given.id, given.id)

    def _by_id(self, origin: Origin) -> Alias:
        given, source = origin.place, origin.source
        if (
            not given.platform_id
            and source
            and (sourced := self._at(sourced_id(origin.place, origin.source)))
        ):
            return sourced
        if (before := self._at(given.id)) is None:
            return Alias(given.id, given.id)
        home = self.places[before.place_id or ""]
        earlier = self._with_reviews(home.id)
        if given.platform_id or not (origin.reviews and earlier) or self._options.ids == "trust":
            return before
        names = {
            name
            for p in self._parts[home.id]
            if p.given.id == given.id and (name := details_of(p.given).get("name"))
        }
        name = details_of(given).get("name")
        is_other_city = Whereabouts.of(given).is_other_city(Whereabouts.of(home))
        is_alike = name and any(are_alike(name, other) for other in names)
        differs = is_other_city or bool(name and names and not is_alike)
        is_other_source = source not in self._sources(home.id, earlier)
        is_bare = is_bare_number(given)
        apart = Alias(sourced_id(origin.place, origin.source), sourced_id(origin.place, origin.source))
        if any(not part.file.turn for part in earlier):  # this very file has the id already
            return apart if differs and is_other_source and source else before
        is_feed = self._file.is_feed
        if differs:
            is_renamed = is_feed or not (is_bare or (is_other_city and not is_alike))
            is_suspect = not is_renamed or bool(is_other_source and source)
        elif is_other_source and (self._options.source or not is_feed):
            is_suspect = is_bare and not is_alike
        else:
            is_suspect = is_bare and not (is_alike or source or is_feed or self._continues(origin, earlier))
        if not is_suspect or self.shares_reviews(origin, home.id):
            return before
        if source and is_other_source and (differs or self._options.source):
            return apart
        raise UnsureError(
            f"{self._file.name}: its place {given.id}{f' ({name})' if name else ''} has the id of {home.name}, but "
            "seems to come from another system, and shares no review with it. Add --ids trust if its ids are the "
            "same as before, or else --source NAME with a new name for that system."
        )

    def _sources(self, place_id: str, parts: list[Part]) -> set[str | None]:
        found = {part.source for part in parts if part.file.digest}
        if any(not part.file.digest for part in parts):
            found.update(review.source for review in reviews.of_place(self._connection, place_id))
        return found

    def _continues(self, origin: Origin, earlier: list[Part]) -> bool:
        """Whether a file is the next of a series: it has the same columns, and a like name or the next days."""
        facts, path = self._file.facts, PurePosixPath(self._file.facts.path)
        for other in (part.file.facts for part in earlier):
            fewer, more = sorted((set(other.columns), set(facts.columns)), key=len)
            before = PurePosixPath(other.path)
            if len(fewer & more) < 0.75 * len(fewer) or site_in(before.stem) != site_in(path.stem):
                continue
            is_like = before.parent == path.parent and telling_words(before.stem) == telling_words(path.stem)
            if is_like or not other.path or self._follows(origin, earlier):
                return True
        return False
