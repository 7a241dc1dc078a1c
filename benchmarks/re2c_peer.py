"""The rules of lexing.py as C from re2c, which must be installed, as must a C compiler."""

import ctypes
import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.corpora import byte_size
from benchmarks.race import Entrant, Figure, Race, on_texts

WORK = "`scan`, against C"
TARGET = 2
# Like `scan`, it writes each token's kind, start and end. The kinds are the places in RULES.
# A NUL ends the text, which is quicker than checking bounds.
SOURCE = r"""
#include <stdint.h>
#define TOKEN(kind) \
    kinds[count] = kind; starts[count] = start - text; ends[count++] = YYCURSOR - text; continue;

int64_t scan(const uint8_t *text, uint32_t *kinds, int64_t *starts, int64_t *ends) {
    const uint8_t *YYCURSOR = text, *YYMARKER;
    for (int64_t count = 0;;) {
        const uint8_t *start = YYCURSOR;
        /*!re2c
        re2c:define:YYCTYPE = uint8_t;
        re2c:yyfill:enable = 0;

        escape = [\\] [^\x00];
        double = ["]{3} (["]{0,2} ([^"\\\x00] | escape))* ["]{3}
            | ["] ([^"\\\n\x00] | escape)* ["];
        single = [']{3} ([']{0,2} ([^'\\\x00] | escape))* [']{3}
            | ['] ([^'\\\n\x00] | escape)* ['];
        keyword = "def" | "class" | "return" | "if" | "elif" | "else" | "for" | "while" | "import"
            | "from" | "in" | "not" | "and" | "or" | "is" | "None";
        decimal = [0-9] [0-9_]* ("." [0-9]*)? ([eE] [-+]? [0-9]+)? [jJ]?;

        "#" [^\n\x00]* { TOKEN(0) }
        [rRbBuUfF]{0,2} (double | single) { TOKEN(1) }
        keyword { TOKEN(2) }
        [a-zA-Z_] [a-zA-Z0-9_]* { TOKEN(3) }
        "0" [xX] [0-9a-fA-F_]+ | decimal { TOKEN(4) }
        ("**" | "//" | "<<" | ">>" | [-+/%*&|^=<>!:@]) "="? | "->" | [~.,;] { TOKEN(5) }
        [()[\]{}] { TOKEN(6) }
        "\n" { TOKEN(7) }
        [ \t\r\f]+ | "\\\n" { continue; }
        [\xc0-\xff] [\x80-\xbf]* { TOKEN(9) }
        * { TOKEN(9) }
        [\x00] { return count; }
        */
    }
}
"""


@functools.cache
def compiled():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scan.re").write_text(SOURCE)
        subprocess.run(["re2c", "--bit-vectors", "scan.re", "-o", "scan.c"], cwd=folder, check=True)
        build = ["cc", "-O3", "-shared", "-fPIC", "scan.c", "-o", "scan.so"]
        subprocess.run(build, cwd=folder, check=True)
        scan = ctypes.CDLL(str(Path(folder, "scan.so"))).scan
    scan.argtypes = [ctypes.c_char_p, *[ctypes.c_void_p] * 3]
    scan.restype = ctypes.c_int64
    return scan


def row(lexer, name, texts):
    """The peer gets UTF-8 and arrays to write over, neither of which is timed."""
    if not shutil.which("re2c"):
        return Figure(WORK, name, lambda: ("", "re2c is not installed", None), f"{TARGET}x")
    texts = [text for text in texts if "\0" not in text]

    def prepare():
        scan, encoded = compiled(), [text.encode() for text in texts]
        arrays = [np.ones(max(map(len, encoded)), kind) for kind in ("u4", "i8", "i8")]
        addresses = [array.ctypes.data for array in arrays]
        # The default keeps the arrays alive.
        return lambda arrays=arrays: [scan(data, *addresses) for data in encoded]

    ours = on_texts("lexmill", texts, lambda texts: [len(lexer.scan(text)) for text in texts], list)
    return Race(WORK, name, ours, [Entrant("re2c", prepare, list)], TARGET, byte_size(texts))
