"""From rules to tables: syntax, NFA, DFA, and then the machine that finds every token."""
