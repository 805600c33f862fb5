"""The manager's pages and forms. They need the moderator's sign-in, and no script."""

import codecs
import re
from collections.abc import Iterator
from datetime import date
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Annotated, Any, Literal, get_args

import msgspec
from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse, StreamingResponse

from placebrief.records.management import InboxFilter, InboxState
from placebrief.services.exports.files import file_stem
from placebrief.services.exports.spreadsheets import write_xlsx
from placebrief.services.exports.tables import TableName, action_rows
from placebrief.services.management.workspace import MAX_RIVALS, Workspace
from placebrief.text.tabular import write_csv
from placebrief.web.access import browser_language, library_of, page_view, require_sign_in
from placebrief.web.links import with_query
from placebrief.web.pages import RIVALS_OFFERED, page
from placebrief.web.parameters import Page, Place, Search, Short
from placebrief.web.report import POLICY, report_name, report_page

router = APIRouter(prefix="/manage", include_in_schema=False, dependencies=[Depends(require_sign_in)])

ALL_TIME = "all"
EVERY_POINT = 100
PageNumber = Annotated[Page, Query(alias="page")]
Stars = Annotated[int, Query(ge=0, le=5)]
_OWN_PAGE = re.compile(r"/manage/[a-z]+\?[\w%=&+.~-]*(#[\w-]+)?", re.A)
_PRIVATE = {"cache-control": "no-store"}


class Scope:
    """The place and the period that a page is about. With no dates, that is the place's recent reviews."""

    def __init__(self, request: Request, place: Place, since: Short | None = None, until: Short = "") -> None:
        self.request, self.workspace = request, _workspace(request)
        self.place = self.workspace.place(place)
        self.spans, usual = self.workspace.recent(self.place.id)
        self.is_chosen = since is not None or bool(until)
        self.since = (None if since == ALL_TIME else since or None) if self.is_chosen else usual
        self.until = until or None

    @property
    def period(self) -> dict[str, Any]:
        return {"since": self.since, "until": self.until}

    def values(self) -> dict[str, object]:
        """A chosen period goes along from tab to tab."""
        kept = {"since": self.since or ALL_TIME, "until": self.until} if self.is_chosen else {}
        return {
            "place": self.place,
            "spans": self.spans,
            "kept": kept,
            "today": str(date.today()),
        } | self.period

    def page(self, template: str, **values: object) -> Response:
        return page(self.request, template, **self.values(), **values)


Scoped = Annotated[Scope, Depends()]


def _workspace(request: Request) -> Workspace:
    return library_of(request).workspace(labels=browser_language(request))


def _back(to: str) -> Response:
    """Return to the page that a form was on, if that is one of ours."""
    return RedirectResponse(to if _OWN_PAGE.fullmatch(to) else "/manage", 303)


def _attachment(name: str) -> dict[str, str]:
    return _PRIVATE | {"content-disposition": f'attachment; filename="{name}"'}


@router.get("")
def home(request: Request, q: Search = "", number: PageNumber = 1, all: bool = False) -> Response:
    results = page_view(request).search(q, page=number)
    if len(results.places) == 1 and not (all or q or number > 1):
        return RedirectResponse(with_query("/manage/actions", place=results.places[0].place.id))
    return page(request, "manage_places.html", results=results, sought=q.strip())


@router.get("/actions")
def actions(scope: Scoped, department: Short = "") -> Response:
    agenda = scope.workspace.agenda(scope.place.id, department=department, **scope.period)
    return scope.page("manage_actions.html", agenda=agenda, department=department)


@router.post("/fixes")
def mark_fixed(
    request: Request, place: Place, fault: Short, back: str, on: Annotated[str, Form()] = ""
) -> Response:
    _workspace(request).mark_fixed(place, fault, on or None)
    return _back(back)


@router.post("/fixes/undo")
def unmark_fixed(request: Request, place: Place, fault: Short, back: str) -> Response:
    _workspace(request).unmark_fixed(place, fault)
    return _back(back)


@router.get("/inbox")
def inbox(
    scope: Scoped,
    source: Short = "",
    language: Short = "",
    min_rating: Stars = 0,
    max_rating: Stars = 0,
    claim: Short = "",
    state: InboxState = "all",
    number: PageNumber = 1,
    ticked: str = "",
) -> Response:
    wanted = InboxFilter(scope.since, scope.until, source, language, min_rating, max_rating, claim, state)
    found = scope.workspace.inbox(scope.place.id, wanted, page=number)
    filters = {name: value for name, value in vars(wanted).items() if name not in scope.period}
    return scope.page("manage_inbox.html", found=found, filters=filters, ticked=ticked)


@router.post("/handled")
def mark_handled(request: Request, place: Place, review: str, back: str, undo: bool = False) -> Response:
    _workspace(request).mark_handled(place, review, not undo)
    return _back(back)


@router.get("/rivals")
def rivals(scope: Scoped, add: Search = "") -> Response:
    if not scope.is_chosen:
        scope.since = scope.spans.get(365)
    place, view = scope.place, page_view(scope.request)
    rivalry = scope.workspace.rivalry(place.id, **scope.period)
    taken = {place.id, *(rival.place.id for rival in rivalry.rivals)}
    searches = [add.strip()] if add.strip() else [place.city or "", ""]
    cards = {card.place.id: card for query in searches for card in view.search(query).places}
    offered = [card for key, card in cards.items() if key not in taken] if len(taken) <= MAX_RIVALS else []
    if not add.strip():
        offered = [card for card in offered if card.place.domain == place.domain]
    return scope.page(
        "manage_rivals.html", rivalry=rivalry, offered=offered[:RIVALS_OFFERED], add=add.strip()
    )


@router.post("/rivals")
def choose_rival(request: Request, place: Place, rival: Place, back: str, undo: bool = False) -> Response:
    workspace = _workspace(request)
    others = [one for one in workspace.rivals(place) if one != rival]
    workspace.choose_rivals(place, others if undo else [*others, rival])
    return _back(back)


@router.get("/report")
def report(scope: Scoped, department: Short = "", appendix: bool = False, download: bool = False) -> Response:
    made = scope.workspace.report(scope.place.id, department=department, appendix=appendix, **scope.period)
    if download:
        return HTMLResponse(report_page(made), headers=_attachment(report_name(made)))
    return HTMLResponse(
        report_page(made, scope.values()), headers=_PRIVATE | {"content-security-policy": POLICY}
    )


@router.get("/exports")
def exports(scope: Scoped) -> Response:
    return scope.page("manage_exports.html")


def _sent(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(1 << 16), b"")


_MEDIA_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
}


@router.get("/download")
def download(
    scope: Scoped, format: Literal["xlsx", "csv", "json"], table: TableName | Literal["actions"] = "actions"
) -> Response:
    """The file is whole before its first byte is sent, so that a mistake gives a page and not half a download."""
    library, place = library_of(scope.request), scope.place.id
    chosen = {"place": place, "top": EVERY_POINT, "labels": browser_language(scope.request), **scope.period}

    def rows(name: TableName | Literal["actions"]) -> Iterator[Any]:
        if name == "actions":
            return action_rows(scope.workspace.agenda(place, **scope.period))
        return library.table(name, **chosen)

    file = TemporaryFile()  # noqa: SIM115 (closed once it is sent)
    try:
        if format == "xlsx":
            write_xlsx(
                chain([("actions", rows("actions"))], library.tables(get_args(TableName), **chosen)), file
            )
        elif format == "csv":
            write_csv(rows(table), codecs.getwriter("utf-8")(file))
        else:
            file.write(msgspec.json.encode(library.brief(**chosen)))
    except BaseException:
        file.close()
        raise
    name = f"{file_stem(place, hash_length=4)}{f'-{table}' * (format == 'csv')}.{format}"
    return StreamingResponse(_sent(file), media_type=_MEDIA_TYPES[format], headers=_attachment(name))
