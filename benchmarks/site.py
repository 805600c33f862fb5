"""The website's speed as the library grows tenfold, and 32 clients at once while a build runs.

Real places are built, and then copied under new names until there are enough. Each copy has its own brief, reviews
and listing, so that no cache can stand in for them.
"""

import http.client
import json
import random
import re
import shutil
import subprocess
import sys
import time
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import accumulate, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urlsplit

import numpy as np
import sqlalchemy as sql

from benchmarks.common import by_place, parser, places_rows, write_rows
from placebrief import Library
from placebrief.analysis.moderation.visitor import card_of
from placebrief.analysis.needs.tallies import tallies_of
from placebrief.records.brief import BriefPlace
from placebrief.records.reviews import Place
from placebrief.store import briefs, listings, places, tables
from placebrief.store.database import Database
from placebrief.store.statements import chunks
from training.files import Row

SETS = ("booking-515k-sample", "yelp-restaurants", "opinrank-hotels", "ctrip-japan-hotels-zh")
REVIEW_COUNTS = (300, 100, 40, 20, 10, 5)
"""The sizes of the real places of each set. Larger places are copied less often."""
KINDS = (
    "Hotel",
    "Hotel",
    "Hotel",
    "Inn",
    "Restaurant",
    "Cafe",
    "Guest House",
    "Apartments",
    "Bar & Grill",
    "",
)
CLIENTS = 32
TOKEN = "a-token-for-the-benchmark"


def real_rows(data: Path) -> list[Row]:
    rows = []
    for name in SETS:
        largest_first = sorted(by_place(places_rows(data, name)).values(), key=len, reverse=True)
        for reviews, count in zip(largest_first, REVIEW_COUNTS, strict=False):
            rows += reviews[:count]
    return rows


def invented_places(data: Path) -> Iterator[BriefPlace]:
    """Names of the reviews' own capitalised words and Chinese characters, as often as the reviews use them."""
    rng, words, characters = random.Random(0), Counter[str](), Counter[str]()
    for row in (row for name in SETS for row in places_rows(data, name)):
        words.update(re.findall(r"(?<=[a-z] )[A-Z][a-z]{3,11}\b", row["text"] or ""))
        characters.update(re.findall(r"[\u4e00-\u9fff]", row["text"] or ""))
    pools = [
        (list(pool), list(accumulate(count**0.7 for count in pool.values()))) for pool in (words, characters)
    ]
    cities, sizes = rng.sample(sorted(words), 2000), list(accumulate(1 / rank for rank in range(1, 2001)))
    for number in range(sys.maxsize):
        if number % 10:
            own = rng.choices(pools[0][0], cum_weights=pools[0][1], k=rng.choice((1, 2, 2, 3)))
            name = " ".join([*own, rng.choice(KINDS)]).strip()
        else:
            name = "".join(rng.choices(pools[1][0], cum_weights=pools[1][1], k=4)) + "酒店"
        (city,) = rng.choices(cities, cum_weights=sizes)
        yield BriefPlace(f"copy-{number:06}", name, "", city, f"{rng.randrange(100_000):05}")


def add_copies(path: Path, originals: list[str], new: list[BriefPlace]) -> None:
    rng = random.Random(len(new))
    with closing(Database(path)) as database:
        with database.transaction() as connection:
            stored = [briefs.load(connection, place_id) for place_id in originals]
        weights = [1 / brief.review_count for brief in stored]
        for chunk in chunks(new, 5000):
            sources = rng.choices(stored, weights, k=len(chunk))
            copies = [
                replace(brief, place=replace(place, domain=brief.place.domain))
                for place, brief in zip(chunk, sources, strict=True)
            ]
            pairs = [
                {"new": place.id, "old": brief.place.id} for place, brief in zip(chunk, sources, strict=True)
            ]
            with database.writing() as connection:
                places.save(connection, [Place(p.id, p.name, p.city, p.postal_code) for p in chunk])
                connection.execute(tables.places.update().where(tables.places.c.stale).values(stale=False))
                for table in (tables.reviews, tables.aspect_ranks):
                    same = [column for column in table.c if column.name not in ("number", "place_id")]
                    rows = sql.select(sql.bindparam("new"), *same).where(
                        table.c.place_id == sql.bindparam("old")
                    )
                    connection.execute(table.insert().from_select([table.c.place_id, *same], rows), pairs)
                connection.execute(tables.briefs.insert(), list(map(briefs.row_of, copies)))
                listings.add(
                    connection,
                    [
                        (card_of(b), [aspect.name for aspect in b.aspects], tallies_of(b, None))
                        for b in copies
                    ],
                )


def unread_rows(data: Path, known: Container[str]) -> list[Row]:
    """Reviews for the build that runs meanwhile. A library that was kept already has those of the last run."""
    return [row for row in places_rows(data, "zomato-restaurants") if row["place_id"] not in known][:300]


def slip(word: str, rng: random.Random) -> str:
    at = rng.randrange(len(word) - 1)
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return rng.choice((swapped, word[:at] + word[at + 1 :], word[:at] + "e" + word[at + 1 :]))


def requests_for(place: BriefPlace, rng: random.Random) -> dict[str, str]:
    first, *rest = place.name.split()
    queries = {
        "typing": place.name[: rng.randint(1, len(place.name))],
        "name and city": f"{first} {place.city}",
        "postal code": place.postal_code,
        "a typo": " ".join([slip(first, rng), *rest, place.city]),
        "no match": f"{place.name} zzyzx",
    }
    return {
        **{f"search: {kind}": "/api/places?" + urlencode({"q": query}) for kind, query in queries.items()},
        "search: city by aspect, as a page": "/?" + urlencode({"q": place.city, "by": "service"}),
        "a place's page": f"/places/{place.id}",
    }


@contextmanager
def serving(library: Path) -> Iterator[str]:
    command = [
        sys.executable,
        "-m",
        "placebrief",
        "serve",
        "--port",
        "0",
        "--token",
        TOKEN,
        "--library",
        library,
    ]
    log = library.with_suffix(".log")  # a line for each request would bury the figures
    with (
        log.open("wb") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            if not (greeting := process.stdout.readline()):
                raise SystemExit(log.read_text(encoding="utf-8"))
            yield urlsplit(greeting.split()[-1]).netloc
        finally:
            process.terminate()


def fetch(client: http.client.HTTPConnection, path: str, body: object = None) -> tuple[int, bytes]:
    if body:
        headers = {"authorization": f"Bearer {TOKEN}", "content-type": "application/json"}
        client.request("POST", path, json.dumps(body), headers)
    else:
        client.request("GET", path)
    response = client.getresponse()
    return response.status, response.read()


def measure_times(
    addresses: dict[int, str], invented: list[BriefPlace], counts: dict[str, int], rounds: int
) -> None:
    """The two libraries take turns, so that whatever else the machine does slows both alike."""
    rng, times, found = random.Random(1), defaultdict(list), defaultdict(list)
    clients = {size: http.client.HTTPConnection(address) for size, address in addresses.items()}
    largest = max(invented[: min(clients)], key=lambda place: counts[place.id]).id
    # People look up much-reviewed places more often, and those have the slower pages.
    appeal = list(accumulate(counts[place.id] for place in invented))
    for turn in range(-20, rounds):
        for size, client in clients.items():
            place = invented[bisect(appeal, rng.randrange(appeal[size - 1]))]
            paths = requests_for(place, rng) | {"the largest place's page": f"/places/{largest}"}
            for kind, path in paths.items():
                began = time.perf_counter()
                status, body = fetch(client, path)
                if status != 200:
                    raise SystemExit(f"{path}: {status}")
                for name in (kind, "search: all") if "search" in kind else (kind,):
                    times[name, size] += [1000 * (time.perf_counter() - began)] * (turn >= 0)
                found[kind, size].append(place.id.encode() in body)
    small, large = addresses
    print(f"{'95th percentile, ms':<36}{small:>9,}{large:>9,}   ratio   median  has the place")
    for kind in sorted({kind for kind, _ in times}):
        before, after = (np.percentile(times[kind, size], 95) for size in addresses)
        share = f"{np.mean(found[kind, large]):.0%}" if "search" in kind and found[kind, large] else ""
        median = np.median(times[kind, large])
        print(f"{kind:<36}{before:9.1f}{after:9.1f}{after / before:8.2f}{median:9.1f}{share:>9}", flush=True)


def measure_crowd(address: str, library: Path, invented: list[BriefPlace], more: Path) -> None:
    command = [sys.executable, "-m", "placebrief", "build", more, "--workers", "1", "--library", library]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as build:

        def visit(seed: int) -> Counter[str]:
            rng, client, statuses = (
                random.Random(seed),
                http.client.HTTPConnection(address),
                Counter[str](),
            )
            while build.poll() is None:
                place = rng.choice(invented)
                statuses.update(
                    f"reads {fetch(client, path)[0]}" for path in requests_for(place, rng).values()
                )
                for point in json.loads(fetch(client, f"/api/places/{place.id}")[1])["pros"][:1]:
                    choice = {"place": place.id, "section": "pros", "label": point["label"], "action": "hide"}
                    statuses[f"decisions {fetch(client, '/api/moderation/points', choice)[0]}"] += 1
            return statuses

        with ThreadPoolExecutor(CLIENTS) as pool:
            statuses = sum(pool.map(visit, range(CLIENTS)), Counter[str]())
    print(
        f"{CLIENTS} clients during a build, by status: {dict(statuses)}. The build's exit status: {build.returncode}"
    )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--places", type=int, default=100_000)
    options.add_argument("--rounds", type=int, default=500, help="requests of each kind to each library")
    options.add_argument("--keep", type=Path, help="a folder in which to keep the libraries for the next run")
    given = options.parse_args()
    invented = list(islice(invented_places(given.data), given.places))
    with ExitStack() as stack:
        folder = given.keep or Path(stack.enter_context(TemporaryDirectory()))
        folder.mkdir(exist_ok=True)
        (few, small), (_, large) = (
            sizes := {n: folder / f"{n}.db" for n in (given.places // 10, given.places)}
        ).items()
        if not large.exists():
            with Library(small) as library:
                library.build(write_rows(real_rows(given.data), folder / "real.jsonl"), workers=None)
                originals = [place.id for place in library.places()]
            add_copies(small, originals, invented[:few])
            shutil.copy(small, large)
            add_copies(large, originals, invented[few:])
        with closing(Database(large)) as database, database.transaction() as connection:
            counts = dict(
                connection.execute(sql.select(*tables.listings.c["place_id", "review_count"])).all()
            )
        print(
            f"{given.places:,} places, {sum(counts.values()):,} reviews, {large.stat().st_size / 1e9:.1f} GB",
            flush=True,
        )
        addresses = {size: stack.enter_context(serving(path)) for size, path in sizes.items()}
        measure_times(addresses, invented, counts, given.rounds)
        more = write_rows(unread_rows(given.data, counts), folder / "more.jsonl")
        measure_crowd(addresses[given.places], large, invented, more)


if __name__ == "__main__":
    main()
