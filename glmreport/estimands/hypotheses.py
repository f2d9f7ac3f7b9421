"""Hypotheses about how variables move the linear predictors, however the formula codes them.

A hypothesis is a matrix with a row for each combination of the parameters that it sets to 0.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import qr

from glmreport.design import Array
from glmreport.estimands.cache import per_model
from glmreport.estimands.grids import crossed
from glmreport.estimands.scenario import Scenario
from glmreport.model import Model
from glmreport.results.predictions import Setting
from glmreport.spec import Spec


def linear_predictors(model: Model, grid: pd.DataFrame) -> Array:
    """As (equations, rows, parameters), with the variables that the grid leaves at typical."""
    rows = Scenario.of(model, Spec()).typical_rows(grid)
    blocks = model.family.blocks(model.design.fitted_rows)
    found = np.zeros((len(blocks), len(grid), len(model.fitted.params)))
    for own, block in zip(found, blocks, strict=True):
        own[:, block.positions] = rows.matrices[block.part]
    return found


def no_effect(
    model: Model,
    names: Sequence[str],
    at: Setting | None = None,
    levels: Mapping[str, list[Any]] | None = None,
) -> Array:
    """That one variable makes no difference `at` a setting, or that several do not interact.

    `levels` confines it to some of the variables' values.
    """
    values = {name: (levels or {}).get(name) or probes(model, name) for name in names}
    grid = crossed(values | {name: [value] for name, value in (at or {}).items()})
    rows = linear_predictors(model, grid)
    sizes = np.abs(rows).max(axis=(0, 1))
    changes = rows.reshape(len(rows), *map(len, values.values()), -1)
    for axis in range(1, len(names) + 1):
        changes = np.diff(changes, axis=axis)
    changes = changes.reshape(-1, len(sizes))
    return changes[_spanning(changes / np.where(sizes > 0, sizes, 1), 1e-11)]


def probes(model: Model, name: str) -> list[Any]:
    """Enough values to tell apart all the columns that depend on the variable."""
    if name not in (known := _probed(model)):
        known[name] = _probes(model, name)
    return known[name]


@per_model
def _probed(model: Model) -> dict[str, list[Any]]:
    return {}


def _probes(model: Model, name: str) -> list[Any]:
    variable = model.design.variable(name)
    if variable.discrete or variable.steps:
        return list(variable.steps or variable.levels)
    factors = model.design.terms_of(variable.name).factors
    count = 3 * sum(factor.width for factor in factors) + 2 * len(model.design.jumps(variable.name))
    places = np.linspace(0, 1, count + 2)
    return list(
        np.union1d(np.quantile(variable.numbers, places), np.quantile(variable.span, places))
    )


def _spanning(rows: Array, tolerance: float) -> Array:
    """The places of independent rows that span the rest."""
    if not len(rows):
        return np.arange(0)
    upper, order = qr(rows.T, mode="r", pivoting=True)
    return order[: np.sum(np.abs(np.diag(upper)) > tolerance)]


def given(model: Model, hypothesis: Array, others: Array) -> Array:
    """What a hypothesis adds to others that are taken to hold, as in a Type II test."""
    if not len(others) or not len(hypothesis):
        return hypothesis
    rows, root = pooled(model, hypothesis, others), model.fitted.root
    left = rows @ root / np.linalg.norm(hypothesis @ root, axis=1, keepdims=True)
    return rows[_spanning(left, 1e-7)]


def pooled(model: Model, rows: Array, others: Array) -> Array:
    """Combinations as they would be estimated if the model were fitted under `others`.

    That takes the model-based covariance. A robust one would discount the noisier groups.
    """
    if not len(others):
        return rows
    own, rest = rows @ model.fitted.root, others @ model.fitted.root
    weights = 1 / np.linalg.norm(rest, axis=1, keepdims=True)
    shares = np.linalg.lstsq((rest * weights).T, own.T, rcond=1e-10)[0].T * weights.T
    return rows - shares @ others
