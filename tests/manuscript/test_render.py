import sysconfig
from importlib.metadata import version
from pathlib import Path

import pytest

from glmreport.errors import GlmReportError, RenderError
from glmreport.manuscript import extension, quarto
from glmreport.manuscript.render import render
from tests.manuscript.documents import cell, snapshot, text_of, word_part, write


def failure(folder):
    before = snapshot(folder)
    with pytest.raises(RenderError) as raised:
        render(folder, ["docx"])
    assert snapshot(folder) == before
    return str(raised.value)


@pytest.mark.render
def test_new_data_change_the_output_and_a_failure_leaves_it_alone(tmp_path):
    write(
        tmp_path, cell("#| label: read", "", "n = int(open('n.txt').read())") + "Got `{python} n`."
    )
    word = tmp_path / "_output/manuscript.docx"
    for number in ("17", "18"):
        (tmp_path / "n.txt").write_text(number)
        render(tmp_path, ["docx"])
        assert f"Got {number}." in text_of(word)

    good = word.read_bytes()
    (tmp_path / "n.txt").write_text("many")
    assert failure(tmp_path) == (
        "manuscript.qmd, line 8:\n    n = int(open('n.txt').read())\n"
        "ValueError: invalid literal for int() with base 10: 'many'"
    )
    assert word.read_bytes() == good


@pytest.mark.render
@pytest.mark.parametrize(
    ("body", "place", "message"),
    [
        (cell("x = 1", "y = = 2", "z = 3"), "line 7", "SyntaxError: invalid syntax"),
        (cell("x = 1") + "A `{python} x` and\na `{python} y`.", "line 10", "'y' is not defined"),
        (cell("x = [1]") + cell("x.pop()") + cell("x.pop()"), "line 14", "pop from empty list"),
        (
            cell("class Bad:", "    def _repr_markdown_(self): return 1 / 0", "Bad()"),
            "line 8",
            "division by zero",
        ),
        (
            cell("import glmreport as gr", "raise gr.GlmReportError('Do this.')"),
            "line 7",
            ")\nDo this.",
        ),
        (cell("x = 1") + cell("import os; os._exit(1)"), "line 10", "run out of memory."),
    ],
    ids=["syntax", "inline", "repeated cell", "display", "our own", "crash"],
)
def test_failing_code_gives_its_message_and_place(tmp_path, body, place, message):
    reported = failure(write(tmp_path, body))
    assert reported.startswith(f"manuscript.qmd, {place}:\n")
    assert reported.endswith(message)
    assert reported.count("\n") == 2


@pytest.mark.render
@pytest.mark.parametrize(
    ("header", "message"),
    [
        (f"running-head: {'x' * 51}", "running-head has 51 characters, and APA allows 50"),
        ("masked: ture", "masked must be true or false"),
        ("papersize: legal", "papersize must be letter or a4"),
        ("title: a: b", "manuscript.qmd"),
        ("bibliography: absent.bib", "absent.bib"),
    ],
)
def test_a_bad_option_is_named(tmp_path, header, message):
    reported = failure(write(tmp_path, "Text [@zou2004].", header))
    assert message in reported
    assert not any(noise in reported.lower() for noise in ("stack trace", "glmreport-", "main.lua"))


@pytest.mark.render
def test_unresolved_references_are_reported_once_with_their_place(tmp_path):
    warnings = render(write(tmp_path, "See @tbl-none\nand [@nobody]."), ["docx", "pdf"]).warnings
    assert [warning.partition(" is unresolved")[0] for warning in warnings] == [
        "manuscript.qmd, line 5: @tbl-none",
        "manuscript.qmd, line 6: @nobody",
    ]


@pytest.mark.render
def test_a_short_paper_with_its_own_reference_heading_and_one_appendix(tmp_path):
    (tmp_path / "own.bib").write_text("@book{zou2004, author={Mine, M.}, title={T}, year=2004}")
    header = f"title: {'Long Words ' * 6}\nauthor: Solo Writer\nbibliography: own.bib"
    write(tmp_path, "Text [@zou2004].\n\n# References\n\n# Items {.appendix}\n\nLast.", header)
    (word,) = render(tmp_path / "manuscript.qmd", ["docx"]).files
    assert text_of(word).endswith(
        "(Mine, 2004). References Mine, M. (2004). T. Appendix Items Last."
    )
    assert f">{'LONG WORDS ' * 4}LONG<" in word_part(word, "word/header1.xml")


@pytest.mark.render
def test_an_enclosing_project_gives_its_options_but_no_frozen_results(tmp_path):
    (tmp_path / "_quarto.yml").write_text("project: {}\nmasked: true\nexecute:\n  freeze: true\n")
    folder = tmp_path / "paper"
    folder.mkdir()
    body = cell("import os", "os.mkdir(f'run-{os.getpid()}')")
    write(folder, body + "Got `{python} open('n.txt').read()`.", "title: T\nauthor: Hidden Name")
    for runs, number in enumerate(("17", "18"), 1):
        (folder / "n.txt").write_text(number)
        for file in render(folder, ["docx", "html"]).files:
            assert f"Got {number}." in text_of(file)
            assert "Hidden Name" not in text_of(file)
        assert len(list(folder.glob("run-*"))) == runs


def test_each_release_lists_its_extension_files():
    """Or else a later release would take a project's old copy for the author's own work."""
    listed = Path(extension.__file__).with_name("released_extensions.txt").read_text("utf-8")
    assert version("glmreport") in listed.split()


def test_an_r_cell_is_not_printed_as_text(tmp_path):
    reported = failure(write(tmp_path, cell("x = 1") + "```{r}\nx\n```"))
    assert reported.startswith("manuscript.qmd, line 9:") and "`quarto render`" in reported


def test_a_folder_without_a_manuscript(tmp_path):
    with pytest.raises(RenderError, match=r"no manuscript\.qmd .* `glmreport new`"):
        render(tmp_path)


def test_an_unknown_format(tmp_path):
    with pytest.raises(GlmReportError, match="Did you mean 'docx'"):
        render(write(tmp_path, "Text."), ["doc"])


def test_missing_quarto_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(quarto, "_CHECKOUT", tmp_path)
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path))
    with pytest.raises(RenderError, match=r"Quarto is not installed.*quarto\.org"):
        render(write(tmp_path, "Text."))


@pytest.mark.render
def test_a_web_page_holds_its_figures_since_no_other_file_is_kept(tmp_path):
    code = cell(
        "from plotnine import ggplot",
        "from glmreport.typeset.figure import build_figure",
        "build_figure(ggplot(), title='Empty', note='', alt='')",
    )
    render(write(tmp_path, code, "title: T\nembed-resources: false"), ["html"])
    page = (tmp_path / "_output/manuscript.html").read_text(encoding="utf-8")
    assert page.count("data:image/png;base64,iVBOR") == 1
    assert not list(tmp_path.rglob("*.png"))
