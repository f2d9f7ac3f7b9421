"""Frozen numbers with all that is needed to name them. They hold no model and no data."""
