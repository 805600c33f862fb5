"""The site as an ASGI application."""

import logging
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager, closing
from http import HTTPStatus
from importlib.metadata import version

import anyio
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from placebrief.errors import (
    DamagedRecordError,
    InputError,
    ModelUnavailableError,
    NotFoundError,
    PlacebriefError,
    QueueFullError,
    UnusablePostError,
)
from placebrief.library import Library
from placebrief.services.feed.supervisor import Supervisor
from placebrief.web import (
    api,
    desk_pages,
    feed_api,
    import_pages,
    manage_api,
    manage_pages,
    monitoring,
    pages,
)
from placebrief.web.assets import Assets
from placebrief.web.guard import Guard, Keys
from placebrief.web.slow_lane import SlowLane
from placebrief.web.uploads import Uploads

MAX_BODY_BYTES = 64 * 1024
_TITLES = {
    404: "Not found",
    413: "That is too much at once",
    409: "That cannot be done",
    422: "That cannot be done",
    503: "Not ready yet",
}
_FAULTS: dict[type, str] = {
    ModelUnavailableError: "A model that this needs could not be downloaded. Try again in a few minutes.",
    DamagedRecordError: "Some of what is stored about this place is damaged. The site's log says how to mend it.",
}
_log = logging.getLogger("placebrief")


def _error(request: Request, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"error": message}, status, headers)
    if status == HTTPStatus.UNAUTHORIZED:
        response = pages.page(request, "sign_in.html", status, is_wrong=False)
    else:
        title = _TITLES.get(status, HTTPStatus(status).phrase)
        response = pages.page(request, "error.html", status, title=title, message=message, near=None)
    response.headers.update(headers or {})
    return response


def _allowed(request: Request) -> dict[str, str] | None:
    """The framework names only the methods of a path's first route."""
    methods = [method.upper() for method in request.app.openapi()["paths"].get(request.scope["path"], ())]
    return {"Allow": ", ".join(methods + ["HEAD"] * ("GET" in methods))} if methods else None


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        message = "There is nothing at this address." if error.status_code == 404 else error.detail
        headers = _allowed(request) if error.status_code == HTTPStatus.METHOD_NOT_ALLOWED else None
        return _error(request, error.status_code, message, headers or error.headers)
    if isinstance(error, RequestValidationError):
        faults = (
            f"{'.'.join(map(str, fault['loc'][1:])) or 'body'}: {fault['msg']}." for fault in error.errors()
        )
        return _error(request, 422, " ".join(faults))
    if isinstance(error, UnusablePostError):
        return _error(request, 422, str(error))
    if isinstance(error, QueueFullError):
        return _error(request, 429, str(error), {"Retry-After": "2"})
    if isinstance(error, NotFoundError | InputError):
        return _error(request, 404 if isinstance(error, NotFoundError) else 409, str(error))
    _log.warning("%r", str(error))  # it may name the library's path, so only the log gets it
    message = _FAULTS.get(
        type(error), "The library is busy, or has yet to finish this place. Try again shortly."
    )
    return _error(request, 503, message, {"Retry-After": "10"})


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with closing(app.state.uploads), closing(app.state.supervisor):
        async with anyio.create_task_group() as background:
            if app.state.warms_drivers:
                background.start_soon(app.state.slow_lane.warm, app.state.library.view())
            yield
            background.cancel_scope.cancel()


def create_app(
    library: Library, token: str, hosts: Collection[str] = (), *, any_address: bool = False, workers: int = 1
) -> FastAPI:
    """`hosts` are the names that the site goes by, beside localhost. With `any_address`, every IP address is one."""
    library.view()
    app = FastAPI(
        title="placebrief",
        version=version("placebrief"),
        description="Briefs of places, the reviews behind them, and their moderation. Photos are at /photos/{id}.jpg.",
        docs_url=None,  # both of FastAPI's viewers load scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        lifespan=_lifespan,
        max_body_size=MAX_BODY_BYTES,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.library, app.state.keys = library, Keys(token)
    app.state.slow_lane, app.state.warms_drivers = SlowLane(library), False
    # A brief's address takes the whole rest of the path, so those below a place come first.
    for router in (manage_api.router, manage_pages.router):
        app.include_router(router)
    for router in (pages.router, api.reading, api.moderating, desk_pages.entrance, desk_pages.router):
        app.include_router(router)
    app.state.uploads = Uploads()
    app.state.supervisor, app.state.metrics = Supervisor(library.location, workers), monitoring.Metrics()
    app.state.intake = feed_api.Intake(library, app.state.supervisor)
    app.include_router(feed_api.router)
    app.include_router(monitoring.router)
    app.include_router(import_pages.receiving)
    app.include_router(import_pages.router)
    app.mount("/static", Assets())
    for kind in (HTTPException, RequestValidationError, PlacebriefError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, hosts=hosts, any_address=any_address)
    app.add_middleware(monitoring.Observer, metrics=app.state.metrics)
    return app
