"""Measure placebrief beside the alternatives, in an environment that this command makes for them.

It needs only the standard library, so it runs from a bare clone.
"""

import argparse
import os
import subprocess
import sys
import venv
from pathlib import Path

JOBS = ("themes", "summaries", "sentiment", "boundaries", "keywords", "duplicates")
ROOT = Path(__file__).parents[2]
REQUIREMENTS = Path(__file__).with_name("requirements.txt")
TORCH = "torch==2.13.0"


def environment(folder: Path) -> Path:
    """The Python of an environment that holds the alternatives and this clone's placebrief."""
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    installed = folder / REQUIREMENTS.name
    if not installed.exists() or installed.read_bytes() != REQUIREMENTS.read_bytes():
        print(f"Installing the alternatives into {folder}", file=sys.stderr)
        venv.create(folder, with_pip=True)
        for packages in ([TORCH], ["--requirement", REQUIREMENTS, "--editable", ROOT]):
            subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        installed.write_bytes(REQUIREMENTS.read_bytes())
    return python


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument(
        "--data", type=Path, required=True, help="the folder with absa/, places/ and the rest"
    )
    options.add_argument("--only", choices=JOBS, nargs="+", default=JOBS)
    options.add_argument("--environment", type=Path, default=ROOT / "runs" / "peers")
    given = options.parse_args()
    python, failed = environment(given.environment.absolute()), []
    for job in given.only:
        print(f"\n== {job}", flush=True)
        command = [python, "-m", f"benchmarks.peers.{job}", "--data", given.data.absolute()]
        failed += [job] * bool(subprocess.run(command, cwd=ROOT).returncode)
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
