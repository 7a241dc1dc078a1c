"""A module for each format, which `detect.py` picks. `text.py` is the shortest.

`parts(context)` yields some megabytes of texts at a time, with the row of each. If a file can be
read from the middle, `extents(context, start, size)` yields ranges that workers read apart.
"""
