"""Reading rendered documents back."""

import html
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

needs_poppler = pytest.mark.skipif(
    not shutil.which("pdftotext"), reason="needs Poppler's pdftotext"
)
needs_latex = pytest.mark.skipif(not shutil.which("xelatex"), reason="needs XeLaTeX")


def run(*command: str | Path, **options: object) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def word_part(file: Path, part: str = "word/document.xml") -> str:
    with zipfile.ZipFile(file) as archive:
        return archive.read(part).decode()


def pdf_pages(file: Path) -> list[str]:
    pages = run("pdftotext", "-layout", file, "-").split("\f")[:-1]
    return [" ".join(page.split()) for page in pages]


def text_of(file: Path) -> str:
    """A document's words, with single spaces between them."""
    if file.suffix == ".pdf":
        return " ".join(pdf_pages(file))
    if file.suffix == ".docx":
        markup = re.sub(r"</w:p>|<w:br */>", " ", word_part(file))
    else:
        body = file.read_text(encoding="utf-8").partition("<body")[2]
        markup = re.sub(r"(?s)<(script|style).*?</\1>", "", body)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())
