"""Commands, pages, API routes and methods, by processor time, at one size and at ten times that. The worst first.

The libraries are one large place with two rivals, a market of places with 100 reviews each, and a long list of places.
"""

import json
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import placebrief
from benchmarks.common import parser
from benchmarks.interfaces import jobs, libraries

RELEASE = "1906d39"
GROWTH = 10
SIZES = {"place": 10_000, "market": 420, "list": 20_000}
COMPILED = TemporaryDirectory()
OWN = Path(placebrief.__file__).parents[1]


def run(source: Path, *arguments: object) -> str:
    environment = os.environ | {"PYTHONPATH": str(source), "OMP_NUM_THREADS": "1"}
    # Modules stay compiled, as in an install.
    environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": COMPILED.name}
    # With -P, the script's folder cannot hide a module.
    command = [sys.executable, "-P", *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def released_source(folder: Path) -> Path:
    subprocess.run(["git", "archive", "--output", folder / "release.tar", RELEASE, "src"], check=True)
    shutil.unpack_archive(folder / "release.tar", folder, filter="data")
    return folder / "src"


def timed(source: Path, kind: str, size: int, path: Path, pool: list[libraries.Read]) -> dict[str, Any]:
    if not path.exists():
        places = {"place": {"large": size, "p0": 100, "p1": 100}, "list": {"p0": 3}}
        build = partial(run, source, "-m", "placebrief", "build", "--workers", 1, "--library", path)
        libraries.fill(path, pool, places.get(kind) or {f"p{n}": 100 for n in range(size)}, build)
        if kind == "list":
            libraries.copy_only_place(path, size)
    wanted = [job.lstrip("* ") for job in jobs.JOBS[kind] if source == OWN or job.startswith("*")]
    with TemporaryDirectory() as folder:  # some jobs change the library
        return json.loads(run(source, jobs.__file__, shutil.copy(path, folder), *wanted))


def main() -> None:
    options = parser(__doc__, SIZES)
    options.add_argument(
        "--other", type=Path, help="another version's src folder. By default release 0.1.0's."
    )
    options.add_argument("--keep", type=Path, help="a folder in which to keep the libraries for the next run")
    options.add_argument("--scale", type=float, default=1, help=f"times these sizes: {SIZES}")
    given, rows = options.parse_args(), []
    with TemporaryDirectory() as scratch:
        folder, other = given.keep or Path(scratch), given.other or released_source(Path(scratch))
        folder.mkdir(exist_ok=True)
        pool = libraries.originals(given.data, folder / "originals")
        for kind in given.only:
            size = round(SIZES[kind] * given.scale)
            small, large, theirs = (
                timed(source, kind, count, folder / f"{name}-{kind}-{count}.db", pool)
                for name, source, count in (
                    ("own", OWN, size // GROWTH),
                    ("own", OWN, size),
                    ("other", other, size),
                )
            )
            rows += (
                (seconds, small["seconds"][job], theirs["seconds"].get(job), f"{kind}: {job}")
                for job, seconds in large["seconds"].items()
            )
            if large["site"]:
                print(f"The site takes {large['site'] / 1e6:.1f} MB, against {theirs['site'] / 1e6:.1f} MB.")
    print(f"{'ms, small':>10}{'large':>8}{'growth':>8}{'other':>8}{'faster':>8}")
    # Whatever grows faster than its input comes first, and then the slowest.
    for seconds, before, others, job in sorted(rows, key=lambda row: (row[0] <= GROWTH * row[1], -row[0])):
        against = f"{1000 * others:8.0f}{others / seconds:8.1f}" if others else " " * 16
        print(f"{1000 * before:10.0f}{1000 * seconds:8.0f}{seconds / before:8.1f}{against}  {job}")


if __name__ == "__main__":
    main()
