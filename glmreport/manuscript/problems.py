"""What went wrong in a render, in the author's terms: the message, the file and the line."""

import re
from pathlib import Path
from typing import Any

from glmreport.manuscript.cells import Line, read_cells, read_lines

_ANSI = re.compile(r"\x1b\[[0-9;]*m")
_WARNING = re.compile(r"^(?:\[WARNING\]|WARNING(?: \(.*?:\d+\))?:?|WARN:) +(.+)$", re.MULTILINE)
_ERROR = re.compile(r"^(?:ERROR|FATAL|error|Error)\b.*?(?=^[Ss]tack trace|\Z)", re.M | re.DOTALL)
_UNRESOLVED = {
    r"Unable to resolve crossref @(\S+)": "no table, figure, equation or section has this label",
    r"Citeproc: citation (\S+) not found": "no work in the bibliography has this key",
}


def code_failure(document: Path, entry: dict[str, Any]) -> str:
    """The message for an error in the kernel's journal."""
    if "expression" in entry:
        line = _first_line(document, r"`\{python\}\s+" + re.escape(entry["expression"].strip()))
        code = entry["expression"]
    else:
        cells = [cell for cell in read_cells(document) if cell.code.strip() == entry["code"]]
        lines = cells[entry["repeat"]].lines if entry["repeat"] < len(cells) else ()
        line = lines[min(entry["line"], len(lines)) - 1] if lines else None
        code = line.text if line else entry["code"]
    return f"{line.place if line else document.name}:\n    {code.strip()}\n{entry['error']}"


def quarto_failure(log: str) -> str:
    """Quarto's own error, without the settings that it echoes or its stack trace."""
    log = _ANSI.sub("", log)
    if "--output-dir flag can only be used" in log:
        return "Its Quarto project leaves it out. Add it to the `render` list in _quarto.yml."
    error = _ERROR.search(log)
    return (error[0] if error else log).strip().removeprefix("ERROR:").strip()


def quarto_warnings(document: Path, log: str) -> list[str]:
    return [_explained(document, found) for found in _WARNING.findall(_ANSI.sub("", log))]


def _explained(document: Path, warning: str) -> str:
    for pattern, reason in _UNRESOLVED.items():
        if key := re.match(pattern, warning):
            line = _first_line(document, rf"(?i)@{re.escape(key[1])}(?![\w-])")
            return f"{line.place if line else document.name}: @{key[1]} is unresolved: {reason}."
    return f"{document.name}: {warning.strip()}"


def _first_line(document: Path, pattern: str) -> Line | None:
    return next((line for line in read_lines(document) if re.search(pattern, line.text)), None)
