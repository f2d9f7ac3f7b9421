"""Quantities of interest. Each is a function of a batch of parameter vectors."""
