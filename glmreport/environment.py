"""What the package needs to know about where it is running."""

import os


def in_quarto() -> bool:
    """Whether Quarto is running this code.

    Examples
    --------
    >>> in_quarto()
    False
    """
    return "QUARTO_DOCUMENT_FILE" in os.environ


def usable_cores() -> int:
    """How many processors this process may run on, which a scheduler or container can limit."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
