import signal
import subprocess
import sys

import pytest

# A shell starts a background job with Ctrl-C ignored, which would hang the tests that send it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def lexmill(tmp_path):
    """Runs the command as a user would, in a scratch folder."""

    def run(*arguments, stdin=""):
        command = [sys.executable, "-m", "lexmill", *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, check=False
        )

    return run
