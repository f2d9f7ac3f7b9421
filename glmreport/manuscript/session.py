"""What a Quarto kernel needs so that its documents print numbers plainly, and agree."""

import os
import random
import secrets
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython

from glmreport.api import style
from glmreport.manuscript.journal_style import style_of, style_under_quarto
from glmreport.styles.style import Style

_SEED = 20_220_101


def prepare() -> None:
    """Set up a kernel that Quarto itself started, and that may be kept for later documents."""
    if (shell := get_ipython()) is None:
        return

    def between_documents(result: Any) -> None:
        if not result.info.store_history and "%reset" in result.info.raw_cell:  # Quarto's own cell
            restart_randomness()
            follow_style(document, style_under_quarto)

    document = Path(
        os.environ["QUARTO_DOCUMENT_PATH"], os.environ["QUARTO_DOCUMENT_FILE"]
    ).resolve()
    follow_style(document, style_under_quarto)
    print_plain_numbers(shell)
    shell.events.register("post_run_cell", between_documents)
    # NumPy's generator is in this state until it is seeded or used. The author's seed must stand.
    _, key, position, *_ = np.random.get_state()
    if (key[0], position) == (2**31, 623):
        np.random.seed(_SEED)
    _restart_entropy()


def follow_style(document: Path, read: Callable[[Path], Style] = style_of) -> None:
    """Show every result in the style that a document's options now name."""
    style.follow(cache(partial(read, document)))


def restart_randomness() -> None:
    """Quarto runs the code anew for each format and for the supplement: make them draw alike."""
    np.random.seed(_SEED)
    _restart_entropy()


def _restart_entropy() -> None:
    """Replace the source from which `default_rng()` takes a seed when it is given none."""
    streams: dict[str, random.Random] = {}
    process = os.getpid()

    def bits(count: int) -> int:
        if os.getpid() != process:  # forked workers must not all draw the same numbers
            return secrets.randbits(count)
        # A stream for each module, since a library's import may or may not come within a run.
        module = sys._getframe(1).f_globals.get("__name__", "")
        return streams.setdefault(module, random.Random(module)).getrandbits(count)

    vars(np.random.bit_generator)["randbits"] = bits


def print_plain_numbers(shell: Any) -> None:
    """Show 29.88 where NumPy would show np.float64(29.88)."""

    def plainly(value: np.generic, printer: Any, _: bool) -> None:
        if isinstance(value, np.str_ | np.bytes_ | np.float64):
            printer.pretty(value.item())  # so that Quarto escapes text, and %precision holds
        else:
            printer.text(str(value))

    for kind in set(np.sctypeDict.values()):
        shell.display_formatter.formatters["text/plain"].for_type(kind, plainly)
