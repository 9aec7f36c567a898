"""Patterns' probabilities from completions of the survivors, and the ranked analyses."""

import json
import math

import pytest
import torch

import treewise
from tests.reference.rnng import Literal
from tests.rnng.test_backbone import SYSTEMS, tiny_generator
from tests.support import tiny_network
from treewise import BeamConfig, ConfigError
from treewise.surprisal import completions
from treewise.surprisal.analyses import AnalysisRequest
from treewise.surprisal.completions import MatchEstimator
from treewise.surprisal.doubt import Doubt
from treewise.surprisal.rnng import RNNGLanguageModel
from treewise.text.sentences import as_sentences
from treewise.transitions.rules import REDUCE, SHIFT

WIDE = BeamConfig(action_beam=5000, word_beam=5000, exhaustive=True)
PP = {"pp": "PP"}


def estimates(generator, texts, patterns, samples, beam=WIDE, seed=0):
    request = AnalysisRequest(patterns, samples, seed)
    model = RNNGLanguageModel(generator, "", beam, None, Doubt(), request)
    results = model.measure(as_sentences(texts, None, model.conventions), ["surprisal"])
    return [[dict(token.analysis) for token in result.tokens] for result in results]


@pytest.mark.parametrize("transitions", SYSTEMS)
@torch.no_grad()
def test_the_estimate_agrees_with_enumeration(transitions, monkeypatch):
    """Whether X is the first word's parent is settled by the action after it, or before."""
    monkeypatch.setattr(completions, "_FURTHER_WORDS", 2)
    generator = tiny_network("lm", f"default/{transitions}", max_open=3, scale=0.4)
    literal, open_x = Literal(generator, ["a"]), 2 + generator.transitions.labels.index("X")
    survivors = [s for s in literal.everything() if s.actions[-1:] == (SHIFT,)]
    matching = total = 0.0
    for state in survivors:
        weight, options = math.exp(state.log_prob), literal.options(state)
        total += weight
        if transitions == "in-order":
            matching += weight * math.exp(options[open_x])
        elif state.actions[-2:-1] == (open_x,):
            matching += weight
    patterns = {"first": "X <1 (N|V < (a !,, __))", "any": "a"}
    [[found]] = estimates(generator, ["a"], patterns, 1500)
    assert 0.1 < matching / total < 0.9
    assert found == {"first": pytest.approx(matching / total, abs=0.04), "any": 1}


@pytest.mark.parametrize("transitions", SYSTEMS)
@torch.no_grad()
def test_the_chance_of_ending_agrees_with_enumeration(transitions, monkeypatch):
    monkeypatch.setattr(completions, "_FURTHER_WORDS", 2)
    generator = tiny_network("lm", f"default/{transitions}", max_open=3, scale=0.4)
    generator.actions.bias[REDUCE] += 1
    literal = Literal(generator, ["a", "b"])
    survivors = [s for s in literal.everything() if s.position == 2 and s.actions[-1] == SHIFT]
    ending = sum(map(math.exp, literal.trees().values())) / sum(
        math.exp(s.log_prob) for s in survivors
    )
    [[_, found]] = estimates(generator, ["a b"], {"goes_on": "__ ,, (b ,, a)"}, 800)
    assert 0.1 < ending < 0.9
    assert found["goes_on"] == pytest.approx(1 - ending, abs=0.06)


def test_a_value_depends_only_on_the_seed_and_the_words_so_far(model):
    def values(texts, **options):
        results = model.surprisal(texts, **{"analysis": PP, "samples": 20} | options)
        return [dict(word.analysis)["pp"] for word in results[-1].words][:3]

    alone = values(["the dog sees"])
    assert any(0 < value < 1 for value in alone)
    assert values(["a cat", "the dog sees the"], analysis={"np": "NP"} | PP) == alone
    assert values(["the dog sees"], seed=1) != alone


@pytest.mark.parametrize("transitions", SYSTEMS)
def test_a_generator_with_a_backbone_is_completed(causal, transitions, monkeypatch):
    monkeypatch.setattr(completions, "_FURTHER_WORDS", 2)
    generator, patterns = tiny_generator(causal, transitions), {"dogs": "dogs", "x": "X"}
    [short], [longer] = (
        estimates(generator, [text], patterns, 5, BeamConfig())
        for text in ("the dogs", "the dogs.")
    )
    assert short == longer[:2]
    assert [token["dogs"] for token in longer[1:]] == [1, 1]


def test_the_ranked_analyses_are_as_many_as_asked_for(model, run):
    beam, text = BeamConfig(action_beam=60, word_beam=30, exhaustive=True), "the dog sees."
    [result] = model.surprisal(text, nbest=1000, beam=beam, measures="partial_tree")
    assert max(len(token.nbest) for token in result.tokens) == 30
    assert result.words[-1].nbest == result.tokens[-1].nbest
    for before, token in zip(result.tokens, result.tokens[1:], strict=False):
        shares = [analysis.probability for analysis in token.nbest]
        assert (shares, sum(shares)) == (sorted(shares, reverse=True), pytest.approx(1))
        assert token.nbest[0].partial_tree == token.partial_tree
        assert all(analysis.continues < len(before.nbest) for analysis in token.nbest)
    flags = ("--model", model.path, "--text", text, "--format", "json")
    _, out, _ = run("surprisal", *flags, "--nbest", "1", "--analysis", "s=dog", "--samples", "3")
    found = json.loads(out)
    assert [*found["words"][0]["nbest"][0]] == ["partial_tree", "probability", "continues"]
    assert [len(word["nbest"]) for word in found["words"]] == [1, 1, 1]
    assert (found["words"][-1]["s"], found["settings"]["samples"]) == (1, 3)


def test_tables_and_frames_get_a_column_for_each_pattern(model, run, tmp_path):
    path = tmp_path / "items.csv"
    path.write_text("item,text\n1,the dog\n")
    flags = ("--analysis", "label=PP", "--samples", "10", "--seed", "2", "--also", model.path)
    status, out, err = run(
        "surprisal", path, "--column", "text", "--model", model.path, "--format", "json", *flags
    )
    results = model.surprisal(["the dog", ""], analysis={"label": "PP"}, samples=10, seed=2)
    assert (status, "commonest tag" in err) == (0, True)
    assert json.loads(out)["label"] == treewise.to_frame(results)["label"][1]
    with pytest.raises(ConfigError, match="another column"):
        treewise.surprisal_table(model, path, column="text", analysis={"Item": "NP"})


def test_a_target_is_completed_alone_and_keeps_its_value(model, tmp_path, monkeypatch):
    path, prefixes, complete = tmp_path / "items.csv", [], MatchEstimator._drafts
    path.write_text("item,text,at\n1,the dog sees,\n1,a cat near the dog,2\n")
    options = {"column": "text", "group": "item", "by_word": True, "analysis": PP, "samples": 20}
    whole = treewise.surprisal_table(model, path, **options).records()

    def recorded(estimator, prefix, *rest):
        prefixes.append(prefix[-1])
        return complete(estimator, prefix, *rest)

    monkeypatch.setattr(MatchEstimator, "_drafts", recorded)
    kept = treewise.surprisal_table(model, path, target="at", spillover=1, **options).records()
    assert prefixes == ["cat", "near"]
    assert [row["pp"] for row in kept[1:]] == [row["pp"] for row in whole[4:6]]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--analysis", "NP < PP"], "NAME=PATTERN"),
        (["--analysis", "a=NP < (PP"], "NP < (PP"),
        (["--analysis", "entropy=NP"], "another column"),
        (["--analysis", "a=NP", "--analysis", "a=VP"], "twice"),
        (["--analysis", "a=NP", "--samples", "0"], "samples is 0"),
        (["--samples", "5"], "without --analysis"),
        (["--nbest", "2"], "--format json"),
    ],
)
def test_a_bad_request_is_refused_before_the_model_is_opened(run, flags, message):
    status, out, err = run("surprisal", "--text", "a", "--model", "no-such-model", *flags)
    assert (bool(status), out, message in err) == (True, "", True)


def test_heads_are_refused_for_a_generator_with_other_labels():
    request = AnalysisRequest({"verbal": "__ <# VP"})
    request.find_words(["S", "VP"])
    with pytest.raises(ConfigError, match=r"rules for heads.*the label IP"):
        request.find_words(["IP", "VP"])


def test_mistakes_in_python_are_named(model, causal):
    other = "surprisal_" + model.path.name
    for options, message in [
        ({"analysis": "NP"}, "gives each pattern a name"),
        ({"analysis": {"=1\t": "NP"}}, "cannot name"),
        ({"analysis": {other: "NP"}, "also": model}, "another column"),
    ]:
        with pytest.raises(ConfigError, match=message):
            model.surprisal("the dog", **options)
    for options in ({"analysis": PP}, {"nbest": 1}):
        with pytest.raises(ConfigError, match="no trees"):
            treewise.load(f"hf:{causal}").surprisal("the dog", **options)
    for pattern, cause in ("NP-SBJ", "function tags"), ("NP < -NONE-", "a trace"):
        with pytest.raises(ConfigError, match=f"asks for {cause}"):
            model.surprisal("the dog", analysis={"a": pattern})


def test_an_analysis_sees_the_root(model):
    (result,) = model.surprisal("the dog", analysis={"a": "__ > ROOT"}, samples=3)
    assert [dict(word.analysis)["a"] for word in result.words] == [1, 1]


def test_a_word_must_be_somewhere_in_the_whole_text(model, run, tmp_path):
    text = ["the cats", *["a"] * 9, "the dog."]
    (tmp_path / "a.txt").write_text("\n".join(text))
    (tmp_path / "a.csv").write_text("n,text\n1,the cats\n2,the dog.\n")
    flags = "--model", model.path, "--samples", "1", "--analysis"
    for source in [tmp_path / "a.txt"], [tmp_path / "a.csv", "--column", "text"]:
        assert run("surprisal", *source, *flags, 'a=NP << dog|i@"CATS"|/^that$/').status == 0
        status, out, err = run("surprisal", *source, *flags, "a=NP << dgo")
        assert (status, out, "did you mean 'dog'" in err) == (2, "", True)
    for name in "The", '"dog."', "np":
        with pytest.raises(ConfigError, match="not a word of the text"):
            model.surprisal(text, analysis={"a": f"NP << {name}"})
