"""How each linear predictor maps to the quantity of interest."""

import numpy as np

from glmreport.design import Array
from glmreport.estimands.curves import marks_of
from glmreport.estimands.scenario import Scenario
from glmreport.estimands.summary import summary_of
from glmreport.model import Model
from glmreport.results.sample import LinkCurve, LinkCurves


def _etas(model: Model) -> list[Array]:
    rows = model.design.rows(model.design.frame, 1)
    return [index.at(model.fitted.params) for index in model.family.indices(rows)]


def _middles(model: Model) -> list[float]:
    def mean(values: Array) -> float:
        return float(np.average(np.broadcast_to(values, model.n), weights=model.design.weights))

    # A multilevel model's further indices are spreads, whose signs must not cancel.
    fixed = len(model.family.in_group(etas := _etas(model), 0))
    return [np.sqrt(mean(e * e)) if k >= fixed else mean(e) for k, e in enumerate(etas)]


def link_curves(scenario: Scenario) -> LinkCurves:
    """One curve for each linear predictor, with any others at their means and an exposure of 1."""
    model = scenario.model
    etas, middles = _etas(model), np.mean([_middles(own) for own in model.completed()], axis=0)
    curves = []
    for place, equation in enumerate(model.family.facts.equations):
        low, high = etas[place].min(), etas[place].max()
        if model.family.link.name in ("logit", "probit", "cloglog"):  # so that the S shows
            # Thresholds, where a model has them, say where on the axis that is.
            cuts = middles[1 : len(model.response.categories)]
            centre = np.mean(cuts) if model.family.has_thresholds else 0
            low, high = min(low, centre - 4), max(high, centre + 4)
        axis = np.linspace(low, high, 201)
        held = [axis if k == place else np.full_like(axis, m) for k, m in enumerate(middles)]
        values = np.array(scenario.target.function(held))
        own = values if equation.versus is None else values[[equation.versus[0]]]
        curves.append(LinkCurve(equation, axis, own, marks_of(etas[place])))
    return LinkCurves(summary_of(model), scenario.quantity(), tuple(curves))
