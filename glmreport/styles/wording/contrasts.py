"""Words for a comparison of predictions."""

from typing import Any

from glmreport.results.predictions import Contrasts
from glmreport.styles.wording.levels import who
from glmreport.styles.wording.outcome import full_name, noun, short_name
from glmreport.styles.wording.values import SD, condition, titled
from glmreport.typeset.english import series

_RATIOS = {
    "probability": "risk ratio",
    "mean": "ratio of means",
    "geometric mean": "ratio of geometric means",
    "rate": "rate ratio",
    "expected count": "rate ratio",
}
ADJUSTED = {"holm": "Holm", "bonferroni": "Bonferroni", "fdr": "FDR", "tukey": "Tukey"}


def contrast_noun(result: Contrasts) -> str:
    is_ratio, own = result.comparison.scale == "ratio", noun(result.model, result.quantity)
    if result.comparison.across:
        return "ratio of ratios" if is_ratio else "second difference"
    return _RATIOS.get(own, "ratio") if is_ratio else "difference"


def pair_label(result: Contrasts, pair: tuple[Any, Any]) -> str:
    variable, step = result.model[result.grid.focal], result.comparison.step
    if step is not None:
        return "one-unit increase" if step == 1 else f"increase of 1 {SD} ({variable.amount(step)})"
    return f"{variable.level(pair[1])} vs. {variable.level(pair[0])}"


def contrast_title(result: Contrasts) -> str:
    model, grid, across = result.model, result.grid, result.comparison.across
    if result.comparison.scale == "ratio":
        kind = "ratios of ratios of" if across else "ratios of"
    else:
        kind = "second differences in" if across else "differences in"
    variables = series(titled(model, name) for name in (grid.focal, *(across or ())[:1], *grid.by))
    return f"{kind} the {full_name(model, result.quantity)} by {variables}"


def definition(result: Contrasts) -> str:
    """Says which prediction is set against which."""
    model, comparison, variable = result.model, result.comparison, result.model[result.grid.focal]
    quantity = short_name(model, result.quantity)
    versus = "divided by" if comparison.scale == "ratio" else "minus"
    if comparison.step is None and len(comparison.pairs) == 1:
        start, end = (who(model, {variable.name: value}) for value in comparison.pairs[0])
        first = f"the {quantity} for {end} {versus} that for {start}"
    elif comparison.step is None:
        first = (
            f"the {quantity} at the first-named value of {variable.label} {versus} that at the "
            "second"
        )
    else:
        start = "each observed value"
        if result.axis and result.axis.name == variable.name:
            start = "the value on the horizontal axis"
        elif result.quantity.covariates == "typical" and variable.spread:
            start = f"its mean ({variable.amount(variable.spread.mean)})"
        first = (
            f"the {quantity} after {variable.label} increases from {start}, {versus} that before"
        )
    if comparison.across is None:
        return f"Each contrast is {first}."
    name, *ends = comparison.across
    start, end = (condition(model, {name: value}) for value in ends)
    return (
        f"Each estimate is a contrast at {end} {versus} the same contrast at {start}, where a "
        f"contrast is {first}."
    )


def adjustment(result: Contrasts) -> str:
    """Names the adjustment of the p values, and the comparisons that it allows for."""
    if result.adjusted is None:
        return ""
    model, name, family = result.model, result.adjusted.name, "all rows"
    if name == "tukey":
        within = [*result.grid.by, *[model.outcome.name] * (len(result.quantity.keys) > 1)]
        family = f"all pairs of values of {model.label(result.grid.focal)}"
        if within:
            kind = "combination" if len(within) > 1 else "value"
            family += f", separately for each {kind} of {series(map(model.label, within))}"
    whose = "The Benjamini–Hochberg" if name == "fdr" else f"{ADJUSTED[name]}’s"
    return f"{whose} adjustment is over {family}; the intervals are not adjusted."
