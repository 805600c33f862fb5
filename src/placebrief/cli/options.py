"""The options that several commands share."""

from typing import Annotated

from typer import Option

from placebrief.errors import InputError

DEFAULT_LIBRARY = "placebrief.db"

Location = Annotated[
    str,
    Option(
        "--library",
        envvar="PLACEBRIEF_LIBRARY",
        metavar="PATH_OR_URL",
        help="A file, or a postgresql:// URL.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]
Top = Annotated[int, Option(min=1, metavar="K", help="The most pros and cons to give.")]
DomainName = Annotated[
    str, Option(metavar="NAME_OR_FILE", help="hotel, restaurant, attraction, general or a TOML file.")
]
Since = Annotated[str | None, Option(metavar="DATE", help="Only reviews from this year, month or day on.")]
Until = Annotated[
    str | None, Option(metavar="DATE", help="Only reviews up to the end of this year, month or day.")
]
Where = Annotated[
    list[str] | None,
    Option(
        metavar="FIELD=VALUE",
        help="Only reviews with this language, trip_type, room_type, country or source.",
    ),
]
Labels = Annotated[
    str | None,
    Option(metavar="CODE", help="The language of the labels, such as en. By default each place's own."),
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="FIELD=NAME", help="The column that holds a field, such as text=remarks."),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The text's encoding, such as cp1250. By default it is detected.")
]


def _pairs(given: list[str] | None, option: str, example: str) -> list[tuple[str, str]]:
    for pair in given or ():
        if "=" not in pair:
            raise InputError(f'{option} "{pair}" names no field. Write it like {option} {example}.')
    return [
        (field.strip(), value.strip()) for field, _, value in (pair.partition("=") for pair in given or ())
    ]


def parse_columns(given: list[str] | None) -> dict[str, str]:
    pairs = _pairs(given, "--column", "text=remarks")
    for field, name in pairs:
        if dict(pairs)[field] != name:
            raise InputError(
                f"--column gives {field} two columns. Give one, and build other files separately."
            )
    return dict(pairs)


def parse_where(given: list[str] | None, option: str = "--where") -> dict[str, list[str]]:
    pairs = _pairs(given, option, "trip_type=family")
    return {field: [value for name, value in pairs if name == field] for field, _ in pairs}
