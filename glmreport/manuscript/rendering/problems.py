"""What went wrong in a render, in the author's terms: the message, the file and the line."""

import re
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript.cells import Line, read_lines

_ANSI = re.compile(r"\x1b\[[0-9;]*m")
_WARNING = re.compile(r"^(?:\[WARNING\]|WARNING(?: \(.*?:\d+\))?:?|WARN:) +(.+)$", re.MULTILINE)
_ERROR = re.compile(r"^(?:ERROR|FATAL|error|Error)\b.*?(?=^[Ss]tack trace|\Z)", re.M | re.DOTALL)
# Beyond the alphabets, punctuation and mathematics of the fonts that every PDF can draw on.
_UNCOMMON = re.compile(r"[\u0500-\u1dff\u2300-\U0010ffff]")
_NO_GLYPH = re.compile(r"[\0\uffff]")  # as a PDF of Typst's and one of XeLaTeX's read
_NO_FLOAT = re.compile(r"Unable to resolve crossref @(tbl|fig)-")  # references.py says more
_UNRESOLVED = {
    r"Unable to resolve crossref @(\S+)": "no equation or section has this label",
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
    warnings = _WARNING.findall(_ANSI.sub("", log))
    return [_explained(document, found) for found in warnings if not _NO_FLOAT.match(found)]


def missing_glyphs(pdf: Path, source: str) -> list[str]:
    """Typst and XeLaTeX print a box, and say nothing, for a character that no font has."""
    if not _UNCOMMON.search(source):
        return []
    from pypdf import PdfReader  # slow to import, and seldom needed

    pages = enumerate(PdfReader(pdf).pages, 1)
    numbers = [str(number) for number, page in pages if _NO_GLYPH.search(page.extract_text())]
    message = (
        f"{pdf.name} shows boxes on page {', '.join(numbers)}, for characters that no installed "
        "font has. Install one that has them (Noto Sans has most scripts)."
    )
    return [message] if numbers else []


def place_of(key: str, document: Path) -> str:
    """Where a document first cites a work or a label."""
    use = re.compile(rf"(?i)@{re.escape(key)}(?![\w-])")
    places = (line.place for line in read_lines(document) if use.search(line.text))
    return next(places, document.name)


def _explained(document: Path, warning: str) -> str:
    for pattern, reason in _UNRESOLVED.items():
        if key := re.match(pattern, warning):
            return f"{place_of(key[1], document)}: @{key[1]} is unresolved: {reason}."
    return f"{document.name}: {warning.strip()}"
