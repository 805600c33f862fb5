"""The geometry of the charts. Templates draw it as SVG, so that no script and no inline style is needed."""

from collections.abc import Mapping
from itertools import repeat
from math import ceil
from operator import truediv
from typing import NamedTuple

from placebrief.records.brief import AspectScore, Period
from placebrief.records.periods import last_periods

MOST_PERIODS = 20


class Column(NamedTuple):
    """Heights are in percent of the chart."""

    period: str
    above: int
    below: int
    out_of: int
    rise: float
    fall: float


class Chart(NamedTuple):
    columns: list[Column]
    baseline: float
    """From the top."""

    def peak(self) -> Column:
        return max(self.columns, key=lambda column: column.rise)

    def outline(self) -> str:
        """The columns above the line, as one SVG path."""
        rises = ((10 * at + 2, ceil(column.rise)) for at, column in enumerate(self.columns) if column.above)
        return "".join(f"M{x} 100v-{rise}h7v{rise}" for x, rise in rises)


def _chart(
    period: Period, above: Mapping[str, int], below: Mapping[str, int], *, as_share: bool
) -> Chart | None:
    names = last_periods(period, MOST_PERIODS)
    totals, ups, downs = (list(map(side.get, names, repeat(0))) for side in (period.reviews, above, below))
    wholes = [total or 1 for total in totals] if as_share else [1] * len(names)
    top, bottom = (max(map(truediv, side, wholes)) for side in (ups, downs))
    if len(names) < 3 or not top + bottom:
        return None
    rises, falls = (
        [
            round(100 * count / whole / (top + bottom), 1) if count else 0.0
            for count, whole in zip(side, wholes, strict=True)
        ]
        for side in (ups, downs)
    )
    columns = list(map(Column, names, ups, downs, totals, rises, falls))
    return Chart(columns, round(100 * top / (top + bottom), 1))


def share_chart(counts: Mapping[str, int], period: Period | None) -> Chart | None:
    """The share of each period's reviews that make a claim."""
    return _chart(period, counts, {}, as_share=True) if period else None


def aspect_chart(aspect: AspectScore, period: Period | None) -> Chart | None:
    """Reviews that praise an aspect above the line, and those that complain of it below."""
    praise, complaints = (
        {name: counts[side] for name, counts in aspect.by_period.items()} for side in (0, 1)
    )
    return _chart(period, praise, complaints, as_share=False) if period else None
