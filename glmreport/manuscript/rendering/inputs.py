"""Which files a render depends on, and whether they have changed."""

import json
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any, NamedTuple

Stamp = tuple[int, ...] | None  # None for a file that is not there

_LOG = "inputs"
# What editors, Word, Python, Quarto and this program keep beside an author's files.
_IGNORED = re.compile(
    r"[.~#].*|.*(~|___|\.(swp|tmp|log|out))|4913|_output|_freeze|__pycache__|node_modules"
)
_ENVIRONMENTS = ("pyvenv.cfg", "conda-meta")


class Access(NamedTuple):
    """The code's first use of a file or folder. `how` is "read", "write" or "source"."""

    path: str
    how: str
    stamp: Stamp


def stamp(path: str | Path) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def stamps(paths: Iterable[Path]) -> dict[Path, Stamp]:
    return {path: own for path in paths if (own := stamp(path))}


def walk(root: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Each folder of a project, with its files."""
    for folder, folders, names in os.walk(root):
        is_environment = any(name in _ENVIRONMENTS for name in (*folders, *names))
        folders[:] = [] if is_environment else [f for f in folders if not _IGNORED.fullmatch(f)]
        yield Path(folder), [Path(folder, name) for name in names if not _IGNORED.fullmatch(name)]


def installed_folders() -> list[str]:
    """Where the modules are that are not the author's own."""
    libraries = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    return [*libraries, str(Path(__file__).parents[2])]


def log_accesses(private: Path) -> None:
    """From now on, note each file that this Python opens and each folder that it lists."""
    log = os.open(private / _LOG, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    passed_over = tuple(
        os.path.join(folder, "")
        for folder in (*installed_folders(), str(private), "/proc", "/sys", "/dev")
    )
    noted = set()

    def note(path: Any, how: str) -> None:
        path = os.path.abspath(os.fsdecode("." if path is None else path))
        if not path.startswith(passed_over) and (path, how) not in noted:
            noted.add((path, how))
            if "__pycache__" in path:  # Python then only looks at the module's date
                path = source_from_cache(path)
            os.write(log, f"{json.dumps(Access(path, how, stamp(path)))}\n".encode())

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.listdir", "os.scandir", "os.rename", "os.remove"):
            return
        with suppress(TypeError, ValueError, OSError):  # such as a descriptor for a path
            if event in ("os.rename", "os.remove"):
                paths, folders = arguments[: len(arguments) // 2], arguments[len(arguments) // 2 :]
                for path, folder in zip(paths, folders, strict=True):
                    if folder == -1:  # or else the path starts at that open folder
                        note(path, "write")
            elif event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
                note(arguments[0], "write")
            elif event == "open":
                is_source = _is_called_by("glmreport.manuscript.cells")
                note(arguments[0], "source" if is_source else "read")
            elif not _is_called_by("importlib._bootstrap_external", "importlib.metadata"):
                note(arguments[0], "read")

    sys.addaudithook(hook)


def _is_called_by(*modules: str) -> bool:
    frame: Any = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("pathlib"):
        frame = frame.f_back
    return frame.f_globals.get("__name__") in modules


def accesses(private: Path) -> list[Access]:
    lines = (private / _LOG).read_bytes().splitlines() if (private / _LOG).exists() else []
    return [Access(path, how, own and tuple(own)) for path, how, own in map(json.loads, lines)]
