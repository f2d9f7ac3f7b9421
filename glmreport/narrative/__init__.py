"""Decide what is true of a result and worth saying, and then word it."""
