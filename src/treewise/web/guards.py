"""Keeping other sites away from a server that has no password."""

import re
from http import HTTPStatus

from treewise.web.errors import RequestError

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
"""Sent with every response."""
# Any port, since an SSH tunnel may change it.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?", re.IGNORECASE | re.ASCII)


def check_host(host: str | None) -> None:
    """Refuse another name for this address, which is how DNS rebinding would look."""
    if not _LOCAL_HOST.fullmatch(host or ""):
        raise RequestError(HTTPStatus.FORBIDDEN, "the Host header must be 127.0.0.1 or localhost")


def check_same_origin(host: str, origin: str | None, fetch_site: str | None) -> None:
    """Refuse what a browser says that another page sent. Other clients send neither header."""
    if origin not in (None, f"http://{host.lower()}") or fetch_site not in (None, "same-origin"):
        raise RequestError(HTTPStatus.FORBIDDEN, "requests from other sites are refused")
