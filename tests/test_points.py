import pytest

SMALL = ["The room was tiny.", "Our room was far too small.", "Very cramped room.", "Small rooms, sadly."]
FRIENDLY = ["The staff were so friendly.", "Friendly, helpful staff.", "Very friendly staff at reception."]


def labels(points):
    return [point.label.lower() for point in points]


def named(points, word):
    (point,) = (point for point in points if word in point.label.lower())
    return point


def test_clauses_that_say_the_same_make_one_point_with_a_telling_label(build):
    brief = build([*SMALL, *FRIENDLY])
    assert [(point.reviews, point.aspect) for point in (*brief.pros, *brief.cons)] == [
        (3, "service"),
        (4, "room"),
    ]
    assert labels(brief.cons)[0] in ("small room", "small rooms")
    assert "friendly" in labels(brief.pros)[0]
    assert "staff" in labels(brief.pros)[0]


def test_a_review_that_repeats_itself_counts_once(build):
    brief = build(["Noisy room. The room was so noisy!", "Our room was noisy."])
    assert [point.reviews for point in brief.cons] == [2]


def test_different_complaints_about_one_thing_stay_apart(build):
    brief = build([*SMALL, "The room was dirty.", "Our room was filthy.", "Dirty room."])
    assert [point.reviews for point in brief.cons] == [4, 3]


def test_a_clause_that_makes_two_points_counts_for_both(build):
    brief = build(["The room was clean and spacious.", "A clean room.", "Our room was very spacious."])
    assert (named(brief.pros, "clean").reviews, named(brief.pros, "spacious").reviews) == (2, 2)


def test_bare_verdicts_are_no_points(build):
    brief = build(
        [
            "Great hotel!",
            "A great hotel.",
            "Would come back.",
            "We will be back.",
            "Never again.",
            "Never again!",
        ]
    )
    assert brief.pros == brief.cons == []


def test_worth_the_wait_is_no_pro_called_wait(build):
    brief = build(
        ["Worth the wait.", "It was well worth the wait.", "Definitely worth the wait!"], "restaurant"
    )
    assert all("worth" in label for label in labels(brief.pros))
    assert brief.cons == []


def test_the_absence_of_a_fault_is_not_called_a_good_fault(build):
    brief = build(["There was no wait.", "No wait at all, lovely.", "Great, no wait."], "restaurant")
    assert all("no wait" in label for label in labels(brief.pros))
    assert brief.cons == []


def test_one_quality_of_the_whole_place_is_one_point(build):
    brief = build(
        ["The room was clean.", "Very clean room.", "Spotless bathroom.", "The hotel was very clean."]
    )
    assert [point.reviews for point in brief.pros] == [4]


def test_a_view_is_a_subject(build):
    brief = build(["The views are fantastic!", "Great view of the bay.", "We loved the view."])
    assert named(brief.pros, "view").reviews == 3


def test_each_dish_has_its_own_pro_and_counts_toward_the_food(build):
    mac = ["The mac and cheese was great.", "Loved the mac & cheese.", "Delicious mac n cheese."]
    brief = build([*mac, "The food was delicious.", "Great food."], "restaurant")
    assert (named(brief.pros, "food").reviews, named(brief.pros, "mac and cheese").reviews) == (5, 3)


def test_unlike_complaints_about_one_thing_are_not_named_after_one_of_them(build):
    (con,) = build(
        ["The shower head fell off.", "The shower flooded the floor.", "The shower was awful."]
    ).cons
    assert con.label in ("Problems with the shower", "Poor shower")


def test_rivals_hearsay_and_wishes_are_no_points(build):
    brief = build(
        [
            "The hotel next door has a lovely pool.",
            "Our last hotel had a lovely pool.",
            "I heard the spa is great.",
            "Other reviews say the spa is wonderful.",
            "I wish they had a nice gym.",
            "A nice gym would be great.",
        ]
    )
    assert brief.pros == []


def test_a_box_settles_a_bare_noun_but_not_a_statement(build):
    rows = [
        "The view",
        "The view.",
        "Everything was perfect",
        "Everything was perfect!",
        "Nothing",
        "Nothing!",
    ]
    brief = build([{"disliked": text} for text in rows])
    assert [(point.reviews, "view" in point.label.lower()) for point in brief.cons] == [(2, True)]
    assert brief.pros == []


def test_languages_join_in_one_point_quoted_in_the_main_one(build):
    brief = build([*SMALL, "La habitación era muy pequeña.", "房间太小了。", "Das Zimmer war sehr klein."])
    assert [point.reviews for point in brief.cons] == [7]
    assert brief.language == "en"
    assert brief.cons[0].quote.text in SMALL


@pytest.mark.parametrize(
    ("reviews", "label"),
    [
        (
            ["La habitación era muy pequeña.", "Habitación pequeña para dos.", "La habitación es diminuta."],
            "Habitación pequeña",
        ),
        (["房间太小了。", "房间有点小。", "房间很小，转不开身。"], "房间小"),
    ],
)
def test_labels_are_in_the_reviews_language(build, reviews, label):
    assert build(reviews).cons[0].label == label


def test_when_guests_disagree_both_sides_show(build):
    brief = build(
        [
            "The room was quiet.",
            "Very quiet room.",
            "Lovely quiet room.",
            "The room was noisy.",
            "Such a noisy room.",
        ]
    )
    assert (
        named(brief.pros, "quiet").disputed_by.reviews,
        named(brief.cons, "nois").disputed_by.reviews,
    ) == (2, 3)


def test_one_review_gives_its_own_words_and_no_points(build):
    brief = build(["The staff were charming. The room was far too small."])
    assert [quote.text for quote in brief.summary] == [
        "The staff were charming.",
        "The room was far too small.",
    ]
    assert brief.pros == brief.cons == brief.fix_first == []


@pytest.mark.parametrize("rows", [[{"text": None, "rating": 4}], [{"text": "👍 !!!", "rating": 4}]])
def test_a_place_with_no_words_has_only_its_rating(build, rows):
    brief = build(rows)
    assert (brief.review_count, brief.rating, brief.score, brief.summary, brief.pros) == (1, 4, 0, [], [])


def test_a_pasted_text_counts_once_but_two_short_equals_are_two(build):
    pasted = (
        "The room was tiny and we could hardly open our suitcases, which spoiled an otherwise happy week."
    )
    rows = [
        pasted,
        pasted.upper(),
        f"{pasted}!!",
        "Our room was far too small.",
        "Great location",
        "Great location",
    ]
    brief = build([{"review_id": f"r{number}", "text": text} for number, text in enumerate(rows)])
    assert (brief.review_count, brief.repeats, brief.cons[0].reviews, brief.pros[0].reviews) == (6, 2, 2, 2)


@pytest.mark.parametrize(("author", "count"), [("sea_otter7", 2), ("Sam", 4), ("Anonymous", 4)])
def test_one_account_repeating_itself_counts_once(build, author, count):
    rows = [{"review_id": f"r{number}", "author": author, "text": "Tiny room."} for number in range(3)]
    assert build([*rows, "Our room was far too small."]).cons[0].reviews == count


def test_the_rarer_complaint_is_fixed_first_when_it_costs_more_stars(build):
    rows = [
        *({"text": "The wait was long.", "rating": 4 + number % 2} for number in range(20)),
        *({"text": "The waiter was rude.", "rating": 1} for _ in range(5)),
        *({"text": "The oysters were superb.", "rating": 5} for _ in range(25)),
    ]
    brief = build(rows, "restaurant")
    assert [con.reviews for con in brief.cons] == [20, 5]
    first = brief.fix_first[0]
    assert (first.reviews, first.share) == (5, 0.1)
    assert first.rating_gap == pytest.approx((1 - 215 / 45) * 5 / 10, abs=0.01)


def test_repeated_advice_is_good_to_know(demo):
    tips = " ".join(tip.quote.text.lower() for tip in demo.brief("gull wharf").good_to_know)
    assert "parking" in tips
    assert "back" in tips


def test_a_summary_is_about_seventy_words_and_has_the_main_complaint(demo):
    brief = demo.brief("gull wharf")
    assert 55 <= sum(len(quote.text.split()) for quote in brief.summary) <= 80
    assert any(
        quote.review_id == span.review_id and span.start <= quote.start < span.end
        for quote in brief.summary
        for span in brief.cons[0].spans
    )


def test_topics_ignore_polarity(build):
    good = ["The breakfast was delicious.", "Great breakfast.", "We loved the breakfast."]
    bad = ["The breakfast was awful.", "Poor breakfast.", "Breakfast was disappointing."]
    assert [(topic.label, topic.reviews) for topic in build([*good, *bad, *FRIENDLY]).topics] == [
        ("Breakfast", 6),
        ("Staff", 3),
    ]


def test_praise_of_an_aspect_does_not_dispute_a_complaint_about_a_part_of_it(build):
    rows = ["Great location.", "The location is perfect.", "The parking was awful.", "Terrible parking."]
    brief = build([*rows, *FRIENDLY, "The staff were rude.", "Rude staff."], "restaurant")
    assert named(brief.cons, "parking").disputed_by is None
    assert named(brief.cons, "rude").disputed_by.reviews == 3


def test_stray_praise_of_the_service_does_not_repeat_the_staffs_pro(build):
    kind = [
        f"The {who} {how}"
        for who in ("staff were", "team was", "receptionist was")
        for how in ("friendly.", "helpful.", "so kind.", "polite.")
    ]
    stray = [
        "Delicious steak and champagne from room service.",
        "Room service had delicious pizza and strawberries.",
        "Great shuttle service to the airport and the beach.",
        "Great free internet service by the pool.",
        "Lovely chocolates on the bed with the turndown service.",
    ]
    assert [point.aspect for point in build([*kind, *stray]).pros if point.reviews >= len(kind)] == [
        "service"
    ]


def test_a_panned_places_summary_is_mostly_complaints_and_leaves_out_outweighed_praise(build):
    faults = [
        "The room was filthy.",
        "The street was very noisy.",
        "The staff were rude.",
        "The bed was hard.",
    ]
    days = ["Monday", "Tuesday", "Friday", "Sunday", "Saturday"]
    texts = [f"We came on {day}. {fault}" for fault in faults for day in days]
    summary = " ".join(
        q.text for q in build([*texts, "The room was clean.", "Our room was very clean."]).summary
    )
    assert all(word in summary for word in ("filthy", "noisy", "rude", "hard"))
    assert "clean" not in summary
