"""One estimate, for the author's own sentence."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design.matrix import Column
from glmreport.errors import GlmReportWarning, SpecificationError, listing, unknown
from glmreport.estimands.coefficients import blocks_of
from glmreport.estimands.contrasts import Comparison
from glmreport.estimands.grids import At, checked, crossed
from glmreport.estimands.scenario import Scenario
from glmreport.families.family import Block
from glmreport.model import Model
from glmreport.narrative.paragraph import Paragraph
from glmreport.styles.wording.printing import Printer
from glmreport.styles.wording.ratios import B, coefficient_printers, ratio_of
from glmreport.styles.wording.terms import has_ratio
from glmreport.typeset.english import series
from glmreport.typeset.numbers import equation
from glmreport.typeset.text import Text
from glmreport.uncertainty.estimates import Estimates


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
    term: str | None = None,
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
    scenario = Scenario.of(model, covariates, outcome, group)
    model, symbol = scenario.model, ""
    grid = crossed(checked(model.design, at))
    for name in (name for name in grid if model.design.variables[name].outside(grid[name].iloc[0])):
        warnings.warn(f"This value of {name!r} lies outside the data.", GlmReportWarning, 2)
    if term is not None:
        if variable is not None or values is not None or at is not None:
            raise SpecificationError("term names a coefficient; leave out variable, values and at.")
        symbol, printer, found = _coefficient(model, term, part, outcome, exact=True)
    elif variable is None:
        if values is not None or scale != "difference" or part is not None:
            raise SpecificationError(
                "values, scale and part need a variable, as in "
                f"inline(model, {next(iter(model.predictors), 'x')!r}, ...)."
            )
        found = _only(scenario, scenario.predict(grid), grid)
        printer = Printer.for_predictions(scenario, found)
    elif values is not None:
        comparison = Comparison.of(model.design, variable, values)
        found = _only(scenario, comparison.estimate(scenario, grid, scale), grid, comparison)
        printer = Printer.for_comparison(scenario, found, scale)
    elif at is not None or scale != "difference" or covariates != "typical":
        raise SpecificationError(
            "at, scale and covariates are for a contrast, so also give two values, as in "
            f"{_contrast_call(model, variable)}. For a prediction, put {variable!r} in at alone."
        )
    else:
        symbol, printer, found = _coefficient(model, variable, part, outcome)
    if not interval:
        return Text(printer.estimate(found.estimate))
    text = equation(symbol, printer.stated(found)) if symbol else printer.stated(found)
    test = "" if variable is None and term is None else f", {Paragraph(model).p(found)}"
    return Text(text + test)


def _contrast_call(model: Model, name: str) -> str:
    variable = model.design.variable(name)
    ends = variable.levels[:2] if variable.discrete else np.percentile(variable.numbers, [25, 75])
    values = list(ends) if variable.discrete else [float(f"{end:.4g}") for end in ends]
    categories = list(Scenario.of(model, "typical").target.categories or ())
    outcome = f", outcome={categories[-1]!r}" if categories else ""
    return f"inline(model, {name!r}, {values!r}{outcome})"


def _only(
    scenario: Scenario, found: Estimates, grid: pd.DataFrame, comparison: Comparison | None = None
) -> Estimates:
    if found.estimate.size == 1:
        return found[0, 0]
    needs = [f"one value of {name!r} in at" for name in grid if grid[name].nunique() > 1]
    if comparison is not None and len(comparison.pairs) > 1:
        needs.append(f"two values of {comparison.variable!r}, such as {list(comparison.pairs[0])}")
    if len(categories := list(scenario.target.categories or ())) > 1:
        needs.append(f"one category, such as outcome={categories[-1]!r}")
    raise SpecificationError(
        f"inline prints one estimate, and this asks for {found.estimate.size:,}. Give "
        f"{series(needs or ['each value in at once'])}."
    )


def _chosen_blocks(model: Model, part: Any, category: Any) -> list[tuple[Block, Estimates]]:
    blocks, values = blocks_of(model), model.response.categories
    parts = [block.name for block, _ in blocks if block.name]
    if part is not None and not parts:
        raise SpecificationError("Only a two-part model has parts, so leave out part.")
    if part not in (None, *parts):
        raise unknown("part named", part, parts)
    compared = [values[block.category] for block, _ in blocks if block.category is not None]
    if compared and category not in (None, *compared):
        raise SpecificationError(
            f"{category!r} has no coefficients, which compare one category with the reference. "
            f"Give as outcome one of {listing(compared)}."
        )
    return [
        (block, estimates)
        for block, estimates in blocks
        if part in (None, block.name)
        and (block.category is None or category in (None, values[block.category]))
    ]


def _ambiguous(
    model: Model, name: str, found: list[tuple[Block, Column, Estimates]], exact: bool
) -> str:
    """Says how to pick one of several coefficients, with a call that does."""
    block, column, _ = found[0]
    terms = list(dict.fromkeys(own.name for _, own, _ in found))
    arguments = [f"term={column.name!r}" if exact or len(terms) > 1 else repr(name)]
    if len({own.name for own, _, _ in found}) > 1 or (block.name and len(terms) > 1):
        arguments.append(f"part={block.name!r}")
    if block.category is not None:
        arguments.append(f"outcome={model.response.categories[block.category]!r}")
    text = (
        f"{name!r} has {len(found)} coefficients, so no single one describes it. Pick one, as in "
        f"inline(model, {', '.join(arguments)})"
    )
    text += f"; its terms are {listing(terms)}." if len(terms) > 1 else "."
    if name not in model.predictors:
        return text
    return f"{text} Or compare two values, as in {_contrast_call(model, name)}."


def _coefficient(
    model: Model, name: str, part: Any, category: Any, exact: bool = False
) -> tuple[str, Printer, Estimates]:
    every = [
        (block, column, estimates[place])
        for block, estimates in _chosen_blocks(model, part, category)
        for place, column in enumerate(model.design.parts[block.part])
    ]
    # A variable stands for its coefficient only if it has no other, which an interaction would be.
    found = [each for each in every if name in each[1].variables]
    if exact or name not in model.predictors:
        found = [each for each in every if each[1].name == name]
    if not found:
        raise unknown("coefficient named", name, dict.fromkeys(c.name for _, c, _ in every))
    if len(found) > 1:
        raise SpecificationError(_ambiguous(model, name, found, exact))
    block, column, estimates = found[0]
    plain, for_ratio = coefficient_printers(model)
    if (ratio := ratio_of(model, block)) and has_ratio(model, column, estimates.estimate):
        return ratio.symbol, for_ratio, estimates.exp(model.family.log_base)
    return B, plain, estimates
