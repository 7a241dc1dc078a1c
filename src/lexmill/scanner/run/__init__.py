"""From text to spans, with the tables that `compile` made."""
