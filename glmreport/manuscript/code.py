"""How a supplement shares the analysis that is written, once, in the manuscript."""

from contextlib import chdir, nullcontext, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import matplotlib.pyplot as plt
from IPython.core.getipython import get_ipython
from IPython.core.inputtransformer2 import TransformerManager
from IPython.display import display
from IPython.utils.capture import capture_output

from glmreport.errors import unknown
from glmreport.manuscript.cells import read_cells


class Variables(SimpleNamespace):
    """The variables that a document's code made, as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise unknown("variable in the manuscript named", name, vars(self))


def rerun(document: str | Path) -> Variables:
    r"""Run the Python cells of a Quarto document, showing nothing, and return their variables.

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
    cells = read_cells(path)
    given = {"__name__": "__main__", "display": display, "get_ipython": get_ipython}
    variables: dict[str, Any] = dict(given)
    with chdir(path.parent), capture_output(stderr=False):
        open_before = set(plt.get_fignums())
        for cell in cells:
            # The blank lines make a traceback give the line's true place in the document.
            first = cell.lines[0]
            source = "\n" * (first.number - 1) + TransformerManager().transform_cell(cell.code)
            with suppress(Exception) if cell.may_fail else nullcontext():
                exec(compile(source, first.file, "exec"), variables)
        # A notebook shows any figure that is still open when its cell ends.
        for number in set(plt.get_fignums()) - open_before:
            plt.close(number)
    made = (name for name in variables if name not in given and not name.startswith("_"))
    return Variables(**{name: variables[name] for name in made})
