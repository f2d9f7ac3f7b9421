"""Rendering again whenever a file changes, with Python kept warm."""

import time
import traceback
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from pathlib import Path

import watchfiles

from glmreport.errors import GlmReportError, RenderError
from glmreport.manuscript.cells import project_root
from glmreport.manuscript.quarto import find_quarto
from glmreport.manuscript.render import Rendered, find_documents, in_order, render
from glmreport.manuscript.rendering.inputs import walk
from glmreport.manuscript.rendering.warm import WarmRunner
from glmreport.manuscript.rendering.workspace import private_folder

_POLL = 1.0  # seconds between looks at the files outside the project, which send no notice
_QUIET = 0.05  # seconds for an editor to finish saving


def watch(
    path: Path, formats: Iterable[str], *, submission: bool = False
) -> Generator[Rendered | Exception | list[Path], None, None]:
    """Yields each render or its error, and before each but the first, the files that changed."""
    formats, folder = in_order(formats), find_documents(path.resolve())[0].parent
    find_quarto()
    with (
        private_folder(folder / "_output", "glmreport-watch-") as private,
        closing(WarmRunner(folder, private, submission)) as runner,
    ):
        while True:
            runner.accept(runner.changes())
            outcome: Rendered | Exception
            try:
                outcome = render(path, formats, submission=submission, runner=runner)
            except (GlmReportError, OSError) as error:
                outcome = error
            except Exception as error:  # a half-typed file must not end the watch
                outcome = RenderError("".join(traceback.format_exception(error)).strip())
            yield outcome
            is_unlocked = _unlocking(outcome)
            with suppress(GlmReportError, OSError):  # the next render says what is wrong
                runner.warm_up()
            yield _wait(runner, project_root(folder), is_unlocked)


def _wait(runner: WarmRunner, root: Path, is_unlocked: Callable[[], bool]) -> list[Path]:
    """A notice only says when to look, so none that is missed or repeated matters."""
    start = time.monotonic()
    changes = runner.changes()
    pause = max(_POLL, 20 * (time.monotonic() - start))
    while not (changes or is_unlocked()):
        folders = [folder for folder, _ in walk(root)]
        try:
            for _ in watchfiles.watch(
                *folders,
                watch_filter=None,
                recursive=False,
                rust_timeout=int(1000 * pause),
                yield_on_timeout=True,
            ):
                if runner.changes() or is_unlocked():
                    break
        except (OSError, RuntimeError):  # a folder has gone, or the system allows no more watches
            time.sleep(pause)
        changes = runner.changes()
    time.sleep(_QUIET)
    return sorted(changes)


def _unlocking(outcome: Rendered | Exception) -> Callable[[], bool]:
    """Whether Word has let go of the file that it kept a render from replacing."""
    cause = getattr(outcome, "__cause__", None)
    file = cause.filename2 or cause.filename if isinstance(cause, PermissionError) else ""

    def is_writable() -> bool:
        try:
            open(file, "r+b").close()
        except OSError as error:
            return not isinstance(error, PermissionError)
        return True

    return is_writable if file and not is_writable() else lambda: False
