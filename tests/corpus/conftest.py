import io
from types import SimpleNamespace

import pytest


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
