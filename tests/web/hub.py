"""A stand-in for Hugging Face's hub, on loopback. It holds back half of the weights until told."""

import hashlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from tests.web.client import PATIENCE
from treewise.web.server import HOST

NAME, COMMIT, WEIGHTS = "some/model", "c" * 40, "model.safetensors"


class Hub(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__((HOST, 0), Handler)
        self.url = f"http://{HOST}:{self.server_port}"
        self.files = {path.name: path.read_bytes() for path in folder.iterdir()}
        self.released, self.is_down, self.sent = Event(), False, []


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_headers()

    def do_GET(self):
        name, content = self.send_headers()
        self.server.sent.append(name)
        half = len(content) // 2
        with suppress(ConnectionError):
            self.wfile.write(content[:half])
            if name == WEIGHTS:
                self.server.released.wait(PATIENCE)
            self.wfile.write(content[half:])

    def send_headers(self):
        name = self.path.removeprefix(f"/{NAME}/resolve/{COMMIT}/")
        content = b"" if self.server.is_down else self.server.files.get(name, b"")
        self.send_response(200 if content else 403 if self.server.is_down else 404)
        if not (content or self.server.is_down):
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("Content-Length", len(content))
        self.end_headers()
        return name, content

    def log_message(self, *_):
        pass


@contextmanager
def standing_in(folder, cache, monkeypatch):
    """Serve a folder as the hub's only model, to a library whose cache is empty."""
    with Hub(folder) as hub:
        settings = {
            "ENDPOINT": hub.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(cache),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DOWNLOAD_TIMEOUT": PATIENCE,
            "DOWNLOAD_CHUNK_SIZE": 1024,
        }
        for name, value in settings.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        # This one remembers the address that it was first given.
        monkeypatch.setattr("transformers.utils.hub._hf_api", None, raising=False)
        Thread(target=hub.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield hub
        finally:
            hub.released.set()
            hub.shutdown()
