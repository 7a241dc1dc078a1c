"""Runs a job over the partitions of a corpus, on threads or on Dask."""
