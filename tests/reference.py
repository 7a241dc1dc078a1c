"""The plain loops that the scanner is compared with, and random rules and texts to try them on."""

import regex

LLM_PATTERNS = {
    "gpt2": r"""'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+""",
    "llama3": r"""(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"""
    r"""| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+""",
    "cl100k": r"""'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"""
    r"""| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s""",
    "o200k": r"""[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+"""
    r"""(?i:'s|'t|'re|'ve|'m|'ll|'d)?"""
    r"""|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*"""
    r"""(?i:'s|'t|'re|'ve|'m|'ll|'d)?"""
    r"""|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+""",
}


def reference_spans(patterns, text, match="longest"):
    """(kind, start, end) for every token; unmatched runs are of kind len(patterns)."""
    rules = [regex.compile(pattern) for pattern in patterns]
    gap = len(rules)
    spans = []
    start = 0
    while start < len(text):
        kind, end = gap, start
        for index, rule in enumerate(rules):
            found = rule.match(text, start)
            if found and found.end() > end:
                kind, end = index, found.end()
                if match == "first":
                    break
        end = max(end, start + 1)
        if kind == gap and spans and spans[-1][0] == gap:
            start = spans.pop()[1]
        spans.append((kind, start, end))
        start = end
    return spans


def triples(spans):
    return list(zip(spans.ids.tolist(), spans.starts.tolist(), spans.ends.tolist(), strict=True))


ALPHABETS = [
    "ab",
    "abc \n",
    'abAB1 _"\n\r.',
    "abé É\xa01\n",
    "abkK\u212aſяЯ中\u0301 1\n",
    "ab😀𝐀 é\0\n",
]
_SETS = [*"aaabbbc 1é", ".", r"\n", '"', "[ab]", "[^a]", '[^"]', "[a-k]", "[]a]", r"\x61", r"\."]
_SETS += [r"\w", r"\W", r"\s", r"\S", r"\d", r"\p{L}", r"\P{Ll}", r"[^\s\d]", "я", "😀", "k"]
_ANCHORS = ["^", "$", r"\b", r"\B", r"\A", r"\Z", "(?m:^)", "(?m:$)", r"(?=a|$)", r"(?<!b|^)"]
_REPEATS = ["*", "+", "+", "?", "{2}", "{1,3}", "{,2}", "{2,}"]
_BEYOND = ["(?=ab)", "(?!b.)", "(?<=a.)", "(?>a|ab)", r"(?P<same>.)(?P=same)", r"\X", "(?:ab)++"]


def random_pattern(rng, depth=3, beyond=False):
    def part():
        return random_pattern(rng, depth - 1, beyond)

    roll = rng.random()
    if depth == 0 or roll < 0.15:
        return rng.choice(_SETS)
    if roll < 0.45:
        return "".join(part() for _ in range(rng.randint(2, 3)))
    if roll < 0.57:
        return f"(?:{part()}|{rng.choice([part(), part(), ''])})"
    if roll < 0.70:
        return rng.choice(_SETS) + rng.choice(_REPEATS) + rng.choice(["", "", "?", "+"])
    if roll < 0.83:
        return f"({part()}){rng.choice(_REPEATS)}{rng.choice(['', '', '?'])}"
    if roll < 0.88:
        return rng.choice(_BEYOND if beyond else _ANCHORS)
    if roll < 0.95:
        return f"(?{rng.choice(['=', '!', '<=', '<!'])}{rng.choice(_SETS)})"
    return f"(?{rng.choice('iisa')}:{part()})"


def random_text(rng, length):
    alphabet = rng.choice(ALPHABETS)
    weights = [rng.random() ** 2 for _ in alphabet]
    return "".join(rng.choices(alphabet, weights, k=length))


class Unchecked:
    """Gives a column as `lexmill.read` does, so that nobody checks its UTF-8."""

    def __init__(self, column):
        self.column = column

    def text_columns(self):
        return [self.column]
