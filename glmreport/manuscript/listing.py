"""A manuscript's code, as its supplement prints it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from glmreport.manuscript.cells import Cell, Prose, read_body
from glmreport.manuscript.masking.code import masked_code
from glmreport.manuscript.masking.identity import masked_identity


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
    r"""The code of a Quarto document's Python cells and inline expressions, for a supplement.

    Parameters
    ----------
    document
        The .qmd file. Cells with `eval: false` are left out. If it has `masked: true`, so are
        comments that name an author, and names elsewhere in the code are replaced.

    Examples
    --------
    >>> document = getfixture("tmp_path") / "manuscript.qmd"
    >>> _ = document.write_text("```{python}\n#| label: setup\nn = 6\n```\nGot `{python} n * 7`.")
    >>> code_listing(document)
    n = 6
    <BLANKLINE>
    # In the text:
    n * 7
    """
    document = Path(document)
    code = "\n\n".join(filter(None, map(_code, read_body(document))))
    # The document that prints the listing may be masked where this one is not.
    running = Path(os.environ.get("QUARTO_DOCUMENT_FILE", document)).stem
    printing = Path(os.environ.get("QUARTO_DOCUMENT_PATH", document.parent), f"{running}.qmd")
    identity = masked_identity(filter(Path.is_file, [document, printing]))
    return Listing(masked_code(code, identity) if identity else code)


def _code(part: Cell | Prose) -> str:
    if isinstance(part, Cell):
        return part.code if part.runs else ""
    expressions = [code for _, code in part.without_comments().expressions]
    return "\n".join(["# In the text:", *expressions]) if expressions else ""
