"""A render's turn at a project, its private folder, and the process that clears up if it is killed.

No handler runs in a process that is killed outright, so a second one waits for this one to end.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from glmreport.manuscript.rendering.transaction import roll_back

_STRAGGLERS = 10  # seconds for which a killed render's Quarto may go on writing


@contextmanager
def workspace(output: Path) -> Iterator[Path]:
    """An empty folder outside the project, once no other render is writing to `output`."""
    lock = _lock(output)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        print("Waiting for another render of this project to finish.", file=sys.stderr, flush=True)
        lock.acquire()
    try:
        roll_back(output)  # after a power cut, which leaves no process to do it
        stem = Path(lock.lock_file).with_suffix("")
        for abandoned in stem.parent.glob(f"{stem.name}-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with private_folder(output, f"{stem.name}-") as private:
            yield private
    finally:
        _release(lock)


@contextmanager
def private_folder(output: Path, prefix: str) -> Iterator[Path]:
    """A folder that is removed even if this process is killed."""
    with (
        tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as private,
        _watched(output, private),
    ):
        yield Path(private).resolve()


def _release(lock: FileLock) -> None:
    with suppress(OSError):  # on Windows, where releasing it removes it
        os.unlink(lock.lock_file)  # whoever is waiting sees that it is gone, and makes another
    lock.release()


def _lock(output: Path) -> FileLock:
    key = hashlib.sha256(bytes(Path.home()) + bytes(output)).hexdigest()[:16]
    return FileLock(Path(tempfile.gettempdir(), f"glmreport-{key}.lock"))


@contextmanager
def _watched(output: Path, private: str) -> Iterator[None]:
    # Apart from the terminal, on POSIX and on Windows, so that it outlives a closed one.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, output, private],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as watcher:
        try:
            yield
        finally:
            watcher.communicate(b"ended")


def _watch(output: Path, private: Path) -> None:
    if sys.stdin.buffer.read():
        return
    with suppress(Timeout):  # then its holder rolls back
        (lock := _lock(output)).acquire(timeout=2)
        roll_back(output)
        _release(lock)
    for _ in range(_STRAGGLERS):
        shutil.rmtree(private, ignore_errors=True)
        time.sleep(1)
        if not private.exists():
            break


if __name__ == "__main__":
    _watch(*map(Path, sys.argv[1:]))
