"""Questions and drivers take seconds of a core, so they queue for a process of their own, and pages never wait."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar

import anyio
from fastapi import HTTPException

from placebrief.analysis.answers.questions import MAX_LENGTH, checked, needs_answerer
from placebrief.errors import InputError, NotFoundError, PlacebriefError
from placebrief.library import Library
from placebrief.models.answerer import PREPARED
from placebrief.models.reader import prepare_reader
from placebrief.records.answers import Answers
from placebrief.records.drivers import Drivers
from placebrief.records.finds import Finds
from placebrief.records.segments import Where
from placebrief.records.views import Claim, DriverReviews, ReviewPage
from placebrief.services.memo import Memo
from placebrief.services.views.view import View
from placebrief.web.downloads import Downloads

Result = TypeVar("Result")

MAX_WAITING = 6
"""One is answered at a time, and the rest wait."""
MAX_SECONDS = 30
RESULTS_KEPT = 128
WARM_AFTER_SECONDS = 2
"""The first pages and the feed's worker have the processor first."""
_RETRY = {"Retry-After": "10"}

_open = cache(Library)


def _in_worker(
    location: str, is_moderator: bool, labels: str | None, work: Callable[[View], Result]
) -> Result:
    return work(_open(location).view(moderator=is_moderator, labels=labels))


def _needs_answerer(question: str, _: View) -> bool:
    """Asked in the worker, so that the server itself loads no model."""
    return needs_answerer(question)


class SlowLane:
    def __init__(self, library: Library) -> None:
        self._location = library.location
        self._asked = 0
        self._turn = anyio.CapacityLimiter(1)
        self._downloads = Downloads()
        self._results = Memo[Any](RESULTS_KEPT)

    async def answers(self, view: View, place: str, question: str) -> Answers:
        return await self._asking(view, question, partial(View.ask, place=place, question=question))

    async def reviews(self, view: View, place: str, claim: Claim, **paging: Any) -> ReviewPage:
        """The reviews behind any claim. Those behind an answer are found by asking again."""
        work = partial(View.reviews, place=place, claim=claim, **paging)
        if claim.section == "answers":
            try:
                checked(claim.question)
            except InputError as error:
                raise NotFoundError(f"There is no such answer. {error}") from error
            return await self._asking(view, claim.question, work)
        return await anyio.to_thread.run_sync(work, view)

    async def find(self, view: View, need: str, seconds: float | None = None, **options: Any) -> Finds:
        """It takes milliseconds, so it joins no queue. `seconds` is how long it waits for the model's download."""
        await self._downloads.wait_for(prepare_reader, seconds)
        return await anyio.to_thread.run_sync(partial(view.find, need, **options))

    async def drivers(self, view: View, market: Where) -> Drivers:
        return await self._remembered(view, partial(View.drivers, market=market))

    async def warm(self, view: View) -> None:
        """Count the whole market before a visitor asks for it. Any fault is left for that visitor's page."""
        await anyio.sleep(WARM_AFTER_SECONDS)
        with suppress(PlacebriefError, HTTPException):
            if (await anyio.to_thread.run_sync(view.overview)).places > 1:
                await self.drivers(view, {})

    async def driver_reviews(self, view: View, market: Where, **which: Any) -> DriverReviews:
        return await self._remembered(view, partial(View.driver_reviews, market=market, **which))

    async def answers_of_each(self, view: View, names: list[str], question: str) -> list[Answers]:
        return await self._asking(view, question, partial(View.ask_each, names=names, question=question))

    async def _asking(self, view: View, question: str, work: Callable[[View], Result]) -> Result:
        try:
            checked(question)
        except InputError as error:
            is_malformed = not question.strip(" ") or len(question) > MAX_LENGTH
            raise HTTPException(422 if is_malformed else 409, str(error)) from error
        # Outside the queue and its time limit, which would cut a download short every time.
        await self._downloads.wait_for(prepare_reader)
        if not PREPARED.path.is_file() and await self._queued(view, partial(_needs_answerer, question)):
            await self._downloads.wait_for(PREPARED.prepare)
        return await self._queued(view, work)

    async def _remembered(self, view: View, work: partial[Result]) -> Result:
        revision = await anyio.to_thread.run_sync(view.revision)
        key = work.func, repr(work.keywords), view.is_moderator, view.labels
        result: Result = self._results.get(revision, key) or self._results.put(
            revision, key, await self._queued(view, work)
        )
        return result

    async def _queued(self, view: View, work: Callable[[View], Result]) -> Result:
        if self._asked >= MAX_WAITING:
            raise HTTPException(429, "Many questions are being answered. Ask again shortly.", _RETRY)
        self._asked += 1
        try:
            with anyio.fail_after(MAX_SECONDS):
                return await anyio.to_process.run_sync(
                    _in_worker,
                    self._location,
                    view.is_moderator,
                    view.labels,
                    work,
                    cancellable=True,
                    limiter=self._turn,
                )
        except KeyboardInterrupt as error:  # Ctrl-C reaches the worker too, which passes it on
            raise HTTPException(503, "The server is stopping.", _RETRY) from error
        except (TimeoutError, anyio.BrokenWorkerProcess) as error:
            raise HTTPException(503, "That took too long. Ask again shortly.", _RETRY) from error
        finally:
            self._asked -= 1
