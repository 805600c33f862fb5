"""Everyday questions that were written and labelled from the reviews alone, with no sight of the code or the facets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.common import DATA, library_with, parser, places_rows, report
from placebrief.records.answers import Answer, Answers
from placebrief.text.words import squashed
from training.files import Row, read_rows

PLACES = {
    "dev": [
        ("opinrank-hotels", "ta-81249", 50),
        ("ctrip-japan-hotels-zh", "ctrip-439637", 50),
        ("yelp-restaurants", "yelp-A9xPHLcWtRgK6Mf4-ksBrw", 50),
        ("zomato-restaurants", "zomato-the-fisherman-s-wharf", 50),
        ("attractions-de", "attractions-de-40edf45e", 50),
        ("opinrank-hotels", "ta-1016628", 50),
        ("booking-515k-sample", "booking-hotel-arena", 50),
        ("yelp-restaurants", "yelp-CvmAN25laBbwZTqmlEAR1Q", 50),
        ("lleida-restaurants-es", "lleida-70d59b18", 50),
        ("ctrip-attractions-zh", "ctrip-tiantangzhai", 50),
        ("booking-515k-sample", "booking-k-k-hotel-george", 60),
        ("ctrip-japan-hotels-zh", "ctrip-686220", 60),
        ("yelp-restaurants", "yelp-AZrLjmV0A2TzOCkZ6CU-Fg", 60),
        ("zomato-restaurants", "zomato-absolute-sizzlers", 60),
        ("attractions-de", "attractions-de-e037ac2f", 60),
    ],
    "held": [
        ("opinrank-hotels", "ta-302020", 80),
        ("lara-hotels", "ta-232975", 80),
        ("airbnb-singapore", "airbnb-43337094", 80),
        ("yelp-restaurants", "yelp-9IRdWhDNo2T6vyMLwrQdMw", 80),
        ("zomato-restaurants", "zomato-pot-pourri", 80),
        ("lleida-restaurants-es", "lleida-beb4cd33", 80),
        ("anonymous-attractions-zh", "anon-A37", 80),
        ("hotels-fr", "hotels-fr-3db81f37", 80),
    ],
}
"""The labeller read the text of so many of each place's first reviews, and not their titles."""
FIELDS = ("place_id", "place_name", "review_id", "text", "rating", "rating_scale", "date")
AGREEING = {"yes": ("yes", "positive"), "no": ("no", "negative")}


def reviews_of(data: Path, half: str) -> Iterator[Row]:
    for name, place, count in PLACES[half]:
        rows = [row for row in places_rows(data, name) if row["place_id"] == place][:count]
        yield from ({field: row[field] for field in FIELDS if row.get(field) is not None} for row in rows)


def _takes_side(answers: Sequence[Answer], stance: str, review_ids: list[str]) -> bool:
    """The top answer has the stance, and at least half of its reviews bear on the question. Mixed needs both sides."""
    if not answers or 2 * len(set(answers[0].review_ids) & set(review_ids)) < answers[0].reviews:
        return False
    if stance == "mixed":
        return len({answer.stance for answer in answers} - {None}) == 2
    return answers[0].stance in AGREEING[stance]


def is_right(row: Row, found: Answers) -> bool:
    if row["kind"] == "unanswerable":
        return not found.answers
    if row["kind"] == "two":
        sides = enumerate(row["stance"])
        return all(_takes_side(found.of_part(at), stance, row["review_ids"]) for at, stance in sides)
    if row["stance"]:
        return _takes_side(found.answers, row["stance"], row["review_ids"])
    label = squashed(found.answers[0].label) if found.answers else ""
    return any(squashed(value).removesuffix("s") in label for value in row["values"])


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--half", choices=list(PLACES), default="dev", help="tune on dev only")
    options.add_argument("--library", type=Path, help="keep the built reviews here, for the next run")
    given, right, is_answered = options.parse_args(), defaultdict(list), []
    by_origin = defaultdict(list)
    with library_with(reviews_of(given.data, given.half), given.library) as library:
        for row in read_rows(DATA / f"blind-questions-{given.half}.jsonl"):
            found = library.ask(row["place_id"], row["question"])
            right[row["kind"]].append(is_right(row, found))
            if row["kind"] != "unanswerable" and "written" in row:
                by_origin[row["written"]].append(right[row["kind"]][-1])
            is_answered += [bool(found.answers)] * (row["kind"] != "unanswerable")
    silent = right.pop("unanswerable")
    every = [one for some in right.values() for one in some]
    report("The top answer has the right stance and reviews", np.mean(every), 0.8, f"of {len(every)}")
    for kind, some in right.items():
        report(f"  {kind}", np.mean(some), note=f"of {len(some)}")
    for when, some in by_origin.items():
        report(f"  written {when} reading the reviews", np.mean(some), note=f"of {len(some)}")
    report("  where an answer is given", sum(every) / sum(is_answered), note=f"of {sum(is_answered)}")
    report("An unanswerable question gets no answer", np.mean(silent), 0.85, f"of {len(silent)}")


if __name__ == "__main__":
    main()
