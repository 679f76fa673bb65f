"""The faithful local control, which keeps the order of answers, cuts, effects and errors."""
