"""Whatever changes under --watch, the result is that of a first render."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from glmreport.errors import RenderError
from glmreport.manuscript.render import render
from glmreport.manuscript.rendering.runner import Runner
from glmreport.manuscript.rendering.warm import WarmRunner
from glmreport.manuscript.watch import watch
from tests.manuscript.documents import cell, text_of, wait_until, write

COUNT = "_ = open('runs.txt', 'a').write('x')"
PAPER = {
    "manuscript.qmd": (
        "---\ntitle: A Paper\nauthor: Ann Quill\nbibliography: ../works.bib\n"
        "abstract: It ended at `{python} n`.\n---\n\n"
        + cell("import helper, pathlib", COUNT, "n = int(open('n.txt').read()) + helper.more")
        + "At first `{python} n` [@work].\n\n{{< include _part.qmd >}}\n\n"
        + cell("#| echo: false", "n *= 10", "far = pathlib.Path('..', 'far' + '.txt').read_text()")
        + "Then `{python} n`, `{python} far`, `{python} len([*pathlib.Path().glob('*.png')])`.\n"
    ),
    "_part.qmd": "Included `{python} n + 1`.\n",
    "supplement.qmd": (
        "---\nsupplement-to: manuscript.qmd\n---\n\nMore words.\n\n"
        + cell("import glmreport as gr", "gr.code_listing('manuscript.qmd')")
    ),
    "helper.py": "more = 1  # by Quill\n",
    "n.txt": "3",
    "../far.txt": "near",
    "../works.bib": "@book{work, author={Older, A.}, title={T}, year=2004}",
}


@pytest.fixture
def paper(tmp_path):
    (folder := tmp_path / "paper").mkdir()
    for name, text in PAPER.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def save(file, old, new):
    """As an editor does, by writing another file and renaming it."""
    text = file.read_text(encoding="utf-8") if file.exists() else ""
    assert old in text
    (draft := file.with_name(f".{file.name}.new")).write_text(text.replace(old, new, 1), "utf-8")
    os.replace(draft, file)


def runs(folder):
    return len((folder / "runs.txt").read_text())


def notebooks(runner, folder):
    files = [file for name in ("manuscript", "supplement") for file in folder.glob(f"{name}.qmd")]
    with tempfile.TemporaryDirectory() as private:
        done = runner.run(files, "glmreport-docx", Path(private), False)
        return [document.notebook(results) for document, results in done]


@pytest.fixture
def warm(paper, tmp_path):
    (private := tmp_path / "private").mkdir()
    with closing(WarmRunner(paper, private, False)) as runner:
        yield runner


EDITS = [  # the file, the old text and the new, and whether the code has to run again
    ("manuscript.qmd", "At first", "A new paragraph.\n\nIn the beginning", False),
    ("manuscript.qmd", "It ended", "It stopped", False),
    ("_part.qmd", "Included", "Brought in", False),
    ("supplement.qmd", "More", "Further", False),
    ("../works.bib", "Older", "Newer", False),
    ("manuscript.qmd", "n` [@work]", "-n` [@work]", True),
    ("manuscript.qmd", "at `{python} n", "at `{python} 2*n", True),
    ("_part.qmd", "Brought in `{python} n + 1`.", "<!-- `{python} n + 1` -->", True),
    ("manuscript.qmd", "#| echo: false", "#| eval: false", True),
    ("manuscript.qmd", "#| eval: false\nn *= 10", "n *= 7  # as Quill says", True),
    ("manuscript.qmd", "author:", "masked: true\nauthor:", True),
    ("n.txt", "3", "4", True),
    ("helper.py", "1", "2", True),
    ("../far.txt", "near", "away", True),
    ("new.png", "", "x", True),
]


@pytest.mark.slow
def test_each_change_gives_the_notebooks_of_a_first_run(paper, warm):
    save(paper / "manuscript.qmd", "import helper", "far = ''\nimport helper")
    last = notebooks(warm, paper)
    for name, old, new, is_code in EDITS:
        assert not warm.changes()
        before = runs(paper)
        save(paper / name, old, new)
        assert [file.name for file in warm.changes()] == [Path(name).name]
        now = notebooks(warm, paper)
        assert runs(paper) == before + is_code, new
        assert (now == last) == name.endswith(".bib"), new
        if is_code or name.endswith(".bib"):  # the last of the changes of words
            counted = (paper / "runs.txt").stat()
            assert now == notebooks(Runner(), paper), new
            (paper / "runs.txt").write_text("x" * counted.st_size)
            os.utime(paper / "runs.txt", ns=(counted.st_atime_ns, counted.st_mtime_ns))
        last = now


@pytest.mark.slow
def test_what_another_program_writes_during_the_run_starts_one_more_run_at_most(paper, warm):
    (paper / "supplement.qmd").unlink()
    program = "import time; open('own.csv', 'w'); open(f'{time.time()}.csv', 'w')"
    call = f"_ = subprocess.run([sys.executable, '-c', {program!r}])"
    write(paper, cell("import subprocess, sys", COUNT, call))
    notebooks(warm, paper)
    assert warm.changes()  # the author could have saved them
    notebooks(warm, paper)
    assert not warm.changes()
    save(paper / "manuscript.qmd", "A Paper", "The Paper")
    notebooks(warm, paper)
    assert runs(paper) == 2


@pytest.mark.slow
def test_the_codes_temporary_files_start_no_render(paper, warm):
    (paper / "supplement.qmd").unlink()
    code = cell(
        "import os, subprocess, sys, tempfile, time",
        "with tempfile.TemporaryDirectory() as folder:",
        "    subprocess.run([sys.executable, '-c', 'open(\"n.txt\", \"w\")'], cwd=folder)",
        "    open(folder + '/n.txt').read()",
        "os.listdir('..'), open(f'../{time.time()}.txt', 'w').close()",
        "os.rename('helper.py', 'moved.py')",
    )
    notebooks(warm, write(paper, code))
    assert not warm.changes()


@pytest.mark.slow
def test_a_file_that_is_saved_during_each_run_is_never_missed(paper, warm):
    for number in (4, 5, 6):
        files = [paper / "manuscript.qmd", paper / "supplement.qmd"]
        for document, results in warm.run(files, "glmreport-docx", paper, False):
            if document.file == files[0]:
                assert results.values[0]["result"]["data"]["text/plain"] == str(number)
                (paper / "n.txt").write_text(str(number))
                save(paper / "_part.qmd", "Included", f"Included {number}")
        assert {file.name for file in warm.changes()} == {"n.txt", "_part.qmd"}


@pytest.mark.render
def test_a_script_that_writes_a_source_is_followed_and_does_not_loop(paper, warm):
    (paper / "_quarto.yml").write_text("project:\n  pre-render: make.py\n")
    (paper / "make.py").write_text("open('_part.qmd', 'w').write(open('words.txt').read())")
    (paper / "supplement.qmd").unlink()
    write(paper, "{{< include _part.qmd >}}")
    for words in ("First.", "Second."):
        (paper / "words.txt").write_text(words)
        for _ in range(2):
            if changes := warm.changes():
                warm.accept(changes)
                render(paper, ["docx"], runner=warm)
        assert not warm.changes() and text_of(paper / "_output/manuscript.docx").endswith(words)


@pytest.mark.render
def test_the_files_are_those_of_a_first_render_and_outlive_an_error(paper, monkeypatch):
    manuscript, pages = paper / "manuscript.qmd", paper / "_output"

    def after(name, old, new):
        save(paper / name, old, new)
        assert [file.name for file in next(events)] == [Path(name).name]
        return next(events)

    def contents():
        return {file.name: file.read_bytes() for file in pages.glob("*.html")}

    with closing(watch(paper, ["html"])) as events:
        next(events)
        good = contents()
        error = after(manuscript, "title: A Paper", "title: A: Paper")
        assert isinstance(error, RenderError) and contents() == good
        after(manuscript, "A: Paper", "Another Paper")
        assert "Another Paper" in text_of(pages / "supplement.html")
        after("../works.bib", "Older", "Newer")

        def locked(function):
            def call(*arguments, **keywords):
                if pages / "manuscript.html" in map(Path, map(str, arguments)):
                    raise PermissionError(13, "In use", str(pages / "manuscript.html"))
                return function(*arguments, **keywords)

            return call

        with monkeypatch.context() as word:
            word.setattr(os, "replace", locked(os.replace))
            word.setattr("glmreport.manuscript.watch.open", locked(open), raising=False)
            word.setattr("glmreport.manuscript.watch._wait", lambda *own: [own[-1]])
            save(manuscript, "At first", "Early on")
            next(events)
            assert "Close it in Word" in str(next(events))
            (is_unlocked,) = next(events)
            assert not is_unlocked()
        assert is_unlocked()
        next(events)
    assert runs(paper) == 1
    assert "Early on 4 (Newer, 2004)." in text_of(pages / "manuscript.html")
    watched = contents()
    render(paper, ["html"])
    assert contents() == watched


@pytest.mark.render
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_the_command_leaves_nothing_behind(tmp_path, ending):
    (paper := tmp_path / "paper").mkdir()
    (temporary := tmp_path / "temporary").mkdir()
    write(paper, cell(COUNT) + "Before.")
    log, command = paper / "messages.txt", [sys.executable, "-m", "glmreport", "render", "--watch"]
    with (
        log.open("w") as stream,
        subprocess.Popen(
            [*command, "--to", "docx", paper],
            stdout=stream,
            stderr=stream,
            env=os.environ | {"TMPDIR": str(temporary)},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as process,
    ):
        try:
            wait_until(lambda: "Watching" in log.read_text())
            save(paper / "manuscript.qmd", "Before", "After")
            wait_until(lambda: log.read_text().count("Watching") == 2)
            children = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(getattr(signal, ending))
    assert text_of(paper / "_output/manuscript.docx").endswith("After.") and runs(paper) == 1
    assert "Traceback" not in log.read_text() and len(children) >= 2

    def has_ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(has_ended, children)) and not [*temporary.glob("glmreport*")])
