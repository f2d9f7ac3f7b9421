"""The note under a coefficient table."""

from collections.abc import Callable, Iterator
from functools import partial

from glmreport.apa.numbers import number
from glmreport.apa.text import italic
from glmreport.fitting.model import Model
from glmreport.quantities.fit_statistics import fit_statistics
from glmreport.wording import notes
from glmreport.wording.english import capitalized, sentences, series
from glmreport.wording.ratios import (
    conditional,
    link_scale,
    measure,
    model_name,
    modeled,
    ratios_of,
)

STATISTICS: dict[str, tuple[str, Callable[[float], str]]] = {
    "groups": ("Groups", partial(number, decimals=0)),
    "rows": ("Observations", partial(number, decimals=0)),
    "r2": (f"{italic('R')}²", partial(number, bounded=True)),
    "loglik": ("Log likelihood", number),
    "aic": ("AIC", number),
    "bic": ("BIC", number),
}
_CRITERIA = {
    "aic": "AIC = Akaike information criterion",
    "bic": "BIC = Bayesian information criterion",
}


def note_for(models: list[Model], headings: list[str], ratios: bool) -> str:
    parts = [_fit(models[0])] if len(models) == 1 else []
    outcomes = len({modeled(model) for model in models}) > 1
    if outcomes or len({model_name(model) for model in models}) > 1:
        kinds = (model_name(model) + f" of {modeled(model)}" * outcomes for model in models)
        parts.append("; ".join(map(" = ".join, zip(headings, kinds, strict=True))) + ".")
    applies: dict[str, list[str]] = {}
    for heading, model in zip(headings, models, strict=True):
        for text in (notes.intervals(model, "Values in brackets are"), *_reading(model, ratios)):
            applies.setdefault(text, []).append(heading)
    for text, own in applies.items():
        everywhere = len(own) == len(models) or not text
        parts.append(text if everywhere else f"In {series(own)}, {text[0].lower()}{text[1:]}")
    shown = {"aic"} if len(models) == 1 else set(_CRITERIA)
    terms = [f"{r.symbol} = {r.name}" for model in models if ratios for r in ratios_of(model)]
    terms += [notes.CI, *["ICC = intraclass correlation"] * any(m.fitted.grouping for m in models)]
    terms += [_CRITERIA[name] for m in models for name in fit_statistics(m) if name in shown]
    return sentences(*parts, "; ".join(dict.fromkeys(terms)) + ".")


def _fit(model: Model) -> str:
    found, labels = fit_statistics(model), {"r2": STATISTICS["r2"][0], "aic": "AIC"}
    shown = [f"{label} = {STATISTICS[n][1](found[n])}" for n, label in labels.items() if n in found]
    return "; ".join([notes.sample_size(model), *shown]) + "."


def _reading(model: Model, ratios: bool) -> Iterator[str]:
    """What a reader needs in order to read this model's rows rightly."""
    family, named = model.family, ratios_of(model) if ratios else []
    extras, blocks = family.extras(model.fitted.params), family.blocks(model.fitted.likelihood.rows)
    if named and extras:
        yield "Intervals are for the ratio where one is shown, and otherwise for the estimate."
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
    if any(len(column.variables) > 1 for column in model.design.columns):
        yield (
            "A term that is part of an interaction applies where the other variable is 0 or at its "
            "reference level"
            + (", and the ratio for a product is a ratio of ratios." if named else ".")
        )
    if model.design.offset:
        yield f"The model includes {model.label(model.design.offset)} as an offset."
    if alpha := getattr(family, "alpha", None):
        yield f"The dispersion α was fixed at {number(alpha)} and not estimated."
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
        yield (
            "A variance is at zero or a correlation at ±1, so these have no intervals."
            * grouping.singular
        )
