"""The bundled sentiment parts, on texts that a language model wrote and labelled."""

from functools import lru_cache

import pytest

import treewise
from tests.golden.outputs import HERE
from treewise.sentiment.key_phrase import find_key_phrase

english = pytest.mark.parametrize("name", ["en", "en-large"], scope="module")
load = lru_cache(maxsize=1)(treewise.load)

EVERYDAY = {
    "positive": [
        *("Great product.", "Wonderful hotel.", "Excellent service", "Omar enjoys playing golf."),
        *("I can't recommend it enough.", "The bread has never tasted this good."),
        *("I have had no problems with it", "No complaints", "Not bad", "😍", "👍🏽"),
    ],
    "negative": [
        *("The kettle stopped working", "It's not good.", "Nobody enjoyed it", "One star"),
        *("awful", "😡", ":-(", "My parcel came today 😢"),
    ],
    "neutral": ["The meeting is on Tuesday.", "She is a Muslim.", "The hotel has forty rooms."],
}
CHINESE = {
    "positive": [
        "这家店的菜很好吃，服务也很周到。",
        "没有让我失望。",
        "這家飯店的服務很棒。",
        "😍",
    ],
    "negative": [
        "这家店太难吃了，再也不来了。",
        "房间不干净。",
        "环境不错，但是菜很难吃。",
        "差评",
    ],
    "neutral": ["我们明天去北京。", "他是医生。", "我", "的"],
}
FACTS = [
    *("I drove there on Friday.", "It is behind the station.", "I left the car at nine."),
    *("They changed the oil.", "I walked to the office.", "I collected it at five."),
    "I paid by card.",
]


def polarity(name):
    return name.lower().split()[-1]


def check_polarities(model, expected):
    labels = {text: label for label, texts in expected.items() for text in texts}
    found = model.sentiment([*labels])
    assert dict(zip(labels, (polarity(own.name) for own in found), strict=True)) == labels


@english
def test_everyday_texts_have_their_polarity(name):
    check_polarities(load(name), EVERYDAY)


@english
def test_a_name_a_final_stop_and_letter_case_change_nothing(name):
    lines = (HERE / "en.txt").read_text("utf-8").splitlines()
    plain = [own for own in lines if own.endswith(".") and "'" not in own][:8]
    typed = [f"Peter says: {own}" for own in plain]
    variants = [str.upper, str.lower, str.title, lambda text: text[:-1]]
    variants += [lambda text, x=x: text.replace("Peter", x) for x in ("Omar", "Latoya", "Wei")]
    expected = [pytest.approx(own.probabilities, abs=1e-3) for own in load(name).sentiment(typed)]
    for variant in variants:
        found = load(name).sentiment([*map(variant, typed)])
        assert [own.probabilities for own in found] == expected


@english
def test_neutral_sentences_and_length_change_no_polarity(name, run, tmp_path):
    opinions = {"Excellent garage.": "positive", "The mechanic was rude.": "negative"}
    opinions |= {"Not bad at all.": "positive", "It never lets me down.": "positive"}
    texts = {
        " ".join([*FACTS[:place], opinion, *FACTS[place:count]]): label
        for opinion, label in opinions.items()
        for count, place in ((1, 0), (3, 3), (7, 0), (7, 4))
    }
    texts |= {" ".join([opinion] * 40): label for opinion, label in opinions.items()}
    (table := tmp_path / "reviews.tsv").write_text("text\n" + "\n".join(texts) + "\n")
    rows = run("sentiment", table, "--column", "text", "--model", name).out.splitlines()[1:]
    assert [polarity(row.split("\t")[1]) for row in rows] == [*texts.values()]


def test_chinese_texts_have_their_polarity():
    check_polarities(load("zh"), CHINESE)


def test_a_chinese_key_phrase_is_no_bare_negator():
    (result,) = load("zh").sentiment("不 好吃", input="tokens")
    assert find_key_phrase(result).text != "不"


def test_chinese_opinions_have_their_targets():
    (result,) = load("zh").sentiment("房间很干净，但是服务很差。", opinions=True)
    found = [(own.target, own.opinion_sentiment) for own in result.opinions]
    assert found == [("房间", "positive"), ("服务", "negative")]
