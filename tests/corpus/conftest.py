import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest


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


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file, byte for byte, in a fresh working folder, and return its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def block_bytes(monkeypatch):
    """Set the size of a block, so that small files cross many boundaries."""
    return lambda size: monkeypatch.setattr("lexmill.corpus.blocks.BLOCK_BYTES", size)


@pytest.fixture
def pipe(monkeypatch):
    """Put bytes on standard input, and return the name for it."""

    def pipe(data):
        stream = io.BytesIO(data)
        stream.seekable = lambda: False
        monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=stream))
        return "-"

    return pipe
