"""Rows as spans of a text: joined as typed, or matched to the text that was shown."""

import csv
import json
import random
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import treewise
from tests.support import DATA, needs_data
from treewise import InputError
from treewise.surprisal.rows.joining import join_as_typed
from treewise.surprisal.rows.layout import TableLayout
from treewise.surprisal.rows.matching import MatchError, ShownText
from treewise.surprisal.rows.placing import place_rows
from treewise.surprisal.scorer import ConfiguredScorer
from treewise.text.conventions import Conventions

STORY = "The old dog sees the cats. The king likes the birds."
WORDS = STORY.split()


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(header, rows, name="in.csv"):
    with open(name, "w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header.split(), *rows])
    return name


def add(model, header, rows, **options):
    return treewise.surprisal_table(model, write(header, rows), column="w", **options).records()


def column(records, name="surprisal"):
    return [record[name] for record in records]


def bits(model, text=STORY):
    return [word.surprisal for result in model.surprisal(text) for word in result.words]


def near(values):
    return pytest.approx(values, abs=1e-4)


@pytest.mark.parametrize(
    "typed",
    [
        "a |well-|known |poet|.",
        "pre- |and |post-|war",
        "he |did|n't|, |she|'ll |go",
        'He |said|, |"|no|" |(|twice|)|.',
        '"Go |home|,|" |she |said',
        "the |dogs|' |bowls",
        "sagte |„|ja|“ |und |ging",
        "l'|homme",
        "猫が|窓の|そばで|。",
        "他|用|iPhone|打电话",
        "나는 |학교에 |간다",
        "a |dash |- |and |more",
        "It |was |'|good|'|, |he |said|.",
        "He |likes |'|good |food|'|.",
        "He |said |'|yes|' |to |the |boys|' |mother|.",
        "the |boys|' |mother |said |'|yes|'",
        "the |boys|' |and |girls|' |bowls",
        "the |letter |'|s|' |is",
        "Tom |'never |came' |home",
        '"|Get |\'em|"|, |he |said',
        "'|I |don|'|t|' |he |said",
        "well|-|known",
        "black|-|and|-|white",
        "pre|- |and |post|-|war",
        "I |don|'t|, |don'|t|, |don|'|t |and |don|’|t",
        "She|'|s |here |at |five |o'|clock",
        "Ankara|'ya |gitti",
        "salt |and/|or |sugar",
        "left—|and |left--|never",
        "north–|south |10–|12 |10|–|12",
        "short- |to |medium-term",
        "Ein- |bis |Zweizimmer",
        "out-|of-|date |out-|of |up-|to |date",
        "de |in- |of |uitvoer |van |het |land",
        "The |word |猫 |means |cat.",
        "€|4 |or |4 |€ |or |$|5",
        "gon|na |can |not",
        "sagte |‚|ja|‘ |und",
        "sanoi |”|hei|” |ja |”|moi|”",
        "“|Go|,|” |he |said|, |“|now|”",
        "“Go |home|” |and |stay|”",
        "home|.|” |Then |“|no|”",
        "As he ate|, the dog ||ran|.",
    ],
)
def test_pieces_are_joined_as_typed(typed):
    pieces = [piece.strip() for piece in typed.split("|")]
    text, spans = join_as_typed(pieces)
    assert text == typed.replace("|", "")
    assert [text[a:b] for a, b in spans] == pieces


@pytest.mark.parametrize(
    ("cells", "text", "words"),
    [
        (["he did n't mind ,", "all night ."], "he didn't mind, all night.", None),
        (["Quoi ?", "Well . . . no"], "Quoi ? Well . . . no", None),
        (["A", "-LRB-", "pug", "-RRB-", "."], "A (pug).", "A ( pug ) ."),
        (["a -LRB- pug -RRB- , `` Al '' ."], "a (pug), “Al”.", "a ( pug ) , “ Al ” ."),
    ],
)
def test_tokenised_cells_are_joined_and_keep_their_words(cells, text, words):
    layout = TableLayout(column="w", group=("t",), by_word=True)
    table = layout.read(write("t w", [(1, cell) for cell in cells]), None)
    (passage,) = place_rows(table, layout, Conventions(), None).passages
    assert passage.text == text
    assert [text[a:b] for a, b in passage.spans] == (words or " ".join(cells)).split()


@pytest.mark.parametrize(
    ("text", "pieces", "missing", "expected"),
    [
        ("Well, I don't. She'll", "well i do nt she ll", None, "[Well,] [I] [do][n't.] [She]['ll]"),
        ('a "well-known" poet', "well known", None, 'a ["well-][known"] poet'),
        ("dark, and - so", "dark , and - so", None, "[dark][,] [and] [-] [so]"),
        ("他说：「好。」", "他 说 好", None, "[他][说：][「好。」]"),
        ("Straße café", "STRASSE cafe\u0301", None, "[Straße] [café]"),
        ("then he the", "he", None, "then [he] the"),
        ("so the dog the cat the end", "so the end", [0, 2, 2], "[so] the dog [the] cat the [end]"),
        ("a a a a", "a a", [1, 1], "a [a] a [a]"),
        ("a the " * 99 + "cat", "the cat", None, "a the " * 98 + "a [the] [cat]"),
    ],
)
def test_pieces_are_found_by_their_letters(text, pieces, missing, expected):
    pieces = pieces.split()
    for start, end in reversed(ShownText(text).find(pieces, missing or [None] * len(pieces))):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    assert text == expected


@pytest.mark.parametrize(
    ("text", "pieces", "piece", "ambiguous"),
    [
        ("the catalog is here", "the cat is", 1, False),
        ("so the dog saw the cat", "so the cat", 1, True),
        ("we saw a dog run to one old red barn by the sea", "we saw the dog run", 2, False),
    ],
)
def test_a_piece_with_no_place_or_two_is_named(text, pieces, piece, ambiguous):
    with pytest.raises(MatchError) as caught:
        ShownText(text).find(pieces.split(), [None] * len(pieces.split()))
    assert (caught.value.piece, caught.value.ambiguous) == (piece, ambiguous)


@pytest.mark.parametrize("seed", range(10))
def test_positions_place_rows_among_repeated_words(seed):
    rng = random.Random(seed)
    words = rng.choices(["a", "aa", "the", "he", "a."], k=300)
    kept = sorted(rng.sample(range(300), rng.choice([10, 150, 270])))
    text, spans = join_as_typed(words)
    missing = np.diff([-1, *kept]) - 1
    found = ShownText(text).find([words[k] for k in kept], missing.tolist())
    assert found == [spans[k] for k in kept]


@needs_data
def test_natural_stories_keeps_its_spans_when_a_tenth_of_the_rows_go():
    lines = (DATA / "naturalstories" / "all_stories.tok").read_text("utf-8").splitlines()[1:]
    rows = [line.split("\t") for line in lines]

    def spans(rows, **options):
        layout = TableLayout(column="w", group=("item",), position="zone", **options)
        placed = place_rows(
            layout.read(write("w zone item", rows), None), layout, Conventions(), None
        )
        places = (placed.places[k] for k in range(len(rows)))
        return placed.passages, [(own.passage, own.spans[0]) for own in places]

    passages, before = spans(rows)
    items = dict.fromkeys(row[2] for row in rows)
    texts = write("item text", zip(items, (own.text for own in passages), strict=True), "texts.csv")
    kept = sorted(random.Random(0).sample(range(len(rows)), len(rows) * 9 // 10))
    found, after = spans([rows[k] for k in kept], texts=texts)
    assert after == [before[k] for k in kept]
    for own, whole in zip(found, passages, strict=True):
        assert (own.sentences, own.spans) == (whole.sentences, whole.spans[: len(own.spans)])


def test_rows_keep_their_values_and_lags_when_others_are_missing(model):
    write("story title shown", [(1, "One", STORY), (2.0, "Two", STORY)], "t.csv")
    rows = [(story, k + 1, WORDS[k]) for story in (1, 2) for k in (0, 4, 7, 8)]
    found = add(model, "story n w", rows, group="story", position="n", texts="t.csv", lags=2)
    expected = [None, None, *bits(model)]
    for lag, name in enumerate(["surprisal", "surprisal_lag1", "surprisal_lag2"]):
        assert column(found, name) == near([expected[n + 1 - lag] for _, n, _ in rows])


def test_the_lag_of_a_region_is_the_region_before_it(model):
    Path("t.txt").write_text(STORY.replace(" dog", "\ndog"))
    rows = [(1, "The old dog"), (3, "The king")]
    found = add(model, "n w", rows, position="n", texts="t.txt", lags=1)
    assert column(found, "surprisal_lag1") == near([None, sum(bits(model)[3:6])])


def test_a_prefix_is_read_and_gives_the_lags(model):
    found = add(model, "before w", [("The old dog", "sees"), ("", "The")], prefix="before", lags=1)
    expected = bits(model)
    assert column(found) == near([expected[3], expected[0]])
    assert column(found, "surprisal_lag1") == near([expected[2], None])


def test_marked_regions_each_get_a_row(model):
    rows, expected = [("The old dog/ sees /the cats/.", 2)], bits(model)
    found = add(model, "w at", rows, region_mark="/")
    assert column(found, "region") == ["The old dog", "sees", "the cats", "."]
    assert sum(column(found)) == near(sum(expected[:6]))
    (found,) = add(model, "w at", rows, region_mark="/", target="at")
    assert (found["target_region"], found["surprisal"]) == ("sees", near(expected[3]))
    assert column(add(model, "w at", rows, region_mark="/", by_word=True)) == near(expected[:6])
    with pytest.raises(InputError, match="no w cell holds"):
        add(model, "w at", rows, region_mark="*")


@pytest.mark.parametrize("position", [None, "n"])
def test_a_column_of_sentences_stands_for_punctuation(model, position):
    lines = ["the dog sees", "the king likes birds"]
    rows = [(s, n, w) for s, line in enumerate(lines) for n, w in enumerate(line.split(), 1)]
    found = add(model, "s n w", rows, sentence="s", position=position)
    assert column(found) == near(bits(model, lines))


@pytest.mark.parametrize(
    "options",
    [
        {"group": "story", "position": "n"},
        {"group": ("story", "reader"), "position": "n"},
        {"group": "story"},
    ],
)
def test_a_text_is_scored_once_for_all_its_readers(model, monkeypatch, options):
    expected, measure, seen = bits(model), ConfiguredScorer.measure, []
    monkeypatch.setattr(
        ConfiguredScorer, "measure", lambda self, own: seen.extend(own) or measure(self, own)
    )
    rows = [(reader, 1, n, w) for reader in "abc" for n, w in enumerate(WORDS, 1)]
    assert column(add(model, "reader story n w", rows, **options)) == near(expected * 3)
    assert len(seen) == 2


_TWO = [(1 + n // 6, 1 + n % 6, w) for n, w in enumerate(WORDS)]


@pytest.mark.parametrize(
    ("header", "rows", "options", "message"),
    [
        ("n w", [(1, "The"), (3, "dog")], {"position": "n"}, r"(?s)csv:3: n skips 1.*--texts"),
        ("t n w", _TWO[:6] + _TWO[7:], {"position": "n", "group": "t"}, r"csv:8: .* at the start"),
        ("t zone w", _TWO[1:6] + _TWO[7:], {"group": "t"}, r"(?s)csv:2: .*--texts"),
        ("t n w", _TWO, {"position": "n"}, r"(?s)csv:9: .*--group"),
        ("n w", [row[1:] for row in _TWO], {}, r"(?s)csv:8: .*--group"),
        ("t w", [row[::2] for row in _TWO], {}, r"(?s)csv:8: .*--group 't'"),
        ("t w", [(1, "The dog"), (1, "sees us"), (2, "A cat"), (2, "sees it")], {}, "--group 't'"),
        ("t w", [(t, w) for t in "abc" for w in ("dog", "sees", "Al.")], {"group": "t"}, "--texts"),
        ("w", [["dog"], ["king"], ["sees"]], {}, "--group 'w'"),
        ("w", [["Dog"], ["King"], ["Bird"]], {}, "--group 'w'"),
        ("t w", [(1, "dog")] * 2000, {"group": "t"}, "--sentence"),
    ],
)
def test_rows_that_leave_the_text_unknown_are_refused(model, header, rows, options, message):
    with pytest.raises(InputError, match=message):
        add(model, header, rows, **options)


def test_unrelated_words_are_each_read_alone(model):
    found = add(model, "w", [["dog"], ["king"], ["dog"]], group="w")
    assert column(found) == near(bits(model, ["dog", "king", "dog"]))


@pytest.mark.parametrize("options", [{"position": "zone", "allow_gaps": True}, {}])
def test_an_allowed_gap_leaves_the_rest_of_its_sentence_without_values(model, options):
    rows = [row for row in enumerate(WORDS, 1) if row[0] != 3]
    found, expected = add(model, "zone w", rows, lags=1, **options), bits(model)
    assert column(found) == near([*expected[:2], None, None, None, *expected[6:]])
    assert column(found, "surprisal_lag1")[:3] == near([None, expected[0], None])


def test_a_table_with_no_header_comes_back_with_none(model):
    Path("m.txt").write_text('a;1;"The dog sees; cats see."\nb;2;The king sees.;x-x-x cup of\n')
    book = openpyxl.Workbook()
    book.active.append(["b", 2, "The king sees."])
    book.save("m.xlsx")
    total = sum(bits(model, "The king sees."))
    table = treewise.surprisal_table(model, "m.txt", column="3", header=False)
    first, second = table.to_text().splitlines()
    assert first.startswith('a;1;"The dog sees; cats see.";;')
    assert float(second.split(";")[4].replace(",", ".")) == near(total)
    treewise.surprisal_table(model, "m.xlsx", column="3", header=False).write("out.xlsx")
    (row,) = openpyxl.load_workbook("out.xlsx").active.values
    assert row == ("b", 2, "The king sees.", near(total))


def test_a_semicolon_table_with_points_keeps_them(model):
    Path("r.csv").write_text("w;rt\nThe dog sees.;1.5\n")
    assert "," not in treewise.surprisal_table(model, "r.csv", column="w").to_text()


def test_a_planted_measure_gains_over_surprisal_from_readers_rows_or_prefixes(model, run):
    rng, nouns = random.Random(0), ["dog", "old king", "cats", "small birds", "cooks"]
    lines = sorted({f"The {a} {v} the {b}." for a in nouns for b in nouns for v in ("sees", "see")})
    by_reader, by_prefix = [], []
    for item, result in enumerate(model.surprisal(lines, measures="entropy")):
        for n, word in enumerate(result.words):
            time = 300 + 2 * word.surprisal + 200 * word.entropy + rng.gauss()
            by_reader += [(item, n, word.text, time + own) for own in (-50, 50)]
            by_prefix += [(item, result.text[: word.start], word.text, time)] * (n > 0)
    tables = {
        write("item zone word rt", by_reader): [],
        write("id item word rt", by_prefix, "p.csv"): ["--prefix", "item", "--group", "id"],
    }
    gains = []
    for name, flags in tables.items():
        flags += ["--time", "rt", "--spillover", "1", "--measures", "entropy", "--format", "json"]
        report = json.loads(
            run("evaluate", "reading-times", name, "--model", model.path, *flags).out
        )
        assert report["words"] == len(by_prefix)
        assert report["measures"]["over"] == ["surprisal"]
        gains.append(report["measures"]["together"]["estimate"])
    assert gains[0] == pytest.approx(gains[1], abs=0.05)
    assert gains[0] > 0.3


@pytest.mark.parametrize("text", [STORY, "the dog sees " * 400, "猫が来た。犬が寝た。"])
def test_a_plain_model_reads_a_tables_text_whole(causal, text):
    plain = treewise.load(f"hf:{causal}")
    words = text.split() if " " in text else ["猫が", "来た。", "犬が", "寝た。"]
    found = add(plain, "n w", enumerate(words), position="n")
    assert sum(column(found)) == pytest.approx(sum(bits(plain, [text.strip()])), rel=1e-4)
