"""Links, as they may be shown."""

import re

__all__ = ["is_link", "without_secrets"]

_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.I)
_PARTS = re.compile(r"(\s*[\w+.-]+:/+|\s*//|)([^/?#]*)(.*)", re.DOTALL)
_HOST = re.compile(r"([^:]*|\[.*\])(:\d*)?", re.DOTALL)


def is_link(name: str) -> bool:
    """Of any scheme, such as `https` or `s3`."""
    return _SCHEME.match(name) is not None


def without_secrets(name: str) -> str:
    """A link, or a try at one, less its password and its query. Any other name stays as it is.

    >>> without_secrets("s3://me:hush@bucket/a.txt?signature=hush")
    's3://bucket/a.txt?...'
    """
    parts: tuple[str, str, str] = _PARTS.findall(name)[0]
    scheme, authority, rest = parts
    if not (scheme or re.match(r"[^:]*:.*@", authority) or re.search(r"\?[\w-]+=", name)):
        return name
    host = authority.rpartition("@")[2]
    is_sound = _HOST.fullmatch(host) if "http" in scheme.lower() else ":" not in authority
    if is_sound or "@" not in rest:
        return scheme + _up_to("?#", host + rest)
    # The password has a slash or the like. If the last @ is the query's, more of that may follow.
    return scheme + _up_to("?#&", rest.rpartition("@")[2])


def _up_to(marks: str, text: str) -> str:
    kept = re.split(f"[{marks}]", text, maxsplit=1)[0]
    return kept + ("" if text[len(kept) :][:1] in ("", "#") else "?...")
