"""Every clause of a place, with what the brief counts it for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from placebrief.analysis.digest import Materials
from placebrief.analysis.reviews.claims import MIN_POLARITY, PlaceClaims
from placebrief.analysis.reviews.tabulating import tabulated
from placebrief.records.brief import Quote, Side
from placebrief.records.clause_table import ClauseTable
from placebrief.records.readings import POLARITIES, SCORES, Role
from placebrief.records.reviews import TEXT_FIELDS, Review


@dataclass(frozen=True)
class Clause:
    review: Review
    quote: Quote
    polarity: str
    score: float
    role: Role
    terms: list[str]
    claims: list[str]
    judgements: list[tuple[str, Side]]
    """The aspects in whose scores it counts."""

    @property
    def aspects(self) -> list[str]:
        return sorted({aspect for aspect, _ in self.judgements})

    @property
    def is_complaint(self) -> bool:
        is_blame = self.score <= -MIN_POLARITY and self.role in (Role.OPINION, Role.VERDICT)
        return is_blame or any(claim.endswith("-") for claim in self.claims)


def table_of(materials: Materials, *, with_repeats: bool = False) -> ClauseTable:
    """`materials` has the place's one domain. By default repeated reviews are left out, as in the brief."""
    corpus = materials.corpus(materials.reviews if with_repeats else None)
    if not len(corpus.clauses):
        return ClauseTable()
    return tabulated(PlaceClaims(corpus, materials.domains[0], materials.examples))


def clauses_in(
    table: ClauseTable, reviews: Mapping[str, Review], only: Iterable[int] | None = None
) -> list[Clause]:
    """Those of these reviews, at any position or `only` at these."""
    claims, judgements = table.by_clause(table.claims.items()), table.by_clause(table.judging())
    terms = table.by_clause((term, [clause]) for term, clause in enumerate(table.term_clauses))
    clauses = []
    for at in range(len(table.reviews)) if only is None else sorted(only):
        if review := reviews.get(table.review_ids[table.reviews[at]]):
            field, start, end = TEXT_FIELDS[table.fields[at]], table.starts[at], table.ends[at]
            text = getattr(review, field)
            clauses.append(
                Clause(
                    review,
                    Quote(review.id, field, start, end, text[start:end], review.date),
                    POLARITIES[table.polarities[at] + 1],
                    SCORES[table.scores[at]],
                    Role(table.roles[at]),
                    [text[table.term_starts[term] : table.term_ends[term]] for term in terms[at]],
                    list(claims[at]),
                    list(judgements[at]),
                )
            )
    return clauses


def clauses_of(materials: Materials, *, with_repeats: bool = False) -> list[Clause]:
    reviews = {item.review.id: item.review for item in materials.reviews}
    return clauses_in(table_of(materials, with_repeats=with_repeats), reviews)
