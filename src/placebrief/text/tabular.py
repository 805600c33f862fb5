"""Tables as CSV, in which a stranger's text can never become a formula."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel takes the text to be in the system's code page."""
ROWS_AT_A_TIME = 2000
_SIGN = re.compile(r"[\t\r\n=+\-@＝＋－＠]")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
# Where the list separator is a semicolon, Excel cuts cells at each one, whatever the quotes say.
_FORMULA_AFTER_BREAK = re.compile(r"([;\t\r\n]\s*\"*)(?=[=+\-@＝＋－＠])")


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    if isinstance(value, str) and _SIGN.search(text):
        text = "'" * bool(_FORMULA.match(text)) + _FORMULA_AFTER_BREAK.sub(r"\1'", text)
    if "," in text or '"' in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def _written(column: Sequence[object], write: Callable[[Any], str]) -> Iterator[str]:
    kinds = set(map(type, column))
    if sum(not issubclass(kind, str | None) for kind in kinds) > 1:  # 1, 1.0 and True would be one key
        return map(write, column)
    distinct = set(column)
    return map(dict(zip(distinct, map(write, distinct), strict=True)).__getitem__, column)


def written_rows(
    rows: Iterable[Sequence[object]], writer_of: Callable[[int], Callable[[Any], str]]
) -> Iterator[Iterator[tuple[str, ...]]]:
    """The cells as text, some rows at a time. Most cells repeat another of their column, and are written once."""
    remaining = iter(rows)
    while some := list(islice(remaining, ROWS_AT_A_TIME)):
        columns = enumerate(zip(*some, strict=True))
        yield zip(*(_written(column, writer_of(at)) for at, column in columns), strict=True)


def csv_text(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """In the dialect of the `csv` module, which cannot be spared equal cells. Each piece has many lines."""
    for some in written_rows(rows, lambda _: _cell):
        yield "\r\n".join([",".join(cells) or '""' for cells in some]) + "\r\n"


def write_csv(rows: Iterable[Sequence[object]], file: "SupportsWrite[str]") -> None:
    """`file` must leave line ends alone."""
    remaining = iter(rows)
    header = next(remaining)  # a mistake shows here, before anything is written
    file.write(BYTE_ORDER_MARK + next(csv_text([header])))
    for text in csv_text(remaining):
        file.write(text)
