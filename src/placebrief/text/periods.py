"""Dates, and the months or quarters in which a brief counts them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from datetime import date as Date
from functools import lru_cache

from placebrief.errors import InputError
from placebrief.text.dates import to_date


def bound(date: str | None, option: str) -> str | None:
    """A year, month or day that a user gave, in the form of stored dates."""
    if date is None or re.fullmatch(r"\d{4}", date):
        return date
    with suppress(ValueError):
        return to_date(date)
    raise InputError(f"{option} {date!r} is not a date. Write it as 2025, 2025-06 or 2025-06-30.")


def moment(time: str | Date) -> str:
    """A time in UTC, in a form that sorts. One without a zone is this machine's local time."""
    try:
        text = time if isinstance(time, str) else time.isoformat()
        whole = f"{text}-01-01"[:10] if re.fullmatch(r"\d{4}(-\d\d)?", text) else text
        return datetime.fromisoformat(whole).astimezone(UTC).isoformat(timespec="microseconds")
    except (ValueError, OverflowError, OSError) as error:
        raise InputError(
            f"{time!r} is not a time. Write it as 2025-06-30 or 2025-06-30T14:00:00Z."
        ) from error


def within(date: str | None, since: str | None, until: str | None) -> bool:
    """Dates are compared at the coarser precision of the two, so that 2025-06 lies within "until 2025"."""
    if date is None:
        return False
    return (not since or date >= since[: len(date)]) and (not until or date[: len(until)] <= until)


def first_day(date: str) -> Date:
    return Date.fromisoformat(f"{date}-01"[:10])


@lru_cache(4096)
def period_name(date: str, quarterly: bool) -> str:
    return f"{date[:4]}-Q{(int(date[5:7]) + 2) // 3}" if quarterly else date[:7]
