"""Learning from raw text through a teacher."""

import shutil
from collections import Counter

import pytest

import treewise
from tests.pretrained.test_encoder import save_encoder
from tests.support import toy_treebank
from treewise import Tree
from treewise.rnng import labelling, teaching
from treewise.rnng.held_out import HeldOut
from treewise.rnng.presets import make_plan
from treewise.rnng.task import RNNGTask, build_network, count_symbols
from treewise.text.passages import read_passages
from treewise.training import folder
from treewise.training.checkpoint import Position
from treewise.training.corpus import Corpus
from treewise.training.jobs import Request

SMALL = ("--hidden", 8, "--reader-hidden", 8, "--epochs", 1)


def typed(tree):
    return " ".join(Tree.from_string(str(tree)).leaves()).replace(" .", ".").capitalize()


@pytest.fixture
def text(tmp_path, monkeypatch):
    """Raw text that has a word of its own, and makes several files of trees."""
    monkeypatch.setattr(labelling, "_FILE_BYTES", 1_000)
    lines = [typed(tree).replace("king ", "queen ") for tree in toy_treebank(120, seed=5)]
    (path := tmp_path / "text.txt").write_text("\n".join(lines))
    return path


@pytest.fixture
def train(run, toy, tmp_path):
    def train(part, *options):
        data = (toy / "train.mrg", "--dev", toy / "dev.mrg")
        return run("train", part, *data, "--output", tmp_path / "m", *SMALL, *options)

    return train


def labelled(tmp_path):
    return treewise.read_trees(tmp_path / "m" / "model-labelled")


def test_both_parts_learn_the_teachers_trees_and_their_cards_say_so(train, model, text, tmp_path):
    assert train("rnng", "--raw-text", text, "--teacher", model.path).status == 0
    trees, student = labelled(tmp_path), treewise.load(tmp_path / "m")
    parses = model.parse(sorted(set(text.read_text().split("\n"))))
    assert set(trees) == {parse.tree for parse in parses}
    for part in ("parser", "lm"):
        card = student.info()[part]["data"]["model-labelled"]
        assert (card["trees"], card["words"]) == (len(trees), sum(len(t.leaves()) for t in trees))
        assert card["teacher"]["fingerprint"] == model.fingerprint("parser")
        assert student.parts.network(part).vocabulary.knows("queen")


def test_no_dev_sentence_is_labelled(train, model, toy, tmp_path):
    new = "The old dogs see the ships to the red cook."
    dev = treewise.read_trees(toy / "dev.mrg")
    (tmp_path / "t.txt").write_text("\n".join([new, *map(typed, dev)]))
    train("parser", "--raw-text", tmp_path / "t.txt", "--teacher", model.path)
    assert [*map(typed, labelled(tmp_path))] == [new]


@pytest.mark.parametrize(
    ("dev", "text", "kept"),
    [
        ("Stop ! he said to me .", "Go .|Stop !|He said to me .|Stop !", "Go .|Stop !"),
        ("Stop ! he said to me .", "Go .|He said to me .", "Go ."),
        ("Oh ! No .", "Oh !|No .|Go .|No .", "Go .|No ."),
        ("A very big headline", "A very big headline It rains .|It rains .", "It rains ."),
        ("It rains . We go in", "So it rains .|We go in and sit .|We go .", "We go ."),
        ("It rains .", "It rains|It rains a lot .", "It rains a lot ."),
        ("I ca n't -LRB- now -RRB-", "I can't ( now ) .|I can .", "I can ."),
        ("मुलगा आला .", "मुलगी आली .|मुलगा आला .", "मुलगी आली ."),
        ("他 来 了 吗", "他来 了吗 我 问|他 来 了", "他 来 了"),
    ],
)
def test_a_dev_sentence_is_found_however_the_text_is_split(dev, text, kept):
    unseen = HeldOut([dev.split()]).unseen([own.split() for own in text.split("|")])
    assert "|".join(map(" ".join, unseen)) == kept


@pytest.mark.parametrize(("given", "epochs"), [(2, 2), (900, 50)])
def test_epochs_limit_the_teacher(given, epochs, tmp_path):
    request = Request(output=tmp_path, parts=["lm"], flags={"epochs": given, "hidden": 8})
    assert teaching._teacher_flags(request) == {"epochs": epochs}


def test_a_parser_that_learnt_nothing_draws_a_warning(train, monkeypatch):
    monkeypatch.setattr(teaching, "_LEAST_F1", 101)
    outcome = train("parser", "--quiet")
    assert outcome.status == 0
    assert "trees are poor; train again with more --epochs or more trees" in outcome.err
    monkeypatch.setattr(teaching, "_LEAST_F1", 0)
    assert "trees are poor" not in train("parser").err


def test_the_encoder_is_the_teachers_alone_and_the_time_is_shared(
    train, text, tmp_path, monkeypatch
):
    monkeypatch.setattr(teaching, "_LEAST_F1", 0)
    encoder = save_encoder(tmp_path / "encoder", seed=0)
    assert train("parser", "--raw-text", text, "--encoder", encoder, "--minutes", 0.1).status == 0
    student, teacher = (
        treewise.load(tmp_path / own).info()["parser"] for own in ("m", "m/teacher")
    )
    assert (student["architecture"]["encoder"], teacher["architecture"]["encoder"]) == (
        None,
        str(encoder),
    )
    assert teacher["settings"]["minutes"] == pytest.approx(0.025)
    assert student["settings"]["minutes"] <= max(0.1001 - teacher["training"]["minutes"], 0.0101)


def test_stopped_labelling_resumes_even_over_an_earlier_model(
    train, model, text, tmp_path, monkeypatch
):
    train("parser")
    earlier, calls, parse = (
        treewise.load(tmp_path / "m").fingerprint("parser"),
        [],
        labelling.greedy_trees,
    )

    def stop_at_the_third(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return parse(*arguments)

    monkeypatch.setattr(labelling, "greedy_trees", stop_at_the_third)
    options = ("--raw-text", text, "--teacher", model.path)
    assert train("parser", *options).status != 0
    assert train("parser", *options, "--resume").status == 0
    assert len(calls) == 1 + len([*tmp_path.glob("m/model-labelled/*/*.mrg")])
    assert treewise.load(tmp_path / "m/previous").fingerprint("parser") == earlier
    assert (tmp_path / "m/previous/checkpoints/parser.safetensors").exists()


def test_a_resumed_student_keeps_the_text_that_there_was_time_for(train, model, text, tmp_path):
    options = ("--raw-text", text, "--teacher", model.path)
    assert "more --minutes would reach more" in train("parser", *options, "--minutes", 1e-6).err
    before = labelled(tmp_path)
    assert train("parser", *options, "--minutes", 5, "--resume").status == 0
    assert labelled(tmp_path) == before
    assert "cannot resume" in train("parser", "--resume").err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--teacher MODEL", "add --raw-text"),
        ("--raw-text TEXT --teacher zh", "another language or kind of treebank"),
        ("--raw-text TEXT --teacher MODEL --keep-function-tags", "without --keep-function-tags"),
        ("--raw-text TREES", "looks like a treebank"),
        ("--raw-text GERMAN", "another language"),
        ("--raw-text absent.txt", "absent.txt"),
        ("--raw-text TEXT --adapters", "need an encoder"),
    ],
)
def test_what_cannot_teach_is_refused_at_once(train, model, text, toy, tmp_path, options, cause):
    (tmp_path / "de.txt").write_text(
        "".join(
            f"Wir gehen heute {k} Stunden durch den dunklen Wald nach Hause.\n" for k in range(90)
        )
    )
    names = {
        "GERMAN": tmp_path / "de.txt",
        "MODEL": model.path,
        "TEXT": text,
        "TREES": toy / "dev.mrg",
    }
    outcome = train("rnng", *(names.get(word, word) for word in options.split()))
    assert outcome.status != 0
    assert cause in outcome.err
    assert not [*tmp_path.glob("m/**/*.safetensors")]


@pytest.mark.parametrize(
    ("lines", "passages"),
    [
        (["A heading", "It rains.", "No stop here"], ["A heading", "It rains.", "No stop here"]),
        (
            ["It rains and the", "wind blows hard.", "", "So."],
            ["It rains and the\nwind blows hard.", "So."],
        ),
    ],
)
def test_lines_are_joined_only_in_prose(tmp_path, lines, passages):
    (tmp_path / "t.txt").write_text("\n".join(lines))
    assert [*read_passages(str(tmp_path / "t.txt"))] == passages


def test_trees_held_as_text_count_and_train_as_trees_do(tmp_path):
    odd = ["(TOP (NP (X -LRB-) (X a\u00a0b)) (. .))", "(X 好)"]
    trees = [*map(Tree.from_string, toy_treebank(9, seed=2) + odd)]
    treewise.write_trees(trees, tmp_path / "t.mrg")
    (held := labelling.LabelledTrees()).add_file(tmp_path / "t.mrg")
    assert [*held] == trees
    assert [*held.sentences()] == [tree.leaves() for tree in trees]
    assert count_symbols([], held) == count_symbols(trees)

    network = build_network(make_plan("parser", treewise.TrainSettings(hidden=4)), trees).eval()
    plain = RNNGTask(network, Corpus(trees, []), Corpus(trees, []))
    mixed = RNNGTask(network, Corpus(trees[:1], []), Corpus(trees, []), held)
    repeats = len(mixed.sizes) - len(trees)
    assert repeats > 1
    assert Counter(mixed.sizes) == Counter([*plain.sizes, *[plain.sizes[0]] * repeats])
    expected = plain.loss(range(len(trees))).item()
    assert mixed.loss(range(repeats, len(mixed.sizes))).item() == pytest.approx(expected)


def test_layout_is_judged_throughout_and_a_long_line_is_cut_at_stops(tmp_path):
    wrapped = ["It rains and the", "wind blows hard.", ""]
    (tmp_path / "t.txt").write_text("\n".join(["It rains."] * 300 + wrapped * 9))
    assert [*read_passages(str(tmp_path / "t.txt"))][300:] == ["\n".join(wrapped[:2])] * 9
    (tmp_path / "t.txt").write_text(line := " ".join(["Dr. No sleeps."] * 1000))
    passages = [*read_passages(str(tmp_path / "t.txt"))]
    assert " ".join(passages) == line
    assert all(own.endswith("sleeps.") and len(own) < 2100 for own in passages)


def test_a_teacher_is_never_written_over(train, model, text, tmp_path):
    shutil.copytree(model.path / "parser", tmp_path / "m/previous/parser")
    message = train("parser", "--raw-text", text, "--teacher", tmp_path / "m/previous").err
    assert "would write over the teacher" in message


def test_a_teacher_that_learnt_nothing_is_not_used(train, text, monkeypatch):
    monkeypatch.setattr(teaching, "_LEAST_F1", 101)
    message = train("parser", "--raw-text", text).err
    assert "too low to learn from\nhint: train again with more --epochs or more trees" in message


def test_the_encoding_is_the_treebanks_alone(train, model, tmp_path):
    (path := tmp_path / "t.txt").write_text("The cooks see the café.", "cp1252")
    options = ("--raw-text", path, "--teacher", model.path, "--encoding", "cp1252")
    assert "save it as UTF-8" in train("parser", *options).err
    path.write_text("The cooks see the café.", "utf-8")
    train("parser", *options)
    assert "café" in labelled(tmp_path)[0].leaves()


def test_an_interrupted_run_that_is_set_aside_keeps_its_teacher(
    run, toy, train, text, tmp_path, monkeypatch
):
    monkeypatch.setattr(teaching, "_LEAST_F1", 0)
    options = ("--raw-text", text, "--minutes", 0.001)
    train("parser", *options)
    with monkeypatch.context() as patch:
        patch.setattr(folder, "_position", lambda _: Position(epochs=2, minutes=None, epoch=1))
        assert "interrupted --resume" in train("parser", *options, "--seed", 1).err
    data = (toy / "train.mrg", "--dev", toy / "dev.mrg", *SMALL, *options)
    assert run("train", "parser", *data, "-o", tmp_path / "m/interrupted", "--resume").status == 0
