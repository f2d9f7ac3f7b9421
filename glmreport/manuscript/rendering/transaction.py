"""Changing several files of a folder, all or none, even if the process is killed on the way.

The new files and copies of the old ones are gathered first, in the same folder, so that each change
is a rename. While the journal exists the change has not happened, and `roll_back` undoes it.
"""

import hashlib
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

_STAGE = ".glmreport-publishing"


def digest(file: Path) -> str | None:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None


def change(folder: Path, contents: dict[str, Path | None]) -> None:
    """Give each named file the contents of another, or with `None` remove it."""
    stage = folder / _STAGE
    # Undoing tells old from new by their contents, so a file that stays the same is left out.
    wanted = {name: source and digest(source) for name, source in contents.items()}
    wanted = {name: new for name, new in wanted.items() if new != digest(folder / name)}
    try:
        stage.mkdir(parents=True)
        for number, name in enumerate(wanted):
            if source := contents[name]:
                shutil.copyfile(source, stage / f"new-{number}")
            if (folder / name).exists():
                shutil.copy2(folder / name, stage / f"old-{number}")
        (stage / "draft").write_text(json.dumps(wanted), encoding="utf-8")
        os.replace(stage / "draft", stage / "journal")
        for number, (name, new) in enumerate(wanted.items()):
            if new:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                os.replace(stage / f"new-{number}", folder / name)
            else:
                (folder / name).unlink()
        (stage / "journal").unlink()
    finally:
        roll_back(folder)


def roll_back(folder: Path) -> None:
    """Undo an unfinished change, and clear up after a finished one. It can be repeated safely."""
    stage = folder / _STAGE
    if not stage.exists():
        return
    if (stage / "journal").exists():
        wanted = json.loads((stage / "journal").read_text(encoding="utf-8"))
        for number, (name, new) in enumerate(wanted.items()):
            file, old = folder / name, stage / f"old-{number}"
            # It was never reached, or else someone has changed it since.
            if (stage / f"new-{number}").exists() or digest(file) != new:
                pass
            elif old.exists():
                os.replace(old, file)
            elif new:
                file.unlink()
        for name in wanted:
            for parent in Path(name).parents[:-1]:
                _remove_if_empty(folder / parent)
        (stage / "journal").unlink()
    shutil.rmtree(stage, ignore_errors=True)
    _remove_if_empty(folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
