"""A document's options, merged from its header and its project as Quarto merges them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from glmreport.manuscript.cells import (
    Prose,
    folders_above,
    parse_yaml,
    read_body,
    read_header,
    read_lines,
    yaml_file,
)
from glmreport.manuscript.extension import file_in_use

Options = dict[str, Any]

# The options that bear on how code runs. Each may stand under `execute` or beside it.
_EXECUTE = (
    *("eval", "error", "output", "enabled", "ipynb-shell-interactivity"),
    *("fig-width", "fig-height", "fig-format", "fig-dpi"),
)
_FENCED = re.compile(r"(?ms)^\s*(`{3,}).*?^\s*\1")
_YAML_BLOCK = re.compile(r"(?ms)^--- *\n(?! *\n)(.*?)^(?:---|\.\.\.) *$")
_VARIABLE = re.compile(r"""(?m)^\s*(?:export )?(\w+) *= *(?:(["'])(.*?)\2|([^#\n]*))""")


def read_settings(document: Path) -> Options:
    """The project's options, under those of each folder, under the document's own."""
    return reduce(merged, (options for _, options in option_sets(document)))


def execute_options(document: Path, target: str = "glmreport-docx") -> Options:
    """How the code runs for a Quarto format, and the size of its figures."""
    extension = _read(file_in_use(document, "_extension.yml"))["contributes"]["formats"]["common"]
    options: Options = {}
    for layer in (extension, *(options for _, options in option_sets(document))):
        for place in (layer, within(within(layer, "format"), target)):
            given = place | within(place, "execute")
            options |= {name: given[name] for name in _EXECUTE if name in given}
            if isinstance(place.get("execute"), bool):
                options["enabled"] = place["execute"]
    return options if options.get("enabled", True) else options | {"eval": False}


def option_sets(document: Path) -> list[tuple[Path, Options]]:
    """Each file that gives the document options, with those options. Later ones win."""
    root, *_ = folders = folders_above(document.resolve())
    files = [
        yaml_file(root, "_quarto"),
        *(yaml_file(root, f"_quarto-{profile}") for profile in reversed(_profiles(root))),
        yaml_file(root, "_quarto", ".local"),
        *(yaml_file(folder, "_metadata") for folder in folders),
    ]
    given = [(file, _read(file)) for file in files]
    given += [(document, block) for block in _yaml_blocks(document)]
    found = []
    for file, options in given:
        names = [*listed(options.get("metadata-file")), *listed(options.get("metadata-files"))]
        found += [(file, options), *((file.parent / n, _read(file.parent / n)) for n in names)]
    return found


def project_variables(root: Path) -> dict[str, str]:
    """The environment variables that a project's files and profiles give to its code."""
    profiles = _profiles(root)
    own = _variables(root, "", *(f"-{profile}" for profile in reversed(profiles)), ".local")
    own = {name: value for name, value in own.items() if name not in os.environ}
    return own | {"QUARTO_PROFILE": ",".join(profiles)}


def listed(value: Any) -> list[Any]:
    """An option that takes one value or several."""
    return value if isinstance(value, list) else [] if value is None else [value]


def within(options: Options, key: str) -> Options:
    return options[key] if isinstance(options.get(key), dict) else {}


def with_option(text: str, key: str, value: object) -> str:
    """YAML with one option replaced, or with `None` removed."""
    # As nodes, since PyYAML would read the other values by older rules than Quarto's.
    old = yaml.compose(text, yaml.BaseLoader)
    new: Any = yaml.compose(yaml.safe_dump({} if value is None else {key: value}), yaml.BaseLoader)
    new.value[:0] = [pair for pair in old.value if pair[0].value != key] if old else []
    new.flow_style = False
    return yaml.serialize(new, Dumper=yaml.BaseDumper, allow_unicode=True)


def _profiles(root: Path) -> list[str]:
    project, local = (
        within(_read(yaml_file(root, "_quarto", end)), "profile") for end in ("", ".local")
    )
    named = os.environ.get("QUARTO_PROFILE") or _variables(root, "", ".local").get("QUARTO_PROFILE")
    default = listed(local.get("default") or project.get("default"))
    active = re.findall(r"[^, ]+", named or ",".join(map(str, default)))
    groups = listed(project.get("group"))
    for group in groups if all(isinstance(each, list) for each in groups) else [groups]:
        if set(group).isdisjoint(active):
            active += group[:1]
    return active


def _variables(root: Path, *endings: str) -> dict[str, str]:
    files = filter(Path.is_file, (root / f"_environment{ending}" for ending in endings))
    text = "\n".join(file.read_text(encoding="utf-8-sig") for file in files)
    return {name: quoted or bare.strip() for name, _, quoted, bare in _VARIABLE.findall(text)}


def _yaml_blocks(document: Path) -> Iterator[Options]:
    """The header, and any YAML further down, such as the header of an included file."""
    yield parse_yaml(read_header(document))
    for part in read_body(document):
        text = part.without_comments().text if isinstance(part, Prose) else ""
        for block in _YAML_BLOCK.findall(_FENCED.sub("", text)):
            with suppress(yaml.YAMLError):  # a table, or text between two rules
                if isinstance(options := yaml.safe_load(block), dict):
                    yield options


def _read(file: Path) -> Options:
    return parse_yaml(read_lines(file)) if file.is_file() else {}


def merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: merged(under.get(key), value) for key, value in over.items()}
