"""Words for the size of a sample, and for how its intervals were made."""

from collections.abc import Iterable

from glmreport.results.coefficients import Auxiliary
from glmreport.results.estimates import Method
from glmreport.results.family import RANDOM_EFFECTS
from glmreport.results.model import Summary
from glmreport.styles.wording.clusters import group_noun, grouping, groups_counted, plural
from glmreport.styles.wording.groups import counted
from glmreport.typeset import numbers
from glmreport.typeset.english import series
from glmreport.typeset.numbers import whole
from glmreport.typeset.text import italic

N = italic("N")
METHODS = {"bootstrap": "bootstrap", "simulation": "simulation", "delta": "delta method"}
_SCALES = {
    "positive": ("the square-root", f"{italic('SD')}s"),
    "share": ("the arcsine square-root", "intraclass correlations"),
    "correlation": (f"Fisher’s {italic('z')}", "correlations between random effects"),
}
_ERRORS = {
    "model": "model-based standard errors",
    "between groups": "model-based standard errors",
    "Satterthwaite": "model-based standard errors",
    "scaled": "standard errors scaled for overdispersion",
    "deviance scale": "standard errors scaled by the deviance",
    "jackknife": "robust (HC3) standard errors",
    "cluster": "cluster-robust standard errors{where}",
    "cluster jackknife": "cluster-robust (jackknife) standard errors{where}",
    "bias-reduced GEE": "bias-reduced sandwich standard errors{where}",
    "two-way cluster": "two-way cluster-robust standard errors",
    "two-way cluster jackknife": "two-way cluster-robust (jackknife) standard errors",
    "GEE": "robust (sandwich) standard errors{where}",
    "linearization": "design-based (linearized) standard errors",
    "design jackknife": "design-based (jackknife) standard errors",
    "replicates": "standard errors from the replicate weights",
}


def sample_size(model: Summary, count_trials: bool = True) -> str:
    """Such as "N = 300". Where that could be taken for a count of people, it names its unit."""
    sample, text = model.sample, whole(model.sample.n)
    if sample.trials and count_trials:
        text = f"{whole(sample.trials)} trials from {text}"
    if sample.trials or sample.clusters:
        text += " observations"
    if sample.clusters:
        several = model.random and model.random.several_factors
        text += (
            f" from {counted(model.random) if model.random and several else groups_counted(model)}"
        )
    return f"{N} = {text}"


def treatment(model: Summary) -> str:
    """The sentence on a survey's weights and on imputations, if the model had either."""
    sample = model.sample
    done = ["weighted for the survey’s design"] if sample.survey else []
    if sample.imputation:
        done.append(f"pooled over {numbers.numeral(sample.imputation.m)} imputations")
    return f"Results are {' and '.join(done)}." if done else ""


def sample_note(model: Summary) -> str:
    """How a note opens."""
    return f"{sample_size(model)}. {treatment(model)}".strip()


def weighting(model: Summary) -> str:
    """The sentence on frequency weights, if the model had any."""
    if (rows := model.sample.weighted_rows) is None:
        return ""
    return (
        f"The data had {whole(rows)} records, each counted as many times as its frequency weight."
    )


def _clusters(model: Summary, joint: str) -> str:
    return f" {joint} {grouping(model)}" if model.sample.clusters else ""


def standard_errors(model: Summary, method: Method) -> str:
    if method.fixed_scale is not None:
        return f"model-based standard errors for a scale fixed at {method.fixed_scale:g}"
    words = _ERRORS.get(str(method.covariance), "robust ({kind}) standard errors")
    failed = f" ({whole(method.failed)} of which had no estimates, so that we linearized them)"
    return words.format(where=_clusters(model, "for"), kind=method.covariance) + (
        failed if method.failed else ""
    )


def how(model: Summary, method: Method) -> str:
    """What follows "95% confidence intervals"."""
    draws = whole(method.draws)
    if method.name == "bootstrap":
        is_gee = model.sample.clusters and model.sample.clusters.correlation
        kind = "one-step percentile" if is_gee else "percentile"
        text = f"from a {kind} bootstrap with {draws} resamples{_clusters(model, 'of')}"
        if model.random:
            text = f"from a parametric percentile bootstrap with {draws} simulated samples"
        if not method.failed:
            return text
        count, verb = numbers.numeral(method.failed), "was" if method.failed == 1 else "were"
        return f"{text}, of which {count} had no estimates and {verb} left out"
    if method.name == "simulation" and model.random:
        units = plural(group_noun(model))
        tails = (
            f", with {italic('t')} distributions for terms that are constant within {units}"
            if method.t_limits
            else ""
        )
        return f"from {draws} simulated draws of the coefficients and variances{tails}"
    errors = standard_errors(model, method)
    if method.name == "simulation":
        return f"from {draws} simulated draws of the parameters, with {errors}"
    if method.name != "delta":
        return f"by the {method.name} method"
    if method.covariance == "Satterthwaite":
        return (
            f"from {errors} and {italic('t')} distributions with Satterthwaite’s degrees of freedom"
        )
    student = f" and a {italic('t')} distribution" if method.t_limits else ""
    if not model.sample.survey and "jackknife" in str(method.covariance):
        student = f" and {italic('t')} distributions with approximate degrees of freedom"
    is_linear = model.family.link == "identity" and not model.family.scale
    return f"{'from' if is_linear else 'by the delta method, with'} {errors}{student}"


def transformed(rows: Iterable[Auxiliary]) -> str:
    """The scales of the delta limits of parameters that are no coefficients."""
    scales: dict[str, dict[str, None]] = {}
    for own in (r.parameter for r in rows if r.has_interval and r.parameter.range in _SCALES):
        scale, of_groups = _SCALES[own.range]
        which = of_groups if own.heading == RANDOM_EFFECTS else "dispersion parameters"
        scales.setdefault(scale, {})[which] = None
    ways = [f"{scale} scale for {series(which)}" for scale, which in scales.items()]
    return series(ways) if ways else ""


def intervals(model: Summary, method: Method, shown_as: str) -> str:
    return f"{shown_as} {numbers.level(method.level)} confidence intervals {how(model, method)}."
