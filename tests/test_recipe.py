"""The parts of the reader's recipe whose faults would pass unseen, as a slightly worse model."""

import numpy as np
import pytest
import torch

from placebrief.facets import claim_ids
from placebrief.models import heads
from placebrief.models.reader import WEIGHTS, shared_reader
from placebrief.models.tokens import Tokeniser
from training.claims import review_passages
from training.export import imported
from training.fit import claim_logits
from training.network import infer
from training.passages import UNKNOWN, Mark, Passage
from training.windows import TAGS, to_window


def test_the_shipped_graph_computes_what_its_network_does():
    text, tokenise = "Lovely staff, tiny room no lift.\nThe pad thai was bland.", Tokeniser()
    ((_, exact),) = infer(imported(WEIGHTS), [to_window(Passage(text), tokenise)])
    rounded = shared_reader().outputs(tokenise(text))
    exact = exact[1 : len(rounded) + 1].numpy()
    others = (rows[:, : heads.CLAIM.start].ravel() for rows in (exact, rounded))
    assert np.corrcoef(*others)[0, 1] > 0.99
    # `imported` leaves calibration out, which shifts each claim a little.
    assert np.corrcoef(*(np.log(rows[:, heads.CLAIM].sum(0)) for rows in (exact, rounded)))[0, 1] > 0.98


def test_a_set_teaches_only_the_tags_that_it_has():
    window = to_window(Passage("Nice pool", (Mark("term", 5, 9), Mark("term_known", 0, 9))), Tokeniser())
    assert window.tags[TAGS.index("term"), 1:-1].argmax(1).tolist() == [heads.OUTSIDE, heads.BEGIN]
    assert window.tags.sum((1, 2)).tolist() == [2 * (tag == "term") for tag in TAGS]


def test_a_claim_is_learned_from_its_own_sentence_and_only_for_its_kind_of_place():
    sentences = [
        {"field": "text", "text": "Tiny room.", "claims": ["room.size-"]},
        {"field": "text", "text": "We came in May.", "claims": []},
    ]
    (passage,) = review_passages({"kind": "h", "sentences": sentences})
    first, second = passage.marked("claims")
    assert [passage.text[mark.start : mark.end] for mark in (first, second)] == [
        "Tiny room.",
        "We came in May.",
    ]
    targets = [dict(zip(claim_ids(), mark.value, strict=True)) for mark in (first, second)]
    assert [some["room.size-"] for some in targets] == [1, 0]
    assert targets[0]["food.taste+"] == targets[0]["phone.signal-"] == UNKNOWN


def test_a_spans_odds_are_the_sum_of_its_tokens():
    outputs = torch.zeros(1, 4, heads.WIDTH)
    outputs[0, :, heads.CLAIM.start] = torch.tensor([9, 1, 2, 5])
    logits = claim_logits(outputs, [(0, 1, 3, None), (0, 3, 4, None)])
    assert logits[:, 0].exp().tolist() == pytest.approx([3, 5])
