"""The `treebank` and `sentences` styles, and the word lists that they share."""
