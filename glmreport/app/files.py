"""Opening a data file or a saved project, and writing a project."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from glmreport.app.choices import VERSION, Choices
from glmreport.errors import DataError

MOST_BYTES = 200_000_000
TOO_LARGE = (
    f"The app takes files of up to {MOST_BYTES // 1_000_000} MB. Save a copy with only the "
    "variables that you need."
)
SAVED = "glmreport-app.json"
_CATALOG = ".sas7bcat"  # the value labels of a SAS file


def beside(path: Path) -> dict[str, Path]:
    """The files to open for one that is named on the command line, by their names."""
    path = path / SAVED if path.is_dir() else path
    if not path.is_file():
        raise DataError(f"There is no file {str(path.absolute())!r}. Check its name and folder.")
    data = path.with_name(_saved(path.read_bytes()).file) if path.name == SAVED else path
    catalogs = data.parent.glob(f"*{_CATALOG}") if data.suffix.lower() == ".sas7bdat" else ()
    return {own.name: own for own in (path, data, *catalogs) if own.is_file()}


def take(files: Mapping[str, Path], folder: Path) -> Choices:
    """Copy the files that were chosen, by their names, into a folder; and give their choices."""
    files = {Path(name.replace("\\", "/")).name: path for name, path in files.items()}
    if any(path.stat().st_size > MOST_BYTES for path in files.values()):
        raise DataError(TOO_LARGE)
    names = [name for name in files if name != SAVED and not name.lower().endswith(_CATALOG)]
    choices = _saved(files.pop(SAVED).read_bytes()) if SAVED in files else None
    if choices and names != [choices.file]:
        raise DataError(f"Open {SAVED} together with its data, {choices.file!r}, or the whole ZIP.")
    if len(names) != 1:
        raise DataError("Open one data file at a time. A SAS file may come with its catalog.")
    if names[0].lower().endswith(".zip"):
        return _unpack(files[names[0]], folder)
    for name, path in files.items():
        shutil.copyfile(path, folder / name)
    return choices or Choices(file=names[0])


def _unpack(path: Path, folder: Path) -> Choices:
    """Only the choices and the data are read. The project's code is never run."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = {Path(own.filename).name: own for own in archive.infolist()}
            if SAVED not in members:
                raise DataError(
                    "This ZIP is not a project of the app. Unpack it, and open its data."
                )
            if any(own.file_size > MOST_BYTES for own in members.values()):
                raise DataError(TOO_LARGE)
            choices = _saved(archive.read(members[SAVED]))
            if choices.file not in members:
                raise DataError(f"The project lacks its data file, {choices.file!r}.")
            catalogs = [name for name in members if name.lower().endswith(_CATALOG)]
            for name in (choices.file, *catalogs[:2]):
                (folder / name).write_bytes(archive.read(members[name]))
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise DataError(f"The ZIP cannot be read ({error}). Download the project again.") from None
    return choices


def _saved(text: bytes) -> Choices:
    try:
        if json.loads(text)["version"] > VERSION:
            raise DataError("A newer glmreport saved this project. Upgrade glmreport to open it.")
        return Choices.model_validate_json(text)
    except (ValueError, LookupError, TypeError) as error:
        where = error.errors()[0]["loc"] if isinstance(error, ValidationError) else ()
        at = f" at {'.'.join(map(str, where))}" if where else ""
        raise DataError(
            f"The project's {SAVED} is damaged{at}. Open its data file alone."
        ) from None


def write_project(folder: Path, data: Path, choices: Choices, manuscript: str | None) -> None:
    """`data` is the folder of the data file. Without a manuscript, this saves the choices alone."""
    from glmreport.manuscript.project import new  # slow to import

    shutil.copytree(data, folder)
    (folder / SAVED).write_text(choices.model_dump_json(indent=2) + "\n", encoding="utf-8")
    if manuscript:
        new(folder).write_text(manuscript, encoding="utf-8")
