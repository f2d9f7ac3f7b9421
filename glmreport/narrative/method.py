"""The analysis paragraphs of a Method section."""

import platform
from importlib.metadata import version
from typing import Any

from glmreport.estimands.checks import checks_of
from glmreport.estimands.scenario import check_covariates
from glmreport.fitting.wrap import as_model
from glmreport.model import Model
from glmreport.styles.wording import notes
from glmreport.styles.wording.ratios import base_category, fixed_dispersion, method_name, modeled
from glmreport.styles.wording.sample import sample_size, weighting
from glmreport.styles.wording.terms import term_label
from glmreport.styles.wording.values import quoted
from glmreport.typeset import numbers
from glmreport.typeset.english import sentences, series
from glmreport.typeset.text import Text, italic, reference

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
_LINKS = {
    "cloglog": "a complementary log-log",
    "sqrt": "a square-root",
    "identity": "an identity",
    "inverse": "an inverse",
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


def _cite(key: str) -> str:
    return reference(f"[@{key}]", f"({_WORKS[key]})")


def describe_method(model: Any, *others: Any, covariates: str = "typical") -> Text:
    """The analysis paragraphs: each model, its missing data, its intervals, and the software.

    Parameters
    ----------
    model, *others
        Each a `Model` or a statsmodels result.
    covariates
        How the results hold other variables, as for `predictions`.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> str(describe_method(model)).split(". ")[0]
    'We modeled the number of y using Poisson regression with a log link'
    """
    check_covariates(covariates)
    models = [as_model(each) for each in (model, *others)]
    intervals = [_intervals(each) for each in models]
    shared = len(set(intervals)) == 1
    held = (
        "held other continuous predictors at their means and categorical ones at their most "
        "frequent levels"
        if covariates == "typical"
        else "averaged them over the observed values of the other predictors"
    )
    alphas = dict.fromkeys(f"{each.settings.alpha:g}"[1:].ljust(3, "0") for each in models)
    seeds = {str(m.settings.seed): None for m in models if m.inference.method != "delta"}
    general = sentences(
        "We report predictions on the scale of the outcome and differences between them "
        f"{_cite('halvorson2022')}.",
        f"In making predictions, we {held}.",
        "Those of a multilevel model are averaged over its random effects unless stated otherwise."
        * any(m.fitted.grouping for m in models),
        intervals[0] * shared,
        f"The random seed was {series(seeds)}." if seeds else "",
        f"Tests were two-sided, with α = {series(alphas)}.",
        _software(models),
    )
    own = [
        sentences(_model(each), text * (not shared))
        for each, text in zip(models, intervals, strict=True)
    ]
    text = "\n\n".join([*own, general])
    return Text(text.replace("confidence intervals", "confidence intervals (CIs)", 1))


def _model(model: Model) -> str:
    family, design = model.family, model.design
    link = _LINKS.get(family.link.name, f"a {family.link.name}")
    link = "" if family.quadratic else f" with {link} link"
    if family.parts == 2:
        zero = family.zero_link.name  # type: ignore[attr-defined]
        link += f" for the count part and {_LINKS.get(zero, f'a {zero}')} link for the zero part"
    source = f" {_cite('zou2004')}" if family.name == "modified-poisson" else ""
    trials = "The outcome was the number of successes in several trials." * (
        model.response.trials is not None
    )
    parts = ["The count part’s", "The zero part’s"] if family.parts == 2 else ["The"]
    terms = [f"{part} {_terms(model, place)}." for place, part in enumerate(parts)]
    offsets = [f"the log of {model.label(design.exposure)}"] if design.exposure else []
    offsets += [model.label(design.offset)] if design.offset else []
    missing = "No observation had a missing value on these variables"
    if model.excluded is None:
        missing = "We analyzed the observations that were complete on these variables"
    elif model.excluded:
        share = numbers.percent(model.excluded / (model.excluded + model.n))
        missing = (
            f"We excluded {numbers.counted(model.excluded, 'observation')} ({share}) with a "
            "missing value on any of these variables"
        )
    checked = [
        _CHECKS[c.name] + f" {_cite('brant1990')}" * (c.name == "proportional odds")
        for c in checks_of(model)
        if c.name in _CHECKS and c.passed is not None
    ]
    return sentences(
        f"We modeled {modeled(model)} using {method_name(model)}{link}{source}.",
        trials,
        *terms,
        f"We entered {series(offsets)} as an offset." if offsets else "",
        _structure(model),
        f"{missing} ({sample_size(model)}).",
        weighting(model),
        f"We checked {series(checked)}." if checked else "",
    )


def _terms(model: Model, part: int) -> str:
    words = []
    for column in (column for column in model.design.parts[part] if column.pieces):
        names = dict.fromkeys(n for factor in column.factors for n in factor.expression.variables)
        labels = [model.label(name) for name in names]
        if len(labels) > 1 and len(column.pieces) > 1:
            words.append(f"the interaction of {series(labels)}")
        elif column.factors[0].width > 1:
            kind = (
                "polynomial" if column.factors[0].expression.code.startswith("poly") else "spline"
            )
            words.append(f"a {kind} of {labels[0]}")
        else:
            words.append(
                labels[0]
                if column.factors[0].expression.bare and len(column.pieces) == 1
                else term_label(model, column)
            )
    words = list(dict.fromkeys(words)) or ["the intercept"]
    return f"predictors were {series(words)}" if words[1:] else f"only predictor was {words[0]}"


def _structure(model: Model) -> str:
    family, grouping = model.family, model.fitted.grouping
    if grouping is not None:
        effects = [
            f"a random slope for {term_label(model, c)}" if c.pieces else "a random intercept"
            for c in model.design.parts[1]
        ]
        rule = grouping.rule
        if grouping.points is not None:
            points = " × ".join([str(grouping.points)] * len(effects))
            detail = f" with {points} points" if grouping.points > 1 else ""
            rule = f"maximum likelihood, using {rule}{detail} {_cite('pinheiro1995')}"
        return (
            f"The model had {series(effects)} for the {len(grouping.modes):,} groups defined by "
            f"{model.label(grouping.name)} and was estimated by {rule}."
        )
    if model.fitted.equations:
        return sentences(
            f"It was estimated by generalized estimating equations {_cite('liang1986')} with "
            f"{notes.working_correlation(model)}.",
            fixed_dispersion(model),
        )
    if family.kind == "nominal":
        base = base_category(model)
        return f"The reference category was {quoted(model, model.outcome, base)}."
    return fixed_dispersion(model)


def _intervals(model: Model) -> str:
    inference, kind = model.inference, getattr(model.inference.covariance, "kind", "")
    work = {"bootstrap": "efron1993", "simulation": "king2000"}.get(inference.method)
    work = work or {"jackknife": "mackinnon1985", "cluster jackknife": "bell2002"}.get(kind)
    reason = _REASONS.get(inference.reason or "")
    return sentences(
        f"We obtained {numbers.level(model.settings.level)} confidence intervals and "
        f"{italic('p')} values {notes.method(model)}{f' {_cite(work)}' if work else ''}.",
        "We recomputed this covariance, because that of statsmodels is not correct for this model."
        * bool(inference.covariance and inference.covariance.corrected),
        f"We used this in place of a bootstrap because {reason}." if reason else "",
        "Limits for a difference are its extremes over the two predictions’ joint confidence "
        "region." * bool(reason),
    )


def _software(models: list[Model]) -> str:
    used = [
        f"glmreport {version('glmreport')}",
        f"NumPy {version('numpy')} {_cite('harris2020')}",
        f"SciPy {version('scipy')} {_cite('virtanen2020')}",
    ]
    if any(model.wrapped for model in models):
        used.append(f"statsmodels {version('statsmodels')} {_cite('seabold2010')}")
    return f"Analyses used Python {platform.python_version()} with {series(used)}."
