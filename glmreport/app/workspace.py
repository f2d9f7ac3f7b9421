"""The work in hand. It belongs to the server and not to a page, so a reload loses nothing."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from shiny import reactive

from glmreport.app.choices import Choices
from glmreport.app.edits import Edit, State, View
from glmreport.app.exports import export
from glmreport.app.messages import Fix, Problem
from glmreport.app.progress import Progress
from glmreport.app.reports import Job, Report
from glmreport.app.study import Study
from glmreport.app.worker import Worker
from glmreport.errors import GlmReportError

_MOST_UNDONE = 100


@dataclass(frozen=True)
class Download:
    """A file that is being made, or else is ready or has failed."""

    name: str
    busy: bool = True
    error: str = ""


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.downloads = folder / "downloads"
        self.downloads.mkdir()
        self.state = reactive.Value[State | None](None)
        self.progress = reactive.Value(Progress())
        self.download = reactive.Value[Download | None](None)
        self.notice = reactive.Value[Problem | None](None)
        #: The earlier states, each with the folder of its data file.
        self.history: list[tuple[Path, State]] = []
        self._root = self._folder = folder
        self._export: asyncio.Task[None] | None = None
        self._reports: asyncio.Queue[tuple[int, Report]] = asyncio.Queue()
        loop = asyncio.get_running_loop()
        self._worker = Worker(lambda own: loop.call_soon_threadsafe(self._reports.put_nowait, own))
        self._listening = asyncio.create_task(self._listen())

    async def _listen(self) -> None:
        while True:
            reports = [await self._reports.get()]
            while not self._reports.empty():
                reports.append(self._reports.get_nowait())
            async with reactive.lock():
                with reactive.isolate():
                    for own in reports:
                        self.progress.set(self.progress().after(*own))
                await reactive.flush()

    async def close(self) -> None:
        self._listening.cancel()
        self._worker.stop()
        if self._export:
            self._export.cancel()
            await asyncio.wait([self._export])

    def open(self, fill: Callable[[Path], Choices]) -> None:
        """`fill` puts a data file into a new folder, and gives the choices to start from."""
        choices = fill(folder := Path(tempfile.mkdtemp(dir=self._root)))
        view = View(screen="model" if choices.models[0].outcome else "data")
        earlier = self.state()
        self._change(folder, State(choices=choices, view=view))
        if earlier and earlier.choices != Choices(file=earlier.choices.file):
            words = f"Undo returns to your work on {earlier.choices.file}."
            kept = earlier.choices.model_dump(mode="json", exclude={"file", "reading"})
            edits = tuple(Edit("set", ("choices", key), value) for key, value in kept.items())
            fixes = (
                (Fix("Use those choices with this file", edits),)
                if choices == Choices(file=choices.file)
                else ()
            )
            self.notice.set(Problem("notice", words, fixes, stops=False))

    def edit(self, edits: Iterable[Edit]) -> None:
        if state := self.state():
            self._change(self._folder, state.edited(edits))

    def undo(self) -> None:
        if self.history:
            self._show(*self.history.pop())

    def _change(self, folder: Path, state: State) -> None:
        old = self.state()
        if old and (old.choices, self._folder) != (state.choices, folder):
            self.history = [*self.history[-_MOST_UNDONE:], (self._folder, old)]
        self._show(folder, state)

    def _show(self, folder: Path, state: State) -> None:
        old, moved, self._folder = self.state(), folder != self._folder, folder
        self.state.set(state)
        self.notice.set(None)
        changed = moved or not old or old.choices != state.choices
        if changed or (old and old.model != state.model):
            job = self._worker.submit(Job(folder, state.choices, state.model, state.view.tab))
            self.progress.set((Progress() if moved else self.progress()).begun(job))
        if changed and (download := self.download()):
            stopped = Download(download.name, False, "It was stopped, because a choice changed.")
            self.download.set(stopped if download.busy else None)
            if self._export:
                self._export.cancel()

    def start_export(self, name: str, deliver: Callable[[], Awaitable[None]]) -> None:
        if self._export:
            self._export.cancel()
        self.download.set(Download(name))
        self._export = asyncio.create_task(self._exported(name, deliver))

    async def _exported(self, name: str, deliver: Callable[[], Awaitable[None]]) -> None:
        with reactive.isolate():
            while self.progress().stage and not self.progress().manuscript:
                await asyncio.sleep(0.05)
            state, progress, error = self.state(), self.progress(), ""
        assert state
        choices = state.choices
        if progress.columns:  # a later release may offer another family first
            applied = zip(choices.models, Study(choices, progress.columns).models, strict=True)
            models = tuple(own.model_copy(update={"family": it.family}) for own, it in applied)
            choices = choices.model_copy(update={"models": models})
        try:
            await export(self.downloads / name, self._folder, choices, progress.manuscript)
        except (GlmReportError, OSError) as failure:
            error = str(failure) or "It could not be made."
        async with reactive.lock():
            self.download.set(Download(name, False, error))
            await reactive.flush()
        if not error:
            await deliver()
