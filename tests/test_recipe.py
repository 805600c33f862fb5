"""The parts of the reader's recipe whose faults would pass unseen, as a slightly worse model."""

import numpy as np
import pytest

from placebrief.models import heads
from placebrief.models.decode import tagged_spans
from placebrief.models.reader import WEIGHTS, shared_reader
from placebrief.models.tokens import Tokeniser, Tokens
from training.export import imported
from training.lessons import LABEL_COLUMNS, aligned, blended
from training.network import infer
from training.passages import Mark, Passage
from training.windows import TAGS, to_window


def test_the_shipped_graph_computes_what_its_network_does():
    text, tokenise = "Lovely staff, tiny room no lift.\nThe pad thai was bland.", Tokeniser()
    ((_, exact),) = infer(imported(WEIGHTS), [to_window(Passage(text), tokenise)])
    rounded = shared_reader().outputs(tokenise(text))
    assert np.corrcoef(exact[1 : len(rounded) + 1].ravel(), rounded.ravel())[0, 1] > 0.99


def test_a_set_teaches_only_the_tags_that_it_has():
    window = to_window(Passage("Nice pool", (Mark("term", 5, 9), Mark("term_known", 0, 9))), Tokeniser())
    assert window.tags[TAGS.index("term"), 1:-1].argmax(1).tolist() == [heads.OUTSIDE, heads.BEGIN]
    assert window.tags.sum((1, 2)).tolist() == [2 * (tag == "term") for tag in TAGS]


def tokens(*spans):
    starts, ends = np.array(spans).T
    return Tokens(starts, starts, ends, np.zeros(len(spans), bool), np.ones(len(spans), bool))


def test_a_word_that_the_reader_cuts_in_two_is_still_one_term_and_one_start():
    rows = np.zeros((2, heads.WIDTH))
    rows[:, heads.TERM], rows[:, heads.START.start] = [[0, 5, 0], [5, 0, 0]], [5, -5]
    ours = tokens((0, 3), (3, 6), (7, 9))
    taught = aligned(rows, tokens((0, 6), (7, 9)), ours)
    assert tagged_spans(taught[:, heads.TERM], ours.begins_word) == [(0, 2)]
    assert (taught[:, heads.START.start] > 0).tolist() == [True, False, False]


def test_teachers_that_see_an_alert_in_different_words_agree_on_it():
    first, teacher = np.full((2, 2, heads.WIDTH), -8.0)
    first[0, heads.ALERT.start] = teacher[1, heads.ALERT.start] = 3
    rows = blended(first, teacher[:, LABEL_COLUMNS], np.ones(2, bool), 0.6)
    assert rows[:, heads.ALERT.start].max() == pytest.approx(3)
