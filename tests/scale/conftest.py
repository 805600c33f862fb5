import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def exported():
    return lambda library: [json.dumps(brief.to_dict()) for brief in library.briefs()]


@pytest.fixture(scope="session")
def wait_for():
    def wait_for(condition):
        for _ in range(6000):
            if found := condition():
                return found
            time.sleep(0.02)
        pytest.fail("it never happened")

    return wait_for


@pytest.fixture
def faults(tmp_path):
    """The environment in which sitecustomize.py takes effect. It leaves its notes in the test's folder."""
    paths = filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")])
    return os.environ | {"FAULTS": str(tmp_path), "PYTHONPATH": os.pathsep.join(paths)}


@pytest.fixture
def start(faults, library):
    """Start `placebrief build` on the test's library, in a process group of its own."""
    started = []

    def start(*arguments, **options):
        command = [
            sys.executable,
            "-m",
            "placebrief",
            "build",
            *map(str, arguments),
            "--library",
            library.location,
        ]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, env=faults, start_new_session=True, **pipes, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
