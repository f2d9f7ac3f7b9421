"""Running documents in one kernel, each into a notebook that Quarto sets without running it."""

import ast
import json
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode, from_dict, v4

from glmreport.environment import PRIVATE_FOLDER
from glmreport.errors import RenderError
from glmreport.manuscript.cells import (
    INLINE,
    Cell,
    Line,
    Prose,
    joined,
    parse_yaml,
    project_root,
    read_body,
    read_header,
)
from glmreport.manuscript.quarto import activated_path
from glmreport.manuscript.rendering.problems import code_failure
from glmreport.manuscript.settings import execute_options, project_variables, with_option

_EXTENSION = "glmreport.manuscript.rendering.kernel_extension"
_SLOWEST_START = 300  # seconds, for a busy machine
_R_CELL = re.compile(r"\s*```+\s*\{r[ ,}]")
_SPECIFICATION = {"name": "python3", "display_name": "Python 3", "language": "python"}


@dataclass
class Kernel:
    """This Python, started in `folder` on first use. It ends if this process is killed."""

    private: Path
    folder: Path
    drawings: Path | None = None  # where to keep each figure's forms for submission

    def __enter__(self) -> "Kernel":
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
        return self

    def __exit__(self, *_: object) -> None:
        if self.client.kc:
            self.client.kc.stop_channels()
        if self._manager.has_kernel:
            run_sync(self._manager.shutdown_kernel)()  # which closes files that the code left open

    def _start(self) -> None:
        variables = os.environ | project_variables(project_root(self.folder))
        variables |= {
            PRIVATE_FOLDER: str(self.private),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "PATH": activated_path(),
        }
        quiet = subprocess.DEVNULL
        self.client.start_new_kernel(cwd=self.folder, env=variables, stdout=quiet, stderr=quiet)
        self.client.start_new_kernel_client()
        if self.drawings:
            self._call("keep_drawings", str(self.drawings))

    def run(self, document: Path, target: str) -> NotebookNode | None:
        """The document as a notebook with its outputs and inline values, unless it has no code."""
        options = execute_options(document, target)
        body = [part for part in read_body(document, options) if part.lines]
        if not any(isinstance(part, Cell) or part.expressions for part in body):
            return None
        for line in (line for part in body if isinstance(part, Prose) for line in part.lines):
            if _R_CELL.match(line.text):
                message = "R and Python cells in one document need `quarto render`."
                raise code_failure(line, line.text, message)
        if not self._manager.has_kernel:
            self._start()
        cells = [_new_cell(part) for part in body]
        self.client.nb = notebook = v4.new_notebook(
            cells=[*cells], metadata={"kernelspec": _SPECIFICATION}
        )
        self.client.reset_execution_trackers()
        self._call("begin", str(document), self._variables(document, notebook, options), options)
        for index, part in enumerate(body):
            if isinstance(part, Prose):
                values = [self._evaluate(line, code) for line, code in part.expressions]
                cells[index].metadata["user_expressions"] = from_dict(values)
            elif part.runs:
                self._execute(part, index, project_root(document.parent))
        header = self._with_abstract(read_header(document))
        self._call("end")
        self.client.set_widgets_metadata()
        if header:
            notebook.cells.insert(0, v4.new_raw_cell(f"---\n{header}\n---"))
        for number, cell in enumerate(notebook.cells, 1):
            cell.id = f"cell-{number}"  # HTML prints it, and it would differ in each render
        return notebook

    @property
    def warnings(self) -> list[str]:
        return [entry["warning"] for entry in self._journal() if "warning" in entry]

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

    def _with_abstract(self, header: list[Line]) -> str:
        """The header with the values of its abstract's inline expressions, which Quarto skips."""

        def value(found: re.Match[str]) -> str:
            line = next((line for line in header if found[0] in line.text), header[0])
            data = self._evaluate(line, found[1].strip())["result"]["data"]
            text = data["text/plain"]
            text = ast.literal_eval(text) if re.fullmatch(r"(['\"]).*\1", text) else text
            return data.get("text/markdown") or re.sub(r"[][\\`*_<>$~^@#]", r"\\\g<0>", text)

        abstract, count = INLINE.subn(value, str(parse_yaml(header).get("abstract")))
        # Without a final newline, Pandoc would run its paragraphs together.
        abstract = abstract.rstrip() + "\n"
        return with_option(joined(header), "abstract", abstract) if count else joined(header)

    def _call(self, function: str, *arguments: object) -> None:
        code = f"__import__('importlib').import_module({_EXTENSION!r}).{function}(*{arguments!r})"
        if (reply := self._request(code, silent=True))["status"] != "ok":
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


def _new_cell(part: Cell | Prose) -> NotebookNode:
    if isinstance(part, Prose):
        return v4.new_markdown_cell(part.text.strip("\n"))
    options = [line.text.removeprefix(part.indent) for line in part.option_lines]
    metadata = {"md-indent": part.indent} if part.indent else {}
    return v4.new_code_cell("\n".join([*options, part.code]), metadata=metadata)
