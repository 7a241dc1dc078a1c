"""Shows people their tokens: a summary, drawn for a terminal or as a page."""

from lexmill.inspection.page import draw_page
from lexmill.inspection.summary import summarize
from lexmill.inspection.terminal import TerminalView

__all__ = ["TerminalView", "draw_page", "summarize"]
