import pytest

from lexmill.core.links import without_secrets


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("http://me:pw@host:80/a.txt?user=a@b.c&sig=hush", "http://host:80/a.txt?..."),
        ("https://[::1]:8000/x?email=a@b.c&sig=hush", "https://[::1]:8000/x?..."),
        ("http://me:pw@host/pkg@1.0/a.txt#hush", "http://host/pkg@1.0/a.txt"),
        ("s3://key:9/hush@bucket/x", "s3://bucket/x"),
        ("s3://key:hu@sh/hush@bucket/x", "s3://bucket/x"),
        ("s3://key:hush@bucket/x?user=a@b.c&sig=hush", "s3://b.c?..."),
        ("hf://datasets/a/b@main/x", "hf://datasets/a/b@main/x"),
        ("//me:hush@host/x", "//host/x"),
        ("notes/me@home #1?.txt", "notes/me@home #1?.txt"),
        ("", ""),
    ],
)
def test_without_secrets(name, shown):
    assert without_secrets(name) == shown
