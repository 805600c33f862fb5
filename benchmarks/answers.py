"""Whether questions get the right answers, judged by the model-labelled verdicts in data/."""

import json
from collections.abc import Iterable
from pathlib import Path
from time import process_time

import numpy as np

from benchmarks.common import DATA, library_with, parser, places_rows, report
from placebrief import Library
from training.files import Row, read_rows

ORDER = "What should I order?"
OTHER_REVIEWS = 500


def reviews_asked_of(data: Path, questions: list[Row]) -> Iterable[Row]:
    yield from places_rows(data, "yelp-restaurants")
    for name, place in dict.fromkeys((row["set"], row["place"]) for row in questions):
        rows = places_rows(data, name) if name != "yelp-restaurants" else []
        yield from [row for row in rows if place in (row["place_name"], row["place_id"])][:OTHER_REVIEWS]


def dishes(library: Library, names: list[str], unjudged: list[Row]) -> None:
    verdicts = {
        (row["place"], tuple(row["top"])): row["right"] for row in read_rows(DATA / "dish-verdicts.jsonl")
    }
    right, counts = [], []
    for name in names:
        answers = library.ask(name, ORDER).answers
        counts.append(len(answers))
        top = tuple(answer.label for answer in answers[:10])
        if (name, top) in verdicts:
            right += verdicts[name, top]
        else:
            unjudged.append({"place": name, "top": top})
    report(
        "Top ten answers that are real, distinct things to order",
        np.mean(right or 0),
        0.9,
        f"{len(right)} judged",
    )
    report("  the fewest answers of a restaurant", min(counts), 20)


def varied(library: Library, questions: list[Row], unjudged: list[Row]) -> None:
    verdicts = {
        (row["place"], row["question"], row["answer"]): row["right"]
        for row in read_rows(DATA / "answer-verdicts.jsonl")
    }
    right, silent, seconds = [], [], []
    for row in questions:
        start = process_time()
        answers = library.ask(row["place"], row["question"]).answers
        seconds.append(process_time() - start)
        if not row["answerable"]:
            silent.append(not answers)
        elif not answers:
            right.append(False)
        elif (key := (row["place"], row["question"], answers[0].label)) in verdicts:
            right.append(verdicts[key])
        else:
            unjudged.append({name: row[name] for name in ("set", "place", "question")} | {"answer": key[2]})
    report("The top answer is right", np.mean(right or 0), 0.8, f"{len(right)} judged")
    report("An unanswerable question gets no answer", np.mean(silent), 0.9, f"of {len(silent)}")
    report("Seconds a question, at the median", float(np.median(seconds)))


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--library", type=Path, help="keep the built reviews here, for the next run")
    options.add_argument("--sheet", type=Path, help="write the answers that have no verdict here")
    given = options.parse_args()
    questions, unjudged = read_rows(DATA / "questions.jsonl"), list[Row]()
    with library_with(reviews_asked_of(given.data, questions), given.library) as library:
        restaurants = sorted({row["place_name"] for row in places_rows(given.data, "yelp-restaurants")})
        dishes(library, restaurants, unjudged)
        varied(library, questions, unjudged)
    if given.sheet:
        given.sheet.write_text(
            "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in unjudged), "utf-8"
        )


if __name__ == "__main__":
    main()
