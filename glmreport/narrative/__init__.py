"""Sentences about estimates. Every word of direction or size follows from the unrounded values."""
