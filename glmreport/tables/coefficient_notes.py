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
    fixed_dispersion,
    link_scale,
    measure,
    model_name,
    modeled,
    ratios_of,
)
from glmreport.wording.terms import LARGEST_LOG_RATIO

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
    kinds = _shared(headings, [[model_name(m) + f" of {modeled(m)}" * outcomes] for m in models])
    if len(kinds) > 1:
        parts.append("; ".join(f"{series(own)} = {kind}" for own, (kind,) in kinds.items()) + ".")
    texts = [[notes.intervals(m, "Values in brackets are"), *_reading(m, ratios)] for m in models]
    for own, (first, *rest) in _shared(headings, texts).items():
        everywhere = len(own) == len(models)
        parts += [
            first if everywhere else f"In {series(own)}, {first[0].lower()}{first[1:]}",
            *rest,
        ]
    if len({model.n for model in models}) > 1 and not outcomes:
        parts.append("The models were fitted to different rows, so their fit cannot be compared.")
    shown = {"aic"} if len(models) == 1 else set(_CRITERIA)
    terms = [f"{r.symbol} = {r.name}" for model in models if ratios for r in ratios_of(model)]
    terms += [notes.CI, *["ICC = intraclass correlation"] * any(m.fitted.grouping for m in models)]
    terms += [_CRITERIA[name] for m in models for name in fit_statistics(m) if name in shown]
    return sentences(*parts, "; ".join(dict.fromkeys(terms)) + ".")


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
    return "; ".join([notes.sample_size(model), *shown]) + "."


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
    if any(len(column.variables) > 1 for column in model.design.columns):
        yield (
            "A term that is part of an interaction applies where the other variable is 0 or at its "
            "reference level"
            + (", and the ratio for a product is a ratio of ratios." if named else ".")
        )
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
        yield (
            "A variance is at zero or a correlation at ±1, so these have no intervals."
            * grouping.singular
        )
