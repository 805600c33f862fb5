import numpy as np
import pytest

from placebrief.analysis.reviews.timeline import Timeline


def dated(text, year, count):
    return [
        {"review_id": f"{text}{year}{n}", "text": text, "date": f"{year}-{n % 12 + 1:02}-15"}
        for n in range(count)
    ]


REVIEWS = [
    *dated("The room was dirty.", 2019, 30),
    *dated("Great location.", 2019, 10),
    *dated("Great location.", 2020, 30),
    *dated("The wifi was slow.", 2020, 14),
]


def test_last_years_complaint_does_not_lead_todays_brief(build):
    brief = build(REVIEWS)
    assert [(con.reviews, con.trend) for con in brief.cons] == [(14, "new"), (30, "fading")]
    assert (brief.period.first, brief.period.last) == ("2019-01-15", "2020-12-15")
    assert brief.cons[0].by_period == {"2020-Q1": 5, "2020-Q2": 3, "2020-Q3": 3, "2020-Q4": 3}


def test_a_period_has_a_brief_of_its_own(build, library):
    build(REVIEWS)
    early, june = library.brief("inn", until="2019"), library.brief("inn", since="2020-06", until="2020-06")
    assert (early.review_count, [con.reviews for con in early.cons]) == (40, [30])
    assert (june.review_count, june.period.reviews) == (4, {"2020-06": 4})
    assert library.brief("inn", since="2030").review_count == 0


def test_chance_alone_seldom_makes_a_trend():
    random = np.random.default_rng(0)
    timeline = Timeline([str(np.datetime64("2020-01-01") + day) for day in random.integers(0, 1500, 300)])
    trends = [
        timeline.standing(random.choice(300, size, replace=False))[1]
        for size in range(2, 102)
        for _ in range(5)
    ]
    assert sum(trend is not None for trend in trends) <= 3


def test_alerts_show_at_any_count_newest_first_and_old_ones_fold(build, library, run):
    rows = [
        {"text": "We found bed bugs in the mattress.", "date": "2019-05-01"},
        {"text": "Cash was stolen from our room.", "date": "2024-02-01"},
        {"text": "Lovely staff. There were cockroaches in the bathroom.", "date": "2024-06-01"},
        {"text": "There were no bed bugs.", "date": "2024-07-01"},
    ]
    pests, theft = build(rows).alerts
    assert (pests.kind, pests.reviews, theft.kind, theft.reviews) == ("pests", 2, "theft", 1)
    assert [(quote.text, quote.date) for quote in pests.recent] == [
        ("There were cockroaches in the bathroom.", "2024-06-01")
    ]
    assert [quote.date for quote in pests.earlier] == ["2019-05-01"]
    page = run("show", "inn", "--library", library.path).out
    assert "2 of 4" in page
    assert "pests 1 (last 2019-05)" in page


@pytest.mark.both_stores
def test_a_period_lists_a_review_as_the_whole_brief_does_though_its_namesake_is_older(library, write):
    rows = [
        {"review_id": "1", "source": "google", "date": "2024-03-02", "text": "The garden was lovely."},
        {"review_id": "1", "source": "booking", "date": "2026-02", "text": "The room was tiny."},
        {"review_id": "2", "source": "booking", "date": "2026-12-31", "text": "Our room was very small."},
    ]
    library.build(write(rows))
    for period in ({"since": "2026-02-15"}, {"since": "2026", "until": "2026"}):
        assert library.brief("inn", **period).cons[0].review_ids == ["2", "booking:1"]
