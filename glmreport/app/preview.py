"""Carrying out a plan, and setting its results as the pages of the preview."""

import html
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

import glmreport
from glmreport.app.columns import Columns, columns_of
from glmreport.app.edits import Edit
from glmreport.app.messages import Fix, Problem, problem
from glmreport.app.plan import Place, Plan, plan, reading
from glmreport.app.reports import File, Job, Manuscript, Page, Read, Report, Stage
from glmreport.app.study import Study
from glmreport.data.reading.read import _EXTENSIONS, _KINDS
from glmreport.errors import GlmReportError, GlmReportWarning
from glmreport.manuscript.outline import Cell, lost_rows
from glmreport.manuscript.quarto import TEMPLATES
from glmreport.manuscript.script import Call, Step, gr
from glmreport.typeset.floats import preview_html
from glmreport.typeset.section import Float, Section
from glmreport.typeset.text import Text, join, runs, to_html

_MOST_KEPT = {"read_data": 1, "impute": 4, "fit": 6, "wrap": 6}
_USUALLY_KEPT = 8
_STAGES = {"read_data": "Reading the file", "impute": "Imputing", "fit": "Fitting"}


class Stopped(Exception):
    """A call failed, and its problem has been reported."""


class Memory:
    """The latest results of each function, with their warnings, by all that they depend on."""

    def __init__(self) -> None:
        self._kept: dict[str, dict[Any, tuple[Any, list[str]]]] = {}

    def get(self, kind: str, key: Any, make: Callable[[], Any]) -> tuple[Any, list[str]]:
        kept = self._kept.setdefault(kind, {})
        if (found := kept.get(key)) is None:
            with warnings.catch_warnings(record=True, action="always") as caught:
                value = make()
            ours = (own for own in caught if issubclass(own.category, GlmReportWarning))
            found = value, [str(own.message) for own in ours]
        kept.pop(key, None)
        kept[key] = found
        while len(kept) > _MOST_KEPT.get(kind, _USUALLY_KEPT):
            del kept[next(iter(kept))]
        return found


@dataclass
class Script:
    """Steps that are carried out when their values are first needed."""

    memory: Memory
    report: Callable[[Report], None]
    folder: Path
    style: str
    steps: list[tuple[Place, Step]]
    names: dict[str, str] = field(default_factory=dict)
    failed: set[Any] = field(default_factory=set)

    def key(self, call: Call, before: int | None = None) -> Any:
        sources = filter(None, (self._source(name, before) for name in call.names))
        return self.folder, str(call), *(self.key(step.call, at) for at, _, step in sources)

    def run(self, call: Call, place: Place, before: int | None = None) -> Any:
        key = self.key(call, before), self.style if before is None else ""
        if key in self.failed:
            raise Stopped
        given = {name: self.variable(name, before) for name in ("pd", *call.names)}

        def make() -> Any:
            if stage := _STAGES.get(call.function):
                self.report(Stage(stage))
            return call.run(given.get)

        try:
            return self.noted(place, *self.memory.get(call.function, key, make))
        except GlmReportError as error:
            self.failed.add(key)
            self.report(problem(place, str(error), self.names))
            raise Stopped from None

    def noted(self, place: Place, value: Any, messages: list[str]) -> Any:
        for message in messages:
            self.report(problem(place, message, self.names, stops=False))
        return value

    def _source(self, name: str, before: int | None) -> tuple[int, Place, Step] | None:
        """The last step that assigned a variable."""
        found = [(at, *own) for at, own in enumerate(self.steps[:before]) if own[1].target == name]
        return found[-1] if found else None

    def variable(self, name: str, before: int | None = None) -> Any:
        if source := self._source(name, before):
            at, place, step = source
            return self.run(step.call, place, at)
        return {"gr": glmreport, "pd": pd}[name]


def preview(job: Job, memory: Memory, report: Callable[[Report], None]) -> None:
    """Report all that a job shows, what is on the screen first: quickly, and then as it prints."""
    choices = job.choices
    report(memory.get("file", job.folder, partial(_file, job.folder / choices.file))[0])
    script, plain = Script(memory, report, job.folder, choices.style, []), reading(choices, ())
    try:
        columns = _columns(script, plain.call)
        if coded := [name for name in columns if choices.variable(name).missing]:
            columns = {**columns, **_columns(script, reading(choices, columns).call, coded)}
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
        _Pages(quick, whole, job, final=False).report_all()
        _report_manuscript(quick, whole)
        _Pages(script, whole, job, final=True).report_all()


def _columns(script: Script, read: Call, wanted: list[str] | None = None) -> Columns:
    """They are kept apart from the data, since a wide file has many, and a code changes one."""

    def make() -> Columns:
        return columns_of(script.run(read, "reading", 0), wanted)

    return script.memory.get("columns", script.key(read), make)[0]


def _file(path: Path) -> File:
    kind, sheets = _EXTENSIONS.get(path.suffix.lower()), []
    options = _KINDS[kind][1].split() if kind else []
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
    compared = True
    try:
        if whole.comparison:
            script.run(whole.comparison.call, "comparison")
    except Stopped:
        compared = False
    starter = (TEMPLATES / "manuscript.qmd").read_text(encoding="utf-8")
    script.report(Manuscript(whole.outline(compared).text(starter)))


@dataclass
class _Pages:
    script: Script
    plan: Plan
    job: Job
    final: bool

    def report_all(self) -> None:
        tabs = self._cells()
        on_screen = "results" if self.job.tab == "predictions" else self.job.tab
        for tab in sorted(tabs, key=lambda tab: tab != on_screen):
            self._report(tab, *tabs[tab])

    def _cells(self) -> dict[str, tuple[Place, list[Cell]]]:
        whole, place = self.plan, self.job.model
        tabs: dict[str, tuple[Place, list[Cell]]] = {}
        if model := whole.models.get(place):
            checks = [Cell(gr(name, model)) for name in ("diagnostics_table", "fit_plot")]
            tabs = {"results": (place, [whole.sections[place]]), "checks": ("checks", checks)}
        tabs["method"] = "method", [*whole.method, whole.descriptives]
        if whole.comparison:
            beside = Cell(replace(whole.comparison.call, function="coef_table"))
            tabs["comparison"] = "comparison", [whole.comparison, beside]
        return tabs

    def _report(self, tab: str, place: Place, cells: list[Cell]) -> None:
        """Text comes first, since a figure takes longer to draw than all else."""
        makers: list[tuple[bool, Callable[[], str]]] = []
        for cell in cells:
            with suppress(Stopped):
                makers += self._blocks(cell, place)
        blocks: list[str | None] = [None] * len(makers)
        for figures in (False, True):
            if due := [at for at, (figure, _) in enumerate(makers) if figure == figures]:
                for at in due:
                    blocks[at] = makers[at][1]()
                self.script.report(Page(tab, tuple(blocks), self.final))

    def _blocks(self, cell: Cell, place: Place) -> Iterator[tuple[bool, Callable[[], str]]]:
        """For each block, whether it is a figure, and the function that gives its HTML."""
        shown, numbers = self.script.run(cell.call, place), self._numbers()
        parts: Sequence[Any] = shown.blocks if isinstance(shown, Section) else [shown]
        if prose := "\n\n".join(own.marked for own in parts if isinstance(own, Text)):
            yield False, partial(_paragraphs, prose, numbers)
        for own in (own for own in parts if not isinstance(own, Text)):
            own = own if isinstance(own, Float) else Float(own, cell.label)
            key = self.script.key(cell.call), self.script.style, own.label
            figure = hasattr(own.item, "apa_alt")
            yield figure, partial(self._float, own, key, place, numbers.get(f"@{own.label}", ""))

    def _float(self, own: Float, key: Any, place: Place, number: str) -> str:
        kind = f"html of {own.label}"
        body = self.script.noted(
            place, *self.script.memory.get(kind, key, partial(preview_html, own.item))
        )
        heading = f'<p class="number">{html.escape(number)}</p>' if number else ""
        return f"<figure>{heading}{body}</figure>"

    def _numbers(self) -> dict[str, str]:
        """The number that the draft gives to each table and figure."""
        outline, labels = self.plan.outline(compared=True), []
        for cell in (*outline.method, *outline.results):
            name = cell.call.keywords.get("label")
            labels += (
                [f"tbl-{name}-coefficients", f"fig-{name}", f"tbl-{name}"] if name else [cell.label]
            )
        counts: Counter[str] = Counter()
        numbers = {}
        for label in filter(None, labels):
            counts[kind := "Figure" if label.startswith("fig") else "Table"] += 1
            numbers[f"@{label}"] = f"{kind} {counts[kind]}"
        return numbers


def _paragraphs(marked: str, numbers: dict[str, str]) -> str:
    numbered = join(replace(run, text=numbers.get(run.source, run.text)) for run in runs(marked))
    return "".join(f"<p>{to_html(own)}</p>" for own in numbered.split("\n\n"))
