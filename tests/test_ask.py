import json

import pytest
from hypothesis import given
from hypothesis import strategies as some

from placebrief import InputError, Library
from placebrief.analysis.answers.questions import parse, with_paraphrases
from placebrief.analysis.answers.values import values_in
from placebrief.analysis.answers.wishes import wanted_claims
from placebrief.domains import BUNDLED, bundled_domain
from placebrief.models.answerer import shared_answerer

PLACES = {
    ("Gull Oyster", "restaurant"): [
        "You have to try the lobster roll.",
        "The lobster rolls were delicious.",
        "We loved the hot lobster roll. The waiter was friendly.",
        "I had the lobster roll. It was superb.",
        "The lobster pasta was excellent.",
        "Great lobster pasta, and great oysters too.",
        "The oysters were fresh and delicious.",
        "Get the oysters! Skip the fish pie.",
        "Don't order the fish pie.",
        "The fish pie was dry and bland.",
        "They don't take reservations, so we waited 45 minutes.",
        "No reservations. The wait was about 45 min.",
        "We waited an hour for a table.",
        "The bill was wrong, and the tip was added twice. The floor was filthy.",
        *(f"We came on day {day} of our trip. It was raining. We walked home." for day in range(60)),
    ],
    ("Tern Hotel", "hotel"): [
        {"text": "Very quiet at night, we slept well.", "date": "2025-05-01"},
        {"text": "Our room was quiet.", "date": "2025-05-02"},
        {"text": "There was no noise at all.", "date": "2025-05-03"},
        {"text": "The street was noisy all night.", "date": "2025-05-04"},
        {"text": "It was very loud, and we could not sleep.", "date": "2025-05-05"},
        {"text": "The room cost $120 and parking was $20 a night.", "date": "2019-03-01"},
        {"text": "Parking is $35 a night.", "date": "2025-01-01"},
        {"text": "We paid 35 dollars for parking.", "date": "2025-04-01"},
        {"text": "Central Park is ten minutes away.", "date": "2025-04-02"},
        {"text": "The breakfast was great. There is no pool.", "date": "2025-04-03"},
        {"text": "Great breakfast! Ask for a room on the top floor.", "date": "2025-04-04"},
        {"text": "The breakfast was cold.", "date": "2025-04-05"},
        "Check-in is at 3pm and check-out is at 11am. Breakfast is from 7am to 10am.",
    ],
    ("Puffin Lodge", "hotel"): [
        *(
            {"text": text, "date": "2022-06-01"}
            for text in (
                "The staff were friendly and helpful.",
                "Such kind people at reception.",
                "Lovely, welcoming staff.",
                "The receptionist could not have been nicer.",
                "Everyone who works here is warm and polite.",
                "Very courteous staff.",
                "The owners made us feel at home.",
                "Helpful staff, always smiling.",
            )
        ),
        *(
            {"text": text, "date": "2025-06-01"}
            for text in (
                "The receptionist was rude to us.",
                "Unfriendly, unhelpful staff.",
                "The man at the desk was arrogant and rude.",
            )
        ),
        "Children are not allowed in this hotel, so we had to leave with our kids.",
        "No free internet. Wifi costs $12 a day.",
        "The pool was dirty.",
        "The pool is far too small.",
        "There is no lift, so we carried our bags up four floors.",
        "There was no kettle in the room.",
        "The room had a fridge, which was handy.",
        "I brought my own hairdryer.",
        "The room was tiny.",
        "Our room was very small.",
        "The bar opens at 7pm.",
        "The bar is open from 7am.",
        "The airport is twenty five minutes away.",
    ],
    ("Heron House", "hotel"): [
        "Not a good hotel for children, ours were bored.",
        "The owner organised a boat trip to the seal island for us, which was wonderful.",
        "We saw a boat from the window.",
        "The building used to be a chocolate factory.",
        "You have to be 25 to book a room here.",
        "Dinner was 40 euros.",
        "Friendly staff.",
    ],
    ("Skua Inn", "hotel"): [
        "They took a $100 deposit at check-in.",
        "We were charged twice for one night.",
        "Great shower with strong pressure.",
        "The rain shower was huge and lovely.",
        "The water in the shower was cold.",
        "A very dog friendly hotel.",
        "There is no free parking.",
        "No free wifi.",
        "Workmen were hammering and banging all night.",
    ],
    ("雾桥饭店", "restaurant"): [
        *("烤鸭非常好吃，推荐。", "烤鸭很好吃，皮很脆。", "水煮鱼也很好吃。", "炒饭很难吃，不推荐。"),
        *("排队排了半个小时。", "排队30分钟才有位子。", "环境很安静。", "里面太吵了。", "店里有点吵。"),
    ],
    ("Casa Gaviota", "restaurant"): [
        *(
            "La paella estaba deliciosa.",
            "Recomiendo la paella, es buenísima.",
            "Las croquetas están muy ricas.",
        ),
        *("La tortilla estaba seca y mala.", "El menú cuesta 15 euros.", "El menú por 15€ está muy bien."),
        "No tienen terraza.",
    ],
}

LIDO = """
name = "lido"
[facets.slides]
pro = "Fun slides"
con = "Dull slides"
examples = ["slide", "water slide", "The slides were fun."]
[aspects.slides]
facets = ["slides"]
"""


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ask")
    rows = (
        {"place_name": name, "category": kind} | ({"text": row} if isinstance(row, str) else row)
        for (name, kind), reviews in PLACES.items()
        for row in reviews
    )
    (folder / "reviews.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    with Library(folder / "library.db") as library:
        library.build(folder / "reviews.jsonl")
        yield library


@pytest.mark.parametrize(
    ("place", "question", "expected"),
    [
        ("gull", "What should I order?", [("Lobster roll", 4), ("Oysters", 3), ("Lobster pasta", 2)]),
        ("gull", "whats good at Gull Oyster", [("Lobster roll", 4), ("Oysters", 3), ("Lobster pasta", 2)]),
        ("gull", "What should I avoid?", [("Fish pie", 3)]),
        ("gull", "what not to order", [("Fish pie", 3)]),
        ("gull", "Should I order the fish pie?", [("No", 3)]),
        ("tern", "isnt there a lot of noise", [("No", 3), ("Yes", 2)]),
        ("tern", "what time is checkout", [("11am", 1)]),
        ("tern", "What time does breakfast end?", [("7am to 10am", 1)]),
        ("tern", "Is there a gym or a pool?", [("No", 1)]),
        ("雾桥", "有什么不推荐的菜", [("炒饭", 1)]),
        ("gull", "Do they take reservations?", [("No", 2)]),
        ("gull", "How long is the wait?", [("45 minutes", 2), ("An hour", 1)]),
        ("tern", "Is it quiet at night?", [("Yes", 3), ("No", 2)]),
        ("tern", "I sleep lightly. Is it noisy?", [("No", 3), ("Yes", 2)]),
        ("tern", "¿Es tranquilo?", [("Sí", 3), ("No", 2)]),
        ("tern", "How much is parking?", [("$35 a night", 2), ("$20 a night", 1)]),
        ("tern", "How far is Central Park?", [("Ten minutes", 1)]),
        ("tern", "Is there a pool?", [("No", 1)]),
        ("tern", "How is the breakfast?", [("Good breakfast", 2), ("Poor breakfast", 1)]),
        ("puffin", "hi, do the people at the desk treat you well", [("Yes", 8), ("No", 3)]),
        ("puffin", "are the staf rude", [("No", 8), ("Yes", 3)]),
        ("puffin", "Ist das Personal freundlich?", [("Ja", 8), ("Nein", 3)]),
        ("puffin", "部屋は広いですか？", [("いいえ", 2)]),
        ("puffin", "Are children allowed?", [("No", 1)]),
        ("heron", "Are children allowed?", []),
        ("heron", "¿Se admiten niños?", []),
        ("heron", "Is it good for children?", [("No", 1)]),
        ("heron", "Can they organise an excursion by boat?", [("Yes", 1)]),
        ("heron", "Kann der Besitzer einen Bootsausflug zur Insel organisieren?", [("Ja", 1)]),
        ("heron", "What did the building use to be?", [("Chocolate factory", 1)]),
        ("tern", "¿En qué planta hay que pedir la habitación?", [("On the top floor", 1)]),
        ("skua", "Will they take a deposit?", [("Yes", 1)]),
        ("gull", "Will they take a deposit?", []),
        ("skua", "Is the shower water hot?", [("No", 1)]),
        ("skua", "How is the shower?", [("Good shower", 2)]),
        ("skua", "¿Podemos ir con el perro?", [("Sí", 1)]),
        ("skua", "Do I have to pay for parking?", [("Yes", 1)]),
        ("skua", "Is parking free?", [("No", 1)]),
        ("skua", "How much is the wifi?", []),
        ("skua", "Any bed bugs?", []),
        ("puffin", "helipad", []),
        ("skua", "cockroaches?", []),
        ("heron", "How old must you be to book a room?", [("25", 1)]),
        ("heron", "How much is parking?", []),
        ("heron", "Could we watch the football there?", []),
        ("puffin", "Is the internet free?", [("No", 1)]),
        ("puffin", "How much is the wifi?", [("$12 a day", 1)]),
        ("puffin", "Is there a pool?", [("Yes", 2)]),
        ("puffin", "Is the pool nice?", [("No", 2)]),
        ("puffin", "Is there a lift?", [("No", 1)]),
        ("puffin", "Is there a kettle?", [("No", 1)]),
        ("puffin", "Can I keep milk cold in the room?", [("Yes", 1)]),
        ("puffin", "房間有冰箱嗎？", [("是", 1)]),
        ("puffin", "¿Hay nevera en la habitación?", [("Sí", 1)]),
        ("puffin", "Is there a hairdryer?", []),
        ("puffin", "What time does the bar open?", [("7am", 1), ("7pm", 1)]),
        ("puffin", "How far is the airport?", [("Twenty five minutes", 1)]),
        ("雾桥", "烤鴨好吃嗎？", [("是", 2)]),
        ("雾桥", "Is it noisy?", [("Yes", 2), ("No", 1)]),
        ("雾桥", "有什么好吃的？", [("烤鸭", 2), ("水煮鱼", 1)]),
        ("雾桥", "What should I order?", [("烤鸭", 2), ("水煮鱼", 1)]),
        ("雾桥", "安静吗？", [("否", 2), ("是", 1)]),
        ("雾桥", "要排队多久？", [("30分钟", 2)]),
        ("casa", "¿Qué debo pedir?", [("Paella", 2), ("Croquetas", 1)]),
        ("casa", "¿Cuánto cuesta el menú?", [("15 euros", 2)]),
        ("casa", "¿Tienen terraza?", [("No", 1)]),
        ("tern", "Is there a helipad?", []),
        ("tern", "How much is the spa?", []),
        ("tern", "What is the wifi password?", []),
        ("gull", "What is the best cocktail?", []),
        ("雾桥", "可以停车吗？", []),
    ],
)
def test_a_question_gets_its_distinct_answers(town, place, question, expected):
    answers, stored = town.ask(place, question).answers, {review.id: review for review in town.reviews(place)}
    assert [(answer.label, answer.reviews) for answer in answers] == expected
    for answer in answers:
        quote = answer.quote
        assert stored[quote.review_id].text[quote.start : quote.end] == quote.text
        assert answer.quotes[0] == quote
        assert {one.review_id for one in answer.quotes} <= set(answer.review_ids)
        assert {span.review_id for span in answer.spans} == set(answer.review_ids)


def test_an_open_question_gets_the_models_span(town):
    (answer,) = town.ask("tern", "Which room should I ask for?").answers
    assert "top floor" in answer.label.lower()


def test_a_value_comes_with_its_dates(town, run):
    arguments = "ask", "tern", "How much is parking?", "--library", town.location
    assert "2025-01 to 2025-04" in run(*arguments).out
    found = json.loads(run(*arguments, "--json").out)
    assert (found["question"], found["answers"][1]["last"]) == ("How much is parking?", "2019-03-01")


def test_both_sides_have_the_briefs_counts_and_a_conclusion(town, run):
    found, claims = town.ask("puffin", "Are the staff friendly?"), town.brief("puffin").claims
    assert [(one.claim, one.review_ids) for one in found.answers] == [
        (one.claim, one.review_ids) for one in claims if one.claim.startswith("staff.manner")
    ]
    (part,) = found.parts
    assert (found.conclusion, part.verdict) == ("Mostly yes: 8 of 11", "mostly_yes")
    assert (part.recent.since, part.recent.conclusion) == ("2024-06", "No: 3 of 3")
    assert len({quote.review_id for quote in found.answers[0].quotes}) == 3
    page = run("ask", "puffin", "Are the staff friendly?", "--library", town.location).out
    assert "Mostly yes: 8 of 11" in page
    assert "Since 2024-06 · No: 3 of 3" in page


@pytest.mark.parametrize(
    ("place", "question"),
    [
        ("puffin", "Is there a kettle?"),
        ("puffin", "房間有冰箱嗎？"),
        ("gull", "Should I order the fish pie?"),
    ],
)
def test_a_large_place_loads_only_the_reviews_that_name_a_thing(town, monkeypatch, place, question):
    from_all = town.ask(place, question).answers
    monkeypatch.setattr("placebrief.analysis.answers.narrowing.MOST_LOADED", 6)
    monkeypatch.setattr("placebrief.analysis.answers.narrowing.SAMPLE", 2)
    monkeypatch.delattr("placebrief.store.reviews.load")
    assert from_all
    assert town.ask(place, question).answers == from_all


def test_a_claim_is_answered_without_loading_every_reading(town, monkeypatch):
    monkeypatch.delattr("placebrief.store.reviews.load")
    assert town.view().ask(town.brief("puffin").place.id, "Are the rooms small?").conclusion == "Yes: 2 of 2"


@pytest.mark.parametrize(
    "question",
    ["Are the staff friendly and are the rooms big?", "Are the staff friendly? How big are the rooms?"],
)
def test_a_question_with_two_parts_gets_two_answers(town, question):
    found = town.ask("puffin", question)
    assert [found.of_part(at)[0].claim for at in range(len(found.parts))] == ["staff.manner+", "room.size-"]
    assert len({answer.key for answer in found.answers}) == len(found.answers)


def test_where_the_reviews_do_not_say_the_nearest_passages_are_no_answers(town, run):
    found = town.ask("puffin", "Is there a hairdryer?")
    assert (found.answers, found.conclusion) == ([], "The reviews do not say")
    assert found.parts[0].nearest[0].text == "I brought my own hairdryer."
    page = run("ask", "puffin", "Is there a hairdryer?", "--library", town.location).out
    assert page.index("do not say") < page.index("no answer") < page.index("my own hairdryer")


@pytest.mark.parametrize(
    ("need", "wanted"),
    [
        ("a calm hotel with a good breakfast in Chicago", {"noise.general+", "breakfast.quality+"}),
        ("where can eight of us eat vegan", {"suits.groups+", "suits.diets+"}),
        ("交通方便的酒店", {"location.transport+"}),
        ("are the rooms tiny", {"room.size+"}),
        ("brisket", set()),
        ("hotels in london", set()),
    ],
)
def test_a_need_wants_claims(need, wanted):
    assert set(wanted_claims(need)) == wanted


def test_a_facet_has_its_counterpart_at_another_kind_of_place():
    assert wanted_claims("is the food good", "hotel") == ["dining.food+"]
    assert wanted_claims("is the food good", "restaurant") == ["food.taste+"]


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("", "empty"),
        (" ?? ", "empty"),
        ("Why? " * 100, "300 or fewer"),
    ],
)
def test_an_empty_or_long_question_is_refused(town, question, message):
    with pytest.raises(InputError, match=message):
        town.ask("tern", question)


def test_a_users_own_facet_answers_the_questions_that_are_like_it(library, write, tmp_path):
    (tmp_path / "lido.toml").write_text(LIDO)
    texts = [
        "The water slide was great fun.",
        "Brilliant slides!",
        "The slide was boring.",
        "Friendly staff.",
    ]
    library.build(write([{"text": text} for text in texts]), domain=tmp_path / "lido.toml")
    answers = library.ask("inn", "How are the slides?").answers
    assert [(one.claim, one.reviews) for one in answers] == [("slides+", 2), ("slides-", 1)]


def test_a_place_without_words_has_no_answer(library, write):
    library.build(write([{"text": "", "rating": 4}]))
    assert library.ask("inn", "Is it quiet?").answers == []


WORDS = ["what", "how much", "how many", "is", "the", "and", "#19", "parking", "quiet", "not", "best", "Park"]
WORDS += ["¿qué", "好吃", "不", "吗", "多少钱", "$", ".", "'", "\0", "\ud800"]


@given(
    words=some.lists(some.sampled_from(WORDS), min_size=1, max_size=6),
    place=some.sampled_from(["tern", "雾桥"]),
)
def test_any_question_is_answered_from_the_places_own_reviews(town, words, place):
    found = town.ask(place, " ".join([*words, "it"]))
    assert {key for answer in found.answers for key in answer.review_ids} <= {
        one.id for one in town.reviews(place)
    }


@pytest.mark.parametrize(
    ("measure", "code", "spellings"),
    [
        ("duration", "en", ["25 minutes", "twenty five minutes", "twenty-five mins", "二十五分鐘"]),
        ("price", "es", ["10'90€", "10,90 euros", "10€90", "€10.90"]),
        ("duration", "en", ["15min to 20min", "15-20 minutes"]),
        ("duration", "de", ["fünfundzwanzig Minuten", "25 min"]),
        ("clock", "en", ["7pm", "seven p.m.", "19:00", "晚上七点"]),
        ("duration", "en", ["90 minutes", "an hour and a half", "1.5 hours", "1,5 horas", "一个半小时"]),
        ("price", "en", ["$1,200", "1200 dollars", "$1200.00 per night"]),
        ("price", "en", ["一百二十元", "120块", "¥120"]),
        ("clock", "en", ["07:30", "7.30 a.m.", "早上7点半"]),
    ],
)
def test_one_value_has_many_spellings(measure, code, spellings):
    assert (
        len({value.key for spelling in spellings for (value,) in [values_in(spelling, measure, code)]}) == 1
    )


@pytest.mark.parametrize(
    ("measure", "text"),
    [("clock", "7am, 7pm"), ("clock", "noon, midnight"), ("price", "10'90€, 90€"), ("price", "$5, £5")],
)
def test_values_that_differ_stay_apart(measure, text):
    values = sorted(values_in(text, measure))
    assert [text[value.start : value.end] for value in values] == text.split(", ")
    assert values[0].key != values[1].key


@pytest.mark.parametrize("name", BUNDLED)
def test_a_common_question_and_its_paraphrases_ask_for_the_same(name):
    domain = bundled_domain(name)
    assert domain.questions
    for question in domain.questions:
        for text in question.paraphrases:
            (query,) = parse(text, name, domain.kind)
            others = with_paraphrases(query, domain, domain.kind).paraphrases
            assert question.text in [other.text for other in others], text


def test_the_model_finds_a_span_at_the_end_of_a_long_passage_and_knows_when_there_is_none():
    passage = "We walked along the quay. " * 80 + "Parking was $35 a night."
    start, end, margin = shared_answerer().extract("How much is parking?", passage)
    assert ("$35" in passage[start:end], margin > 0) == (True, True)
    assert shared_answerer().extract("How much is parking?", "The bed was soft.").margin < 0


def test_beside_dishes_that_guests_agree_on_one_guests_bare_word_is_no_answer(demo):
    answers = demo.ask("copper ladle", "What should I order?").answers
    assert sum(answer.reviews > 1 for answer in answers) >= 3
    assert [answer.label for answer in answers if answer.reviews == 1 and " " not in answer.label] == []
