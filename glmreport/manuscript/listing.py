"""A manuscript's code, as its supplement prints it."""

import re
from dataclasses import dataclass
from pathlib import Path

from glmreport.manuscript.cells import read_cells


@dataclass(frozen=True, repr=False)
class Listing:
    """Python code that Quarto and Jupyter show as a code block."""

    code: str

    def __str__(self) -> str:
        return self.code

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", self.code)))
        return f"{fence}{{.python shortcodes=false}}\n{self.code}\n{fence}\n"


def code_listing(document: str | Path) -> Listing:
    r"""The code of a Quarto document's Python cells, to print in a supplement.

    Parameters
    ----------
    document
        The .qmd file. Cells with `eval: false` are left out.

    Examples
    --------
    >>> document = getfixture("tmp_path") / "manuscript.qmd"
    >>> _ = document.write_text("Text.\n\n```{python}\n#| label: setup\nn = 6 * 7\n```\n")
    >>> code_listing(document)
    n = 6 * 7
    """
    return Listing("\n\n".join(cell.code for cell in read_cells(Path(document))))
