"""The routes answer as the library does, and refuse what they should."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from threading import Barrier

import pytest

import treewise
from tests.support import toy_treebank
from tests.web.client import PATIENCE, ask, call, refusal, serving
from treewise.model import Model

TEXT = "The (old) dog isn't <script> good."


def test_parse(server, english):
    [expected], body = english.parse([TEXT]), ask(server, "parse", TEXT).body
    assert body == {
        "text": TEXT,
        "tokens": [
            asdict(token) | {"tag": tag}
            for token, tag in zip(expected.tokens, expected.tree.tags(), strict=True)
        ],
        "method": "greedy",
        "tree": str(expected.tree),
        "transitions": "top-down",
        "actions": treewise.action_names(expected.tree),
        "matches": None,
        "svg": treewise.draw(expected, format="svg"),
        "warnings": [],
    }
    in_order = treewise.action_names(expected.tree, transitions="in-order")
    assert ask(server, "parse", TEXT, transitions="in-order").body["actions"] == in_order


def in_order_actions(analysis):
    actions, unopened = [], []
    for piece in re.findall(r"\)|[^\s)]+", analysis["partial_tree"])[1:]:
        if piece.startswith("("):
            unopened.append([piece])
            continue
        if piece == ")":
            unopened.pop()
        actions.append(piece)
        if unopened and unopened[-1]:
            actions.append(unopened[-1].pop())
    return actions


def extends(analysis, earlier):
    begun = in_order_actions(earlier)
    return in_order_actions(analysis)[: len(begun)] == begun


def test_surprisal_and_the_beam(server, english):
    [expected] = english.surprisal([TEXT], measures="all")
    tokens, earlier = ask(server, "surprisal", TEXT).body["tokens"], None
    for token, measures in zip(tokens, expected.tokens, strict=True):
        analyses, changed = token.pop("analyses"), token.pop("leader_changed")
        assert token.pop("analysis_count") == len(analyses)
        assert token == pytest.approx({name: getattr(measures, name) for name in token}, abs=1e-3)
        assert analyses[0]["partial_tree"] == measures.partial_tree
        shares = [analysis["probability"] for analysis in analyses]
        assert shares == sorted(shares, reverse=True)
        assert sum(shares) == pytest.approx(1)
        for analysis in analyses:
            if earlier is None:
                assert analysis["continues"] is None
            else:
                extended = [k for k, own in enumerate(earlier) if extends(analysis, own)]
                assert [analysis["continues"]] == (extended or [None])
        assert changed == (earlier is not None and analyses[0]["continues"] != 0)
        earlier = analyses


def test_the_search_is_the_models_own_unless_a_width_is_given(toy_server, monkeypatch):
    beams, make = [], Model.scorer
    monkeypatch.setattr(Model, "scorer", lambda m, s: beams.append(s.beam) or make(m, s))
    ask(toy_server, "surprisal", "the dog")
    tokens = ask(toy_server, "surprisal", "the dog", action_beam=40, top=1).body["tokens"]
    assert beams == [None, treewise.BeamConfig(action_beam=40)]
    assert [len(token["analyses"]) for token in tokens] == [1, 1]
    assert max(token["analysis_count"] for token in tokens) > 1


@pytest.mark.parametrize(
    ("route", "field"),
    [
        ("surprisal", {"action_beam": 0}),
        ("surprisal", {"action_beam": 10_001}),
        ("surprisal", {"action_beam": "10"}),
        ("surprisal", {"top": 0}),
        ("parse", {"transitions": "bottom-up"}),
        ("parse", {"top": 1}),
    ],
)
def test_bad_options(route, field, server):
    assert next(iter(field)) in refusal(ask(server, route, "dog", **field), 400)


@pytest.mark.parametrize("route", ["parse", "surprisal", "sentiment"])
def test_warnings_go_to_the_client_alone(route, server, caplog):
    [several] = ask(server, route, "It is. We go.").body["warnings"]
    [chinese] = ask(server, route, "我们今天在图书馆").body["warnings"]
    assert "several sentences" in several
    assert chinese.endswith("choose zh in the Model menu")
    assert not caplog.records


def test_sentiment(server, english):
    [expected], body = english.sentiment([TEXT]), ask(server, "sentiment", TEXT).body
    assert body["phrases"] == json.loads(json.dumps([*map(asdict, expected.phrases)]))
    assert (body["tree"], body["classes"]) == (str(expected.tree), list(expected.classes))
    assert body["names"][body["classes"].index(expected.label)] == expected.name
    assert body["svg"] == treewise.draw(expected, format="svg")


def test_own_tokens_are_kept(toy_server):
    tokens = ask(toy_server, "parse", "isn't 猫。", input="tokens").body["tokens"]
    assert [token["text"] for token in tokens] == ["isn't", "猫。"]


@pytest.mark.parametrize(
    ("parts", "unavailable", "method"),
    [
        (["parser", "lm"], {"sentiment"}, "greedy"),
        (["parser"], {"sentiment", "surprisal"}, "greedy"),
        (["lm"], {"sentiment"}, "beam"),
        (["sentiment"], {"parse", "sentiment", "surprisal"}, None),
    ],
)
def test_a_model_that_lacks_parts(parts, unavailable, method, model, english, tmp_path):
    for part in parts:
        shutil.copytree((english if part == "sentiment" else model).path / part, tmp_path / part)
    with serving(treewise.load(tmp_path)) as server:
        about = call(server, "GET", "/api/model").body
        assert (about["parts"], set(about["unavailable"])) == (parts, unavailable)
        replies = {r: ask(server, r, "the dog") for r in ("parse", "surprisal", "sentiment")}
    assert replies["parse"].body.get("method") == method
    for route, reply in replies.items():
        assert "Model menu" in refusal(reply, 501) if route in unavailable else reply.status == 200


def test_twenty_clients_get_their_own_answers(model, english, tmp_path):
    shutil.copytree(model.path, tmp_path, dirs_exist_ok=True)
    shutil.copytree(english.path / "sentiment", tmp_path / "sentiment", dirs_exist_ok=True)
    texts = [" ".join(treewise.Tree.from_string(t).leaves()) for t in toy_treebank(20, seed=2)]
    questions = [(("parse", "surprisal", "sentiment")[k % 3], t) for k, t in enumerate(texts)]
    together = Barrier(len(questions), timeout=PATIENCE)

    def client(question):
        together.wait()
        return ask(server, *question).body

    with serving(treewise.load(tmp_path)) as server, ThreadPoolExecutor(20) as clients:
        bodies = list(clients.map(client, questions))
        assert [body["text"] for body in bodies] == texts
        assert bodies == [ask(server, *question).body for question in questions]


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"", 400, "JSON object"),
        (b"{", 400, "JSON object"),
        (b'["dog"]', 400, "JSON object"),
        (b'{"text": "\xff"}', 400, "UTF-8"),
        (b'{"text": ["dog"]}', 400, "JSON object"),
        (b"[" * 30_000, 400, "JSON object"),
        (b"{}", 400, "text is missing"),
        (b'{"txt": "dog"}', 400, "did you mean text"),
        (b'{"text": 3}', 400, "must be text"),
        (b'{"text": "dog", "input": "trees"}', 400, "lines, tokens"),
        (b'{"text": " \\n"}', 400, "no words"),
        (b'{"text": "\\ud800"}', 400, "Unicode"),
        (b'{"text": "%s"}' % (b"a " * 101), 413, "101 tokens"),
        (b'{"text": "%s"}' % (b"a" * 2_001), 413, "2,001 characters"),
        (b" " * 32_769, 413, "32,768 bytes"),
        ([b" " * 20_000] * 2, 413, "32,768 bytes"),  # sent in chunks, with no length
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_bodies(body, status, message, toy_server):
    assert message in refusal(call(toy_server, "POST", "/api/parse", body), status)


def test_a_body_too_long_to_buffer_is_not_awaited(toy_server):
    assert call(toy_server, "POST", "/api/parse", None, {"Content-Length": 2**30}).status == 413


def test_wrong_paths_and_methods(toy_server):
    for path in ("/api/other", "/static/none.js", "/static/../app.py"):
        refusal(call(toy_server, "GET", path), 404)
    reply = call(toy_server, "GET", "/api/parse")
    refusal(reply, 405)
    assert "POST" in reply.headers["Allow"]


def test_a_bug_is_logged_and_not_sent(toy_server, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(Model, "parse", lambda *_, **__: {}["private detail"])
        assert "private detail" not in refusal(ask(toy_server, "parse", "dog"), 500)
    assert "private detail" in caplog.text
    assert ask(toy_server, "parse", "dog").status == 200


@pytest.mark.parametrize("path", ["/", "/static/main.js", "/api/model"])
def test_the_host_header(path, toy_server):
    for host in ("example.test", "localhost.example.test"):
        assert "Host" in refusal(call(toy_server, "GET", path, None, {"Host": host}), 403)
    for host in ("127.0.0.1:80@example.test", ""):  # since 3.1, waitress refuses some by itself
        reply = call(toy_server, "GET", path, None, {"Host": host})
        if reply.status == 400:
            assert b"Host header" in reply.body
        else:
            assert "Host" in refusal(reply, 403)
    for host in ("localhost", "localhost:9000", f"127.0.0.1:{toy_server.port}"):
        assert call(toy_server, "GET", path, None, {"Host": host}).status == 200


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "example.test", 403),
        ("Origin", "http://example.test", 403),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Origin", "null", 403),
        ("Sec-Fetch-Site", "same-site", 403),
        ("Content-Type", "text/plain", 415),
    ],
)
def test_posts_from_other_sites(header, value, status, toy_server):
    refusal(ask(toy_server, "parse", "dog", {header: value}), status)


@pytest.mark.parametrize("path", ["/", "/static/main.js", "/api/model", "/none"])
def test_every_response_has_the_policy(path, toy_server):
    headers = call(toy_server, "GET", path).headers
    policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'"}
    assert "Access-Control-Allow-Origin" not in headers
