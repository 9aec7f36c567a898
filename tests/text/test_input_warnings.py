"""Text that a model would misread draws the same warning in Python and in tables."""

import pytest

import treewise
from treewise.text.conventions import Conventions
from treewise.text.input_warnings import input_warnings
from treewise.text.sentences import as_sentences, from_text

TWO, UNSPACED, SPACED = "The dog ran. The cat sat.", "我们今天去学校上课。", "我们 去 学校 。"
ENGLISH = Conventions(tokenizer="english")


@pytest.mark.parametrize(
    ("text", "tokenizer", "expected"),
    [
        (TWO, "english", ["several sentences"]),
        ('"Go!" Mr. Li said in the U.S. today.', "english", []),
        (UNSPACED, "english", ["with no spaces"]),
        (UNSPACED, "generic", ["with no spaces"]),
        (UNSPACED * 2, "english", ["with no spaces", "several sentences"]),
        (SPACED, "english", ["as English"]),
        ("你好。", "english", ["as English"]),
        ("中华人民共和国 成立 了 。", "generic", []),
        ("The word 学校 means school.", "english", []),
        ("", "english", []),
    ],
)
def test_what_draws_a_warning(text, tokenizer, expected):
    conventions = Conventions(tokenizer=tokenizer)
    found = input_warnings(from_text(text, conventions, "", 1), conventions, split=False)
    assert len(found) == len(expected)
    assert all(part in warning for part, warning in zip(expected, found, strict=True))


def test_a_list_is_warned_of_once_at_its_first_such_item(model, caplog):
    model.parse(["The dog ran.", TWO, TWO])
    assert [message[:40] for message in caplog.messages] == [
        "<text>:2: this looks like several senten"
    ]


def test_sentences_whose_ends_are_settled_draw_no_warning(caplog):
    for text, kind in ((TWO, None), ([TWO], "text"), ([TWO], "lines"), ([TWO], "tokens")):
        as_sentences(text, kind, ENGLISH)
    assert not caplog.messages


@pytest.mark.parametrize(
    ("text", "kind"), [(SPACED, None), ([SPACED], "tokens"), ([SPACED], "text")]
)
def test_chinese_is_warned_of_however_it_is_given(text, kind, caplog):
    as_sentences(text, kind, ENGLISH)
    assert ["looks like Chinese" in message for message in caplog.messages] == [True]


def test_a_table_names_the_row(model, tmp_path, caplog):
    path = tmp_path / "in.csv"
    path.write_text(f"n,text\n1,The dog ran.\n2,{TWO}\n3,{UNSPACED}\n", encoding="utf-8")
    chinese, several = f"{path}:4: this looks like Chinese", f"{path}:3: this looks like several"

    def warnings(score, model, **options):
        caplog.clear()
        score(model, path, column="text", quiet=True, **options)
        return [message[: len(chinese)] for message in caplog.messages if "looks" in message]

    assert warnings(treewise.surprisal_table, model) == [chinese]
    assert warnings(treewise.surprisal_table, model, split=False) == [several, chinese]
    assert warnings(treewise.sentiment_table, treewise.load()) == [chinese]
