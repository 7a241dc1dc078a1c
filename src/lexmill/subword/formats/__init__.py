"""A tokenizer's files. `loading` reads each format as a tokenizer.json, and `saving` writes one."""
