"""Putting a render's files into _output, without the loss of any file that it did not make.

A hidden record there says which files renders wrote, and what each held. Any other file, and any
that has changed since, is the author's.
"""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript.rendering.transaction import change, digest

RECORD = ".glmreport.json"


@dataclass(frozen=True)
class Origin:
    """The document that a file came from, and its format or else "estimates"."""

    document: str
    kind: str


@contextmanager
def _explaining_locks() -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        name = Path(error.filename2 or error.filename or "_output").name
        raise RenderError(
            f"{name} could not be replaced, so nothing in _output was changed. Close it in "
            "Word or any other program that has it open, check that you may write to the folder, "
            "and render again."
        ) from error


@_explaining_locks()
def publish(
    finished: Path,
    files: dict[Path, Origin],
    renewed: Collection[Origin],
    output: Path,
    history: Collection[Path] = (),
    keep: Path | None = None,
) -> list[str]:
    """Publish `files`, drop what `renewed` made before but not now, and return the warnings.

    The files of `history` are published with them, and are never dropped. The file `keep` is
    not replaced without a copy, even if a render made it.
    """
    record = _read_record(output)
    made = {file.relative_to(finished).as_posix(): file for file in files}
    stale = [
        name
        for name, (origin, _) in record.items()
        if name not in made
        and (origin in renewed or not (output.parent / origin.document).exists())
    ]
    for name in made:
        if (output / name).is_dir():
            raise RenderError(f"{output.name}/{name} is a folder. Move it, and render again.")
    now = {name: digest(output / name) for name in (*made, *stale)}
    ours = {name for name in now if name in record and now[name] == record[name][1]}
    in_the_way = [n for n in made if n not in ours and now[n] not in (None, digest(made[n]))]
    kept = _folder_for_kept(output)
    warnings = [
        f"{output.name}/{name} was edited after it was rendered. Your version is kept as "
        f"{output.name}/{kept}/{name}."
        for name in in_the_way
        if name in record
    ]
    if unknown := [name for name in in_the_way if name not in record]:
        warnings.append(
            f"There is no record that glmreport wrote {', '.join(unknown)} in {output.name}. In "
            f"case they hold work of yours, they are kept in {output.name}/{kept}."
        )
    warnings += [
        f"{output.name}/{name} is no longer made, but it was edited, so it is left where it is."
        for name in stale
        if now[name] and name not in ours
    ]

    for name in ours & made.keys():
        if keep and keep.samefile(output / name):
            in_the_way.append(name)
            warnings.append(f"The earlier {name} is kept as {output.name}/{kept}/{name}.")

    record = {name: entry for name, entry in record.items() if name not in stale}
    record |= {name: (files[file], digest(file)) for name, file in made.items()}
    entries = {name: asdict(origin) | {"sha256": sha} for name, (origin, sha) in record.items()}
    (finished / RECORD).write_text(json.dumps(entries, indent=1, sort_keys=True), encoding="utf-8")
    copies = {f"{kept}/{name}": output / name for name in in_the_way}
    removed = dict.fromkeys(name for name in stale if name in ours)
    copies |= {file.relative_to(finished).as_posix(): file for file in history}
    change(output, {**copies, **made, **removed, RECORD: finished / RECORD})
    return warnings


def _read_record(output: Path) -> dict[str, tuple[Origin, str | None]]:
    try:
        entries = json.loads((output / RECORD).read_text(encoding="utf-8"))
        return {
            name: (Origin(entry["document"], entry["kind"]), entry["sha256"])
            for name, entry in entries.items()
            if (output / name).resolve().is_relative_to(output.resolve())
        }
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return {}  # then every file counts as the author's, which is safe


def _folder_for_kept(output: Path) -> str:
    names = (f"kept/{datetime.now():%Y-%m-%d}-{number}" for number in count(1))
    return next(name for name in names if not (output / name).exists())
