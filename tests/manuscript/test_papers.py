"""Whole papers, from the model to the page."""

import re
import shutil
from pathlib import Path

import docx
import pytest
from openxml_audit import OpenXmlValidator

from glmreport.cli import main
from tests.manuscript.documents import needs_latex, needs_poppler, pdf_pages, print_word, text_of
from tests.samples import study

pytestmark = [pytest.mark.render, needs_poppler]
EXAMPLE = Path(__file__).parents[2] / "example_manuscript"


def paper(folder, code, formats):
    cell = f"```{{python}}\nimport glmreport as gr\n{code}\n```\n"
    (folder / "manuscript.qmd").write_text(f"---\ntitle: Paper\n---\n\n{cell}", encoding="utf-8")
    assert main(["install", str(folder)]) == main(["render", str(folder), "--to", formats]) == 0
    return folder / "_output"


def test_the_example_is_valid_and_renders_the_same_twice(tmp_path, capsys):
    folder = shutil.copytree(EXAMPLE, tmp_path / "a paper", ignore=shutil.ignore_patterns("_*"))
    assert main(["install", str(folder)]) == main(["render", str(folder)]) == 0
    assert not capsys.readouterr().err
    output = folder / "_output"
    first = {path.name: text_of(path) for path in output.glob("[ms]*.*")}
    assert len(first) == 6
    for name in ("manuscript.docx", "supplement.docx"):
        assert OpenXmlValidator().validate(output / name).errors == []
    for suffix in ("docx", "pdf", "html"):
        assert "Table 5" in first[f"manuscript.{suffix}"]
        assert "Efron, B." in first[f"manuscript.{suffix}"]
        assert "Table S17" in first[f"supplement.{suffix}"]
    assert main(["render", str(folder), "--to", "docx"]) == 0
    assert all(text_of(path) == first[path.name] for path in output.glob("*.docx"))
    code = docx.Document(output / "supplement.docx").paragraphs[-1].text
    assert 70 < max(map(len, code.splitlines())) <= 78  # which Word fits on a line
    if shutil.which("soffice"):
        pages = pdf_pages(print_word(output / "manuscript.docx"))
        # Each float's number and note are on one page, and so all that lies between them.
        numbers = [re.findall(r"(?:Table|Figure) A?\d [A-Z]", page) for page in pages]
        assert [*map(len, numbers)] == [page.count("Note. ") for page in pages]
        assert " ".join(pages).partition("Discussion")[0].count("Note. ") == 8


def test_the_papers_count_example_in_one_cell(private_data, tmp_path):
    shutil.copy(private_data / "alcohol_consequences.txt", tmp_path)
    code = """
data = gr.read_data("alcohol_consequences.txt")
model = gr.fit("negpysum ~ C(gen) + purg + pre + ss", data, family="poisson",
               labels={"negpysum": "alcohol consequences", "purg": "positive urgency",
                       "gen": "gender", "pre": "planning", "ss": "sensation seeking"},
               levels={"gen": {1: "men", 2: "women"}})
gr.results_section(model, "purg", by="gen", at={"purg": [1, 2, 3, 4]})"""
    text = text_of(paper(tmp_path, code, "docx") / "manuscript.docx").replace("\xa0", " ")
    for phrase in (
        "IRR per unit = 1.38",
        "(Figure 1 and Table 2)",
        "14.25 [",
        "by Positive Urgency and Gender",
    ):
        assert phrase in text


@needs_latex
def test_users_text_stays_text_in_a_whole_section(tmp_path):
    level, label = "<$25k & n_1", r"*β* @x #1 [é] \b <b> a--b -1"
    study().assign(g=lambda d: d.gender.replace("women", level)).to_csv(
        tmp_path / "d é.csv", index=False
    )
    code = f"""
data = gr.read_data("d é.csv")
model = gr.fit("count ~ x * g", data, "poisson", ci="delta", labels={{"x": {label!r}}})
gr.results_section(model, "x", by="g")"""
    output = paper(tmp_path, code, "docx,pdf,html,latex")
    assert OpenXmlValidator().validate(output / "manuscript.docx").errors == []
    for name in ("manuscript.docx", "manuscript.html", "manuscript.pdf", "latex/manuscript.pdf"):
        text = text_of(output / name).replace(" ", "")
        for phrase in (f"as {label} went from", f"g was “{level}", f"by {label} and g"):
            assert phrase.replace(" ", "") in text, name
