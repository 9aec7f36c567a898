"""A combining mark, such as an Indic vowel sign, is part of its word."""

import pytest

from treewise.core.letters import last_base
from treewise.corpus.patterns import split_named
from treewise.surprisal.rows.joining import join_as_typed
from treewise.surprisal.rows.matching import MatchError, ShownText
from treewise.text.learning import learn_conventions
from treewise.text.passages import read_passages
from treewise.text.sentences import as_sentences


def test_the_last_base_is_under_the_marks():
    assert [*map(last_base, ["मुलगा", "cafe\u0301", "आला.", "\u0301", ""])] == [
        "ग",
        "e",
        ".",
        "",
        "",
    ]


def test_an_abbreviation_that_ends_in_one_is_learnt():
    lines = ["डॉ . पाटील घरी गेले .", "ते घरी आले .", "मुलगी बाहेर गेली ."] * 3
    sentences = [
        (words := line.split(), [own != "." for own in [*words[1:], ""]]) for line in lines
    ]
    found = as_sentences("डॉ. जोशी आले. ते गेले.", "text", learn_conventions(sentences))
    assert [own.text for own in found] == ["डॉ. जोशी आले.", "ते गेले."]


def test_a_long_line_is_cut_after_one(tmp_path):
    (path := tmp_path / "t.txt").write_text(" ".join(["मुलगी बाहेर निघाली."] * 400), "utf-8")
    assert max(map(len, read_passages(str(path)))) < 2100


def test_rows_are_joined_and_found_with_them():
    assert join_as_typed(["माता", "-", "पिता"])[0] == "माता-पिता"
    assert ShownText("मुलगा मुलगी आली").find(["मुलगी"], [None]) == [(6, 11)]
    with pytest.raises(MatchError):
        ShownText("मुलगा आला").find(["मुलगी"], [None])


def test_a_count_may_have_one_in_its_name():
    assert split_named("--count", ["कर्ता=/nsubj/"]) == {"कर्ता": "/nsubj/"}
