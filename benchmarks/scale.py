"""Whole builds, as the command runs them: memory as the input grows, and speed as workers are added.

`--only ray` starts Ray on this machine, so run it in a network namespace that has only loopback.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import parser, places_rows, report, write_rows
from benchmarks.costs import measured, stored_beyond_text
from placebrief import Library
from training.files import Row


def every_nth_place(rows: list[Row], step: int) -> list[Row]:
    kept = set(sorted({row["place_id"] for row in rows})[::step])
    return [row for row in rows if row["place_id"] in kept]


def memory(rows: list[Row], folder: Path) -> None:
    runs = []
    for name, some in (("tenth", every_nth_place(rows, 10)), ("all", rows)):
        library = folder / f"{name}.db"
        runs.append(
            run := measured(
                "build", write_rows(some, folder / "in.jsonl"), "--workers", 2, "--library", library
            )
        )
        report(
            f"{len(some):,} reviews: peak GB",
            run.peak / 1e9,
            note=f"{1000 * run.core_seconds / len(some):.1f} core-ms a review",
        )
    report("Peak memory of all, over that of a tenth (at most 1.3)", runs[1].peak / runs[0].peak)
    report("KB stored for a review, beyond its text (under 3)", stored_beyond_text(library) / 1000)


def workers(rows: list[Row], folder: Path, ways: dict[str, list[object]]) -> dict[str, float]:
    source, seconds, briefs = write_rows(rows, folder / "in.jsonl"), {}, []
    for name, options in ways.items():
        seconds[name] = measured("build", source, *options, "--library", folder / f"{name}.db").seconds
        report(f"{len(rows):,} reviews, {name}: seconds", seconds[name])
        with Library(folder / f"{name}.db") as library:
            briefs.append(list(library.briefs()))
    assert all(one == briefs[0] for one in briefs)
    return seconds


def main() -> None:
    options = parser(__doc__)
    options.add_argument(
        "--only", choices=["memory", "pool", "ray", "speed"], required=True, help="speed is pool and ray"
    )
    options.add_argument(
        "--step", type=int, help="use one place in this many: by default 10, and all for memory"
    )
    given = options.parse_args()
    rows = places_rows(given.data, "opinrank-hotels")
    with TemporaryDirectory() as folder:
        if given.only == "memory":
            memory(every_nth_place(rows, given.step or 1), Path(folder))
            return
        ways: dict[str, list[object]] = {"two": ["--workers", 2]}
        ways |= {"one": ["--workers", 1]} if given.only != "ray" else {}
        ways |= {"ray": ["--ray", "local"]} if given.only != "pool" else {}
        seconds = workers(every_nth_place(rows, given.step or 10), Path(folder), ways)
    if "one" in seconds:
        report("Two workers, over one", seconds["one"] / seconds["two"], 1.8)
    if "ray" in seconds:
        report("Ray on the same cores, over the pool", seconds["two"] / seconds["ray"], 0.8)


if __name__ == "__main__":
    main()
