"""When `train sentiment` starts from the bundled part without being told to."""

import shutil
from pathlib import Path

import pytest

import treewise
from treewise import SentimentSettings
from treewise.parts import BUNDLED, Parts
from treewise.sentiment import starting, training

ENGLISH = [
    (f"The {thing} was {quality}.", label)
    for thing in ("room", "bed", "view", "staff", "food")
    for quality, label in (
        ("awful", "leave"),
        ("dull", "leave"),
        ("great", "stay"),
        ("lovely", "stay"),
    )
]
GERMAN = [("Das Zimmer war wirklich schmutzig.", "a"), ("Die Aussicht ist wunderschön.", "b")] * 2
CHINESE = [("房间很脏。", "a"), ("风景很好。", "b")] * 2


@pytest.fixture
def train(tmp_path, model, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def train(rows, vectors=None, resume=False, **settings):
        Path("rows.csv").write_text(
            "text,label\n" + "".join(f"{t},{c}\n" for t, c in rows), "utf-8"
        )
        options = {"vectors": vectors, "resume": resume}
        options["parser"] = None if rows is CHINESE else model.path
        settings = SentimentSettings(**{"epochs": 1} | settings)
        return treewise.train_sentiment("rows.csv", output="m", settings=settings, **options)

    return train


def origin(model):
    return model.info()["sentiment"].get("started_from")


def test_new_classes_reach_words_that_the_rows_lack(train):
    trained = train(ENGLISH, epochs=3)
    assert origin(trained)["fingerprint"] == treewise.load().fingerprint("sentiment")
    found = trained.sentiment(["The pool was superb.", "The pool was horrible."])
    assert [result.name for result in found] == ["stay", "leave"]
    assert train(ENGLISH, epochs=4, resume=True).info()["sentiment"]["training"]["epochs"] == 4


def test_a_folder_named_en_is_not_taken_for_the_bundled_model(train):
    shutil.copytree(Path(__file__).parents[1] / "released" / "format-2" / "rnn", "en")
    assert origin(train(ENGLISH))["fingerprint"] == treewise.load("en").fingerprint("sentiment")


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (ENGLISH, {"composition": "tree-lstm"}),
        (ENGLISH, {"hidden": 4}),
        (ENGLISH, {"vectors": "vectors.txt"}),
        (GERMAN, {}),
    ],
)
def test_another_shape_or_language_starts_from_scratch(rows, options, train):
    Path("vectors.txt").write_text("great 1 0\nawful 0 1\n")
    assert origin(train(rows, **options)) is None


def test_chinese_starts_from_the_chinese_part(train):
    assert origin(train(CHINESE))["fingerprint"] == treewise.load("zh").fingerprint("sentiment")


def test_trees_start_from_scratch(model, tmp_path):
    trees = [
        treewise.Tree.from_string(f"({k} (2 so) ({k} {w}))") for k, w in enumerate(["bad", "good"])
    ]
    options = {"parser": model.path, "settings": SentimentSettings(epochs=1)}
    assert origin(treewise.train_sentiment(trees, output=tmp_path, **options)) is None


def test_a_run_that_began_from_scratch_is_resumed_so(train, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(training, "default_origin", lambda *_: None)
        train(ENGLISH)
    resumed = train(ENGLISH, epochs=2, resume=True)
    assert (origin(resumed), resumed.info()["sentiment"]["training"]["epochs"]) == (None, 2)


def test_a_run_is_resumed_after_the_bundled_part_that_it_began_from_is_replaced(train, monkeypatch):
    earlier = Path(__file__).parents[1] / "released" / "format-3" / "default" / "sentiment"
    folder = Parts.find
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(starting, "_LEAST_KNOWN", 0)
        earlier_release.setattr(
            Parts,
            "find",
            lambda own, name: (
                earlier if folder(own, name) == BUNDLED / "en/sentiment" else folder(own, name)
            ),
        )
        first = origin(train(ENGLISH))
    assert first["fingerprint"] != treewise.load().fingerprint("sentiment")
    resumed = train(ENGLISH, epochs=2, resume=True)
    assert (origin(resumed), resumed.info()["sentiment"]["training"]["epochs"]) == (first, 2)


def test_of_epochs_that_are_equally_accurate_the_surest_is_kept(train):
    card = train(ENGLISH, epochs=3).info()["sentiment"]
    assert [epoch["fine_root"] for epoch in card["history"]] == [100] * 3
    assert card["saved_at"]["epoch"] == 3


@pytest.mark.parametrize(("labels", "is_told"), [("01234", True), ("12345", False)])
def test_a_user_is_told_that_0_to_4_are_sentiments(train, capsys, labels, is_told):
    train([(text, labels[k % 5]) for k, (text, _) in enumerate(ENGLISH)])
    assert ("Very negative to Very positive" in capsys.readouterr().err) == is_told
