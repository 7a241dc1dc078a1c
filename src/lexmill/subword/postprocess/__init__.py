"""What follows the model: special tokens, truncation, padding and offsets."""
