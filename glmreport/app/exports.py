"""The files that a user downloads. A draft is the render of the very project that is offered."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from glmreport.app.choices import Choices
from glmreport.app.files import write_project
from glmreport.errors import RenderError

#: Each download's name, with the document or project to render for it.
DOWNLOADS = {
    "manuscript.docx": "manuscript.qmd",
    "manuscript.pdf": "manuscript.qmd",
    "supplement.docx": ".",
    "paper.zip": None,
}
_TIME_TO_TIDY = 5  # seconds


async def export(target: Path, data: Path, choices: Choices, manuscript: str | None) -> None:
    """Write one of the `DOWNLOADS`, whole or not at all."""
    if DOWNLOADS[target.name] and not manuscript:
        raise RenderError("There is no draft with these choices.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as private:
        project = Path(private, "paper")
        await asyncio.to_thread(write_project, project, data, choices, manuscript)
        if source := DOWNLOADS[target.name]:
            await _render(project / source, target.suffix[1:])
            made = project / "_output" / target.name
        else:
            packed = asyncio.to_thread(shutil.make_archive, str(project), "zip", private, "paper")
            made = Path(await packed)
        made.replace(target)


async def _render(source: Path, to: str) -> None:
    command = [sys.executable, "-P", "-m", "glmreport", "render", str(source), "--to", to]
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        _, log = await asyncio.to_thread(process.communicate)
    except asyncio.CancelledError:
        await asyncio.to_thread(_stop, process)
        raise
    if process.returncode:
        raise RenderError(log.decode(errors="replace").rpartition("Error: ")[2].strip())


def _stop(process: subprocess.Popen[bytes]) -> None:
    """As Ctrl-C would, so that the render stops its kernel and Quarto too."""
    with suppress(ProcessLookupError, subprocess.TimeoutExpired):
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGINT)
            process.wait(_TIME_TO_TIDY)
    process.kill()
