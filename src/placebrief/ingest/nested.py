"""JSON and JSON Lines, streamed, with nested objects flattened into columns."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from placebrief.errors import InputError
from placebrief.ingest import limits
from placebrief.ingest.files import InputFile
from placebrief.ingest.formats import column_key, common_names
from placebrief.ingest.rows import Row, Table
from placebrief.ingest.values import Unquoted

PLACE = "place/"
"""The prefix of what an object says of itself, on each of the reviews that it holds."""

_REVIEW_LISTS = frozenset(("reviews", "Reviews", "reviews_data", "reviewList", "user_reviews", "comments"))
_LISTS = _REVIEW_LISTS | {
    *("data", "items", "results", "result", "records", "rows", "list", "value"),
    *("places", "hotels", "restaurants", "businesses", "locations", "locationReviews"),
}
_TOO_DEEP = f"nested deeper than the limit of {limits.MAX_JSON_DEPTH} levels"
# Numbers stay text, so that a long id keeps every digit.
_decode = json.JSONDecoder(
    parse_int=Unquoted, parse_float=Unquoted, parse_constant=lambda _: None, strict=False
).decode
_Object = dict[str, Any]


def _flat(record: _Object, depth: int = 1) -> _Object:
    if dict not in map(type, record.values()):
        return record
    if depth >= limits.MAX_JSON_DEPTH:
        raise RecursionError
    flat = dict(record)
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}/{inner}": cell for inner, cell in _flat(value, depth + 1).items()}
    return flat


def _about_place(holder: _Object, key: str) -> _Object:
    """The id and name of a mere envelope, such as {"id": ..., "data": [...]}, are the request's."""
    own = () if key in _REVIEW_LISTS else ("id", "name", "title")
    return {PLACE + name: cell for name, cell in _flat(holder).items() if name not in (key, *own)}


def _has_field(record: _Object, *fields: str) -> bool:
    keys = {key for field in fields for rank in common_names()[field] for key in rank}
    return any(column_key(name) in keys for name, cell in record.items() if isinstance(cell, str))


def _is_place(record: _Object) -> bool:
    return not _has_field(record, "text", "liked", "disliked", "author", "date", "review_id")


def _held(holder: _Object, key: str, line: int) -> Iterator[Row]:
    about = _about_place(holder, key)
    for review in holder[key]:
        for row in rows_of(review, line):
            yield row._replace(values=about | row.values) if row.values else row


def _in_object(root: object) -> Iterator[Row]:
    """The rows of a file that is one object, with no list under a usual name."""
    if isinstance(root, dict) and _is_place(root):
        for key, items in root.items():
            records = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
            if any(_has_field(item, "text", "liked") or "reviews" in item for item in records):
                return _held(root, key, 1)
    return rows_of(root, 1)


def rows_of(record: object, line: int, about: _Object | None = None) -> Iterator[Row]:
    """A record's row, or a row for each review in it if it is a place that holds its own."""
    if not isinstance(record, dict):
        is_text = isinstance(record, str)
        yield Row(line, {"text": record}) if is_text else Row(line, {}, "not a JSON object")
        return
    for key in sorted(record.keys() & _REVIEW_LISTS):
        # The comments on a review are other people's.
        if isinstance(record[key], list) and (key != "comments" or _is_place(record)):
            yield from _held(record, key, line)
            return
    yield Row(line, about | _flat(record) if about else _flat(record))


def _json_lines(file: InputFile, encoding: str) -> Iterator[Row]:
    for number, line in enumerate(file.lines(encoding), 1):
        if not line.isspace():
            try:
                record = _decode(line.rstrip(", \r\n"))
                yield from rows_of(record if isinstance(record, dict) else None, number)
            except ValueError:
                yield Row(number, {}, "not valid JSON")
            except RecursionError:
                yield Row(number, {}, _TOO_DEEP)


class _Document:
    """One JSON value, whose lists of records are given out item by item and never held."""

    def __init__(self, file: InputFile, encoding: str) -> None:
        self._file, self._encoding = file, encoding
        self._stream: IO[str]
        self._held = 0
        self.root: Any = None
        self.holders: list[tuple[_Object, str]] = []
        """For each list that was given out, the object and the key that it is under."""

    def read(self, size: int) -> bytes:
        self._held += size
        if self._held > limits.MAX_RECORD_LENGTH:
            raise self._refusal(
                f"a record is longer than the limit of {limits.MAX_RECORD_LENGTH:,} characters"
            )
        return self._stream.read(size).encode()

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self._file.name}: {cause}. Export it again, as CSV or JSON Lines if you can.")

    def _events(self) -> Iterator[tuple[str, Any]]:
        import ijson

        with self._file.text(self._encoding) as self._stream:
            try:
                # The higher levels of ijson keep each value's path, whose cost grows as the depth squared.
                yield from ijson.basic_parse(self, allow_comments=True)
            except (ijson.JSONError, ArithmeticError, SystemError) as error:  # the last two: absurd numbers
                cause = str(error).partition("\n")[0][:80].rstrip(".")
                if re.search(r":\s*(NaN|-?Infinity)", str(error)):
                    cause = "it has NaN or Infinity where null should be"
                raise self._refusal(f"not valid JSON ({cause})") from error

    def items(self) -> Iterator[tuple[int, Any]]:
        """Each item, after the number of its list."""
        open_: list[Any] = []
        key, streamed = "", None
        for event, value in self._events():
            if event == "map_key":
                key = value
                continue
            if event == "end_map" or event == "end_array":
                value = open_.pop()
                if value is streamed:
                    streamed = None
                elif streamed and open_[-1] is streamed:
                    self._held = 0
                    yield len(self.holders) - 1, streamed.pop()
                continue
            opens = event == "start_map" or event == "start_array"
            if opens:
                value = {} if event == "start_map" else []
            elif event != "string" and value is not None:
                value = Unquoted(value)
            if not open_:
                self.root = value
            elif type(open_[-1]) is dict:
                open_[-1][key] = value
            elif opens or open_[-1] is not streamed:
                open_[-1].append(value)
            else:
                self._held = 0
                yield len(self.holders) - 1, value if event == "string" else None
            if opens:
                if len(open_) >= limits.MAX_JSON_DEPTH:
                    raise self._refusal(_TOO_DEEP)
                is_outermost = event == "start_array" and list not in map(type, open_)
                if is_outermost and (not open_ or key in _LISTS):
                    streamed = value
                    self.holders.append((open_[-1] if open_ else {}, key))
                open_.append(value)


def _document_rows(file: InputFile, encoding: str, is_list: bool) -> Iterator[Row]:
    abouts: list[_Object] = [{}]
    if not is_list:  # what an object says of its place may come after its reviews
        outline = _Document(file, encoding)
        for _ in outline.items():
            pass
        if not outline.holders:
            yield from _in_object(outline.root)
            return
        abouts = [_about_place(holder, key) for holder, key in outline.holders]
    for number, (which, item) in enumerate(_Document(file, encoding).items(), 1):
        for record in item if isinstance(item, list) and item else [item]:
            yield from rows_of(record, number, abouts[which])


def json_table(file: InputFile, encoding: str) -> Table:
    """The suffix does not tell: Yelp's .json files are JSON Lines."""
    with file.text(encoding) as stream:
        head = map(str.strip, re.split("[\r\n]", stream.read(1 << 20)))
    first, *others = [line for line in head if line and not line.startswith("//")] or [""]
    spans_lines = first.startswith("[") or first.endswith(("[", "{", ",", ":"))
    if not first or (not spans_lines and (others or file.suffix != ".json")):
        return Table(file, partial(_json_lines, file, encoding), encoding=encoding)
    return Table(file, partial(_document_rows, file, encoding, first[0] == "["), "record", encoding=encoding)
