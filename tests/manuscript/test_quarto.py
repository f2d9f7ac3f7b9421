"""Finding Quarto, wherever and however it was installed."""

import os
import sys
import sysconfig
from pathlib import Path

import pytest

from glmreport.errors import RenderError
from glmreport.manuscript import quarto
from glmreport.manuscript.render import render
from tests.manuscript.documents import text_of


def program(folder: Path, name: str, says: str = "") -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / (f"{name}.cmd" if os.name == "nt" else name)
    file.write_text(f"@echo {says}" if os.name == "nt" else f"#!/bin/sh\necho {says}", "utf-8")
    file.chmod(0o755)
    return file


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A computer without Quarto, whose PATH is its `bin` folder."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for name in [name for name in os.environ if name.startswith("QUARTO_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(quarto, "_CHECKOUT", tmp_path)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path / "scripts"))
    return tmp_path


@pytest.mark.parametrize(
    ("says", "message"),
    [("1.4.557", r"is version 1\.4\.557\. .* 1\.9 or later"), ("broken", "not start:\nbroken")],
)
def test_an_unusable_quarto_is_named_unless_there_is_another(machine, says, message):
    program(machine / "bin", "quarto", says)
    with pytest.raises(RenderError, match=message):
        quarto.find_quarto()
    newer = program(machine / "scripts", "quarto", "1.10.2")
    assert Path(quarto.find_quarto().program) == newer


@pytest.mark.parametrize(
    ("prefix", "plugin"),
    [(".", "lib/deno_dom.so"), (".", "lib/deno_dom.dylib"), ("Library", "bin/deno_dom.dll")],
    ids=["Linux", "macOS", "Windows"],
)
def test_a_conda_environment_need_not_be_activated(machine, monkeypatch, prefix, plugin):
    home = machine / prefix
    for folder in (machine / "conda-meta", home / "share/quarto", (home / plugin).parent):
        folder.mkdir(parents=True)
    (home / plugin).touch()
    monkeypatch.setenv("PATH", str(program(home / "bin", "quarto", "1.9.38").parent))
    expected = {
        "QUARTO_DENO": program(home / "bin", "deno"),
        "QUARTO_TYPST": program(machine / "bin", "typst"),
        "QUARTO_DENO_DOM": home / plugin,
        "QUARTO_SHARE_PATH": home / "share/quarto",
    }
    assert {name: Path(path) for name, path in quarto.find_quarto().variables.items()} == expected


@pytest.mark.render
def test_a_font_that_is_not_installed_is_reported(tmp_path):
    for font, warnings in (("No Such Serif", 1), ("Libertinus Serif", 0)):
        text = f"---\ntitle: T\nmainfont: {font}\n---\nText."
        (tmp_path / "manuscript.qmd").write_text(text, encoding="utf-8")
        found = render(tmp_path, ["docx", "pdf"]).warnings
        assert [f"'{font}' is not installed" in warning for warning in found] == [True] * warnings


@pytest.mark.render
def test_a_bibliography_that_arrives_as_raw_text(tmp_path):
    """Quarto 1.10 hands it to Typst's filters in this form, which the filter here imitates."""
    files = {
        "own.bib": "@book{own, author = {Writer, A.}, title = {T}, year = 2004}",
        "raw.lua": """function Meta(meta)
            meta.bibliography = meta.bibliography:map(function(path)
              return pandoc.Inlines(pandoc.RawInline("typst", pandoc.utils.stringify(path)))
            end)
            return meta
          end""",
        "manuscript.qmd": "---\nbibliography: own.bib\n"
        "filters: [{at: post-quarto, path: raw.lua}]\n---\nText [@own].",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert "(Writer, 2004)" in text_of(render(tmp_path, ["docx"]).files[0])
