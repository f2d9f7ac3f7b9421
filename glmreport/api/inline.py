"""Pick out one estimate, for the author's own sentence."""

import warnings
from typing import Any, Unpack

import numpy as np

from glmreport.api.public import public
from glmreport.api.style import show
from glmreport.api.wrap import as_model
from glmreport.errors import GlmReportWarning, SpecificationError, listing, unknown
from glmreport.estimands.coefficients import as_asked
from glmreport.estimands.contrasts import compare, comparison_of
from glmreport.estimands.grids import checked, crossed
from glmreport.estimands.scenario import Scenario
from glmreport.estimands.summary import method_of, summary_of
from glmreport.model import Model, ModelLike
from glmreport.narrative.inline import coefficient_text, estimate_text
from glmreport.results.coefficients import Coefficient
from glmreport.results.predictions import Estimate
from glmreport.spec import ComparisonOptions, Spec, Values
from glmreport.typeset.english import series
from glmreport.typeset.text import Text


@public
def inline(
    model: ModelLike,
    variable: str | None = None,
    values: Values = None,
    *,
    part: str | None = None,
    term: str | None = None,
    interval: bool = True,
    **options: Unpack[ComparisonOptions],
) -> Text:
    """One estimate in APA style, for your own sentence: an inline expression in Quarto.

    Together, the arguments must pick out one estimate.

    Parameters
    ----------
    variable, values
        With neither, the prediction. With a variable or a term's name, its ratio (or coefficient)
        for the unit in the model's `per` or else the formula's, and never for one that a table
        chose. With both, the contrast.
    part
        ``"count"`` or ``"zero"``, for a coefficient of a two-part model. For one of a multinomial
        model, `outcome` names the category.
    term
        One coefficient, by its name in `coefficients`, in place of `variable`. This reaches the
        coefficient of a variable that is also in an interaction.
    interval
        ``False`` gives the number alone.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> model = gr.fit("y ~ t", data, "logistic", trials="n")
    >>> inline(model, "t")
    OR = 6.00, 95% CI [0.81, 44.35], p = .079
    >>> inline(model, at={"t": 0})
    .20, 95% CI [.05, .54]
    >>> inline(model, "t", [0, 1], interval=False)
    .40
    """
    model, spec = as_model(model), Spec(variable or "", values=values, **options)
    compares = spec.scale != "difference" or spec.across is not None
    if term is not None:
        if variable is not None or values is not None or spec.at is not None:
            raise SpecificationError("term names a coefficient; leave out variable, values and at.")
    elif variable is None and (values is not None or compares or part is not None):
        raise SpecificationError(
            "values, scale, across and part need a variable, as in "
            f"inline(model, {next(iter(model.predictors), 'x')!r}, ...)."
        )
    elif variable is None or values is not None:
        return show(estimate_text, _estimate(model, spec), interval)
    elif spec.at is not None or compares or spec.covariates == "observed":
        raise SpecificationError(
            "at, scale, across and covariates are for a contrast, so also give two values, as in "
            f"{_contrast_call(model, variable)}. For a prediction, put {variable!r} in at alone."
        )
    row = _coefficient(model, term or spec.focal, part, spec.outcome, exact=term is not None)
    return show(coefficient_text, as_asked(model), row, interval)


def _estimate(model: Model, spec: Spec) -> Estimate:
    scenario, grid = Scenario.of(model, spec), crossed(checked(model.design, spec.at))
    for name in (name for name in grid if model.design.variables[name].outside(grid[name].iloc[0])):
        warnings.warn(f"This value of {name!r} lies outside the data.", GlmReportWarning, 4)
    comparison = comparison_of(model.design, spec) if spec.focal else None
    found = compare(scenario, comparison, grid) if comparison else scenario.predict(grid)
    quantity = scenario.target.quantity
    if found.estimate.size == 1:
        scale = spec.scale if comparison else None
        return Estimate(summary_of(model), method_of(model), quantity, found[0, 0], scale)
    needs = [f"one value of {name!r} in at" for name in grid if grid[name].nunique() > 1]
    if comparison is not None and len(comparison.pairs) > 1:
        needs.append(f"two values of {comparison.variable!r}, such as {list(comparison.pairs[0])}")
    if len(quantity.keys) > 1:
        needs.append(f"one category, such as outcome={quantity.keys[-1]!r}")
    raise SpecificationError(
        f"inline prints one estimate, and this asks for {found.estimate.size:,}. Give "
        f"{series(needs or ['each value in at once'])}."
    )


def _contrast_call(model: Model, name: str) -> str:
    variable = model.design.variable(name)
    ends = variable.levels[:2] if variable.discrete else np.percentile(variable.numbers, [25, 75])
    values = list(ends) if variable.discrete else [float(f"{end:.4g}") for end in ends]
    several = model.family.outcome.categorical
    outcome = f", outcome={model.response.categories[-1]!r}" if several else ""
    return f"inline(model, {name!r}, {values!r}{outcome})"


def _in_equation(model: Model, part: Any, category: Any) -> list[Coefficient]:
    equations, values = summary_of(model).family.equations, model.response.categories
    parts = [own.name for own in equations if own.name]
    if part is not None and not parts:
        raise SpecificationError("Only a two-part model has parts, so leave out part.")
    if part not in (None, *parts):
        raise unknown("part named", part, parts)
    compared = {own: values[own.versus[0]] for own in equations if own.versus}
    if compared and category not in (None, *compared.values()):
        raise SpecificationError(
            f"{category!r} has no coefficients, which compare one category with the reference. "
            f"Give as outcome one of {listing(compared.values())}."
        )
    return [
        row
        for row in as_asked(model).rows
        if part in (None, row.equation.name)
        if not compared or category in (None, compared[row.equation])
    ]


def _coefficient(model: Model, name: str, part: Any, category: Any, exact: bool) -> Coefficient:
    every = _in_equation(model, part, category)
    # A variable stands for its coefficient only if it has no other, which an interaction would be.
    own = {column.name for column in model.design.columns if name in column.variables}
    found = [row for row in every if row.name in ({name} if exact or not own else own)]
    if not found:
        raise unknown("coefficient named", name, dict.fromkeys(row.name for row in every))
    if len(found) == 1:
        return found[0]
    first, terms = found[0], list(dict.fromkeys(row.name for row in found))
    arguments = [f"term={first.name!r}" if exact or len(terms) > 1 else repr(name)]
    if first.equation.name:
        arguments.append(f"part={first.equation.name!r}")
    if first.equation.versus:
        arguments.append(f"outcome={model.response.categories[first.equation.versus[0]]!r}")
    raise SpecificationError(
        f"{name!r} has {len(found)} coefficients, so no single one describes it. Pick one, as in "
        f"inline(model, {', '.join(arguments)})"
        + (f"; its terms are {listing(terms)}." if len(terms) > 1 else ".")
        + (f" Or compare two values, as in {_contrast_call(model, name)}." if own else "")
    )
