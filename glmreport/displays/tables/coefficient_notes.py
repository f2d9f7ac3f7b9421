"""The note under a coefficient table."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from glmreport.displays.tables.headings import family_name
from glmreport.estimands.coefficients import extras_of
from glmreport.estimands.fit_statistics import fit_statistics
from glmreport.model import Model
from glmreport.styles.wording import notes
from glmreport.styles.wording.codings import coding_notes
from glmreport.styles.wording.ratios import (
    conditional,
    fixed_dispersion,
    link_scale,
    measure,
    model_name,
    modeled,
    ratios_of,
)
from glmreport.styles.wording.sample import sample_size, weighting
from glmreport.styles.wording.terms import LARGEST_LOG_RATIO
from glmreport.typeset.english import capitalized, sentences, series
from glmreport.typeset.numbers import number
from glmreport.typeset.text import italic

STATISTICS: dict[str, tuple[str, Callable[[float], str]]] = {
    "groups": ("Groups", partial(number, decimals=0)),
    "rows": ("Observations", partial(number, decimals=0)),
    "trials": ("Trials", partial(number, decimals=0)),
    "r2": (f"{italic('R')}²", partial(number, bounded=True)),
    "loglik": ("Log likelihood", number),
    "aic": ("AIC", number),
    "bic": ("BIC", number),
}
_CRITERIA = {
    "aic": "AIC = Akaike information criterion",
    "bic": "BIC = Bayesian information criterion",
}


def note_for(models: list[Model], headings: list[str], ratios: bool, quoted: bool) -> str:
    """Headings that are not names are `quoted` where a sentence refers to them."""
    parts = [_fit(models[0])] if len(models) == 1 else []
    headed = all(family_name(m).lower() in h.lower() for m, h in zip(models, headings, strict=True))
    headings = [f"“{heading}”" for heading in headings] if quoted else headings
    outcomes = len({modeled(model) for model in models}) > 1
    kinds = _shared(headings, [[model_name(m) + f" of {modeled(m)}" * outcomes] for m in models])
    if len(kinds) > 1 and not (quoted and (headed or len(set(map(model_name, models))) == 1)):
        parts.append("; ".join(f"{series(own)} = {kind}" for own, (kind,) in kinds.items()) + ".")
    texts = [
        [notes.intervals(m, "Values in brackets are"), weighting(m), *_reading(m, ratios)]
        for m in models
    ]
    for own, found in _shared(headings, texts).items():
        # One sentence, or the later ones would seem to hold for all the models.
        clauses = "; ".join(text[0].lower() + text[1:].removesuffix(".") for text in found)
        parts += found if len(own) == len(models) else [f"In {series(own)}, {clauses}."]
    if not outcomes and not all(_same_rows(models[0], model) for model in models[1:]):
        parts.append("The models were fitted to different rows, so their fit cannot be compared.")
    shown = {"aic"} if len(models) == 1 else set(_CRITERIA)
    terms = [f"{r.symbol} = {r.name}" for model in models if ratios for r in ratios_of(model)]
    terms += [notes.CI, *["ICC = intraclass correlation"] * any(m.fitted.grouping for m in models)]
    terms += [_CRITERIA[name] for m in models for name in fit_statistics(m) if name in shown]
    return sentences(*parts, "; ".join(dict.fromkeys(terms)) + ".")


def _same_rows(first: Model, second: Model) -> bool:
    """Samples of one size can still differ, as those of men and of women may."""
    pairs = [
        (variable.mean, second.design.variables[name].mean)
        for name, variable in first.design.variables.items()
        if name in second.design.variables
        and not (variable.categorical or second.design.variables[name].categorical)
    ]
    pairs += [(first.response.y.mean(), second.response.y.mean())] * (
        first.response.categories == second.response.categories
    )
    return first.n == second.n and all(np.isclose(*pair) for pair in pairs)


def _shared(headings: list[str], texts: list[list[str]]) -> dict[tuple[str, ...], list[str]]:
    """Each text once, gathered under the models that it applies to; those for most come first."""
    gathered: dict[tuple[str, ...], list[str]] = {}
    for text in dict.fromkeys(text for own in texts for text in own if text):
        owners = tuple(name for name, own in zip(headings, texts, strict=True) if text in own)
        gathered.setdefault(owners, []).append(text)
    return dict(sorted(gathered.items(), key=lambda pair: -len(pair[0])))


def _fit(model: Model) -> str:
    found, labels = fit_statistics(model), {"r2": STATISTICS["r2"][0], "aic": "AIC"}
    shown = [f"{label} = {STATISTICS[n][1](found[n])}" for n, label in labels.items() if n in found]
    return "; ".join([sample_size(model), *shown]) + "."


def _reading(model: Model, ratios: bool) -> Iterator[str]:
    """What a reader needs in order to read this model's rows rightly."""
    family, named = model.family, ratios_of(model) if ratios else []
    extras, blocks = family.extras(model.fitted.params), family.blocks(model.fitted.likelihood.rows)
    if named and extras:
        yield "Intervals are for the ratios and, below the predictors, for the estimates."
    sizes = (
        abs(b)
        for block in blocks
        for column, b in zip(
            model.design.parts[block.part], model.fitted.params[block.positions], strict=True
        )
        if column.pieces
    )
    if named and any(size >= LARGEST_LOG_RATIO for size in sizes):
        yield "Ratios per unit that are too extreme to read are left out."
    if not named and link_scale(model) and family.parts == 1:
        yield f"Coefficients are on {link_scale(model)}."
    if family.name == "linear-probability":
        yield "Coefficients are risk differences (differences in probability)."
    if family.parts == 2 and named:
        pairs = zip(named, blocks, strict=True)
        yield (
            capitalized(
                series(
                    f"the {b.name} part’s {r.symbol} is for the {measure(model, b)}"
                    for r, b in pairs
                )
            )
            + "."
        )
    if family.kind == "ordinal":
        yield "A positive coefficient means a shift toward higher categories."
    if family.kind == "nominal" and named:
        yield (
            "An RRR compares the probability of its category relative to that of the second one "
            "named."
        )
    if family.link.name == "inverse":
        yield "A positive coefficient means a lower mean."
    if family.ratio == "hazard" and named:
        yield "A hazard ratio multiplies the mean of the unobserved count of events."
    yield from coding_notes(model, bool(named))
    if model.design.offset:
        yield f"The model includes {model.label(model.design.offset)} as an offset."
    yield fixed_dispersion(model)
    if "alpha" in extras:
        yield "The negative binomial variance is μ + αμ²."
    if "rho" in extras:
        yield "The dispersion ρ is the correlation between trials in one row."
    if family.dispersed and not family.quadratic:
        yield (
            "The Pearson dispersion was "
            f"{number(model.fitted.dispersion, 2 + 2 * (model.fitted.dispersion < 0.1))}."
        )
    if (grouping := model.fitted.grouping) is not None:
        yield conditional(model) if named else ""
        yield f"Groups are defined by {model.label(grouping.name)}."
        yield "The ICC is on the latent scale." * (family.kind != "continuous")
        if grouping.singular:
            several = len(model.design.parts[1]) > 1
            yield (
                "A variance is at or near zero, or a correlation at or near ±1, so these have no "
                "intervals."
                if several
                else "The variance between groups is at or near zero, so it has no interval."
            )
    for name, symbol in (("alpha", "α"), ("rho", "ρ")):
        if name in extras and np.isnan(extras_of(model)[name].conf_low):
            yield f"The dispersion {symbol} is at or near zero, so it has no interval."
