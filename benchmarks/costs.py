"""What a call or a whole command costs."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import psutil

T = TypeVar("T")


def timed(work: Callable[..., T], *arguments: object) -> tuple[T, float]:
    began = time.perf_counter()
    return work(*arguments), time.perf_counter() - began


@dataclass
class Run:
    seconds: float
    core_seconds: float
    peak: int
    """The most memory that all its processes held at once, with shared pages counted once."""
    largest: int
    """The most that any one of them held."""


def measured(*arguments: object, module: str = "placebrief") -> Run:
    """A command, from its start to its exit."""
    start, spent, peak, largest = time.perf_counter(), {}, 0, 0
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as parent:
        while True:
            held = 0
            for process in (parent, *parent.children(recursive=True)):
                with suppress(psutil.Error):
                    memory = process.memory_full_info()
                    held, largest = held + memory.pss, max(largest, memory.rss)
                    spent[process.pid] = sum(process.cpu_times()[:2])
            peak = max(peak, held)
            with suppress(psutil.TimeoutExpired):
                if parent.wait(0.5):
                    raise SystemExit(f"Failed: {' '.join(command)}")
                return Run(time.perf_counter() - start, sum(spent.values()), peak, largest)
