import pytest

from treewise import InputError
from treewise.core.classes import polarities
from treewise.sentiment.labelled import read_labelled
from treewise.sentiment.labels import find_classes


def classes_of(labels, tmp_path):
    (tmp_path / "a.csv").write_text("text,label\n" + "".join(f"a,{x}\n" for x in labels.split()))
    return find_classes(
        read_labelled(tmp_path / "a.csv", column="text", label="label", encoding=None)[0]
    )


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("1 0.0 1.0 0 -1.0", "-1 0 1"),
        ("1 5 -1 3", "1 3 5"),
        ("0 1 2 3 4 -1", "0 1 2 3 4"),
        ("neg pos NA n/a #N/A NaN null <NA> ?", "neg pos"),
        ("pos Pos pos positive NEG", "NEG pos"),
        ("TRUE FALSE True TRUE", "FALSE TRUE"),
        ("none spam ham", "ham none spam"),
        ("- +", "+ -"),
        ("0|1 3.0|4", "0 1 2 3 4"),
        ("joy|fear anger", "anger fear joy"),
        ("-1 1", "-1 1"),
        ("2 -1 0 -2 +1", "-2 -1 0 1 2"),
        ("10 2.5 9", "2.5 9 10"),
        ("TOP LOW -1", "LOW TOP"),
    ],
)
def test_classes_are_found_in_order(labels, expected, tmp_path):
    assert classes_of(labels, tmp_path) == tuple(expected.split())


def test_likely_slips_are_reported_with_their_line(tmp_path, caplog):
    with pytest.raises(InputError, match="csv:4: the label 'Joy' differs from 'joy'"):
        classes_of("joy fear Joy", tmp_path)
    classes_of("good bad bda good bad", tmp_path)
    assert "a.csv:4: the class 'bda' occurs only once" in caplog.text


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        ("very_pos neutral Negative", (1, 0, -1)),
        ("-2 0 1", (-1, 0, 1)),
        ("0 1", (-1, 1)),
        ("1 2 3", None),
        ("1 2 3 4 5", (-1, -1, 0, 1, 1)),
        ("0 1 2 3 4", (-1, -1, 0, 1, 1)),
        ("TRUE FALSE", (1, -1)),
        ("negotiation other purpose", None),
    ],
)
def test_polarity_comes_from_whole_words_and_signs(classes, expected):
    assert polarities(classes.split()) == expected


def test_a_number_is_one_class_however_it_is_typed(tmp_path):
    assert classes_of("-1 −1 1 １ 1.0", tmp_path) == ("-1", "1")
