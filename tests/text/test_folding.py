from collections import Counter

import pytest

from treewise.lexicon.vocabulary import Vocabulary, build_vocabulary
from treewise.text.conventions import Conventions
from treewise.text.folding import fold


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("The ﬁrst oﬃcer", "The first officer"),
        ("𝐛𝐨𝐥𝐝 ｗｉｄｅ １．５％ Ⅳ ⼈ ｶﾞ", "bold wide 1.5% IV 人 ガ"),
        ("cafe\u0301 12\u00a0kg", "café 12 kg"),
        ("go\u00adv\u200cern\u200dme\u2060nt\u202c.\u200b\x00 ❤\ufe0f", "government. ❤"),
        ("didn´t didn`t didn′t didn’t didn\x92t", "didn't " * 4 + "didn't"),
        ("«a» „b“ ``c''", '"a" "b" "c"'),
        ("didn&#39;t &quot;go&#x22; caf&eacute; &amp;amp; &#146;s", "didn't \"go\" café & 's"),
        ("a<br />b<BR>c&lt;br/&gt;d&nbsp;e", "a b c d e"),
        ("a</p><p id=x>b<li>c", "a  b c"),
        ("\u200b", ""),
    ],
)
def test_folded(typed, plain):
    assert fold(typed) == plain


@pytest.mark.parametrize(
    "text",
    [
        "10² H₂O 1½ ① Acme™ ¨ so…",
        "你好，他说：（对）！？",
        "AT&T; a=1&copy=2 &notaword; <b> x <p and q> y",
        "👩\u200d🍳 می\u200cروم",
        "a\tb\nc",
    ],
)
def test_what_folding_would_change_in_meaning_is_kept(text):
    assert fold(text) == text


def test_words_stored_before_they_were_folded_stay_known():
    conventions = Conventions(tokenizer="chinese")
    new = build_vocabulary(
        Counter({("a", "NN"): 9, ("b", "NN"): 9}),
        conventions=conventions,
        features="affixes",
        min_count=2,
    )
    entries = [{"a": "Ⅷ", "b": "「"}.get(entry, entry) for entry in new.entries]
    kept = ("counts", "tags", "class_sizes", "spellings", "features", "conventions")
    stored = Vocabulary(entries=entries, **{name: getattr(new, name) for name in kept})
    assert [conventions.form(word) for word in ("Ⅷ", "「")] == ["VIII", "“"]
    assert [stored.entries[stored.word_id(word)] for word in ("Ⅷ", "「")] == ["Ⅷ", "「"]


def test_markup_that_stands_for_a_space_parts_displayed_words(model):
    (found,) = model.surprisal(["the<br>dog&nbsp;sees"])
    assert [word.text for word in found.words] == ["the", "dog", "sees"]
