"""Each check of a model in plain words."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from glmreport.estimands.checks import HIGH_INFLUENCE, Check, checks_of
from glmreport.fitting.wrap import as_model
from glmreport.model import Model
from glmreport.styles.wording.notes import allows_overdispersion
from glmreport.styles.wording.terms import term_label
from glmreport.styles.wording.values import quoted
from glmreport.typeset import numbers
from glmreport.typeset.english import capitalized, sentences, series
from glmreport.typeset.numbers import counted, number, percent
from glmreport.typeset.text import plain


def _chi_square(df: int, value: float, p: float) -> str:
    return f"χ²({df}) = {number(value)}, {numbers.p_equation(p)}"


def _dispersion(model: Model, check: Check) -> str:
    ratio = f"(Pearson dispersion = {number(check.value)})"
    if check.passed:
        if model.family.dispersed:
            return f"The model estimates the dispersion {ratio}, and the intervals allow for it."
        return f"The counts showed no marked overdispersion {ratio}."
    effect = (
        "The intervals allow for this"
        if allows_overdispersion(model)
        else "The intervals do not allow for this and are likely to be too narrow"
    )
    return f"The counts were overdispersed, varying more than the model assumes {ratio}. {effect}."


def _zeros(_: Model, check: Check) -> str:
    shares = f"{percent(check.value)} observed vs. {percent(check.details['expected'])} expected"
    if check.passed:
        return f"The share of zeros did not differ markedly from the model’s ({shares})."
    side = "more" if check.value > check.details["expected"] else "fewer"
    return (
        f"There were {side} zeros than the model expects ({shares}), so it describes the mean "
        "better than the probability of any one count."
    )


def _exposure(model: Model, check: Check) -> str:
    label = model.label(str(model.design.exposure))
    if check.passed is None:
        return (
            f"The coefficient of the log of {label} could not be estimated apart from the others."
        )
    limits = f"[{number(check.details['low'])}, {number(check.details['high'])}]"
    verdict = (
        "is compatible with the value of 1 that the model assumes"
        if check.passed
        else "differs from 1, so counts were not proportional to it as the model assumes"
    )
    return (
        f"When it was estimated, the coefficient of the log of {label} was {number(check.value)}, "
        f"{numbers.level(model.settings.level)} CI {limits}, which {verdict}."
    )


def _proportional(model: Model, check: Check) -> str:
    assumption = "proportional odds" if model.family.ratio else "parallel slopes"
    if check.passed is None:
        return f"The data were too sparse to test the assumption of {assumption}."
    test = _chi_square(check.details["df"], check.value, check.p_value)
    if check.passed:
        return f"A Brant test did not reject the assumption of {assumption}, {test}."
    return (
        f"A Brant test rejected the assumption of {assumption}, {test}, so each coefficient "
        "averages associations that differ between the outcome’s cut points."
    )


def _direction(model: Model, check: Check) -> str:
    if check.passed:
        return "No significant coefficient had the opposite sign in a linear model of the ratings."
    terms = series(term_label(model, column) for column in check.details["columns"])
    return f"A linear model of the ratings gave the opposite sign for {terms}."


def _rate(_: Model, check: Check) -> str:
    verdict = "within" if check.passed else "outside"
    return (
        f"The outcome’s rate, {percent(check.value)}, was {verdict} the range of 20% to 80% in "
        "which a linear probability model is dependable."
    )


def _in_range(_: Model, check: Check) -> str:
    if check.passed:
        return "All fitted probabilities lay between 0 and 1."
    rows = counted(int(check.value), "observation")
    return f"The fitted probability lay outside the range of 0 to 1 for {rows}."


def _odds(_: Model, check: Check) -> str:
    if check.passed:
        return (
            f"The outcome was rare ({percent(check.value)}), so an odds ratio is close to the "
            "ratio of probabilities wherever those are small."
        )
    return (
        f"The outcome was not rare ({percent(check.value)}), so the odds ratios should not be read "
        "as ratios of probabilities, which lie closer to 1."
    )


def _leverage(_: Model, check: Check) -> str:
    highest = number(check.value, numbers.decimals_for([check.value]), bounded=True)
    if check.passed:
        return f"No observation had high leverage (maximum = {highest})."
    return f"Some observations had high leverage (maximum = {highest}) and may distort the fit."


def _influence(_: Model, check: Check) -> str:
    if check.passed is None:
        return "There were too few rows to assess the influence of each."
    largest = number(check.value, numbers.decimals_for([check.value], most=4))
    if check.passed:
        return f"No single observation was influential (largest Cook’s distance = {largest})."
    rows = check.details["rows"]
    shown = series([*(f"{row:,}" for row in rows[:5]), *["others"] * (len(rows) > 5)])
    which = f"row{'s' * (len(rows) > 1)} {shown} of the data"
    return (
        f"The estimates depend strongly on {counted(len(rows), 'observation')} with a Cook’s "
        f"distance above {HIGH_INFLUENCE:g} ({which}; largest = {largest})."
    )


def _variance(model: Model, check: Check) -> str:
    if check.passed:
        return "No random-effect variance was estimated at zero."
    if len(model.design.parts[1]) > 1:
        return (
            "The fit was singular, with a random-effect variance at or near zero or a correlation "
            "at or near ±1, so the data support simpler random effects."
        )
    return (
        "The variance between groups was estimated at or near zero, so the estimates are "
        "essentially those of a model without random effects."
    )


# Each check's heading and its sentence.
_WORDS: dict[str, tuple[str, Callable[[Model, Check], str]]] = {
    "overdispersion": ("overdispersion", _dispersion),
    "zeros": ("share of zeros", _zeros),
    "exposure": ("exposure", _exposure),
    "proportional odds": ("same slopes at each cut point", _proportional),
    "linear direction": ("agreement with a linear model", _direction),
    "outcome rate": ("outcome rate", _rate),
    "predictions in range": ("fitted probabilities", _in_range),
    "odds and probabilities": ("odds ratio as risk ratio", _odds),
    "leverage": ("leverage", _leverage),
    "influential rows": ("influential observations", _influence),
    "random effects": ("random effects", _variance),
}


def heading(check: Check) -> str:
    return capitalized(_WORDS[check.name][0])


def finding(model: Model, check: Check) -> str:
    return _WORDS[check.name][1](model, check)


def detailed(model: Model, check: Check) -> str:
    """The finding, with the worked example that the results prose has no room for."""
    if "risk" not in (details := check.details):
        return finding(model, check)
    name = details["variable"]
    start, end = (quoted(model, name, value) for value in details["ends"])
    odds, risk = (number(details[k], numbers.decimals_for([details[k]])) for k in ("odds", "risk"))
    return sentences(
        finding(model, check),
        f"For {model.label(name)} at {end} versus {start}, with any other predictors at typical "
        f"values, the odds ratio is {odds} and the risk ratio is {risk}.",
    )


def diagnostics(model: Any) -> pd.DataFrame:
    """Check the assumptions of a model, one row a check.

    Returns
    -------
    pandas.DataFrame
        ``check``, its statistic as ``value``, ``p_value`` where there is a test, ``passed``
        (missing if the check could not be made), and a ``message`` in plain words.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ 1", pd.DataFrame({"y": [0, 0, 0, 0, 1, 1, 2, 5, 11, 20]}), "poisson")
    >>> diagnostics(model)[["check", "value", "passed"]].head(2).round(2)
                check  value  passed
    0  overdispersion  10.89   False
    1           zeros   0.40   False
    """
    model = as_model(model)
    rows = [
        (c.name, c.value, c.p_value, c.passed, plain(detailed(model, c))) for c in checks_of(model)
    ]
    frame = pd.DataFrame(rows, columns=["check", "value", "p_value", "passed", "message"])
    return frame.astype({"passed": "boolean", "value": float})
