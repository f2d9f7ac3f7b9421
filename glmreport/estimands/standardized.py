"""The coefficients that refitting on z scores would give, without the refit."""

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.matrix import Column, Factor
from glmreport.design.variables import Variable
from glmreport.errors import SpecificationError
from glmreport.estimands.units import powers_of
from glmreport.model import Model


def scales_outcome(model: Model) -> bool:
    return model.family.in_one_group.quadratic and not model.response.categories


def standardized(model: Model) -> Array:
    """One for each coefficient. Those of intercepts mean nothing."""
    blocks = model.family.blocks(model.design.fitted_rows)
    maps = {part: _to_scores(model, part) for part in {block.part for block in blocks}}
    found = [maps[block.part] @ model.fitted.params[block.positions] for block in blocks]
    return np.concatenate(found) / (
        _number(model, model.response.y).sd if scales_outcome(model) else 1
    )


def _number(model: Model, values: Array) -> Variable:
    return Variable("", pd.Series(values.ravel()), weights=model.design.weights)


def _to_scores(model: Model, part: int) -> Array:
    """The matrix that takes coefficients to those of the same columns, made from z scores."""
    columns, matrix = model.design.parts[part], model.design.fitted_rows.matrices[part]
    scores = {f: _scores(model, f) for f in dict.fromkeys(f for c in columns for f in c.factors)}

    def built(column: Column) -> Array:
        product = np.ones(len(matrix))
        for piece in column.pieces:
            own = scores[piece.factor]
            product *= own[:, piece.column] if piece.coding is None else piece.coding[own]
        return product

    # The last column takes up what centering moves into an intercept or thresholds.
    basis = np.column_stack([*map(built, columns), np.ones(len(matrix))])
    weights = np.linalg.lstsq(basis, matrix, rcond=1e-10)[0]
    left = np.abs(basis @ weights - matrix).max(axis=0) / np.abs(matrix).max(axis=0)
    if (left > 1e-6).any():
        raise SpecificationError(
            f"{columns[left.argmax()].name!r} is in the model without its lower-order terms, so "
            "z scores would make it another model. Add those terms, or leave out standardized."
        )
    return weights[:-1]


def _scores(model: Model, factor: Factor) -> Array:
    """Factors, splines and variables of two values stay as they are."""
    variables, values = model.design.variables, factor.evaluate(model.design.frame)
    if factor.levels is not None or factor.width > 1 or len(np.unique(values)) < 3:
        return values
    powers = powers_of(model).get(factor, ())
    if sum(power.degree for power in powers) < 2:
        whole = _number(model, values)
        return (values - whole.mean) / whole.sd
    product = np.ones(len(values))
    for power in powers:
        own = variables[power.name]
        score = own.numbers if own.discrete else (own.numbers - own.mean) / own.sd
        product *= np.sign(power.weight) * score**power.degree
    return product[:, None]
