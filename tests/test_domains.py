import pytest

from placebrief import InputError
from placebrief.domains import load_domain
from placebrief.readings import ALERT_KINDS


def test_general_has_every_alert():
    assert load_domain("general").alerts == ALERT_KINDS


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("[aspects.water", "not a valid domain"),
        ('[aspects.water]\nexample = ["pool"]', "unknown key 'example'"),
        ('[aspects.water]\nexamples = "pool"', "must be a list"),
        ('[aspects.water]\nexamples = ["pool"]\nscene = "lane"', "not under"),
        ('alerts = ["sharks"]', "not an alert"),
    ],
)
def test_a_faulty_domain_is_explained(tmp_path, definition, message):
    (tmp_path / "lido.toml").write_text(definition)
    with pytest.raises(InputError, match=message):
        load_domain(tmp_path / "lido.toml")


def test_each_place_gets_its_domain_from_its_category(demo):
    assert {place.id: place.domain for place in demo.places()} == {
        "gull-wharf": "hotel",
        "tern-house": "hotel",
        "copper-ladle": "restaurant",
        "casa-almendro": "restaurant",
        "mist-bridge": "attraction",
    }


def test_without_a_category_or_a_name_the_reviews_decide(demo, demo_rows, library, write):
    library.build(
        [write([{"place_id": row["place_id"], "text": row["text"]} for row in demo_rows if row.get("text")])]
    )
    assert {place.id: place.domain for place in library.places()} == {
        place.id: place.domain for place in demo.places()
    }


def test_a_place_of_no_known_kind_is_general(library, write):
    reviews = [
        "The dentist was gentle.",
        "Painless filling and fair prices.",
        "Friendly staff, quick appointment.",
    ]
    library.build([write(reviews, "smiles.jsonl")])
    assert library.brief("smiles").place.domain == "general"
