"""Briefs and clause tables as bytes. Their layout is part of the library's format.

A brief's spans and review ids are most of it. They are kept apart from the rest, its outline, as columns of small
numbers, so that they take little room and need not be decoded where they are not wanted.
"""

import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from operator import add, attrgetter, sub
from typing import Any

import msgspec

from placebrief.records.brief import POINT_SECTIONS, Brief, ClaimCount, Keyword, Point, Span
from placebrief.records.clause_table import ClauseTable

Item = Point | ClaimCount | Keyword
Keeps = Callable[[Item], bool]
_SECTIONS = (*POINT_SECTIONS, "claims", "keywords")
_parts_of = attrgetter("review_id", "field", "start", "end")


def _packed(**columns: object) -> bytes:
    """Each column is compressed alone, since each has a code of its own."""

    def smallest(data: bytes) -> bytes:
        packers = (
            zlib.compressobj(wbits=-15, strategy=way) for way in (zlib.Z_FILTERED, zlib.Z_HUFFMAN_ONLY)
        )
        return min((packer.compress(data) + packer.flush() for packer in packers), key=len)

    packed = msgspec.msgpack.encode(
        {name: smallest(msgspec.msgpack.encode(one)) for name, one in columns.items()}
    )
    return packed + zlib.crc32(packed).to_bytes(4)


class _Columns:
    def __init__(self, data: bytes) -> None:
        if zlib.crc32(data[:-4]).to_bytes(4) != data[-4:]:
            raise ValueError("wrong checksum")
        self._packed = msgspec.msgpack.decode(data[:-4], type=dict[str, bytes])

    def __getitem__(self, name: str) -> Any:
        return msgspec.msgpack.decode(zlib.decompress(self._packed[name], -15))


def _steps(numbers: Sequence[int]) -> list[int]:
    return list(map(sub, numbers, chain([0], numbers)))


def _sums(steps: Iterable[int]) -> list[int]:
    return list(accumulate(steps))


def _span_columns(reviews: Sequence[int], fields: object, starts: Sequence[int], ends: Sequence[int]) -> Any:
    gaps, lengths = list(map(sub, starts, chain([0], ends))), list(map(sub, ends, starts))
    return {"reviews": _steps(reviews), "fields": fields, "gaps": gaps, "lengths": lengths}


def _spans_in(columns: _Columns) -> tuple[list[int], Any, list[int], list[int]]:
    lengths = columns["lengths"]
    ends = _sums(map(add, columns["gaps"], lengths))
    return _sums(columns["reviews"]), columns["fields"], list(map(sub, ends, lengths)), ends


def _items(brief: Brief) -> list[Item]:
    return [item for section in _SECTIONS for item in getattr(brief, section)]


def _id_lists(item: Item) -> list[list[str]]:
    return [item.review_ids, *(detail.review_ids for detail in getattr(item, "details", ()))]


def _bare(item: Item) -> Item:
    if not isinstance(item, Point):
        return replace(item, review_ids=[])
    details = [replace(detail, review_ids=[]) for detail in item.details]
    return replace(item, review_ids=[], spans=[], details=details)


def pack_brief(brief: Brief) -> tuple[bytes, bytes | None]:
    """Its outline, and its evidence if it has any. Alerts stay whole in the outline, since every gate needs them."""
    items = _items(brief)
    bare: dict[str, Any] = {section: list(map(_bare, getattr(brief, section))) for section in _SECTIONS}
    outline = zlib.compress(msgspec.json.encode(replace(brief, **bare)), 9)
    if not items:
        return outline, None
    span_lists = [list(map(_parts_of, getattr(item, "spans", ()))) for item in items]
    spans = {span: at for at, span in enumerate(sorted(set(chain(*span_lists))))}
    keys, fields, starts, ends = zip(*spans, strict=True) if spans else ((),) * 4
    named = set(keys).union(*(some for item in items for some in _id_lists(item)))
    ids = {key: at for at, key in enumerate(sorted(named))}
    return outline, _packed(
        ids=list(ids),
        id_lists=[[[ids[key] for key in some] for some in _id_lists(item)] for item in items],
        span_lists=[_steps([spans[span] for span in some]) for some in span_lists],
        **_span_columns([ids[key] for key in keys], fields, starts, ends),
    )


def _spans(
    columns: _Columns, ids: Sequence[str], wanted: set[int] | None
) -> Sequence[Span] | dict[int, Span]:
    """By position: every span, or only these."""
    if wanted == set():
        return []
    parts: Iterable[Any] = _spans_in(columns)
    reviews, *rest = parts if wanted is None else (map(part.__getitem__, wanted) for part in parts)
    spans = map(Span, map(ids.__getitem__, reviews), *rest)
    return list(spans) if wanted is None else dict(zip(wanted, spans, strict=True))


def _fill(columns: _Columns, items: dict[int, Item]) -> None:
    ids, id_lists, span_lists = columns["ids"], columns["id_lists"], columns["span_lists"]
    numbers = {at: _sums(span_lists[at]) for at in items}
    spans = _spans(columns, ids, None if len(items) == len(span_lists) else set().union(*numbers.values()))
    for at, item in items.items():
        for empty, some in zip(_id_lists(item), id_lists[at], strict=True):
            empty += map(ids.__getitem__, some)
        if isinstance(item, Point):
            item.spans.extend(map(spans.__getitem__, numbers[at]))


def unpack_brief(outline: bytes, evidence: bytes | None, keeps: Keeps | None = None) -> Brief:
    """With `keeps`, it has only those pros, cons, claims and keywords, and no summary, tips or topics."""
    brief = msgspec.json.decode(zlib.decompress(outline), type=Brief)
    positions = {id(item): at for at, item in enumerate(_items(brief))}
    if keeps:
        kept: dict[str, Any] = {
            section: list(filter(keeps, getattr(brief, section)))
            for section in ("pros", "cons", "claims", "keywords")
        }
        brief = replace(brief, summary=[], good_to_know=[], topics=[], **kept)
    # A brief of release 0.1.0 is whole in its outline.
    if evidence and (items := _items(brief)):
        _fill(_Columns(evidence), {positions[id(item)]: item for item in items})
    return brief


def _term_bases(starts: Sequence[int], term_clauses: Iterable[int]) -> Iterator[int]:
    return map(starts.__getitem__, term_clauses)


def pack_clauses(table: ClauseTable) -> bytes:
    return _packed(
        ids=table.review_ids,
        dates=table.dates,
        **_span_columns(table.reviews, table.fields, table.starts, table.ends),
        claims={claim: _steps(clauses) for claim, clauses in table.claims.items()},
        judgements={
            aspect: {side: _steps(clauses) for side, clauses in sides.items()}
            for aspect, sides in table.judgements.items()
        },
        polarities=table.polarities,
        scores=array("b", table.scores).tobytes(),
        roles=table.roles,
        term_clauses=_steps(table.term_clauses),
        term_starts=list(map(sub, table.term_starts, _term_bases(table.starts, table.term_clauses))),
        term_lengths=list(map(sub, table.term_ends, table.term_starts)),
    )


def unpack_dates(data: bytes) -> dict[str, str | None]:
    columns = _Columns(data)
    return dict(zip(columns["ids"], columns["dates"], strict=True))


def unpack_clauses(data: bytes, *, with_terms: bool = True) -> ClauseTable:
    """Without `with_terms`, it has no polarities, scores or roles either."""
    columns = _Columns(data)
    table = ClauseTable(
        columns["ids"],
        columns["dates"],
        *_spans_in(columns),
        {claim: _sums(steps) for claim, steps in columns["claims"].items()},
        {
            aspect: {side: _sums(steps) for side, steps in sides.items()}
            for aspect, sides in columns["judgements"].items()
        },
    )
    if not with_terms:
        return table
    clauses = _sums(columns["term_clauses"])
    starts = list(map(add, columns["term_starts"], _term_bases(table.starts, clauses)))
    return replace(
        table,
        polarities=columns["polarities"],
        scores=array("b", columns["scores"]).tolist(),
        roles=columns["roles"],
        term_clauses=clauses,
        term_starts=starts,
        term_ends=list(map(add, starts, columns["term_lengths"])),
    )
