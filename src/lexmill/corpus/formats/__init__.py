"""A module for each format, which `detect.py` picks. `text.py` is the shortest.

`parts(context)` yields `(texts, rows)`, some megabytes at a time: a list of str, and the line on
which each starts. It reads `context.blocks()`, which end at lines and not at records, and reports a
bad record with `context.broken()`. If a file can be read from the middle,
`extents(context, start, size)` yields ranges that workers read apart.
"""
