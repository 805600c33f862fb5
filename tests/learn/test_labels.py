"""`train labels` and `predict`, as their users meet them."""

import csv
import io
import json
import shutil
import sys
from importlib.util import find_spec
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from openpyxl import load_workbook
from safetensors.numpy import load_file, save_file

from placebrief import InputError
from placebrief.learn.labels import load, splits, train

FIXTURES = Path(__file__).with_name("labels_fixtures")
THINGS = {"Hotel": ("room", "bed", "shower", "pillow"), "Restaurant": ("soup", "steak", "dessert", "menu")}
VERDICTS = {1: ("awful", "terrible", "dirty"), 5: ("wonderful", "excellent", "lovely")}
TOWNS = {"Cuba": "Havana", "Mexico": "Oaxaca"}
ROWS = [
    {
        "text": f"In {TOWNS[country]} the {first} was {words[at % 3]} and the {second} was {words[at // 2]}.",
        "stars": stars,
        "type": kind,
        "country": country,
    }
    for (kind, things), (stars, words) in product(THINGS.items(), VERDICTS.items())
    for at, (first, second) in enumerate(combinations(things, 2))
    for country in [list(TOWNS)[at % 2]]
]

needs_extra = pytest.mark.skipif(
    not all(map(find_spec, ("sklearn", "fasttext", "xgboost"))), reason="needs the train extra"
)


def lines(result):
    assert result.status == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@needs_extra
def test_the_stack_learns_several_columns_and_reports_every_learner(run, write):
    trained = run(
        "train", "labels", write(ROWS), "--target", "stars", "type", "--target", "country", "--output", "m"
    )
    for line in ("Commonest class", "SVM + fastText", "fastText + MLP", "Stack", "5-fold", "Rest-Mex score"):
        assert line in trained.out
    assert "stars: fitting the learners" in trained.err
    new = write(["In Oaxaca the soup was lovely.", "The bed was dirty in Havana. __label__1"], "new.jsonl")
    found = [(row["stars"], row["type"], row["country"]) for row in lines(run("predict", "m", new, "--json"))]
    assert found == [(5, "Restaurant", "Mexico"), (1, "Hotel", "Cuba")]


@needs_extra
def test_a_large_table_is_cut_into_batches_and_a_seed_repeats_the_model(write, tmp_path, monkeypatch):
    monkeypatch.setattr(splits, "BATCH_TEXTS", 10)
    for name, rows, seed in (("first", ROWS, 3), ("again", ROWS[::-1], 3), ("other", ROWS, 4)):
        (report,) = train(write(rows), "stars", tmp_path / name, seed=seed).targets
    assert (report.settings["batches"], report.measured_by) == (2, "5 held-out texts")
    first, again, other = (contents(tmp_path / name) for name in ("first", "again", "other"))
    assert first == again
    assert first["weights.safetensors"] != other["weights.safetensors"]
    assert [found["stars"].label for found in load(tmp_path / "first").predict(["awful", "lovely"])] == [1, 5]


@needs_extra
@pytest.mark.parametrize("method", ["stack", "entropy"])
def test_repeated_texts_do_not_lift_the_score(write, tmp_path, method):
    random = np.random.default_rng(0)
    noise = [
        {"text": " ".join(f"w{n}" for n in random.integers(40, size=6)), "coin": at % 2} for at in range(40)
    ]
    (report,) = train(write(noise * 5), "coin", tmp_path / "m", method=method).targets
    assert report.texts == 40
    assert max(score.accuracy for score in report.scores.values()) < 0.75
    assert "not clearly better than chance" in report.notes[-1]


@needs_extra
@pytest.mark.parametrize("method", ["stack", "entropy"])
def test_a_test_table_is_scored_without_the_texts_of_training(write, tmp_path, method):
    unseen = [("A lovely, wonderful bed", "5.0"), ("An awful, dirty menu", "1"), ("An excellent soup", 3)]
    test = write(ROWS[:2] + [{"text": text, "Stars": stars} for text, stars in unseen], "test.jsonl")
    (report,) = train(write(ROWS), ["stars"], tmp_path / "m", method=method, test=test).targets
    assert report.measured_by == "3 texts of the test table, leaving out 2 that training has too"
    assert list(report.scores.values())[-1].accuracy == pytest.approx(2 / 3)
    with pytest.raises(InputError, match="that the training table lacks"):
        train(write(ROWS), "stars", tmp_path / "m", method=method, test=write(ROWS))


@needs_extra
def test_entropy_writes_chinese_keywords_and_gives_a_consensus(run, save, write, tmp_path):
    said = {"好评": ("很干净", "很舒服", "非常满意"), "差评": ("太脏", "太吵", "让人失望")}
    rows = [
        f"{thing}{words},{label}\n"
        for label in said
        for words in said[label]
        for thing in ("房间", "大堂", "浴室")
    ]
    table = save("备注,态度\n" + "".join(rows), encoding="gbk")
    options = "--method", "entropy", "--column", "text=备注", "--encoding", "gbk", "--output", "m", "--json"
    (report,) = lines(run("train", "labels", "--target", "态度", table, *options))
    assert report["targets"][0]["settings"]["positive"] == "好评"
    listed = csv.DictReader(io.StringIO((tmp_path / "m/keywords.csv").read_text(encoding="utf-8-sig")))
    keywords = {row["keyword"]: row["class"] for row in listed}
    assert (keywords["干净"], keywords["失望"], keywords.get("房间")) == ("好评", "差评", None)
    texts = ["餐厅很干净", "餐厅让人失望", "很干净，很舒服，非常满意，就是太吵"]
    found = lines(run("predict", "m", write([{"备注": text} for text in texts]), "--json"))
    assert [(row["态度"], row["态度_consensus"]) for row in found] == [
        ("好评", "positive"),
        ("差评", "negative"),
        ("好评", "neutral"),
    ]
    assert lines(run("predict", "m", write(["很舒服"]), "--json"))[0]["态度"] == "好评"


@needs_extra
def test_entropy_takes_more_than_two_classes_and_many_texts(write, tmp_path, monkeypatch):
    monkeypatch.setattr("placebrief.learn.labels.entropy_training.SEARCH_TEXTS", 15)
    rows = [{"text": f"{word} {n}", "topic": word} for word in ("bed", "soup", "view") for n in range(10)]
    (report,) = train(write(rows), "topic", tmp_path / "m", method="entropy").targets
    assert (report.measured_by, report.scores["Entropy keywords"].accuracy) == ("6 held-out texts", 1)
    (found,) = load(tmp_path / "m").predict([("What a view", "")])
    assert (found["topic"].label, found["topic"].consensus) == ("view", None)


@needs_extra
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--output", "."], "not just an earlier model"),
        (["--output", "m", "--seed", "-1"], "seed is out of range"),
        (["--output", "m", "--positive", "5"], "Only --method entropy"),
        (["--output", "m", "--method", "entropy", "--positive", "3"], "one of: 1, 5"),
        (["--output", "m", "--test", "gone.csv"], "no such file"),
    ],
)
def test_a_mistake_stops_training_before_it_starts(run, write, tmp_path, options, message):
    result = run("train", "labels", write(ROWS), "--target", "stars", *options)
    assert (result.status, result.out, (tmp_path / "m").exists()) == (2, "", False)
    assert message in result.err


def test_training_without_the_extra_says_how_to_get_it(run, write, monkeypatch):
    monkeypatch.setattr("placebrief.extras.find_spec", lambda name: None)
    result = run("train", "labels", write(ROWS), "--target", "stars", "--output", "m")
    assert (result.status, 'pip install ".[train]"' in result.err) == (2, True)


@pytest.mark.parametrize("method", ["stack", "entropy"])
def test_a_model_of_the_first_release_gives_the_same_labels_without_the_extra(method, monkeypatch):
    for module in ("sklearn", "fasttext", "xgboost", "torch"):
        monkeypatch.setitem(sys.modules, module, None)
    expected = json.loads((FIXTURES / "expected.json").read_text(encoding="utf-8"))[method]
    found = [
        row["stars"]
        for row in load(FIXTURES / method).predict((row["title"], row["text"]) for row in expected)
    ]
    assert [row.label for row in found] == [row["stars"] for row in expected]
    assert [row.probabilities[5] for row in found] == pytest.approx(
        [row["five"] for row in expected], abs=0.03
    )


def test_predict_gives_back_every_row_with_all_that_it_had(run, write):
    rows = [
        {"id": 12345678901234567890, "text": "A lovely bed", "stars": 2, "guest": {"age": 41.5, "new": True}},
        {"id": 2, "text": None, "stars_given": "x"},
        {"id": 3, "text": "An awful bed"},
    ]
    result = run("predict", FIXTURES / "entropy", write(rows), "--json")
    first, wordless, last = lines(result)
    assert (first["id"], first["guest"], first["stars_given_given"]) == (rows[0]["id"], rows[0]["guest"], 2)
    assert (repr(first["stars"]), last["stars"], "guest/age" in first) == ("5", 1, False)
    assert (wordless["stars_given"], wordless["stars_consensus"]) == ("x", "neutral")
    assert wordless["stars_probability"] == max(wordless["stars_probabilities"].values())
    assert "With no text, 1 row" in result.err


def test_text_stays_text_in_a_terminal_and_a_spreadsheet(run, save, tmp_path):
    table = save('date,text,longitude,id\nMay 2024,"=1+1 lovely \x1b[31m",-3.5,007\n')
    (row,) = csv.DictReader(io.StringIO(run("predict", FIXTURES / "entropy", table).out))
    assert (row["text"], row["longitude"], row["stars"]) == ("'=1+1 lovely  [31m", "-3.5", "5")
    assert float(row["stars_p_1"]) + float(row["stars_p_5"]) == pytest.approx(1, abs=1e-3)
    assert run("predict", FIXTURES / "entropy", table, "--output", "out.xlsx").status == 0
    cells = load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.data_type for cell in cells[:5]] == ["s", "s", "n", "s", "n"]
    assert (cells[0].value, cells[3].value) == ("May 2024", "007")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('text,id\nFine,1\n"Open,2\n', [], "line 3"),
        ("text\nFine\n", ["--output", "inn.csv"], "is the table to label"),
        ("text\nFine\n", ["--output", "out.pdf"], "End its name in .csv"),
        ("text\nFine\n", ["--output", "out.csv", "--json"], "End its name in .jsonl"),
    ],
)
def test_predict_fails_before_it_writes_anything(run, save, text, options, message):
    result = run("predict", FIXTURES / "entropy", save(text), *options)
    assert (result.status, result.out, message in result.err) == (2, "", True)


@pytest.mark.parametrize(
    "change",
    [
        lambda array: array[:-1],
        lambda array: array + 10**8 if array.dtype.kind == "i" else array,
        lambda array: array * np.nan if array.dtype.kind == "f" else array,
    ],
    ids=["cut", "out of range", "not a number"],
)
@pytest.mark.parametrize("method", ["stack", "entropy"])
def test_damaged_weights_are_refused(tmp_path, method, change):
    weights = shutil.copytree(FIXTURES / method, tmp_path / "m") / "weights.safetensors"
    save_file({name: change(array) for name, array in load_file(weights).items()}, weights)
    with pytest.raises(InputError, match="is damaged"):
        load(tmp_path / "m")


def test_a_model_cannot_choose_what_is_downloaded(tmp_path):
    manifest = shutil.copytree(FIXTURES / "stack", tmp_path / "m") / "model.json"
    manifest.write_bytes(manifest.read_bytes().replace(b"sentence-transformers/", b"someone-else/"))
    with pytest.raises(InputError, match="needs an encoder"):
        load(tmp_path / "m")
