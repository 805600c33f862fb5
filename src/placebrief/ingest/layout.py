"""Which column holds which field: by the user's word, by a known format, or by header and values together."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from operator import attrgetter, methodcaller

from placebrief.errors import AmbiguousInputError, Choice
from placebrief.ingest import limits, signs
from placebrief.ingest.formats import Format, formats, keys_of, known_keys
from placebrief.ingest.headers import AGAINST, UNKNOWN, column_key, field_names, is_understood, meanings
from placebrief.ingest.options import InputOptions
from placebrief.ingest.rows import HeaderScore
from placebrief.ingest.sample import Column, Sample
from placebrief.ingest.values import is_path, is_reply
from placebrief.records.reviews import TEXT_FIELDS

_WHEREABOUTS = ("address", "city", "postal_code", "latitude", "longitude")
PLACE_FIELDS = ("place_id", "place_name", "category", *_WHEREABOUTS)
MANAGER_FIELDS = ("reply", "replied", "scores", "url")

_BY_VALUES = ("text", "title", "rating", "scores", "date")
_SEGMENT_WORDS = {"trip_type": "party", "room_type": "room", "country": "nation", "source": "platform"}
MAX_FEW_BRANCHES = 3
_PERSON = re.compile(r"(?:[^\W\da-z][\w'’.-]* ){1,3}[^\W\da-z][\w'’.-]*|[^\W\d]{3}[\w.*]{0,12}")
_NUMERIC_DATE = re.compile(r"\d+([-./])\d+\1\d+")
_SUITS: dict[str, Callable[[Column], bool]] = {
    **dict.fromkeys(("liked", "disliked", "city", "address", "category"), lambda column: column.holds_words),
    **dict.fromkeys(("edited", "replied"), signs.holds_dates),
    **dict.fromkeys(("year", "month", "day"), lambda column: column.kind != "date"),
    "review_id": lambda column: column.hint("review_id") > 3 or column.variety > 0.4,
    "author": lambda column: column.kind not in ("flag", "date", "link"),
    "reply": lambda column: (
        column.kind in ("flag", "empty") or column.length >= 3 or {*column.values} <= {"0", "1"}
    ),
    "place_name": lambda column: column.holds_words or column.kind == "link",
    "room_type": lambda column: (
        column.kind != "number" or not column.meanings.isdisjoint({"type", "category"})
    ),
    "source": lambda column: column.holds_words and not column.share(is_path),
    "url": lambda column: column.kind == "empty" or (column.kind == "link" and column.variety > 0.9),
}


def header_score(options: InputOptions) -> HeaderScore:
    known = known_keys() | {
        column_key(name) for name in (*options.columns.values(), *options.reserved) if name
    }

    def score(cells: Sequence[str]) -> int:
        named = set(cells[: limits.MAX_COLUMNS])
        return sum(is_understood(cell) or column_key(cell) in known for cell in named if cell)

    return score


@dataclass(frozen=True)
class Layout:
    format: Format | None
    fields: dict[str, list[str]]
    """The columns of each field. The first that is filled in a row counts."""
    holds: str
    """reviews, places or other."""
    is_sure: bool = True
    """False where nothing but some prose says that these are reviews."""

    @property
    def has_place(self) -> bool:
        return "place_id" in self.fields or "place_name" in self.fields


def _choice(field: str, column: Column) -> Choice:
    samples = [" ".join(value.split())[:50] for value in list(dict.fromkeys(column.values))[:3]]
    return Choice(
        f'"{column.name}" is the {field.removesuffix("_name")}', samples, {"columns": {field: column.name}}
    )


def _bears_out(field: str, column: Column) -> bool:
    """A header with an unknown word in it, such as "hotel chain" or "user kind", needs its values' support."""
    if field == "place_name":
        return signs.place_signs(column, None) >= signs.DOUBTFUL
    if field in ("liked", "disliked", "reply"):
        return column.length >= signs.PROSE_WORDS or "review" in column.meanings
    if field in ("author", "author_id", "review_id"):
        return column.variety > 0.8
    return field in ("replied", "url", *_SEGMENT_WORDS) or (field == "place_id" and column.filled > 0.9)


class _Columns:
    """Gives a table's columns to fields, each column at most once."""

    def __init__(self, sample: Sample, options: InputOptions) -> None:
        self._sample, self._options = sample, options
        self.by_key: dict[str, list[str]] = {}
        for name in sample.columns:
            self.by_key.setdefault(column_key(name), []).append(name)
        # A program's own feed says what it means, and its other keys are its own business.
        self._least_hint = 0.5 * (sample.is_feed and "text" in sample.names)
        self.fields: dict[str, list[str]] = {}
        for field, name in options.columns.items():
            found = [name] if name in sample.names else self.by_key.get(column_key(name)) if name else []
            if found is not None:
                self.fields[field] = found
        self._users = {name for names in self.fields.values() for name in names}
        self._users.update(
            name for key in map(column_key, options.reserved) for name in self.by_key.get(key, ())
        )

    def of(self, *fields: str) -> Column | None:
        names = (name for field in fields for name in self.fields.get(field, ()))
        return next(
            (column for name in names if (column := self._sample.columns.get(name)) and column.values), None
        )

    def _free(self, field: str, least: float = 0) -> list[Column]:
        """The columns left for a field that is still open, whose headers hint at it at least so much."""
        taken, least = self._users.union(*self.fields.values()), least or self._least_hint
        return [
            column
            for column in (() if field in self.fields else self._sample.columns.values())
            if column.name not in taken
            and column.hint(field) >= least
            and (field in PLACE_FIELDS or not column.is_envelopes)
        ]

    def _give(self, field: str, columns: Sequence[Column]) -> None:
        """The first, and any other spelling of its name, as the rows of JSON may differ."""
        for first in columns[:1]:
            self.fields[field] = [c.name for c in columns if column_key(c.name) == column_key(first.name)]

    def _settle(self, field: str, rivals: Sequence[Column]) -> None:
        """Columns that agree, or that are never filled together, are one."""
        others = [c for c in rivals[1:] if any(a != b for a, b in c.pairs(rivals[0]))]
        others = [c for c in others if field != "rating" or c.points != rivals[0].points]
        if not others:
            self.fields.setdefault(field, [column.name for column in rivals])
            return
        choices = [_choice(field, column) for column in (rivals[0], *others[:3])]
        if field == "text" and len(rivals) == 2 and not rivals[0].hint("text"):
            for a, b in permutations(column.name for column in rivals):
                reading = f'guests liked "{a}" and disliked "{b}"'
                choices.append(Choice(reading, (), {"columns": {"liked": a, "disliked": b}}))
        raise AmbiguousInputError(self._sample.table.name, f"several columns may hold the {field}", choices)

    def follow(self, known: Format) -> None:
        for field, names in known.fields.items():
            found = [name for key in keys_of(names) for name in self.by_key.get(key, ())]
            if found := [name for name in found if name not in self._users]:
                self.fields.setdefault(field, found)
        order = known.order if known.lines_up(self._sample) else []
        for field, name in zip(order, self._sample.columns, strict=False):
            if field not in self._options.columns and name not in self._users:
                self.fields.setdefault(field, []).append(name)
        if known.guess:  # by headers alone: an export's other columns are no title or rating
            self._least_hint = 0.5
            self.find([field for field in field_names() if field != "source"], is_known=True)
            self.drop_lookalikes()
        elif known.holds == "reviews":
            self.find(MANAGER_FIELDS, is_known=True)

    def find(self, fields: Sequence[str], is_known: bool = False) -> None:
        """Headers first. Then values, in an order in which each field may lean on those before."""
        for field in field_names():
            if field not in fields:
                self.fields.setdefault(field, [])
            elif field not in _BY_VALUES:
                suited = filter(_SUITS.get(field, bool), self._free(field, 0.5))
                named = [c for c in suited if UNKNOWN not in c.meanings or _bears_out(field, c)]
                # A reply may come with its heading and its signature.
                self._give(
                    field,
                    signs.best(
                        named, attrgetter("length") if field == "reply" else methodcaller("hint", field)
                    ),
                )
        for field, column in signs.find_date_parts(self._free("date")).items():
            self.fields.setdefault(field, [column.name])
        self._find_text()
        if not is_known:
            self._find_place()
        place, reply = self.of("place_id", "place_name"), self.of("reply")
        # In a list of takedowns, a number under an unknown header would make a review of a flag.
        is_flags = self.of("deleted") and not any(
            (one := self.of(field)) and one.values for field in TEXT_FIELDS
        )
        ratings = signs.find_rating(
            self._free("rating", 1 if is_flags else self._least_hint or AGAINST), place
        )
        predicted = signs.predictions(self._sample.columns.values())
        self._settle("rating", [c for c in ratings if c not in predicted] or ratings or self._exact("rating"))
        self.fields.setdefault("scores", [c.name for c in signs.find_scores(self._free("scores"), place)])
        if reply and reply.filled < 1:  # its date is filled only beside it
            dated = [c for c in self._free("replied") if signs.holds_dates(c) and not c.hint("date")]
            self._give("replied", [c for c in dated if len(c.pairs(reply)) == len(c.values) > 0])
        self._settle("date", signs.find_date(self._free("date")) or self._exact("date"))
        self._give("title", signs.find_title(self._free("title"), self.of("text", "liked", "disliked")))

    def _exact(self, field: str) -> list[Column]:
        """A column of the field's very name is read though its values cannot be, so that the user hears of it."""
        named = [column for column in self._free(field) if column_key(column.name) == field]
        if field == "date" and not self.of("year"):  # in any language, as over another calendar's dates
            named = named or [c for c in self._free(field, 2) if c.share(_NUMERIC_DATE.match) > 0.8][:1]
        return [column for column in named if field != "rating" or len(column.points) < len(column.values)]

    def _find_text(self) -> None:
        prose = [
            column
            for column in self._free("text")
            if column.length >= signs.PROSE_WORDS or column.hint("text") >= 3
        ]
        replies = [c for c in prose if c.hint("text") <= 3 and c.share(is_reply) > 0.6 and len(prose) > 1]
        if "reply" not in self.fields:
            self._give("reply", replies)
        has_boxes = bool(self.of("liked", "disliked"))
        free = [column for column in self._free("text", 2.5 * has_boxes) if column not in replies]
        # A cleaned or translated text will do where there is no other.
        derived = [c for c in self._free("text", AGAINST) if "derived" in c.meanings and not has_boxes]
        derived = [c for c in derived if c.meanings & {"review", "text"} and signs.is_prose(c)]
        texts, reply = signs.find_text(free) or signs.find_text(derived), self.of("reply")
        # In a survey, the "response" is the guest's.
        if (
            reply
            and not (texts or has_boxes or "text" in self.fields)
            and reply.meanings <= {"reply", "text"}
        ):
            texts = [reply] * (signs.is_prose(reply) and reply.share(is_reply) < 0.3)
            self.fields["reply"] *= not texts
        self._settle("text", texts)

    def _find_place(self) -> None:
        text, name, given = self.of("text", "liked", "disliked"), self.of("place_name"), self.of("place_id")
        # A review that names its own place is not of the place that its file's envelope names.
        if name and given and given.is_envelopes > name.is_envelopes:
            del self.fields["place_id"]
        links = [link] if (link := self.of("url")) and "place_name" not in self.fields else []
        found = {
            column: signs.place_signs(column, text) for column in self._free("place_name", AGAINST) + links
        }
        where = given or self.of("address", "latitude")
        facts = list(filter(signs.is_place_fact, self._sample.columns.values()))
        for column in found:
            if found[column]:
                found[column] += min(2, sum(fact.follows(column) for fact in facts if fact is not column))
            if column.meanings in ({"name"}, {"title"}) and where and column.follows(where):
                found[column] += signs.SURE
            elif column.meanings == {"name"} and (not text or (self.of("author") and found[column])):
                found[column] += signs.SURE  # it cannot be the guest's
            elif given and not (column.kind == "words" and column.follows(given)):
                found[column] = 0
        if sure := [column for column in found if found[column] >= signs.SURE]:
            for field, column in signs.place_columns(sure).items():
                self.fields.setdefault(field, [column.name])
        elif text and not (given or self._options.place or "place_name" in self.fields):
            # Where not even the text's header is understood, an unknown one says nothing against a column.
            least = signs.DOUBTFUL - (text.hint("text") <= 0)
            vague = [c for c in found if c.meanings & {"name", "location"} and c.is_shared]
            doubtful = [column for column in found if found[column] >= (1 if column in vague else least)]
            towns = [c for c in (self.of("address"), self.of("city")) if c and c.is_grouped]
            for column in signs.best(doubtful, found.__getitem__) or towns:
                one = Choice("all rows are of one place", (), {"columns": {"place_name": ""}})
                cause = f'the column "{column.name}" may name the place'
                raise AmbiguousInputError(
                    self._sample.table.name, cause, [_choice("place_name", column), one]
                )

    def find_the_rest(self) -> None:
        """Bare ids and names, and segments that their values give away."""
        is_review = any(self.fields.get(field) for field in (*TEXT_FIELDS, "date", "author", "deleted"))
        for column in self._free("review_id" if is_review else "place_id", AGAINST):
            if column_key(column.name) == "id" and (column.variety > 0.4 or self.fields.get("deleted")):
                self._give("review_id" if is_review else "place_id", [column])
        for field, meaning in _SEGMENT_WORDS.items():
            for column in self._free(field):
                telling = sum(meaning in meanings(value) and "," not in value for value in column.tried)
                if column.variety < 0.5 and 0 < column.length < 8 and telling >= 0.6 * len(column.tried):
                    self.fields.setdefault(field, [column.name])
        people = [c for c in self._free("author") if len(c.values) > 2 and c.variety > 0.7 and c.filled > 0.8]
        people = [column for column in people if column.share(_PERSON.fullmatch) > 0.7]
        named = [c for c in self._free("author", AGAINST) if c.meanings == {"name"} and is_review]
        self._give("author", named or people * (len(people) == 1))

    def _check_branches(self, place: Column, city: Column) -> None:
        """One name in a few cities is a chain. With a new town in most rows, they may be the guests'."""
        branches = len(set(place.pairs(city)))
        if branches > max(MAX_FEW_BRANCHES * place.distinct, len(city.values) / 2):
            guests = Choice("it is the guest's town", (), {"columns": {"city": ""}})
            cause = f'the column "{city.name}" may tell branches apart'
            raise AmbiguousInputError(self._sample.table.name, cause, [_choice("city", city), guests])

    def drop_lookalikes(self) -> None:
        """A bare "country" beside an address is the place's, and a town that varies in one place the guest's."""
        country, city, place = self.of("country"), self.of("city"), self.of("place_id", "place_name")
        wrong = (
            [] if self.of("year") and self.of("month") and not self.of("date") else ["year", "month", "day"]
        )
        if country and country.meanings == {"country"} and self.of("address", "latitude"):
            wrong.append("country")
        if city and city.distinct > 1 and not city.is_grouped and not (place and city.follows(place)):
            if not place or self.of("place_id"):
                wrong.append("city")
            elif not self.of("address") and "city" not in self._options.columns:
                self._check_branches(place, city)
        self.fields |= {field: [] for field in wrong if field not in self._options.columns}


def _inferred(sample: Sample, options: InputOptions) -> Layout:
    columns = _Columns(sample, options)
    columns.find(field_names())
    columns.find_the_rest()
    columns.drop_lookalikes()
    fields = {field: names for field, names in columns.fields.items() if names}
    text, place = columns.of("text"), columns.of("place_id", "place_name")
    is_named = "text" in options.columns or not text or text.hint("text") > 2
    if text and not is_named and "date" not in fields and ("rating" not in fields or text.hint("text")):
        # The prose may be the descriptions in a list of places.
        listing = _inferred(sample, replace(options, columns={**options.columns, "text": "", "title": ""}))
        if listing.holds == "places":
            return listing
    if fields.keys() & set(TEXT_FIELDS) or fields.keys() >= {"review_id", "deleted"}:
        return Layout(None, fields, "reviews", is_named or bool(fields.keys() & {"rating", "date"}))
    is_list = fields.keys() >= {"place_id", "place_name"} and place and place.variety == 1
    return Layout(
        None, fields, "places" if is_list and not columns.of("date", "author", "review_id") else "other"
    )


def understand(sample: Sample, options: InputOptions) -> Layout:
    columns, path = _Columns(sample, options), str(sample.table.path)
    known = next((one for one in formats() if one.fits(columns.by_key, path) or one.lines_up(sample)), None)
    if known and (known.holds == "reviews" or not any(map(columns.fields.get, TEXT_FIELDS))):
        columns.follow(known)
        return Layout(known, {field: names for field, names in columns.fields.items() if names}, known.holds)
    try:
        return _inferred(sample, options)
    except AmbiguousInputError:
        # One object with several of everything is some other kind of JSON.
        if sample.size > 1 or not sample.table.has_types:
            raise
        return Layout(None, {}, "other")


def no_text(sample: Sample, layout: Layout) -> str:
    """Why a table gives no reviews, and the way out."""
    if layout.format:
        return f"it is {layout.format.name}."
    if not (names := list(sample.columns)):
        return f"holds no reviews{f' ({sample.fault})' if sample.fault else ''}. Give a table with a row for each."
    used = {name for field, found in layout.fields.items() if field != "text" for name in found}
    likeliest = max(names, key=lambda name: (name not in used, sample.columns[name].length))[:40]
    option = Choice("", (), {"columns": {"text": likeliest}}).option
    way_out = f"Name it with {option}."
    if used.issuperset(names) and "rating" in layout.fields:
        way_out = 'If it has only ratings, add an empty column called "text".'
    return f"no column holds review text (found: {', '.join(names)[:200]}). {way_out}"
