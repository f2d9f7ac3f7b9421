"""Real renders of pages.qmd, whose tables are too long, too wide, or at the foot of a page."""

import re
import zipfile
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random

import docx
import lxml.html
import pytest
from openxml_audit import OpenXmlValidator

from glmreport.manuscript.extension import install
from tests.manuscript.documents import needs_latex, needs_office, needs_poppler, print_word, run
from tests.typeset.test_render import render

pytestmark = [pytest.mark.render, pytest.mark.xdist_group("apa-pages"), needs_poppler]

PAGED = [
    "glmreport-typst",
    pytest.param("glmreport-docx", marks=needs_office),
    pytest.param("glmreport-pdf", marks=needs_latex),
]
FLOATS = ["Table 1", "Figure 1", "Table 2", "Table 3", "Table 4", "Figure 2", "Table A1"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    install(folder)
    header = "---\ntitle: Pages\nkeep-md: true\nlatex-auto-install: false\nlatex-max-runs: 2\n---\n"
    cells = Path(__file__).with_name("pages.qmd").read_text(encoding="utf-8")
    (folder / "pages.qmd").write_text(f"{header}\n{cells}", encoding="utf-8")
    render(folder, "pages.qmd", "glmreport-docx", "pages.docx")
    text = next(folder.glob("pages*.md")).read_text(encoding="utf-8")
    (folder / "usual.md").write_text(text, encoding="utf-8")
    moved = text.replace("title: Pages", "title: Pages\nfloats-at-end: true\npapersize: a4", 1)
    (folder / "end.md").write_text(moved, encoding="utf-8")
    # Quarto by itself cannot give Typst an image with a space in its name.
    plain = re.sub(r"(?m)^.*Firstauthor.*$", "", text)
    (folder / "plain.md").write_text(plain, encoding="utf-8")
    return folder


@cache
def printed(folder, name, to):
    """Each page's lines of text, whether it is landscape, and how much of it is filled."""
    pdf = folder / f"{name}.pdf"
    if to.endswith("docx"):
        word = render(folder, f"{name}.md", to, f"{name}.docx")
        assert OpenXmlValidator().validate(word).errors == []
        print_word(word)
    else:
        render(folder, f"{name}.md", to, pdf.name)
    texts = run("pdftotext", "-layout", pdf, "-", encoding="utf-8").split("\f")[:-1]
    boxes = run("pdftotext", "-bbox", pdf, "-", encoding="utf-8").split("<page ")[1:]
    sizes = run("pdfinfo", "-l", "99", pdf)
    shapes = re.findall(r"size: +([\d.]+) x ([\d.]+).*\n.*rot: +(\d+)", sizes)
    return [
        (
            [" ".join(line.split()) for line in text.splitlines() if line.strip()],
            float(width) > float(height) or turn == "90",
            (max(map(float, re.findall(r'yMax="([\d.]+)"', box))) - 72) / (float(height) - 144),
        )
        for text, box, (width, height, turn) in zip(texts, boxes, shapes, strict=True)
    ]


def page_with(pages, text):
    return next(k for k, (lines, _, _) in enumerate(pages) if any(text in line for line in lines))


@pytest.mark.parametrize("to", PAGED)
def test_no_line_breaks_inside_a_statistic(folder, to):
    text = "\n".join(line for lines, _, _ in printed(folder, "usual", to) for line in lines)
    counts = {text.count(piece) for piece in ("OR = 2.23", "95% CI [1.25, 3.47]", "p < .001.")}
    assert counts == {107}


@pytest.mark.parametrize("to", PAGED)
def test_text_fills_the_pages_and_floats_follow_their_mention_in_order(folder, to):
    pages = printed(folder, "usual", to)
    body = pages[1 : page_with(pages, "References") - 1]
    for (_, landscape, filled), (_, turns, _) in pairwise(body):
        # Where to break for a turned page is only estimated.
        assert landscape or filled > (0.5 if turns else 0.7)
    lines = [line for own, _, _ in pages for line in own]
    assert [line for line in lines if line in FLOATS] == FLOATS
    for name in FLOATS[:4]:
        assert any(f"{name}." in line for line in lines[: lines.index(name)])
    assert page_with(pages, "Level A0") == page_with(pages, "This ends Whole")


@pytest.mark.parametrize("to", PAGED)
@pytest.mark.parametrize("name", ["usual", "end"])
def test_a_long_table_keeps_its_factors_and_its_note(folder, name, to):
    pages = printed(folder, name, to)
    pages = pages[next(k for k, page in enumerate(pages) if "Table 2" in page[0]) :]
    for factor, last in zip("ABCDEFGH", [4, 5, 3, 6, 2, 1, 5, 4], strict=True):
        assert page_with(pages, f"Factor {factor}") == page_with(pages, f"Level {factor}{last}")
    assert page_with(pages, "Factor H") == page_with(pages, "This ends Long") > 0


@pytest.mark.parametrize("to", PAGED)
@pytest.mark.parametrize("name", ["usual", "end"])
def test_wide_tables_turn_their_pages_which_keep_the_running_head(folder, name, to):
    pages = printed(folder, name, to)
    wide = [page_with(pages, "This ends Wide"), page_with(pages, "More Models")]
    assert [k for k, (_, landscape, _) in enumerate(pages) if landscape] == wide
    assert wide[-1] == len(pages) - 1
    for number, (lines, landscape, _) in enumerate(pages, start=1):
        assert len(lines) > 1
        if landscape and to == "glmreport-pdf":  # whose head stays on the paper's short edge
            assert {"PAGES", str(number)} <= set(" ".join(lines).split())
        else:
            assert lines[0] == f"PAGES {number}"


def test_word_describes_pictures_by_their_alt_text_and_names_no_file(folder):
    document = docx.Document(folder / "pages.docx")
    described = ["Two axes / no data.", "A diagonal", "Image"]
    assert document.element.xpath("//pic:cNvPr/@descr") == described
    assert min(map(int, document.element.xpath("//w:tbl//w:sz/@w:val"))) >= 18
    with zipfile.ZipFile(folder / "pages.docx") as archive:
        assert not any(b"Firstauthor" in archive.read(name) for name in archive.namelist())


def test_html_has_the_wide_table_in_one_piece(folder):
    page = lxml.html.parse(render(folder, "usual.md", "glmreport-html", "usual.html")).getroot()
    assert len(page.xpath("//*[@id='tbl-wide']//table")) == 1


def test_without_the_extension_a_wide_table_is_in_upright_panels(folder):
    pages = printed(folder, "plain", "typst")
    assert not any(landscape for _, landscape, _ in pages)
    text = " ".join(line for lines, _, _ in pages for line in lines)
    assert (text.count("Model 5"), text.count("Model 12")) == (2, 1)


def test_typst_settles_the_places_of_many_floats(folder):
    random = Random(1)
    parts = []
    for k in range(25):
        parts += ["Some words run on. " * random.randint(5, 50) for _ in range(3)]
        size = f"height={random.randint(60, 450)}pt"
        parts += [f"See @fig-{k}.", f"![Title](Firstauthor portrait.png){{#fig-{k} {size}}}"]
    (folder / "many.md").write_text("\n\n".join(parts), encoding="utf-8")
    pages = printed(folder, "many", "glmreport-typst")
    lines = [line for own, _, _ in pages for line in own]
    places = [lines.index(f"Figure {k}") for k in range(1, 26)]
    assert places == sorted(places)
    assert all(lines.index(f"See Figure {k}.") < place for k, place in enumerate(places, start=1))


@pytest.mark.parametrize("to", PAGED)
@pytest.mark.parametrize("level", ["#", "##"])
def test_no_float_passes_into_the_next_main_section(folder, to, level):
    text = "Some words run on. " * 60
    figure = "![Title](Firstauthor portrait.png){#fig-tall height=450pt}"
    parts = [
        f"{level} Results",
        text,
        figure,
        f"{level}# More",
        "Fits.",
        f"{level} Discussion",
        text,
    ]
    name = f"sections{len(level)}"
    (folder / f"{name}.md").write_text("\n\n".join(parts), encoding="utf-8")
    lines = [line for own, _, _ in printed(folder, name, to) for line in own]
    assert lines.index("More") < lines.index("Figure 1") < lines.index("Discussion")


def test_typst_sets_a_float_off_from_the_text_above_it(folder):
    parts = ["One.", "Two.", "![Title](Firstauthor portrait.png){#fig-small height=50pt}"]
    (folder / "gap.md").write_text("\n\n".join(parts), encoding="utf-8")
    boxes = run("pdftotext", "-bbox", render(folder, "gap.md", "glmreport-typst", "gap.pdf"), "-")
    one, two, number = map(float, re.findall(r'yMax="([\d.]+)">(?:One|Two|Figure)', boxes))
    assert number - two == pytest.approx(two - one + 12, abs=0.5)
