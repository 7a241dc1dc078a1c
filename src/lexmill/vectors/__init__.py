"""Documents to n-gram counts and sparse matrices."""

from lexmill.vectors.vectorizer import Vectorizer

__all__ = ["Vectorizer"]
