"""Asking a place of the library a question."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

import sqlalchemy as sql
from threadpoolctl import threadpool_limits

from placebrief.analysis.answers.answering import Answering, Outcome
from placebrief.analysis.answers.counts import MAX_CONCEALED
from placebrief.analysis.answers.place import AskedPlace
from placebrief.analysis.answers.questions import Query, checked, counted_facets
from placebrief.analysis.answers.retrieval import Models
from placebrief.analysis.labelling import labelled
from placebrief.analysis.moderation.applying import moderated
from placebrief.analysis.moderation.points import hidden_words
from placebrief.analysis.reviews.repeats import without_repeats
from placebrief.facets import catalogue
from placebrief.models.answerer import shared_answerer
from placebrief.models.questions import shared_question_model
from placebrief.models.reader import shared_reader
from placebrief.models.reranker import shared_reranker
from placebrief.records.answers import Answers
from placebrief.records.brief import Keyword
from placebrief.records.reviews import ReadReview
from placebrief.services.assembly import EVERY_POINT, materials_of
from placebrief.services.gate import OpenGate
from placebrief.store import briefs, reviews
from placebrief.store.packing import Item


def _models() -> Models:
    """Each model loads when it is first used, so a question that needs no answerer never downloads it."""
    return Models(
        cache(lambda word: shared_reader().embed([word])[0]),
        cache(lambda sentence: shared_reader().embed_sentence(sentence)),
        lambda question, passage: shared_answerer().extract(question, passage),
        lambda clause, span: shared_question_model().presence(clause, span),
        cache(lambda question: shared_question_model().probe(question)),
        cache(lambda question, passage: shared_reranker().judge(question, passage)),
    )


def _asked_place(gate: OpenGate, labels: str | None) -> AskedPlace:
    """Words come only from the reviews that the gate lets through."""
    connection, stored = gate.connection, gate.stored
    materials = materials_of(connection, stored, complete=False, with_reviews=False)
    (domain,), whole = materials.domains, labelled(moderated(stored, gate.state), labels)
    only_claims = replace(
        whole, summary=[], pros=[], cons=[], alerts=[], good_to_know=[], topics=[], keywords=[]
    )

    def loaded(review_ids: Collection[str] | None) -> list[ReadReview]:
        if review_ids is None:
            return reviews.load(connection, gate.place_id)
        return reviews.with_their_readings(connection, list(gate.as_written(sorted(review_ids)).values()))

    return AskedPlace(
        domain=domain,
        stored=stored,
        counts=gate.brief(only_claims, EVERY_POINT),
        shown=cache(lambda: gate.brief(whole, EVERY_POINT)),
        corpus=lambda ids: materials.corpus(gate.readable(loaded(ids))),
        distinct=lambda ids: materials.corpus(gate.readable(without_repeats(loaded(ids)))),
        load_texts=lambda: reviews.texts(connection, gate.place_id),
        load_stamps=lambda: reviews.stamps(connection, gate.place_id),
        examples=materials.examples,
        hidden=hidden_words(stored, gate.state) if gate.state.on("point") else None,
        dismissed=gate.withholding.dismissed,
    )


def _awaits_a_moderator(gate: OpenGate, query: Query, outcome: Outcome, models: Models) -> bool:
    """ "No rats" alone would mislead while a report of one waits."""
    withholding = gate.withholding
    is_searched = bool(query.things) or outcome.is_by_meaning
    if not (is_searched and query.form in ("yes_no", "opinion") and withholding.being_checked):
        return False
    place = _asked_place(OpenGate(gate.connection, gate.place_id, gate.stored), None)
    waiting = Answering(replace(place, distinct=lambda _: place.corpus(withholding.being_checked)), models)
    shown = {answer.stance: answer.reviews for answer in outcome.answers}
    for answer in waiting.by_meaning(query) if outcome.is_by_meaning else waiting.searched(query):
        reports = len({span.review_id for span in answer.spans if withholding.reports.overlap(span)})
        if reports > MAX_CONCEALED * (reports + shown.get(answer.stance, 0)):
            return True
    return False


def gate_for(question: str, gate_type: type[OpenGate], connection: sql.Connection, place_id: str) -> OpenGate:
    """With only as much of the brief as the question needs, since a large place's is slow to decode."""
    if (facets := counted_facets(checked(question))) is not None:

        def keeps(item: Item) -> bool:
            claim = None if isinstance(item, Keyword) else item.claim
            return claim is not None and (claim[:-1] in facets or claim[:-1] not in catalogue())

        gate = gate_type(connection, place_id, briefs.load(connection, place_id, keeps))
        if not gate.state.on("point"):  # a decision is matched against every point
            return gate
    return gate_type(connection, place_id)


def ask(gate: OpenGate, question: str, *, labels: str | None = None) -> Answers:
    question, models, stored = checked(question), _models(), gate.stored
    answering, answers, parts = Answering(_asked_place(gate, labels), models), [], []
    with threadpool_limits(1):
        for number, query in enumerate(answering.queries(question)):
            if _awaits_a_moderator(gate, query, outcome := answering.outcome(query), models):
                outcome = Outcome(is_concealed=True)
            answers += [replace(answer, part=number) for answer in outcome.answers]
            parts.append(answering.part(query, outcome))
    lines = [f"{part.subject or part.question} · {part.conclusion}" for part in parts]
    return Answers(
        question,
        answers,
        parts[0].form,
        stored.place,
        stored.language,
        withheld=gate.withholding.in_all(),
        conclusion="; ".join(lines) if len(parts) > 1 else parts[0].conclusion,
        parts=parts,
    )
