"""Uses the `regex` package within bounds, since a short pattern can cost it any time and memory."""

import functools
import re
import time
from collections.abc import Callable
from typing import TypeAlias

import regex

from lexmill.core.threads import stop_if_abandoned
from lexmill.scanner.errors import RuleError, too_deep

Match: TypeAlias = "regex.Match[str] | None"

# Seconds for one match: before other threads get their turn, and in all.
QUICK = 0.05
PATIENCE = 10

_PARTS = r"\\.|\[(?:\\.|[^\\\]])*+\]?|\{[\d\s]+[,}]|[^\\\[(){+]+|."
_LONGEST_QUOTE = 200


def copies_made(pattern: str) -> int:
    """How many parts `regex` adds by writing out each required round, at some 300 bytes a part."""
    sizes = [0]
    last = added = 0
    for part in re.findall(_PARTS, pattern, re.DOTALL):
        if part == "(":
            sizes.append(0)
            continue
        if part == ")" and len(sizes) > 1:
            last = sizes.pop()
        elif part == "+" or (part[0] == "{" and len(part) > 2):
            digits = re.sub(r"\D", "", part).lstrip("0")[:18]
            copies = 1 if part == "+" else max(int(digits or 0) - part.endswith("}"), 0)
            sizes[-1] -= last
            added += last * copies
            last = min(last * (copies + 1), 1 << 64)
        elif part[0] not in "\\[":
            sizes[-1] += len(part) - 1
            last = last if part.isspace() else 1
        else:
            last = 1
        sizes[-1] += last
    return added


@functools.lru_cache(maxsize=256)
def compiled(pattern: str, label: str) -> "regex.Pattern[str]":
    try:
        result = regex.compile(pattern, cache_pattern=False)
    except RecursionError:
        raise too_deep(label) from None
    except MemoryError:
        raise
    except Exception as error:  # Some slips get past its parser, and fail in any way later.
        shown = repr(pattern[:_LONGEST_QUOTE]) + "…" * (len(pattern) > _LONGEST_QUOTE)
        raise RuleError(
            f"{label} is malformed: {error} in {shown}; "
            "put a backslash before a character that is meant literally"
        ) from None
    if result.flags & regex.REVERSE:
        raise RuleError(f"{label} matches backwards; remove its (?r) flag")
    return result


def matcher(pattern: str, label: str, *, partial: bool = False) -> Callable[[str, int], Match]:
    """`match` at a position, which checks for Ctrl-C on any thread, and gives up in the end."""
    attempt = compiled(pattern, label).match

    def match(text: str, position: int) -> Match:
        stop_if_abandoned()
        try:
            # Naming the arguments would add a fifth to the time.
            return attempt(text, position, None, False, partial, QUICK)
        except (TimeoutError, MemoryError):
            return retry(text, position)

    def retry(text: str, position: int) -> Match:
        seconds = QUICK
        while True:
            stop_if_abandoned()
            seconds *= 2
            start = time.thread_time()
            try:
                return attempt(text, position, concurrent=True, partial=partial, timeout=seconds)
            except MemoryError:
                problem = "runs out of memory"
                remedy = "let it read a character before it calls itself, and repeat fewer groups"
            except TimeoutError:
                # `regex` counts the time of all threads.
                if 2 * (time.thread_time() - start) < PATIENCE:
                    continue
                problem = f"backtracks for more than {PATIENCE} seconds"
                remedy = "let it match a text in only one way"
            raise RuleError(f"{label} {problem} on {text[position : position + 40]!r}; {remedy}")

    return match
