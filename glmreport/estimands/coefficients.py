"""A model's parameters, and contrasts on the scale of its link."""

from typing import Any

import numpy as np
import pandas as pd

from glmreport.estimands.scenario import Scenario
from glmreport.families.family import Block
from glmreport.families.links import SQRT, Link
from glmreport.fitting.wrap import as_model
from glmreport.model import Model
from glmreport.uncertainty.estimates import DIFFERENCE, Estimates, Scale

_FISHER = Link("Fisher", np.arctanh, np.tanh, lambda _, r: (1 - r * r, -2 * r))
# Limits formed on a log or logit scale would explode for an estimate just above 0.
_SPREAD, _SHARE = Scale(0, np.inf, SQRT), Scale(0, 1, SQRT)
_SCALES = {
    "threshold": Scale(),
    "correlation": Scale(-1, 1, _FISHER),
    "icc": _SHARE,
    "rho": _SHARE,
}


def blocks_of(model: Model) -> list[tuple[Block, Estimates]]:
    """Each run of regression coefficients, with its estimates."""
    inference = model.inference
    return [
        (block, inference.summarize(inference.points[:, block.positions].T, DIFFERENCE))
        for block in model.family.blocks(model.fitted.likelihood.rows)
    ]


def extras_of(model: Model) -> dict[str, Estimates]:
    """Thresholds, dispersion and variance parameters. One at its boundary has no interval."""
    found, grouping = {}, model.fitted.grouping
    for name, values in model.family.extras(model.inference.points).items():
        estimate = model.inference.summarize(values, _SCALES.get(name.split()[0], _SPREAD))
        at_zero = name in ("alpha", "rho") and values[0] < 1e-6
        if at_zero or (grouping and grouping.singular and name != "residual sd"):
            estimate = Estimates(0.0 if at_zero else values[0], np.nan, np.nan, np.nan, np.nan)
        found[name] = estimate.map(float)
    return found


def link_contrast(
    scenario: Scenario, block: Block, start: pd.DataFrame, end: pd.DataFrame
) -> Estimates:
    """The change in one block's linear predictor between two grids, at typical values."""
    before, after = (scenario.typical_rows(grid).matrices[block.part] for grid in (start, end))
    inference = scenario.model.inference
    return inference.summarize(
        (after - before) @ inference.points[:, block.positions].T, DIFFERENCE
    )


def coefficients(model: Any, *, auxiliary: bool = False) -> pd.DataFrame:
    """The regression coefficients on the scale of the link, under statsmodels' names.

    Parameters
    ----------
    model
        A `Model` or a statsmodels result. Two-part models add the key ``part``, and multinomial
        ones ``category``.
    auxiliary
        Whether to add rows for thresholds, dispersion (``alpha``, ``rho``) and random effects.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> coefficients(gr.fit("y ~ t", data, "logistic", trials="n")).round(3)
            term  estimate  std_error  conf_low  conf_high  p_value
    0  Intercept    -1.386      0.791    -2.936      0.163    0.080
    1          t     1.792      1.021    -0.209      3.792    0.079
    """
    model = as_model(model)
    frames = []
    for block, estimates in blocks_of(model):
        keys: dict[str, Any] = {"term": [c.name for c in model.design.parts[block.part]]}
        if block.name:
            keys["part"] = block.name
        if block.category is not None:
            keys["category"] = model.response.categories[block.category]
        frames.append(pd.DataFrame(keys | estimates.columns()))
    for name, estimate in extras_of(model).items() if auxiliary else ():
        frames.append(pd.DataFrame({"term": [_term(model, name)]} | estimate.columns()))
    return pd.concat(frames, ignore_index=True)


def _term(model: Model, name: str) -> str:
    kind, *rest = name.split()
    if kind == "threshold":
        place = int(rest[0])
        return "/".join(map(str, model.response.categories[place : place + 2]))
    if kind in ("sd", "correlation"):
        return f"{kind}({', '.join(model.design.parts[1][int(j)].name for j in rest)})"
    return name
