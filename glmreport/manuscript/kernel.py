"""The Jupyter kernel that runs a document for `glmreport render`.

It is this Python, with this module loaded as an IPython extension. The extension writes errors and
warnings to a journal, one JSON object a line, so they need not be dug out of Quarto's log.
"""

import atexit
import json
import os
import sys
import time
import traceback
import warnings
from collections import Counter
from importlib import import_module
from pathlib import Path
from typing import Any

from glmreport.errors import GlmReportError

_HOME, _AFTER = "GLMREPORT_KERNEL", "GLMREPORT_KERNEL_AFTER"


def register(folder: Path, after: Path | None) -> dict[str, str]:
    """Describe a kernel in `folder`, and return the variables that make Quarto choose it.

    It runs no cell until the kernel registered in `after` has finished. A supplement reruns its
    manuscript's code, and the two must not meet in a file that the code writes.
    """
    launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    specification = {
        "argv": [*launch, f"--IPKernelApp.extra_extensions={__name__}"],
        "display_name": "Python 3",
        "language": "python",
    }
    home = folder / "kernels" / "python3"
    home.mkdir(parents=True)
    (home / "kernel.json").write_text(json.dumps(specification))
    (folder / "journal").touch()
    search = os.pathsep.join(filter(None, [str(folder), os.environ.get("JUPYTER_PATH")]))
    return {"JUPYTER_PATH": search, _HOME: str(folder), _AFTER: str(after or "")}


def finish(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "finished").touch()


def read_journal(folder: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (folder / "journal").read_text().splitlines()]


def _write(**entry: object) -> None:
    with Path(os.environ[_HOME], "journal").open("a") as journal:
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


def _wait_for_turn(_: object) -> None:
    if after := os.environ[_AFTER]:
        import_module("glmreport.manuscript.supplement")  # the slow imports need not wait
        while not Path(after, "finished").exists():
            time.sleep(0.02)


def load_ipython_extension(shell: Any) -> None:
    runs: Counter[str] = Counter()
    evaluate, show_warning = shell.user_expressions, warnings.showwarning

    def take_error() -> BaseException | None:
        # IPython leaves here every error that it shows, even one raised while displaying a value.
        return vars(sys).pop("last_value", None)

    def after_cell(result: Any) -> None:
        code = result.info.raw_cell.strip()
        if error := take_error():
            line = _line_in_cell(error, shell)
            _write(error=_message(error), code=code, repeat=runs[code], line=line)
        runs[code] += 1

    def evaluate_inline(expressions: dict[str, str]) -> dict[str, Any]:
        results: dict[str, Any] = {}
        for key, expression in expressions.items():
            results |= evaluate({key: expression})
            if error := take_error():
                _write(error=_message(error), expression=expression)
                break
        return results

    def record_warning(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if not issubclass(category, DeprecationWarning | FutureWarning):
            _write(warning=str(message))
        show_warning(message, category, *place)

    atexit.register(finish, Path(os.environ[_HOME]))
    shell.events.register("pre_run_cell", _wait_for_turn)
    shell.events.register("post_run_cell", after_cell)
    shell.user_expressions = evaluate_inline
    warnings.showwarning = record_warning  # type: ignore[assignment]
