"""Dates as people and platforms write them, alone or in a sentence, into ISO days in UTC."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from typing import Literal

Order = Literal["day-first", "month-first", "year-first"]

_YEARS = range(1990, 2100)
_BUDDHIST_ERA = 543
_MONTHS = "january february march april may june july august september october november december"
_MAJOR_LANGUAGES = 45
"""In less common languages than these, a month's abbreviation is more often some other word."""

_ACCENT = re.compile(r"[\u0300-\u036f\u200e\u200f]|(?<=[\u0e00-\u0e7f])\.")
_TIME = re.compile(
    r"(?:(?<=\d)t|\b)(\d{1,2}):(\d\d)(?::\d\d(?:[.,]\d+)?)? ?(?:([ap])\.? ?m\b\.?)? ?(?:z|utc|gmt|[a-z]{1,3}[sd]?t\b)?"
    r" ?(?:([+-])(\d\d?):?(\d\d)?(?![\d/.-]))?"
)
_YEAR_FIRST = re.compile(r"(?<![\d./-])(\d{4}) ?[-/.年년] ?(\d\d?)(?: ?[-/.月월] ?(\d\d?))?(?!\d)")
_SHORT = re.compile(r"(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?![\d/])")
_MONTH_YEAR = re.compile(r"(?<![\d./-])(\d\d?)[-/.](\d{4})(?!\d)")
_STAMP = re.compile(r"(?:/date\()?(\d{5,}(?:[.,]\d+)?|\d[.,]\d+e\+?\d\d?)(?:(?:[+-]\d{4})?\)/)?")
# These patterns run after each month's name has been replaced by its number, as in ‹3›.
_DAY, _MONTH, _YEAR = r"(?<!\w)(?P<d>\d\d?)(?:st|nd|rd|th|er|o)?", r"‹(?P<m>\d+)›", r"(?P<y>\d{4})(?!\d)"
_GAP = r"[ ,./-]*(?:(?:de|del|of|d|nam|พศ)[ ']+)?"
_SPELLED = [
    re.compile(pattern)
    for pattern in (
        _DAY + _GAP + _MONTH + _GAP + _YEAR,
        _MONTH + r"[ ./-]*" + _DAY + r"\b" + _GAP + _YEAR,
        _YEAR + r"(?:[ .-]| m\.)+" + _MONTH + r"[ .-]*(?P<d>\d\d?\b)?",
        _MONTH + _GAP + _YEAR,
        _DAY + r"[ /-]" + _MONTH + r"\.?[ /-](?P<y>\d\d)$",
        _MONTH + r"\.?(?:-| ?['’])(?P<y>\d\d)$",  # a spreadsheet's Mar-24. It writes a day as 24-Mar.
    )
]
# Loading the months' names takes a third of a second, so it waits for a text with a year where one of those has it.
_MAY_BE_SPELLED = re.compile(r"(?<!\d)\d{4}(?!\d)|\d{4}[ .-]+[^\d .-]|(?<!\d{3})[ /'’-]\d\d$")
_RELATIVE = re.compile(
    r"\b(?:ago|fa|geleden|atras|temu|once|lalu|назад|truoc|sedan|siden|yesterday|today)\b"
    r"|\b(?:hace|il y a|vor|ha|pred|acum|πριν|قبل|منذ) |[前전]$|ที่แล้ว"
)


def _plain(text: str) -> str:
    """In lower case, without accents, and with ASCII digits."""
    text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), " ".join(text.split()))


@cache
def _month_names() -> tuple[dict[str, int], re.Pattern[str]]:
    """Only dateparser's names are used: its parser makes up the parts that a text lacks."""
    from dateparser.data.languages_info import language_order
    from dateparser.languages.loader import default_loader

    numbers: dict[str, int] = {}
    for rank, locale in enumerate(default_loader.get_locales(languages=language_order)):
        for number, month in enumerate(_MONTHS.split(), 1):
            for name in map(_plain, locale.info.get(month, ())):
                if len(name.encode()) >= (3 if rank < _MAJOR_LANGUAGES else 4) and not name[0].isdigit():
                    numbers.setdefault(name, number)
    names = "|".join(map(re.escape, sorted(numbers, key=len, reverse=True)))
    return numbers, re.compile(rf"(?<![^\W\d])ב?({names})(?![^\W\d]|(?<=\d)\d)")


def _marked(words: str) -> str:
    numbers, name = _month_names()
    return name.sub(lambda found: f"‹{numbers[found[1]]}›", words)


def _from_number(number: float) -> datetime:
    if 19000000 < number < 21000000:
        return datetime.strptime(f"{number:.0f}", "%Y%m%d")
    if number < 100_000:  # a spreadsheet's count of days
        return datetime(1899, 12, 30) + timedelta(days=number)
    while 1e11 < number < 1e20:  # thousandths, millionths or billionths of a second
        number /= 1000
    return datetime(1970, 1, 1) + timedelta(seconds=number)


def _days_to_utc(time: re.Match[str]) -> int:
    hour, minute, half, sign, zone_hours, zone_minutes = time.groups()
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    ahead = int(f"{sign}1") * (60 * int(zone_hours) + int(zone_minutes or 0)) if sign else 0
    return (60 * hours + int(minute) - ahead) // (24 * 60)


def short_parts(cell: str) -> tuple[int, int, int] | None:
    """The numbers of a date such as 03/04/2025 or 24.5.21, whose order only its column can tell."""
    match = _SHORT.search(cell[:100])
    return (int(match[1]), int(match[3]), int(match[4])) if match else None


@lru_cache(16384)
def _stated_parts(words: str) -> tuple[int, int, int | None] | None:
    if match := _STAMP.fullmatch(words):
        moment = _from_number(float(match[1].replace(",", ".")))
        return moment.year, moment.month, moment.day
    if match := _YEAR_FIRST.search(words):
        return int(match[1]), int(match[2]), int(match[3]) if match[3] else None
    if _SHORT.search(words) or not re.search(r"\d\d", words):
        return None
    marked = _marked(words) if _MAY_BE_SPELLED.search(words) else words
    for match in filter(None, (pattern.search(marked) for pattern in _SPELLED)):
        day = match.groupdict().get("d")
        return int(match["y"]), int(match["m"]), int(day) if day else None
    return (int(match[2]), int(match[1]), None) if (match := _MONTH_YEAR.search(words)) else None


def _parts(words: str, order: Callable[[str], Order]) -> tuple[int, int, int | None]:
    if stated := _stated_parts(words):
        return stated
    if not (parts := short_parts(words)):
        raise ValueError
    first, second, last = parts
    if last < 32 and order("") == "year-first":
        return first, second, last
    is_open = first != second and min(first, second) > 0 and max(first, second) <= 12
    is_month_first = order(words) == "month-first" if is_open else second > 12
    return (last, first, second) if is_month_first else (last, second, first)


def _no_order(doubtful: str) -> Order:
    if doubtful:
        raise ValueError
    return "day-first"


def to_date(cell: str, order: Callable[[str], Order] = _no_order) -> str:
    """YYYY-MM-DD, or YYYY-MM. Nothing is made up, so a bare year or "3 weeks ago" raises ValueError.

    `order` is called with an ambiguous date such as 03/04/2025, to learn whether the day or the month is first. It is
    called with "" to learn whether two-digit years come first.
    """
    with suppress(ValueError, OverflowError):
        if cell[4:5] == cell[7:8] == "-" and cell[:2] == "20":
            moment = datetime.fromisoformat(cell)
            return (moment.astimezone(UTC) if moment.tzinfo else moment).date().isoformat()
    with suppress(ValueError, OverflowError):
        words = _plain(cell[:150])
        time = _TIME.search(words)
        year, month, day = _parts(words.replace(time[0], " ").strip() if time else words, order)
        year += 2000 if year < 90 else 1900 if year < 100 else -_BUDDHIST_ERA if 2500 < year < 2650 else 0
        found = date(year, month, 1 if day is None else day) + timedelta(_days_to_utc(time) if time else 0)
        if year in _YEARS:
            return found.isoformat()[: 7 if day is None else 10]
    raise ValueError(f"{cell[:30]!r} gives no month and year")


def is_vague_date(cell: str) -> bool:
    """Whether a cell is such as "3 weeks ago" or "4 January"."""
    words = _plain(cell) if len(cell) < 40 else ""
    if _RELATIVE.search(words):
        return True
    may_have_day = re.search(r"^\d\d?\W|\W\d\d?$", words) and not re.search(r"\d{3}", words)
    return bool(may_have_day and re.fullmatch(r"\d\d?\W+‹\d+›\W*|‹\d+›\W+\d\d?", _marked(words)))
