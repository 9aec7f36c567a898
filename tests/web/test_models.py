"""Which models a server offers, and under what names."""

import shutil

import pytest

import treewise
from tests.web.client import ask, call, refusal, serving
from treewise.parts import BUNDLED


def offered(server):
    return call(server, "GET", "/api/model").body["models"]


def test_a_request_picks_a_model(server):
    assert offered(server)[0] == "en"
    [expected] = treewise.load("zh").parse(["我们看书。"])
    assert ask(server, "parse", "我们看书。", model="zh").body["tree"] == str(expected.tree)
    assert str(BUNDLED) not in refusal(ask(server, "sentiment", "书", model="zh-large"), 501)


def test_a_request_cannot_open_a_folder(server):
    assert "Model menu" in refusal(ask(server, "parse", "dog", model=str(BUNDLED / "en")), 400)


def test_a_bundled_name_always_means_the_bundled_model(english, tmp_path):
    shutil.copytree(english.path / "parser", tmp_path / "en" / "parser")
    with serving(treewise.load(tmp_path / "en"), treewise.load("en", parser="zh")) as server:
        assert offered(server)[:3] == ["en (2)", "en with the parser of zh", "en"]
        refusal(ask(server, "sentiment", "Good."), 501)
        assert ask(server, "sentiment", "Good.", model="en").status == 200


def test_a_plain_model_gives_surprisal_alone(causal):
    plain = treewise.load(f"hf:{causal}")
    with serving(plain) as server:
        assert offered(server)[0] == "hf:tiny"
        body = ask(server, "surprisal", "the dog").body
        assert str(causal) not in refusal(ask(server, "parse", "the dog"), 501)
    expected = [token.surprisal for token in plain.surprisal(["the dog"])[0].tokens]
    assert [token["surprisal"] for token in body["tokens"]] == pytest.approx(expected)
    assert (body["transitions"], body["tokens"][0]["analyses"]) == (None, [])
