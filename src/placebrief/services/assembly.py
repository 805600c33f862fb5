"""A brief as it is read: the stored one, narrowed if asked, after its moderators, beside the other places."""

from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

import sqlalchemy as sql

from placebrief.analysis.comparisons import compared, contributions, needed_tallies
from placebrief.analysis.labelling import labelled
from placebrief.analysis.moderation import points
from placebrief.analysis.moderation.applying import moderated
from placebrief.analysis.reviews.repeats import without_repeats
from placebrief.analysis.vague import specific
from placebrief.errors import InputError, LibraryError, PlaceNotFoundError
from placebrief.records.brief import AspectScore, Brief
from placebrief.records.clause_table import ClauseTable
from placebrief.records.decisions import ModerationState
from placebrief.records.reviews import ReadReview, Review
from placebrief.records.segments import Selection, Where
from placebrief.store import briefs, decisions, places, reviews
from placebrief.text.periods import bound, moment, within

if TYPE_CHECKING:
    from placebrief.analysis.digest import Materials

DEFAULT_TOP = 8
EVERY_POINT = 1_000_000


@dataclass(frozen=True)
class Narrowing:
    """The reviews of a period, or of some guests."""

    since: str | None = None
    until: str | None = None
    selection: Selection | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and not within(self.since, None, self.until):
            raise InputError(
                f"The period from {self.since} to {self.until} ends before it begins. Swap the dates."
            )

    def __bool__(self) -> bool:
        return bool(self.since or self.until or self.selection)

    def keeps(self, review: Review) -> bool:
        in_period = not (self.since or self.until) or within(review.date, self.since, self.until)
        return in_period and (not self.selection or self.selection.keeps(review))

    def load(self, connection: sql.Connection, place_id: str) -> list[ReadReview]:
        return reviews.load(connection, place_id, self.keeps if self else None, self.since, self.until)


EVERY_REVIEW = Narrowing()


def selection_of(connection: sql.Connection, where: Where | None) -> Selection | None:
    if not where:
        return None
    selection = Selection(where)
    for field in selection.wanted:
        selection.check(field, reviews.segment_values(connection, field))
    return selection


def narrowing_of(
    connection: sql.Connection, since: str | None, until: str | None, where: Where | None = None
) -> Narrowing:
    """From a user's words."""
    return Narrowing(bound(since, "since"), bound(until, "until"), selection_of(connection, where))


def place_ids(
    connection: sql.Connection,
    narrowing: Narrowing = EVERY_REVIEW,
    changed_since: str | date | None = None,
    place: str | None = None,
) -> list[str]:
    """The one place that is named, or else those that have a brief and a review that the narrowing keeps."""
    ids = briefs.place_ids(connection, None if changed_since is None else moment(changed_since))
    if place is not None:
        place_id = places.find(connection, place).id
        return [place_id] if changed_since is None or place_id in ids else []
    return [one for one in ids if not narrowing or any(map(narrowing.keeps, reviews.live(connection, one)))]


def stored_brief(connection: sql.Connection, place_id: str, *, with_evidence: bool = True) -> Brief:
    if (brief := briefs.load(connection, place_id, with_evidence=with_evidence)) is None:
        if not places.is_stale(connection, place_id):
            raise PlaceNotFoundError(
                f"{place_id} has no brief, since all its reviews and photos are taken down."
            )
        raise LibraryError(f"The build of {place_id} has not finished. Run `placebrief build` to finish it.")
    return brief


def outline_of(connection: sql.Connection, place_id: str) -> Brief:
    """A stored brief without points, claims or keywords, which is quick to read however large the place."""
    bare = stored_brief(connection, place_id, with_evidence=False)
    return replace(bare, summary=[], pros=[], cons=[], good_to_know=[], topics=[], claims=[], keywords=[])


def aspect_of(connection: sql.Connection, place_id: str, name: str) -> AspectScore:
    """With its peers, as the place's brief has it."""
    brief = stored_brief(connection, place_id, with_evidence=False)
    aspects = [aspect for aspect in brief.aspects if aspect.name == name]
    # One claim stays, since a brief that has none is from a release that did not weigh its peers.
    brief = replace(brief, aspects=aspects, claims=brief.claims[:1], pros=[], cons=[], keywords=[])
    return beside_others(connection, brief, brief).aspects[0]


def moderated_outline(connection: sql.Connection, place_id: str) -> Brief:
    return moderated(outline_of(connection, place_id), decisions.state_of(connection, place_id))


def materials_of(
    connection: sql.Connection,
    brief: Brief,
    narrowing: Narrowing = EVERY_REVIEW,
    *,
    complete: bool = True,
    with_reviews: bool = True,
) -> "Materials":
    """What a brief's words were made from. Unless `complete`, reviews that a build has yet to read may be there."""
    from placebrief.models.reader import reader_version
    from placebrief.services.materials import load_materials

    is_dated = narrowing.since or narrowing.until
    if is_dated and reviews.lacks_dates(connection, brief.place.id):
        raise InputError(
            f"The reviews of {brief.place.name} have no dates, so they cannot be divided by date."
        )
    materials = load_materials(connection, brief.place.id, with_items=False)
    if with_reviews:
        materials = replace(materials, reviews=narrowing.load(connection, brief.place.id))
    domains = [domain for domain in materials.domains if domain.name == brief.place.domain]
    is_unread = complete and reviews.unread(connection, brief.place.id, reader_version())
    if not domains or materials.missing_examples() or is_unread:
        raise LibraryError(f"{brief.place.name} is not up to date. Run `placebrief build` first.")
    return replace(materials, domains=domains)


def current_table(
    connection: sql.Connection, place_id: str, *, with_terms: bool = True
) -> ClauseTable | None:
    """The stored table of a place's clauses, unless its reviews may have changed since."""
    if places.is_stale(connection, place_id):
        return None
    return briefs.clause_table(connection, place_id, with_terms=with_terms)


def clause_table_of(
    connection: sql.Connection, brief: Brief, narrowing: Narrowing = EVERY_REVIEW
) -> ClauseTable:
    """With every column."""
    if narrowing or not (table := current_table(connection, brief.place.id)):
        from placebrief.analysis.clauses import table_of

        return table_of(materials_of(connection, brief, narrowing))
    return table


class CountedReviews(NamedTuple):
    reviews: list[Review]
    """In order of id."""
    repeats: set[str]
    read: set[str]
    """The ids of those that have a reading and are no repeats."""

    def distinct(self) -> list[Review]:
        return [review for review in self.reviews if review.id not in self.repeats]


def counted_reviews(
    connection: sql.Connection, brief: Brief, narrowing: Narrowing = EVERY_REVIEW
) -> CountedReviews:
    place_id = brief.place.id
    if not narrowing and (table := current_table(connection, place_id, with_terms=False)):
        live = sorted(reviews.as_listed(reviews.live(connection, place_id)), key=lambda review: review.id)
        read = set(table.review_ids)
        left_out = {review.id for review in live if review.id not in read and review.parts()}
        if len(left_out) == brief.repeats:  # or else the reader failed on some
            return CountedReviews(live, left_out, read)

    kept = narrowing.load(connection, place_id)
    distinct = {item.review.id: item for item in without_repeats(kept)}
    return CountedReviews(
        [item.review for item in kept],
        {item.review.id for item in kept} - distinct.keys(),
        {review_id for review_id, item in distinct.items() if item.readings},
    )


def check_top(top: int) -> None:
    if top < 1:
        raise InputError(f"top is {top}. Give 1 or more.")


def every_point(
    connection: sql.Connection,
    place_id: str,
    narrowing: Narrowing,
    labels: str | None,
    *,
    with_peers: bool = True,
) -> Brief:
    """Without `with_peers`, only its keywords are set beside the other places."""
    state = decisions.state_of(connection, place_id)
    # A narrowed brief has evidence of its own, and needs the whole one's only to match decisions.
    whole = stored_brief(connection, place_id, with_evidence=not narrowing or bool(state.on("point")))
    return assembled(connection, whole, state, narrowing, labels, with_peers=with_peers)


def read_brief(
    connection: sql.Connection,
    place_id: str,
    top: int = DEFAULT_TOP,
    narrowing: Narrowing = EVERY_REVIEW,
    labels: str | None = None,
) -> Brief:
    check_top(top)
    return specific(every_point(connection, place_id, narrowing, labels), top)


def assembled(
    connection: sql.Connection,
    whole: Brief,
    state: ModerationState,
    narrowing: Narrowing = EVERY_REVIEW,
    labels: str | None = None,
    *,
    with_peers: bool = True,
) -> Brief:
    """With every point, from a stored brief and its decisions."""
    brief = whole
    if narrowing:
        from placebrief.analysis.digest import digest

        materials = materials_of(connection, whole, narrowing)
        brief = replace(digest(materials), photos=whole.photos, cover=whole.cover)
        brief = labelled(brief, whole.labels)
        state = points.narrowed(state, whole, (item.review.id for item in materials.reviews))
    brief = moderated(brief, state)
    if with_peers:
        return labelled(beside_others(connection, brief, whole), labels)
    ours, counted = (replace(one, aspects=[], claims=[], pros=[], cons=[]) for one in (brief, whole))
    return labelled(replace(brief, keywords=beside_others(connection, ours, counted).keywords), labels)


def beside_others(connection: sql.Connection, brief: Brief, whole: Brief) -> Brief:
    """`whole` is the stored brief, which the library's tallies count."""
    return compared(brief, briefs.read_tallies(connection, needed_tallies(brief)), contributions(whole))
