"""What was done, for a Method section."""

import ast
import platform
import re
from collections import Counter
from importlib.metadata import version

from glmreport.design.matrix import Column, Factor
from glmreport.estimands.checks import checks_of
from glmreport.estimands.coefficients import coefficients_of
from glmreport.estimands.courses import inner_categories
from glmreport.estimands.expressions import is_product, spelling
from glmreport.estimands.summary import method_of, summary_of
from glmreport.estimands.term_tests import term_tests_of, tests_of, whole_terms
from glmreport.estimands.terms import term_of
from glmreport.model import Model
from glmreport.results.coefficients import Predictor, Procedure
from glmreport.results.terms import label_of
from glmreport.typeset.english import series

_SPLINES = {"bs": "cubic B-spline", "cr": "natural cubic spline", "cc": "cyclic cubic spline"}


def procedure_of(model: Model) -> Procedure:
    predictors = tuple(
        tuple(dict.fromkeys(_predictor(model, column) for column in part if column.pieces))
        for part in model.design.parts[: model.family.parts]
    )
    packages = ["glmreport", "NumPy", "SciPy", *(["statsmodels"] if model.wrapped else [])]
    software = {"Python": platform.python_version()} | {name: version(name) for name in packages}
    summary, design = summary_of(model), model.design
    fixed = {f for part in design.parts[: model.family.parts] for c in part for f in c.factors}
    alone = {f.expression.code: f for f in fixed if len(f.expression.variables) == 1}
    widths = Counter(
        name for own in alone.values() for name in own.expression.variables * own.width
    )
    ratios = (row.equation.ratio for row in coefficients_of(model).rows if row.has_ratio)
    return Procedure(
        summary,
        method_of(model),
        predictors,
        checks_of(model),
        software,
        has_factor=any(len(summary[name].levels) > 2 for name in model.predictors),
        has_curve=any(summary[n].continuous and widths[n] > 1 for n in model.predictors),
        has_difference=any(len(summary[n].levels) in (0, 2) for n in model.predictors),
        followed=tuple(summary.categories[k] for k in reversed(inner_categories(model))),
        tied=tuple(tuple(map(model.label, own.names)) for own in design.dummy_sets),
        has_pairs=_has_pairs(model),
        has_null_product=_has_null_product(model, predictors),
        ratios=tuple(dict.fromkeys(filter(None, ratios))),
        auxiliary=coefficients_of(model).auxiliary,
    )


def _has_pairs(model: Model) -> bool:
    columns = model.design.parts[0]
    codes = {f.expression.code for c in columns for f in c.factors if len(f.levels or ()) > 2}
    terms = [own for own in whole_terms(model) if own.factors <= codes]
    tests = () if model.family.facts.equations[1:] else tests_of(model, terms)
    return any(own.test.p_value < model.settings.alpha for own in tests)


def _has_null_product(model: Model, predictors: tuple[tuple[Predictor, ...], ...]) -> bool:
    if not any(own.labels[1:] for part in predictors for own in part):
        return False
    tests = [row.test for row in term_tests_of(model).rows if len(row.term.factors) > 1]
    return not tests or any(own.p_value >= model.settings.alpha for own in tests)


def _shape(model: Model, factor: Factor) -> str:
    """Enough to rebuild the basis."""
    call = ast.parse(spelling(factor), mode="eval").body
    name = ast.unparse(call.func) if isinstance(call, ast.Call) else ""
    given = {own.arg: ast.unparse(own.value) for own in getattr(call, "keywords", ())}
    if name == "poly":
        kind = "raw" if given.get("raw") == "True" else "orthogonal"
        return f"{kind} polynomial of degree {factor.width}"
    if name not in _SPLINES:
        return "spline"
    degree = given.get("degree", "3")
    kind = _SPLINES[name] if degree == "3" else f"B-spline of degree {degree}"
    columns = {c.name for part in model.design.parts for c in part if c.factors == (factor,)}
    size = f"{kind} with {len(columns) or factor.width} degrees of freedom"
    if knots := re.fullmatch(r"[\[(]([-\d., ]+?),?[\])]", given.get("knots", "")):
        return f"{size} (knots at {series(knots[1].replace('-', '−').split(', '))})"
    if "df" not in given or not degree.isdigit():
        return size
    if name != "bs":
        return f"{size} (knots at quantiles of its distinct values)"
    count = factor.width - int(degree) - (given.get("include_intercept") == "True")
    places = {0: "no interior knot", 1: "one interior knot, at the median"}
    return f"{size} ({places.get(count, 'interior knots at equally spaced quantiles')})"


def _predictor(model: Model, column: Column) -> Predictor:
    names = dict.fromkeys(n for factor in column.factors for n in factor.expression.variables)
    labels, first = tuple(map(model.label, names)), column.factors[0]
    if len(labels) > 1 and (len(column.pieces) > 1 or is_product(first)):
        return Predictor(labels)
    if first.width > 1:
        return Predictor(labels[:1], _shape(model, first))
    plain = first.expression.bare and len(column.pieces) == 1
    if plain and not (own := model.design.variables[first.variables[0]]).discrete and own.steps:
        return Predictor(labels[:1], "continuous variable")  # which a reader could take for levels
    return Predictor(labels[:1] if plain else (label_of(term_of(model, column)),))
