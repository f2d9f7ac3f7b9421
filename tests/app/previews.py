"""The preview of some choices, made in this process."""

from contextlib import chdir
from unittest import mock

import glmreport as gr
from glmreport.app.evaluation import Memory
from glmreport.app.pages import Pages
from glmreport.app.preview import preview
from glmreport.app.progress import Progress
from glmreport.app.reports import Finished, Job


def previewed(folder, choices, pages=False):
    """All that the worker reports. Without `pages`, the calls are made but nothing is drawn."""
    reports = []
    drawing = Pages.report_all if pages else lambda _: None
    with chdir(folder), mock.patch.object(Pages, "report_all", drawing):
        preview(Job(folder, choices), Memory(), reports.append)
    progress = Progress()
    for report in [*reports, Finished()]:
        progress = progress.after(0, report)
    return progress


def rerun(folder, progress):
    """The variables that the project's own code makes."""
    assert progress.manuscript, progress.problems
    (folder / "manuscript.qmd").write_text(progress.manuscript, "utf-8")
    return gr.rerun(folder / "manuscript.qmd")
