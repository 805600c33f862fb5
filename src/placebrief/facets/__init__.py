"""The catalogue of facets. A claim is a facet with a sign: `room.size-` is "Small rooms"."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

KINDS = {"hotel": "h", "restaurant": "r", "attraction": "a"}
SIGNS = "+-"


@dataclass(frozen=True)
class Facet:
    id: str
    kinds: str
    """The letters of the kinds of place that it is for."""
    is_vague: bool = False
    """It judges a thing with no more detail, and gives way to the other facets of its family."""
    terms: str = ""
    """What the terms of its clauses are: named `things` such as dishes, mere `details`, or of no interest."""


@cache
def catalogue() -> dict[str, Facet]:
    with Path(__file__).with_name("facets.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {row["id"]: Facet(row["id"], row["for"], bool(row["vague"]), row["terms"]) for row in rows}


@cache
def claim_ids() -> tuple[str, ...]:
    """In the order of the reader's columns, by which stored readings name their claims."""
    return tuple(facet + sign for sign in SIGNS for facet in catalogue())


@cache
def amenities() -> dict[str, dict[str, str]]:
    """Things narrower than a facet that travellers often ask for. Under each language's code are its names."""
    with Path(__file__).with_name("amenities.tsv").open(encoding="utf-8", newline="") as file:
        return {row["amenity"]: row for row in csv.DictReader(file, delimiter="\t")}


@cache
def generic_terms() -> tuple[str, ...]:
    """Terms like these, in any language, name no thing in particular."""
    return tuple(Path(__file__).with_name("generic-terms.txt").read_text(encoding="utf-8").splitlines())


def facet_of(claim: str) -> Facet:
    """A user's own facet is for any kind of place."""
    return catalogue().get(claim[:-1]) or Facet(claim[:-1], "".join(KINDS.values()))


def family(facet_or_claim: str) -> str:
    return facet_or_claim.rstrip(SIGNS).partition(".")[0]


def polarity_of(claim_or_sign: str) -> int:
    """1 for praise and -1 for blame, as the reader gives polarity."""
    return 1 if claim_or_sign.endswith("+") else -1


def opposite(claim: str) -> str:
    return claim[:-1] + ("-" if claim.endswith("+") else "+")


def with_specifics(claim: str) -> tuple[str, ...]:
    """A vague claim stands for its whole family: a place with thin walls is not quiet."""
    if not facet_of(claim).is_vague:
        return (claim,)
    others = (facet + claim[-1] for facet in catalogue() if family(facet) == family(claim))
    return tuple(dict.fromkeys([claim, *others]))
