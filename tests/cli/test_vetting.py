"""Text that would be misread is refused before its results, with the flag that settles it."""

import os
import sys
import textwrap

import pytest

from treewise.cli.shared import Source
from treewise.core.errors import InputError
from treewise.text.conventions import Conventions

PROSE = (
    "The ferry had been late three times that week, and the people on the quay had begun to bring "
    "folding chairs. Nobody complained, because the weather was mild. The cafe stayed open until "
    "the boat came in, and Mrs Lane sold more tea than she had all summer."
)
CHINESE = "我们今天去学校上课，老师讲了一个故事。大家都很高兴，下课以后一起回家。" * 3
GERMAN = (
    "Die Regierung hat am Montag beschlossen, dass alle Schulen im kommenden Jahr neue Computer "
    "bekommen sollen, obwohl viele Lehrer lieber kleinere Klassen gehabt hätten."
)
SPANISH = (
    "El gobierno anunció ayer una serie de medidas para reducir el precio de la vivienda en las "
    "grandes ciudades, pero la oposición no las considera suficientes."
)


def read(tmp_path, text, name="in.txt", kind=None):
    (tmp_path / name).write_text(text, encoding="utf-8")
    chunks = Source([str(tmp_path / name)], None, kind, None).chunks(Conventions())
    return [sentence.text for sentence in next(chunks)]


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        *((textwrap.fill(PROSE, width), "--input text") for width in (20, 40, 72)),
        (textwrap.fill(PROSE.lower(), 60), "--input text"),
        (textwrap.fill(CHINESE, 25), "--input text"),
        ("The people on the quay had\nbegun to bring chairs.", "--input text"),
        (PROSE, "--input text"),
        (f"A title\n\n{PROSE}\n\n{PROSE}", "--input text"),
        (CHINESE, "--input text"),
        ('item,sentence\n1,"Well, it rained."\n2,We left.', "--column"),
        ("item\tsentence\n1\tIt rained.", "--column"),
        ("amb;1;It rained.\namb;2;We left.", "--column"),
        ("item|sentence\n1|It rained.\n2|We left.", "--column"),
        ("word rt\nThe 300\nfarmer 310\nleft. 320", "--column"),
        ('"filler"; 5; It rained.; 0 1\n"amb"; 2; We left, too.; 0 1 2', "--column"),
        ('{"text": "It rained."}', "--column"),
        ("# a comment\n(S (NP (PRP It)) (VP (VBD rained)))", "--input trees"),
        ("( (S\n  (NP (PRP It))\n  (VP (VBD rained))))", "--input trees"),
    ],
)
def test_what_is_not_a_sentence_a_line_is_refused_unless_the_user_says_so(text, flag, tmp_path):
    with pytest.raises(InputError, match=f"{flag}.*--input lines"):
        read(tmp_path, text)
    assert read(tmp_path, text, kind="lines") == text.split("\n")


@pytest.mark.parametrize(
    "text",
    [
        "the dog ran home\nthe cat sat down\nthe bird flew off",
        "Mayor quits over bridge\nStorm closes schools\nPrices rise again.",
        "The key to the cabinets\nThe horse raced past the\nWhile the cook stirred,",
        "It rained.\nWe left. They stayed.\nNobody minded.",
        "Well, it rained.\nSo, we left.",
        "It cost 1,000 pounds.\nWe had 2,500 left.",
        "It rained; we left.\nWe have 3 dogs.\nWe have 4 cats.",
        "Dr. Li met Mr. Day in the U.S. today.",
        "(A) The dog ran.\n(B) The cat sat.",
        "你好,我是学生。\n今天下雨,我们回家。\n他来了",
    ],
)
def test_a_sentence_a_line_needs_no_flag(text, tmp_path):
    assert read(tmp_path, text) == text.split("\n")


def test_a_table_of_one_column_is_known_by_its_name(tmp_path):
    with pytest.raises(InputError, match="--column"):
        read(tmp_path, "sentence\nIt rained.", "in.csv")


def test_a_pipe_is_answered_line_by_line_until_it_proves_to_be_prose(monkeypatch):
    ends = os.pipe()
    with open(ends[0]) as reading, open(ends[1], "wb", buffering=0) as writing:
        monkeypatch.setattr(sys, "stdin", reading)
        chunks = Source([], None, None, None).chunks(Conventions())
        for line in ("It rained. We left.", "They stayed."):
            writing.write(f"{line}\n".encode())
            assert [sentence.text for sentence in next(chunks)] == [line]
        writing.write(f"{PROSE}\n".encode())
        with pytest.raises(InputError, match="--input text"):
            next(chunks)


@pytest.mark.parametrize(
    "command", ["parse", "surprisal", "perplexity", "sentiment", "embed", "trees measure"]
)
def test_another_language_is_refused_by_every_command_unless_the_user_insists(command, run):
    status, out, err = run(*command.split(), "--text", GERMAN)
    assert (status, out) == (1, "")
    assert "hf:NAME" in err
    assert "--allow-unknown" in err
    assert run(*command.split(), "--text", GERMAN, "--allow-unknown").status == 0


@pytest.mark.parametrize(
    ("text", "model", "advice"),
    [
        (SPANISH, "en", "hf:NAME"),
        (CHINESE[:9], "en", "--model zh"),
        (PROSE, "zh", "--model en"),
        ("The farmer fed the geese.", "zh", "--model en"),
        ("Янус был богом.", "en", "hf:NAME"),
        ("고양이가 잔다.", "en", "hf:NAME"),
        ("החתול ישן.", "en", "hf:NAME"),
    ],
)
def test_the_refusal_suggests_a_model(text, model, advice, run):
    status, _, err = run("parse", "--text", text, "--model", model)
    assert status == 1
    assert advice in err


@pytest.mark.parametrize(
    "text",
    [
        PROSE.upper(),
        "Достоевский wrote.",
        "The wug blicked.",
        "The word 学校 means school.",
        "omg lol that was sooo gooood",
        "Oluwaseun Adeyemi, Siobhan Nguyen, Krzysztof Wojcik, Thandiwe Dlamini and Xiuying Zhao",
        "Phosphorylated cofilin colocalizes with actomyosin in dedifferentiated chondrocytes.",
    ],
)
def test_unusual_english_is_not_refused(text, run):
    assert run("parse", "--text", text).status == 0
    assert run("sentiment", "--text", text).status == 0
