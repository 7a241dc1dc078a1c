import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lexmill.core import simd

# A shell starts a background job with Ctrl-C ignored, which would hang the tests that send it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(params=simd.supported_paths())
def each_path(request, monkeypatch):
    """Runs a test on every vector path that this machine has, in child processes too."""
    with monkeypatch.context() as patch:
        patch.setenv(simd.SETTING, request.param)
        simd.choose()
        yield
    simd.choose()


@pytest.fixture
def lexmill(tmp_path):
    """Runs the command as a user would, in a scratch folder."""

    def run(*arguments, stdin=""):
        command = [sys.executable, "-m", "lexmill", *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, check=False
        )

    return run


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        early = self.server.first_answers
        status, headers, body = early.pop(0) if early else self.server.pages[self.path]
        if status is None:
            self.server.closing.wait()
            return
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages = {}
        self.first_answers = []
        self.requests = []
        self.closing = threading.Event()

    def offer(self, path, body, status=200, headers=None):
        """Serve `body` at `path` and return its link. With no status, never answer."""
        self.pages[path] = status, headers or {}, body
        return f"http://127.0.0.1:{self.server_port}{path}"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXMILL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "downloads"


@pytest.fixture
def server(cache, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()
