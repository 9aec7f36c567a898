"""Choosing a search on the command line and in Python, and what a run says of its doubt."""

import json
import re

import pytest

import treewise
from treewise.core.options import AdaptiveSearch, ParticleFilter
from treewise.surprisal.doubt import Doubt

GARDEN_PATH = "Officials warned residents near flooded roads stayed home."
TEXT = "The dog saw a cat."


def measured(run, model, *options):
    status, out, err = run(
        "surprisal", "--text", TEXT, "--model", model.path, "--format", "json", *options
    )
    assert status == 0
    return json.loads(out), err


@pytest.mark.parametrize(
    ("options", "arguments", "name"),
    [
        ((), {}, "adaptive 0.005"),
        (("--tolerance", 0.02), {"tolerance": 0.02}, "adaptive 0.02"),
        (("--action-beam", 100), {"beam": treewise.BeamConfig()}, "100/10/1"),
        (("--word-beam", 3), {"beam": treewise.BeamConfig(word_beam=3)}, "100/3/1"),
        (("--fast-track", 0), {"beam": treewise.BeamConfig(fast_track=0)}, "100/10/0"),
        (("--exhaustive",), {"beam": treewise.BeamConfig(exhaustive=True)}, "100/10/1 exhaustive"),
        (("--search", "particles"), {"search": "particles"}, "10000 particles"),
        (
            ("--search", "particles", "--particles", 50),
            {"search": "particles", "particles": 50},
            "50 particles",
        ),
    ],
)
def test_flags_and_arguments_choose_the_same_search(options, arguments, name, run, model):
    record, err = measured(run, model, *options)
    (expected,) = model.surprisal(TEXT, **arguments)
    assert name in err
    assert [word["surprisal"] for word in record["words"]] == pytest.approx(
        [word.surprisal for word in expected.words], abs=1e-3
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--tolerance", 0), "tolerance"),
        (("--tolerance", "nan"), "tolerance"),
        (("--tolerance", 0.01, "--exhaustive"), "--tolerance (tolerance=) cannot apply"),
        (("--particles", 5), "without --search particles"),
        (("--search", "particles", "--action-beam", 5), "cannot apply to a particle filter"),
        (("--search", "particles", "--particles", 0), "particles"),
    ],
)
def test_options_of_another_search_are_refused(options, message, run, model):
    status, out, err = run("surprisal", "--text", TEXT, "--model", model.path, *options)
    assert (status, out, message in err) == (2, "", True)


@pytest.mark.parametrize("options", [(), ("--action-beam", 1, "--quiet", "--also", "en")])
def test_the_last_line_counts_the_words_in_doubt(options, run):
    flags = "--measures", "search_error", *options
    status, out, err = run("surprisal", "--text", GARDEN_PATH, *flags)
    errors = [float(line.split("\t")[4]) for line in out.splitlines()[1:]]
    doubtful, words = map(int, re.match(r"(\d+) of (\d+) ", err.splitlines()[-1]).groups())
    assert (status, doubtful, words) == (0, sum(error > 0.5 for error in errors), len(errors))
    assert ("to widen the search" in err.splitlines()[-1]) == (doubtful > 0)
    assert doubtful > 0 or not options


@pytest.mark.parametrize(
    ("search", "advice"),
    [
        (AdaptiveSearch(), "--tolerance 0.001"),
        (AdaptiveSearch(0.5), "--tolerance 0.005"),
        (AdaptiveSearch(0.0002), "--tolerance 0.0001"),
        (AdaptiveSearch(0.0001), "--action-beam 2000"),
        (treewise.BeamConfig(), "a larger --action-beam"),
        (ParticleFilter(), "more --particles"),
    ],
)
def test_the_advice_is_a_wider_search_than_the_one_given(search, advice):
    assert f"give {advice}" in Doubt(9, 2).describe(search, with_targets=False)


def test_a_table_is_summed_up_once_and_the_count_says_that_it_is_of_all_words(run, tmp_path):
    (table := tmp_path / "items.csv").write_text(f"text,at\n{GARDEN_PATH},2\n")
    status, _, err = run(
        "surprisal", table, "--column", "text", "--target", "at", "--action-beam", 1
    )
    assert (status, err.count("estimated search error")) == (0, 1)
    assert "of 8 word(s) with an estimated search error over 0.5 bits, counting those that" in err


def test_python_warns_of_each_call_s_own_doubt_unless_the_measures_show_it(tmp_path, caplog):
    (table := tmp_path / "items.csv").write_text(f"text\n{GARDEN_PATH}\n")
    model, beam = treewise.load(), treewise.BeamConfig(action_beam=1)
    (shown,) = model.surprisal(GARDEN_PATH, beam=beam, measures="search_error")
    model.surprisal("It rained.")
    assert not caplog.messages
    model.surprisal(GARDEN_PATH, beam=beam)
    treewise.surprisal_table(model, table, column="text", beam=beam, quiet=True)
    count = sum(word.search_error > 0.5 for word in shown.words)
    assert [own.split(" word")[0] for own in caplog.messages] == [f"{count} of 8"] * 2


@pytest.mark.parametrize("flag", ["--word-beam", "--fast-track"])
def test_a_width_over_the_action_beam_is_blamed_on_it(flag, run):
    status, _, err = run("surprisal", "--text", TEXT, flag, 200)
    assert (status, "to 100, or a larger action beam" in err) == (2, True)
