"""Keeps the tokenizers that 0.1.0 stored, or whose checksum it stored, as they were."""

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

from lexmill.core.errors import InputError
from lexmill.subword.formats.tokenizer_json import with_patterns
from lexmill.subword.patterns.dialects import from_oniguruma
from lexmill.subword.patterns.legacy import MARK, from_legacy
from lexmill.subword.patterns.syntax import parts_of
from lexmill.subword.pretokenize.added_tokens import is_role_token

# The published uses of the flag i, which both readings take alike.
_CONTRACTIONS = "(?i:'s|'t|'re|'ve|'m|'ll|'d)", "(?i:[sdmt]|ll|ve|re)"
_FUZZY = r"(?<![pPx])\{[\d<=+, ]*[deis]"
_CONTROLS = {r"\n": "\n", r"\r": "\r", r"\t": "\t"}


def migrated(spec: dict[str, Any]) -> dict[str, Any]:
    """A tokenizer.json that gives the ids that this one gave in 0.1.0."""
    spec = with_patterns(spec, lambda pattern: MARK * (not _reads_alike(pattern)) + pattern)
    # A token such as <|user|> needed no permission unless it was marked as special.
    added = spec.get("added_tokens") or []
    if any(is_role_token(token["content"]) and not token.get("special") for token in added):
        return {**spec, "model": {**spec["model"], "plain_role_tokens": True}}
    return spec


def first_spellings(spec: dict[str, Any]) -> Iterator[dict[str, Any]]:
    r"""The tokenizer as 0.1.0 may have held it, which did not respell `[\W]`, `\xE9` or `\pL`."""

    def undone(pattern: str, case: Callable[[str], str], name: str) -> str:
        pattern = "".join(
            part[0] + part[1:].replace(r"[^\w\x{200C}\x{200D}]", r"\W") if kind == "set" else part
            for kind, part in parts_of(pattern, legacy=True)
        )
        pattern = re.sub(r"\\x\{([89A-F][0-9A-F])\}", lambda x: rf"\x{case(x[1])}", pattern)
        return re.sub(r"(\\[pP])\{([A-Z])\}", name, pattern)

    seen = [spec]
    for name in (r"\g<0>", r"\1\2"):
        for case in (str.lower, str.upper):
            other = with_patterns(spec, functools.partial(undone, case=case, name=name))
            if other not in seen:
                seen.append(other)
                yield other


def _reads_alike(pattern: str) -> bool:
    """If in doubt it does not, which costs only that `tokenizers` cannot open the tokenizer."""
    for contractions in _CONTRACTIONS:
        pattern = pattern.replace(contractions, "(?:')")
    try:
        first, now = from_legacy(pattern), from_oniguruma(pattern)
    except InputError:
        return False
    return first == now or (_bare(first) == _bare(now) and not re.search(_FUZZY, pattern))


def _bare(pattern: str) -> str:
    """Without the escapes and spellings that make no difference between the two readings."""
    pattern = re.sub(r"(?<=\\[pP]\{)(?:sc=)?(\w+)", lambda name: name[1].lower(), pattern)
    return re.sub(r"\\(?:([^\w\\\[\]^-])|.)", lambda x: x[1] or _CONTROLS.get(x[0], x[0]), pattern)
