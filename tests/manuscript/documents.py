"""Reading rendered documents back."""

import html
import re
import shutil
import subprocess
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import pytest

needs_poppler = pytest.mark.skipif(
    not shutil.which("pdftotext"), reason="needs Poppler's pdftotext"
)
needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
needs_latex = pytest.mark.skipif(not shutil.which("xelatex"), reason="needs XeLaTeX")


def write(folder, body, header="title: A Paper"):
    (folder / "manuscript.qmd").write_text(f"---\n{header}\n---\n\n{body}\n", encoding="utf-8")
    return folder


def cell(*lines):
    return "\n".join(["```{python}", *lines, "```\n\n"])


def snapshot(folder: Path) -> dict[str, bytes | None]:
    """Every file and folder within, hidden ones too, with each file's contents."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


def wait_until(condition: Callable[[], object], seconds: float = 90) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


def run(*command: str | Path, **options: object) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def word_part(file: Path, part: str = "word/document.xml") -> str:
    with zipfile.ZipFile(file) as archive:
        return archive.read(part).decode()


def print_word(file: Path) -> Path:
    """The PDF that LibreOffice makes of a Word file, beside it."""
    profile = f"-env:UserInstallation={(file.parent / 'office').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "pdf", file, cwd=file.parent)
    return file.with_suffix(".pdf")


def pdf_pages(file: Path) -> list[str]:
    pages = run("pdftotext", "-layout", file, "-").split("\f")[:-1]
    # XeLaTeX can give a semicolon as the Greek question mark, whose glyph it shares.
    return [" ".join(page.replace("\u037e", ";").split()) for page in pages]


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
