"""A module for each format, with `parts(reading)`, which yields texts and their rows."""
