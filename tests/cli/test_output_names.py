"""An output holds what its name says, or is refused before any work."""

import gzip
import json
from pathlib import Path

import pytest

import treewise


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("text\nIt is wonderful.\n")


@pytest.mark.parametrize("command", ["parse", "sentiment"])
@pytest.mark.parametrize(
    "name",
    ["x.xlsx", "x.XLSM", "x.xlsx.gz", "x.ods", "x.pdf", "x.parquet", "x.txt.zip", "x.conllu"],
)
def test_text_is_not_written_under_another_formats_name(command, name, run):
    status, _, err = run(command, "--text", "Good.", "--model", "absent", "--output", name)
    assert status == 2
    assert f"{name}: " in err
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_a_table_is_refused_a_format_that_is_never_written(run):
    outcome = run("sentiment", "in.csv", "--column", "text", "--model", "absent", "-o", "o.csv.bz2")
    assert outcome.status == 2
    assert "cannot write .bz2" in outcome.err


@pytest.mark.parametrize("name", ["o.json.gz", "o.JSONL.gz"])
def test_a_compressed_table_has_the_format_before_gz(name, run):
    assert run("sentiment", "in.csv", "--column", "text", "--output", name).status == 0
    assert json.loads(gzip.decompress(Path(name).read_bytes()))["text"] == "It is wonderful."


@pytest.mark.parametrize("name", ["o.xlsx", "o.csv"])
def test_a_format_that_contradicts_the_name_is_refused(name, run):
    outcome = run("sentiment", "in.csv", "--column", "text", "--format", "json", "-o", name)
    assert (outcome.status, f"promises {name[2:]}, not json" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    "command",
    ["trees clean", "trees stats", "trees actions", "trees draw", "trees measure",
     "trees search NN", "score in.mrg"],
)  # fmt: skip
@pytest.mark.parametrize("ending", ["json", "csv", "conllu", "xml", "mrg"])
def test_every_command_keeps_a_names_promise_or_refuses(command, ending, run):
    Path("in.mrg").write_text("(S (NN dog))\n")
    writers = {"json": "stats measure search score", "csv": "measure search", "mrg": "clean search"}
    status = run(*command.split(), "in.mrg", "-o", name := f"o.{ending}").status
    if not set(command.split()) & set(writers.get(ending, "").split()):
        assert (status, Path(name).exists()) == (2, False)
    elif ending == "json":
        assert isinstance(json.loads(Path(name).read_text()), dict)
    elif ending == "csv":
        assert Path(name).read_text().startswith("source,")
    else:
        assert treewise.read_trees(name)[0].leaves() == ["dog"]


def test_python_calls_keep_the_same_promise():
    table = treewise.sentiment_table(treewise.load(), "in.csv")
    table.write("o.json")
    table.write("o.json.GZ")
    assert json.loads(Path("o.json").read_text()) == table.records()[0]
    assert gzip.decompress(Path("o.json.GZ").read_bytes()) == Path("o.json").read_bytes()
    with pytest.raises(treewise.ConfigError, match=r"cannot write \.parquet"):
        table.write("o.parquet")
    with pytest.raises(treewise.ConfigError, match=r"cannot write \.json"):
        treewise.write_trees(treewise.Tree("NN", "dog"), "trees.json")


@pytest.mark.parametrize("command", ["parse", "sentiment", "surprisal"])
@pytest.mark.parametrize("name", ["o.json", "o.jsonl.gz"])
def test_sentences_are_json_under_that_name(command, name, run):
    assert run(command, "--text", "Good.", "--output", name).status == 0
    with (gzip.open if name.endswith(".gz") else open)(name) as file:
        assert isinstance(json.load(file), dict)
