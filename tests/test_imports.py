"""An import can be listed, corrected and undone, and nothing is joined, doubled or lost on the way."""

import json

import pytest
from PIL import Image

from placebrief import InputError

pytestmark = [pytest.mark.both_stores, pytest.mark.usefixtures("shared_examples")]

LONG = "We stayed for a week in the spring and found the café delightful and the breakfast generous every single day."
GULL = ["The pool was far too cold.", "Our taxi to the ferry never came.", "A very noisy street at night."]
TERN = ["The staff were kind to us.", "A grim and draughty lobby.", "Superb coffee in the morning."]
TABLE = f"""text,extra,author,date,rating
{LONG},Second thoughts,Ana Ruiz,03/04/2025,4
Très bien,More words,Bo Lind,05/06/2025,2
Great,Fine words,,07/08/2025,5
Great,Other words,,07/08/2025,5
"""


def counts(library):
    return {place.name: place.review_count for place in library.places()}


def sizes(library):
    return sorted(place.review_count for place in library.places())


def lines(header, rows):
    return "\n".join([header, *rows]) + "\n"


@pytest.mark.parametrize(
    "name", ["reviews.csv", "Bewertungen.csv", "avis 2025.csv", "guest_reviews.csv", "seaside.csv"]
)
def test_two_hotels_files_of_one_name_are_not_one_place(library, save, name):
    files = [save(lines("text", texts), f"{folder}/{name}") for folder, texts in (("a", GULL), ("b", TERN))]
    with pytest.raises(InputError, match="--place"):
        library.build(files)
    library.build(files[0])
    with pytest.raises(InputError, match="--place"):
        library.build(files[1])
    library.build(files[1], place="Tern")
    assert sizes(library) == [3, 3]
    library.build(save(lines("text", [*GULL, "Fine."]), f"c/{name}"), place=name.removesuffix(".csv"))
    assert sizes(library) == [3, 4]


def test_next_months_file_of_the_same_name_is_known_by_its_reviews(library, save):
    library.build(save(lines("text", GULL), "may/reviews.csv"))
    library.build(save(lines("text", [*GULL[1:], *TERN]), "june/reviews.csv"))
    assert counts(library) == {"reviews": 6}


def test_one_hotel_id_from_two_sources_is_two_places(library, save):
    first, second = (
        save(lines("hotel_id,text", [f"17,{t}" for t in texts]), f"{len(texts[0])}{at}.csv")
        for at, texts in enumerate((GULL, TERN))
    )
    for _ in range(2):
        library.build(first, source="alpha")
        library.build(second, source="beta")
        assert counts(library) == {"17": 3, "beta-17": 3}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("hotel_id,hotel,text\n17,Gull Inn,Cold pool.", "hotel_id,hotel,text\n17,Tern House,Kind staff."),
        ("hotel_id,source,text\n17,alpha,Cold pool.", "hotel_id,source,text\n17,beta,Kind staff."),
        ("hotel_id,text\n17,Cold pool.", "business_id,comment\n17,Kind staff."),
    ],
)
def test_a_bare_number_that_seems_another_systems_is_asked_about(library, save, first, second):
    library.build(save(first, "a.csv"))
    with pytest.raises(InputError, match="--ids trust"):
        library.build(save(second, "b.csv"))
    assert library.build(save(second, "b.csv"), place="Other").reviews.added == 1
    assert sizes(library) == [1, 1]
    library.undo_import(2)
    library.build(save(second, "b.csv"), ids="trust")
    assert sizes(library) == [2]


def test_one_files_sources_may_share_an_id_or_each_have_their_own(library, save):
    rows = [
        "1,alpha,Gull Inn,Fine",
        "1,beta,Gull Inn,Good",
        "2,alpha,Tern House,Bad",
        "2,beta,Skua Lodge,Poor",
    ]
    library.build(save(lines("hotel_id,source,hotel,text", rows)))
    assert counts(library) == {"Gull Inn": 2, "Tern House": 1, "Skua Lodge": 1}


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize(
    ("first", "second", "places"),
    [
        ("2 High Street,Leith", "2 High Street,York", 2),
        ("2 High Street,York", "2 High Street,New York", 2),
        ("2 High Street,Leith", "40 High Street,Leith", 2),
        ("2 High Street,Leith", "2 Mill Lane,Leith", 2),
        ("100 North Main St,Leith", "100 South Main St,Leith", 2),
        ("2 High Street,Leith", "2 High St.,Leith", 1),
        ("2 High Street,Leith", '"High St 2, Leith",', 1),
        ("Hauptstraße 5,Köln", "Hauptstr. 5,Koln", 1),
        (",Leith", ",", 1),
        (",", ",Leith", 1),
        ("2 High Street,Leith", ",Leith", 1),
    ],
)
def test_namesakes_are_apart_and_spellings_together(library, save, first, second, places, at_once):
    header, rows = "hotel,address,city,text", [f"The Crown,{first},Fine", f"The Crown,{second},Poor"]
    files = [
        save(lines(header, some), f"{at}.csv")
        for at, some in enumerate([rows] if at_once else [rows[:1], rows[1:]])
    ]
    for file in files * 2:
        library.build(file)
    assert sizes(library) == [2 // places] * places


@pytest.mark.parametrize(
    "wrong",
    [
        {"scale": 10},
        {"dates": "month-first"},
        {"encoding": "cp1251"},
        {"columns": {"text": "extra"}},
        {"columns": {"author": ""}},
        {"columns": {"place_name": "extra"}},
        {"source": "bookng"},
    ],
)
def test_building_a_file_again_replaces_its_earlier_reading(library, new_location, save, wrong):
    path, right = (
        save(TABLE, encoding="cp1252"),
        {"scale": 5, "dates": "day-first", "encoding": "cp1252", "source": "booking"},
    )
    library.build(path, **right | wrong)
    report = library.build(path, **right)
    with type(library)(new_location("clean")) as clean:
        clean.build(path, **right)
        assert (library.reviews("inn"), list(library.briefs())) == (
            clean.reviews("inn"),
            list(clean.briefs()),
        )
    assert (report.imports, [(one.number, one.options) for one in library.imports()]) == ([1], [(1, right)])


@pytest.mark.parametrize("other", [{"scale": 10}, {"source": "booking"}, {"columns": {"author": ""}}])
def test_an_overlapping_file_that_is_read_another_way_doubles_nothing(library, save, other):
    library.build(save(TABLE), dates="day-first")
    ids = {review.id for review in library.reviews("inn")}
    report = library.build(save(TABLE + "Thin walls,,,09/09/2025,1\n"), dates="day-first", **other)
    assert (report.reviews.added, counts(library)) == (1, {"inn": 5})
    assert ids < {review.id for review in library.reviews("inn")}


def test_an_id_that_we_make_says_nothing_of_its_author(library, write):
    library.build(
        write([{"place_id": name, "author": name, "date": "2025-01-02", "text": "Fine"} for name in "ab"])
    )
    assert library.reviews("a")[0].id == library.reviews("b")[0].id


@pytest.mark.parametrize(
    "change", [{"Positive review": "They made it right."}, {"Review date": "2025-03-20", "Review score": 9}]
)
def test_a_booking_review_that_its_guest_edited_is_one_review(library, write, change):
    row = {
        "Review date": "2025-03-14",
        "Guest name": "Ana",
        "Reservation number": 4412345678,
        "Review score": 6,
    }
    row |= {"Positive review": "Close to the ferry.", "Negative review": "Cold."}
    namesake = row | {"Reservation number": 4412345679, "Positive review": "Close to the ferry!!"}
    library.build(write([row, namesake]))
    counted = library.build(write([row | change, namesake])).reviews
    assert (counted.added, counted.updated, counts(library)) == (0, 1, {"inn": 2})


@pytest.mark.parametrize(("guest", "places"), [("Ana", {"inn": 1}), ("Bo", {"inn": 1, "inn (1)": 1})])
def test_an_edited_booking_review_finds_its_place_under_a_new_file_name(library, write, guest, places):
    row = {"Review date": "2025-03-14", "Guest name": "Ana", "Reservation number": 4412345678}
    library.build(write([row | {"Positive review": "Close to the ferry."}]))
    edited = row | {
        "Review date": "2025-03-20",
        "Guest name": guest,
        "Positive review": "They made it right.",
    }
    library.build(write([edited], "inn (1).jsonl"))
    assert counts(library) == places
    assert "They made it right." in [review.liked for place in places for review in library.reviews(place)]


@pytest.mark.parametrize("months", [(GULL, TERN), (GULL[:1], TERN[:1]), (GULL, [*TERN, *GULL])])
def test_row_numbers_do_not_overwrite_last_months_reviews(library, save, months):
    for texts in months:
        library.build(save(lines("id,text", [f"{at},{text}" for at, text in enumerate(texts, 1)])))
    assert sorted(review.text for review in library.reviews("inn")) == sorted({*months[0], *months[1]})


@pytest.mark.parametrize("account", ["guest", "tablet-1", "0"])
def test_an_account_that_many_share_is_not_one_guest(library, write, account):
    def rows(texts):
        return [{"author_id": account, "date": "2025-01-02", "text": text} for text in texts]

    library.build(write(rows([*GULL, "Great!", "Great!"])))
    library.build(write(rows(TERN[:1])))
    assert (library.brief("inn").review_count, library.brief("inn").repeats) == (6, 0)


def test_short_anonymous_reviews_outlast_next_months_file_and_a_merge(library, write):
    short = ["Great!", "Great hotel, friendly staff."]
    library.build(write([*short[:1], *GULL]))
    library.build(write([*short, *TERN]))
    assert library.build(write([*short, *TERN, "Poor."])).reviews.added == 1
    library.build(
        write([{"place_id": place, "text": "Great!", "date": "2025-01-02"} for place in ("inn", "pub")])
    )
    library.merge("inn", "pub")
    assert counts(library) == {"inn": 12}


@pytest.mark.parametrize(
    ("first", "second", "rating"),
    [
        ({"source": "alpha"}, {"source": "alpha"}, 2),
        ({"source": "alpha"}, {"source": "alpha", "place": "Pub"}, 2),
        ({}, {}, 2),
        ({"source": "alpha"}, {"source": "beta"}, 4),
        ({}, {"place": "Pub"}, 4),
    ],
)
def test_a_sources_scale_is_remembered(library, save, first, second, rating):
    library.build(save("text,rating\nFine,8\nGood,9\nSuperb,10\n"), **first)
    report = library.build(save("text,rating\nPoor,4\n"), **second)
    reviews = library.reviews(second.get("place", "inn"))
    assert [review.rating for review in reviews if review.text == "Poor"] == [rating]
    assert any("out of 10, as before" in note for note in report.notes) == (rating == 2)


def test_a_scale_that_was_given_outlasts_a_build_without_it(library, save):
    path = save("text,rating\nPoor,4\n")
    library.build(path, scale=10)
    assert (library.build(path).briefs_made, library.brief("inn").rating) == (0, 2)
    library.build(path, source="survey")
    assert library.brief("inn").rating == 2


@pytest.mark.parametrize("flag", [{}, {"deleted": False}])
def test_an_older_export_does_not_bring_back_what_was_taken_down(library, write, flag):
    rows = [
        {"place_id": "inn", "review_id": f"r{at}", "date": f"2025-0{at + 1}-01", "text": text} | flag
        for at, text in enumerate(GULL)
    ]
    library.build(write(rows, "march.jsonl"))
    library.build(write([{"place_id": "inn", "review_id": "r0", "deleted": True}], "changes.jsonl"))
    for older in (write(rows[:2], "february.jsonl"), write(rows, "march.jsonl")):
        report = library.build(older)
        assert (report.restored, counts(library)) == (0, {"inn": 2})
        assert "1 review in it stayed down" in report.notes[0]
    library.undo_import(2)
    assert counts(library) == {"inn": 3}


def test_the_place_option_joins_the_places_of_one_file_only_when_asked(library, write):
    path = write([{"place_name": name, "text": "Fine"} for name in ("Gull Inn", "Tern Cafe")])
    with pytest.raises(InputError, match="--join-places"):
        library.build(path, place="Gull")
    library.build(path, place="Gull", join_places=True)
    library.build(path, place="Gull")
    assert counts(library) == {"Gull": 2}
    library.undo_import(1)
    library.build(path)
    assert counts(library) == {"Gull Inn": 1, "Tern Cafe": 1}


def test_undoing_an_import_brings_back_what_it_replaced_and_keeps_what_others_gave(library, write):
    def rows(name, date, *texts):
        return [
            {"place_id": "p", "place_name": name, "review_id": f"r{at}", "date": date, "text": text}
            for at, text in enumerate(texts)
        ]

    library.build(write(rows("Old Inn", "2025-01-01", *GULL[:2]), "may.jsonl"))
    before = list(library.briefs())
    later = write(rows("New Inn", "2025-01-01", GULL[0], GULL[1] + " Update: it did.", GULL[2]), "june.jsonl")
    library.build(later)
    assert library.undo_import(2).reviews == 1
    assert list(library.briefs()) == before
    assert library.build(later).imports == [3]
    assert (library.undo_import(1).reviews, counts(library)) == (0, {"New Inn": 3})
    with pytest.raises(InputError, match="no import 1"):
        library.undo_import(1)


def test_the_command_lists_and_undoes_imports_of_reviews_and_photos(run, save, tmp_path):
    (tmp_path / "shots/inn").mkdir(parents=True)
    Image.new("RGB", (320, 240), "red").save(tmp_path / "shots/inn/red.jpg")
    save(TABLE)
    run("build", "inn.csv", "--photos", "shots", "--dates", "day-first")
    listed = [json.loads(line) for line in run("imports", "--json").out.splitlines()]
    assert [(one["name"], one["reviews"], one["photos"]) for one in listed] == [
        ("inn.csv", 4, 0),
        ("shots", 0, 1),
    ]
    assert "day-first" in run("imports").out
    assert run("imports", "--undo", "2").out == "Undone. That removed 1 photo.\n"
    assert run("imports", "--undo", "1").out == "Undone. That removed 1 place, 4 reviews.\n"
    assert (run("imports", "--undo", "1").status, run("places", "--json").out) == (2, "")


def test_a_takedown_outlasts_the_undoing_and_rebuilding_of_its_reviews_file(library, write, select):
    path = write([{"place_id": "inn", "review_id": f"r{at}", "text": text} for at, text in enumerate(GULL)])
    library.build(path)
    library.build(write([{"place_id": "inn", "review_id": "r0", "deleted": True}], "changes.jsonl"))
    library.undo_import(1)
    assert (counts(library), b"pool" in select(library, "SELECT data FROM other_versions")[0][0]) == (
        {},
        False,
    )
    library.build(path)
    assert counts(library) == {"inn": 2}


def test_an_undated_older_export_does_not_lift_a_takedown(library, write):
    rows = [
        {"place_id": "inn", "review_id": f"r{at}", "text": text, "deleted": False}
        for at, text in enumerate(GULL)
    ]
    library.build(write([rows[0] | {"deleted": True}, *rows[1:]], "march.jsonl"))
    assert (library.build(write(rows[:2], "february.jsonl")).restored, counts(library)) == (0, {"inn": 2})


def test_a_mistaken_place_option_does_not_merge_two_places(library, write):
    library.build(write([{"place_name": name, "text": "Fine"} for name in ("Alpha", "Beta")]))
    with pytest.raises(InputError, match="keeps apart"):
        library.build(write([{"place_name": "Alpha", "text": "Poor"}], "new.jsonl"), place="Beta")


@pytest.mark.parametrize("names", [("booking.csv", "expedia.csv"), ("a/reviews.csv", "b/reviews.csv")])
def test_a_bare_number_alone_joins_only_the_files_of_one_series(library, save, names):
    first, second = (
        save(f"hotel_id,text\n17,{text}\n", name) for name, text in zip(names, GULL, strict=False)
    )
    library.build(first)
    with pytest.raises(InputError, match="--ids trust"):
        library.build(second)
    library.build(save("hotel_id,text\n17,Fine\n", names[0].replace(".csv", " june.csv")))
    assert sizes(library) == [2]


def test_a_chains_branches_keep_their_cities(library, save):
    rows = [f"{name},{city},Fine" for name in ("Crown", "Ibis") for city in ("Bath", "York", "Hull")]
    library.build(save(lines("place_name,city,text", rows)))
    assert sizes(library) == [1] * 6


@pytest.mark.parametrize("first", [GULL[:1], ["Fine", "Poor"]])
def test_a_small_file_that_grows_doubles_nothing(library, save, first):
    library.build(save(lines("text", first), "reviews.csv"))
    assert library.build(save(lines("text", [*first, "Good"]), "reviews.csv")).reviews.added == 1


def test_reused_ids_of_other_guests_stop_the_build(library, write):
    library.build(write([{"review_id": "r1", "author": "Ana", "date": "2025-01-01", "text": GULL[0]}]))
    with pytest.raises(InputError, match="would replace"):
        library.build(write([{"review_id": "r1", "author": "Bo", "date": "2025-02-01", "text": TERN[0]}]))


def test_another_sites_file_does_not_take_the_first_ones_scale(library, save):
    library.build(save("text,rating\nFine,8\nGood,9\nSuperb,10\n", "booking.csv"), place="Inn")
    library.build(save("text,rating\nBest,5\n", "google.csv"), place="Inn")
    library.build(save("text,rating,date\nPoor,4,2025-01-01\n", "booking june.csv"), place="Inn")
    assert [review.rating for review in library.reviews("inn") if review.text == "Best"] == [5]
    assert [review.rating for review in library.reviews("inn") if review.text == "Poor"] == [2]
