"""Splitters: prose into words, marks or characters."""

from lexmill.splitters.splitter import Splitter
from lexmill.splitters.styles import STYLES

__all__ = ["STYLES", "Splitter"]
