"""Whether the tests run as `make sanitize` runs them, with an allocator that is not glibc's."""

import os

SANITIZED = "libasan" in os.environ.get("LD_PRELOAD", "")
