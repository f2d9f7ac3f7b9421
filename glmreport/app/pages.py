"""A plan's results as the HTML of the preview's tabs."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from glmreport.app.evaluation import Script, Stopped
from glmreport.app.plan import Place, Plan
from glmreport.app.reports import Job, Page
from glmreport.manuscript.outline import Cell
from glmreport.manuscript.script import gr
from glmreport.typeset.floats import preview_html
from glmreport.typeset.section import Float, Section
from glmreport.typeset.text import Text, join, runs, to_html


@dataclass
class Pages:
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
        beside = [Cell(replace(own.call, function="coef_table")) for own in whole.comparisons]
        pairs = zip(whole.comparisons, beside, strict=True)
        tabs["comparison"] = "comparison", [cell for pair in pairs for cell in pair]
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
        shown, numbers = self.script.run(cell.call, place), self._numbers(place)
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
        heading = f'<p class="number">{number}</p>' if number else "<small>Not in the draft</small>"
        return f"<figure>{heading}{body}</figure>"

    def _numbers(self, place: Place) -> dict[str, str]:
        """The number that the draft gives to each table and figure."""
        last = compared(self.script, self.plan) if place == "comparison" else ()
        outline, labels = self.plan.outline(last), []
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


def compared(script: Script, plan: Plan) -> list[Cell]:
    """The comparisons that can be made."""
    made = []
    for cell in plan.comparisons:
        with suppress(Stopped):
            script.run(cell.call, "comparison")
            made.append(cell)
    return made


def _paragraphs(marked: str, numbers: dict[str, str]) -> str:
    numbered = join(replace(run, text=numbers.get(run.source, run.text)) for run in runs(marked))
    return "".join(f"<p>{to_html(own)}</p>" for own in numbered.split("\n\n"))
