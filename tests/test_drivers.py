import html
import json
import re

import pytest
from fastapi.testclient import TestClient

from placebrief import InputError, Library, NotFoundError
from placebrief.analysis.drivers import Marks
from placebrief.text.labels import labels_in
from placebrief.web.app import create_app

pytestmark = pytest.mark.both_stores

GUESTS = [
    ("Leith", 5, "2025-01", "The staff were friendly. The room was fine."),
    ("Leith", 1, "2025-02", "The bathroom was dirty. The room was fine. We found bed bugs."),
    ("Leith", 2, "2023-02", "The bathroom was dirty, call me on 0131 496 0000."),
    ("青岚", 5, "2025-03", "早餐很丰富。"),
    ("青岚", 1, "2025-04", "房间太吵了。"),
    ("Whitby", None, "2025-05", "The garden was beautiful and peaceful."),
    ("Whitby", None, "2025-05", "The bed was lumpy and uncomfortable."),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drivers")
    rows = (
        {
            "place_id": f"{city}{at % 2}",
            "city": city,
            "review_id": f"{kind}-{at}",
            "rating": stars,
            "date": date,
        }
        | {"text": text}
        for kind, (city, stars, date, text) in enumerate(GUESTS)
        for at in range(12)
    )
    (folder / "reviews.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    with Library(folder / "library.db") as library:
        library.build(folder / "reviews.jsonl", domain="hotel")
        yield library


@pytest.fixture
def hotels(built, copy_of, new_location):
    with copy_of(built, new_location()) as library:
        yield library


def counts(drivers):
    return {driver.label: (driver.satisfied, driver.dissatisfied) for driver in drivers}


def test_a_claim_word_or_aspect_marks_the_guests_who_use_it_more(hotels):
    found = hotels.drivers({"city": "leith", "since": "2025"})
    assert (found.reviews, found.places, found.satisfied.reviews, found.dissatisfied.reviews) == (
        24,
        2,
        12,
        12,
    )
    assert counts(found.satisfied.words) == {"friendly": (12, 0), "staff": (12, 0)}
    assert counts(found.dissatisfied.words) == {"bathroom": (0, 12), "dirty": (0, 12)}
    assert counts(found.satisfied.claims) == {"Friendly, helpful staff": (12, 0)}
    assert [(driver.claim, driver.quotes[0].text) for driver in found.dissatisfied.claims] == [
        ("clean.bathroom-", "The bathroom was dirty.")
    ]
    assert counts(found.satisfied.aspects) == {"service": (12, 0)}
    assert counts(found.dissatisfied.aspects) == {"cleanliness": (0, 12)}
    for quote in found.dissatisfied.words[0].quotes:
        (review,) = (review for review in hotels.reviews(quote.place_id) if review.id == quote.review_id)
        assert review.text[quote.start : quote.end] == quote.text == "The bathroom was dirty."


def test_a_word_is_counted_within_its_language_and_unrated_guests_by_their_words(hotels):
    found = hotels.drivers(top=30)
    (breakfast,) = (driver for driver in found.satisfied.words if driver.label == "早餐")
    assert (breakfast.satisfied_share, found.by_text) == (1.0, 24)
    assert counts(found.dissatisfied.words)["lumpy"] == (0, 12)


@pytest.mark.sqlite_only
def test_a_mere_verdict_is_no_driver_and_a_denied_word_is_not_counted(library, write):
    bad = ["The staff were terrible.", "The bed was terrible.", "Terrible wifi.", "The room was not clean."]
    rows = [{"text": text, "rating": 1} for text in bad] + [{"text": "The room was clean.", "rating": 5}] * 2
    library.build(write([row | {"review_id": f"{at}-{n}"} for at, row in enumerate(rows) for n in range(8)]))
    found = library.drivers(top=30)
    assert counts(found.satisfied.words)["clean"] == (16, 0)
    assert "terrible" not in counts(found.dissatisfied.words)


def test_a_driver_opens_its_reviews_with_its_words_marked(hotels):
    view, market = hotels.view(), {"city": "Leith"}
    for guests in ("satisfied", "dissatisfied"):
        for name in ("claims", "words"):
            for driver in getattr(getattr(view.drivers(market), guests), name):
                assert view.driver_reviews(market, guests, name, driver.key).total == getattr(driver, guests)
    found = view.driver_reviews(market, "satisfied", "claims", "staff.manner+", size=5)
    passages = [one.review.passages[0] for one in found.reviews]
    assert [one.text[one.marks[0].start : one.marks[0].end] for one in passages] == [
        "The staff were friendly."
    ] * 5
    assert found.next_page == 2
    with pytest.raises(NotFoundError):
        view.driver_reviews(market, "satisfied", "words", "bugs")


def test_a_view_counts_a_market_again_only_when_its_reviews_change(library, write, monkeypatch):
    rows = [
        {"review_id": f"{stars}-{at}", "rating": stars, "text": text}
        for _, stars, _, text in GUESTS[:3]
        for at in range(12)
    ]
    library.build(write(rows))
    counted, add = [], Marks.add
    monkeypatch.setattr(Marks, "add", lambda *arguments: counted.append(add(*arguments)))

    def friendly(labels=None):
        found = library.view(labels=labels).drivers({}).satisfied.claims
        return next((one.label, one.satisfied) for one in found if one.claim == "staff.manner+")

    assert friendly() == ("Friendly, helpful staff", 12)
    once = len(counted)
    assert friendly("de") == (labels_in("de")["staff.manner+"], 12)
    library.view().driver_reviews({}, "satisfied", "claims", "staff.manner+")
    assert len(counted) == once
    library.forget("review", "5-0")
    assert friendly() == ("Friendly, helpful staff", 11)


def test_a_sample_is_the_same_each_time_and_says_that_it_is_one(hotels, built):
    assert hotels.drivers(sample=50) == built.drivers(sample=50)
    assert (hotels.drivers(sample=50).is_sample, hotels.drivers().is_sample) == (True, False)


def test_a_hidden_point_gives_no_quote(hotels):
    for place in ("Leith0", "Leith1"):
        hotels.moderation.decide_point(place, "pros", "staff.manner+", "hide")
    assert "friendly" not in counts(hotels.drivers({"city": "Leith"}).satisfied.words)


@pytest.mark.parametrize(("market", "message"), [({"city": "Paris"}, "Leith"), ({"stars": "4"}, "language")])
def test_an_unknown_market_names_the_known_ones(hotels, market, message):
    with pytest.raises(InputError, match=message):
        hotels.drivers(market)


def test_two_markets_stand_side_by_side(hotels, run):
    arguments = "drivers", "--language", "English", "--versus", "language=zh", "--library", hotels.location
    assert [json.loads(line)["reviews"] for line in run(*arguments, "--json").out.splitlines()] == [60, 24]
    assert any(
        "Language English" in line and "Language zh" in line for line in run(*arguments).out.splitlines()
    )


def test_the_page_shows_two_markets_and_no_report_or_phone_number(hotels):
    with TestClient(create_app(hotels, "the-moderators-own-token"), base_url="http://localhost") as site:
        page = site.get("/drivers", params={"city": "Leith", "versus_city": "青岚"}).text
        assert all(
            words in page for words in ("The staff were friendly", "早餐很丰富", '<svg class="bar twin"')
        )
        assert not any(words in page for words in ("bugs", "496"))
        assert '<option value="青岚" selected>' in page and '<option value="zh">Chinese' in page
        link = html.unescape(re.search(r'href="(/drivers/reviews[^"]+)"', page)[1])
        assert site.get(link).text.count('<mark class="positive">The staff were friendly.') == 12
        refused = site.get("/drivers", params={"city": "<b>"})
        assert (refused.status_code, "<b>" in refused.text) == (422, False)
        assert site.get("/api/drivers", params={"language": "zh"}).json()["reviews"] == 24
