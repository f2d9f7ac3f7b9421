"""The inside of the Jupyter kernel that runs the documents for `glmreport render`.

It is this Python, with this module loaded as an IPython extension. The extension writes errors and
warnings to a journal, one JSON object a line, so they need not be dug out of the cells' output.
"""

import gc
import importlib
import json
import os
import sys
import traceback
import warnings
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from glmreport.api import shown
from glmreport.environment import PRIVATE_FOLDER
from glmreport.errors import GlmReportError
from glmreport.manuscript import session
from glmreport.manuscript.rendering import inputs

# At the usual 700, a fifth of the time that imports take goes on looking for garbage.
_OBJECTS_PER_COLLECTION = 50_000


def warm_up() -> None:
    private = Path(os.environ[PRIVATE_FOLDER])
    inputs.log_accesses(private)
    for name in (private / "modules").read_text(encoding="utf-8").split():
        importlib.import_module(name)


def begin(document: str, variables: dict[str, str], options: dict[str, Any]) -> None:
    """Start a document as Quarto would in a new kernel, but with the modules already imported."""
    import matplotlib.pyplot as plt
    from matplotlib_inline.backend_inline import set_matplotlib_formats

    shell: Any = get_ipython()
    # A new namespace, not an emptied one: the last document's functions still need theirs.
    shell.init_create_namespaces()
    shell.init_sys_modules()
    shell.init_user_ns()
    shell.history_manager.reset()
    shell.ast_node_interactivity = options.get("ipynb-shell-interactivity") or "last_expr"
    os.chdir(Path(document).parent)
    importlib.invalidate_caches()
    os.environ.update(variables)
    plt.rcParams["figure.figsize"] = options["fig-width"], options["fig-height"]
    plt.rcParams["figure.dpi"], plt.rcParams["savefig.dpi"] = options["fig-dpi"], "figure"
    set_matplotlib_formats(options["fig-format"])
    session.print_plain_numbers(shell)
    session.follow_style(Path(document))
    shown.begin(Path(document), shell.user_ns)


def keep_drawings(folder: str) -> None:
    from glmreport.manuscript.revision import submission

    submission.keep_drawings(Path(folder))


def end() -> None:
    shell: Any = get_ipython()
    shown.end(hidden=shell.user_ns_hidden)
    _write(modules=[name for name in sys.modules if name.startswith("glmreport.")])


def _write(**entry: object) -> None:
    with Path(os.environ[PRIVATE_FOLDER], "journal").open("a", encoding="utf-8") as journal:
        print(json.dumps(entry), file=journal)


def _message(error: BaseException) -> str:
    if isinstance(error, GlmReportError):
        return str(error)
    return f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"


def _line_in_cell(error: BaseException, shell: Any) -> int:
    """Where the running cell failed, from 1. Zero means its last line, whose value was shown."""
    frames = traceback.extract_tb(error.__traceback__)
    in_cells = [frame for frame in frames if shell.compile.format_code_name(frame.filename)]
    if in_cells and in_cells[0].name == "<module>":
        own = [frame for frame in in_cells if frame.filename == in_cells[0].filename]
        return own[-1].lineno or 0
    return (error.lineno or 0) if isinstance(error, SyntaxError) else 0


def _cache_only_installed_modules() -> None:
    """The author's own modules leave no __pycache__ in the project."""
    installed = inputs.installed_folders()
    write = SourceFileLoader.set_data

    def set_data(loader: Any, path: str, *arguments: Any, **keywords: Any) -> None:
        if any(map(Path(path).is_relative_to, installed)):
            write(loader, path, *arguments, **keywords)

    SourceFileLoader.set_data = set_data  # type: ignore[assignment, method-assign]


def load_ipython_extension(shell: Any) -> None:
    _cache_only_installed_modules()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    evaluate = shell.user_expressions

    def record_error(_: object = None) -> None:
        # IPython leaves here every error that it shows, even one raised while displaying a value.
        if error := vars(sys).pop("last_value", None):
            _write(error=_message(error), line=_line_in_cell(error, shell))

    def evaluate_inline(expressions: dict[str, str]) -> dict[str, Any]:
        results = evaluate(expressions)
        for key, expression in expressions.items():
            if results[key]["status"] == "ok":
                shown.add_named_in(expression)
        record_error()
        return results

    def record_warning(message: Warning | str, category: type[Warning], *_: Any) -> None:
        if not issubclass(category, DeprecationWarning | FutureWarning):
            _write(warning=str(message))
        # Without its file, whose path a cell with `warning: true` would print.
        print(f"{category.__name__}: {message}", file=sys.stderr)

    shell.events.register("post_run_cell", record_error)
    shell.user_expressions = evaluate_inline
    warnings.showwarning = record_warning  # type: ignore[assignment]
