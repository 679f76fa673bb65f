"""The search for a small program on which a strategy does not stop."""
