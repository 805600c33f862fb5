"""Points, after their moderators. A point has no id, so a ruling must recognise it in each new brief."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from placebrief.brief import POINT_SECTIONS, Brief, Point, Span
from placebrief.moderation.rulings import Docket, Grounds, Ruling
from placebrief.records import digest_of
from placebrief.spans import Spans
from placebrief.words import folded

MIN_LIKENESS = 0.5


def _label_key(label: str) -> str:
    return digest_of(folded(label) or label).hex()


def _by_content(spans: Iterable[Span], reviews: Mapping[str, str]) -> list[Span]:
    return [Span(reviews[s.review_id], s.field, s.start, s.end) for s in spans if s.review_id in reviews]


def grounds_of(point: Point, reviews: Mapping[str, str]) -> Grounds:
    return Grounds(_label_key(point.label), point.share, _by_content(point.spans, reviews))


def _recognised(grounds: Grounds, points: Sequence[Point], reviews: Mapping[str, str]) -> Point | None:
    """The point with the same label, or else the one that rests on the same words."""
    if same := next((point for point in points if _label_key(point.label) == grounds.label_key), None):
        return same
    present = set(reviews.values())
    count = len({span.review_id for span in grounds.spans} & present)
    if not count:
        return None
    known = Spans(grounds.spans)

    def likeness(point: Point) -> float:
        shared = {span.review_id for span in _by_content(point.spans, reviews) if known.overlap(span)}
        # New reviews make a point larger. One that has swallowed a small point is larger by share too.
        size = max(count / point.reviews, grounds.share / max(point.share, 1e-4))
        return len(shared) / count * min(size, 1)

    best = max(points, key=likeness, default=None)
    return best if best and likeness(best) >= MIN_LIKENESS else None


def _point_of(ruling: Ruling, brief: Brief, docket: Docket) -> Point | None:
    return _recognised(ruling.grounds, getattr(brief, ruling.topic or ""), docket.reviews)


def new_labels(brief: Brief, docket: Docket) -> dict[tuple[str | None, str], str | None]:
    """By section and label, what a moderator has called a point, or None if it is hidden."""
    labels: dict[tuple[str | None, str], str | None] = {}
    for ruling in sorted(docket.on("point"), key=lambda ruling: ruling.action == "hide"):
        if point := _point_of(ruling, brief, docket):
            labels[ruling.topic, point.label] = ruling.value
    return labels


def hidden_words(brief: Brief, docket: Docket) -> Spans:
    """The clauses of hidden points. A topic only names a subject, so hiding one hides no opinion."""
    hidden = [key for key, label in new_labels(brief, docket).items() if label is None and key[0] != "topics"]
    return Spans(
        span
        for section, label in hidden
        for point in getattr(brief, section or "")
        if point.label == label
        for span in point.spans
    )


def narrowed(docket: Docket, whole: Brief, review_ids: Iterable[str]) -> Docket:
    """The docket for a brief of some reviews, which may all be newer than a ruling and have other labels."""
    renewed = [
        replace(ruling, grounds=grounds_of(point, docket.reviews))
        for ruling in docket.on("point")
        if (point := _point_of(ruling, whole, docket))
    ]
    return replace(
        docket,
        rulings=sorted([*docket.rulings, *renewed], key=lambda ruling: ruling.number),
        reviews={key: docket.reviews[key] for key in review_ids if key in docket.reviews},
    )


def with_point_rulings(brief: Brief, docket: Docket) -> Brief:
    if not (labels := new_labels(brief, docket)):
        return brief

    def label_of(section: str, label: str) -> str | None:
        return labels.get((section, label), label)

    def ruled(section: str) -> list[Point]:
        points = []
        for point in getattr(brief, section):
            if other := point.disputed_by:
                theirs = label_of("pros" if section == "cons" else "cons", other.label)
                other = replace(other, label=theirs) if theirs else None
            if label := label_of(section, point.label):
                points.append(replace(point, label=label, disputed_by=other, relabelled=label != point.label))
        return points

    pros, cons, good_to_know, topics = map(ruled, POINT_SECTIONS)
    hidden = hidden_words(brief, docket)
    return replace(
        brief,
        pros=pros,
        cons=cons,
        good_to_know=good_to_know,
        topics=topics,
        summary=[quote for quote in brief.summary if not hidden.overlap(quote)],
        fix_first=[
            replace(item, label=label) for item in brief.fix_first if (label := label_of("cons", item.label))
        ],
    )
