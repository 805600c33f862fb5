"""A check on groups that vectors alone have found: any two complaints about one thing lie close together."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from placebrief.reviews.corpus import Corpus, Indices
from placebrief.reviews.languages import WORD, language, phrase_key
from placebrief.reviews.mentions import Mentions
from placebrief.reviews.qualities import is_general
from placebrief.reviews.subjects import WHOLE

ANCHOR_SHARE = 0.5
LOOSE_ANCHOR_SHARE = 0.34
"""For a group with no one subject, whose terms count among its words."""


def _content_words(corpus: Corpus, clause: int, *, terms: bool) -> set[str]:
    """The stems of the words that tell what a clause is about."""
    code, text, (start, end) = corpus.language_of(clause), corpus.text(clause), corpus.bounds(clause)
    text = text[start:end]
    for term in () if terms else corpus.terms.of(clause):
        text = text.replace(corpus.term(term), " ")
    if code in ("zh", "ja"):
        import rjieba

        words = [word for word in rjieba.cut(text.lower()) if word.isalpha()]
    else:
        words = WORD.findall(text.lower())
    known = language(code)
    return {
        phrase_key(word, code)
        for word in words
        if len(word) > 1
        and not any(word in listed for listed in (known.function, known.degree, known.whole))
        and not is_general(word, code)
    }


def sharing_a_word(
    corpus: Corpus, clauses: Indices, share: float = LOOSE_ANCHOR_SHARE, *, terms: bool = True
) -> NDArray[np.bool_]:
    """Which clauses have their commonest word, if that is in this share of their reviews."""
    words = [_content_words(corpus, clause, terms=terms) for clause in clauses.tolist()]
    reviews = corpus.review_of[clauses].tolist()
    uses = {(word, review) for review, some in zip(reviews, words, strict=True) for word in some}
    commonest = Counter(word for word, _ in sorted(uses)).most_common(1)
    anchor = next((word for word, count in commonest if count >= max(2, share * len(set(reviews)))), None)
    return np.array([anchor in some for some in words], bool)


def anchored(corpus: Corpus, mentions: Mentions, members: list[int]) -> tuple[list[int], int | None]:
    """The members that share a word beyond their subject, and that subject if they have one."""
    subject, size = Counter(mentions.subjects[members].tolist()).most_common(1)[0]
    has_subject = subject != WHOLE and 2 * size > len(members)
    if has_subject:
        members = [member for member in members if mentions.subjects[member] == subject]
    share = ANCHOR_SHARE if has_subject else LOOSE_ANCHOR_SHARE
    kept = sharing_a_word(corpus, mentions.clauses[members], share, terms=not has_subject)
    return np.array(members)[kept].tolist(), subject if has_subject else None
