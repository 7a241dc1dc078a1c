"""Splitters: prose into words, marks or characters."""

from lexmill.splitters.catalog import STYLES
from lexmill.splitters.splitter import Splitter, scanner_of

__all__ = ["STYLES", "Splitter", "scanner_of"]
