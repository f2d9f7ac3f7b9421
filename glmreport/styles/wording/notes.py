"""What a reader must be told of the intervals, and of the values that were held."""

import math
from collections.abc import Mapping
from typing import Any

from glmreport.design.variables import Variable
from glmreport.estimands.scenario import Scenario
from glmreport.estimands.view import View
from glmreport.model import Model
from glmreport.styles.wording.quantity import Quantity
from glmreport.styles.wording.values import group_noun, level, quoted, who
from glmreport.typeset import numbers
from glmreport.typeset.english import aside, sentences, series, title_case
from glmreport.typeset.text import italic, superscript

CI = "CI = confidence interval"
N = italic("N")
_PLACES = {
    "its mean": "their means",
    "its most frequent level": "their most frequent levels",
    "a level tied for the most frequent": "levels tied for the most frequent",
}
OUTSIDE, IMPOSSIBLE = superscript("a"), superscript("b")
_CORRELATIONS = {
    "Independence": "an independence",
    "Exchangeable": "an exchangeable",
    "Autoregressive": "a first-order autoregressive",
    "Unstructured": "an unstructured",
    "Stationary": "a stationary",
    "Nested": "a nested",
    "GlobalOddsRatio": "a global odds ratio",
}


def clusters(model: Model) -> str:
    name = model.settings.cluster
    return f"{model.design.frame[name].nunique():,} clusters ({model.label(name)})" if name else ""


def standard_errors(model: Model) -> str:
    """The covariance behind delta-method or simulated intervals."""
    assert model.inference.covariance is not None
    covariance, grouped = model.inference.covariance, clusters(model)
    if covariance.scale is not None:
        return f"model-based standard errors for a scale fixed at {covariance.scale:g}"
    kind = covariance.kind
    where = f" for {grouped}" if grouped else ""
    return {
        "model": "model-based standard errors",
        "between groups": "model-based standard errors",
        "scaled": "standard errors scaled for overdispersion",
        "deviance scale": "standard errors scaled by the deviance",
        "jackknife": "robust (HC3) standard errors",
        "cluster": f"cluster-robust standard errors{where}",
        "cluster jackknife": f"cluster-robust (jackknife) standard errors{where}",
        "bias-reduced GEE": f"bias-reduced sandwich standard errors{where}",
        "two-way cluster": "two-way cluster-robust standard errors",
        "two-way cluster jackknife": "two-way cluster-robust (jackknife) standard errors",
        "GEE": f"robust (sandwich) standard errors{where}",
    }.get(kind, f"robust ({kind}) standard errors")


def working_correlation(model: Model) -> str:
    """Such as "an exchangeable working correlation", or nothing for a model that is no GEE."""
    if model.fitted.equations is None:
        return ""
    name = model.fitted.equations.correlation
    return f"{_CORRELATIONS.get(name, 'a user-defined')} working correlation"


def method(model: Model) -> str:
    """What follows "95% confidence intervals"."""
    inference, draws = model.inference, model.settings.draws
    if inference.method == "bootstrap":
        kind = "one-step percentile" if model.fitted.equations else "percentile"
        units = f" of {clusters(model)}" if model.settings.cluster else ""
        failed = (
            f", of which {numbers.numeral(inference.failed)} had no "
            "estimates and "
            f"{'was' if inference.failed == 1 else 'were'} left out"
        )
        return (
            f"from a {kind} bootstrap with {draws:,} "
            f"resamples{units}{failed * bool(inference.failed)}"
        )
    if inference.method == "simulation":
        if model.fitted.grouping:
            tails = ", allowing for the number of groups" * (inference.reason is not None)
            return f"from {draws:,} simulated draws of the coefficients and variances{tails}"
        return f"from {draws:,} simulated draws of the parameters, with {standard_errors(model)}"
    assert inference.covariance is not None
    small = math.isfinite(inference.covariance.df) and inference.reason != "many rows"
    student = f" and a {italic('t')} distribution" if small else ""
    return f"by the delta method, with {standard_errors(model)}{student}"


def intervals(model: Model, shown_as: str) -> str:
    return f"{shown_as} {numbers.level(model.settings.level)} confidence intervals {method(model)}."


def allows_overdispersion(model: Model) -> bool:
    covariance = model.inference.covariance
    return (
        model.family.dispersed
        or covariance is None
        or covariance.kind not in ("model", "between groups")
    )


def _typical_place(variable: Variable) -> str:
    mean, only, tied = _PLACES
    if not variable.categorical:
        return mean
    return tied if (variable.counts == variable.counts.max()).sum() > 1 else only


def holding(model: Model, held: Mapping[str, Any], fixed: Mapping[str, Any]) -> str:
    """Such as "age (41.20) at its mean and sex at its most frequent level (women)"."""
    parts = [
        f"{model.label(name)} at {quoted(model, name, value)}" for name, value in fixed.items()
    ]
    places = {name: _typical_place(model.design.variables[name]) for name in held}
    for place, plural in _PLACES.items():
        own = [name for name in held if places[name] == place]
        named = [model.label(name) + aside(level(model, name, held[name])) for name in own]
        if len(own) == 1:
            value = aside(level(model, own[0], held[own[0]]))
            parts.append(f"{model.label(own[0])} at {place}{value}")
        elif named:
            parts.append(f"{series(named)} at {plural}")
    return ", and ".join(parts) if len(held) > 2 and len(parts) == 2 else series(parts or [""])


def covariates(scenario: Scenario, held: Mapping[str, Any], fixed: Mapping[str, Any]) -> str:
    """What follows "Estimates", or nothing if no variable was left to hold."""
    model = scenario.model
    if scenario.covariates == "typical" or not held:
        return f"hold {holding(model, held, fixed)}" if held or fixed else ""
    averaged = f"are averaged over the observed values of {series(map(model.label, held))}"
    return f"{averaged}, with {holding(model, {}, fixed)}" if fixed else averaged


def which_group(scenario: Scenario) -> str:
    group = scenario.target.group
    if group is None:
        return ""
    noun = group_noun(scenario.model)
    if group == "population":
        return "Population-averaged estimates are integrated over the random effects."
    if group == 0:
        return f"Estimates are for the median {noun}, whose random effects are 0."
    return f"Estimates are for one {noun} and are not averaged over the random effects."


def setting_note(scenario: Scenario, held: Mapping[str, Any], fixed: Mapping[str, Any]) -> str:
    phrase = covariates(scenario, held, fixed)
    return sentences(phrase and f"Estimates {phrase}.", which_group(scenario))


def view_note(view: View, shown_as: str) -> str:
    return sentences(
        intervals(view.model, shown_as), setting_note(view.scenario, view.held, view.fixed)
    )


def beyond_data(view: View) -> str:
    """Names the user's values that lie outside the data, if any do."""
    model, settings = view.model, {**view.values, **{n: [v] for n, v in view.fixed.items()}}
    outside = [
        f"{model.label(name)} = {level(model, name, value)}"
        for name, values in settings.items()
        for value in values
        if model.design.variables[name].outside(value)
    ]
    return f"Estimates at {series(outside)} extrapolate beyond the data." if outside else ""


def beyond_groups(view: View) -> str:
    """Names the groups that have no data at some of the values shown."""
    model, clauses = view.model, []
    for group, row in zip(view.groups, view.unobserved, strict=True):
        points = [
            quoted(model, view.focal, p) for p, out in zip(view.points, row, strict=True) if out
        ]
        if points:
            clauses.append(
                f"{who(model, group)} at {model.label(view.focal)} = {series(points, 'or')}"
            )
    if len(clauses) > 2:
        return (
            "Some estimates extrapolate beyond their own group’s values of "
            f"{model.label(view.focal)}."
        )
    return (
        f"Estimates for {series(clauses, 'and for')} extrapolate beyond that group’s data."
        if clauses
        else ""
    )


def quantity_of(view: View) -> Quantity:
    return Quantity(view.scenario, {*view.values, *view.fixed})


def view_title(view: View) -> str:
    variables = series(map(view.model.label, (view.focal, *view.by)))
    return title_case(f"{quantity_of(view).full()} by {variables}")
