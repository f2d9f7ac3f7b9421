"""What the package needs to know about where it is running."""

import os

#: The environment variable that names the private folder, in the kernel of `glmreport render`.
PRIVATE_FOLDER = "GLMREPORT_PRIVATE_FOLDER"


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
