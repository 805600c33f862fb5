"""A brief, as a pure function of one place's stored results and its domain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import fsum

from threadpoolctl import threadpool_limits

from placebrief.brief import Brief, BriefPlace, SourceRating
from placebrief.domains import Domain
from placebrief.photos.gallery import SeenPhoto, arrange
from placebrief.photos.scenes import prompts_of
from placebrief.records import Place, ReadReview
from placebrief.reviews.alerts import find_alerts
from placebrief.reviews.aspects import AspectMatcher, score_aspects
from placebrief.reviews.corpus import Corpus, Vectors
from placebrief.reviews.domain_choice import choose_domain
from placebrief.reviews.evidence import Evidence
from placebrief.reviews.keywords import candidate_keywords
from placebrief.reviews.points import good_to_know, pros_and_cons
from placebrief.reviews.priorities import fix_first
from placebrief.reviews.repeats import without_repeats
from placebrief.reviews.subjects import Subjects
from placebrief.reviews.summary import summarise
from placebrief.reviews.topics import find_topics

METHOD = 2
"""Raise this when the same stored results come to give another brief, so that briefs are made again."""


@dataclass(frozen=True)
class Materials:
    place: Place
    reviews: Sequence[ReadReview]
    photos: Sequence[SeenPhoto]
    domains: Sequence[Domain]
    """The user's choice, or the domains to choose from."""
    examples: dict[str, Vectors]
    prompts: dict[str, Vectors]

    def missing_examples(self) -> list[str]:
        needed = {word for domain in self.domains for word in domain.phrases()}
        return sorted(needed - set(self.examples)) if any(item.readings for item in self.reviews) else []

    def missing_prompts(self) -> list[str]:
        needed = {prompt for domain in self.domains if self.photos for prompt in prompts_of(domain)}
        return sorted(needed - set(self.prompts))

    def corpus(self, reviews: Sequence[ReadReview] | None = None) -> Corpus:
        """The clauses of these reviews, or of all but repeats, with any terms that the domain has learned."""
        read = [
            item for item in (without_repeats(self.reviews) if reviews is None else reviews) if item.readings
        ]
        # Only a user's own domain has learned anything, and then there is no other to choose.
        if lexicon := self.domains[0].lexicon:
            read = [lexicon.extend_review(item, self.examples) for item in read]
        return Corpus(read)


def _mean_rating(reviews: Sequence[ReadReview]) -> float | None:
    ratings = [item.review.rating for item in reviews if item.review.rating is not None]
    return round(fsum(ratings) / len(ratings), 2) if ratings else None


def _by_source(reviews: Sequence[ReadReview]) -> list[SourceRating]:
    sources = sorted({item.review.source for item in reviews} - {""})
    groups = {source: [item for item in reviews if item.review.source == source] for source in sources}
    return [SourceRating(source, len(group), _mean_rating(group)) for source, group in groups.items()]


def digest(materials: Materials) -> Brief:
    # Sums split over threads round differently, and the brief must not depend on the machine's cores.
    with threadpool_limits(1):
        counted = without_repeats(materials.reviews)
        corpus = materials.corpus(counted)
        place = materials.place
        domain = choose_domain(place, corpus, materials.domains, materials.examples)
        brief = Brief(
            place=BriefPlace(place.id, place.name, domain.name, place.city, place.postal_code),
            review_count=len(materials.reviews),
            rating=_mean_rating(counted),
            score=0.0,
            repeats=len(materials.reviews) - len(counted),
            sources=_by_source(counted),
        )
        if materials.photos:
            gallery = arrange(materials.photos, domain, materials.prompts)
            brief = replace(brief, photos=gallery.photos, cover=gallery.cover)
        return _with_opinions(brief, corpus, domain, materials.examples) if corpus.reviews else brief


def _with_opinions(brief: Brief, corpus: Corpus, domain: Domain, examples: dict[str, Vectors]) -> Brief:
    evidence, matcher = Evidence(corpus), AspectMatcher(domain, examples)
    subjects = Subjects(corpus, brief.place.name)
    pros, cons = pros_and_cons(evidence, subjects, matcher)
    keywords = candidate_keywords(corpus, f"{brief.place.name} {brief.place.city or ''}")
    return replace(
        brief,
        score=corpus.score(),
        reviews_read=len(corpus.reviews),
        language=corpus.language,
        period=evidence.timeline.period(),
        summary=summarise(evidence, pros, cons, keywords),
        pros=[finding.point for finding in pros],
        cons=[finding.point for finding in cons],
        alerts=find_alerts(evidence, domain.alerts),
        fix_first=fix_first(evidence, cons),
        good_to_know=good_to_know(evidence, matcher),
        topics=find_topics(evidence, subjects, matcher),
        aspects=score_aspects(evidence, matcher),
        keywords=keywords,
    )
