"""A document's options, merged from its header and its project as Quarto merges them."""

import os
from functools import reduce
from pathlib import Path
from typing import Any

from glmreport.manuscript.cells import parse_yaml, project_root, read_lines, split_header
from glmreport.manuscript.quarto import EXTENSION, TEMPLATES

# The options that bear on how code runs. Each may stand under `execute` or beside it.
_EXECUTE = (
    *("eval", "error", "output", "enabled", "ipynb-shell-interactivity"),
    *("fig-width", "fig-height", "fig-format", "fig-dpi"),
)


def folders_above(document: Path) -> list[Path]:
    """From the project's folder down to the document's."""
    root = project_root(document.parent)
    return [folder for folder in reversed(document.parents) if folder.is_relative_to(root)]


def read_settings(document: Path) -> dict[str, Any]:
    """The project's options, under those of each folder, under the document's own."""
    return reduce(_merged, _layers(document))


def execute_options(document: Path, target: str = "glmreport-docx") -> dict[str, Any]:
    """How the code runs for a Quarto format, and the size of its figures."""
    extension = _read(TEMPLATES / EXTENSION / "_extension.yml")["contributes"]["formats"]["common"]
    options: dict[str, Any] = {}
    for layer in (extension, *_layers(document)):
        for place in (layer, _within(_within(layer, "format"), target)):
            given = place | _within(place, "execute")
            options |= {name: given[name] for name in _EXECUTE if name in given}
            if isinstance(place.get("execute"), bool):
                options["enabled"] = place["execute"]
    return options if options.get("enabled", True) else options | {"eval": False}


def listed(value: Any) -> list[Any]:
    """An option that takes one value or several."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _layers(document: Path) -> list[dict[str, Any]]:
    root, *below = folders_above(document)
    project = _read(root / "_quarto.yml")
    chosen = os.environ.get("QUARTO_PROFILE", "").replace(",", " ").split()
    profiles = chosen or listed(_within(project, "profile").get("default"))
    files = [
        *(root / f"_quarto-{profile}.yml" for profile in reversed(profiles)),
        root / "_quarto.yml.local",
        *(folder / "_metadata.yml" for folder in (root, *below)),
    ]
    header = parse_yaml(split_header(read_lines(document))[0][1:-1])
    return [project, *map(_read, files), _with_metadata_files(header, document.parent)]


def _read(file: Path) -> dict[str, Any]:
    return _with_metadata_files(parse_yaml(read_lines(file)), file.parent) if file.is_file() else {}


def _with_metadata_files(settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    names = [*listed(settings.get("metadata-file")), *listed(settings.get("metadata-files"))]
    return reduce(_merged, (parse_yaml(read_lines(folder / name)) for name in names), settings)


def _within(settings: dict[str, Any], key: str) -> dict[str, Any]:
    return settings[key] if isinstance(settings.get(key), dict) else {}


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}
