"""A summary made of quotes: the main pros and the main complaint, in the words that most guests share."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import fsum, sqrt

import numpy as np

from placebrief.brief import Keyword, Point, Quote
from placebrief.readings import Role, unit
from placebrief.reviews.clusters import spread
from placebrief.reviews.corpus import Corpus, Indices
from placebrief.reviews.evidence import Evidence, echo, length_fault
from placebrief.reviews.languages import WORD, language
from placebrief.reviews.points import Finding
from placebrief.reviews.rarity import distinctive
from placebrief.words import UNSPACED, length_in_words

WORDS = 70
SLACK = 6
QUOTE_WORDS = (6, 16)
SAMPLE = 150
SHORTLIST = 40
MIN_QUOTABLE = 0.4
SAME_STATEMENT = 0.8
MOSTLY_BAD = -0.2
SAME_WORDING = 0.6
ENOUGH = 50
"""Words from widely shared points, beyond which a summary is not padded with lesser ones."""
MIN_SHARE = 0.08
"""A point that fewer of the reviews make is quoted only if it is the main complaint, or there is little else."""
MANY_REVIEWS = 20
FILLING_REVIEWS = 5
"""A further complaint that so many make may fill a short summary."""
OUTWEIGHED = 1.2
SPARED = 0.15
"""Complaints are wordier than praise, so their share of the clauses overstates them by about this."""

# What a quote is chosen for, beside reading well. Set on the dev places of the summary sets.
POINT_WORDING = 0.25
PLACE_WORDING = 1.3
WORD_COST = 0.16
TYPICAL = 2.2
SURE = 0.8
ECHO = 0.3
GENERAL = 0.35
PERSONAL = 0.5
PARTICULAR = 0.5


def _wording(text: str) -> set[str]:
    """Words and pairs of words; in Chinese, characters and pairs of characters."""
    words = WORD.findall(UNSPACED.sub(r" \g<0> ", text.lower()))
    return {*words, *map(" ".join, pairwise(words))}


def _common_pairs(corpus: Corpus) -> dict[str, float]:
    """For each pair of words in the place's opinions, the share of other reviews that have it too."""
    reviews = spread(np.arange(len(corpus.reviews)), SAMPLE)
    opinions = np.flatnonzero((corpus.clauses["role"] == Role.OPINION) & np.isin(corpus.review_of, reviews))
    uses = {
        (gram, review)
        for clause, review in zip(opinions.tolist(), corpus.review_of[opinions].tolist(), strict=True)
        for gram in _wording(corpus.text(clause)[slice(*corpus.bounds(clause))])
        if " " in gram
    }
    return {gram: (count - 1) / len(reviews) for gram, count in Counter(gram for gram, _ in uses).items()}


class _Summary:
    def __init__(self, evidence: Evidence, particulars: list[str]) -> None:
        self._evidence, self._particulars = evidence, particulars
        self._common = _common_pairs(evidence.corpus)
        self.quotes: dict[int, Quote] = {}
        self.aspects: dict[int, str | None] = {}

    def length(self) -> float:
        return sum(length_in_words(quote.text) for quote in self.quotes.values())

    def _style(self, text: str, wording: set[str], label: str) -> float:
        """How well a clause stands in a summary, whatever others say."""
        code = self._evidence.corpus.language
        words = language(code)
        return (
            ECHO * echo(text, label, code)
            + GENERAL * (bool(wording & words.present) + bool(wording & words.plural))
            + PARTICULAR * any(phrase in text.lower() for phrase in self._particulars)
            - PERSONAL * len(wording & words.personal)
            - WORD_COST * length_in_words(text)
            - 2 * length_fault(text, QUOTE_WORDS)
            - text.isupper()
            - (".." in text)
        )

    def add(self, clauses: Indices, point: Point | None = None) -> None:
        """Quote the clause that shares most wording with the others, unless the summary already says it."""
        corpus, fitness = self._evidence.corpus, self._evidence.fitness
        centre = unit(corpus.vectors[clauses].sum(0))
        if any(corpus.vectors[taken] @ centre >= SAME_STATEMENT or taken in clauses for taken in self.quotes):
            return
        sample = spread(clauses, SAMPLE).tolist()
        uses = Counter(gram for clause in sample for gram in _wording(corpus.quote(clause).text))
        quoted = [_wording(quote.text) for quote in self.quotes.values()]
        said = {gram for wording in quoted for gram in wording if " " in gram}
        merits = (
            fitness[clauses]
            + TYPICAL * corpus.vectors[clauses] @ centre
            + SURE * np.abs(corpus.scores[clauses])
        )
        label = point.label if point else ""
        room = WORDS + SLACK - self.length()
        options = []
        for at in np.argsort(-merits, kind="stable")[:SHORTLIST].tolist():
            clause, quote = int(clauses[at]), corpus.quote(clauses[at])
            wording = _wording(quote.text)
            is_repeat = any(
                len(wording & taken) >= SAME_WORDING * min(len(wording), len(taken)) for taken in quoted
            )
            if length_in_words(quote.text) > room or corpus.quotable[clause] < MIN_QUOTABLE or is_repeat:
                continue
            shared = fsum(
                POINT_WORDING * sqrt(max(uses[gram] - 1, 0) / len(sample))
                + PLACE_WORDING * self._common.get(gram, 0)
                for gram in wording - said
            )
            options.append((merits[at] + shared + self._style(quote.text, wording, label), -clause, quote))
        if options:
            _, chosen, quote = max(options)
            self.quotes[-chosen], self.aspects[-chosen] = quote, point.aspect if point else None


def _varied(findings: Sequence[Finding]) -> list[Finding]:
    """By weight, but each further point on one aspect counts for half the one before."""
    seen: Counter[str | None] = Counter()
    weights = []
    for finding in findings:
        weights.append(
            finding.weight
            * 0.5 ** seen[finding.point.aspect]
            * (1 if finding.point.trend != "fading" else 0.5)
        )
        seen[finding.point.aspect] += 1
    return [findings[at] for at in np.argsort(-np.array(weights), kind="stable").tolist()]


def _is_outweighed(finding: Finding) -> bool:
    other = finding.point.disputed_by
    return other is not None and other.reviews > OUTWEIGHED * finding.point.reviews


def _add_points(summary: _Summary, corpus: Corpus, pros: Sequence[Finding], cons: Sequence[Finding]) -> None:
    """Complaints take their place first, so that praise cannot crowd them out, and about their share of it."""
    scores = corpus.scores[corpus.clauses["role"] == Role.OPINION]
    room = WORDS * (np.sum(scores < 0) / max(len(scores), 1) - SPARED)
    further = [con for con in _varied(cons[:8])[1:] if not _is_outweighed(con)]
    for con in [*cons[:1], *further]:
        if not summary.quotes or (summary.length() < room and con.point.share >= MIN_SHARE):
            summary.add(con.clauses, con.point)
    for pro in _varied(pros[:12]):
        if not _is_outweighed(pro) and (pro.point.share >= MIN_SHARE or summary.length() < ENOUGH):
            summary.add(pro.clauses, pro.point)
    for con in further:
        if summary.length() < WORDS - 2 * SLACK and con.point.reviews >= FILLING_REVIEWS:
            summary.add(con.clauses, con.point)


def summarise(
    evidence: Evidence, pros: Sequence[Finding], cons: Sequence[Finding], keywords: Sequence[Keyword]
) -> list[Quote]:
    corpus = evidence.corpus
    particulars = [keyword.phrase.lower() for keyword in distinctive(keywords, corpus.language, {}, 0)]
    summary = _Summary(evidence, particulars)
    _add_points(summary, corpus, pros, cons)

    # With few reviews there are few points, and single opinions fill the rest.
    opinions = np.flatnonzero(np.isin(corpus.clauses["role"], (Role.OPINION, Role.VERDICT)))
    merits = (
        evidence.fitness[opinions]
        + np.abs(corpus.scores[opinions]) / 2
        - (corpus.clauses["role"][opinions] == Role.VERDICT)
    )
    outweighed = {
        clause for side in (*pros, *cons) if _is_outweighed(side) for clause in side.clauses.tolist()
    }
    enough = ENOUGH if len(corpus.reviews) >= MANY_REVIEWS else WORDS - 2 * SLACK
    for clause in opinions[np.argsort(-merits, kind="stable")[:SHORTLIST]].tolist():
        if summary.length() < enough and clause not in outweighed:
            summary.add(np.array([clause]))
    if not summary.quotes and len(opinions):
        return [evidence.best_quote(opinions)]

    mostly = 1 if corpus.tones.mean() >= MOSTLY_BAD else -1
    # The prevailing side comes first, and quotes on one aspect stand together.
    groups = {at: (mostly * corpus.scores[at] < 0, summary.aspects[at]) for at in summary.quotes}
    firsts = list(groups.values())
    return [
        summary.quotes[at] for at in sorted(groups, key=lambda at: (groups[at][0], firsts.index(groups[at])))
    ]
