"""The process that computes, so that the screen never waits for it.

It works only on the latest job: a newer one interrupts it, wherever it has got to.
"""

import _thread
import io
import multiprocessing
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from glmreport.app.messages import Problem
from glmreport.app.reports import Finished, Job, Report, Stage

_FAULT = "glmreport met a fault of its own here. The terminal has the details."
_DIED = "The computation stopped, perhaps for lack of memory. Change a choice to try again."


class Worker:
    """The server's end. `receive` is called, in another thread, with a job's number and report."""

    def __init__(self, receive: Callable[[tuple[int, Report]], object]) -> None:
        self._receive, self._latest = receive, 0
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        threading.Thread(target=self._listen, args=(self._pipe,), daemon=True).start()

    def _listen(self, pipe: Any) -> None:
        with suppress(EOFError, OSError, RuntimeError):
            while True:
                self._receive(pipe.recv())
        with suppress(RuntimeError):  # the server has stopped too
            self._receive((self._latest, Problem("fault", _DIED)))
            self._receive((self._latest, Finished()))

    def submit(self, job: Job) -> int:
        if not self._process.is_alive():
            self._start()
        self._latest += 1
        self._pipe.send((self._latest, job))
        return self._latest

    def stop(self) -> None:
        self._process.kill()
        self._process.join()


class _Superseded(BaseException):
    """Not an Exception, which the code that it interrupts might catch."""


class _Progress(io.StringIO):
    """A standard error that reports the library's progress bars."""

    def __init__(self, report: Callable[[Report], None]) -> None:
        super().__init__()
        self._report = report

    def write(self, text: str) -> int:
        if found := re.search(r"(\w+): +(\d+)%", text):
            self._report(Stage(found[1], int(found[2]) / 100))
        return len(text)


def _work(pipe: Connection) -> None:
    jobs: SimpleQueue[tuple[int, Job]] = SimpleQueue()
    reports: SimpleQueue[tuple[int, Report]] = SimpleQueue()
    number, running = 0, False

    def interrupt(*_: Any) -> None:
        """Ctrl-C in the terminal arrives here too, and is left to the server."""
        nonlocal running
        if running and not jobs.empty():
            running = False
            raise _Superseded

    # The pipe is left to threads, since an interruption could otherwise cut a message short.
    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                jobs.put(pipe.recv())
                _thread.interrupt_main()
        os._exit(0)

    def send() -> None:
        with suppress(OSError):
            while True:
                pipe.send(reports.get())

    def report(own: Report) -> None:
        reports.put((number, own))
        if threading.current_thread() is threading.main_thread():
            interrupt()

    signal.signal(signal.SIGINT, interrupt)
    for target in (listen, send):
        threading.Thread(target=target, daemon=True).start()
    os.environ["MPLBACKEND"] = "agg"
    from matplotlib import pyplot
    from tqdm import tqdm

    import glmreport
    from glmreport.app.preview import Memory, preview

    for name in ("read_data", "fit", "wrap", "results_section", "describe_method", "impute"):
        getattr(glmreport, name)  # imported while the user chooses, and where nothing interrupts
    tqdm.set_lock(threading.RLock())  # its own would outlive this process when it is killed
    memory, sys.stderr = Memory(), _Progress(report)
    while True:
        number, job = jobs.get()
        with suppress(_Superseded):
            try:
                running = True
                interrupt()
                os.chdir(job.folder)  # as the project's code will
                preview(job, memory, report)
                running = False
            except Exception:
                running = False
                traceback.print_exc(file=sys.__stderr__)
                report(Problem("fault", _FAULT))
            report(Finished())
        pyplot.close("all")
