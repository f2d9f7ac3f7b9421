"""Finding and running Quarto."""

import os
import re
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

_OLDEST = (1, 9)
_HOW_TO_GET_IT = (
    "Install it from https://quarto.org/docs/get-started/, open a new terminal, and try again."
)
# The programs that conda-forge's build is told of when its environment is activated.
_CONDA_TOOLS = {
    "QUARTO_DENO": "deno",
    "QUARTO_PANDOC": "pandoc",
    "QUARTO_ESBUILD": "esbuild",
    "QUARTO_TYPST": "typst",
    "QUARTO_DART_SASS": "sass",
}


@dataclass(frozen=True)
class Quarto:
    """A Quarto program and the environment variables that it needs."""

    program: str
    variables: dict[str, str]

    def run(self, *arguments: str | Path, cwd: Path) -> subprocess.CompletedProcess[str]:
        """Run a command with this Python as its kernel. Its whole log is in `stdout`."""
        python = {"PATH": activated_path(), "QUARTO_PYTHON": sys.executable}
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


def activated_path() -> str:
    """PATH as if this environment were activated, so that scripts and cells find its commands."""
    return os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])


def find_quarto() -> Quarto:
    """The first Quarto that is new enough: on PATH, in the checkout, or beside this Python."""
    places = [
        None,
        _CHECKOUT / ".quarto-env" / "bin",
        sysconfig.get_path("scripts"),
        Path(sys.prefix, "Library", "bin"),  # conda on Windows
    ]
    faults = []
    for found in filter(None, (shutil.which("quarto", path=place) for place in places)):
        program = os.path.abspath(found)
        quarto = Quarto(program, _conda_variables(Path(program).resolve()))
        answer = quarto.run("--version", cwd=Path(program).parent)
        version = re.search(r"(?m)^(\d+)\.(\d+)\S*", answer.stdout)
        if answer.returncode or not version:
            faults.append(f"The Quarto at {program} does not start:\n{answer.stdout.strip()}\n")
        elif (int(version[1]), int(version[2])) < _OLDEST:
            faults.append(f"The Quarto at {program} is version {version[0]}. ")
        else:
            return quarto
    fault = faults[0] if faults else "Quarto is not installed, or is not on your PATH. "
    oldest = ".".join(map(str, _OLDEST))
    raise RenderError(f"{fault}glmreport needs Quarto {oldest} or later. {_HOW_TO_GET_IT}")


def _conda_variables(program: Path) -> dict[str, str]:
    """What activating the program's conda environment would set, if it is in one."""
    prefix = program.parent.parent  # on Windows, the environment's Library folder
    environment = prefix.parent if prefix.name == "Library" else prefix
    if not ((environment / "conda-meta").is_dir() and (prefix / "share" / "quarto").is_dir()):
        return {}
    folders = os.pathsep.join(str(home / "bin") for home in (prefix, environment))
    paths = {name: shutil.which(tool, path=folders) for name, tool in _CONDA_TOOLS.items()}
    paths["QUARTO_DENO_DOM"] = next(map(str, prefix.glob("[bl]i[nb]/*deno_dom.*")), None)
    paths["QUARTO_SHARE_PATH"] = str(prefix / "share" / "quarto")
    return {
        name: path
        for name, path in paths.items()
        if path and not os.path.exists(os.environ.get(name, ""))  # the user's own choice stands
    }
