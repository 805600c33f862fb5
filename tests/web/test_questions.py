import re
import time
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import anyio
import pytest
from fastapi.testclient import TestClient

from placebrief.web import slow_lane
from placebrief.web.app import create_app
from placebrief.web.slow_lane import SlowLane


@pytest.fixture
def site(visitor):
    with visitor:  # one event loop, and so one worker, for all of a test's requests
        yield visitor


def links(response, start):
    return [unescape(link) for link in re.findall(rf'href="({start}[^"]*)"', response.text)]


def test_a_common_question_leads_to_its_answers_and_they_to_their_reviews(site):
    (quiet,) = [link for link in links(site.get("/places/gull-wharf"), "/ask") if "quiet" in link]
    sides = links(site.get(quiet), "/reviews")
    answers = site.get("/api/places/gull-wharf/ask", params={"q": "Is it quiet at night?"}).json()["answers"]
    assert len(sides) == len(answers) > 0
    behind = site.get(sides[0]).text
    assert f"{answers[0]['reviews']} reviews" in behind
    assert "<mark" in behind

    hostile = site.get("/ask", params={"place": "gull-wharf", "q": '"><script>helipad</script>?'}).text
    assert ("No answer" in hostile, "<script>helipad" in hostile) == (True, False)
    for place, question, status in (
        ("gull-wharf", " ", 422),
        ("gull-wharf", "a" * 301, 422),
        ("none", "Quiet?", 404),
    ):
        assert site.get(f"/api/places/{place}/ask", params={"q": question}).status_code == status


def test_each_part_of_a_question_has_its_conclusion_and_its_own_reviews(site):
    question = "Are the staff friendly, and is the breakfast good?"
    found = site.get("/api/places/gull-wharf/ask", params={"q": question}).json()
    page = site.get("/ask", params={"place": "gull-wharf", "q": question})
    assert [part["conclusion"] in page.text for part in found["parts"]] == [True, True]
    for answer, link in zip(found["answers"], links(page, "/reviews"), strict=True):
        assert f"{answer['reviews']} review" in site.get(link).text


def test_a_visitor_gets_no_unconfirmed_report_contact_or_hidden_point(own, inn, write, small_rooms):
    told = ["To book, call the host on 0131 496 0000.", "We found no bed bugs."]
    own.build(write([{"place_id": inn, "text": text} for text in told]))
    visitor, moderator = own.view(), own.view(moderator=True)
    assert {answer.label for answer in moderator.ask(inn, "Are there bed bugs?").answers} == {"Yes", "No"}
    assert visitor.ask(inn, "Are there bed bugs?").answers == []
    assert "496" in str(moderator.ask(inn, "How do I call the host?").to_dict())
    seen = visitor.ask(inn, "How do I call the host?").answers
    assert "496" not in str([(one.label, one.quote.text) for one in seen])
    assert visitor.ask(inn, "Are the rooms small?").answers
    own.moderation.decide_point(inn, "cons", small_rooms.label, "hide")
    assert visitor.ask(inn, "Are the rooms small?").answers == []


def test_a_named_thing_gets_neither_side_while_a_report_of_it_waits(own, inn, write):
    told = ["The kettle gave me an electric shock and burned my hand.", "The kettle was excellent."]
    own.build(write([{"place_id": inn, "text": text} for text in told]))
    assert len(own.view(moderator=True).ask(inn, "How is the kettle?").answers) == 2
    seen = own.view().ask(inn, "How is the kettle?")
    assert (seen.answers, seen.parts[0].nearest, bool(seen.withheld)) == ([], [], True)


def test_questions_are_bounded_in_number_and_time_and_pages_go_on(site, monkeypatch):
    async def stuck(*_, **__):
        entered.append(None)
        await release.wait()
        return {}

    run_sync, entered, release = anyio.to_process.run_sync, [], site.portal.call(anyio.Event)
    monkeypatch.setattr(anyio.to_process, "run_sync", stuck)
    address = "/api/places/gull-wharf/ask?q=Is+it+quiet"
    with ThreadPoolExecutor(slow_lane.MAX_WAITING) as pool:
        waiting = [pool.submit(site.get, address) for _ in range(slow_lane.MAX_WAITING)]
        while len(entered) < slow_lane.MAX_WAITING:
            time.sleep(0.01)
        assert site.get(address).status_code == 429
        assert site.get("/places/gull-wharf").status_code == 200
        site.portal.call(release.set)
    assert [one.result().status_code for one in waiting] == [200] * slow_lane.MAX_WAITING
    monkeypatch.setattr(
        anyio.to_process, "run_sync", lambda *_, **options: run_sync(time.sleep, 600, **options)
    )
    monkeypatch.setattr(slow_lane, "MAX_SECONDS", 0.2)
    assert "too long" in site.get(address).json()["error"]


def test_a_server_counts_the_drivers_before_anyone_asks(own, token, monkeypatch):
    counted = []

    async def in_this_process(lane, view, work):
        counted.append(result := work(view))
        return result

    monkeypatch.setattr(SlowLane, "_queued", in_this_process)
    monkeypatch.setattr(slow_lane, "WARM_AFTER_SECONDS", 0)
    app = create_app(own, token)
    app.state.warms_drivers = True
    with TestClient(app, base_url="http://localhost") as site:
        deadline = time.monotonic() + 60
        while not counted and time.monotonic() < deadline:
            time.sleep(0.01)
        assert len(counted) == 1
        assert (site.get("/drivers").status_code, len(counted)) == (200, 1)


def test_drivers_are_counted_once_and_again_after_any_change(
    own, visitor, inn, inn_rows, small_rooms, write, monkeypatch
):
    counted = []

    async def in_this_process(lane, view, work):
        counted.append(work)
        return work(view)

    def is_counted_again(**market):
        before = len(counted)
        assert visitor.get("/drivers", params=market).status_code == 200
        return len(counted) > before

    monkeypatch.setattr(SlowLane, "_queued", in_this_process)
    assert [is_counted_again(), is_counted_again(), is_counted_again(city="Leith")] == [True, False, True]
    own.moderation.decide_point(inn, "cons", small_rooms.label, "hide")
    assert [is_counted_again(), is_counted_again()] == [True, False]
    own.build(write([inn_rows[0] | {"text": inn_rows[0]["text"] + " " + "Thanks"}]))
    assert is_counted_again()
    own.forget("place", inn)
    assert is_counted_again()
