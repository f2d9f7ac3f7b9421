"""The Shiny app, and the command that serves it."""

import asyncio
import os
import secrets
import signal
import socket
import tempfile
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn
from shiny import App, Inputs, Outputs, Session, reactive, render, req

from glmreport.app import files
from glmreport.app.edits import Edit
from glmreport.app.example import write_example
from glmreport.app.exports import DOWNLOADS
from glmreport.app.guard import Guard
from glmreport.app.messages import Problem
from glmreport.app.screens import frame, paper
from glmreport.app.screens.controls import Shown
from glmreport.app.study import Study
from glmreport.app.workspace import Workspace
from glmreport.errors import GlmReportError

_STATIC = Path(__file__).with_name("static")


def serve(file: Path | None, browser: bool) -> None:
    """Serve the app until it is interrupted, with every temporary file in one private folder."""
    opened = files.beside(file) if file else {}
    for name in ("SIGTERM", "SIGHUP"):  # so that these too leave through the `with`
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: signal.raise_signal(signal.SIGINT))
    with (
        tempfile.TemporaryDirectory(prefix="glmreport-app-", ignore_cleanup_errors=True) as private,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        tempfile.tempdir = private
        os.environ.update(TMPDIR=private, TEMP=private, TMP=private)
        asyncio.run(_serve(Path(private).resolve(), listener, opened, browser))


async def _serve(
    folder: Path, listener: socket.socket, opened: dict[str, Path], browser: bool
) -> None:
    work = Workspace(folder)
    try:
        if opened:
            with reactive.isolate():
                work.open(partial(files.take, opened))
        assets = {"/static": _STATIC, "/downloads": work.downloads}
        app = App(frame.page(), lambda i, o, s: _session(work, i, o, s), static_assets=assets)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        address = f"http://127.0.0.1:{port}/{token}/"
        print(
            f"The app is at {address}\nSave your project there before you stop it with Ctrl-C.",
            flush=True,
        )
        if browser:
            asyncio.get_running_loop().run_in_executor(None, webbrowser.open, address)
        settings: dict[str, Any] = {"log_level": "error", "ws_per_message_deflate": False}
        config = uvicorn.Config(Guard(app, port, token), timeout_graceful_shutdown=2, **settings)
        with suppress(asyncio.CancelledError):
            await uvicorn.Server(config).serve([listener])
    finally:
        await work.close()


def _session(work: Workspace, input: Inputs, output: Outputs, session: Session) -> None:
    @reactive.calc
    def shown() -> Shown | None:
        if not (state := work.state()):
            return None
        progress = work.progress()
        study = Study(state.choices, progress.columns or {})
        return Shown(state, study, progress, work.download(), bool(work.history))

    def region(name: str, draw: Callable[..., object], *sources: Callable[[], Any]) -> None:
        """The page patches a region with its new HTML, so that the focus and scroll stay."""
        drawn: list[Any] = []

        @output(id=name, suspend_when_hidden=False)
        @render.text
        def html() -> str:
            values = [source() for source in sources]
            req(values != drawn, cancel_output=True)
            drawn[:] = values
            return str(draw(*values))

    def steady(pages: bool = False) -> Shown | None:
        return own.steady(pages) if (own := shown()) else None

    region("header", frame.header, steady, work.notice)
    region("panel", frame.panel, steady)
    region("tabs", paper.tabs, shown)
    region("paper", paper.sheet, partial(steady, pages=True))

    def refuse(words: str) -> None:
        work.notice.set(Problem("notice", words))

    def open_with(fill: Any) -> None:
        try:
            work.open(fill)
        except (GlmReportError, OSError, ValueError) as error:
            refuse(str(error))

    @reactive.effect
    @reactive.event(input.edits)
    def _edit() -> None:
        try:
            work.edit([Edit(*own) for own in input.edits()])
        except ValueError:
            refuse("That value cannot be used there, so nothing was changed.")

    @reactive.effect
    @reactive.event(input.file)
    async def _upload() -> None:
        open_with(partial(files.take, {own["name"]: Path(own["datapath"]) for own in input.file()}))
        await session.send_custom_message("opened", {})

    @reactive.effect
    @reactive.event(input.command)
    def _command() -> None:
        match input.command():
            case "example":
                open_with(write_example)
            case "undo":
                work.undo()
            case "too large":
                refuse(files.TOO_LARGE)
            case "dismiss":
                work.notice.set(None)
            case name if name in DOWNLOADS and work.state():
                work.start_export(
                    name, partial(session.send_custom_message, "download", {"name": name})
                )
