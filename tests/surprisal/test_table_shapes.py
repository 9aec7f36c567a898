"""A table's layout is read rightly, or refused with the flag that settles it. No model is used."""

from pathlib import Path

import pytest

from treewise import InputError
from treewise.surprisal.rows.layout import TableLayout
from treewise.surprisal.rows.placing import place_rows
from treewise.text.conventions import Conventions

GEESE = "The farmer fed the geese."
BY_T = {"group": ("t",)}
REGIONS = "t,n,w\n1,1,The judge knew\n1,3,the rule\n1,4,was strict."


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def place(content, column="w", **options):
    Path("in.csv").write_text(content + "\n", "utf-8")
    layout = TableLayout(column=column, **options)
    return place_rows(layout.read("in.csv", None), layout, Conventions(), None).passages


def texts(content, **options):
    return [passage.text for passage in place(content, **options)]


def words(header, parts, numbered=False):
    """Return a table with a row for each word, after its part's cells and perhaps its number."""
    rows = [
        ",".join([cells, *[str(n)] * numbered, word])
        for cells, text in parts.items()
        for n, word in enumerate(text.split(), 1)
        if word != "_"
    ]
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (words("s,t,w", {"1,1": GEESE, "2,1": "farmer fed geese."}), BY_T, ":7: .*--group 's'"),
        (words("t,c,w", {"1,a": GEESE, "1,b": "The farmer fed the goose."}), BY_T, "--group 'c'"),
        (f"t,c,w\n1,1,{GEESE}\n1,2,The geese were fed by the farmer.", BY_T, ":3: .*--group 'c'"),
        ("t,c,w\n1,a,农夫喂了鹅。\n1,b,农夫喂了鸭。", BY_T, "--group 'c'"),
        ("t,w\n1,The\n1,The\n1,dog\n1,dog\n1,ran.", BY_T, ":3: .*--position"),
        ("w\nThe old farmer\nfed the\ngeese.\nA pilot\nmissed the\ntrain.", {}, ":3: .*--group"),
        ("n,w\n1,the farmer\n2,fed geese.\n1,a pilot\n2,was late.", {}, ":3: .*--group"),
        (words("t,w", {"1": "farmer fed geese.", "2": "pilot was late."}), BY_T, "first words"),
        (words("t,n,w", {"1": "farmer fed geese."}, True), {"position": "n"}, "first words"),
        (words("s,w", {"1": GEESE, "3": "They left."}), {"sentence": "s"}, ":7: s skips"),
        (
            words("s,n,w", {"s1": GEESE, "s3": "They left."}, True),
            {"sentence": "s", "position": "n"},
            ":7: s skips",
        ),
        (
            "s,n,w\nb,2,left.\na,1,It\nb,1,We\na,2,rained.",
            {"sentence": "s", "position": "n"},
            "give no order",
        ),
        ("p,w\nHe locked the door,door\nA cup of tea.,tea", {"prefix": "p"}, ":2: .*holds"),
        ("p,w\nThe ___ locked the ___,door", {"prefix": "p"}, "2 blanks"),
        (REGIONS, {**BY_T, "position": "n"}, "--absent-regions"),
    ],
)
def test_a_layout_that_would_be_misread_is_refused(content, options, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        place(content, **options)


@pytest.mark.parametrize(
    "parts",
    [
        [GEESE, "The pilot missed the train.", "He said that that man had had enough."],
        ["well i think she left", "then he came home"],
        ["it rained all day.", "we left early."],
    ],
)
def test_a_story_with_a_column_of_sentences_is_one_text(parts):
    content = words("t,s,w", {f"1,{n}": part for n, part in enumerate(parts)})
    assert texts(content, **BY_T) == [" ".join(parts)]


@pytest.mark.parametrize(
    "rows", [["the dog ran", "the cat sat"], ["The key to the", "The horse ran", "He left."]]
)
def test_sentences_with_no_stops_stand_alone(rows):
    assert texts("\n".join(["w", *rows])) == rows


@pytest.mark.parametrize("name", ["n", "wnum", "WORD_ID_WITHIN_TRIAL"])
def test_a_gap_is_seen_in_a_count_of_any_name(name):
    parts = {"1": "We left.", "1 ": "The farmer _ the geese today."}
    (passage,) = place(words(f"t,{name},w", parts, True), **BY_T)
    assert [passage.text[gap:] for gap in passage.gaps] == ["the geese today."]


@pytest.mark.parametrize("position", [None, "n"])
@pytest.mark.parametrize("labels", [("10.0", "9.0"), ("s10", "s9"), ("2_1", "1_7")])
def test_numbered_sentences_are_read_in_order(labels, position):
    content = words("s,n,w", dict(zip(labels, ["They left.", GEESE], strict=True)), True)
    assert texts(content, sentence="s", position=position) == [f"{GEESE} They left."]


def test_a_condition_may_lack_a_region():
    (passage,) = place(REGIONS, **BY_T, position="n", absent_regions=True)
    assert (passage.text, passage.gaps) == ("The judge knew the rule was strict.", ())


def test_the_column_of_texts_is_the_only_one_with_the_rows_words():
    content = words("t,w", {"1": "farmer fed the geese."})
    Path("t.csv").write_text(f"t,shown,question\n1,{GEESE},Was the farmer in the yard all day?\n")
    assert texts(content, **BY_T, texts="t.csv") == [GEESE]
    Path("t.csv").write_text(f"t,shown,question\n1,{GEESE},Is it so that {GEESE}\n")
    with pytest.raises(InputError, match="'shown' or 'question'"):
        place(content, **BY_T, texts="t.csv")


@pytest.mark.parametrize("blank", ["", " ___", " _____.", " ___ at night.", " ...", "…"])
def test_a_prefix_is_read_up_to_its_blank(blank):
    content = f"p,w\nHe locked the{blank},door\nShe had{blank},had"
    assert texts(content, prefix="p") == ["He locked the door", "She had had"]


def test_a_table_with_no_header_may_have_spaces_after_its_semicolons():
    assert texts(f'"filler"; 5; {GEESE}; 0 1 2', column="3", no_header=True) == [GEESE]
    with pytest.raises(InputError, match="--delimiter"):
        place(f"amb, 1, {GEESE}", column="3", no_header=True)
