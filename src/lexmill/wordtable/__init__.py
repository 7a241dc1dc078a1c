"""The hash table of words, and the lists, counters and sorting that are built on it."""
