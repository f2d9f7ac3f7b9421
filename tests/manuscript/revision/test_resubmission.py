"""One masked paper, rendered for submission, revised, and compared with its first version."""

import gzip
import shutil
from contextlib import redirect_stdout
from io import StringIO

import docx
import pypdf
import pytest
from openxml_audit import OpenXmlValidator
from PIL import Image

from glmreport.cli import main
from glmreport.errors import RenderError
from glmreport.manuscript.render import render
from glmreport.manuscript.revision import diff
from glmreport.manuscript.revision.package import unpack
from tests.manuscript.documents import cell, snapshot, text_of, word_part, write
from tests.manuscript.revision.editing import Editor, reading

HEADER = """title: Sleep and Recall
masked: true
author:
  - name: Firstname Quillon
    affiliations: [First University]
author-note: Funded by the Zephyr Trust.
abstract: |
  **Objective:** To test recall.

  **Method:** We tested `{python} n` students."""


def body(n, verb):
    return "".join(
        [
            cell("import matplotlib.pyplot as plt", f"n = {n}  # from Quillon"),
            f"<!-- Ask Quillon. -->\n\nRecall {verb} in `{{python}} n` students.\n\n",
            cell("#| output: asis", "print(f'| Group | Size |\\n|---|---|\\n| All | {n + 1} |')"),
            cell("#| label: fig-line", "#| fig-cap: A Line", "plt.plot([0, n]); plt.show()"),
            "![A Photograph](photo.png){#fig-photo}\n",
        ]
    )


def command(*arguments):
    with redirect_stdout(StringIO()) as printed:
        assert main([*map(str, arguments)]) == 0
    return printed.getvalue()


@pytest.fixture(scope="module")
def submitted(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("submitted"), body(120, "rose"), HEADER)
    Image.new("RGB", (40, 30), "gray").save(folder / "photo.png")
    return folder, render(folder, ["docx"], submission=True)


@pytest.fixture
def paper(submitted, tmp_path):
    return shutil.copytree(submitted[0], tmp_path / "paper")


def rendering(test):
    return pytest.mark.render(pytest.mark.xdist_group("resubmission")(test))


@rendering
def test_each_drawn_figure_has_a_vector_file_and_a_tiff(submitted):
    folder = submitted[0] / "_output/submission"
    assert {f.name for f in folder.iterdir()} == {
        "figure-1.pdf",
        "figure-1.tiff",
        "title-page.docx",
    }
    (page,) = pypdf.PdfReader(folder / "figure-1.pdf").pages
    assert "120" in page.extract_text() and not page.images
    with Image.open(folder / "figure-1.tiff") as image:
        assert image.info["dpi"] == (600, 600)
        assert image.width / 600 == pytest.approx(page.mediabox.width / 72, rel=0.02)
    (warning,) = submitted[1].warnings
    assert warning.startswith("Figure 2 is no PNG that the code drew")


@rendering
def test_a_structured_abstract_has_a_paragraph_for_each_heading(submitted):
    paragraphs = docx.Document(submitted[0] / "_output/manuscript.docx").paragraphs
    abstract = [(p.runs[0].bold, p.text) for p in paragraphs if p.style.name == "Abstract"]
    assert abstract == [
        (True, "Objective: To test recall."),
        (True, "Method: We tested 120 students."),
    ]


@rendering
def test_only_the_title_page_names_the_author(submitted):
    output = submitted[0] / "_output"
    page = output / "submission/title-page.docx"
    assert reading(page) == [
        *("Sleep and Recall", "Firstname Quillon", "First University"),
        *("Author Note", "Funded by the Zephyr Trust."),
    ]
    assert not OpenXmlValidator().validate(page).errors
    for file in set(filter(lambda f: f.is_file(), output.rglob("*"))) - {page}:
        data = file.read_bytes()
        data = gzip.decompress(data) if file.suffix == ".gz" else data
        data = b"".join(unpack(data).values()) if file.suffix == ".docx" else data
        assert not any(word in data for word in (b"Quillon", b"Zephyr", b"{python}")), file


@rendering
def test_the_marked_up_copy_and_the_changed_numbers(paper):
    editor = Editor(paper / "_output/manuscript.docx", author="Firstname Quillon")
    old = editor.comment("Recall rose", "Is this right?").save(paper.parent / "old.docx")
    write(paper, body(98, "fell"), HEADER)
    printed = command("diff", paper, old)
    assert printed.startswith("Changed conclusions:\n  Sample size: 120 -> 98")
    assert "121 -> 99" in printed and "Words: abstract 9; text 5;" in printed

    marked = paper / "_output/manuscript-changes.docx"
    assert not OpenXmlValidator().validate(marked).errors
    assert reading(marked) == reading(paper / "_output/manuscript.docx")
    document = docx.Document(marked).element
    assert document.xpath("//w:tbl//w:delText/text()") == ["121"]
    assert sorted(document.xpath("//w:delText/text()")) == ["120", "120", "121", "rose"]
    assert len(document.xpath("//w:del//w:drawing")) == 1
    assert "Quillon" not in word_part(marked, "docProps/core.xml") + word_part(marked)
    assert "Is this right" not in word_part(marked, "word/comments.xml")


@rendering
def test_an_unmasked_earlier_file_is_refused(paper):
    editor = Editor(paper / "_output/manuscript.docx", tracked=False)
    old = editor.add("Sleep and Recall", "Firstname Quillon").save(paper.parent / "old.docx")
    before = snapshot(write(paper, "Recall rose.", HEADER.partition("\nabstract")[0]))
    with pytest.raises(RenderError, match=r"old\.docx names an author"):
        render(paper, ["docx"], earlier=old)
    assert snapshot(paper) == before


@rendering
def test_the_last_render_is_kept_when_it_is_the_earlier_file(paper):
    write(paper, "Recall fell.", HEADER.partition("\nabstract")[0])
    render(paper, ["docx"], earlier=paper / "_output/manuscript.docx")
    (kept,) = (paper / "_output/kept").glob("*/manuscript.docx")
    assert "Recall rose" in text_of(kept)


@pytest.mark.render
def test_a_title_page_has_the_manuscripts_word_count_and_a_supplement_its_own_copy(tmp_path):
    write(tmp_path, "Recall rose with sleep.", "title: T\njournal-style: ama")
    supplement = tmp_path / "supplement.qmd"
    supplement.write_text("---\nsupplement-to: manuscript.qmd\n---\n\nHere are ten items.")
    render(tmp_path, ["docx"], submission=True)
    assert reading(tmp_path / "_output/submission/title-page.docx")[-1] == "Word Count: 4"
    old = shutil.copy(tmp_path / "_output/supplement.docx", tmp_path / "old.docx")
    supplement.write_text(supplement.read_text().replace("ten", "nine"))
    assert not render(tmp_path, ["docx"], earlier=old).warnings
    marked = docx.Document(tmp_path / "_output/supplement-changes.docx").element
    assert marked.xpath("//w:delText/text()") == ["ten"]


def test_a_damaged_file_or_a_missing_extra_is_named_before_any_work(tmp_path, monkeypatch, capsys):
    (old := write(tmp_path, "Text.") / "old.docx").write_text("Dear editor")
    assert main(["diff", str(tmp_path), str(old)]) == 1
    assert "old.docx is damaged" in capsys.readouterr().err
    monkeypatch.setattr(diff, "find_spec", lambda name: None)
    assert main(["diff", str(tmp_path), str(old)]) == 1
    assert 'pip install "glmreport[revision]"' in capsys.readouterr().err
    assert not (tmp_path / "_output").exists()
