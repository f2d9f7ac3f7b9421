"""One job of the worker: the columns, the quick preview, the draft, and the final preview."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

import glmreport
from glmreport.app.columns import Columns, columns_of
from glmreport.app.edits import Edit
from glmreport.app.evaluation import Memory, Script, Stopped
from glmreport.app.messages import Fix, Problem
from glmreport.app.pages import Pages, compared
from glmreport.app.plan import Plan, plan, reading
from glmreport.app.reports import File, Job, Manuscript, Read, Report
from glmreport.app.study import Study
from glmreport.data.reading.read import EXTENSIONS, KINDS
from glmreport.manuscript.outline import lost_rows
from glmreport.manuscript.quarto import TEMPLATES
from glmreport.manuscript.script import Call, Step, gr


def preview(job: Job, memory: Memory, report: Callable[[Report], None]) -> None:
    """Report all that a job shows, what is on the screen first: quickly, and then as it prints."""
    choices = job.choices
    report(memory.get("file", job.folder, partial(_file, job.folder / choices.file))[0])
    script, plain = Script(memory, report, job.folder, choices.style, []), reading(choices, {})
    try:
        columns = _columns(script, plain.call)
        typed = {n: own.missing for n, own in choices.variables.items() if own.missing}
        if coded := {n: own.with_codes(typed[n]) for n, own in columns.items() if n in typed}:
            for name, own in _columns(script, reading(choices, coded).call, [*coded]).items():
                was, lost = coded[name], own.missing - coded[name].missing
                columns = {
                    **columns,
                    name: replace(own, codes=was.codes, coded=lost, absent=was.absent),
                }
        script.run(reading(choices, columns).call, "reading", 0)  # for its warnings
    except Stopped:
        report(Read(None))
        return
    report(Read(columns))
    if not (study := Study(choices, columns)).ready:
        return
    whole = plan(study)
    script.steps, script.names = whole.steps, {code: n for n, code in study.identifiers.items()}
    wrapped = [
        (place, Step(model.name, gr("wrap", model, ci="delta")))
        for place, model in whole.models.items()
    ]
    quick = replace(script, steps=[*whole.steps, *wrapped])
    with glmreport.use_style(choices.style):
        _report_lost_rows(quick, whole, job.model)
        Pages(quick, whole, job, final=False).report_all()
        _report_manuscript(quick, whole)
        Pages(script, whole, job, final=True).report_all()


def _columns(script: Script, read: Call, wanted: list[str] | None = None) -> Columns:
    """They are kept apart from the data, since a wide file has many, and a code changes one."""

    def make() -> Columns:
        return columns_of(script.run(read, "reading", 0), wanted)

    return script.memory.get("columns", script.key(read), make)[0]


def _file(path: Path) -> File:
    kind, sheets = EXTENSIONS.get(path.suffix.lower()), []
    options = KINDS[kind][1].split() if kind else []
    if "sheet" in options:
        with suppress(CalamineError), CalamineWorkbook.from_path(path) as book:
            sheets = book.sheet_names
    return File(tuple(options), tuple(sheets))


def _report_lost_rows(script: Script, whole: Plan, place: int) -> None:
    with suppress(Stopped):
        if place in whole.models and (model := script.variable(whole.models[place].name)).excluded:
            impute = Fix("Impute them", (Edit("set", ("choices", "sample", "impute"), True),))
            fixes = () if whole.study.choices.sample.weighting == "frequency" else (impute,)
            script.report(Problem(place, lost_rows(model.excluded, model.n), fixes, stops=False))


def _report_manuscript(script: Script, whole: Plan) -> None:
    """Only a draft whose every cell has run is offered, so that it will render."""
    try:
        for place, cell in whole.sections.items():
            script.run(cell.call, place)
        for cell in (*whole.method, whole.descriptives):
            script.run(cell.call, "method")
    except Stopped:
        return
    starter = (TEMPLATES / "manuscript.qmd").read_text(encoding="utf-8")
    script.report(Manuscript(whole.outline(compared(script, whole)).text(starter)))
