"""Reading a labelled table: which rows count, and what their classes are."""

import pyarrow
import pytest
from pyarrow import parquet

from placebrief import InputError
from placebrief.learn.labels.examples import read_examples, target_of
from placebrief.learn.labels.grams import Text
from placebrief.learn.labels.table import Source


def target_in(path, name="label", seed=0, **columns):
    examples = read_examples(Source(path, [name], columns))
    return target_of(examples, next(iter(examples.cells)), seed)


def rows_with(labels):
    return [{"text": f"Visit number {number}", "label": label} for number, label in enumerate(labels)]


@pytest.fixture
def csv_with(save):
    return lambda labels: save(
        "text;label\n" + "".join(f"{r['text']};{r['label']}\n" for r in rows_with(labels))
    )


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ([5, 1], [1, 5]),
        (["5", "1"], ["1", "5"]),
        ([5, "5.0", 5.0, 1], [1, 5]),
        ([5.0, 1.0], [1.0, 5.0]),
        ([10, 9, 4.5], [4.5, 9, 10]),
        ([True, False], [False, True]),
        (["Hotel", "Hotel", " hotel ", "餐厅"], ["Hotel", "餐厅"]),
    ],
)
def test_json_labels_keep_their_type(write, labels, classes):
    assert repr(target_in(write(rows_with(labels * 5))).classes) == repr(classes)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["5", "5.0", "5,0", "5.00E+00", "５", "-1", "#DIV/0!"], [-1, 5]),
        (["4,5", "4.5", "3", "NA", "n/a", ""], [3, 4.5]),
        (["007", "7"], ["007", "7"]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["None", "Noise", "NA", "-", "null"], ["NA", "Noise", "None"]),
        (["+", "-"], ["+", "-"]),
    ],
)
def test_csv_labels_are_numbers_where_all_of_them_are(csv_with, labels, classes):
    assert repr(target_in(csv_with(labels * 5)).classes) == repr(classes)


def test_parquet_labels_keep_their_type(tmp_path):
    parquet.write_table(pyarrow.Table.from_pylist(rows_with([True, False] * 5)), tmp_path / "inn.parquet")
    assert repr(target_in(tmp_path / "inn.parquet").classes) == "[False, True]"


def test_blank_labels_and_rare_classes_are_left_out_and_named(write):
    target = target_in(write(rows_with(["a", "b"] * 5 + [None, " ", "typo"])))
    assert (target.classes, len(target.texts)) == (["a", "b"], 10)
    assert target.notes == ["Left out 2 rows with no label.", 'Left out, with under 3 texts each: "typo".']


def test_copies_of_a_text_are_one_example_with_their_commonest_label(write):
    long = "We stayed for three nights in a room over the harbour, and slept well in spite of the gulls."
    copies = [
        {"text": "Great café!", "label": "a"},
        {"text": "GREAT CAFE", "label": "b"},
        {"text": "great  café.", "label": "b"},
        {"title": "Quiet", "text": long, "label": "a"},
        {"title": "Restful", "text": long, "label": "a"},
    ]
    target = target_in(write(rows_with("ab" * 5) + copies))
    found = {text.body: target.classes[at] for text, at in zip(target.texts, target.truth, strict=True)}
    assert (len(target.texts), found["GREAT CAFE"]) == (12, "b")


def test_the_seed_and_not_the_rows_decides_the_order(write):
    rows = rows_with("ab" * 6)
    first = target_in(write(rows)).texts
    assert target_in(write(rows[::-1])).texts == first
    assert target_in(write(rows), seed=1).texts != first


def test_a_target_is_never_read_as_text_whatever_its_name(write):
    rows = [{"review": row["text"], "Subject": row["label"]} for row in rows_with(["bed", "food"] * 5)]
    target = target_in(write(rows), "subject")
    assert target.name == "Subject"
    assert Text("", "Visit number 0") in target.texts


def test_the_liked_and_disliked_boxes_stay_apart(write):
    rows = [{"liked": f"Room {n}", "disliked": "Lift", "label": n % 2} for n in range(10)]
    assert Text("", "liked: Room 0\ndisliked: Lift") in target_in(write(rows)).texts


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("ab" * 3, "too few examples: 6 different texts"),
        ("a" * 11 + "b", "too few examples"),
        ("a" * 12, 'single class, "a"'),
        ([None] * 12, "is blank"),
        (range(40), "like an id"),
        ([["a", "b"]] * 12, "holds lists"),
    ],
)
def test_a_column_that_cannot_be_learned_says_why(write, labels, message):
    with pytest.raises(InputError, match=message):
        target_in(write(rows_with(labels)))


def test_a_wrong_target_names_the_columns(write):
    path = write(rows_with("ab" * 5))
    with pytest.raises(InputError, match=r'no column "stars" \(found: text, label\)'):
        target_in(path, "stars")
    with pytest.raises(InputError, match='"text" holds the text'):
        target_in(path, "text")
