"""Length, frequency, counts in the parser's tree, and what a run says of its words."""

import math

import pytest
import wordfreq

import treewise
from treewise import ConfigError, InputError
from treewise.search import adaptive

GERMAN = (
    "Der alte Mann ging jeden Morgen mit seinem Hund durch den Park, kaufte danach frisches "
    "Brot und las zu Hause die Zeitung, bevor seine Enkel zu Besuch kamen."
)
TREE = ["tree_top_down", "tree_bottom_up", "tree_left_corner", "tree_depth"]


@pytest.fixture(scope="module")
def english():
    return treewise.load()


def log_share(word, language="en"):
    return math.log(wordfreq.word_frequency(word, language))


def test_length_and_frequency_are_of_the_word_as_shown(english):
    text = "She didn't see the well-known cafe\u0301, zqxjv."
    (found,) = english.surprisal(text, measures="length frequency")
    assert [word.length for word in found.words] == [3, 6, 3, 3, 10, 5, 6]
    expected = [*map(log_share, ["she", "didn't", "see", "the"])]
    expected += [log_share("well") + log_share("known"), log_share("café"), math.log(1e-9)]
    assert [word.frequency for word in found.words] == pytest.approx(expected)


def test_frequencies_of_another_language_need_its_name(causal):
    plain = treewise.load(f"hf:{causal}")
    with pytest.raises(ConfigError, match="--language"):
        plain.surprisal(GERMAN, measures="frequency")
    (found,) = plain.surprisal(GERMAN, measures="frequency", language="de")
    assert found.words[2].frequency == pytest.approx(log_share("Mann", "de"))
    with pytest.raises(ConfigError, match="no language 'xx'"):
        plain.surprisal(GERMAN, measures="frequency", language="xx")


def test_chinese_words_have_frequencies():
    (found,) = treewise.load("zh").surprisal("我们明天去北京。", measures="frequency")
    shares = wordfreq.get_frequency_dict("zh")
    expected = [math.log(shares[word]) for word in ("我们", "明天", "去", "北京")]
    assert [word.frequency for word in found.words] == pytest.approx([*expected, 0], abs=0.02)


def test_tree_counts_are_those_of_the_finished_tree(english, causal, tmp_path):
    text, expected = "The cat sat.", [[2, 0, 1, 2], [0, 1, 1, 2], [1, 2, 1, 1]]
    tree = english.parse(text)[0].tree
    assert str(tree) == "(S (NP (DT The) (NN cat)) (VP (VBD sat)) (. .))"
    plain = treewise.load(f"hf:{causal}", parser="en")
    for model in (english, plain):
        (found,) = model.surprisal(text, measures=TREE)
        assert [[getattr(word, name) for name in TREE] for word in found.words] == expected
    (given,) = english.surprisal([tree], input="trees", measures=TREE)
    assert [token.tree_depth for token in given.tokens] == [2, 2, 2, 1]
    (tmp_path / "w.csv").write_text("n,word\n1,The\n2,cat\n3,sat.\n")
    table = treewise.surprisal_table(
        english, tmp_path / "w.csv", column="word", position="n", measures=TREE, quiet=True
    )
    assert [[row[name] for name in TREE] for row in table.records()] == expected


def test_a_run_names_its_costliest_words(run):
    err = run("surprisal", "--text", "The cat sat on xq7##z the mat. It slept.").err
    assert "the costliest words: 'xq7##z'" in err


@pytest.mark.parametrize("method", ["parse", "surprisal", "perplexity", "sentiment", "embed"])
def test_python_refuses_another_language_unless_told(english, method):
    with pytest.raises(InputError, match="allow_unknown"):
        getattr(english, method)(GERMAN)
    assert getattr(english, method)(GERMAN, allow_unknown=True)


@pytest.mark.parametrize("command", ["surprisal", "sentiment"])
def test_a_table_in_another_language_is_refused_unless_told(run, tmp_path, command):
    (tmp_path / "t.csv").write_text(f'id,text\n1,"{GERMAN}"\n')
    arguments = command, tmp_path / "t.csv", "--column", "text"
    status, _, err = run(*arguments)
    assert (status, "--allow-unknown" in err) == (1, True)
    assert run(*arguments, "--allow-unknown").status == 0


def test_a_word_in_doubt_is_searched_again_whatever_follows_it(english, monkeypatch):
    text = "Dog the of very went and"

    def last(*texts, **options):
        found = english.surprisal(list(texts), measures="search_error", tolerance=0.15, **options)
        return found[0].words[5].surprisal, found[0].words[5].search_error

    widened = last(text)
    assert last(f"{text} down the hill.", "Others are here.", nbest=2) == pytest.approx(widened)
    monkeypatch.setattr(adaptive, "DOUBTFUL_NATS", math.inf)
    assert last(text)[1] > max(0.5, widened[1] + 0.05)
