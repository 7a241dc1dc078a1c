"""Files fetched once into the user's cache."""

import hashlib
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO
from urllib.parse import urlsplit

from lexmill.files import written_whole

if TYPE_CHECKING:
    from requests import Response

TIMEOUT_SECONDS = 30
CHUNK_BYTES = 1 << 16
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
        partial = Path(file.name)
        if not allow_html and _is_web_page(partial, content_type):
            raise _failure(url, "the server sent a web page", "Use the link to the raw file")
        if not _matches(partial, sha256):
            raise _failure(url, f"its SHA-256 is not {sha256}", "Get the file from its publisher")
    return path


def without_secrets(url: str) -> str:
    """The link as it may be shown: passwords and signed queries stay out of output and logs."""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2]
    return f"{parts.scheme}://{host}{parts.path}{'?...' if parts.query else ''}"


def _cache_folder() -> Path:
    import platformdirs

    root = os.environ.get("LEXMILL_CACHE") or platformdirs.user_cache_dir("lexmill")
    return Path(root, "downloads")


def _fetch(url: str, target: BinaryIO) -> str:
    """Write the body to `target` and return its content type."""
    import pooch
    import requests
    from urllib3.exceptions import LocationParseError

    responses: list[Response] = []
    fetch = pooch.HTTPDownloader(
        progressbar=sys.stderr is not None and sys.stderr.isatty(),
        chunk_size=CHUNK_BYTES,
        timeout=TIMEOUT_SECONDS,
        hooks={"response": lambda response, **_: responses.append(response)},
    )
    # The library's own messages quote the whole link, so they are not chained.
    try:
        fetch(url, target, None)
    except requests.HTTPError:
        pass  # Reported below, with the other statuses that bring no whole file.
    except requests.exceptions.SSLError:
        remedy = "If you trust its issuer, set REQUESTS_CA_BUNDLE"
        raise _failure(url, "the server's certificate was not accepted", remedy) from None
    except requests.Timeout:
        raise _failure(url, f"no answer in {TIMEOUT_SECONDS} seconds", "Try again") from None
    except (requests.exceptions.InvalidURL, LocationParseError):
        raise _failure(url, "it is no valid link", "Check its host and port") from None
    except requests.TooManyRedirects:
        raise _failure(url, "it redirects without end", "Check the link") from None
    except requests.RequestException as error:
        cause = "the transfer broke off" if responses else "the server could not be reached"
        remedy = "Check the link and the connection"
        raise _failure(url, f"{cause} ({type(error).__name__})", remedy) from None
    response = responses[-1]
    if response.status_code != requests.codes.ok:
        raise _failure(url, f"the server answered HTTP {response.status_code}", "Check the link")
    return response.headers.get("content-type", "")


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
