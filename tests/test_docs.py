"""Every example in the README and the manual runs, in the order of its page."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import glmreport as gr
from glmreport.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python|\{python\})\n(.*?)^```", re.DOTALL | re.MULTILINE)


def examples(page):
    """Python blocks, and the glmreport commands in shell blocks."""
    for kind, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if kind != "sh":
            yield code
        else:
            yield from (shlex.split(c)[1:] for c in code.splitlines() if c.startswith("glmreport "))


@pytest.mark.render
@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    for file in (ROOT / "example_manuscript").glob("*.csv"):
        shutil.copy(file, tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {"gr": gr}
    for example in examples(page):
        if isinstance(example, list):
            assert not main(example)
            continue
        if "manuscript.qmd" in example:  # which runs inside the project that the page made
            monkeypatch.chdir(tmp_path / "paper")
        exec(compile(example, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_names_everything_public():
    text = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"(?m)^### `(\w+)`$", text)) == sorted(gr.__all__)


def test_the_reference_is_current():
    page = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["page"]()
    committed = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert committed == page, "A docstring or signature has changed. Run: make reference"
