"""A project's `pre-render` and `post-render` scripts, run once and in the real project."""

import shlex
from dataclasses import replace
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript.cells import project_root
from glmreport.manuscript.quarto import Quarto
from glmreport.manuscript.settings import listed, project_variables, read_settings, within

_RUN_BY_QUARTO = (".py", ".r", ".ts", ".js", ".lua")


def run_scripts(quarto: Quarto, stage: str, documents: list[Path], finished: Path) -> None:
    """Those for after the render are shown the finished files before these are published."""
    root = project_root(documents[0].parent)
    variables = project_variables(root) | {
        "PYTHONDONTWRITEBYTECODE": "1",  # into the project
        "QUARTO_PROJECT_DIR": str(root),
        "QUARTO_PROJECT_OUTPUT_DIR": str(finished),
        "QUARTO_PROJECT_INPUT_FILES": "\n".join(str(d.relative_to(root)) for d in documents),
        "QUARTO_PROJECT_OUTPUT_FILES": "\n".join(map(str, sorted(finished.rglob("*.*")))),
    }
    quarto = replace(quarto, variables=quarto.variables | variables)
    for script in listed(within(read_settings(documents[0]), "project").get(stage)):
        first, *rest = shlex.split(script.replace("\\", "/"))
        if Path(first).suffix.lower() in _RUN_BY_QUARTO:
            done = quarto.run("run", first, *rest, cwd=root)
        else:
            program = str(root / first) if (root / first).is_file() else first
            done = replace(quarto, program=program).run(*rest, cwd=root)
        if done.returncode:
            raise RenderError(f"The {stage} script `{script}` failed:\n{done.stdout.strip()}")
