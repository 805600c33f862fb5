import pytest
from PIL import Image, ImageDraw

from placebrief.analysis.photos.scenes import Classifier
from placebrief.domains import BUNDLED, bundled_domain, parse_domain

HOTEL_SCENES = {"bathroom", "gym", "lobby", "meeting_room", "restaurant", "room", "swimming_pool"}


@pytest.fixture
def sort(embed, vectors_for):
    return lambda image, domain: Classifier(domain, vectors_for(domain)).classify(embed(image))


@pytest.mark.parametrize(("name", "kind"), [("coffee", "food"), ("astronaut", "people"), ("cat", "other")])
def test_a_photo_gets_its_kind_and_no_scene_that_it_does_not_show(sort, photo, name, kind):
    assert sort(photo(name), bundled_domain("hotel")) == (kind, None)


def test_a_list_of_dishes_is_a_menu(sort):
    image = Image.new("RGB", (400, 500), "ivory")
    dishes = (
        "MENU\n\nStarters\nTomato soup ..... $6\nSalad ..... $7\n\nMains\nSteak ..... $21\nFish pie ..... $15"
    )
    ImageDraw.Draw(image).text((50, 30), dishes, "black", font_size=32, spacing=14)
    assert sort(image, bundled_domain("restaurant")) == ("menu", None)


def test_a_scene_depends_on_the_domain(sort, draw_hills):
    assert sort(draw_hills(0), bundled_domain("attraction")) == ("outdoor", "landscape")
    assert sort(draw_hills(0), bundled_domain("hotel")) == ("outdoor", None)


def test_a_users_own_scenes_need_only_a_few_words(sort, photo):
    domain = parse_domain(
        'scenes.pad.prompts = ["rocket launch pad"]\nscenes.canteen.prompts = ["canteen"]', "port"
    )
    assert sort(photo("rocket"), domain)[1] == "pad"
    assert sort(photo("cat"), domain)[1] is None


def test_a_domain_without_scenes_still_gives_kinds(sort, draw_hills):
    assert sort(draw_hills(0), parse_domain("", "bare")) == ("outdoor", None)


def test_the_general_domain_has_the_hotels_scenes():
    hotel, general = bundled_domain("hotel"), bundled_domain("general")
    assert {scene.name for scene in hotel.scenes} == HOTEL_SCENES
    assert set(hotel.scenes) < set(general.scenes)


@pytest.mark.parametrize("name", BUNDLED)
def test_every_domain_links_aspects_to_scenes(name):
    assert any(aspect.scene for aspect in bundled_domain(name).aspects)
