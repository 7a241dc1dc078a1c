"""Links, as they may be shown."""

import re

__all__ = ["is_link", "without_secrets"]

_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.I)
# Up to the host. After a colon that no port follows, a password may hold any character.
_USER = re.compile(
    r"(?<=:/)(/?+)(?:[^/?#:]*:(?!\d*(?:[/?#]|\Z)).*@|[^/?#]*@)|\A[^/:]*:[^/]*@", re.DOTALL
)
_QUERY = re.compile(r"(?:(\?)|#).*", re.DOTALL)


def is_link(name: str) -> bool:
    """Of any scheme, such as `https` or `s3`."""
    return _SCHEME.match(name) is not None


def without_secrets(name: str) -> str:
    """A link, or a try at one, less its password and its query. Any other name stays as it is.

    >>> without_secrets("s3://me:hush@bucket/a.txt?signature=hush")
    's3://bucket/a.txt?...'
    """
    shown = _USER.sub(r"\1", name, count=1)
    if ":/" in name or re.search(r"\?[\w-]+=", name):
        shown = _QUERY.sub(lambda found: "?..." if found[1] else "", shown)
    return shown
