"""Adding reviews and photos in the browser, and undoing an import."""

import re
from typing import IO, Annotated, Any, get_args

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from starlette.datastructures import FormData, UploadFile

from placebrief.errors import InputError
from placebrief.ingest.options import InputOptions
from placebrief.services.build.uploads import Item
from placebrief.text.dates import Order
from placebrief.text.words import capitalised
from placebrief.web.access import is_signed_in, library_of, require_sign_in
from placebrief.web.links import with_query
from placebrief.web.pages import LINKS, page
from placebrief.web.parameters import MAX_NUMBER
from placebrief.web.uploads import Job, Uploads

HOME = "/manage/import"
MAX_MEGABYTES = 500
MAX_FILES = 1000
IMPORTS_LISTED = 50
FIELDS = {
    "text": "Review",
    "title": "Title",
    "liked": "Liked",
    "disliked": "Disliked",
    "rating": "Rating",
    "date": "Date",
    "place_name": "Place",
    "author": "Guest",
    "review_id": "Review’s id",
    "source": "Site",
}
"""Those whose columns can be chosen, as the page calls them."""
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1256": "Arabic",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_CONTROLS = {
    r" ?--dry-run shows[^.]*\.": "",
    r"Photos go after --photos\.": "",
    r" ?\(--\w+[^)]*\)": "",
    r'--column(?: "[^"]*"| \S+=\S*[^\s.])?': "the columns below",
    r"--ids trust": "“Trust them” under Ids",
    r"--ids ignore": "“Ignore them” under Ids",
    r"--join-places": "the tick “All its places are one”",
    r"--place(?: NAME)?": "the place",
    r"--source(?: NAME)?": "site name",
    r"--scale": "top rating",
    r"--dates": "an order of dates",
    r"--encoding": "Alphabet, below",
}

router = APIRouter(prefix=HOME, include_in_schema=False, dependencies=[Depends(require_sign_in)])


def for_page(message: str) -> str:
    """A message about the command line's options, about the page's controls."""
    for option, control in _CONTROLS.items():
        message = re.sub(option, control, message)
    return message.strip()


def _check_size(request: Request) -> None:
    """Before any of the body is read."""
    if is_signed_in(request):
        if not (size := request.headers.get("content-length", "")).isdecimal():
            raise HTTPException(411, "An upload must state its length.")
        if int(size) > MAX_MEGABYTES * 1_000_000:
            raise HTTPException(
                413, f"An upload can hold {MAX_MEGABYTES} MB. Send the files in several goes."
            )


# `_check_size` stands in for the framework's limit, whose refusal would not say what the limit is.
receiving = APIRouter(
    prefix=HOME,
    include_in_schema=False,
    dependencies=[Depends(_check_size), Depends(require_sign_in)],
    max_body_size=1 << 62,
)


def _uploads(request: Request) -> Uploads:
    uploads: Uploads = request.app.state.uploads
    return uploads


async def _form(request: Request) -> FormData:
    return await request.form()


Fields = Annotated[FormData, Depends(_form)]


def _files(form: FormData) -> list[tuple[str, IO[bytes]]]:
    return [(one.filename or "", one.file) for one in form.getlist("files") if isinstance(one, UploadFile)]


def _page(request: Request, template: str, status: int = 200, /, **values: object) -> Response:
    limits = {"max_megabytes": MAX_MEGABYTES, "max_files": MAX_FILES}
    return page(request, template, status, for_page=for_page, **limits, **values)


def _start(request: Request, status: int = 200, **values: object) -> Response:
    listed = library_of(request).imports()[::-1]
    shown = {"imports": listed[:IMPORTS_LISTED], "older": len(listed[IMPORTS_LISTED:]), "fault": None}
    return _page(request, "import.html", status, **shown | {"undone": None} | values)


def _to(job: Job, anchor: str = "") -> Response:
    return RedirectResponse(f"{HOME}/{job.id}{anchor}", 303)


@router.get("")
def start(request: Request, undone: Annotated[int, Query(ge=0, le=MAX_NUMBER)] = 0) -> Response:
    return _start(request, undone=undone)


@receiving.post("")
async def receive(request: Request) -> Response:
    async with request.form() as form:
        return await run_in_threadpool(_received, request, form)


def _received(request: Request, form: FormData) -> Response:
    uploads = _uploads(request)
    job = uploads.get(str(form["to"])) if "to" in form else uploads.open(library_of(request).upload())
    try:
        with job.lock:
            if not job.is_open:
                raise InputError("That upload has been built. Drop these files again.")
            job.upload.add(_files(form))
    except InputError as error:
        if not job.upload.items:
            uploads.discard(job)
        if not (job.is_open and job.upload.items):
            return _start(request, 422, fault=str(error))
        job.fault = str(error)
    return _to(job)


@router.post("/undo")
def undo(request: Request, number: Annotated[int, Form(ge=1, le=MAX_NUMBER)]) -> Response:
    library = library_of(request)
    if any(one.number == number for one in library.imports()):  # a second click finds it gone
        library.undo_import(number)
    return RedirectResponse(with_query(HOME, undone=number), 303)


@router.get("/{job_id}")
def show(request: Request, job_id: str) -> Response:
    job = _uploads(request).get(job_id)
    if step := job.step:
        return _page(request, "import_progress.html", step=step, outcome=None)
    if outcome := job.outcome:
        onward = LINKS.place(outcome.place_ids[0]) if len(outcome.place_ids) == 1 else "/manage"
        if outcome.problems:
            return _page(request, "import_progress.html", step=None, outcome=outcome, onward=onward)
        return RedirectResponse(onward, 303)
    with job.lock:
        fault, job.fault = job.fault, None
        orders = [(order, capitalised(order.replace("-", " "))) for order in get_args(Order)]
        choices = {"fields": FIELDS, "encodings": ENCODINGS, "orders": orders}
        return _page(request, "import_check.html", job=job, upload=job.upload, fault=fault, **choices)


def _options(item: Item, form: FormData) -> InputOptions:
    """A button's answer outranks the field that it is about."""
    given: dict[str, Any] = {
        name: str(form.get(name, "")).strip() or None for name in ("dates", "encoding", "source")
    }
    given["place"] = str(form.get("answer") or form.get("place", "")).strip() or None
    try:
        given["scale"] = float(str(form["scale"])) if form.get("scale") else None
    except ValueError as error:
        raise InputError("The top rating must be a number, such as 5 or 10.") from error
    # A column's name follows "=", so that none can be mistaken for "as found".
    chosen = {name: str(form.get(f"column.{name}", "")) for name in FIELDS}
    columns = {name: column for name, column in item.options.columns.items() if name not in FIELDS}
    columns |= {name: value[1:] for name, value in chosen.items() if value}
    for at, choice in enumerate(item.trial.choices):
        if form.get("choice") == str(at):
            columns |= choice.arguments.get("columns", {})
            given |= choice.arguments
    given |= {"columns": columns, "ids": form.get("ids", "check"), "join_places": "join_places" in form}
    return InputOptions(**given)


@router.post("/{job_id}/items/{number}")
def correct(request: Request, job_id: str, number: int, form: Fields) -> Response:
    uploads = _uploads(request)
    job = uploads.get(job_id)
    with job.lock:
        if not job.is_open or not (item := job.upload.items.get(number)):
            return _to(job)
        if "remove" in form:
            del job.upload.items[number]
            return _to(job) if job.upload.items else _discarded(uploads, job)
        try:
            names = {
                key.removeprefix("name."): str(form[key]).strip() for key in form if key.startswith("name.")
            }
            item.names = {place_id: name for place_id, name in names.items() if name}
            job.upload.correct(item, _options(item, form), by_folder="by_folder" in form)
        except InputError as error:
            job.fault = str(error)
            return _to(job)
    return _to(job, f"#item-{number}")


@router.post("/{job_id}/build")
def build(request: Request, job_id: str) -> Response:
    job = _uploads(request).get(job_id)
    with job.lock:
        if job.is_open and job.upload.is_ready:
            job.start()
    return _to(job)


def _discarded(uploads: Uploads, job: Job) -> Response:
    uploads.discard(job)
    return RedirectResponse(HOME, 303)


@router.post("/{job_id}/cancel")
def cancel(request: Request, job_id: str) -> Response:
    uploads = _uploads(request)
    job = uploads.get(job_id)
    with job.lock:
        return _discarded(uploads, job) if job.is_open else _to(job)
