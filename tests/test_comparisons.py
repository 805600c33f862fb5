import pytest

from placebrief.text.languages import phrase_key


def hotel(place, city, good, bad):
    texts = ["Friendly staff."] * good + ["Rude staff."] * bad
    return [{"place_id": place, "city": city, "category": "hotel", "text": text} for text in texts]


def service(library, place):
    (aspect,) = library.brief(place).aspects
    return aspect


def test_peers_are_the_other_places_of_the_city_or_else_of_the_domain(library, write):
    library.build(
        [
            write(
                [
                    *hotel("a", "Leith", 3, 1),
                    *hotel("b", "Leith", 4, 0),
                    *hotel("c", "Leith", 0, 4),
                    *hotel("d", "Oban", 4, 0),
                ]
            )
        ]
    )
    assert service(library, "a").score == 0.5
    assert vars(service(library, "a").peers) == {"places": 2, "city": "Leith", "score": 0.0}
    assert vars(service(library, "d").peers) == {"places": 3, "city": None, "score": 0.17}

    assert library.build([write(hotel("c", "Leith", 4, 0))]).briefs_made == 1
    assert service(library, "a").peers.score == 0.37


def test_a_peer_counts_by_its_evidence(library, write):
    rows = [*hotel("a", "Leith", 2, 18), *hotel("many", "Leith", 80, 0), *hotel("few", "Leith", 0, 3)]
    library.build([write([*rows, *hotel("more", "Leith", 58, 2)])])
    assert service(library, "a").peers.score == pytest.approx(0.82, abs=0.01)
    brief = library.brief("a")
    assert (brief.cons[0].peers.city, brief.cons[0].peers.places) == ("Leith", 3)
    assert brief.cons[0].peers.share == pytest.approx(0.093, abs=0.001)
    assert (brief.cons[0].peers.ratio, brief.pros[0].peers.ratio) == (
        pytest.approx(0.9 / 0.093, abs=0.15),
        None,
    )


def test_a_perfect_score_from_few_reviews_does_not_top_the_ranking(library, write):
    library.build([write([*hotel("few", "Leith", 2, 0), *hotel("many", "Leith", 38, 2)])])
    many, few = library.places(by="service")
    assert (many.id, many.aspect.score, few.aspect.score) == ("many", 0.9, 1.0)
    assert few.aspect.high - few.aspect.low > 4 * (many.aspect.high - many.aspect.low)


def test_keywords_set_a_place_apart_even_alone_in_its_library(demo_rows, library, write):
    library.build([write([row for row in demo_rows if row["place_id"] == "gull-wharf"])])
    keywords = {keyword.phrase.lower(): keyword for keyword in library.brief("gull").keywords}
    assert len(keywords) == 10
    assert keywords["roof terrace"].score > 0.3
    assert any("haddock" in phrase for phrase in keywords)
    assert not {"room", "hotel", "staff", "gull wharf", "terrace", "bed bugs"} & set(keywords)
    assert len({phrase_key(phrase, "en") for phrase in keywords}) == 10


def test_a_phrase_that_every_place_has_sinks(library, write):
    def place(name, *phrases):
        texts = [f"The {phrase} was lovely." for phrase, count in phrases for _ in range(count)]
        return [{"place_id": name, "text": text} for text in texts]

    library.build([write(place("a", ("herb garden", 7), ("boat shed", 5)))])
    assert library.brief("a").keywords[0].phrase == "herb garden"
    library.build([write([row for name in "bcdefgh" for row in place(name, ("herb garden", 10))])])
    assert library.brief("a").keywords[0].phrase == "boat shed"


def test_chinese_keywords_are_words_and_not_the_places_name(demo):
    phrases = [keyword.phrase for keyword in demo.brief("雾桥").keywords]
    assert len(phrases) >= 5
    assert all(2 <= len(phrase) <= 6 and phrase not in "雾桥古镇" for phrase in phrases)
