"""References between a manuscript and its supplement.

Only Quarto knows a float's number. So each document is set with the other's numbers as they last
were, reports its own, and is set again if those that it used have changed.
"""

import json
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from glmreport.errors import RenderError
from glmreport.manuscript.rendering.problems import place_of
from glmreport.manuscript.revision.history import FOLDER, fingerprint
from glmreport.manuscript.settings import read_settings

_GENERATED = ("tbl-s-", "fig-s-")  # by `supplement`


@dataclass(frozen=True)
class Labels:
    """A document's floats in one format, the labels that it cites, and those it found elsewhere."""

    names: dict[str, str] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)
    cited: list[str] = field(default_factory=list)
    borrowed: dict[str, str] = field(default_factory=dict)

    def elsewhere(self, other: "Labels") -> dict[str, str]:
        """The other's names. A label that both documents have means a document's own float."""
        return {label: name for label, name in other.names.items() if label not in self.names}

    def took(self, elsewhere: dict[str, str]) -> bool:
        """Whether it would read the same if it were given these names."""
        return self.borrowed == _among(elsewhere, self.cited)

    def agrees_with(self, other: "Labels") -> bool:
        return self.took(self.elsewhere(other))

    @staticmethod
    def offer(elsewhere: dict[str, str], exchange: Path) -> dict[str, str]:
        """Make the folder through which the extension is told, and give its variable."""
        exchange.mkdir()
        (exchange / "elsewhere.json").write_text(json.dumps(elsewhere), encoding="utf-8")
        return {"GLMREPORT_LABELS": str(exchange)}

    @staticmethod
    def reported(exchange: Path) -> "Labels":
        def read(name: str) -> Any:  # an author's own _extension.yml may lack the filters
            file = exchange / f"{name}.json"
            return json.loads(file.read_bytes()) if file.exists() else {}

        elsewhere, cited, floats = map(read, ("elsewhere", "cited", "floats"))
        names, titles = ({own["label"]: own[key] for own in floats} for key in ("name", "title"))
        return Labels(names, titles, sorted(cited), _among(elsewhere, sorted(cited)))

    def save(self, document: Path, format: str, output: Path) -> Path:
        (file := _file(document, format, output)).parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(vars(self)), encoding="utf-8")
        return file

    @staticmethod
    def last(document: Path | None, format: str = "*") -> "Labels":
        """Those of its file in _output, in this format or else in the one that changed last."""
        if document is None:
            return Labels()
        pattern = _file(document, format, document.parent / "_output")
        try:
            file = max(pattern.parent.glob(pattern.name), key=lambda file: file.stat().st_mtime)
            return Labels(**json.loads(file.read_bytes()))
        except (OSError, ValueError, TypeError):
            return Labels()


def _among(names: dict[str, str], labels: list[str]) -> dict[str, str]:
    return {label: names[label] for label in labels if label in names}


def _file(document: Path, format: str, output: Path) -> Path:
    return output / FOLDER / f"labels-{fingerprint(document.name)}-{format}.json"


def companion(document: Path, rendered: list[Path]) -> Path | None:
    """A supplement's manuscript, or the first supplement to a manuscript."""
    if others := [other for other in rendered if other != document]:
        return others[0]
    if name := read_settings(document).get("supplement-to"):
        return manuscript if (manuscript := document.parent / str(name)).is_file() else None
    for other in sorted(document.parent.glob("*.qmd"), key=lambda f: (f.stem != "supplement", f)):
        try:
            if read_settings(other).get("supplement-to") == document.name:
                return other
        except (RenderError, OSError):  # it is not being rendered
            continue
    return None


def check_alone(document: Path, own: Labels, other: Path, theirs: Labels) -> list[str]:
    """The warnings for a document that is rendered without its companion."""
    both = "Render the whole folder, so that the two agree."
    warnings = []
    if own.borrowed:
        warnings.append(
            f"{document.name} gives the numbers that {other.name} had when it was last rendered. "
            f"If that has changed: {both}"
        )
    if not theirs.agrees_with(own):
        warnings.append(
            f"The files of {other.name} in _output refer to numbers that {document.name} no longer "
            f"has. {both}"
        )
    return warnings


def check_known(
    document: Path, own: Labels, other: Path | None, theirs: Labels, is_alone: bool, is_final: bool
) -> list[str]:
    """A warning for each unknown label, which may be that of a table that is yet to be made.

    It is an error in a file for a journal, and for a label that `supplement` should have made.
    """
    known, warnings = theirs.names | own.names, []
    for label in (label for label in own.cited if label.startswith(("tbl-", "fig-"))):
        if label in known:
            continue
        place = place_of(label, document)
        message = f"{place}: @{label} is unresolved: no table or figure has this label."
        if nearest := get_close_matches(label, known, n=1, cutoff=0.75):
            message += f" Did you mean @{nearest[0]}?"
        if other and is_alone:
            message += f" If it is in {other.name}, render the whole folder."
        if is_final or (label.startswith(_GENERATED) and not is_alone):
            listed = f"\n\n{other.name} has:\n{listing(theirs)}" if other and theirs.names else ""
            raise RenderError(message + listed)
        warnings.append(message)
    return warnings


def listing(labels: Labels) -> str:
    width = max(map(len, labels.names), default=0)
    return "\n".join(
        f"  @{label:{width}}  {name}  {labels.titles[label]}".replace("\u00a0", " ").rstrip()
        for label, name in labels.names.items()
    )
