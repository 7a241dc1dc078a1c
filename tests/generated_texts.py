"""Seeded texts with the look of real ones, for tests that need nothing from outside."""

import functools
import random
from itertools import accumulate, product

WORDS_A_SCRIPT = 1500
# The syllables, what stands between words, and the comma and the full stop.
SCRIPTS = {
    "latin": (["bcdfghklmnprstvw", "aeiouaeioé", ["", "", "n", "s", "r"]], " ", ", ", ". "),
    "cyrillic": (["бвгдклмнпрст", "аеиоуыя"], " ", ", ", ". "),
    "hindi": (["कगचजतदनपबमरलसह", "ािीुेों"], " ", ", ", "। "),
    "thai": (["กขคงจดตนบปมรลวส", ["า", "ิ", "ี่", "ู้", "ั"]], "", " ", " "),
    "chinese": ([map(chr, range(0x4E00, 0x5000))], "", "，", "。"),
    "japanese": (["あいうかきくさしすたちつなのはまカタナ茶水山川"], "", "、", "。"),
}


@functools.cache
def _words(script):
    rng = random.Random(script)
    syllables = ["".join(parts) for parts in product(*SCRIPTS[script][0])]
    words = ["".join(rng.choices(syllables, k=rng.randint(1, 3))) for _ in range(WORDS_A_SCRIPT)]
    return words, list(accumulate(1 / rank for rank in range(1, WORDS_A_SCRIPT + 1)))


def prose(script, sentences, seed=0):
    """Paragraphs whose words follow Zipf's law."""
    rng = random.Random(seed)
    _, space, comma, stop = SCRIPTS[script]
    words, weights = _words(script)

    def sentence():
        clauses = (
            space.join(rng.choices(words, cum_weights=weights, k=rng.randint(2, 8)))
            for _ in range(rng.randint(1, 3))
        )
        year = f"{space}{rng.randrange(2100)}" * (rng.random() < 0.1)
        end = stop if rng.random() < 0.8 else stop.rstrip() + "\n\n"
        return comma.join(clauses).capitalize() + year + end

    return "".join(sentence() for _ in range(sentences)).rstrip()


@functools.cache
def documents(count, sentences=12):
    """Half in Latin letters, and the rest in each script by turns."""
    scripts = [script for other in SCRIPTS for script in ("latin", other)]
    return [prose(scripts[seed % len(scripts)], sentences, seed) for seed in range(count)]
