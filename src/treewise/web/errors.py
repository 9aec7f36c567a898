"""How a request fails."""

from http import HTTPStatus

from treewise.core.errors import TreewiseError


class RequestError(TreewiseError):
    """A request that gets no result. The client is sent the text, with this status."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status
