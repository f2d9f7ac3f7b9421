"""Data files, their labels, and the codes in them that are no answers."""
