"""The process that computes, so that the screen never waits for it.

It works only on the latest job: a newer one interrupts it, wherever it has got to.
"""

import _thread
import gc
import io
import multiprocessing
import os
import re
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from types import FrameType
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


class _Jobs:
    """The process's end. Threads own the pipe, since an interruption could cut a message short."""

    def __init__(self, pipe: Connection) -> None:
        self.waiting: SimpleQueue[tuple[int, Job]] = SimpleQueue()
        self._reports: SimpleQueue[tuple[int, Report]] = SimpleQueue()
        self._pipe, self._number, self._interruptible = pipe, 0, False
        signal.signal(signal.SIGINT, self._interrupt)
        for target in (self._listen, self._send):
            threading.Thread(target=target, daemon=True).start()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self.waiting.put(self._pipe.recv())
                _thread.interrupt_main()
        os._exit(0)

    def _send(self) -> None:
        with suppress(OSError):
            while True:
                self._pipe.send(self._reports.get())

    def _interrupt(self, _: int, frame: FrameType | None) -> None:
        """Ctrl-C in the terminal arrives here too, and is left to the server."""
        if not self._interruptible or self.waiting.empty():
            return
        if any("importlib" in own.f_code.co_filename for own, _ in traceback.walk_stack(frame)):
            threading.Timer(0.05, _thread.interrupt_main).start()  # half an import would stay
            return
        self._interruptible = False  # so that nothing interrupts the clearing up
        raise _Superseded

    def report(self, report: Report) -> None:
        self._reports.put((self._number, report))
        if not self.waiting.empty() and threading.current_thread() is threading.main_thread():
            self._interruptible = False
            raise _Superseded

    def run(self, number: int, job: Job, work: Callable[[Job], None]) -> bool:
        """Whether the job was finished before another came."""
        self._number = number
        with suppress(_Superseded):
            try:
                self._interruptible = True
                os.chdir(job.folder)  # as the project's code will
                work(job)
                self._interruptible = False
            except Exception:
                self._interruptible = False
                traceback.print_exc(file=sys.__stderr__)
                self.report(Problem("fault", _FAULT))
            self.report(Finished())
            return True
        return False


def _work(pipe: Connection) -> None:
    jobs = _Jobs(pipe)
    os.environ["MPLBACKEND"] = "agg"
    from matplotlib import pyplot
    from tqdm import tqdm

    from glmreport.app.evaluation import Memory
    from glmreport.app.example import write_example
    from glmreport.app.preview import preview

    tqdm.set_lock(threading.RLock())  # its own would outlive this process when it is killed
    gc.set_threshold(50_000)  # drawing makes many small objects, and few cycles
    sys.stderr = _Progress(jobs.report)
    # While there is no work, the example loads the code and fonts that the first model will need.
    rehearsal: Job | None = Job(folder := Path(tempfile.mkdtemp()), write_example(folder))
    work = partial(preview, memory=Memory(), report=jobs.report)
    while True:
        if not (rehearsal and jobs.waiting.empty()):
            jobs.run(*jobs.waiting.get(), work)
        elif jobs.run(-1, rehearsal, partial(work, memory=Memory())):
            rehearsal = None
            gc.collect()
            gc.freeze()  # or each full collection would search all those modules again
        pyplot.close("all")
