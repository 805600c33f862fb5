"""Tables as CSV, in which a stranger's text can never become a formula."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

T = TypeVar("T")
BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel takes the text to be in the system's code page."""
ROWS_AT_A_TIME = 2000
_SIGNS = tuple("=+-@＝＋－＠")
# Where the list separator is a semicolon, Excel cuts cells at each one, whatever the quotes say.
_FORMULA_AFTER_BREAK = re.compile(r"([;\t\r\n]\s*\"*)(?=[=+\-@＝＋－＠])")


class Column(NamedTuple, Generic[T]):
    values: Sequence[T]
    positions: Sequence[int] | None = None
    """If given, each row has the value at its position."""


@dataclass(frozen=True)
class Columns(Generic[T]):
    """Rows that are held as columns, and so are quicker to write."""

    columns: Sequence[Column[T]]

    def __iter__(self) -> Iterator[tuple[T, ...]]:
        return zip(*(_picked(*column) for column in self.columns), strict=True)


def _picked(values: Sequence[T], positions: Sequence[int] | None) -> Iterable[T]:
    return values if positions is None else map(values.__getitem__, positions)


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    has_break = "\n" in value or "\r" in value
    is_formula = value.lstrip().startswith(_SIGNS) or value.startswith(("\t", "\r", "\n"))
    if (has_break or ";" in value or "\t" in value) and _FORMULA_AFTER_BREAK.search(value):
        value = _FORMULA_AFTER_BREAK.sub(r"\1'", value)
    text = f"'{value}" if is_formula else value
    return '"' + text.replace('"', '""') + '"' if has_break or "," in text or '"' in text else text


def _written(column: Column[Any], write: Callable[[Any], str]) -> Iterable[str]:
    if column.positions is not None:
        return _picked(list(map(write, column.values)), column.positions)
    kinds = set(map(type, column.values))
    if sum(not issubclass(kind, str | None) for kind in kinds) > 1:  # 1, 1.0 and True would be one key
        return map(write, column.values)
    distinct = set(column.values)
    return map(dict(zip(distinct, map(write, distinct), strict=True)).__getitem__, column.values)


def _batches(rows: Iterable[Sequence[object]]) -> Iterator[Iterable[Column[Any]]]:
    if isinstance(rows, Columns):
        yield rows.columns
        return
    remaining = iter(rows)
    while some := list(islice(remaining, ROWS_AT_A_TIME)):
        yield map(Column, zip(*some, strict=True))


def written_rows(
    rows: Iterable[Sequence[object]], writer_of: Callable[[int], Callable[[Any], str]]
) -> Iterator[Iterator[tuple[str, ...]]]:
    """The cells as text, some rows at a time. Most cells repeat another of their column, and are written once."""
    for columns in _batches(rows):
        yield zip(*(_written(column, writer_of(at)) for at, column in enumerate(columns)), strict=True)


def csv_text(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """In the dialect of the `csv` module, which cannot be spared equal cells. Each piece has many lines."""
    for some in written_rows(rows, lambda _: _cell):
        yield "\r\n".join([*(line or '""' for line in map(",".join, some)), ""])


def write_csv(rows: Iterable[Sequence[object]], file: "SupportsWrite[str]") -> None:
    """`file` must leave line ends alone."""
    remaining = iter(rows)
    header = next(remaining)  # a mistake shows here, before anything is written
    file.write(BYTE_ORDER_MARK + next(csv_text([header])))
    for text in csv_text(remaining):
        file.write(text)
