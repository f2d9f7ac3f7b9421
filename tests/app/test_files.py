"""Saved projects, which later releases must go on opening."""

import asyncio
import json
import sys
import zipfile
from pathlib import Path

import pytest

from glmreport.app import files
from glmreport.app.choices import Choices
from glmreport.app.example import write_example
from glmreport.app.exports import export
from glmreport.cli import main
from glmreport.errors import DataError
from tests.app.previews import previewed

FIRST = Path(__file__).with_name("saved-1.json").read_text("utf-8")


def opened(tmp_path, members):
    with zipfile.ZipFile(tmp_path / "p.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    (folder := tmp_path / "opened").mkdir()
    return files.take(files.beside(tmp_path / "p.zip"), folder), folder


def test_the_first_version_of_the_format_still_means_the_same(tmp_path):
    write_example(tmp_path)
    data = (tmp_path / "staff.csv").read_text()
    members = {f"paper/{files.SAVED}": FIRST, "paper/staff.csv": data, "../stray.py": "1"}
    choices, folder = opened(tmp_path, members)
    assert [file.name for file in folder.iterdir()] == ["staff.csv"]
    text = previewed(folder, choices).manuscript
    for part in (
        "title: Sleep\n",
        "journal-style: ama ",
        'header=1, skip=[2], decimal=".", separator=",", encoding="utf-8", missing={"age": [66]})',
        'pd.CategoricalDtype(["physicians", "nurses", "technicians"])',
        'gr.exclude(data, {"trainees": "age < 25"})',
        '"insomnia ~ strain * role + age + I(age**2)",\n    data,\n    family="probit",',
        'cluster="ward",\n    event="no",\n    missing={"role": []},',
        'reference={"role": "nurses"},\n    covariates="typical",',
        '"role": "profession"',
        '"role": {"physicians": "doctors"}',
        '"strain", by="role", at={"strain": [3, 6], "age": 40}',
    ):
        assert part in text


def test_choices_that_give_no_draft_yet_are_saved_too(tmp_path):
    for name in ("data", "opened"):
        (tmp_path / name).mkdir()
    choices = write_example(tmp_path / "data")
    asyncio.run(export(tmp_path / "paper.zip", tmp_path / "data", choices, None))
    assert files.take(files.beside(tmp_path / "paper.zip"), tmp_path / "opened") == choices


def test_an_unpacked_project_opens_by_its_folder(tmp_path):
    for name in ("data", "opened"):
        (tmp_path / name).mkdir()
    choices = write_example(tmp_path / "data")
    files.write_project(tmp_path / "paper", tmp_path / "data", choices, "text")
    assert files.take(files.beside(tmp_path / "paper"), tmp_path / "opened") == choices


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (None, "not a project of the app"),
        ("{", "is damaged"),
        (json.dumps({"version": 2, "novel": 1}), "A newer glmreport"),
        (json.dumps({"version": 1, "file": "../d.csv"}), "damaged at file"),
        (Choices(file="other.csv").model_dump_json(), "lacks its data file, 'other.csv'"),
        (" " * 2000, "takes files of up to"),
    ],
)
def test_a_faulty_project_is_refused(tmp_path, monkeypatch, saved, message):
    monkeypatch.setattr(files, "MOST_BYTES", 1500)
    with pytest.raises(DataError, match=message):
        opened(tmp_path, {"d.csv": "y\n1\n"} | ({files.SAVED: saved} if saved else {}))


def test_without_the_extra_the_command_says_how_to_get_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "shiny", None)
    assert main(["app"]) == 1
    assert 'pip install "glmreport[app]"' in capsys.readouterr().err
