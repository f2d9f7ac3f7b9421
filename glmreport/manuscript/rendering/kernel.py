"""Running documents' code in one kernel."""

import json
import logging
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode, v4

from glmreport.environment import PRIVATE_FOLDER
from glmreport.errors import RenderError
from glmreport.manuscript.cells import Cell, Line, Prose, project_root
from glmreport.manuscript.quarto import activated_path
from glmreport.manuscript.rendering.document import Document, Results
from glmreport.manuscript.rendering.problems import code_failure
from glmreport.manuscript.settings import project_variables

_EXTENSION = "glmreport.manuscript.rendering.kernel_extension"
_SLOWEST_START = 300  # seconds, for a busy machine


class Kernel:
    """This Python, started in `folder` on first use. It ends if this process is killed.

    For a `submission`, it keeps each figure's other forms.
    """

    def __init__(self, private: Path, folder: Path, submission: bool) -> None:
        self.private, self.folder = private, folder
        self.drawings = private / "drawings" if submission else None
        self._manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(self.private / "kernel.json"),
        )
        self.client = NotebookClient(
            v4.new_notebook(),
            self._manager,
            allow_errors=True,  # they are read from the journal
            record_timing=False,
            extra_arguments=[f"--IPKernelApp.extra_extensions={_EXTENSION}"],
            startup_timeout=_SLOWEST_START,
        )
        (self.private / "journal").touch()

    def __enter__(self) -> "Kernel":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is KeyboardInterrupt:  # or else the abandoned cell's task prints a traceback
            logging.getLogger("asyncio").disabled = True
        self.close()

    def close(self) -> None:
        if self.client.kc:
            self.client.kc.stop_channels()
        if self._manager.has_kernel:  # given time, it closes the files that the code left open
            run_sync(self._manager.shutdown_kernel)(now=not self.client.kc)

    @property
    def is_alive(self) -> bool:
        return run_sync(self._manager.is_alive)()

    def warm_up(self, modules: list[str]) -> None:
        """Start it without waiting. It imports these modules, and logs the files that it uses."""
        (self.private / "modules").write_text("\n".join(modules), encoding="utf-8")
        self.client.extra_arguments.append(f"--IPKernelApp.code_to_run={_calling('warm_up')}")
        self._launch()

    @property
    def modules(self) -> list[str]:
        """Those of this package that the code has needed."""
        return [name for entry in self._journal() for name in entry.get("modules", ())]

    def _launch(self) -> None:
        variables = os.environ | project_variables(project_root(self.folder))
        variables |= {
            PRIVATE_FOLDER: str(self.private),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "PATH": activated_path(),
        }
        quiet = subprocess.DEVNULL
        self.client.start_new_kernel(cwd=self.folder, env=variables, stdout=quiet, stderr=quiet)

    def run(self, document: Document) -> Results:
        """Run its cells and inline expressions in order, and then those of its abstract."""
        if not document.has_code:
            return Results(drawings=self.drawings)
        if not self._manager.has_kernel:
            self._launch()
        if not self.client.kc:
            self.client.start_new_kernel_client()
            if self.drawings:
                self._call("keep_drawings", str(self.drawings))
        file, options, before = document.file, document.options, self._estimates()
        self.client.nb = code = document.code()
        self.client.reset_execution_trackers()
        self._call("begin", str(file), self._variables(file, code, options), options)
        values, indices = [], iter(range(len(code.cells)))
        for part in document.body:
            if isinstance(part, Prose):
                values += [self._evaluate(*each) for each in part.expressions]
            else:
                self._execute(part, next(indices), project_root(file.parent))
        values += [self._evaluate(*each) for each in document.abstract_expressions]
        self._call("end")
        self.client.set_widgets_metadata()
        new = (file for file, time in self._estimates().items() if before.get(file) != time)
        warnings = [entry["warning"] for entry in self._journal() if "warning" in entry]
        return Results(code, values, {f.name: f.read_bytes() for f in new}, warnings, self.drawings)

    def _estimates(self) -> dict[Path, int]:
        """The CSV files that `supplement`, or the author's code, has written to estimates/."""
        found = (file for up in (self.folder, self.private) for file in up.glob("estimates/*.csv"))
        return {file: file.stat().st_mtime_ns for file in found}

    def _variables(
        self, document: Path, notebook: NotebookNode, options: dict[str, Any]
    ) -> dict[str, str]:
        """What Quarto tells a kernel. Tables and figures read their cells' options from these."""
        source = self.private / f"{document.stem}.ipynb"
        information = source.with_suffix(".execute.json")
        source.write_text(json.dumps(notebook), encoding="utf-8")
        information.write_text(json.dumps({"format": {"execute": options}}), encoding="utf-8")
        return {
            "QUARTO_PROJECT_DIR": str(project_root(document.parent)),
            "QUARTO_PROJECT_ROOT": str(project_root(document.parent)),
            "QUARTO_DOCUMENT_PATH": str(document.parent),
            "QUARTO_DOCUMENT_FILE": str(source),
            "QUARTO_EXECUTE_INFO": str(information),
            **{
                f"QUARTO_FIG_{name.upper()}": str(options[f"fig-{name}"]).replace("retina", "png")
                for name in ("width", "height", "dpi", "format")
            },
        }

    def _execute(self, part: Cell, index: int, root: Path) -> None:
        if not part.runs:
            return
        cell = self.client.nb.cells[index]
        source, cell.source = cell.source, part.code  # a cell magic has to be on the first line
        with self._reporting(part.lines, part.may_fail):
            self.client.execute_cell(cell, index)
        cell.source = source
        for output in cell.outputs:
            if "traceback" in output:  # its frames give the paths of this machine
                output.traceback = []
                output.evalue = output.evalue.replace(f"{root}{os.sep}", "")

    def _evaluate(self, line: Line, expression: str) -> dict[str, Any]:
        with self._reporting([line], code=expression):
            reply = self._request("", user_expressions={"value": expression})
        return {"expression": expression, "result": reply["user_expressions"]["value"]}

    def _call(self, function: str, *arguments: object) -> None:
        if (reply := self._request(_calling(function, *arguments), silent=True))["status"] != "ok":
            raise RenderError(f"Python could not be set up: {reply['ename']}: {reply['evalue']}")

    def _request(self, code: str, **options: Any) -> dict[str, Any]:
        assert self.client.kc
        sent = self.client.kc.execute(code, store_history=False, stop_on_error=False, **options)
        reply: Any = self.client.wait_for_reply(sent)
        return reply["content"]

    @contextmanager
    def _reporting(
        self, lines: Sequence[Line], may_fail: bool = False, code: str = ""
    ) -> Iterator[None]:
        """Turn a failure of the code in these lines into an error that gives its place."""
        before = len(self._journal())
        try:
            yield
        except DeadKernelError:
            message = "Python stopped while it ran this code. It may have run out of memory."
            raise code_failure(lines[0], code or lines[0].text, message) from None
        errors = [entry for entry in self._journal()[before:] if "error" in entry]
        if errors and not may_fail:
            line = lines[min(errors[-1]["line"], len(lines)) - 1]
            raise code_failure(line, code or line.text, errors[-1]["error"])

    def _journal(self) -> list[dict[str, Any]]:
        text = (self.private / "journal").read_text(encoding="utf-8")
        return [json.loads(line) for line in text.splitlines()]


def _calling(function: str, *arguments: object) -> str:
    return f"__import__('importlib').import_module({_EXTENSION!r}).{function}(*{arguments!r})"
