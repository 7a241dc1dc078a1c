"""Documents from files, folders, links and standard input."""
