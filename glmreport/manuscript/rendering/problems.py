"""What went wrong in a render, in the author's terms: the message, the file and the line."""

import re
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript.cells import Line, read_lines

_ANSI = re.compile(r"\x1b\[[0-9;]*m")
_WARNING = re.compile(r"^(?:\[WARNING\]|WARNING(?: \(.*?:\d+\))?:?|WARN:) +(.+)$", re.MULTILINE)
_ERROR = re.compile(r"^(?:ERROR|FATAL|error|Error)\b.*?(?=^[Ss]tack trace|\Z)", re.M | re.DOTALL)
_UNRESOLVED = {
    r"Unable to resolve crossref @(\S+)": "no table, figure, equation or section has this label",
    r"Citeproc: citation (\S+) not found": "no work in the bibliography has this key",
}


def code_failure(line: Line, code: str, message: str) -> RenderError:
    return RenderError(f"{line.place}:\n    {code.strip()}\n{message}")


def quarto_failure(log: str) -> str:
    """Quarto's own error, without the settings that it echoes or its stack trace."""
    log = _ANSI.sub("", log)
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
