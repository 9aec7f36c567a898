"""The routes, and their errors as JSON. Import this only once Flask is known to be installed."""

import logging
from functools import partial
from http import HTTPStatus

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from treewise.core.errors import ConfigError, TreewiseError
from treewise.core.extras import MissingExtraError
from treewise.pretrained.hub import NotDownloadedError
from treewise.web.downloads import Downloads
from treewise.web.errors import RequestError
from treewise.web.guards import HEADERS, check_host, check_same_origin
from treewise.web.limits import Limits
from treewise.web.messages import for_the_page
from treewise.web.models import OfferedModels
from treewise.web.questions import QUESTIONS, read_question
from treewise.web.worker import Worker

log = logging.getLogger("treewise")

_RETRY_SECONDS = 5
_AFTER_FAILED_DOWNLOAD = (
    "\nhint: connect to the network and press Analyse, or choose another model in the Model menu"
)
_ROUTE = f"<any({', '.join(QUESTIONS)}):route>"


def make_app(models: OfferedModels, worker: Worker, downloads: Downloads, limits: Limits) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = limits.body_bytes
    app.before_request(_guard)
    app.after_request(_add_headers)
    app.register_error_handler(Exception, partial(_report, limits))

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/model")
    def describe() -> Response:
        return jsonify(models.describe())

    @app.get(f"/api/{_ROUTE}/downloads")
    def progress(route: str) -> Response:
        needed = models.find(request.args.get("model")).hub_models(route)
        return jsonify(downloads=downloads.describe(needed))

    @app.post(f"/api/{_ROUTE}")
    def answer(route: str) -> Response:
        # Another site's page can send JSON only after a preflight, which nothing here grants.
        if request.mimetype != "application/json":
            raise RequestError(
                HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "set Content-Type to application/json"
            )
        question = read_question(route, request.get_data(), limits)
        answers = models.find(question.model)
        if reason := models.unavailable(question.model).get(route):
            raise RequestError(HTTPStatus.NOT_IMPLEMENTED, reason)
        load, job = partial(answers.load, route), partial(getattr(answers, route), question)
        awaited = downloads.begin(answers.hub_models(route))
        client_left = request.environ["waitress.client_disconnected"]
        return jsonify(worker.run(awaited, load, job, client_left))

    return app


def _guard() -> None:
    header = request.headers.get
    check_host(header("Host"))
    if request.method not in ("GET", "HEAD"):
        check_same_origin(request.headers["Host"], header("Origin"), header("Sec-Fetch-Site"))


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    # Left to the system's registry, Windows can call scripts text/plain, and they would not run.
    if request.path.endswith(".js") and response.status_code == HTTPStatus.OK:
        response.mimetype = "text/javascript"
    return response


def _report(limits: Limits, error: Exception) -> Response:
    status, message, headers = HTTPStatus.INTERNAL_SERVER_ERROR, str(error), {}
    if isinstance(error, RequestError):
        status = error.status
    elif isinstance(error, ConfigError):
        status = HTTPStatus.BAD_REQUEST
    elif isinstance(error, MissingExtraError):
        status = HTTPStatus.NOT_IMPLEMENTED
    elif isinstance(error, NotDownloadedError):
        status = HTTPStatus.NOT_IMPLEMENTED
        message = message.partition("\n")[0] + _AFTER_FAILED_DOWNLOAD
    elif isinstance(error, HTTPException):
        status, message = HTTPStatus(error.code or status), error.name.lower()
        headers = {name: value for name, value in error.get_headers() if name == "Allow"}
        if isinstance(error, RequestEntityTooLarge):
            message = f"the body is over the limit of {limits.body_bytes:,} bytes"
    elif not isinstance(error, TreewiseError):
        log.error("%s failed", request.path, exc_info=error)
        message = "a bug in treewise; the server's terminal has the details"
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        headers["Retry-After"] = str(_RETRY_SECONDS)
    response = jsonify(error=for_the_page(message))
    response.status_code = status
    response.headers.update(headers)
    return response
