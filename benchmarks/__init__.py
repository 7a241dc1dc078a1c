"""Races each feature against its fastest peers. `python -m benchmarks --help` shows how."""

# Each is a module here with a TITLE and a function `rows(corpora)` that yields races or figures.
SECTIONS = [
    "lexing",
    "splitting",
    "english",
    "vectors",
    "subwords",
    "training",
    "reading",
    "commands",
    "inspecting",
    "shards",
    "scaling",
]
