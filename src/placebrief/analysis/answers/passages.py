"""Open questions: the model's spans in the best passages, grouped, then counted over every review."""

import re
from collections.abc import Iterator

import numpy as np

from placebrief.analysis.answers.concordance import Mask, bare, singular, words_in
from placebrief.analysis.answers.meaning import Meaning
from placebrief.analysis.answers.names import Name, gathered, listed, trimmed
from placebrief.analysis.answers.retrieval import Finding, Search
from placebrief.analysis.reviews.corpus import Indices
from placebrief.records.readings import Role, normalise
from placebrief.text.languages import language
from placebrief.text.words import UNSPACED, capitalised, length_in_words

PASSAGES = 40
MAX_PASSAGE = 600
"""Characters. A longer sentence is a list or a rant, and takes the time of ten."""
MIN_MARGIN = 1
NAME_WORDS = 3
SAME_PASSAGE = 0.93
ALIKE_ANSWER, ALIKE_MENTION = 0.6, 0.4
MIN_SHARE_BESIDE = 0.2
_WANTS_THINGS = re.compile(r"^\W*(?:what|which|qu[eé]|cu[aá]l)|(?<!为)什么|哪些|啥")
_LISTING = re.compile(r"\s*(?:[,;/]|\bor\b|\band (?=the |a |an ))\s*(?:and )?")


def items_of(span: str) -> list[str]:
    """The things that a span lists. Two words alone keep their "and": fish and chips."""
    items = [item for item in _LISTING.split(span) if item]
    return [part for item in items for part in (item.split(" and ") if len(items) > 1 else [item])]


def best_passages(search: Search, among: Mask, limit: int) -> Iterator[int]:
    """Clauses that the model can read, the likeliest first. None repeats another, or shares its passage."""
    corpus, taken = search.corpus, list[int]()
    candidates = np.flatnonzero(among)
    scores = search.similarity[candidates] + 0.1 * (corpus.clauses["role"][candidates] == Role.TIP)
    if _WANTS_THINGS.search(search.query.text.lower()):  # "Breakfast was great" does not say what it was
        scores += 0.1 * np.minimum(np.bincount(corpus.terms.clause, minlength=len(among))[candidates], 4)
    for clause in (
        candidates[np.argsort(-scores, kind="stable")].tolist() if search.query.language == "en" else ()
    ):
        first, last = search.passage(clause)
        is_repeat = bool(taken) and (
            search.words.sentences[clause] in search.words.sentences[taken]
            or (corpus.vectors[taken] @ corpus.vectors[clause]).max() >= SAME_PASSAGE
        )
        if search.can_extract(clause) and last - first <= MAX_PASSAGE and not is_repeat:
            taken.append(clause)
            yield clause
            if len(taken) == limit:
                return


def _clause_at(search: Search, near: int, start: int, end: int) -> int:
    """The clause of a passage that holds most of a span."""
    sentences = search.words.sentences
    choices = [
        at
        for at in (near, near - 1, near + 1)
        if 0 <= at < len(sentences) and sentences[at] == sentences[near]
    ]
    return max(
        choices,
        key=lambda at: min(end, search.corpus.bounds(at)[1]) - max(start, search.corpus.bounds(at)[0]),
    )


def _content(search: Search, phrase: str) -> list[str]:
    """The words of a phrase that could answer the question: not its own, and not mere praise."""
    known, asked = language(search.corpus.language), set(bare(search.query.text))
    idle = known.function | known.whole | known.degree | set(listed("verdicts"))
    if UNSPACED.search(phrase):
        return [] if phrase in idle or set(phrase) <= asked or phrase in listed("kinds") else [phrase]
    return [word for word in words_in(phrase) if word not in idle and singular(word) not in asked]


def _named(search: Search, spellings: list[str], among: Mask) -> Iterator[tuple[Name, Indices]]:
    for name in gathered([one for one in spellings if _content(search, one)], search.words):
        if len(clauses := name.uses.clauses[among[name.uses.clauses]]):
            yield name, clauses


def _label(span: str) -> str:
    return capitalised(" ".join(span.split()).strip(".,;:!()，。"))


def _said(search: Search, spans: dict[int, str], among: Mask) -> Iterator[Finding]:
    """A longer answer is given by every clause that is like its own, and has half of its words."""
    words, vectors, free = search.words, search.corpus.vectors, among.copy()
    supports = {}
    for clause, span in spans.items():
        content = _content(search, span)
        shared = sum(
            (words.mask(words.uses(word).clauses).astype(int) for word in content), np.zeros(words.count, int)
        )
        is_alike = (2 * shared >= len(content)) & (vectors @ vectors[clause] >= ALIKE_ANSWER) & among
        supports[clause] = is_alike | words.mask(np.array([clause]))
    free[list(spans)] = True
    for clause in sorted(supports, key=lambda clause: -np.count_nonzero(supports[clause])):
        if free[clause]:
            yield Finding(_label(spans[clause]), np.flatnonzero(supports[clause] & free), np.array([clause]))
            free &= ~supports[clause]


def _is_warning(search: Search, clause: int) -> bool:
    """ "The mojito was awful" does not say what to order."""
    return search.query.form == "recommendation" and bool(search.corpus.clauses["polarity"][clause] < 0)


def passages_by_meaning(meaning: Meaning) -> list[Finding]:
    """The reranker's words in the clauses that answer best, each with those of the others that have them too."""
    search, findings = meaning.search, list[Finding]()
    left = meaning.best(lambda at: not _is_warning(search, at))
    spans = {at: search.words.texts[at][slice(*search.judged(at).span)] for at in left.tolist()}
    having = {
        at: search.words.mask(np.append(search.words.uses(span).clauses, at))
        for at, span in spans.items()
        if _content(search, span)
    }
    while choices := [at for at in left.tolist() if at in having]:
        best = max(choices, key=lambda at: search.review_count(left[having[at][left]]))
        findings.append(
            Finding(_label(spans[best]), left[having[best][left]], np.array([best]), rank=len(findings))
        )
        left = left[~having[best][left]]
    return findings


def _from_terms(search: Search, relevant: Mask) -> list[Finding]:
    """The terms that mostly stand beside the question's subject."""
    corpus = search.corpus
    spellings = [corpus.term(term) for term in np.flatnonzero(relevant[corpus.terms.clause]).tolist()]
    return [
        Finding(name.written(corpus), clauses)
        for name, clauses in _named(search, spellings, relevant)
        if search.review_count(clauses) > 1 and len(clauses) >= MIN_SHARE_BESIDE * name.size
    ]


def open_answers(search: Search) -> list[Finding]:
    corpus, words, relevant = search.corpus, search.words, search.relevant()
    if not search.query.names and not search.query.claims:
        relevant &= search.similarity >= ALIKE_ANSWER
    if not any(map(search.can_extract, np.flatnonzero(relevant).tolist())):
        return _from_terms(search, relevant) if _WANTS_THINGS.search(search.query.text.lower()) else []
    spellings, spans, read, chosen = [], {}, [], []
    for near in best_passages(search, relevant, PASSAGES):
        start, end, margin = search.extract(near)
        read.append(near)
        if margin >= MIN_MARGIN and _content(search, span := corpus.text(near)[start:end]):
            if short := [
                item for item in items_of(span) if length_in_words(trimmed(item, "en")) <= NAME_WORDS
            ]:
                spellings += short
                chosen.append((words.sentences[near], start, end))
            else:
                spans[_clause_at(search, near, start, end)] = span
    findings, was_read = (
        list(_said(search, spans, relevant)),
        words.around(words.mask(np.array(read, np.intp))),
    )
    for name, clauses in _named(search, spellings, words.around(relevant) & search.is_about_here):
        seen = name.uses.where(was_read[name.uses.clauses])
        is_chosen = [
            any(words.sentences[at] == one and first < end and start < last for one, first, last in chosen)
            for at, start, end in seen.rows()
        ]
        # A word that the model mostly passes over is no answer in the passages that it has not read either.
        if any(is_chosen) and np.mean(is_chosen) >= 0.5:
            quotable = seen.clauses[is_chosen]
            vector = normalise(corpus.vectors[quotable].sum(0))
            alike = clauses[corpus.vectors[clauses] @ vector >= ALIKE_MENTION]
            findings.append(Finding(name.written(corpus), np.union1d(alike, quotable), quotable))
    return findings
