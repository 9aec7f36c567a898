"""The limits on work and on waiting. The model is held at a gate, so no test races a clock."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from tests.web.client import PATIENCE, ask, call, refusal, send, serving
from treewise.engine.pool import Pool
from treewise.search import agenda
from treewise.web.worker import Worker

TEXT = "the old dog sees the cats ."


class Gate:
    """Holds up and counts the steps of every search, and tells when a request has ended."""

    def __init__(self):
        self.reached, self.opened, self.request_ended, self.steps = Event(), Event(), Event(), 0

    @contextmanager
    def shut(self):
        try:
            yield
        finally:
            self.opened.set()


@pytest.fixture
def gate(model, english, monkeypatch):
    gate, run = Gate(), Worker.run

    def held(step):
        def wait_and_step(*arguments):
            gate.steps += 1
            gate.reached.set()
            gate.opened.wait(PATIENCE)
            return step(*arguments)

        return wait_and_step

    def watched(*arguments):
        try:
            return run(*arguments)
        finally:
            gate.request_ended.set()

    monkeypatch.setattr(Pool, "predict", held(Pool.predict))
    monkeypatch.setattr(agenda, "run_rounds", held(agenda.run_rounds))
    monkeypatch.setattr(Worker, "run", watched)
    return gate


@pytest.mark.parametrize("route", ["parse", "surprisal", "sentiment"])
def test_work_stops_when_time_runs_out(route, english, gate):
    with serving(english, seconds=0.05) as server, gate.shut():
        assert "stopped after 0.05 seconds" in refusal(ask(server, route, TEXT), 504)
    assert gate.steps <= 1


def test_work_stops_when_the_client_leaves(model, gate):
    with serving(model) as server:
        with gate.shut():
            connection = send(server, "POST", "/api/surprisal", json.dumps({"text": TEXT}))
            assert gate.reached.wait(PATIENCE)
            connection.close()
            assert gate.request_ended.wait(PATIENCE)
        body = ask(server, "parse", TEXT).body
    assert body["tree"] == str(model.parse([TEXT])[0])
    assert gate.steps <= 1 + 2 * (len(body["actions"]) + 1)  # two greedy parses, and no beam


@pytest.mark.parametrize("limit", [{"requests": 1}, {"wait_seconds": 0.05}], ids=["full", "slow"])
def test_the_queue_is_bounded(limit, model, gate):
    with serving(model, **limit) as server, ThreadPoolExecutor(1) as client:
        with gate.shut():
            first = client.submit(ask_until_served, server)
            assert gate.reached.wait(PATIENCE)
            second = ask(server, "surprisal", TEXT)
            assert "busy" in refusal(second, 503)
            assert second.headers["Retry-After"]
            assert call(server, "GET", "/").status == 200
        actions = first.result().body["actions"]
    assert gate.steps <= len(actions) + 1  # the refused request never ran


def ask_until_served(server):
    while (reply := ask(server, "parse", TEXT)).status == 503:
        pass
    return reply


def test_closing_ends_the_requests_in_hand(model, gate):
    def client(server):
        with gate.shut():
            return ask(server, "surprisal", TEXT)

    with ThreadPoolExecutor(1) as thread, serving(model) as server:
        reply = thread.submit(client, server)
        assert gate.reached.wait(PATIENCE)
    refusal(reply.result(), 503)
    assert gate.steps == 1
