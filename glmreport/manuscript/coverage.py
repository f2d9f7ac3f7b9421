"""Which models a supplement covers, and which of their estimates it repeats."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from glmreport.api import shown
from glmreport.environment import in_quarto
from glmreport.errors import GlmReportError, SpecificationError
from glmreport.estimands.grids import checked
from glmreport.estimands.view import View
from glmreport.manuscript.cells import read_cells
from glmreport.model import Model
from glmreport.spec import Spec

_MOST_POINTS = 25  # more are the points of a curve, which a table need not repeat


def models_to_cover(named: list[Model]) -> dict[int, Model]:
    """The named models and the others that their paper shows, in its order, by their numbers."""
    paper = _paper_of(named)
    if not (named or (paper and paper.models)):
        raise SpecificationError(
            "supplement needs at least one model, or `rerun` of a manuscript that shows one."
        )
    if paper is None:
        return dict(enumerate(named, 1))
    earlier = [model for call in paper.covered for model in call]
    # An author may give each study a call of its own. Then the last one takes what is left.
    is_last = not named or len(paper.covered) + 1 >= _calls_in_document()
    wanted: list[Model] = []
    for model in paper.models:
        if model in named or (is_last and not _among(model, [*earlier, *named, *wanted])):
            wanted.append(model)
    wanted += [model for model in named if model not in wanted]
    if set(wanted) == set(named):
        wanted = named
    if in_quarto():  # elsewhere, a call is made again when its cell is
        paper.covered.append(wanted)
    return dict(enumerate(wanted, len(earlier) + 1))


def _paper_of(named: list[Model]) -> shown.Paper | None:
    for paper in reversed(shown.finished.values()):
        own = {id(value) for value in (*paper.models, *paper.variables.values())}
        if in_quarto() or not named or own & set(map(id, named)):
            return paper
    return None


def _calls_in_document() -> int:
    if not in_quarto():
        return 1
    file = Path(os.environ["QUARTO_DOCUMENT_PATH"], os.environ["QUARTO_DOCUMENT_FILE"])
    cells = read_cells(shown.running[-1].document if shown.running else file)
    return sum(len(re.findall(r"(?m)^[^#\n]*\bsupplement\(", cell.code)) for cell in cells)


def _among(model: Model, others: list[Model]) -> bool:
    """Whether it is there, perhaps from another call of `fit` with the same arguments."""
    return any(
        (model.formula, model.family.name, model.n, model.settings, model.covariates)
        == (other.formula, other.family.name, other.n, other.settings, other.covariates)
        and np.array_equal(model.fitted.params, other.fitted.params)
        for other in others
    )


def reported_views(model: Model) -> list[View]:
    """A view for each way in which a variable was reported, or else for the first predictor."""
    merged: dict[str, tuple[str, View]] = {}
    for request in shown.requests.get(model, ()):
        # A term such as `x:g` is no variable, and a grid of numbers can be too large for a table.
        with suppress(GlmReportError):
            view = _view(model, request)
            subject = repr((view.focal, view.scenario.covariates, request.outcome, request.group))
            key = repr((subject, view.groups, view.fixed))
            merged[key] = subject, _joined(merged[key][1], view) if key in merged else view
    views = []
    rows = [{(subject, row) for row in _rows(view)} for subject, view in merged.values()]
    for place, (_, view) in enumerate(merged.values()):
        if rows[place] not in rows[:place] and not any(rows[place] < other for other in rows):
            views.append(view)
    defaults = (View.of(model, Spec(name)) for name in model.predictors)
    return list(filter(_possible, views)) or list(islice(filter(_possible, defaults), 1))


def _possible(view: View) -> bool:
    """Predictors that are tied to one another can leave no row to predict for."""
    try:
        view.scenario.point_estimates(view.frame_along(view.points))
    except SpecificationError:
        return False
    return True


def _view(model: Model, request: Spec) -> View:
    at: dict[str, Any] = dict(checked(model.design, request.at))
    focal = request.focal or max(at, key=lambda name: len(at[name]), default="")
    if request.values is not None and not isinstance(request.values, str):
        at[focal] = list(request.values)
    if len(at.get(focal, ())) > _MOST_POINTS:
        del at[focal]
    across = [request.across] if isinstance(request.across, str) else list(request.across or ())
    return View.of(model, replace(request, focal=focal, by=request.by or across, at=at))


def _joined(first: View, second: View) -> View:
    """Views that differ only in the focal variable's values make one table."""
    own, more = first.values[first.focal], second.values[first.focal]
    points = own | more | own
    order = points if first.variable.discrete else sorted(points)
    return replace(first, values=first.values | {first.focal: {p: points[p] for p in order}})


def _rows(view: View) -> list[frozenset[tuple[str, Any]]]:
    """The settings behind each estimate, by which one table is seen to lie within another."""
    held = dict(view.quantity.held) if view.scenario.covariates == "typical" else {}
    return [
        frozenset((held | view.fixed | group | {view.focal: point}).items())
        for group in view.groups
        for point in view.points
    ]
