"""The learnt segmenter and its training, against literal versions of both."""

import itertools
import math
import sys
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import rjieba
from hypothesis import given, settings
from hypothesis import strategies as st

from treewise import TreewiseError
from treewise.core.settings import from_mapping
from treewise.lexicon.vocabulary import Vocabulary, build_vocabulary
from treewise.text import chinese_segmenter as crf
from treewise.text.chinese import segment
from treewise.text.chinese_segmenter import TreebankSegmenter
from treewise.text.chinese_units import find_units
from treewise.text.conventions import Conventions
from treewise.text.tokens import tokenize

TREEBANK = Conventions(tokenizer="chinese", split_hyphens=True, segmenter="treebank")
_SYMBOLS = "看看一三4w，·𠀀"


def split(text, conventions=TREEBANK):
    return [token.text for token in tokenize(text, conventions)]


def read_literally(symbols, place, what):
    def at(place):
        return symbols[place] if 0 <= place < len(symbols) else "，"

    if what == "s":
        return ord(at(place))
    if what == "k":
        return sum(kind for kind, members in enumerate(crf.KINDS, 1) if at(place) in members)
    if what in "jd":
        start = 0
        for word in segment(symbols) if what == "j" else rjieba.cut(symbols, hmm=False):
            end = start + len(word)
            if start <= place < end:
                return 1 if len(word) == 1 else 2 + (place > start) + (place == end - 1)
            start = end
        return 0
    if at(place) in "，·":
        return 0
    return (at(place) == at(place - 1)) + 2 * (at(place) == at(place - 2))


def weigh_literally(weights, symbols, gap, number, offset):
    key = number
    for power, reading in enumerate(crf.FEATURES[number].split(), 1):
        key += crf.BASE**power * read_literally(symbols, gap + int(reading[1:]), reading[0])
    key %= 2**64
    key = (key ^ key // 2**32) * crf.MIXER % 2**64
    return weights[key // 2**32 % (len(weights) - crf.LENGTHS) + offset].item()


def score_literally(segmenter, symbols, start, end):
    word = symbols[start:end]
    if len(word) > crf.LONGEST or (len(word) > 1 and set(word) & set("，·")):
        return -math.inf
    length = min(len(word), crf.LENGTHS) - 1
    reads = [(end, 0)] * len(crf.GAP_FEATURES)
    reads += [(start, length)] * len(crf.START_FEATURES) + [(end, length)] * len(crf.END_FEATURES)
    return segmenter.lexicon.get(word, 0) + sum(
        weigh_literally(segmenter.weights, symbols, gap, number, offset)
        for number, (gap, offset) in enumerate(reads)
    )


def spans_of(cuts):
    return [*itertools.pairwise([0, *(k for k, cut in enumerate(cuts, 1) if cut), len(cuts) + 1])]


def all_segmentations(length):
    return map(spans_of, itertools.product([False, True], repeat=length - 1))


@settings(deadline=None)
@given(
    symbols=st.text(_SYMBOLS, min_size=1, max_size=10),
    lexicon=st.dictionaries(st.text(_SYMBOLS, min_size=1, max_size=3), st.integers(-127, 127)),
    seed=st.integers(0, 2**16),
)
def test_the_search_finds_the_best_of_all_segmentations(symbols, lexicon, seed):
    weights = np.random.default_rng(seed).integers(-127, 128, 1000, np.int8)
    segmenter = TreebankSegmenter(weights, lexicon)
    candidates = itertools.combinations(range(len(symbols) + 1), 2)
    scores = {span: score_literally(segmenter, symbols, *span) for span in candidates}

    best = max(sum(map(scores.get, spans)) for spans in all_segmentations(len(symbols)))

    assert sum(map(scores.get, spans_of(segmenter.best_cuts(symbols)))) == best


@pytest.mark.parametrize(
    "words",
    [
        "我们 明天 去 北京 。",
        "他 在 2008年 3月 买 了 三 个 苹果 。",
        "他 買 了 三 個 蘋果 。",
        "价格 是 2，000 元 ， 下降 了 ３.５％ ……",
        "请 访问 https://example.org/a?b=1 或者 ann@example.org 。",
        "我 喜欢 👩\u200d👩\u200d👧 🇨🇳 和 cafe\u0301 ！",
    ],
)
def test_text_is_cut_as_the_treebank_cuts_it(words):
    assert split(words.replace(" ", "")) == words.split()


@pytest.mark.parametrize(
    "unit",
    [
        "https://en.wikipedia.org/wiki/Python_(language)",
        "HTTP://EXAMPLE.COM/A",
        "ftp://example.org/a.txt",
        "example.cn/s?q=",
        "192.168.0.1",
        "iPhone15",
        "don't",
        "3D",
        "20:30",
        "Привет",
    ],
)
def test_addresses_numbers_and_foreign_words_are_never_cut(unit):
    assert find_units(f"见({unit})的")[0] == ["见", "(", unit, ")", "的"]
    assert any(unit in word for word in split(f"请看{unit}的说明。"))


def test_traditional_text_is_cut_as_its_simplified_form_is():
    pair = "我們這裡沒有問題，後來他看著電腦。", "我们这里没有问题，后来他看着电脑。"
    traditional, simplified = ([*map(len, split(text))] for text in pair)
    assert traditional == simplified


def test_a_foreign_name_keeps_its_dot_but_a_title_does_not():
    assert any("克·吐" in word for word in split("他喜欢马克·吐温的小说。"))
    assert any("翰·F·肯" in word for word in split("约翰·F·肯尼迪来了。"))
    assert "·" in split("《灵枢·癫狂》")
    assert "·" in split("每天2mg·kg")


def test_a_typed_space_always_cuts():
    assert split("我们 喜\u3000欢 New York") == ["我们", "喜", "欢", "New", "York"]


def test_hyphens_are_split_if_the_trees_split_them():
    whole = Conventions(tokenizer="chinese", segmenter="treebank")
    assert split("PD-L1的作用") == ["PD", "-", "L1", "的", "作用"]
    assert split("PD-L1-LRB-的作用", whole) == ["PD-L1", "-LRB-", "的", "作用"]


@settings(deadline=None)
@given(st.text("我們不是一个年月，。·《a1.%-@ 𠀀😀\ud800", max_size=30))
def test_tokens_are_slices_that_cover_the_text(text):
    tokens = tokenize(text, TREEBANK)
    assert all(token.text and text[token.start : token.end] == token.text for token in tokens)
    assert "".join(token.text for token in tokens) == text.replace(" ", "")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    with pytest.raises(TreewiseError, match="zh"):
        split("没有问题")


def test_new_models_get_it_and_those_saved_with_no_choice_keep_jieba():
    new = build_vocabulary([("我", "PN")], features="word", min_count=1, tokenizer="chinese")
    saved = new.to_json()
    assert Vocabulary.from_json(saved).conventions.segmenter == "treebank"
    del saved["conventions"]["segmenter"]
    assert Vocabulary.from_json(saved).conventions.segmenter == "jieba"


def test_conventions_saved_at_commit_417b625_cut_as_they_did_then():
    saved = from_mapping(Conventions, {"tokenizer": "chinese", "split_hyphens": True})
    words = "中华人民共和国 的 马克 · 吐温 穿 T 恤 ， 付 了 $3.5万 。"
    assert split(words.replace(" ", ""), saved) == words.split()


@pytest.fixture
def recipe(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "recipes")
    return import_module


def test_the_gradient_is_the_one_found_by_enumeration(recipe):
    words = ["看看", "一", "三4看", "，", "w"]
    symbols, weights = "".join(words), np.random.default_rng(0).normal(0, 0.2, 200 + crf.LENGTHS)

    def loss(weights):
        segmenter = TreebankSegmenter(weights, {})
        candidates = itertools.combinations(range(len(symbols) + 1), 2)
        scores = {span: score_literally(segmenter, symbols, *span) for span in candidates}
        totals = [sum(map(scores.get, spans)) for spans in all_segmentations(len(symbols))]
        gold = itertools.pairwise(itertools.accumulate(map(len, words), initial=0))
        return np.logaddexp.reduce(totals) - sum(map(scores.get, gold))

    at_start, nudges = loss(weights), 1e-6 * np.eye(len(weights))
    gradient = [(loss(weights + nudge) - at_start) / 1e-6 for nudge in nudges]

    sentence = recipe("segmenter").Sentence(["看看", "一", "三2008看，word"], 200)
    rows, found = sentence.rows(np.ones(sentence.slots.shape, bool)), np.zeros_like(weights)
    np.add.at(found, rows, sentence.slopes(weights[rows].sum(axis=1))[:, None])

    assert sentence.words == words
    assert found == pytest.approx(gradient, abs=1e-4)


def test_words_of_like_length_and_use_share_a_class(recipe):
    training, texts = recipe("segmenter"), ["我们 爱 猫", "他们 爱 狗", "爱猫 的 人"]
    sentences = [training.Sentence(text.split(), 200) for text in texts]
    rows = training.lexicon(sentences, defaultdict(itertools.count().__next__))
    sharing = defaultdict(set)
    for word, (_, own) in rows.items():
        sharing[own].add(word)
    assert [*sharing.values()] == [{"我们", "他们"}, {"爱"}, {"猫"}, {"狗", "的", "人"}, {"爱猫"}]
    assert len({own for own, _ in rows.values()} - sharing.keys()) == len(rows)


def test_a_trained_segmenter_cuts_new_sentences_after_saving(recipe, tmp_path):
    training = recipe("segmenter")
    choices = ["我们", "他", "研究生"], ["研究", "爱"], ["生命", "猫", "2008年", "T恤"], "。！"
    held_out, *sentences = itertools.product(*choices)
    training.train(sentences[1:], slots=5000).save(tmp_path / "own.npz")
    found = TreebankSegmenter.load(tmp_path / "own.npz").segment("".join(held_out))
    assert found == [*held_out]


def test_a_word_is_right_if_both_its_ends_are(recipe, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    assert recipe("chinese_words").word_f1([["我", "们", "我们"]], [["我们", "我们"]]) == 40
