"""The options of the Quarto cell that is running.

A float's Markdown depends on whether its cell has a label and a caption, but Quarto strips the
`#|` lines before the kernel sees the code. So they are read from the notebook that Quarto runs.
"""

import json
import os
import re
from functools import cache
from glob import escape
from pathlib import Path
from typing import Any

import yaml
from IPython.core.getipython import get_ipython

from glmreport.environment import in_quarto

_OPTION_LINES = re.compile(r"(?:# ?\|.*(?:\n|$))*")


def cell_options() -> dict[str, Any]:
    """The running cell's options, always with `output`; empty if no Quarto cell is running."""
    shell = get_ipython()
    if shell is None or shell.history_manager is None or not in_quarto():
        return {}
    document = Path(os.environ["QUARTO_DOCUMENT_PATH"], os.environ["QUARTO_DOCUMENT_FILE"])
    # Quarto numbers its notebook's name if an earlier one was left behind.
    notebooks = document.parent.glob(f"{escape(document.stem)}.quarto_ipynb*")
    notebook = document if document.suffix == ".ipynb" else None
    notebook = notebook or max(notebooks, key=lambda path: path.stat().st_mtime, default=None)
    if notebook is None:
        return {}
    cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
    sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    history = shell.history_manager.input_hist_raw
    options = options_of(sources, history)
    output = _document_output(Path(os.environ.get("QUARTO_EXECUTE_INFO", "")))
    return {} if options is None else {"output": output} | options


def options_of(sources: list[str], history: list[str]) -> dict[str, Any] | None:
    r"""The options of the cell that ran last, told from cells of the same code by its turn.

    >>> options_of(["#| label: tbl-a\nt", "#| label: tbl-b\nt"], history=["t", "t"])
    {'label': 'tbl-b'}
    """
    ran = [code.strip() for code in history]
    alike = []
    for source in sources:
        source = source.lstrip()
        code = _OPTION_LINES.sub("", source, count=1)
        if code.strip() == ran[-1]:
            lines = re.sub(r"(?m)^# ?\| ?", "", source[: len(source) - len(code)])
            # The base loader reads every value as text, and passes over Quarto's own tags.
            options = yaml.load(lines, yaml.BaseLoader) or {}
            if options.get("eval") != "false":
                alike.append(options)
    return alike[(ran.count(ran[-1]) - 1) % len(alike)] if alike else None


@cache
def _document_output(path: Path) -> Any:
    # A kernel that is kept between renders outlives this file, so it is read only once.
    if not path.is_file():
        return None
    return json.loads(path.read_text(encoding="utf-8"))["format"]["execute"].get("output")
