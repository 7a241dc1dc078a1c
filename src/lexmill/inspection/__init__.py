"""Shows people their tokens: a summary, drawn for a terminal, a page or a notebook."""
