"""Listening on 127.0.0.1. This imports torch and Flask only when used, so `--help` can read it."""

import errno
import logging
import socket
from collections.abc import Sequence
from contextlib import ExitStack
from threading import Event, Thread
from typing import TYPE_CHECKING, Any, Self

from treewise.core.errors import TreewiseError
from treewise.core.extras import require
from treewise.core.settings import check_count
from treewise.web.limits import Limits

if TYPE_CHECKING:
    from treewise.model import Model

HOST = "127.0.0.1"
_SPARE_THREADS = 8  # so that the page loads, and a refusal is prompt, while the queue is full
_MOST_BUFFERED = 1 << 20  # bytes; waitress itself refuses a longer body, in plain text
_POLL_SECONDS = 0.1


class Server:
    """The explorer's server, for a `with` block. It takes its port before a model is loaded."""

    def __init__(self, port: int, limits: Limits) -> None:
        check_count("port", port, 0, 65_535)
        require("flask", "serve", "the explorer")
        self._waitress = require("waitress", "serve", "the explorer")
        self._limits, self._stopping, self._cleanup = limits, Event(), ExitStack()
        self._socket = self._cleanup.enter_context(_listen(port))
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{HOST}:{self.port}/"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def start(self, model: "Model", others: Sequence["Model"] = ()) -> None:
        """Answer requests, on other threads, until the block ends. `model` is the default."""
        from treewise.web.app import make_app
        from treewise.web.downloads import Downloads
        from treewise.web.models import OfferedModels
        from treewise.web.worker import Worker

        limits, worker, downloads = self._limits, Worker(self._limits), Downloads()
        channels: dict[int, Any] = {}
        # It warns whenever a request waits for a thread, as the first may on a busy machine.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = self._waitress.create_server(
            make_app(OfferedModels([model, *others], limits), worker, downloads, limits),
            map=channels,
            sockets=[self._socket],
            threads=limits.requests + _SPARE_THREADS,
            connection_limit=200,
            channel_request_lookahead=1,  # keep reading, to notice a client that leaves
            max_request_body_size=_MOST_BUFFERED,
            max_request_header_size=65_536,
            ident="treewise",
        )

        def listen() -> None:
            while not self._stopping.is_set():
                server.asyncore.loop(timeout=_POLL_SECONDS, map=channels, count=1)

        listener = Thread(target=listen, name="treewise-sockets", daemon=True)
        listener.start()

        @self._cleanup.callback
        def stop() -> None:
            worker.close()
            downloads.close()
            server.task_dispatcher.shutdown()
            self._stopping.set()
            listener.join()
            server.asyncore.close_all(channels)

    def wait(self) -> None:
        """Block until interrupted."""
        while not self._stopping.wait(1):  # on Windows, an endless wait ignores Ctrl+C
            pass


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        reason = {errno.EADDRINUSE: "is already in use", errno.EACCES: "is not allowed to you"}
        problem = reason.get(error.errno or 0, f"cannot be opened: {error.strerror}")
        raise TreewiseError(
            f"port {port} on {HOST} {problem}\n"
            "hint: choose another with --port, or any free one with --port 0"
        ) from None
