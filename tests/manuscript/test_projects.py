"""Real renders of projects as authors keep them: with their own files, and from older releases."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from filelock import FileLock

from glmreport.errors import RenderError
from glmreport.manuscript.extension import install
from glmreport.manuscript.quarto import TEMPLATES, find_quarto
from glmreport.manuscript.render import render
from tests.manuscript.documents import (
    cell,
    needs_poppler,
    run,
    snapshot,
    text_of,
    wait_until,
    word_part,
    write,
)

pytestmark = pytest.mark.render
RELEASED = Path(__file__).with_name("project-0.1.0.zip")
OWN_FILES = [
    *(f"{stem}.{end}" for stem in ("manuscript", "supplement") for end in ("docx", "pdf", "typ")),
    *("manuscript.tex", "manuscript.html", "manuscript.ipynb", "manuscript_files/notes.txt"),
    *("estimates/model-1-coefficients.csv", "_output/estimates/mine.csv"),
]


def add(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def test_a_project_of_the_first_release_renders_untouched_from_one_run(tmp_path):
    shutil.unpack_archive(RELEASED, tmp_path)
    add(tmp_path, dict.fromkeys(OWN_FILES, "mine"))
    manuscript = tmp_path / "manuscript.qmd"
    second = cell('model = gr.fit("TVnews ~ income", data.sample(300), "poisson", ci="delta")')
    second += 'Slope `{python} f"{gr.coefficients(model).estimate[1]:.8f}"` there.'
    manuscript.write_text(f"{manuscript.read_text('utf-8')}\n{second}", encoding="utf-8")
    before = snapshot(tmp_path)

    rendered = render(tmp_path, ["docx", "pdf"])
    assert rendered.warnings == []
    after = snapshot(tmp_path)
    assert {name: after[name] for name in before} == before
    made = {file.relative_to(tmp_path).as_posix() for file in rendered.files}
    assert {n for n in after.keys() - before.keys() if "_output/.glmreport" not in n} == made
    slope = pd.read_csv(tmp_path / "_output/estimates/model-2-coefficients.csv").estimate[1]
    assert f"Slope {slope:.8f} there" in text_of(tmp_path / "_output/manuscript.docx")
    supplement = text_of(tmp_path / "_output/supplement.docx")
    assert supplement.index("formula was vote ~ age") < supplement.index("formula was TVnews ~")


@needs_poppler
def test_all_that_a_project_refers_to_is_found_and_no_path_is_printed(tmp_path):
    folder = tmp_path / "study é" / "paper (new)"
    add(
        tmp_path,
        {
            "data/n.txt": "41",
            "shared refs.bib": "@book{far, author={Away, F.}, title={T}, year=2001}",
            "study é/_quarto.yml": "project:\n  pre-render: prepare.py\n  render: [other.qmd]\n"
            "metadata-files: [more/options.yml]\n",
            "study é/more/options.yml": "abstract: From a file of options.\n",
            "study é/prepare.py": "print('once', file=open('prepared.txt', 'a'))",
            "study é/_part.qmd": cell("#| echo: true", "included = 'Included'") + "{{< var v >}}",
            "study é/_variables.yml": "v: A variable\n",
            "study é/paper (new)/_metadata.yml": "execute:\n  fig-width: 3\n  output: asis\n",
            "study é/paper (new)/helper.py": "def more(n): return n + 1",
        },
    )
    plt.imsave(folder.parent / "a picture (1).png", np.eye(8))
    body = [
        "{{< include /_part.qmd >}}\n\n",
        cell("import helper, warnings, numpy as np, pandas as pd, matplotlib.pyplot as plt"),
        cell("print('**Bold**', helper.more(int(open('../../data/n.txt').read())))"),
        cell("#| output: true", "#| warning: true", "warnings.warn('Look here')"),
        cell("#| output: true", "#| error: true", "helper.more('x')"),
        cell("#| eval: false", "raise SystemExit"),
        cell("#| output: true", "pd.DataFrame({'Heading': ['In a frame']})"),
        cell("%%capture", "print('captured')"),
        cell("plt.imsave('made.png', np.eye(9))"),
        "![Given](<../a picture (1).png>)\n\n![Made](made.png)\n\n",
        "[@far] `{python} included` `{python} plt.rcParams['figure.figsize'][0]` ",
        "`{python} pd.Series([29.88]).mean()` `{python} np.int8(3)` `{python} np.float32(0.1)` ",
        "`{python} np.True_` `{python} np.str_('*a*')`.",
    ]
    write(folder, "".join(body), "title: T\njupyter: python3\nbibliography: ../../shared refs.bib")

    rendered = render(folder / "manuscript.qmd")
    assert rendered.warnings == ["Look here"]
    assert (folder.parent / "prepared.txt").read_text() == "once\n"
    for file in rendered.files:
        text = text_of(file)
        for piece in (
            *("From a file of options", "included = 'Included'", "A variable", "Bold 42"),
            *("UserWarning: Look here", "TypeError: can only", "In a frame"),
            "(Away, 2001) Included 3.0 29.88 3 0.1 True *a*.",
        ):
            assert piece in text, file.name
        assert "captured" not in text and "**" not in text
    word, page = folder / "_output/manuscript.docx", folder / "_output/manuscript.html"
    assert word_part(word).count("<pic:pic") == page.read_text("utf-8").count("data:image/png") == 2
    with zipfile.ZipFile(word) as archive:
        everything = b"".join([*map(archive.read, archive.namelist()), page.read_bytes()])
    assert Path(tempfile.gettempdir()).as_posix().encode() + b"/" not in everything


def test_an_authors_edit_to_the_extension_is_used_and_named(tmp_path):
    style = install(tmp_path) / "html" / "manuscript.css"
    style.write_text(style.read_text("utf-8") + ".my-own-rule { color: red }", encoding="utf-8")
    rendered = render(write(tmp_path, "Text."), ["html"])
    assert "my-own-rule" in rendered.files[0].read_text("utf-8")
    (warning,) = rendered.warnings
    assert "_extensions/glmreport/html/manuscript.css" in warning


def test_a_script_works_on_the_finished_files_before_they_are_published(tmp_path):
    script = "import os\nopen(os.environ['QUARTO_PROJECT_OUTPUT_FILES'], 'a').write('Signed')"
    add(tmp_path, {"_quarto.yml": "project:\n  post-render: python sign.py", "sign.py": script})
    (page,) = render(write(tmp_path, "Text."), ["html"]).files
    assert page.read_text("utf-8").endswith("Signed")
    (tmp_path / "sign.py").write_text("raise SystemExit('No pen')")
    before = snapshot(tmp_path)
    with pytest.raises(RenderError, match=r"`python sign\.py` failed:\nNo pen"):
        render(tmp_path, ["docx"])
    assert snapshot(tmp_path) == before


def test_a_killed_render_leaves_nothing_behind(tmp_path):
    folder, signs = tmp_path / "paper", tmp_path / "signs"
    add(folder, {"manuscript.docx": "mine", "_output/manuscript.docx": "the last"})
    code = cell(
        "import filelock, os, pathlib, time",
        "held = filelock.FileLock('../held'); held.acquire()",
        "pathlib.Path('../signs').write_text(os.environ['GLMREPORT_PRIVATE_FOLDER'])",
        "time.sleep(300)",
    )
    before = snapshot(write(folder, code))
    with subprocess.Popen([sys.executable, "-m", "glmreport", "render", folder]) as process:
        wait_until(lambda: signs.exists() and signs.read_text())
        process.kill()
    with FileLock(tmp_path / "held", timeout=30):  # which the kernel holds for as long as it lives
        wait_until(lambda: not Path(signs.read_text()).exists())
    assert snapshot(folder) == before


def test_plain_quarto_draws_alike_for_the_supplement_and_prints_plain_numbers(tmp_path):
    for name in ("_quarto.yml", "supplement.qmd"):
        shutil.copy(TEMPLATES / name, tmp_path)
    install(tmp_path)
    code = cell(
        "import glmreport as gr, numpy as np, pandas as pd",
        "data = pd.DataFrame({'x': np.random.normal(size=60)})",
        "data['y'] = np.random.default_rng().normal(size=60)",
    )
    slope = "gr.coefficients(gr.fit('y ~ x', data, 'linear', ci='delta')).estimate[1].round(8)"
    write(tmp_path, f"{code}Slope `{{python}} {slope}` there.")
    done = find_quarto().run(
        "render", "--to", "glmreport-docx", "--no-execute-daemon", cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout
    again = pd.read_csv(tmp_path / "_output/estimates/model-1-coefficients.csv").estimate[1]
    assert f"Slope {again.round(8)} there" in text_of(tmp_path / "_output/manuscript.docx")


@needs_poppler
def test_what_lies_around_the_document_reaches_its_pdf_and_nothing_is_left(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    folder = tmp_path / "paper"
    add(
        folder,
        {"helper.py": "n = 41", "_environment": "SITE=North\n", "_quarto.yml": "project: {}"},
    )
    plt.imsave(tmp_path / "an image.png", np.eye(650)[:65])
    code = cell("import helper, os", "log = open('../log.txt', 'w')", "_ = log.write('unclosed')")
    body = "![Wide](<../an image.png>){width=900 height=90}\n\nAt `{python} os.environ['SITE']`."
    abstract = "abstract: |\n  We saw `{python} helper.n` `{python} 'a: *b*'`.\n\n  Next."
    header = f"title: T\ndate: last-modified\nsubtitle: Of `{{python}} 1`\n{abstract}"
    write(folder, f"{code}{body} \U0010fffd", header)
    os.utime(folder / "manuscript.qmd", (1e9, 1e9))
    before = snapshot(folder)

    rendered = render(folder, ["pdf"])
    assert [warning.partition(",")[0].partition(" is ")[0] for warning in rendered.warnings] == [
        "manuscript.qmd: The inline code in subtitle",
        "manuscript.pdf shows boxes on page 3",
    ]
    (pdf,) = rendered.files
    assert all(s in text_of(pdf) for s in ("We saw 41 a: *b*. Next.", "At North.", "2001-09-0"))
    image = run("pdfimages", "-list", pdf).splitlines()[2].split()
    assert image[12] == "100"  # pixels to the inch, so it is as wide as the text
    assert {name for name in snapshot(folder) if "_output" not in name} == before.keys()
    assert (tmp_path / "log.txt").read_text() == "unclosed"
