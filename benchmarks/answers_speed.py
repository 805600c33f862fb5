"""Time a question at one very large place, made of many places' reviews."""

from pathlib import Path
from statistics import median
from time import process_time

from benchmarks.common import library_with, parser, places_rows, report

QUESTIONS = {
    "One claim": "Are the rooms small?",
    "A family of claims": "Will I get a good night's sleep?",
    "Whether a facility is there": "Is there a gym?",
    "A named thing, searched for": "Is there a kettle?",
    "A named thing that is no common amenity": "Is there a piano?",
    "No facet fits, searched for by meaning": "Is it true that the place is haunted?",
    "A value": "How much is parking?",
    "An open question": "Which room should I ask for?",
    "A recommendation": "What should I see nearby?",
}
SETS = ("booking-london", "booking-515k-sample", "airbnb-singapore")
RUNS = 3


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--reviews", type=int, default=10_000)
    options.add_argument("--library", type=Path, help="keep the built reviews here, for the next run")
    given = options.parse_args()
    rows = [row for name in SETS for row in places_rows(given.data, name)][: given.reviews]
    as_one = (
        row | {"place_id": "one", "place_name": "One", "review_id": str(at)} for at, row in enumerate(rows)
    )
    with library_with(as_one, given.library) as library:
        for name, question in QUESTIONS.items():
            for asker, ask in (("owner", library.ask), ("visitor", library.view().ask)):
                seconds = []
                for _ in range(RUNS):
                    start = process_time()
                    found = ask("one", question)
                    seconds.append(process_time() - start)
                report(f"{name}, seconds for the {asker}", median(seconds), note=found.conclusion)


if __name__ == "__main__":
    main()
