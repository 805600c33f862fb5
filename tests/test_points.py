import pytest

SMALL = ["The room was tiny.", "Our room was far too small.", "Very cramped room.", "Small rooms, sadly."]
FRIENDLY = ["The staff were so friendly.", "Friendly, helpful staff.", "Very friendly staff at reception."]


def labels(points):
    return [point.label.lower() for point in points]


def named(points, word):
    (point,) = (point for point in points if word in point.label.lower())
    return point


def counts(points):
    return {point.key: point.reviews for point in points}


def test_clauses_that_make_one_claim_make_one_point_with_its_label(build):
    brief = build([*SMALL, *FRIENDLY])
    assert [(p.claim, p.label, p.reviews, p.aspect) for p in (*brief.pros, *brief.cons)] == [
        ("staff.manner+", "Friendly, helpful staff", 3, "service"),
        ("room.size-", "Small rooms", 4, "room"),
    ]


def test_a_claim_that_one_review_makes_is_counted_but_is_no_point(build):
    brief = build([*SMALL, {"review_id": "lone", "text": "The wifi kept dropping."}])
    assert counts(brief.cons) == {"room.size-": 4}
    assert [(c.claim, c.label, c.reviews, c.review_ids) for c in brief.claims[1:]] == [
        ("wifi.quality-", "Poor wifi", 1, ["lone"])
    ]


def test_only_the_facets_of_the_kind_of_place_count(build):
    assert counts(build(["The food was delicious.", "Delicious food!"]).pros) == {"dining.food+": 2}


def test_a_vague_claim_gives_way_to_the_specific_ones_that_explain_it(build):
    vague = ["The service was poor.", "Terrible service.", "Bad service."]
    assert counts(build(vague, "restaurant").cons) == {"staff.general-": 3}
    brief = build(["The waiter was rude.", "Rude staff.", "Our waitress was so rude."], "restaurant")
    assert counts(brief.cons) == {"staff.manner-": 3}
    assert [item.claim for item in brief.fix_first] == ["staff.manner-"]
    assert {made.claim: made.reviews for made in brief.claims}["staff.general-"] == 3


def test_a_claim_opens_into_its_commonest_terms(build):
    brief = build(["The carpet was filthy.", "Dirty carpet.", "Our carpet was dirty.", "The room was dirty."])
    assert [(con.claim, con.reviews) for con in brief.cons] == [("clean.general-", 4)]
    assert [(detail.label, detail.reviews) for detail in brief.cons[0].details] == [("carpet", 3)]


def test_an_aspect_counts_the_reviews_of_its_claims_and_no_others(demo):
    for brief in demo.briefs():
        for aspect in brief.aspects:
            own = [made for made in brief.claims if made.aspect == aspect.name]
            makers = [{key for c in own if c.claim.endswith(sign) for key in c.review_ids} for sign in "+-"]
            assert [aspect.positive, aspect.negative] == list(map(len, makers))
        made = {made.claim: made.review_ids for made in brief.claims}
        assert all(p.review_ids == made[p.claim] for p in (*brief.pros, *brief.cons) if p.claim)


def test_a_dish_is_not_blamed_on_cleanliness(build):
    brief = build(
        ["The clam chowder was bland.", "Watery, tasteless chowder.", "Bland chowder."], "restaurant"
    )
    assert [aspect.name for aspect in brief.aspects] == ["food"]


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


def test_worth_the_wait_is_not_taken_for_no_wait(build):
    brief = build(
        ["Worth the wait.", "It was well worth the wait.", "Definitely worth the wait!"], "restaurant"
    )
    assert "wait.queue+" not in counts(brief.pros)
    assert brief.cons == []


def test_the_absence_of_a_fault_is_a_pro(build):
    brief = build(["There was no wait.", "No wait at all, lovely.", "We were seated at once."], "restaurant")
    assert (counts(brief.pros), brief.cons) == ({"wait.queue+": 3}, [])


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Guests are not allowed any visitors, and the curfew is absurd.", "rules.general-"),
        ("People were smoking all over the non-smoking floor.", "rules.smoking-"),
        ("We had to share one bathroom with ten other guests and always queued.", "bathroom.shared-"),
        ("There is no room service after nine, which is a pity.", "dining.room_service-"),
        ("We had no phone signal anywhere in the hotel.", "phone.signal-"),
    ],
)
def test_house_rules_and_the_like_are_claims(build, text, claim):
    assert claim in [made.claim for made in build([text]).claims]


def test_a_view_is_a_subject(build):
    brief = build(["The views are fantastic!", "Great view of the bay.", "We loved the view."])
    assert named(brief.pros, "view").reviews == 3


def test_a_dish_is_a_named_thing_but_food_and_what_comes_with_a_dish_are_not(build):
    mac = ["The mac and cheese was great.", "Loved the mac & cheese.", "Delicious mac n cheese."]
    rolls = [f"The lobster roll with butter was {how}." for how in ("superb", "great", "delicious")]
    rolls += ["Great lobster roll.", "The lobster roll is delicious.", "Loved the lobster roll."]
    brief = build([*mac, *rolls, "The food was delicious.", "Great food.", "Lovely food."], "restaurant")
    assert {point.label: point.reviews for point in brief.pros if point.thing} == {
        "Lobster roll": 6,
        "Mac and cheese": 3,
    }


def test_a_named_thing_has_the_claims_that_are_made_of_it(build):
    bland = ["The chowder was bland.", "The chowder had no flavour at all.", "Our chowder was too salty."]
    brief = build([*bland, "The chowder came cold.", "Our chowder was stone cold."], "restaurant")
    chowder = named(brief.cons, "chowder")
    assert (chowder.label, chowder.reviews, chowder.claim) == ("Disappointing chowder", 5, None)
    assert [(d.claim, d.reviews) for d in chowder.details] == [
        ("food.seasoning-", 3),
        ("food.temperature-", 2),
    ]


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


def test_a_summary_does_not_quote_both_sides_of_a_claim(build):
    quiet = ["The room was very quiet at night.", "Our room was lovely and quiet.", "It is a quiet hotel."]
    noisy = ["The room was very noisy at night.", "Our room was terribly noisy.", "It is a noisy hotel."]
    said = [quote.text for quote in build([*quiet, *noisy, *FRIENDLY]).summary]
    assert len(set(said) & {*quiet, *noisy}) == 1


def test_a_tip_with_a_figure_counts_only_the_reviews_that_give_it(build):
    prices = [f"Parking costs £{price} a night." for price in (12, 12, 12, 30, 45)]
    rows = [f"We came on day {day}. {text}" for day, text in enumerate(prices)]
    assert [(tip.quote.text, tip.reviews) for tip in build(rows).good_to_know] == [(prices[0], 3)]


def test_an_alerts_quote_says_what_happened(build):
    text = "I left my watch on the bedside table and it was gone when we came back. It had been stolen."
    (alert,) = build([f"The pool is nice. {text}"]).alerts
    assert "my watch" in alert.quote.text
    assert "pool" not in alert.quote.text


def test_hearsay_is_no_alert(build):
    rows = [
        "Other reviews mention bed bugs here.",
        "I read online that someone's phone was stolen at this hotel.",
    ]
    assert build(rows).alerts == []


def test_a_rating_says_how_many_ratings_it_rests_on(build):
    brief = build([{"text": "Tiny room.", "rating": 2}, {"text": None, "rating": 4}, "Kind staff."])
    assert (brief.review_count, brief.rating, brief.rating_count) == (3, 3, 2)


def test_a_decision_on_a_vague_claim_holds_once_it_has_given_way(build, library):
    build(["The service was terrible.", "Very poor service here."], "restaurant")
    library.moderation.decide_point("inn", "cons", "Poor service", "hide")
    brief = build(["The waiter was rude.", "Rude staff.", "Our waitress was so rude."], "restaurant")
    assert [made.claim for made in brief.claims] == ["staff.manner-"]
    assert not any("service" in quote.text for quote in brief.summary)


def test_a_hidden_dish_is_no_detail_and_hides_no_claim_where_it_is_no_point(build, library):
    texts = [
        "The chowder was bland.",
        "The chowder had no flavour at all.",
        "Our chowder was too salty.",
        "The fries were bland.",
    ]
    build([{"text": text, "date": f"202{at}-05-01"} for at, text in enumerate(texts)], "restaurant")
    library.moderation.decide_point("inn", "cons", "chowder", "hide")
    for since in ("2020", "2021"):
        (con,) = library.brief("inn", since=since).cons
        assert con.claim == "food.seasoning-"
    assert library.brief("inn").cons[0].details == []


def test_a_report_is_not_quoted_with_another_kind_of_report(build):
    pests, theft = sorted(
        build(["We had bed bugs in the bed, and the cleaner stole my watch."]).alerts,
        key=lambda alert: alert.kind,
    )
    assert "stole" not in pests.quote.text
    assert "bugs" not in theft.quote.text
