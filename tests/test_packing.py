from dataclasses import replace

import pytest

from placebrief.records.brief import Brief, BriefPlace, ClaimCount, Detail, Keyword, Point, Quote, Span
from placebrief.records.clause_table import ClauseTable
from placebrief.store import packing


def point(claim, *spans):
    ids = list(dict.fromkeys(span.review_id for span in spans))
    quote, details = Quote("b", "text", 0, 4, "Tiny"), [Detail("desk", 1, ids[-1:], None)]
    return Point(
        claim, None, len(ids), ids, quote, 0.5, None, None, {}, list(spans), claim=claim, details=details
    )


SMALL = point(
    "room.size-", Span("b", "text", 300, 65_000), Span("雾:1", "title", 0, 9), Span("b", "text", 0, 4)
)
BRIEF = Brief(
    BriefPlace("inn", "Inn", "hotel", None, None),
    *(3, None, 0.0),
    pros=[point("staff.manner+", Span("b", "text", 0, 4))],
    cons=[SMALL],
    claims=[ClaimCount("room.size-", "Small rooms", 2, ["雾:1", "b"], None)],
    keywords=[Keyword("ferry", 2, 0.0, ["c", "b"])],
)
TABLE = ClauseTable(
    review_ids=["a", "b"],
    dates=["2026-01", None],
    reviews=[0, 0, 0, 1],
    fields=[0, 1, 1, 1],
    starts=[0, 4, 30, 0],
    ends=[9, 20, 41, 12],
    claims={"room.size-": [1, 3]},
    judgements={"room": {"positive": [], "negative": [1, 3]}},
    polarities=[0, -1, 1, -1],
    scores=[0, -127, 127, -40],
    roles=[3, 0, 1, 0],
    term_clauses=[1, 1, 3],
    term_starts=[2, 12, 4],
    term_ends=[8, 16, 8],
)


def test_a_brief_and_a_table_come_back_as_they_were_packed():
    assert packing.unpack_brief(*packing.pack_brief(BRIEF)) == BRIEF
    assert packing.unpack_clauses(packing.pack_clauses(TABLE)) == TABLE


def test_a_part_of_a_brief_has_its_own_evidence():
    part = packing.unpack_brief(
        *packing.pack_brief(BRIEF), lambda item: getattr(item, "claim", "") == "room.size-"
    )
    assert part == replace(BRIEF, pros=[], keywords=[])


def test_a_changed_byte_is_noticed():
    data = bytearray(packing.pack_clauses(TABLE))
    data[-6] ^= 1
    with pytest.raises(ValueError, match="checksum"):
        packing.unpack_clauses(bytes(data))


def test_a_span_finds_every_clause_that_it_touches_and_no_other():
    spans = [Span("a", "text", 19, 31), Span("a", "title", 9, 12), Span("gone", "text", 0, 5)]
    assert dict(TABLE.overlapping([("small", spans)])) == {"small": {1, 2}}
