"""The worker and the render, when they are stopped part of the way."""

import asyncio
import tempfile
from queue import SimpleQueue

import psutil
import pytest

from glmreport.app.example import write_example
from glmreport.app.exports import export
from glmreport.app.messages import Problem
from glmreport.app.reports import Job, Manuscript, Read
from glmreport.app.worker import Worker
from tests.app.previews import previewed


@pytest.mark.slow
def test_a_worker_that_dies_is_reported_and_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    job, reports = Job(tmp_path, write_example(tmp_path)), SimpleQueue()

    def first(kind, number):
        each = iter(lambda: reports.get(timeout=120), None)
        return next(report for own, report in each if own == number and isinstance(report, kind))

    worker = Worker(reports.put)
    try:
        first(Read, number := worker.submit(job))
        worker.stop()
        assert "The computation stopped" in first(Problem, number).text
        assert "insomnia ~ strain + shift + age" in first(Manuscript, worker.submit(job)).text
    finally:
        worker.stop()


@pytest.mark.render
def test_a_render_that_is_cancelled_leaves_no_file_and_no_process(tmp_path, monkeypatch):
    for name in ("data", "temporary"):
        (tmp_path / name).mkdir()
    data, temporary = tmp_path / "data", tmp_path / "temporary"
    choices = write_example(data)
    manuscript = previewed(data, choices).manuscript
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    others = set(psutil.Process().children(recursive=True))

    async def cancelled():
        task = asyncio.create_task(export(tmp_path / "manuscript.docx", data, choices, manuscript))
        while not task.done() and not any(temporary.glob("glmreport-*/finished")):
            await asyncio.sleep(0.05)
        await asyncio.sleep(1)
        started = set(psutil.Process().children(recursive=True)) - others
        assert task.cancel()
        await asyncio.wait([task])
        return started

    started = asyncio.run(cancelled())
    left = psutil.wait_procs(started, 20)[1]
    assert started and all(own.status() == psutil.STATUS_ZOMBIE for own in left)
    assert not (tmp_path / "manuscript.docx").exists() and not list(temporary.rglob("*.csv"))
