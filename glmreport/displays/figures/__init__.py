"""Figures of estimates. They compute no statistics."""
