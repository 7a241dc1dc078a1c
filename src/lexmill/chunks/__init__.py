"""Pieces of a text that each fit a budget of tokens."""

from lexmill.chunks.chunking import Chunk, chunk

__all__ = ["Chunk", "chunk"]
