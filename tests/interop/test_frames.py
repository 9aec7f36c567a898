import json
import sys

import pytest

import treewise
from treewise import to_frame

TEXTS = ["The cook slept.", "", "a " * 30, "It wasn't good."]


@pytest.fixture(autouse=True)
def _short_limit(monkeypatch):
    monkeypatch.setenv("TREEWISE_MAX_TOKENS", "20")


@pytest.mark.parametrize(
    ("verb", "unit"),
    [
        *(("parse", unit) for unit in (None, "token", "candidate")),
        *(("surprisal", unit) for unit in (None, "token")),
        ("perplexity", None),
        *((verb, unit) for verb in ("sentiment", "embed") for unit in (None, "phrase")),
    ],
)
def test_every_sentence_keeps_a_row_and_every_column_has_a_type(stored, verb, unit):
    results = getattr(stored, verb)(TEXTS, **{"samples": 3} if verb == "perplexity" else {})
    frame = to_frame(results, unit=unit)
    sentences = frame.drop_duplicates("sentence_id")
    assert sentences.sentence_id.tolist() == [1, 2, 3, 4]
    assert sentences.status.tolist() == ["ok", "blank", "failed", "ok"]
    assert "over the limit" in sentences.message.iloc[2]
    assert frame.columns.is_unique
    assert set(map(str, frame.dtypes)) <= {"Int64", "float64", "boolean", "string", "category"}
    for text in TEXTS[1:3]:
        assert len(to_frame(getattr(stored, verb)([text]), unit=unit)) >= 1


def test_surprisal_has_the_columns_of_the_command(stored, run):
    frame = to_frame(stored.surprisal(TEXTS[3], measures="all"))
    arguments = ["--model", stored.path, "--text", TEXTS[3], "--measures", "all"]
    header, *rows = (line.split("\t") for line in run("surprisal", *arguments).out.splitlines())
    assert [name for name in frame if name in header] == header
    assert frame.token.tolist() == [row[2] for row in rows]
    assert frame.surprisal.tolist() == pytest.approx([float(row[3]) for row in rows], abs=1e-4)
    assert (frame.distance.dtype, frame.unknown.dtype) == ("Int64", "boolean")
    assert "entropy" not in to_frame(stored.surprisal(TEXTS[3]))


def test_parses_by_sentence_token_and_candidate(stored):
    parses = stored.parse(TEXTS, nbest=2, samples=10)
    assert to_frame(parses).tree[3] == str(parses[3].tree)
    twice = to_frame(parses * 2, unit="token").query("sentence_id == 8")
    assert twice.tag.tolist() == parses[3].tree.tags()
    assert twice.token.tolist() == ["It", "was", "n't", "good", "."]
    ranked = to_frame(parses[0], unit="candidate")
    assert ranked.score.tolist() == [candidate.score for candidate in parses[0].nbest]


def test_probabilities_and_vectors_get_a_column_each(stored):
    results = stored.sentiment(TEXTS)
    frame = to_frame(results)
    assert tuple(frame.filter(regex="^p_").iloc[0]) == results[0].probabilities
    assert frame.sentiment.cat.categories[0] == "Very negative"
    assert frame.p_neutral.isna().tolist() == [False, True, True, False]
    embedded = stored.embed(TEXTS[0])
    vectors = to_frame(embedded, unit="phrase").filter(like="dim_")
    assert [*map(tuple, vectors.values)] == [phrase.vector for phrase in embedded[0].phrases]


def test_generated_sentences_and_none_at_all(stored):
    generated = stored.generate(2, max_words=5)
    assert to_frame(iter(generated)).text.tolist() == [sentence.text for sentence in generated]
    assert to_frame([]).empty


def test_a_table_keeps_codes_and_words_as_text(stored, tmp_path):
    path = tmp_path / "words.csv"
    path.write_text("item,code,rt,word,rt\n1,007,301.5,1,a\n\n1,008,NA,2,b\n")
    table = treewise.surprisal_table(stored, path, column="word", group="item", measures="unknown")
    frame = to_frame(table)
    assert [*frame] == ["item", "code", "rt", "word", "rt", "surprisal", "unknown"]
    kinds = ["Int64", "string", "float64", "string", "string", "float64", "boolean"]
    assert [*map(str, frame.dtypes)] == kinds
    assert frame.code.tolist() == ["007", "008"]


def test_reports(stored, tmp_path):
    data = stored.path.parent / "data"
    scores = to_frame(treewise.score(data / "dev.mrg", data / "dev.mrg"))
    assert scores.set_index("label").f1["NP"] == 100

    report = treewise.evaluate_sentiment(stored, data / "sentiment-dev.txt")
    assert to_frame(report).set_index("measure").percent["fine_all"] == report.to_dict()["fine_all"]

    pair = {"sentence_good": "It slept.", "sentence_bad": "It slept.", "UID": "same"}
    (tmp_path / "pairs.jsonl").write_text(json.dumps(pair))
    blimp = to_frame(treewise.evaluate_blimp(stored, tmp_path / "pairs.jsonl", quiet=True))
    assert blimp[["paradigm", "ties"]].values.tolist() == [["same", 1]]

    condition = {"condition_name": "a", "regions": [{"region_number": 1, "content": "It"}]}
    suite = {
        "meta": {"name": "one", "metric": "sum"},
        "region_meta": {"1": "all"},
        "predictions": [{"type": "formula", "formula": f"(1;%a%) {sign} 0"} for sign in "><"],
        "items": [{"item_number": 7, "conditions": [condition]}],
    }
    (tmp_path / "one.json").write_text(json.dumps(suite))
    items = to_frame(treewise.evaluate_syntaxgym(stored, tmp_path / "one.json", quiet=True))
    assert items.values.tolist() == [["one", 7, False, 1, True], ["one", 7, False, 2, False]]


def test_reading_time_effects():
    from treewise.evaluation.reading_times import ReadingTimeReport
    from treewise.evaluation.regression import Effect

    report = ReadingTimeReport(9, Effect(1, 1), Effect(4, 2), Effect(9, 3), 2, 0, None)
    assert to_frame(report).set_index("effect").z["surprisal"] == 2


def test_what_makes_no_frame_is_refused(stored, monkeypatch):
    parses = stored.parse(TEXTS[0])
    for results, unit, message in [
        (parses, "phrase", "choose sentence or token or candidate"),
        (parses + stored.embed(TEXTS[0]), None, "Embedding and Parse"),
        ("text", None, "not str"),
    ]:
        with pytest.raises(treewise.ConfigError, match=message):
            to_frame(results, unit=unit)
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(treewise.TreewiseError, match=r"treewise\[pandas\]"):
        to_frame(parses)
