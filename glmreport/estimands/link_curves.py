"""How each linear predictor maps to the quantity of interest."""

from dataclasses import dataclass

import numpy as np

from glmreport.design import Array
from glmreport.estimands.scenario import Scenario
from glmreport.families.family import Block


@dataclass(frozen=True)
class LinkCurve:
    """`values` is (outputs, points) along `axis`, and `fitted` is the index on the rows used."""

    block: Block
    axis: Array
    values: Array
    fitted: Array


def link_curves(scenario: Scenario) -> list[LinkCurve]:
    """One curve for each linear predictor, with any others at their means and an exposure of 1."""
    model = scenario.model
    rows = model.design.rows(model.design.frame, 1)
    etas = [index.at(model.fitted.params) for index in model.family.indices(rows)]
    # A multilevel model's further indices are spreads, whose signs must not cancel.
    middles = [
        np.sqrt(np.mean(e * e)) if k and model.fitted.grouping else e.mean()
        for k, e in enumerate(etas)
    ]
    curves = []
    for place, block in enumerate(model.family.blocks(rows)):
        low, high = etas[place].min(), etas[place].max()
        if model.family.link.name in ("logit", "probit", "cloglog"):  # so that the S shows
            # Thresholds, where a model has them, say where on the axis that is.
            centre = np.mean(middles[1:]) if model.family.kind == "ordinal" else 0
            low, high = min(low, centre - 4), max(high, centre + 4)
        axis = np.linspace(low, high, 201)
        held = [axis if k == place else np.full_like(axis, m) for k, m in enumerate(middles)]
        values = np.array(scenario.target.function(held))
        own = values if block.category is None else values[[block.category]]
        curves.append(LinkCurve(block, axis, own, etas[place]))
    return curves
