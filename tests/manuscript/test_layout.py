"""Real renders of layout/manuscript.qmd, which has every part of an APA manuscript."""

import re
import shutil
import sys
import unicodedata
import zipfile
from pathlib import Path

import docx
import pytest
from openxml_audit import OpenXmlValidator

from glmreport.manuscript.extension import install
from glmreport.manuscript.quarto import TEMPLATES, find_quarto
from glmreport.manuscript.render import render
from tests.manuscript.documents import (
    needs_latex,
    needs_poppler,
    pdf_pages,
    run,
    text_of,
    word_part,
)

# One worker takes the module, so that each project is rendered once.
pytestmark = [pytest.mark.render, pytest.mark.xdist_group("layout")]

LAYOUT = Path(__file__).with_name("layout")
FORMATS = ["docx", "pdf", "html", *(["latex"] if shutil.which("xelatex") else [])]
PDFS = [
    pytest.param("manuscript.pdf", marks=needs_poppler),
    pytest.param("latex/manuscript.pdf", marks=[needs_poppler, needs_latex]),
]
FILES = ["manuscript.docx", "manuscript.html", *PDFS]
TITLE = "Every Part of a Manuscript: Cafés & <Tags> at 95%"


def _project(parent: Path, options: str = "") -> Path:
    folder = shutil.copytree(LAYOUT, parent / "my papér")
    shutil.copy(TEMPLATES / "_quarto.yml", folder)
    manuscript = folder / "manuscript.qmd"
    text = manuscript.read_text(encoding="utf-8").replace("---\n", f"---\n{options}", 1)
    manuscript.write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder = _project(tmp_path_factory.mktemp("usual"))
    assert render(folder, FORMATS).warnings == ["A note for the author"]
    return folder / "_output"


@pytest.fixture(scope="module")
def for_review(tmp_path_factory):
    options = "masked: true\nfloats-at-end: true\nline-numbers: true\npapersize: A4\n"
    folder = _project(tmp_path_factory.mktemp("review"), options)
    render(folder, FORMATS)
    return folder / "_output"


def assert_in_order(text: str, *pieces: str) -> None:
    # XeLaTeX gives Liberation Serif's semicolon as the Greek question mark, which is its double.
    rest = unicodedata.normalize("NFC", text)
    for piece in pieces:
        assert piece in rest, f"{piece!r} is missing or out of order in {text!r}"
        rest = rest.partition(piece)[2]


@pytest.mark.parametrize("name", FILES)
def test_the_parts_come_in_apa_order(output, name):
    assert_in_order(
        text_of(output / name),
        TITLE,
        "Ada Firstauthor",
        "Department of Psychology, North University",
        "Author Note",
        "https://orcid.org/0000-0002-1825-0097",
        "Correspondence concerning this article should be addressed to Ada Firstauthor",
        "Abstract",
        "Keywords: odds ratios, counts",
        TITLE,
        "gives the answer 42",
        "(Efron & Tibshirani, 1993; Halvorson et al., 2022)",
        "Table 1, Figure 1, Table A1, Appendix A and the Method section",
        "Level Four. Text runs on",
        "where the sentence carries on",
        "Table 1 Events in the Main Study",
        "References",
        "Writer, A. (2020). A book of my own. Example Press.",
        "Appendix A Survey Items Table A1",
        "Appendix B Further Works Bell and McCaffrey (2002)",
    )


@pytest.mark.parametrize("name", FILES)
def test_no_code_or_warning_reaches_the_manuscript(output, name):
    assert not re.search("import|PROGRESS|note for the author", text_of(output / name))


@pytest.mark.parametrize("name", PDFS)
def test_pages_have_a_running_head_and_sections_start_their_own(output, name):
    pages = pdf_pages(output / name)
    heads = [f"PARTS & β #1 {number} " for number in range(1, len(pages) + 1)]
    assert [page[: len(head)] for page, head in zip(pages, heads, strict=True)] == heads
    openings = [page.removeprefix(head) for page, head in zip(pages, heads, strict=True)]
    for opening in ("Abstract", f"{TITLE} The first", "References", "Appendix A", "Appendix B"):
        assert any(page.startswith(opening) for page in openings), opening


def test_word_has_the_page_and_styles_of_apa(output):
    document = docx.Document(output / "manuscript.docx")
    page, styles = document.sections[0], document.styles
    assert (page.page_width.inches, page.left_margin.inches, page.top_margin.inches) == (8.5, 1, 1)
    assert page.header.paragraphs[0].text.startswith("PARTS & β #1")
    assert styles["Normal"].paragraph_format.line_spacing == 2
    assert styles["Body Text"].paragraph_format.first_line_indent.inches == 0.5
    assert styles["Bibliography"].paragraph_format.first_line_indent.inches == -0.5
    used = set(re.findall(r'<w:[pr]Style w:val="(\w+)"', word_part(output / "manuscript.docx")))
    assert used <= {style.style_id for style in styles}


@pytest.mark.parametrize("name", ["manuscript.docx", "supplement.docx"])
def test_word_files_are_valid(output, for_review, name):
    for folder in (output, for_review):
        assert OpenXmlValidator().validate(folder / name).errors == []


@pytest.mark.parametrize("name", FILES)
def test_the_supplement_shares_the_analysis_and_shows_its_code(output, name):
    assert_in_order(
        text_of(output / name.replace("manuscript", "supplement")),
        f"Supplemental Materials {TITLE}",
        "answer was 42 (Writer, 2020). See Table S1. Table S1",
        "answer = 6 * 7",
        "References",
    )


def test_an_empty_line_parts_the_supplements_title_from_its_text(output):
    title, gap, *_ = docx.Document(output / "supplement.docx").paragraphs
    assert (title.text.endswith(TITLE), gap.text) == (True, "")


def test_word_keeps_each_caption_with_its_figure_or_first_row(output):
    document = docx.Document(output / "manuscript.docx")
    names = ("Float Number", "Float Title")
    captions = [p for p in document.paragraphs if p.style.name in names]
    headings = [p for t in document.tables for cell in t.rows[0].cells for p in cell.paragraphs]
    assert (len(captions), len(headings)) == (6, 4)
    for paragraph in captions + headings:
        formats = paragraph.paragraph_format, paragraph.style.paragraph_format
        assert any(own.keep_with_next for own in formats)
    # LibreOffice needs the field.
    assert all(paragraph._p.xpath("w:fldSimple") for paragraph in captions)


def test_the_code_runs_once_in_this_python(output):
    assert (output.parent / "runs.txt").read_text().splitlines() == [sys.executable]


def test_estimates_are_delivered_and_no_working_file_is_left(output):
    assert (output / "estimates/answer.csv").read_text() == "42"
    left = {file.name for file in output.parent.iterdir()} - {"runs.txt", "estimates"}
    given = {file.name for file in LAYOUT.iterdir()}
    assert left - given == {"_output", "_quarto.yml"}


@needs_latex
def test_the_latex_source_compiles_on_its_own(output, tmp_path):
    folder = shutil.copytree(output / "latex", tmp_path / "journal")
    log = run("xelatex", "-halt-on-error", "-interaction=nonstopmode", "manuscript.tex", cwd=folder)
    assert "Output written on manuscript.pdf" in log


def test_masking_leaves_no_author_in_any_file(for_review):
    files = [file for file in for_review.rglob("*") if file.suffix in (".docx", ".html", ".tex")]
    assert len(files) >= 4
    for file in files:
        if file.suffix == ".docx":
            with zipfile.ZipFile(file) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
        else:
            content = file.read_bytes()
        assert not re.search(b"Firstauthor|North Univ|Example Found|ada@|my pap", content), file


@pytest.mark.parametrize("name", PDFS)
def test_options_for_review_in_pdf(for_review, name):
    for file in (for_review / name, for_review / name.replace("manuscript", "supplement")):
        properties = run("pdfinfo", file)
        assert "(A4)" in properties
        assert "Firstauthor" not in properties + text_of(file)
    assert re.search(r"\d+ Method \d+ Level Two", text_of(for_review / name))


def test_options_for_review_in_word(for_review):
    for name in ("manuscript.docx", "supplement.docx"):
        assert round(docx.Document(for_review / name).sections[0].page_width.mm) == 210
        assert "<w:lnNumType" in word_part(for_review / name)


@pytest.mark.parametrize("name", FILES)
def test_floats_at_the_end_follow_the_references(for_review, name):
    pieces = ["References", "Events in the Main", "A Rising Line", "Survey Items", "Means of the"]
    assert_in_order(text_of(for_review / name), *pieces)


def test_plain_quarto_gives_the_same_text(output, tmp_path):
    folder = _project(tmp_path)
    install(folder)
    done = find_quarto().run("render", "--to", "glmreport-docx", "--no-execute-daemon", cwd=folder)
    assert done.returncode == 0, done.stdout
    assert text_of(folder / "_output/manuscript.docx") == text_of(output / "manuscript.docx")
    assert (folder / "_output/estimates/answer.csv").exists()
