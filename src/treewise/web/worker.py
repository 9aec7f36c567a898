"""The one thread that uses the model, and the queue for it."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from http import HTTPStatus
from threading import BoundedSemaphore, Event
from typing import Any, TypeVar

from torch import Tensor
from torch.overrides import TorchFunctionMode

from treewise.backend.threads import abandoned_on
from treewise.web.errors import RequestError
from treewise.web.limits import Limits

Result = TypeVar("Result")

_POLL_SECONDS = 0.1


class Worker:
    """Runs jobs one at a time, in order of arrival, and stops any that nobody awaits."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._closing = limits, Event()
        self._places = BoundedSemaphore(limits.requests)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="treewise-model")

    def run(
        self,
        downloads: Sequence[Future[None]],
        load: Callable[[], None],
        job: Callable[[], Result],
        client_left: Callable[[], bool],
    ) -> Result:
        """Return a job's result, or raise `RequestError` at one of the limits.

        It joins the queue once its `downloads` have finished, and then `load` runs first. Neither
        has a limit or is cut short, so a model that is slow to come is ready for a later request.
        """
        if self._closing.is_set() or not self._places.acquire(blocking=False):
            raise _busy()
        turn = _Turn()
        try:
            for download in downloads:
                for _ in self._polling(download, client_left):
                    pass
                download.result()
            future = self._thread.submit(turn.take, load, job)
            return self._await(future, turn, client_left)
        finally:
            turn.over.set()
            self._places.release()

    def close(self) -> None:
        """Give up every job, and wait for the one in hand to stop."""
        self._closing.set()
        self._thread.shutdown()

    def _await(
        self, future: Future[Result], turn: "_Turn", client_left: Callable[[], bool]
    ) -> Result:
        arrived, limits = time.monotonic(), self._limits
        for now in self._polling(future, client_left):
            if not turn.taken and now - arrived > limits.wait_seconds:
                raise _busy()
            if turn.began is not None and now - turn.began > limits.seconds:
                raise RequestError(
                    HTTPStatus.GATEWAY_TIMEOUT,
                    f"stopped after {limits.seconds:g} seconds; type a shorter sentence, or in "
                    "Beam and Compare choose a narrower beam in the Search menu",
                )
        return future.result()

    def _polling(self, future: Future[Any], client_left: Callable[[], bool]) -> Iterator[float]:
        """Yield the time every so often, until a future is done or is no longer wanted."""
        while not wait([future], _POLL_SECONDS).done:
            if self._closing.is_set() or client_left():
                raise _busy()
            yield time.monotonic()


def _busy() -> RequestError:
    problem = "the server is busy; press Analyse again shortly"
    return RequestError(HTTPStatus.SERVICE_UNAVAILABLE, problem)


class _Turn(TorchFunctionMode):
    """One job's use of the model, which another thread can end by setting `over`.

    A thread cannot be killed, so the job stops itself between steps, where it has nothing of the
    model's half changed. An RNNG's searches check at each step. Other work is stopped where it
    hands its scores to NumPy: a torch function mode sees that call, in its own thread alone.
    """

    def __init__(self) -> None:
        self.taken = False
        self.began: float | None = None
        self.over = Event()

    def take(self, load: Callable[[], None], job: Callable[[], Result]) -> Result:
        self.taken = True
        if not self.over.is_set():
            load()
        if self.over.is_set():
            raise CancelledError
        self.began = time.monotonic()
        with self, abandoned_on(self.over):
            return job()

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        if func is Tensor.numpy and self.over.is_set():
            raise CancelledError
        return func(*args, **(kwargs or {}))
