"""The moderator's desk: what is waiting, deciding on it, and undoing that."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from typing import get_args

import sqlalchemy as sql

from placebrief.analysis.labelling import labelled
from placebrief.analysis.moderation.alerts import latest_on_reports, reports_of
from placebrief.analysis.moderation.applying import moderated
from placebrief.analysis.moderation.photos import photo_id, placed_photos
from placebrief.analysis.moderation.points import evidence_of, label_key, new_labels, point_of
from placebrief.errors import InputError, NotFoundError
from placebrief.records.brief import POINT_SECTIONS, Brief, Point, PointSection, Quote
from placebrief.records.decisions import (
    AlertAction,
    DecisionEvidence,
    ModerationState,
    PhotoAction,
    Placed,
    PointAction,
    StoredDecision,
)
from placebrief.records.moderation import (
    BatchPage,
    Decision,
    DecisionPage,
    OpenReport,
    ReportPage,
    Stray,
    StrayPage,
    Waiting,
)
from placebrief.records.photos import SHOWN, BriefPhoto
from placebrief.services import listing
from placebrief.services.assembly import moderated_outline, outline_of, stored_brief
from placebrief.services.gate import OpenGate
from placebrief.services.stray_batches import Batches
from placebrief.services.views.claims import Marked, marked_review
from placebrief.services.views.view import identified, offset_of
from placebrief.store import briefs, decisions, domains, places, queue, reviews, sessions
from placebrief.store.database import Database
from placebrief.text.labels import alert_label, label_languages

PAGE_SIZE = 20
MAX_LABEL_LENGTH = 80
NO_SUCH_PHOTO = "There is no such photo. It may have been moved or forgotten."


def _check(given: str, allowed: Sequence[str], what: str) -> None:
    if given not in allowed:
        raise InputError(f'"{given}" is not {what}. Give one of: {", ".join(allowed)}.')


def _scenes(connection: sql.Connection, place_id: str) -> list[str]:
    key = places.load(connection, place_id)[1] or outline_of(connection, place_id).place.domain
    return domains.load(connection, key).scene_names()


def _reports(brief: Brief, kind: str | None) -> list[Quote]:
    return [quote for alert in brief.alerts if alert.kind == kind for quote in reports_of(alert)]


def _quote_of(connection: sql.Connection, decision: StoredDecision) -> Quote | None:
    """What a decision is about, as far as the place's reviews still say it."""
    if decision.subject == "photo":
        return None
    is_known_by_words = decision.subject == "point" and not decision.evidence.claim
    if not (brief := briefs.load(connection, decision.place_id, with_evidence=is_known_by_words)):
        return None
    state = decisions.state_of(connection, decision.place_id)
    if decision.subject == "point":
        point = point_of(decision, brief, state)
        return point.quote if point else None
    ids = [key for key, content in state.reviews.items() if content == decision.content]
    if quote := decision.evidence.quote:
        return replace(quote, review_id=ids[0] if ids else "")
    return next((quote for quote in _reports(brief, decision.topic) if quote.review_id in ids), None)


def _described(connection: sql.Connection, decision: StoredDecision) -> Decision:
    name = places.load(connection, decision.place_id)[0].name
    photo, count = None, 0
    if decision.subject == "photo":
        homes = decision.place_id, *sorted(decisions.targets(connection, decision.place_id))
        ids = (photo_id(home, decision.content or "") for home in homes)
        photo = next((one for one in ids if queue.place_of(connection, one)), None)
        count = len(decisions.records_of(connection, decision))
    to_name = places.load(connection, decision.value or "")[0].name if decision.action == "move" else None
    about = decision.number, decision.made, decision.subject, decision.action, decision.place_id, name
    return Decision(
        *about, decision.label, decision.value, photo, _quote_of(connection, decision), count, to_name
    )


def _reached(connection: sql.Connection, records: Sequence[StoredDecision]) -> set[str]:
    """The places whose briefs these may change."""
    origins = {record.place_id for record in records}
    return origins.union(*(decisions.targets(connection, place_id) for place_id in origins))


def _record(
    connection: sql.Connection, decision: StoredDecision, earlier: Sequence[StoredDecision]
) -> Decision:
    """`earlier` are the decisions on the same thing. Repeating the last, as a double click does, adds none."""
    if earlier and (earlier[-1].action, earlier[-1].value) == (decision.action, decision.value):
        return _described(connection, earlier[-1])
    decision = decisions.add(connection, decision)
    listing.relist(connection, _reached(connection, [decision]))
    return _described(connection, decision)


def _last_move(connection: sql.Connection, photo: str, to: str) -> StoredDecision | None:
    """The move that has just taken a photo to that place, and so has changed its id."""
    last = decisions.last_move_to(connection, places.find(connection, to).id)
    records = decisions.records_of(connection, last) if last else []
    for move in records:
        content, homes = move.content or "", _reached(connection, [move])
        is_there = queue.place_of(connection, photo_id(move.value or "", content))
        if is_there and any(photo_id(home, content) == photo for home in homes):
            return records[0]
    return None


def _on_photos(
    connection: sql.Connection, here: str, found: Sequence[Placed], action: PhotoAction, to: str | None
) -> list[StoredDecision]:
    records = [StoredDecision(item.uploaded_to, "photo", action, item.content) for item in found]
    if action == "set_scene" and to:
        _check(to, _scenes(connection, here), "a scene of this place")
        return [replace(record, value=to) for record in records]
    if action != "move":
        return records
    if not to:
        raise InputError("Name the place that the photo belongs to.")
    if (there := places.find(connection, to).id) == here:
        raise InputError("The photo is at that place already. Keep it, or name another place.")
    scenes = _scenes(connection, there)

    def arriving(photo: BriefPhoto) -> DecisionEvidence:
        scene = photo.scene if photo.scene in scenes else None
        return DecisionEvidence(photo=BriefPhoto("", photo.kind, scene, None, SHOWN, photo.quality))

    return [
        replace(record, value=there, evidence=arriving(item.photo))
        for record, item in zip(records, found, strict=True)
    ]


def _other_reports(gate: OpenGate, kind: str, review_id: str) -> list[str]:
    latest = latest_on_reports(gate.state.decisions)
    content = gate.state.reviews.get(review_id)
    actions = {other: one.action for (_, words, other), one in latest.items() if words == content}
    found = {alert.kind for alert in gate.stored.alerts if review_id in alert.review_ids}
    return sorted(
        other for other in (found | actions.keys()) - {kind} if actions.get(other) in (None, "dismiss")
    )


def _named_point(brief: Brief, state: ModerationState, section: PointSection, name: str) -> Point:
    """By its label, claim or thing, or else by a label that it had, as the second of two clicks names it."""
    labels, points = new_labels(brief, state), getattr(brief, section)
    earlier = (one for one in reversed(state.on("point")) if (one.topic, one.label) == (section, name))
    candidates = chain(
        (point for point in points if labels.get((section, point.label), point.label) == name),
        (point for point in points if name in (point.claim, point.thing)),
        (point_of(decision, brief, state) for decision in earlier),
    )
    found: Point | None = next(filter(None, candidates), None)
    if not found:
        raise NotFoundError(f'{brief.place.name} has no "{name}" in {section}. It may have changed.')
    return found


def _labels_of_others(point: Point, section: PointSection, shown: Brief, label: str) -> set[str]:
    """Those of every other point and claim, in each language that the brief can be read in."""
    taken: set[str] = set()
    for brief in (shown, *(labelled(shown, language) for language in label_languages())):
        taken |= {made.label for made in brief.claims if made.claim != point.claim}
        for name in POINT_SECTIONS:
            pairs = zip(getattr(shown, name), getattr(brief, name), strict=True)
            taken |= {other.label for own, other in pairs if (name, own.label) != (section, label)}
    return taken


def _check_label(new: str, point: Point, section: PointSection, shown: Brief, label: str) -> None:
    """`label` is the one that the point has in the brief that is `shown`."""
    if not 0 < len(new) <= MAX_LABEL_LENGTH:
        raise InputError(f"A label needs 1 to {MAX_LABEL_LENGTH} characters.")
    if new == point.label:  # a topic may share its own label with a pro
        taken = {other.label for other in getattr(shown, section) if other.label != label}
    else:
        taken = _labels_of_others(point, section, shown, label)
    if label_key(new) in map(label_key, taken):
        raise InputError(f'Another point is called "{new}". Hide one of the two, or give another label.')


class Desk:
    """Every decision takes effect at once, in every output, and can be made while a build runs."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def waiting(self) -> Waiting:
        with self._database.transaction() as connection:
            return Waiting(queue.count_strays(connection), queue.count_reports(connection))

    def strays(self, *, page: int = 1, size: int = PAGE_SIZE) -> StrayPage:
        """The most suspect first, each with the photos that it was compared with."""
        with self._database.transaction() as connection:
            rows, brief_of = (
                queue.strays(connection, offset_of(page, size), size + 1),
                cache(partial(moderated_outline, connection)),
            )
            strays = []
            for row in rows[:size]:
                brief = brief_of(row.place_id)
                for photo in (
                    photo for photo in brief.photos if photo.id == row.id and not photo.duplicate_of
                ):
                    others = [other for other in brief.photos if other.file in photo.compared_with]
                    strays.append(Stray(brief.place, photo, others))
        return StrayPage(strays, page, page + 1 if len(rows) > size else None)

    def batches(self, *, page: int = 1, size: int = PAGE_SIZE) -> BatchPage:
        """The strays again, with those that came together as one entry."""
        with self._database.transaction() as connection:
            rows, batches = queue.batches(connection, offset_of(page, size), size + 1), Batches(connection)
            found = [batches.around(str(place_id), str(photo)) for place_id, photo in rows[:size]]
        return BatchPage(list(filter(None, found)), page, page + 1 if len(rows) > size else None)

    def alerts(self, *, page: int = 1, size: int = PAGE_SIZE) -> ReportPage:
        """The undecided reports, the newest first."""
        with self._database.transaction() as connection:
            rows = queue.reports(connection, offset_of(page, size), size + 1)
            gate_of, reports = cache(lambda key: OpenGate(connection, key, outline_of(connection, key))), []
            for place_id, kind, review_id in rows[:size]:
                gate = gate_of(str(place_id))
                review = gate.as_written([str(review_id)]).get(str(review_id))
                for alert in gate.stored.alerts:
                    if review and alert.kind == kind:
                        marks: Marked = [
                            (span, "negative") for span in alert.spans if span.review_id == review.id
                        ]
                        others = _other_reports(gate, alert.kind, review.id)
                        about = gate.stored.place, alert.kind, alert.label
                        reports.append(OpenReport(*about, marked_review(review, marks), others))
        return ReportPage(reports, page, page + 1 if len(rows) > size else None)

    def decisions(self, place: str | None = None, *, page: int = 1, size: int = PAGE_SIZE) -> DecisionPage:
        """The decisions in force, the newest first."""
        with self._database.transaction() as connection:
            place_id = None if place is None else identified(connection, place)
            stored = decisions.newest(connection, place_id, offset_of(page, size), size + 1)
            described = [_described(connection, decision) for decision in stored[:size]]
        return DecisionPage(described, page, page + 1 if len(stored) > size else None)

    def decision(self, number: int) -> Decision | None:
        with self._database.transaction() as connection:
            decision = decisions.get(connection, number)
            return _described(connection, decision) if decision else None

    def scenes(self, place: str) -> list[str]:
        """What a place's photos can be said to show."""
        with self._database.transaction() as connection:
            return _scenes(connection, identified(connection, place))

    def decide_photo(self, photo: str, action: PhotoAction, to: str | None = None) -> Decision:
        """`photo` is its id in a brief. `to` is the place to move it to, or its scene, where None means no scene."""
        return self.decide_photos([photo], action, to)

    def decide_photos(self, photos: Sequence[str], action: PhotoAction, to: str | None = None) -> Decision:
        """One decision on several photos of one place, such as a batch. It is listed once, and undone at once."""
        _check(action, get_args(PhotoAction), "an action on a photo")
        if isinstance(photos, str) or not photos:
            raise InputError("Choose at least one photo. From Python, give a list of their ids.")
        to = to and to.strip()
        with self._database.writing() as connection:
            if not (here := queue.place_of(connection, photos[0])):
                if action == "move" and to and (move := _last_move(connection, photos[0], to)):
                    return _described(connection, move)
                raise NotFoundError(NO_SUCH_PHOTO)
            state = decisions.state_of(connection, here)
            placed = {
                item.photo.id: item for item in reversed(placed_photos(outline_of(connection, here), state))
            }
            if not placed.keys() >= set(photos):
                raise NotFoundError(NO_SUCH_PHOTO)
            records = _on_photos(connection, here, [placed[one] for one in dict.fromkeys(photos)], action, to)
            # Resized copies share their decisions, so only a repeat of the place's very last one changes nothing.
            last = state.on("photo")[-len(records) :]
            if {(one.content, one.action, one.value) for one in last} == {
                (one.content, one.action, one.value) for one in records
            }:
                return _described(connection, last[0])
            decision = decisions.add_batch(connection, records)
            listing.relist(connection, _reached(connection, records))
            return _described(connection, decision)

    def decide_alert(self, place: str, kind: str, review_id: str, action: AlertAction) -> Decision:
        """Decide on one review's report.

        `confirm` shows visitors the review with its report, `release` shows it as an ordinary review, and
        `dismiss` keeps it from them. It stays withheld while any other report of it is undecided or dismissed.
        """
        _check(action, get_args(AlertAction), "an action on an alert")
        with self._database.writing() as connection:
            gate = OpenGate(connection, identified(connection, place))
            brief, review = gate.stored, gate.as_written([review_id]).get(review_id)
            content = ((review and review.content()) or b"").hex()
            earlier = [one for one in gate.state.on("alert") if (one.content, one.topic) == (content, kind)]
            quotes = [quote for quote in _reports(brief, kind) if quote.review_id == review_id]
            for quote in (*quotes, *filter(None, (one.evidence.quote for one in earlier))):
                # A build may have stored an edit that the brief, and so the moderator, has not seen.
                if (getattr(review, quote.field, None) or "")[quote.start : quote.end] == quote.text:
                    evidence = DecisionEvidence(quote=replace(quote, review_id=content))
                    about = content, kind, alert_label(kind, brief.labels)
                    decision = StoredDecision(brief.place.id, "alert", action, *about, evidence=evidence)
                    return _record(connection, decision, earlier)
        raise NotFoundError(
            f'The review "{review_id}" reports no "{kind}" at {brief.place.name}. It may have changed.'
        )

    def decide_point(
        self, place: str, section: PointSection, label: str, action: PointAction, to: str | None = None
    ) -> Decision:
        """Hide a point, or relabel it as `to`. `label` may also be its claim or its named thing."""
        _check(section, POINT_SECTIONS, "a section of points")
        _check(action, get_args(PointAction), "an action on a point")
        with self._database.writing() as connection:
            place_id = identified(connection, place)
            brief, state = stored_brief(connection, place_id), decisions.state_of(connection, place_id)
            point = _named_point(brief, state, section, label)
            earlier = [one for one in state.on("point") if point_of(one, brief, state) is point]
            if not (shown := new_labels(brief, state).get((section, point.label), point.label)):
                if action == "hide":
                    return _described(connection, earlier[-1])
                raise NotFoundError(f'"{label}" is hidden at {brief.place.name}. Undo that first.')
            new = " ".join((to or "").split()) if action == "relabel" else None
            if new is not None:
                _check_label(new, point, section, moderated(brief, state), shown)
            evidence = evidence_of(point, reviews.contents(connection, place_id))
            decision = StoredDecision(place_id, "point", action, None, section, shown, new, evidence)
            return _record(connection, decision, earlier)

    def undo(self, number: int) -> Decision:
        """Remove a decision. Any earlier one on the same thing applies again."""
        with self._database.writing() as connection:
            if (decision := decisions.get(connection, number)) is None:
                raise NotFoundError(f"There is no decision {number}. It may have been undone already.")
            undone = _described(connection, decision)
            records = decisions.records_of(connection, decision)
            reached = _reached(connection, records)
            for record in records:
                decisions.remove(connection, record.number)
            listing.relist(connection, reached)
            return undone

    def end_session(self, session_id: str, expires: int) -> None:
        """Note that a moderator has signed out. `expires` is when the session would have ended anyway."""
        with self._database.writing() as connection:
            sessions.end(connection, session_id, expires)

    def has_session_ended(self, session_id: str) -> bool:
        with self._database.transaction() as connection:
            return sessions.has_ended(connection, session_id)
