"""Starting up, beside `import pandas`, and rendering the example, beside `quarto render`."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from benchmarks.measure import seconds, times
from glmreport.manuscript.extension import install
from glmreport.manuscript.quarto import TEMPLATES, find_quarto
from glmreport.manuscript.watch import watch

_EXAMPLE = Path(__file__).parents[1] / "example_manuscript"
_ROUNDS = 2
_IDLE = 15  # seconds in which the next kernel starts, as it would while an author types


def _python(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def _start() -> None:
    commands = {
        "import pandas": ["-c", "import pandas"],
        "import glmreport": ["-c", "import glmreport"],
        "glmreport --help": ["-m", "glmreport", "--help"],
    }
    spent = {name: seconds(partial(_python, *words), 2) for name, words in commands.items()}
    for name, own in spent.items():
        print_row(f"`{name}`", f"{own:.2f}", times(spent["import pandas"] / own), "", "")


def _compare(works: dict[str, Callable[[], object]], rounds: int = _ROUNDS) -> None:
    """In turns, so that each meets the same load. The first is what the others are faster than."""
    spent: dict[str, list[tuple[float, float]]] = {name: [] for name in works}
    for _ in range(rounds):
        for name, work in works.items():
            start, used = time.perf_counter(), sum(os.times()[:4])
            work()
            spent[name].append((time.perf_counter() - start, sum(os.times()[:4]) - used))
    medians = {name: [*map(median, zip(*own, strict=True))] for name, own in spent.items()}
    first = next(iter(medians.values()))
    for name, (wall, cpu) in medians.items():
        print_row(name, f"{wall:.1f}", times(first[0] / wall), f"{cpu:.1f}", times(first[1] / cpu))


def _copy(folder: Path) -> Path:
    shutil.copytree(_EXAMPLE, folder, ignore=shutil.ignore_patterns("_*", ".*"))
    shutil.copy(TEMPLATES / "_quarto.yml", folder)
    install(folder)
    return folder


def _render(folder: Path) -> None:
    quarto, ours, theirs = find_quarto(), _copy(folder / "ours"), _copy(folder / "theirs")

    def plainly(*words: str) -> dict[str, Callable[[], object]]:
        def work() -> None:
            quarto.run("render", *words, cwd=theirs).check_returncode()

        return {f"`quarto render {' '.join(words)}`": work}

    for what, rounds in ((".", 1), ("manuscript.qmd", _ROUNDS)):
        once = partial(_python, "-m", "glmreport", "render", ours / what)
        _compare(plainly(what) | {f"`glmreport render {what}`": once}, rounds)

    with closing(watch(ours / "manuscript.qmd", ["docx"])) as events:

        def reword() -> None:
            with (ours / "manuscript.qmd").open("a", encoding="utf-8") as manuscript:
                manuscript.write("\nHere is one more sentence.\n")
            next(events)  # the file's name
            if isinstance(outcome := next(events), Exception):
                raise outcome

        next(events)
        reword()
        time.sleep(_IDLE)
        baseline = plainly("manuscript.qmd", "--to", "glmreport-docx")
        _compare(baseline | {"A change of words under `--watch --to docx`": reword})


def run() -> None:
    print_head("Command", "Time (s)", "Faster", "CPU time (s)", "Less CPU")
    _start()
    try:
        with tempfile.TemporaryDirectory() as folder:
            _render(Path(folder))
    except gr.GlmReportError as error:
        print(f"\nRendering was skipped. {error}")
    if hasattr(os, "getloadavg"):
        print(f"\nThe load over the last five minutes was {os.getloadavg()[1]:.1f}.")
