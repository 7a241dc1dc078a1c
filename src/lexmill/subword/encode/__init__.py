"""Runs the stages and the model over texts, around a cache of words."""
