import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import treewise
from treewise.plots.trials import trials_of_table
from treewise.recursive.encoder import Encoder, RecursiveArchitecture
from treewise.sentiment.classifier import NodeClassifier
from treewise.store.parts import save_part
from treewise.tables.extended import ExtendedTable
from treewise.tables.files import read_table
from treewise.training.checkpoint import Position, checkpoint_path, save_checkpoint

pytest.importorskip("matplotlib")

HISTORY = [
    {"epoch": 1, "minutes": 0.1, "loss": 2.0, "fine_root": 30.0},
    {"epoch": 2, "minutes": 0.2, "loss": 1.0, "fine_root": 40.0},
]
REPORT = {
    "classes": ["$\\bad$", "good"],
    "confusion": {"all": [[3, 1], [0, 0]], "root": [[1, 0], [0, 0]]},
}
FILES = {
    "words.tsv": 'sentence_id\ttoken\tsurprisal\n1\t"Go\t1.5\n1\tnow\tNA\n2\t"Go\t1.5\n',
    "regions.csv": "item;type;region;surprisal\n1;a;verb;1,0\n1;a;verb;2,0\n1;a;end;1\n"
    "2;a;verb;5\n2;a;end;1\n1;b;verb;2\n1;b;extra;7\n1;b;end;2\n",
    "bad.tsv": "token\tsurprisal\nGo\t1\nnow\thigh\n",
    "none.tsv": "token\tsurprisal\nGo\tNA\n",
    "many.tsv": "sentence_id\ttoken\tsurprisal\n" + "".join(f"{k}\ta\t1\n" for k in range(13)),
    "long.tsv": "token\tsurprisal\n" + "a\t1\n" * 301,
    "report.json": json.dumps(REPORT),
    "ragged.json": json.dumps(REPORT | {"classes": ["one"]}),
}


@pytest.fixture(scope="module")
def network():
    """An SU-RNN in which DT NN favours the right child, and a second pair has learnt nothing."""
    vocabulary = treewise.load().parts.classifier().vocabulary
    encoder = Encoder(
        RecursiveArchitecture(composition="su-rnn", hidden=2), vocabulary, [" NN", "DT NN"]
    )
    with torch.no_grad():
        encoder.composition.weight.copy_(torch.eye(2).repeat(1, 2))
        encoder.composition.own[2, :, 2:] = 2 * torch.eye(2)
    return NodeClassifier(encoder, ["bad", "good"])


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch, network):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    card = {"history": HISTORY, "saved_at": {"epoch": 2}}
    save_part(Path("su"), "sentiment", network.to_part(card))
    save_part(Path("bare"), "sentiment", network.to_part({}))


def measured(text):
    """Return a result in which each word's surprisal is its length."""
    words = tuple(
        treewise.WordMeasures(text=word, start=0, end=0, surprisal=float(len(word)))
        for word in text.split()
    )
    return treewise.SentenceMeasures(
        text=text, source="", line=1, status="ok", words=words, tokens=words
    )


def ticks(figure):
    return [label.get_text() for label in figure.axes[0].get_xticklabels()]


def curves(figure):
    return [container.lines[0].get_xydata().tolist() for container in figure.axes[0].containers]


def test_sentences_line_up_on_their_shared_words():
    sentences = ["The horse raced fell.", "The horse that was raced fell.", "The horse ridden fell"]
    figure = treewise.plot_surprisal(map(measured, sentences))
    assert ticks(figure) == ["The", "horse", "that", "was", "raced\nridden", "fell.\nfell"]
    assert curves(figure)[0] == [[0, 3], [1, 5], [4, 5], [5, 5]]


def test_a_condition_is_the_mean_of_its_sentences():
    results = [*map(measured, ["a bb", "ccc dddd", "e"])]
    figure = treewise.plot_surprisal(results, condition=["x", "x", "y"])
    assert curves(figure) == [[[0, 2], [1, 3]], [[0, 1]]]
    bars = figure.axes[0].containers[0].lines[2][0].get_segments()
    assert np.allclose(bars[0], [[0, 1], [0, 3]])


def test_a_regions_words_add_up_before_items_are_averaged():
    figure = treewise.plot_surprisal("regions.csv", condition="type", item="item", region="region")
    assert ticks(figure) == ["verb", "extra", "end"]
    assert curves(figure) == [[[0, 4], [2, 1]], [[0, 2], [1, 7], [2, 2]]]


def test_a_table_with_added_columns_is_plotted_without_a_file():
    table = ExtendedTable(read_table("bad.tsv", "token"), ("entropy",), ((1.0,), (2.0,)))
    assert curves(treewise.plot_surprisal(table, measure="entropy")) == [[[0, 1], [1, 2]]]


@pytest.mark.filterwarnings("error::UserWarning")
def test_users_text_is_not_read_as_maths():
    results = [measured("$\\nonsense$ 结核病 \x1b"), measured("5%")]
    figure = treewise.plot_surprisal(results, condition=["_first", "$\\second$"])
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["_first", "$\\second$"]
    assert figure.canvas.manager is None  # pyplot does not hold it


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([measured("a")], {"condition": ["x", "y"]}, "2 condition"),
        ([measured("a")], {"measure": "entropy"}, "no word has a"),
        ([measured("a")], {"measure": "partial_tree"}, "cannot plot"),
        (["A sentence."], {}, "expected the results"),
        (None, {}, "expected the results"),
    ],
)
def test_results_that_cannot_be_plotted(data, options, message):
    with pytest.raises(treewise.ConfigError, match=message):
        treewise.plot_surprisal(data, **options)


def test_training_curves_come_from_the_card_or_an_unfinished_run(network):
    loss, dev = treewise.plot_training("su").axes
    assert loss.lines[0].get_xydata().tolist() == [[1, 2], [2, 1]]
    assert dev.lines[0].get_xydata().tolist() == [[1, 30], [2, 40]]

    position = Position(epochs=9, minutes=None, history=HISTORY[:1])
    optimizer = torch.optim.SGD(network.parameters())
    save_checkpoint(checkpoint_path(Path("bare"), "sentiment"), network, optimizer, position, {})
    loss, _ = treewise.plot_training(treewise.load("bare")).axes
    assert loss.lines[0].get_xydata().tolist() == [[1, 2]]


def test_confusion_has_gold_down_and_is_shaded_by_row():
    axes = treewise.plot_confusion("report.json").axes[0]
    assert axes.images[0].get_array().tolist() == [[0.75, 0.25], [0, 0]]
    assert axes.get_title() == "All nodes: 75.0% of 4 right"
    tree = treewise.Tree.from_string("(good (bad dull) (good fun))")
    report = treewise.evaluate_sentiment(treewise.load("su", parser="en"), [tree])
    assert treewise.plot_confusion(report).axes[1].get_title().endswith("of 1 right")


def test_matrices_show_which_child_a_pair_favours():
    figure = treewise.plot_matrices("su")
    assert [axes.get_title() for axes in figure.axes[:2]] == ["DT NN", "? NN"]
    assert ticks(figure) == ["left 25%", "right 75%"]
    image = treewise.plot_matrices("su", pairs="DT NN", difference=True).axes[0].images[0]
    assert image.get_array().tolist() == [[0, 0, 2, 0], [0, 0, 0, 2]]


@pytest.mark.parametrize(
    ("arguments", "output", "start"),
    [
        ("surprisal words.tsv", "a.svg", b"<?xml"),
        ("training su", "a.PNG", b"\x89PNG"),
        ("confusion report.json", "a.pdf", b"%PDF"),
        ("matrices su --count 1", "a.png", b"\x89PNG"),
    ],
)
def test_commands_write_the_format_that_the_name_says(run, arguments, output, start):
    assert run("plot", *arguments.split(), "--output", output).status == 0
    assert Path(output).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("surprisal bad.tsv", "bad.tsv:3: the surprisal cell holds 'high'"),
        ("surprisal none.tsv", "none.tsv: no row has a surprisal"),
        ("surprisal many.tsv", "13 lines are too many"),
        ("surprisal long.tsv", "301 words or regions are too many"),
        ("surprisal absent.tsv", "absent.tsv: no such file"),
        ("surprisal words.tsv --condition type", "words.tsv:1: no column is named 'type'"),
        ("surprisal regions.csv --region region", "regions.csv:5: the region 'verb' comes twice"),
        ("confusion words.tsv", "words.tsv:1: not a JSON report"),
        ("confusion ragged.json", "ragged.json: not a report"),
        ("confusion absent.json", "absent.json: cannot be read"),
        ("training bare", "bare: no training history"),
        ("training su --part lm", "su has no lm/ part"),
        ("matrices su --pair DT", "the nearest that have one are 'DT NN'"),
        ("matrices en --part parser", "parser/ is not an SU-RNN"),
    ],
)
def test_refusals(run, arguments, message):
    outcome = run("plot", *arguments.split(), "-o", "a.png")
    assert outcome.status in (1, 2)
    assert message in outcome.err
    assert not Path("a.png").exists()


def test_other_endings_are_refused(run):
    assert "must end in .png, .svg or .pdf" in run("plot", "training", "su", "-o", "a.gif").err


def test_a_missing_extra_gives_the_command_that_installs_it(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "treewise[plot]" in run("plot", "surprisal", "words.tsv", "-o", "a.png").err


def test_help_and_the_public_names_import_neither_torch_nor_matplotlib():
    program = (
        "import sys, treewise.cli; treewise.cli.main(['plot', 'surprisal', '--help']); "
        "treewise.plot_training; treewise.draw('(N a)'); "
        "sys.exit('torch' in sys.modules or 'matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


def test_a_row_of_totals_is_left_out_with_a_warning(tmp_path, caplog):
    (tmp_path / "words.csv").write_text("token,surprisal\na,1.5\nb,2\n,3.5\n")
    (trial,) = trials_of_table(
        read_table("words.csv", "token"), [], ["surprisal"], "token", None, None
    )
    assert trial.values == [1.5, 2]
    assert "words.csv:4: left out" in caplog.text


def test_many_unlike_sentences_line_up_by_position():
    texts = ("a b c", "d e c", "f g h", "i j k")
    assert ticks(treewise.plot_surprisal([*map(measured, texts)])) == ["1", "2", "3"]


def test_a_missing_column_of_words_names_the_flag(run):
    Path("w.csv").write_text("word,token_id,surprisal\na,1,2\n")
    assert "--column" in run("plot", "surprisal", "w.csv", "--output", "w.png")[2]
