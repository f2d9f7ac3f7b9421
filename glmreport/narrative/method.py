"""The analysis paragraphs of a Method section."""

from collections.abc import Sequence

from glmreport.results.coefficients import Predictor, Procedure
from glmreport.results.model import Summary
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.methods import how, sample_size, weighting
from glmreport.styles.wording.outcome import method_name, modeled, versus
from glmreport.typeset import numbers
from glmreport.typeset.english import sentences, series
from glmreport.typeset.text import Text, reference

# The Quarto extension's bibliography has each of these.
_WORKS = {
    "bell2002": "Bell & McCaffrey, 2002",
    "brant1990": "Brant, 1990",
    "efron1993": "Efron & Tibshirani, 1993",
    "halvorson2022": "Halvorson et al., 2022",
    "harris2020": "Harris et al., 2020",
    "king2000": "King et al., 2000",
    "liang1986": "Liang & Zeger, 1986",
    "mackinnon1985": "MacKinnon & White, 1985",
    "pinheiro1995": "Pinheiro & Bates, 1995",
    "seabold2010": "Seabold & Perktold, 2010",
    "virtanen2020": "Virtanen et al., 2020",
    "zou2004": "Zou, 2004",
}
_CITED_FOR = {
    "bootstrap": "efron1993",
    "simulation": "king2000",
    "jackknife": "mackinnon1985",
    "cluster jackknife": "bell2002",
    "proportional odds": "brant1990",
    "NumPy": "harris2020",
    "SciPy": "virtanen2020",
    "statsmodels": "seabold2010",
}
_CORRELATIONS = {
    "Independence": "an independence",
    "Exchangeable": "an exchangeable",
    "Autoregressive": "a first-order autoregressive",
    "Unstructured": "an unstructured",
    "Stationary": "a stationary",
    "Nested": "a nested",
    "GlobalOddsRatio": "a global odds ratio",
}
_REASONS = {
    "few rows": "the sample was small",
    "few clusters": "there were few clusters",
    "sparse": "some levels or outcomes were rare",
    "failed": "too many resamples had no estimates",
    "many rows": "the sample was large enough for the two to agree",
    "many parameters": "the model had many parameters",
}
_CHECKS = {
    "overdispersion": "overdispersion",
    "zeros": "the share of zeros",
    "exposure": "the coefficient of the exposure",
    "proportional odds": "the equality of slopes across cut points",
    "outcome rate": "the rate of the outcome",
    "predictions in range": "the range of the fitted probabilities",
    "leverage": "leverage",
    "influential rows": "the influence of single observations",
    "random effects": "whether any variance was estimated at zero",
}


def _cite(key: str | None) -> str:
    """With the space before it; nothing for no key."""
    return " " + reference(f"[@{key}]", f"({_WORKS[key]})") if key else ""


def method_text(results: Sequence[Procedure], covariates: str, style: Style = APA) -> Text:
    intervals = [_intervals(result, style) for result in results]
    shared = len(set(intervals)) == 1
    held = (
        "held other continuous predictors at their means and categorical ones at their most "
        "frequent levels"
        if covariates == "typical"
        else "averaged them over the observed values of the other predictors"
        if covariates == "observed"
        else "held the other predictors at typical values or averaged over them, as each note says"
    )
    zero = "0" if style.leading_zero else ""
    alphas = dict.fromkeys(zero + f"{own.method.alpha:g}"[1:].ljust(3, "0") for own in results)
    seeds = {str(own.method.seed): None for own in results if own.method.seed is not None}
    software = {name: version for own in results for name, version in own.software.items()}
    language, *packages = (f"{n} {v}{_cite(_CITED_FOR.get(n))}" for n, v in software.items())
    general = sentences(
        "We report predictions on the scale of the outcome and differences between them"
        f"{_cite('halvorson2022')}.",
        f"In making predictions, we {held}.",
        "Those of a multilevel model are averaged over its random effects unless stated otherwise."
        if any(own.model.random for own in results)
        else "",
        intervals[0] if shared else "",
        f"The random seed was {series(seeds)}." if seeds else "",
        f"Tests were two-sided, with α = {series(alphas)}.",
        f"Analyses used {language} with {series(packages)}.",
    )
    pairs = zip(results, intervals, strict=True)
    text = "\n\n".join(
        [*(sentences(_model(own), "" if shared else i) for own, i in pairs), general]
    )
    return Text(text.replace("confidence intervals", "confidence intervals (CIs)", 1))


def _model(result: Procedure) -> str:
    model, family, sample = result.model, result.model.family, result.model.sample
    owners = [f"The {own.name} part’s" for own in family.equations if own.name] or ["The"]
    offsets = [f"the log of {model.label(model.exposure)}"] if model.exposure else []
    offsets += [model.label(model.offset)] if model.offset else []
    missing = "No observation had a missing value on these variables"
    if sample.excluded is None:
        missing = "We analyzed the observations that were complete on these variables"
    elif sample.excluded:
        share = numbers.percent(sample.excluded / (sample.excluded + sample.n))
        missing = (
            f"We excluded {numbers.counted(sample.excluded, 'observation')} ({share}) with a "
            "missing value on any of these variables"
        )
    checked = [
        _CHECKS[check.name] + _cite(_CITED_FOR.get(check.name))
        for check in result.checks
        if check.name in _CHECKS and check.passed is not None
    ]
    using = f"{method_name(model)} {family.links}".strip() + _cite(family.citation)
    return sentences(
        f"We modeled {modeled(model)} using {using}.",
        "The outcome was the number of successes in several trials." if sample.trials else "",
        *(f"{who} {_predictors(own)}." for who, own in zip(owners, result.predictors, strict=True)),
        f"We entered {series(offsets)} as an offset." if offsets else "",
        _structure(model),
        family.fixed,
        f"{missing} ({sample_size(model)}).",
        weighting(model),
        f"We checked {series(checked)}." if checked else "",
    )


def _predictors(predictors: Sequence[Predictor]) -> str:
    def named(own: Predictor) -> str:
        if len(own.labels) > 1:
            return f"the interaction of {series(own.labels)}"
        return f"a {own.shape} of {own.labels[0]}" if own.shape else own.labels[0]

    words = list(map(named, predictors)) or ["the intercept"]
    return f"predictors were {series(words)}" if words[1:] else f"only predictor was {words[0]}"


def _structure(model: Summary) -> str:
    clusters = model.sample.clusters
    if clusters and (random := clusters.random):
        effects = [f"a random slope for {e}" if e else "a random intercept" for e in random.effects]
        rule = random.estimator
        if random.points is not None:
            points = " × ".join([str(random.points)] * len(effects))
            detail = f" with {points} points" if random.points > 1 else ""
            rule = f"maximum likelihood, using {rule}{detail}{_cite('pinheiro1995')}"
        return (
            f"The model had {series(effects)} for the {clusters.count:,} groups defined by "
            f"{clusters.label} and was estimated by {rule}."
        )
    if clusters and clusters.correlation:
        return (
            f"It was estimated by generalized estimating equations{_cite('liang1986')} with "
            f"{_CORRELATIONS.get(clusters.correlation, 'a user-defined')} working correlation."
        )
    pair = versus(model, model.family.equations[0])
    return f"The reference category was {model.outcome.quoted(pair[1])}." if pair else ""


def _intervals(result: Procedure, style: Style) -> str:
    method = result.method
    work = _CITED_FOR.get(method.name) or _CITED_FOR.get(str(method.covariance))
    parts = [
        f"We obtained {numbers.level(method.level)} confidence intervals and {style.p} values "
        f"{how(result.model, method)}{_cite(work)}."
    ]
    if method.corrected:
        parts.append(
            "We recomputed this covariance, because that of statsmodels is not correct for this "
            "model."
        )
    if method.reason:
        parts.append(
            f"We used this in place of a bootstrap because {_REASONS[method.reason]}. Limits for a "
            "difference are its extremes over the two predictions’ joint confidence region."
        )
    return sentences(*parts)
