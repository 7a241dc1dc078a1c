"""Splitters: prose into words, marks or characters."""

from lexmill.splitters.catalog import STYLES
from lexmill.splitters.splitter import Splitter

__all__ = ["STYLES", "Splitter"]
