"""Starting up, beside `import pandas`, and rendering three formats, beside `quarto render`."""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from benchmarks.measure import seconds, times
from benchmarks.simulate import simulate
from glmreport.manuscript.quarto import find_quarto


def _python(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def _start() -> None:
    commands = {
        "import pandas": ["-c", "import pandas"],
        "import glmreport": ["-c", "import glmreport"],
        "glmreport --help": ["-m", "glmreport", "--help"],
    }
    spent = {name: seconds(partial(_python, *words), 2) for name, words in commands.items()}
    for name, time in spent.items():
        print_row(f"`{name}`", f"{time:.2f}", times(spent["import pandas"] / time))


def _render(folder: Path) -> None:
    quarto, ours, theirs = find_quarto(), folder / "ours", folder / "theirs"
    formula, data, _ = simulate("poisson", 400, 5, seed=7)
    data.to_csv(folder / "data.csv", index=False)
    model = ["--data", str(folder / "data.csv"), "--formula", formula, "--family", "poisson"]
    new = seconds(partial(_python, "-m", "glmreport", "new", ours, *model, "--focal", "x1"), 0)
    shutil.copytree(ours, theirs)

    def plainly(what: str) -> None:
        quarto.run("render", what, cwd=theirs).check_returncode()

    for what in (".", "manuscript.qmd"):
        plain = seconds(partial(plainly, what), 0)
        once = seconds(partial(_python, "-m", "glmreport", "render", ours / what), 0)
        print_row(f"`quarto render {what}`", f"{plain:.1f}", times(1))
        print_row(f"`glmreport render {what}`", f"{once:.1f}", times(plain / once))
    print_row("`glmreport new`", f"{new:.1f}", "")


def run() -> None:
    print_head("Command", "Time (s)", "Faster")
    _start()
    try:
        with tempfile.TemporaryDirectory() as folder:
            _render(Path(folder))
    except gr.GlmReportError as error:
        print(f"\nRendering was skipped. {error}")
