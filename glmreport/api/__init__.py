"""The public functions. Each computes a result, and then shows it."""
