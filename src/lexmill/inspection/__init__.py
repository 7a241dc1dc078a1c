"""Shows people their tokens: as a listing, or as a summary for a terminal or a page."""
