"""Finding and running Quarto."""

import os
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from glmreport.errors import RenderError

_PACKAGE = Path(__file__).resolve().parents[1]
_CHECKOUT = _PACKAGE.parent

# The wheel carries templates/ inside the package; a checkout has it beside the package.
TEMPLATES = (_PACKAGE if (_PACKAGE / "templates").is_dir() else _CHECKOUT) / "templates"
EXTENSION = Path("_extensions/glmreport")

# What activating conda-forge's build would set, relative to its environment.
_CONDA_TOOLS = {
    "QUARTO_DENO": "bin/deno",
    "QUARTO_DENO_DOM": "lib/deno_dom.so",
    "QUARTO_PANDOC": "bin/pandoc",
    "QUARTO_ESBUILD": "bin/esbuild",
    "QUARTO_TYPST": "bin/typst",
    "QUARTO_DART_SASS": "bin/sass",
    "QUARTO_SHARE_PATH": "share/quarto",
}


@dataclass(frozen=True)
class Quarto:
    """A Quarto program and the environment variables that it needs."""

    program: str
    variables: dict[str, str]

    def run(self, *arguments: str | Path, cwd: Path) -> subprocess.CompletedProcess[str]:
        """Run a command with this Python as its kernel. Its whole log is in `stdout`."""
        # As if this environment were activated, so a project's own scripts find its commands.
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
        python = {"PATH": path, "QUARTO_PYTHON": sys.executable}
        return subprocess.run(
            [self.program, *arguments],
            cwd=cwd,
            env={**os.environ, **self.variables, **python, "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
        )


def find_quarto() -> Quarto:
    """Quarto from PATH, else the checkout's conda environment, else the quarto-cli package."""
    if program := shutil.which("quarto"):
        return Quarto(program, {})
    conda = _CHECKOUT / ".quarto-env"
    if program := shutil.which("quarto", path=conda / "bin"):
        return Quarto(program, {name: str(conda / path) for name, path in _CONDA_TOOLS.items()})
    if program := shutil.which("quarto", path=sysconfig.get_path("scripts")):
        return Quarto(program, {})
    raise RenderError(
        "Quarto is not installed, or is not on your PATH. Install it from "
        "https://quarto.org/docs/get-started/ or with `pip install quarto-cli`, then try again."
    )
