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
    assert [word.frequency for word in found.words] == pytest.approx([*expected, None], abs=0.02)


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


def test_a_run_names_its_most_surprising_words(run):
    err = run("surprisal", "--text", "The cat sat on xq7##z the mat. It slept.").err
    assert "the most surprising words: 'xq7##z'" in err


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
    text = "Dog the very of went whom"

    def last(*texts, **options):
        found = english.surprisal(list(texts), measures="search_error", tolerance=0.3, **options)
        return found[0].words[5].surprisal, found[0].words[5].search_error

    widened = last(text)
    assert last(f"{text} down the hill.", "Others are here.", nbest=2) == pytest.approx(widened)
    monkeypatch.setattr(adaptive, "DOUBTFUL_NATS", math.inf)
    assert last(text)[1] > max(0.5, widened[1] + 0.05)


def add_to_rows(model, folder, rows, text=None, **options):
    (folder / "w.tsv").write_text("t\tw\n" + "".join(f"1\t{w}\n" for w in rows.split("|")), "utf-8")
    if text:
        (folder / "t.tsv").write_text(f"t\ttext\n1\t{text}\n", "utf-8")
        options["texts"] = folder / "t.tsv"
    found = treewise.surprisal_table(model, folder / "w.tsv", column="w", group="t", **options)
    return {name: [row[name] for row in found.records()] for name in found.records()[0]}


def test_a_row_has_its_own_length_and_the_frequency_of_its_word(english, tmp_path):
    rows, text = "I|don|t|know|,|what|s|up", "I don't know, what's up."
    found = add_to_rows(english, tmp_path, rows, text, measures="length frequency", lags=1)
    assert found["length"] == [1, 3, 2, 4, 1, 4, 2, 3]
    words = ["I", "don't", "don't", "know", None, "what's", "what's", "up"]
    assert found["frequency"] == pytest.approx([word and log_share(word) for word in words])
    assert found["frequency_lag1"] == [None, *found["frequency"][:-1]]


def test_a_token_cut_at_a_mark_goes_whole_to_the_row_of_its_last_letter(english, tmp_path):
    found = add_to_rows(english, tmp_path, "Mr|.|Lee|left|at|five|o'|clock", measures="length")
    (whole,) = english.surprisal("Mr. Lee left at five o'clock")
    first, *middle, last = (word.surprisal for word in whole.words)
    assert found["surprisal"] == pytest.approx([first, None, *middle, None, last])
    assert found["length"] == [2, 1, 3, 4, 2, 4, 2, 5]


def test_rows_that_cut_a_word_need_a_plain_model(english, causal, tmp_path):
    rows, text, plain = "The|foot|ball|fell", "The football fell", treewise.load(f"hf:{causal}")
    for model, also in [(english, ()), (plain, english)]:
        with pytest.raises(treewise.InputError, match=r"(?s)tsv:4: .*foot.*ball.*hf:"):
            add_to_rows(model, tmp_path, rows, text, also=also)
    with pytest.raises(treewise.InputError, match="tsv:4: "):
        add_to_rows(treewise.load("zh"), tmp_path, "她|喜|欢|北|京|。")
    total = sum(word.surprisal for word in plain.surprisal(text)[0].words)
    assert sum(add_to_rows(plain, tmp_path, rows, text)["surprisal"]) == pytest.approx(total)


def test_rows_of_punctuation_cost_a_regression_no_words(causal, tmp_path):
    words = ["The", "old", "dog", ",", "he", "sees", "the", "small", "cats", "."] * 20
    rows = [f'1,{n},"{word}",{300 + n * n % 37}\n' for n, word in enumerate(words, 1)]
    (tmp_path / "rt.csv").write_text("item,zone,word,meanItemRT\n" + "".join(rows))
    report = treewise.evaluate_reading_times(treewise.load(f"hf:{causal}"), tmp_path / "rt.csv")
    assert report.words == 8 * 20 - 2  # the first two have no lags


def test_chinese_rows_of_words_are_the_users_segmentation(tmp_path):
    chinese, words = treewise.load("zh"), ["我们", "明", "天", "去", "北京", "。"]
    rows = "".join(f"{k},{word}\n" for k, word in enumerate(words, 1))
    (tmp_path / "w.csv").write_text(f"n,word\n{rows}", "utf-8")
    options = {"column": "word", "position": "n", "quiet": True}
    table = treewise.surprisal_table(chinese, tmp_path / "w.csv", **options)
    expected = [token.surprisal for token in chinese.surprisal([words], input="tokens")[0].tokens]
    assert [row["surprisal"] for row in table.records()] == pytest.approx(expected, abs=1e-4)
