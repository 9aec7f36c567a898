import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import treewise
from treewise.text.conventions import Conventions
from treewise.text.tokens import tokenize

CHINESE = Conventions(tokenizer="chinese")


@pytest.mark.parametrize(
    "words",
    [
        "我 喜欢 这个 城市 和 这些 人 。",
        '他 说 , " 患者 ( n=30 ) 付 了 100 日元 " 。',
        "他 不 会 在 2008年 3月 看 着 三 个 孩子 ， 对 吗 ？",
        "我 喜欢 这 部 电影 。",
        "iPhone 便宜 了 3.5% 。",
    ],
)
def test_text_is_cut_as_the_treebank_cuts_it(words):
    assert [token.text for token in tokenize(words.replace(" ", ""), CHINESE)] == words.split()


@given(st.text("我们不是一个年月，。a1.% 𠀀", max_size=30))
def test_tokens_are_slices_that_cover_the_text(text):
    tokens = tokenize(text, CHINESE)
    assert all(text[token.start : token.end] == token.text for token in tokens)
    assert "".join(token.text for token in tokens) == text.replace(" ", "")


def test_without_jieba_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    with pytest.raises(treewise.TreewiseError, match=r'pip install "treewise\[zh\]"'):
        tokenize("没有分词器", CHINESE)
