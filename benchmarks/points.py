"""Whether briefs have a place's main points, and whether their reviews say what the labels say.

Both are measured against model-labelled files in data/. The main points were listed from the reviews alone.
"""

import json
from collections import Counter
from pathlib import Path
from random import Random

from benchmarks.common import DATA, briefs_of, parser, places_rows, report
from placebrief import Brief, Point
from placebrief.models.reader import shared_reader
from training.files import Row, read_rows

PAIRS = 200
LABEL_LIKENESS = 0.45
OVERLAP = 0.5


def listed_places(split: str) -> list[Row]:
    return [place for place in read_rows(DATA / "main-points.jsonl") if place["split"] == split]


def their_reviews(data: Path, places: list[Row]) -> list[Row]:
    wanted = {(place["place_id"], review_id) for place in places for review_id in place["review_ids"]}
    rows = (row for name in sorted({place["set"] for place in places}) for row in places_rows(data, name))
    return [row for row in rows if (row["place_id"], row["review_id"]) in wanted]


def matches(label: str, reviews: set[str], points: list[Point]) -> list[Point]:
    """The points whose label or quote is like the listed label, and half of whose reviews are listed for it."""
    reader = shared_reader()
    return [
        point
        for point in points
        if len(reviews.intersection(point.review_ids)) >= OVERLAP * point.reviews
        and (reader.embed([point.label, point.quote.text]) @ reader.embed([label])[0]).max() >= LABEL_LIKENESS
    ]


def coverage(places: list[Row], briefs: dict[str, Brief]) -> None:
    counts: Counter[str] = Counter()
    for place in places:
        brief = briefs[place["place_id"]]
        for side, label, numbers in place["points"]:
            reviews = {place["review_ids"][number] for number in numbers}
            counts["listed"] += 1
            if found := matches(label, reviews, brief.pros if side == "+" else brief.cons):
                best = max(len(reviews.intersection(point.review_ids)) for point in found)
                anywhere = len(reviews & {review for point in found for review in point.review_ids})
                counts.update(found=1, reviews=len(reviews), best=best, anywhere=anywhere)
    report(
        "Main points in the top eight", counts["found"] / counts["listed"], 0.8, f"{counts['listed']} listed"
    )
    report("  their reviews counted by the best matching point", counts["best"] / counts["reviews"], 0.7)
    report("  their reviews counted by any matching point", counts["anywhere"] / counts["reviews"])


def faithfulness(briefs: dict[str, Brief], rows: list[Row], sheet: Path | None) -> None:
    """A point is drawn, then one of its reviews. Pairs with no stored verdict can be written out to be judged."""
    points = [
        (side, point)
        for brief in briefs.values()
        for side, some in (("+", brief.pros), ("-", brief.cons))
        for point in some
    ]
    random, pairs = Random(0), {}
    while len(pairs) < PAIRS:
        side, point = random.choice(points)
        pairs[point.label, random.choice(point.review_ids)] = side
    verdicts = {
        (row["label"], row["review_id"]): row["says"] for row in read_rows(DATA / "pair-verdicts.jsonl")
    }
    judged = [verdicts[pair] for pair in pairs if pair in verdicts]
    report(
        "Reviews that say what their point's label says",
        sum(judged) / max(len(judged), 1),
        0.9,
        f"{len(judged)} of {PAIRS} pairs judged",
    )
    if sheet:
        texts = {row["review_id"]: " | ".join(filter(None, (row.get("title"), row["text"]))) for row in rows}
        lines = [
            json.dumps(
                {"side": side, "label": label, "review_id": review, "text": texts[review]}, ensure_ascii=False
            )
            + "\n"
            for (label, review), side in pairs.items()
            if (label, review) not in verdicts
        ]
        sheet.write_text("".join(lines), encoding="utf-8")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--split", choices=["tuning", "final"], default="final")
    options.add_argument("--sheet", type=Path, help="write the pairs that have no verdict here")
    given = options.parse_args()
    places = listed_places(given.split)
    rows = their_reviews(given.data, places)
    briefs = briefs_of(rows)
    coverage(places, briefs)
    faithfulness(briefs, rows, given.sheet)


if __name__ == "__main__":
    main()
