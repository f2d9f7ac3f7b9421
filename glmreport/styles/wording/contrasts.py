"""Words for a comparison of predictions."""

from typing import Any

from glmreport.estimands.contrasts import Comparison
from glmreport.estimands.view import View
from glmreport.styles.wording.notes import quantity_of
from glmreport.styles.wording.values import SD, amount, condition, level, who
from glmreport.typeset.english import series, title_case


def contrast_noun(view: View, comparison: Comparison, scale: str) -> str:
    if comparison.across:
        return "ratio of ratios" if scale == "ratio" else "second difference"
    if scale == "difference":
        return "difference"
    names = {"probability": "risk ratio", "mean": "ratio of means"}
    names["geometric mean"] = "ratio of geometric means"
    return names.get(quantity_of(view).noun, "rate ratio")


def pair_label(view: View, comparison: Comparison, pair: tuple[Any, Any]) -> str:
    if comparison.step is not None:
        return step_label(view, comparison.step)
    start, end = (level(view.model, view.focal, value) for value in pair)
    return f"{end} vs. {start}"


def step_label(view: View, step: float) -> str:
    return (
        "one-unit increase" if step == 1 else f"increase of 1 {SD} ({amount(step, view.variable)})"
    )


def contrast_title(view: View, comparison: Comparison, scale: str) -> str:
    noun = "ratios of" if scale == "ratio" else "differences in"
    noun = f"{'ratios of' if scale == 'ratio' else 'second'} {noun}" if comparison.across else noun
    others = [*(comparison.across or ())[:1], *view.by]
    variables = series(map(view.model.label, (view.focal, *others)))
    return title_case(f"{noun} the {quantity_of(view).full()} by {variables}")


def definition(view: View, comparison: Comparison, scale: str, from_mean: bool = True) -> str:
    """Says which prediction is set against which."""
    model, quantity = view.model, quantity_of(view).short
    versus = "divided by" if scale == "ratio" else "minus"
    if comparison.step is None and len(comparison.pairs) == 1:
        start, end = (who(model, {view.focal: value}) for value in comparison.pairs[0])
        first = f"the {quantity} for {end} {versus} that for {start}"
    elif comparison.step is None:
        first = (
            f"the {quantity} at the first-named value of {model.label(view.focal)} {versus} that "
            "at the second"
        )
    else:
        typical = view.scenario.covariates == "typical"
        start = (
            f"its mean ({amount(view.variable.mean, view.variable)})"
            if typical
            else "each observed value"
        )
        start = start if from_mean else "the value on the horizontal axis"
        first = (
            f"the {quantity} after {model.label(view.focal)} increases from {start}, {versus} "
            "that before"
        )
    if comparison.across is None:
        return f"Each contrast is {first}."
    name, *ends = comparison.across
    start, end = (condition(model, {name: value}) for value in ends)
    return (
        f"Each estimate is a contrast at {end} {versus} the same contrast at {start}, where a "
        f"contrast is {first}."
    )
