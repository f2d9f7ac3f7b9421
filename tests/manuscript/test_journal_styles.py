"""One line of YAML restyles a whole paper."""

import shutil
import zipfile
from pathlib import Path

import pytest
from openxml_audit import OpenXmlValidator

from glmreport.errors import GlmReportError, RenderError
from glmreport.manuscript.extension import install
from glmreport.manuscript.journal_style import style_of, style_under_quarto
from glmreport.manuscript.quarto import TEMPLATES, find_quarto
from glmreport.manuscript.render import render
from glmreport.manuscript.revision.merge import merge
from tests.manuscript.documents import cell, needs_latex, needs_poppler, text_of, word_part, write
from tests.manuscript.revision.editing import Editor

HEADER = """title: Two Arms
author:
  - {name: First Author, degrees: MD, corresponding: true, email: a@example.org,
     affiliations: [First University]}
  - {name: Second Author, affiliations: [Second University]}
abstract: |
  We compared two arms.
"""
PROSE = """Ratios mislead many readers [@king2000]. As @bell2002 showed, small samples matter
[@zou2004; @king2000]; large ones matter less.[^a] See @sec-sizes and @tbl-b.

[^a]: An aside.

# Results

## Sizes {#sec-sizes}

"""
# The odds are 2/8 and 6/4. So OR = 6, b = ln 6, and SE² = 1/2 + 1/8 + 1/6 + 1/4.
CODE = cell(
    "import glmreport as gr, pandas as pd",
    'data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})',
    'model = gr.fit("y ~ t", data, "logistic", trials="n", ci="delta")',
) + cell("#| label: tbl-b", "#| tbl-cap: Both Arms", 'gr.coef_table(model).cols_hide("std_error")')
SUPPLEMENT = "---\nsupplement-to: manuscript.qmd\n---\n\nSee @tbl-s.\n\n" + cell(
    "#| label: tbl-s",
    "import glmreport as gr, pandas as pd",
    'gr.apa_table(pd.DataFrame({"Size": [12345], "p": [0.234]}), "More")',
)
EXPECTED = {
    "ama": (
        "First Author, MD1; Second Author2",
        "Corresponding Author: First Author, MD, First University (a@example.org).",
        "Word Count: 23",
        "many readers.1 As Bell and McCaffrey2 showed, small samples matter1,3; large",
        "Table 1. Both Armsa",
        "0.81-44.35",
        "Abbreviations: AIC, Akaike information criterion; OR, odds ratio.",
        "Zou G. A modified Poisson regression approach",
        "Am J Epidemiol. 2004;159(7):702-706.",
    ),
    "economics": (
        "By First Author and Second Author*",
        "* First Author: First University (email: a@example.org); Second Author: Second",
        "many readers (King, Tomz, and Wittenberg 2000). As Bell and McCaffrey (2002) showed",
        "See Section IA and Table 1. I. Results A. Sizes",
        "Table 1—Both Arms",
        "1.792*",
        "(1.021)",
        "Notes: Model-based standard errors are in parentheses.",
        "*p < 0.10. **p < 0.05. ***p < 0.01.",
        "Zou, Guangyong. 2004. “A Modified Poisson Regression Approach",
    ),
}
IN_SUPPLEMENT = {
    "ama": ("See eTable 1. eTable 1. More", "12 345", " .23"),
    "economics": ("See Table S1. Table S1—More", "12,345", "0.234"),
}


def paper(folder, option, body=PROSE + CODE):
    return write(folder, body, f"{HEADER}journal-style: {option}")


def lacking(phrases, file):
    """Programs that read a PDF or a web page differ on the spaces around cells and raised text."""
    text = "".join(text_of(file).split())
    return [phrase for phrase in phrases if phrase.replace(" ", "") not in text]


def test_a_supplement_has_its_manuscripts_style_over_its_projects(tmp_path):
    (tmp_path / "_quarto.yml").write_text("project: {}\njournal-style: {base: ama, stars: [0.05]}")
    (supplement := tmp_path / "supplement.qmd").write_text(SUPPLEMENT)
    assert style_of(write(tmp_path, "") / "manuscript.qmd").name == "ama"
    assert style_of(supplement).stars == (0.05,)
    paper(tmp_path, "{p-decimals: 3}")
    assert style_of(supplement) == style_of(tmp_path / "manuscript.qmd")
    assert (style_of(supplement).name, style_of(supplement).p_decimals) == ("ama", 3)
    paper(tmp_path, "economics")
    assert style_of(supplement).stars == (0.1, 0.05, 0.01)


@pytest.mark.render
@needs_poppler
@needs_latex
@pytest.mark.parametrize("style", EXPECTED)
def test_every_format(tmp_path, style):
    (paper(tmp_path, style) / "supplement.qmd").write_text(SUPPLEMENT)
    rendered, output = render(tmp_path, ["docx", "pdf", "html", "latex"]), tmp_path / "_output"
    assert rendered.warnings == []
    assert (rendered.words["abstract"], rendered.words["text"]) == (
        4,
        {"ama": 23, "economics": 39}[style],
    )
    for name in ("manuscript.docx", "manuscript.pdf", "manuscript.html", "latex/manuscript.pdf"):
        assert lacking(EXPECTED[style], output / name) == [], name
        assert (
            lacking(IN_SUPPLEMENT[style], output / name.replace("manuscript", "supplement")) == []
        )
    for name in ("manuscript.docx", "supplement.docx"):
        assert OpenXmlValidator().validate(output / name).errors == []
    assert "As Bell and" in text_of(output / "manuscript.docx")
    assert ("lowerLetter" in word_part(output / "manuscript.docx")) == (style == "ama")


@pytest.mark.render
def test_quarto_itself_follows_a_projects_changed_style(tmp_path):
    layout = "{table-delimiter: colon, supplement-label: Supplementary Table 1}"
    project = f"project: {{}}\njournal-style: {{base: ama, p-decimals: 3, layout: {layout}}}"
    (tmp_path / "_quarto.yml").write_text(project)
    (write(tmp_path, "") / "supplement.qmd").write_text(SUPPLEMENT)
    install(tmp_path)
    done = find_quarto().run("render", "supplement.qmd", "--to", "glmreport-docx", cwd=tmp_path)
    assert done.returncode == 0 and "WARNING:" not in done.stdout, done.stdout
    phrases = "See Supplementary Table 1. Supplementary Table 1: More", "12 345 .234"
    assert lacking(phrases, tmp_path / "supplement.docx") == []


@pytest.mark.render
@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("jama", "no journal style 'jama'"),
        ("{layout: {spacing: 1}}", "no field 'spacing'"),
        ("{layout: {heading-1: big}}", "any of the words bold, italic"),
    ],
)
def test_a_faulty_style_is_refused_without_any_code(tmp_path, option, message):
    with pytest.raises(GlmReportError, match=message):
        render(paper(tmp_path, option, "Text."), ["html"])


@pytest.mark.render
def test_results_in_another_style_are_reported(tmp_path):
    body = cell("import glmreport as gr", 'gr.use_style("economics")') + CODE
    (warning,) = render(paper(tmp_path, "ama", body), ["html"]).warnings
    assert "journal-style is ama, but the code made a table or figure in the economics" in warning


@pytest.mark.render
def test_an_authors_own_citation_style_stands(tmp_path):
    shutil.copyfile(TEMPLATES / "_extensions/glmreport/apa.csl", tmp_path / "own.csl")
    render(paper(tmp_path, "ama\ncsl: own.csl", "So it is [@king2000]."), ["html"])
    assert "So it is (King et al., 2000)." in text_of(tmp_path / "_output/manuscript.html")


@pytest.mark.render
def test_a_released_project_takes_the_line(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("project-0.1.0.zip")) as archive:
        archive.extractall(tmp_path)
    (tmp_path / "supplement.qmd").unlink()
    with (tmp_path / "_quarto.yml").open("a") as file:
        file.write("\njournal-style: ama\n")
    render(tmp_path, ["docx"])
    assert (
        lacking(["95% CI, ", "Table 1. ", "Word Count:"], tmp_path / "_output/manuscript.docx")
        == []
    )
    with pytest.raises(RenderError, match=r"too old for journal-style.*glmreport install"):
        style_under_quarto(tmp_path / "manuscript.qmd")


@pytest.mark.render
@pytest.mark.parametrize("style", EXPECTED)
def test_edits_beside_citations_and_numbered_headings_are_merged(tmp_path, style):
    body = PROSE.replace(" See @sec-sizes and @tbl-b.", "")
    render(paper(tmp_path, style, body), ["docx"])
    word, source = tmp_path / "_output/manuscript.docx", tmp_path / "manuscript.qmd"
    before = source.read_text()
    merge(tmp_path, Editor(word).save(tmp_path / "same.docx"))
    assert source.read_text() == before
    edits = {"readers": "people", "showed": "found", "large": "big", "Sizes": "Trial Sizes"}
    edits |= {
        "samples matter": "samples count",
        "compared": "tested",
        "As": "Just as",
        "small": "tiny",
    }
    editor = Editor(word)
    for old, new in edits.items():
        editor, before = editor.replace(old, new), before.replace(old, new)
    merge(tmp_path, editor.save(tmp_path / "edited.docx"))
    assert source.read_text() == before
