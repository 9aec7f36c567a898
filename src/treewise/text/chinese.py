"""Segmenting Chinese into the words of the Chinese Treebank, by jieba and a few rules."""

import re

from treewise.core.extras import require

_HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_RUNS = re.compile(f"([{_HAN}]+)|[^{_HAN}]+")
_AFTER_DIGITS = frozenset("年月日万亿")
_WHOLE = frozenset({"这个", "那个", "一个", "一项", "一点", "还是", "只是", "很多", "最好", "穿着"})
_CLASSIFIERS = "个种款份次件条片只天年日位名本张项类点声眼口丝层句场家岁元人部辆台批"
_FIRST_OF_TWO = re.compile(
    rf"""
    (?:第?[一二两三四五六七八九十百几]+|[这那每各某多整])(?=[{_CLASSIFIERS}]$)  # a measure
    | [不更最很](?=[能会是要易可好宜想敢再用到大多快高])(?=.$)             # an adverb
    | [就还这那也都更像便却才又只](?=[是有能]$)
    | [^随接沿朝本](?=着$) | 本(?=[院案]$)
    """,
    re.VERBOSE,
)
"""Where the treebank has two words and jieba has one."""


def is_chinese(text: str) -> bool:
    """Return whether most of a text is Han characters."""
    return 2 * len(re.findall(f"[{_HAN}]", text)) > len(text)


def segment(text: str) -> list[str]:
    """Cut text with no spaces into words. Other scripts and numbers, such as 3.5%, stay whole."""
    words: list[str] = []
    for run in _RUNS.finditer(text):
        if not run[1]:
            words.append(run[0])
            continue
        for word in require("rjieba", "zh", "segmenting Chinese").cut(run[0]):
            if word in _AFTER_DIGITS and words and words[-1][-1].isdecimal():
                words[-1] += word
            elif word not in _WHOLE and (first := _FIRST_OF_TWO.match(word)):
                words += first[0], word[first.end() :]
            else:
                words.append(word)
    return words
