"""Publishing loses nothing, whatever the author did to _output and wherever it is cut short."""

import os
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import pytest

from glmreport.errors import RenderError
from glmreport.manuscript.rendering.publish import Origin, publish
from glmreport.manuscript.rendering.workspace import workspace
from tests.manuscript.documents import snapshot, wait_until

FIRST = {"paper.docx": "one", "paper.pdf": "one", "estimates/a.csv": "a", "estimates/b.csv": "b"}
SECOND = {"paper.docx": "two", "paper.pdf": "two", "estimates/a.csv": "a", "latex/paper.tex": "t"}


def put(project, contents, kinds=("docx", "pdf", "csv", "tex")):
    with workspace(project / "_output") as finished:
        files = {finished / name: Origin("paper.qmd", name.split(".")[-1]) for name in contents}
        for file, text in zip(files, contents.values(), strict=True):
            file.parent.mkdir(exist_ok=True)
            file.write_text(text)
        return publish(
            finished, files, [Origin("paper.qmd", k) for k in kinds], project / "_output"
        )


def visible(project):
    found = snapshot(project / "_output").items()
    return {name: data.decode() for name, data in found if data is not None and name[0] != "."}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "paper.qmd").touch()
    assert put(tmp_path, FIRST) == []
    return tmp_path


def test_our_own_files_are_replaced_and_stale_ones_go(project):
    (project / "_output/estimates/mine.csv").write_text("mine")
    assert put(project, SECOND) == []
    assert visible(project) == SECOND | {"estimates/mine.csv": "mine"}


def test_a_format_that_was_not_asked_for_stays(project):
    assert put(project, {"paper.docx": "two"}, ["docx"]) == []
    assert visible(project) == FIRST | {"paper.docx": "two"}
    assert put(project, SECOND) == []


def test_each_edit_is_kept_where_the_warning_says(project):
    for edit in ("first edit", "second edit"):
        (project / "_output/paper.docx").write_text(edit)
        (warning,) = put(project, FIRST)
        assert (project / warning.split()[-1].rstrip(".")).read_text() == edit
    assert sorted(visible(project).values()) == sorted(
        [*FIRST.values(), "first edit", "second edit"]
    )


def test_an_edited_file_that_is_no_longer_made_stays(project):
    (project / "_output/estimates/b.csv").write_text("edited")
    (warning,) = put(project, SECOND)
    assert "b.csv" in warning
    assert put(project, SECOND) == []
    assert visible(project) == SECOND | {"estimates/b.csv": "edited"}


@pytest.mark.parametrize("record", ["", "[1]", "{}", '{"paper.pdf": {}}'])
def test_without_a_record_every_file_that_would_be_lost_is_kept(project, record):
    (project / "_output/.glmreport.json").write_text(record)
    (warning,) = put(project, SECOND)
    kept = warning.split()[-1].rstrip(".").removeprefix("_output/")
    assert visible(project) == FIRST | SECOND | {
        f"{kept}/paper.docx": "one",
        f"{kept}/paper.pdf": "one",
    }


def test_a_locked_file_changes_nothing(project, monkeypatch):
    (project / "_output/paper.docx").write_text("edited")
    before, replace = snapshot(project), os.replace

    def as_on_windows(source, target):
        if "paper.pdf" in (Path(source).name, Path(target).name):
            raise PermissionError(13, "Access is denied", str(source), None, str(target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    with pytest.raises(RenderError, match=r"paper\.pdf could not be replaced.*Close it in Word"):
        put(project, SECOND)
    assert snapshot(project) == before


def test_a_folder_in_a_files_place_changes_nothing(project):
    (project / "_output/latex/paper.tex").mkdir(parents=True)
    before = snapshot(project)
    with pytest.raises(RenderError, match=r"paper\.tex"):
        put(project, SECOND)
    assert snapshot(project) == before


# It stops just before its nth change to the project, to be killed there.
STOPPING = """
import sys, time
from pathlib import Path
from glmreport.manuscript.rendering.publish import Origin, publish
from glmreport.manuscript.rendering.workspace import workspace

project, left = Path(sys.argv[1]), int(sys.argv[2])

def stop(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and str(project) in str(arguments):
        left -= 1
        if left < 0:
            print(finished, flush=True)
            time.sleep(60)

with workspace(project / "_output") as finished:
    files = {finished / name: Origin("paper.qmd", "docx") for name in ("paper.docx", "paper.pdf")}
    for file in files:
        file.write_text("two")
    sys.addaudithook(stop)
    publish(finished, files, [Origin("paper.qmd", "csv")], project / "_output")
"""


@pytest.mark.slow
@pytest.mark.parametrize("rendered_before", [True, False])
def test_a_kill_at_each_step_of_publishing(tmp_path, rendered_before):
    if rendered_before:
        put(tmp_path, FIRST)
        (tmp_path / "_output/paper.docx").write_text("edited")
    before = snapshot(tmp_path)
    for step in count():
        command = [sys.executable, "-c", STOPPING, tmp_path, str(step)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            if not (private := process.stdout.readline().strip()):
                break
            assert snapshot(tmp_path) != before
            process.kill()
        wait_until(lambda private=private: not Path(private).exists())
        assert snapshot(tmp_path) == before
    assert process.returncode == 0
    assert step >= 5
    assert visible(tmp_path)["paper.pdf"] == "two"


def test_after_a_power_cut_the_next_render_undoes_the_half_but_keeps_an_edit(project, monkeypatch):
    replace = os.replace

    def cut(source, target):
        if Path(target).name == "paper.tex":
            raise KeyboardInterrupt
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", cut)
        patch.setattr("glmreport.manuscript.rendering.transaction.roll_back", lambda _: None)
        put(project, SECOND)
    assert visible(project)["paper.pdf"] == "two"
    (project / "_output/paper.docx").write_text("edited")
    with workspace(project / "_output"):
        assert visible(project) == FIRST | {"paper.docx": "edited"}


@pytest.mark.slow
def test_a_second_render_waits_for_the_first(project):
    command = [sys.executable, "-c", STOPPING, project, "99"]
    with workspace(project / "_output"):
        second = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert "Waiting for another render" in second.stderr.readline()
        time.sleep(0.3)
        assert visible(project) == FIRST
    second.communicate()
    assert visible(project) == {"paper.docx": "two", "paper.pdf": "two"}


def test_no_lock_file_is_left(project, monkeypatch, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    put(project, SECOND)
    assert not list(temporary.iterdir())
