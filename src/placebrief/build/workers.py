"""Running a function over many items, in this process or in a pool of them."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Self, TypeVar

import psutil

from placebrief.errors import PlacebriefError

Item = TypeVar("Item")
Result = TypeVar("Result")

MEMORY_PER_WORKER = 1 << 30


def affordable_workers() -> int:
    """As many workers as this process's cores and the free memory allow."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().available // MEMORY_PER_WORKER, 61))  # Windows's limit


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class Workers:
    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = None
        if count > 1:
            # Spawned, because the model runtime does not survive a fork. They start as tasks arrive.
            self._pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], *, ahead: int = 4
    ) -> Iterator[Result]:
        """Results in order. Only `ahead` items a worker are taken early, which bounds the memory."""
        if self._pool is None:
            yield from map(function, items)
            return
        running: deque[Future[Result]] = deque()
        try:
            for item in items:
                running.append(self._pool.submit(function, item))
                if len(running) >= ahead * self._count:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenProcessPool as error:
            raise PlacebriefError(
                "A worker stopped, perhaps for lack of memory. Run again with fewer --workers: finished work is kept."
            ) from error
