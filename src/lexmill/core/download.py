"""Files fetched once into the user's cache."""

import hashlib
import math
import os
import re
import sys
import time
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from lexmill.core.files import written_whole
from lexmill.core.links import without_secrets

if TYPE_CHECKING:
    from requests import Response

TIMEOUT_SECONDS = 30
CHUNK_BYTES = 1 << 16
BUSY = (429, 502, 503, 504)
RETRY_SECONDS = (0.5, 1.0, 2.0)  # The pauses between tries, unless the server asks for longer.
LONGEST_RETRY_SECONDS = 60
GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<(!doctype html|html|head|body)\b", re.I
)


class DownloadError(OSError):
    """A link did not deliver its file; nothing was cached."""


def download(
    url: str, *, sha256: str | None = None, refresh: bool = False, allow_html: bool = False
) -> Path:
    """Return the cached copy of `url`, fetching it first if there is none or on `refresh`.

    A copy that does not match `sha256` is never returned. A web page is taken for an error or
    log-in page unless `allow_html`. A failed refresh leaves the earlier copy in place.
    """
    folder = _cache_folder()
    # Pages are kept apart, so that one is never served to a caller who would have refused it.
    path = folder / (hashlib.sha256(url.encode()).hexdigest() + (".html" if allow_html else ""))
    if not refresh and path.is_file() and _matches(path, sha256):
        return path
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with written_whole(path) as file:
        content_type = _fetch(url, file)
        file.flush()
        draft = Path(file.name)
        if not allow_html and _is_web_page(draft, content_type):
            raise _failure(url, "the server sent a web page", "Use the link to the raw file")
        if not _matches(draft, sha256):
            raise _failure(url, f"its SHA-256 is not {sha256}", "Get the file from its publisher")
    return path


def _cache_folder() -> Path:
    import platformdirs

    root = os.environ.get("LEXMILL_CACHE") or platformdirs.user_cache_dir("lexmill")
    return Path(root, "downloads")


def _fetch(url: str, target: BinaryIO) -> str:
    """Write the body to `target` and return its content type."""
    import requests
    import urllib3.exceptions as transport

    # The libraries' own messages quote the whole link, so they are not chained.
    try:
        with _answer(url) as response:
            target.writelines(_body(url, response))
        return response.headers.get("content-type", "")
    except requests.exceptions.SSLError:
        remedy = "If you trust its issuer, set REQUESTS_CA_BUNDLE"
        raise _failure(url, "the server's certificate was not accepted", remedy) from None
    except (requests.Timeout, transport.TimeoutError):
        raise _failure(url, f"no answer in {TIMEOUT_SECONDS} seconds", "Try again") from None
    except (requests.exceptions.InvalidURL, transport.LocationParseError):
        raise _failure(url, "it is no valid link", "Check its host and port") from None
    except requests.TooManyRedirects:
        raise _failure(url, "it redirects without end", "Check the link") from None
    except requests.RequestException as error:
        cause = f"the server could not be reached ({type(error).__name__})"
        raise _failure(url, cause, "Check the link and the connection") from None
    except ValueError:
        raise _failure(url, "it redirects to no valid link", "Check the link") from None
    except (transport.HTTPError, zlib.error, EOFError):
        raise _failure(url, "the transfer broke off, or was damaged", "Try again") from None


def _answer(url: str) -> "Response":
    """The response that brings the file. A busy server is asked a few times."""
    import requests

    pauses = iter(RETRY_SECONDS)
    while True:
        response = requests.get(
            url, headers={"Accept-Encoding": "gzip"}, stream=True, timeout=TIMEOUT_SECONDS
        )
        if (status := response.status_code) == requests.codes.ok:
            return response
        response.close()
        pause = next(pauses, math.inf) if status in BUSY else math.inf
        if (pause := max(pause, _retry_after(response))) > LONGEST_RETRY_SECONDS:
            remedy = "Try again later" if status in BUSY or status >= 500 else "Check the link"
            raise _failure(url, f"the server answered HTTP {status}", remedy)
        time.sleep(pause)


def _retry_after(response: "Response") -> float:
    import urllib3

    try:
        return urllib3.Retry().get_retry_after(response.raw) or 0
    except urllib3.exceptions.InvalidHeader:
        return 0


def _body(url: str, response: "Response") -> Iterator[bytes]:
    from tqdm import tqdm

    length = response.raw.length_remaining
    # With disable=None there is a bar only on a terminal.
    hidden = True if sys.stderr is None else None
    with tqdm.wrapattr(response.raw, "read", length, leave=False, disable=hidden) as raw:
        chunks: Iterator[bytes] = iter(partial(raw.read, CHUNK_BYTES), b"")
        for coding in reversed(response.headers.get("content-encoding", "").lower().split(",")):
            if coding.strip() in ("gzip", "x-gzip", "deflate"):
                chunks = _inflated(chunks)
            elif coding.strip() in ("br", "zstd", "compress"):
                cause = f"the server sent it as {coding.strip()}, which was not asked for"
                raise _failure(url, cause, "Download it with another program")
        yield from chunks


def _inflated(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """urllib3's own decoder does not tell a stream that stops short from a whole one."""
    inflater = zlib.decompressobj(GZIP_OR_ZLIB)
    for chunk in chunks:
        while chunk := chunk.lstrip(b"\0") if inflater.eof else chunk:
            if inflater.eof:
                inflater = zlib.decompressobj(GZIP_OR_ZLIB)
            yield inflater.decompress(chunk)
            chunk = inflater.unused_data
    if not inflater.eof:
        raise EOFError


def _is_web_page(path: Path, content_type: str) -> bool:
    with path.open("rb") as file:
        head = file.read(1024)
    # The label alone is not enough: many scripts serve data as text/html.
    labelled = content_type.lower().startswith("text/html")
    return bool(WEB_PAGE.match(head)) or (labelled and head.lstrip().startswith(b"<"))


def _matches(path: Path, sha256: str | None) -> bool:
    if sha256 is None:
        return True
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256.lower()


def _failure(url: str, cause: str, remedy: str) -> DownloadError:
    return DownloadError(f"Cannot download {without_secrets(url)}: {cause}. {remedy}.")
