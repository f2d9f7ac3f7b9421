"""How a supplement shares the analysis that is written, once, in the manuscript."""

import os
from contextlib import chdir, nullcontext, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import matplotlib.pyplot as plt
from IPython.core.getipython import get_ipython
from IPython.core.inputtransformer2 import TransformerManager
from IPython.display import display
from IPython.utils.capture import capture_output

from glmreport.api import shown
from glmreport.environment import PRIVATE_FOLDER, in_quarto
from glmreport.errors import unknown
from glmreport.manuscript import session
from glmreport.manuscript.cells import Cell, Line, Prose, read_body
from glmreport.manuscript.settings import execute_options


class Variables(SimpleNamespace):
    """The variables that a document's code made, as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise unknown("variable in the manuscript named", name, vars(self))


def rerun(document: str | Path) -> Variables:
    r"""The variables that a Quarto document's code makes, with nothing shown.

    `glmreport render` has run the manuscript already, and this gives the variables of that very
    run. Elsewhere it runs the code.

    Parameters
    ----------
    document
        The .qmd file. Its cells run in its own folder.

    Examples
    --------
    >>> document = getfixture("tmp_path") / "manuscript.qmd"
    >>> _ = document.write_text("```{python}\nn = 6 * 7\n```\n")
    >>> rerun(document).n
    42
    """
    path = Path(document).resolve()
    rendering = PRIVATE_FOLDER in os.environ
    if not (rendering and path in shown.finished):
        if in_quarto() and not rendering:
            session.restart_randomness()
        _run(path)
    return Variables(**shown.finished[path].variables)


def _run(document: Path) -> None:
    body = read_body(document, execute_options(document))
    given = {"__name__": "__main__", "display": display, "get_ipython": get_ipython}
    variables: dict[str, Any] = dict(given)
    open_before = set(plt.get_fignums())
    shown.begin(document, variables)
    try:
        with chdir(document.parent), capture_output(stderr=False):
            for part in body:
                _run_part(part, variables)
    finally:
        shown.end(hidden=given)
        # A notebook shows any figure that is still open when its cell ends.
        for number in set(plt.get_fignums()) - open_before:
            plt.close(number)


def _run_part(part: Cell | Prose, variables: dict[str, Any]) -> None:
    def run(code: str, first: Line) -> None:
        # The blank lines make a traceback give the line's true place in the document.
        source = "\n" * (first.number - 1) + TransformerManager().transform_cell(code)
        exec(compile(source, first.file, "exec"), variables)

    if isinstance(part, Prose):
        for line, expression in part.expressions:
            run(expression, line)
            shown.add_named_in(expression)
    elif part.lines and part.runs:
        with suppress(Exception) if part.may_fail else nullcontext():
            run(part.code, part.lines[0])
