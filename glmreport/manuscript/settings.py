"""A document's options, merged from its header and its project as Quarto merges them."""

import os
from functools import reduce
from pathlib import Path
from typing import Any

from glmreport.manuscript.cells import folders_above, parse_yaml, read_lines, split_header
from glmreport.manuscript.extension import file_in_use

# The options that bear on how code runs. Each may stand under `execute` or beside it.
_EXECUTE = (
    *("eval", "error", "output", "enabled", "ipynb-shell-interactivity"),
    *("fig-width", "fig-height", "fig-format", "fig-dpi"),
)


def read_settings(document: Path) -> dict[str, Any]:
    """The project's options, under those of each folder, under the document's own."""
    return reduce(_merged, (options for _, options in option_sets(document)))


def execute_options(document: Path, target: str = "glmreport-docx") -> dict[str, Any]:
    """How the code runs for a Quarto format, and the size of its figures."""
    extension = _read(file_in_use(document, "_extension.yml"))["contributes"]["formats"]["common"]
    options: dict[str, Any] = {}
    for layer in (extension, *(options for _, options in option_sets(document))):
        for place in (layer, _within(_within(layer, "format"), target)):
            given = place | _within(place, "execute")
            options |= {name: given[name] for name in _EXECUTE if name in given}
            if isinstance(place.get("execute"), bool):
                options["enabled"] = place["execute"]
    return options if options.get("enabled", True) else options | {"eval": False}


def listed(value: Any) -> list[Any]:
    """An option that takes one value or several."""
    return value if isinstance(value, list) else [] if value is None else [value]


def option_sets(document: Path) -> list[tuple[Path, dict[str, Any]]]:
    """Each file that gives the document options, with those options. Later ones win."""
    folders = folders_above(document.resolve())
    project = folders[0] / "_quarto.yml"
    chosen = os.environ.get("QUARTO_PROFILE", "").replace(",", " ").split()
    profiles = chosen or listed(_within(_read(project), "profile").get("default"))
    files = [
        project,
        *(project.with_name(f"_quarto-{profile}.yml") for profile in reversed(profiles)),
        project.with_name("_quarto.yml.local"),
        *(folder / "_metadata.yml" for folder in folders),
    ]
    header = parse_yaml(split_header(read_lines(document))[0][1:-1])
    found = []
    for file, options in [*((file, _read(file)) for file in files), (document, header)]:
        names = [*listed(options.get("metadata-file")), *listed(options.get("metadata-files"))]
        found += [(file, options), *((file.parent / n, _read(file.parent / n)) for n in names)]
    return found


def _read(file: Path) -> dict[str, Any]:
    return parse_yaml(read_lines(file)) if file.is_file() else {}


def _within(settings: dict[str, Any], key: str) -> dict[str, Any]:
    return settings[key] if isinstance(settings.get(key), dict) else {}


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}
