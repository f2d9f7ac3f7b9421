"""What was done, for a Method section."""

import platform
from importlib.metadata import version

from glmreport.design.matrix import Column
from glmreport.estimands.checks import checks_of
from glmreport.estimands.summary import method_of, summary_of
from glmreport.estimands.terms import term_of
from glmreport.model import Model
from glmreport.results.coefficients import Predictor, Procedure
from glmreport.results.terms import label_of


def procedure_of(model: Model) -> Procedure:
    predictors = tuple(
        tuple(dict.fromkeys(_predictor(model, column) for column in part if column.pieces))
        for part in model.design.parts[: model.family.parts]
    )
    packages = ["glmreport", "NumPy", "SciPy", *(["statsmodels"] if model.wrapped else [])]
    software = {"Python": platform.python_version()} | {name: version(name) for name in packages}
    return Procedure(summary_of(model), method_of(model), predictors, checks_of(model), software)


def _predictor(model: Model, column: Column) -> Predictor:
    names = dict.fromkeys(n for factor in column.factors for n in factor.expression.variables)
    labels, first = tuple(map(model.label, names)), column.factors[0]
    if len(labels) > 1 and len(column.pieces) > 1:
        return Predictor(labels)
    if first.width > 1:
        is_polynomial = first.expression.code.startswith("poly")
        return Predictor(labels[:1], "polynomial" if is_polynomial else "spline")
    plain = first.expression.bare and len(column.pieces) == 1
    return Predictor(labels[:1] if plain else (label_of(term_of(model, column)),))
