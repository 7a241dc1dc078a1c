"""Finds the added tokens in a text, and splits the rest into words."""
