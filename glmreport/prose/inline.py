"""One estimate, for the author's own sentence."""

import warnings
from typing import Any

from glmreport.apa.numbers import equation
from glmreport.apa.text import Text
from glmreport.errors import GlmReportWarning, SpecificationError, listing, unknown
from glmreport.fitting.model import Model
from glmreport.inference.estimates import Estimates
from glmreport.prose.paragraph import Paragraph
from glmreport.quantities.coefficients import blocks_of
from glmreport.quantities.contrasts import Comparison
from glmreport.quantities.grids import At, checked, crossed
from glmreport.quantities.scenario import Scenario
from glmreport.wording.printing import Printer
from glmreport.wording.ratios import B, coefficient_printers, ratio_of
from glmreport.wording.terms import has_ratio


def inline(
    model: Any,
    variable: str | None = None,
    values: Any = None,
    *,
    at: At = None,
    covariates: str = "typical",
    scale: str = "difference",
    outcome: Any = None,
    group: Any = None,
    part: str | None = None,
    interval: bool = True,
) -> Text:
    """One estimate in APA style, for an inline expression in Quarto.

    Parameters
    ----------
    model, at, covariates, scale, outcome, group
        As for `contrasts`. Together they must pick out one estimate.
    variable, values
        With neither, the prediction. With a variable or a term's name, its ratio (or coefficient)
        as in `coef_table`. With both, the contrast.
    part
        ``"count"`` or ``"zero"``, for a coefficient of a two-part model. For one of a multinomial
        model, `outcome` names the category.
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
    scenario = Scenario.of(model, covariates, outcome, group)
    model, symbol = scenario.model, ""
    grid = crossed(checked(model.design, at))
    for name in (name for name in grid if model.design.variables[name].outside(grid[name].iloc[0])):
        warnings.warn(f"This value of {name!r} lies outside the data.", GlmReportWarning, 2)
    if variable is None:
        found = _only(scenario.predict(grid))
        printer = Printer.for_predictions(scenario, found)
    elif values is not None:
        found = _only(Comparison.of(model.design, variable, values).estimate(scenario, grid, scale))
        printer = Printer.for_comparison(scenario, found, scale)
    elif at is not None or scale != "difference" or covariates != "typical":
        raise SpecificationError(f"For a contrast, also give two values of {variable!r}.")
    else:
        symbol, printer, found = _coefficient(model, variable, part, outcome)
    if not interval:
        return Text(printer.estimate(found.estimate))
    text = equation(symbol, printer.stated(found)) if symbol else printer.stated(found)
    test = "" if variable is None else f", {Paragraph(model).p(found)}"
    return Text(text + test)


def _only(estimates: Estimates) -> Estimates:
    if estimates.estimate.size != 1:
        raise SpecificationError(
            f"inline prints one estimate, and this asks for {estimates.estimate.size:,}. Give one "
            "value of each variable in at, two values to compare, and one category as outcome."
        )
    return estimates[0, 0]


def _coefficient(
    model: Model, name: str, part: Any, category: Any
) -> tuple[str, Printer, Estimates]:
    every = [
        (block, column, estimates[place])
        for block, estimates in blocks_of(model)
        for place, column in enumerate(model.design.parts[block.part])
        if part in (None, block.name)
        and (
            block.category is None or category in (None, model.response.categories[block.category])
        )
    ]
    # A variable stands for its coefficient only if it has no other, which an interaction would be.
    found = [each for each in every if name in each[1].variables]
    if name not in model.predictors:
        found = [each for each in every if each[1].name == name]
    if not found:
        raise unknown("coefficient named", name, dict.fromkeys(c.name for _, c, _ in every))
    if len(found) > 1:
        raise SpecificationError(
            f"{name!r} has {len(found)} coefficients, so no single one describes it. Compare two "
            f"values, as in inline(model, {name!r}, [from, to]), or name one term: "
            f"{listing(dict.fromkeys(column.name for _, column, _ in found))}. A two-part model "
            "also needs part=, and a multinomial one outcome=."
        )
    block, column, estimates = found[0]
    plain, for_ratio = coefficient_printers(model)
    if (ratio := ratio_of(model, block)) and has_ratio(model, column, estimates.estimate):
        return ratio.symbol, for_ratio, estimates.exp()
    return B, plain, estimates
