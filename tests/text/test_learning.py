"""Splitters learnt from small treebanks of several languages."""

import json
import re
from collections import Counter

import pytest

import treewise
from treewise.lexicon.vocabulary import Vocabulary, build_vocabulary, extend_vocabulary
from treewise.text.conventions import Conventions
from treewise.text.learning import learn_conventions
from treewise.text.sentences import as_sentences
from treewise.text.tokens import tokenize

# A bar parts two tokens that have no space between them.
GERMAN = [
    "Wir wohnen im Haus bzw. Garten|.",
    "Am 3. Mai kommt Anna|, z.B. mit dem Rad|.",
    "Das kostet ca. 20 Euro|.",
    "Er kam im Jahr 1990|.",
    "Sie sagt|: „|Das ist gut|.|“",
    "Die U-Bahn fährt am 1. Juni|.",
]
FRENCH = [
    "L'|homme dit : « C'|est vrai . »",
    "Viendra|-t-il aujourd'hui ?",
    "J'|aime l'|eau|, dit|-elle|.",
    "M. Blanc n'|a qu'|un porte-avions|.",
]
JAPANESE = ["猫|が|魚|を|食べ|た|。", "学生|は|本|を|読ん|だ|。", "先生|が|学校|に|来|た|。"]
HINDI = ["डॉ. शर्मा घर गए|।", "वह किताब पढ़ती है|।"]
ENGLISH = ["It is the end of the day|, and I don't want to go|.", "That was it|."]


def written(lines, spacing=True):
    return [
        (
            re.split("[ |]", line),
            [gap == " " for gap in re.findall("[ |]", line + " ")] if spacing else None,
        )
        for line in lines
    ]


def split(text, conventions):
    return [" ".join(sentence.words) for sentence in as_sentences(text, "text", conventions)]


@pytest.mark.parametrize(
    ("lines", "spacing"),
    [
        *((lines, True) for lines in (GERMAN, FRENCH, JAPANESE, HINDI, ENGLISH)),
        *((lines, False) for lines in (GERMAN, FRENCH, HINDI)),
    ],
)
def test_a_treebanks_own_text_is_split_as_it_was(lines, spacing):
    conventions = learn_conventions(written(lines * 3, spacing))
    text = " ".join(line.replace("|", "") for line in lines)
    assert split(text, conventions) == [line.replace("|", " ") for line in lines]


@pytest.mark.parametrize("spacing", [True, False])
def test_abbreviations_seen_once_hold_in_new_text(spacing):
    conventions = learn_conventions(written(GERMAN, spacing))
    assert split("Hunde (bzw. Katzen) sind im Hof. Ca. 5 schlafen.", conventions) == [
        "Hunde ( bzw. Katzen ) sind im Hof .",
        "Ca. 5 schlafen .",
    ]


# As in German GSD, the stop of an abbreviation is a token.
STOPS_APART = [
    "Alles ist in Öl bzw|. Butter getränkt|.",
    "Das Essen war gut|. Wir kommen wieder|.",
    *["Wir waren im Haus|.", "Er kam gut an|.", "Sie kaufte Brot|.", "Es war gut|."] * 10,
    "super Laden|.",
]


@pytest.mark.parametrize("spacing", [True, False])
@pytest.mark.parametrize(
    "sentences",
    [
        ["Alles ist in Öl bzw . Butter getränkt ."],
        ["Wir waren im Haus bzw . im Garten .", "Er kam bzw . ging ."],
        ["Es gab Äpfel ( bzw . Birnen ) ."],
        ["Sie kaufte Brot usw . und ging ."],  # never seen, but lower case follows
        ["Es war gut .", "Wir waren im Haus ."],  # seen inside a sentence, but no abbreviation
        ["wir waren im haus .", "er kam bzw . ging ."],
    ],
)
def test_abbreviations_are_learnt_where_their_stops_are_tokens(sentences, spacing):
    conventions = learn_conventions(written(STOPS_APART, spacing))
    text = re.sub(r" (?=[.)])|(?<=\() ", "", " ".join(sentences))
    assert split(text, conventions) == sentences


def test_lower_case_opens_a_sentence_if_it_does_in_the_treebank():
    conventions = learn_conventions(written([line.lower() for line in STOPS_APART]))
    assert split("Es war gut. er kam.", conventions) == ["Es war gut .", "er kam ."]


def test_clitics_and_unspaced_words_hold_in_new_text():
    french, japanese = (learn_conventions(written(lines * 3)) for lines in (FRENCH, JAPANESE))
    assert split("Il n’aime qu’elle.", french) == ["Il n’ aime qu’ elle ."]
    assert split("先生は魚を食べた。猫が来た。", japanese) == [
        "先生 は 魚 を 食べ た 。",
        "猫 が 来 た 。",
    ]


def test_a_paragraph_ends_even_after_an_abbreviation():
    conventions = learn_conventions(written(GERMAN * 3))
    assert split("Haus bzw.<p>Garten", conventions) == ["Haus bzw.", "Garten"]


def test_no_token_depends_on_a_later_word():
    conventions = learn_conventions(written(GERMAN + FRENCH))
    words = " ".join(GERMAN + FRENCH).replace("|", "").split()
    whole = tokenize(" ".join(words), conventions)
    for count in range(len(words)):
        start = tokenize(" ".join(words[:count]), conventions)
        assert start == whole[: len(start)]


@pytest.mark.parametrize("lines", [ENGLISH, JAPANESE])
def test_brackets_in_english_or_an_unspaced_script_keep_the_built_in_tokenizers(lines):
    assert learn_conventions(written(lines, spacing=False)) is None


def german_vocabulary(**options):
    pairs = [(word, "X") for words, _ in written(GERMAN) for word in words]
    return build_vocabulary(pairs, features="word", min_count=1, **options)


def test_a_splitter_is_saved_and_a_named_tokenizer_replaces_it():
    learnt = learn_conventions(written(GERMAN))
    saved = json.loads(json.dumps(german_vocabulary(conventions=learnt).to_json()))
    assert split("a bzw. b", Vocabulary.from_json(saved).conventions) == ["a bzw. b"]
    named = german_vocabulary(conventions=learnt, tokenizer="generic")
    assert [token.text for token in tokenize("bzw.", named.conventions)] == ["bzw", "."]
    assert "splitter" not in named.to_json()


def test_fine_tuning_an_english_model_takes_the_new_splitter():
    old = german_vocabulary(conventions=Conventions(tokenizer="english", split_unmarked=True))
    assert split("im Haus", old.conventions) == ["i m Haus"]
    sentences = written(GERMAN * 30, spacing=False)
    pairs = Counter((word, "X") for words, _ in sentences for word in words)
    learnt = learn_conventions(sentences)
    new = extend_vocabulary(old, pairs, min_count=1, resplit=True, conventions=learnt)
    assert split("im Haus bzw. Garten", new.conventions) == ["im Haus bzw. Garten"]


def test_a_model_trained_on_conllu_splits_as_its_treebank(tmp_path, run):
    rows = [
        f"{k + 1}\t{word}\t_\tX\t_\t_\t{k}\tdep\t_\t{'_' if space else 'SpaceAfter=No'}\n"
        + "\n" * (k + 1 == len(words))
        for words, spaces in written(GERMAN)
        for k, (word, space) in enumerate(zip(words, spaces, strict=True))
    ]
    (path := tmp_path / "de.conllu").write_text("".join(rows), encoding="utf-8")
    options = ["--dev", path, "--output", tmp_path / "de", "--epochs", "1", "--hidden", "8"]
    assert run("train", "parser", path, *options)[0] == 0
    parses = treewise.load(tmp_path / "de").parse("Wir wohnen im Rad bzw. Haus. Er kam.")
    assert [" ".join(parse.tree.leaves()) for parse in parses] == [
        "Wir wohnen im Rad bzw. Haus .",
        "Er kam .",
    ]
