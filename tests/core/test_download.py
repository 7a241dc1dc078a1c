import gzip
import hashlib
import traceback
import zlib
from types import SimpleNamespace

import pytest

from lexmill.core.download import DownloadError, download

PAGE = b"<!DOCTYPE html>\n<html><body>Please log in</body></html>"
ROWS = b"".join(b"row %d\n" % number for number in range(50_000))


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("lexmill.core.download.time", SimpleNamespace(sleep=taken.append))
    return taken


def test_a_link_is_fetched_once_until_refreshed(server):
    url = server.offer("/a.txt", b"old")
    assert download(url).read_bytes() == b"old"
    server.offer("/a.txt", b"new")
    assert download(url).read_bytes() == b"old"
    assert len(server.requests) == 1
    assert download(url, refresh=True).read_bytes() == b"new"


def test_redirects_are_followed(server):
    moved = server.offer("/old", PAGE, 302, {"Location": server.offer("/new", b"text")})
    assert download(moved).read_bytes() == b"text"


@pytest.mark.parametrize(
    ("body", "status", "headers", "cause"),
    [
        (b"gone", 404, {}, "HTTP 404"),
        (b"busy", 503, {}, "HTTP 503"),
        (b"", 302, {"Location": "http://["}, "no valid link"),
        (b"part", 206, {}, "HTTP 206"),
        (b"half", 200, {"Content-Length": 100}, "broke off"),
        (b"\x0b\x00", 200, {"Content-Encoding": "br"}, "not asked for"),
        (PAGE, 200, {}, "web page"),
        (b"<h1>Not found</h1>", 200, {"Content-Type": "text/html"}, "web page"),
        (b"", None, {}, "no answer"),
    ],
)
def test_failures_are_never_cached(server, cache, monkeypatch, body, status, headers, cause):
    if status is None:
        monkeypatch.setattr("lexmill.core.download.TIMEOUT_SECONDS", 0.05)
    with pytest.raises(DownloadError, match=rf"/a\.txt: .*{cause}"):
        download(server.offer("/a.txt", body, status, headers))
    assert list(cache.iterdir()) == []


@pytest.mark.parametrize("length", [{}, {"Content-Length": None}], ids=["its length", "none"])
@pytest.mark.parametrize(
    ("coding", "packed"),
    [
        ("gzip", gzip.compress(ROWS)),
        ("X-GZIP", gzip.compress(ROWS[:99]) + bytes(4) + gzip.compress(ROWS[99:])),
        ("deflate", zlib.compress(ROWS)),
    ],
    ids=["gzip", "two members", "deflate"],
)
def test_a_compressed_transfer_is_whole_or_an_error(server, cache, coding, packed, length):
    headers = {"Content-Encoding": coding, **length}
    flipped = packed[:-5] + bytes([packed[-5] ^ 1]) + packed[-4:]
    for body in [packed[: len(packed) // 2], packed[:-1], b"", flipped]:
        with pytest.raises(OSError, match="broke off"):
            download(server.offer("/a.txt", body, 200, headers))
        assert list(cache.iterdir()) == []
    assert download(server.offer("/a.txt", packed, 200, headers)).read_bytes() == ROWS


def test_a_busy_server_is_asked_again(server, pauses):
    server.first_answers += [(503, {"Retry-After": 7}, b""), (429, {"Retry-After": "soon"}, b"")]
    assert download(server.offer("/a.txt", b"text")).read_bytes() == b"text"
    assert pauses == [7, 1]


@pytest.mark.parametrize(
    ("status", "headers", "tries", "remedy"),
    [(503, {}, 4, "later"), (503, {"Retry-After": 3600}, 1, "later"), (404, {}, 1, "the link")],
)
def test_retries_end(server, status, headers, tries, remedy):
    with pytest.raises(DownloadError, match=f"HTTP {status}.*{remedy}"):
        download(server.offer("/a.txt", b"", status, headers))
    assert len(server.requests) == tries


def test_a_failed_refresh_keeps_the_earlier_copy(server):
    url = server.offer("/a.txt", b"good")
    download(url)
    server.offer("/a.txt", b"oops", 500)
    with pytest.raises(DownloadError):
        download(url, refresh=True)
    assert download(url).read_bytes() == b"good"


def test_a_page_is_given_only_to_those_who_ask_for_one(server):
    url = server.offer("/page", PAGE)
    assert download(url, allow_html=True).read_bytes() == PAGE
    with pytest.raises(DownloadError, match="web page"):
        download(url)


def test_data_labelled_as_a_page_is_kept(server):
    url = server.offer("/export", b"id,text\n", headers={"Content-Type": "text/html"})
    assert download(url).read_bytes() == b"id,text\n"


def test_the_checksum_guards_the_transfer_and_the_cache(server, cache):
    checksum = hashlib.sha256(b"right").hexdigest()
    url = server.offer("/ranks", b"wrong")
    with pytest.raises(DownloadError, match="SHA-256"):
        download(url, sha256=checksum)
    assert list(cache.iterdir()) == []
    server.offer("/ranks", b"right")
    download(url, sha256=checksum).write_bytes(b"damaged")
    assert download(url, sha256=checksum).read_bytes() == b"right"


def test_errors_do_not_show_secrets(server):
    url = server.offer("/a.txt?key=hush", b"", 403).replace("//", "//me:hush@")
    with pytest.raises(DownloadError) as caught:
        download(url)
    assert "hush" not in "".join(traceback.format_exception(caught.value))
