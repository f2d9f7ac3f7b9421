"""Real renders of floats.qmd, whose code runs once and whose Markdown then serves every format."""

import re
import shutil
import subprocess
from pathlib import Path

import docx
import lxml.html
import pytest
from openxml_audit import OpenXmlValidator

from glmreport.manuscript.extension import install
from glmreport.manuscript.quarto import find_quarto

pytestmark = [pytest.mark.render, pytest.mark.xdist_group("apa-floats")]

TYPED = """<$25k & n_1 *a* @x #1 [b] \\(c\\) <b> -- "q" it's $9 ~ ^ `t` {{< y >}} // 95% CIs βé"""
CAPTIONS = [
    ("Table 1", "Caption of the Cell"),
    ("Table 2", TYPED),
    ("Table 3", "Seven Categories"),
    ("Table 4", "Sixty Rows"),
    ("Table 5", "Changed With Methods"),
    ("Table 6", "Caption Without a Label"),
    ("Figure 1", "Caption of the Figure"),
    ("Figure 2", "Title From labs"),
    ("Figure 3", "Caption As Is"),
    ("Table 7", "Seven Categories"),
    ("Figure 4", "Built-In Title of the Figure"),
]
REFERENCES = "Table 1, Table 2, Table 4, Table 5, Figure 1, Figure 2, Figure 3."
needs_pdftotext = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")


def spaced(text):
    return " ".join(text.split())


def render(folder, source, to, output):
    done = find_quarto().run("render", source, "--to", to, "--no-execute-daemon", cwd=folder)
    assert done.returncode == 0, done.stdout
    return folder / output


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two words")
    install(folder)
    header = (
        "---\ntitle: Floats\nkeep-md: true\nlatex-auto-install: false\nlatex-max-runs: 2\n---\n"
    )
    cells = Path(__file__).with_name("floats.qmd").read_text(encoding="utf-8")
    (folder / "floats.qmd").write_text(f"{header}\n{cells}", encoding="utf-8")
    render(folder, "floats.qmd", "glmreport-html", "floats.html")
    next(folder.glob("floats*.md")).rename(folder / "kept.md")
    return folder


def test_html(folder):
    page = lxml.html.parse(folder / "floats.html").getroot()
    captions = [tuple(spaced(p.text_content()) for p in c) for c in page.iter("figcaption")]
    assert captions == CAPTIONS
    assert f"{REFERENCES} Inline p {TYPED} ends." in spaced(page.body.text_content())
    assert [image.get("alt") for image in page.iter("img")] == [f"Alt {TYPED}"] * 4


def test_word(folder):
    path = render(folder, "kept.md", "glmreport-docx", "kept.docx")
    assert OpenXmlValidator().validate(path).errors == []
    document = docx.Document(path)

    def styled(name):
        return [spaced(p.text) for p in document.paragraphs if p.style.name == name]

    assert list(zip(styled("Float Number"), styled("Float Title"), strict=True)) == CAPTIONS
    assert styled("Float Note").count(f"Note. {TYPED}") == 4
    prose = spaced(" ".join(paragraph.text for paragraph in document.paragraphs))
    assert f"{REFERENCES} Inline p {TYPED} ends." in prose
    assert f"1. {TYPED} Table 7. - Dash = Equals + Plus" in prose
    assert [len(table.columns) for table in document.tables] == [6, 2, 8, 12, 3, 8, 8]
    assert [spaced(cell.text) for cell in document.tables[1].rows[1].cells] == [TYPED, TYPED]
    for element in ("wp:docPr", "pic:cNvPr"):
        found = document.element.xpath(f"//{element}/@descr")
        assert list(map(spaced, found)) == [f"Alt {TYPED}"] * 4


def pdf_text(path):
    words = ["pdftotext", "-raw", path, "-"]
    return subprocess.run(words, capture_output=True, encoding="utf-8", check=True).stdout


def assert_long_table_is_whole(text):
    pages = [page for page in text.split("\f") if re.search(r"Row \d", page)]
    assert len(pages) > 1
    assert all("Wave 0" in page for page in pages)
    assert re.findall(r"Row (\d+)", text) == [str(row) for row in range(60)]
    assert "Note." in pages[-1].split("Row 59")[1]


@needs_pdftotext
@pytest.mark.parametrize("to", ["glmreport-typst", "glmreport-pdf"])
def test_pdf(folder, to):
    if to == "glmreport-pdf" and not shutil.which("xelatex"):
        pytest.skip("needs xelatex")
    text = pdf_text(render(folder, "kept.md", to, "kept.pdf"))
    assert_long_table_is_whole(text)
    # Text comes out of a PDF with spaces of its own.
    solid = "".join(text.split())
    expected = [*map("".join, CAPTIONS), f"{REFERENCES} Inline p {TYPED} ends.", f"Note. {TYPED}"]
    assert [piece for piece in expected if piece.replace(" ", "") not in solid] == []


@needs_pdftotext
def test_without_the_extension(folder):
    text = pdf_text(render(folder, "kept.md", "typst", "kept.pdf"))
    assert_long_table_is_whole(text)
    assert re.findall(r"(\w+ \d):", spaced(text)) == [number for number, _ in CAPTIONS]
