"""The extension that a render uses: this package's, under whatever the author edited in theirs."""

import filecmp
import hashlib
import shutil
from itertools import count
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript.cells import folders_above
from glmreport.manuscript.quarto import EXTENSION, TEMPLATES

# Each file of each release. A project's copy of one is out of date, and not an author's work.
_RELEASED = Path(__file__).with_name("released_extensions.txt")


def fingerprint(file: Path) -> str:
    """The same for either kind of line ending, which Git may have changed."""
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]


def edited_files(folder: Path) -> list[Path]:
    """The files in a folder's copy of the extension that no version of the package has."""
    released = set(_RELEASED.read_text(encoding="utf-8").split())
    edited = []
    for file in sorted((folder / EXTENSION).rglob("*.*")):
        ours = TEMPLATES / file.relative_to(folder)
        if ours.is_file() and fingerprint(file) not in {*released, fingerprint(ours)}:
            edited.append(file)
    return edited


def install(folder: Path) -> Path:
    """Add the extension to a folder, or update it there. An edited file is kept as a .bak."""
    if not folder.is_dir():
        raise RenderError(
            f"There is no folder {str(folder)!r}. To start a project, use `glmreport new`."
        )
    for file in edited_files(folder):
        names = (file.with_name(f"{file.name}.{number}.bak") for number in count(1))
        file.rename(next(name for name in names if not name.exists()))
    return _copy_into(TEMPLATES / EXTENSION, folder / EXTENSION)


def copy_extensions(private: dict[Path, Path]) -> None:
    """Give each folder's private twin its extensions. The first folder is the project's."""
    for place, (folder, twin) in enumerate(private.items()):
        if (folder / EXTENSION.parent).is_dir():
            _copy_into(folder / EXTENSION.parent, twin / EXTENSION.parent)
        if place == 0 or (folder / EXTENSION).is_dir():
            _copy_into(TEMPLATES / EXTENSION, twin / EXTENSION)
            for file in edited_files(folder):
                shutil.copyfile(file, twin / file.relative_to(folder))


def _copy_into(source: Path, target: Path) -> Path:
    return shutil.copytree(source, target, copy_function=_update, dirs_exist_ok=True)


def _update(source: str, target: str) -> None:
    # A render or preview may be reading the extension, so a file that is current is left as it is.
    if not (Path(target).exists() and filecmp.cmp(source, target, shallow=False)):
        shutil.copyfile(source, target)


def file_in_use(document: Path, name: str) -> Path:
    edited = (file for up in reversed(folders_above(document)) for file in edited_files(up))
    return next((file for file in edited if file.name == name), TEMPLATES / EXTENSION / name)


def edit_warnings(document: Path) -> list[str]:
    folders = folders_above(document)
    names = [file.relative_to(folders[0]).as_posix() for up in folders for file in edited_files(up)]
    message = (
        f"Your own version of {', '.join(names)} was used, in place of this package's. To go back "
        "to the package's, run `glmreport install`."
    )
    return [message] if names else []
