import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placebrief.domains import load_domain
from placebrief.models.reader import WEIGHTS, shared_reader
from placebrief.models.tokens import Tokeniser, shared_tokeniser
from placebrief.records.readings import Reading, packed
from placebrief.services import inspection


def read(text, domain="general"):
    (result,) = inspection.read([text], load_domain(domain))
    for clause in result["clauses"]:
        for record in (clause, *clause["terms"]):
            record["text"] = text[record["start"] : record["end"]]
    return result["clauses"]


def test_a_vocabulary_cut_down_to_some_texts_gives_them_the_same_tokens():
    points = np.random.default_rng(0).integers(1, [0x80, 0x250, 0x3400, 0xD800], (600, 4)).ravel()
    texts = [
        "Uncharacteristically TINY ROOM<br>we’d pay ½ of ＄９０,\n\tno more…  <s> </s> <mask> ▁odd▁ \x1c\u200b",
        "房间很干净的，早餐也不错了。 ห้องสะอาดมาก 部屋はきれい Достопримечательности cafe\u0301 😀𓀀𓀀 ",
        "".join(map(chr, points)),
        *(f"Great so{mark * count} {mark * count}" for mark in "!.oa0-?哈ㅋw1*" for count in range(1, 24)),
        "",
    ]
    few = Tokeniser(only=texts)
    for text in texts:
        np.testing.assert_equal(vars(few(text)), vars(shared_tokeniser()(text)))


def test_texts_that_are_read_together_are_read_as_each_is_alone(monkeypatch):
    monkeypatch.setattr("placebrief.models.reader.TOKENS_HELD", 8)
    texts = [
        ("Lovely staff.", "text"),
        ("", "title"),
        ("The bed and the view", "disliked"),
        ("No lift.", "text"),
    ]
    alone = [shared_reader().read(*text) for text in texts]
    assert packed(list(shared_reader().read_all(texts))) == packed(alone)


def test_the_weights_fit_their_budget():
    assert WEIGHTS.stat().st_size < 25_000_000


@pytest.mark.parametrize("command", ["read", "build"])
def test_a_facet_that_the_reader_has_not_learned_is_refused(command, save, tmp_path):
    package = shutil.copytree(WEIGHTS.parents[2], tmp_path / "placebrief")
    with (package / "facets" / "facets.tsv").open("a", encoding="utf-8") as file:
        file.write("room.piano\th\n")
    result = subprocess.run(
        [sys.executable, "-m", "placebrief", command, save("text\nThe room was tiny.\n")],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 2
    assert "train it again" in result.stderr


def test_a_run_on_is_cut_into_its_opinions():
    clauses = read("lovely staff, tiny room no lift")
    assert [(clause["text"], clause["polarity"]) for clause in clauses] == [
        ("lovely staff,", "positive"),
        ("tiny room", "negative"),
        ("no lift", "negative"),
    ]


@pytest.mark.parametrize(
    "text",
    ["The staff were friendly, quick and polite.", "We walked to St. Mary's in approx. ten minutes."],
)
def test_a_list_or_an_abbreviation_is_no_boundary(text):
    assert len(read(text)) == 1


@pytest.mark.parametrize(
    ("text", "praised", "blamed"),
    [
        ("The breakfast was delicious but the shower was filthy.", "breakfast", "shower"),
        ("La comida estaba deliciosa, pero el servicio fue muy lento.", "comida", "servicio"),
        ("早餐很好吃，但是房间太小了。", "早餐", "房间"),
        ("Das Frühstück war ausgezeichnet, aber das Zimmer war schmutzig.", "Frühstück", "Zimmer"),
        ("THE BREAKFAST WAS DELICIOUS 😀<br />THE SHOWER WAS FILTHY", "BREAKFAST", "SHOWER"),
    ],
)
def test_each_term_has_its_own_polarity(text, praised, blamed):
    terms = {term["text"]: term["polarity"] for clause in read(text) for term in clause["terms"]}
    assert terms == {praised: "positive", blamed: "negative"}


def test_terms_fall_under_the_domains_aspects():
    clauses = read("The porter was rude. The croissants were stale. The mattress was lumpy.", "hotel")
    assert [term["aspect"] for clause in clauses for term in clause["terms"]] == ["service", "food", "bed"]


def test_a_complaint_at_the_very_end_of_a_long_review_is_found():
    clauses = read("The garden was lovely and we sat there every day. " * 300 + "The shower was broken.")
    assert (clauses[-1]["text"], clauses[-1]["polarity"]) == ("The shower was broken.", "negative")
    assert all(clause["polarity"] != "negative" for clause in clauses[:-1])


def test_a_long_text_with_no_clause_in_it_is_still_read_to_its_end():
    text = "very " * 2000 + "good"
    assert read(text)[-1]["end"] == len(text)


def test_a_fragment_is_less_quotable_than_a_sentence():
    (whole,), (broken,) = read("The beds were very comfortable."), read("which was also the")
    assert broken["quotable"] < 0.5 < whole["quotable"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("We found bed bugs crawling on the mattress.", "pests"),
        ("We both got food poisoning from the mussels.", "food_safety"),
        ("They served my son peanuts despite our warning and he had an allergic reaction.", "allergy"),
        ("Cash was stolen from our room.", "theft"),
        ("The night porter sexually harassed my daughter.", "harassment"),
        ("They refused to serve us because we are black.", "discrimination"),
        ("A man walked into our room at night without knocking.", "intrusion"),
        ("I got an electric shock from the bare wires by the sink.", "hazard"),
        ("The bathroom ceiling was covered in black mould.", "mould"),
        ("Había cucarachas en la habitación.", "pests"),
        ("房间里有蟑螂。", "pests"),
        ("Im Bad war überall Schimmel.", "mould"),
        ("On nous a volé de l'argent dans la chambre.", "theft"),
        ("There were no bed bugs.", None),
        ("I was worried about bed bugs before we came.", None),
        ("At that price the room is a steal.", None),
        ("The chocolate cake is to die for.", None),
        ("Other reviews mention cockroaches, but we saw none.", None),
        ("The waiter patted my arm and promised to look after us.", None),
        ("It is full of Korean families, which is a good sign.", None),
        ("The fire exit was chained shut.", "hazard"),
        ("No vimos ninguna cucaracha.", None),
    ],
)
def test_only_a_report_is_an_alert(text, kind):
    assert {clause["alert"] for clause in read(text)} - {None} == {kind} - {None}


def test_a_domain_picks_its_alerts():
    assert read("A man walked into our room at night without knocking.", "attraction")[0]["alert"] is None


@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=300))
def test_any_text_gives_ordered_spans_that_survive_storage(text):
    reading = shared_reader().read(text)
    for records in (reading.clauses, reading.terms, reading.opinions):
        spans = records[["start", "end"]].tolist()
        assert spans == sorted(spans)
        assert all(0 <= start < end <= len(text) for start, end in spans)
    stored = Reading.from_bytes(reading.to_bytes())
    assert all(np.array_equal(value, getattr(stored, name)) for name, value in vars(reading).items())
