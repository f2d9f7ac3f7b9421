"""What passes between the server and the process that computes."""

from dataclasses import dataclass
from pathlib import Path

from glmreport.app.choices import Choices
from glmreport.app.columns import Columns
from glmreport.app.messages import Problem


@dataclass(frozen=True)
class Job:
    """`folder` holds the data file. `model` and `tab` say what is on the screen."""

    folder: Path
    choices: Choices
    model: int = 0
    tab: str = "results"


@dataclass(frozen=True)
class File:
    """The options of `read_data` that apply to the file, and a workbook's sheets."""

    options: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Read:
    """The file's columns, or None if it could not be read."""

    columns: Columns | None


@dataclass(frozen=True)
class Stage:
    words: str
    share: float | None = None


@dataclass(frozen=True)
class Page:
    """The HTML of a tab's blocks, with None for one still to come."""

    tab: str
    blocks: tuple[str | None, ...]
    #: Whether its intervals are the draft's own, and not quick ones.
    final: bool


@dataclass(frozen=True)
class Manuscript:
    text: str


@dataclass(frozen=True)
class Finished:
    pass


Report = File | Read | Stage | Page | Problem | Manuscript | Finished
