"""What each statsmodels model is, in this package's families and order of parameters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glmreport.design import Array
from glmreport.errors import SpecificationError
from glmreport.families.family import Family
from glmreport.families.links import CLOGLOG, LINKS
from glmreport.families.overdispersion import FLOOR
from glmreport.families.registry import family_named

SUPPORTED = (
    "OLS, GLM and GEE (Gaussian, Binomial, Poisson, NegativeBinomial, Gamma), Logit, Probit, "
    "Poisson, NegativeBinomial and NegativeBinomialP (NB2), MNLogit, OrderedModel, "
    "ZeroInflatedPoisson, ZeroInflatedNegativeBinomialP, HurdleCountModel and MixedLM"
)


@dataclass(frozen=True)
class Translation:
    """`params` turns statsmodels' flat parameter vector into the family's."""

    family: Family
    params: Callable[[Array], Array] = np.array


def unsupported(what: str) -> SpecificationError:
    return SpecificationError(f"{what} is not supported. The supported models are {SUPPORTED}.")


def flat_params(result: Any) -> Array:
    return np.array(_bare(result).params, dtype=float).ravel(order="F")


def _bare(result: Any) -> Any:
    """Without the wrapper that labels each attribute anew whenever it is read."""
    return getattr(result, "_results", result)


def _with_root(params: Array) -> Array:
    return np.append(params[:-1], np.sqrt(max(params[-1] - FLOOR, 0)))


def _glm(model: Any, result: Any) -> Translation:
    kind = type(model.family).__name__
    link = type(model.family.link).__name__.lower().replace("_", "")
    link = link.replace("inversepower", "inverse")
    scaled = result.scale != 1
    if link != "log" and getattr(model, "exposure", None) is not None:
        raise unsupported(f"An exposure with the {link} link")
    names = {
        "Gaussian": "linear",
        "Binomial": {"logit": "logistic", "log": "log-binomial"}.get(link, link),
        "Poisson": "quasi-poisson" if scaled else "poisson",
        "NegativeBinomial": "negative-binomial",
        "Gamma": "gamma",
    }
    try:
        family = family_named(names.get(kind, ""), link if link in LINKS else "")
    except SpecificationError:
        raise unsupported(f"A GLM with the {kind} family and the {link} link") from None
    if kind == "NegativeBinomial":
        family = replace(family, alpha=float(model.family.alpha))  # type: ignore[call-arg]
    return Translation(replace(family, dispersed=family.dispersed or bool(scaled)))


def _negative_binomial(model: Any, _: Any) -> Translation:
    form = getattr(model, "loglike_method", None) or f"nb{model.parameterization}"
    if form == "geometric":
        return Translation(family_named("negative-binomial", alpha=1.0))
    if form != "nb2":
        raise unsupported(f"The {form} form of the negative binomial model")
    return Translation(family_named("negative-binomial"), _with_root)


def _ordinal(model: Any, _: Any) -> Translation:
    link = {"logistic": "logit", "norm": "probit"}.get(model.distr.name)
    if link is None:
        raise unsupported(f"An OrderedModel with the {model.distr.name} distribution")

    def params(theirs: Array) -> Array:
        cuts = model.transform_threshold_params(theirs)[1:-1]
        return np.concatenate([theirs[: -len(cuts)], cuts])

    return Translation(family_named("ordinal", link), params)


def _two_part(name: str, zeros: int, count: Any, **settings: Any) -> Translation:
    """statsmodels puts the zero part first."""
    dispersed = type(count).__name__ != "Poisson"
    if dispersed and count.parameterization != 2:
        raise unsupported(f"The nb{count.parameterization} form of the negative binomial model")

    def params(theirs: Array) -> Array:
        end = len(theirs) - dispersed
        ours = np.concatenate([theirs[zeros:end], theirs[:zeros], theirs[end:]])
        return _with_root(ours) if dispersed else ours

    distribution = "negative-binomial" if dispersed else "poisson"
    return Translation(family_named(f"{name}-{distribution}", **settings), params)


def _zero_inflated(model: Any, _: Any) -> Translation:
    if model.inflation != "logit":
        raise unsupported("A zero-inflated model with probit inflation")
    return _two_part("zero-inflated", model.k_inflate, model.model_main)


def _hurdle(model: Any, _: Any) -> Translation:
    if model.k_extra1:
        raise unsupported("A hurdle model with a negative binomial zero part")
    return _two_part("hurdle", model.exog.shape[1], model.model2.model_main, zero_link=CLOGLOG)


def _plain(name: str) -> Callable[[Any, Any], Translation]:
    return lambda *_: Translation(family_named(name))


_READERS = {
    "OLS": _plain("linear"),
    "MixedLM": _plain("linear"),
    "GLM": _glm,
    "GEE": _glm,
    "Logit": _plain("logistic"),
    "Probit": _plain("probit"),
    "Poisson": _plain("poisson"),
    "MNLogit": _plain("multinomial"),
    "NegativeBinomial": _negative_binomial,
    "NegativeBinomialP": _negative_binomial,
    "OrderedModel": _ordinal,
    "ZeroInflatedPoisson": _zero_inflated,
    "ZeroInflatedNegativeBinomialP": _zero_inflated,
    "HurdleCountModel": _hurdle,
}


def translate(result: Any) -> Translation:
    if not hasattr(result, "model") or not hasattr(_bare(result), "params"):
        if hasattr(result, "exog") and hasattr(result, "fit"):
            raise SpecificationError("This statsmodels model has not been fitted; call .fit().")
        raise unsupported(f"An object of type {type(result).__name__}")
    # By exact class, because a subclass (such as GLMGam) is a different estimator.
    name = type(result.model).__name__
    if name not in _READERS:
        raise unsupported(f"The model {name}")
    penalty = getattr(result.model, "fe_pen", None) or getattr(result.model, "cov_pen", None)
    if type(result).__name__.startswith(("L1", "Regularized")) or penalty:
        raise unsupported("A regularized fit")
    limits = (
        getattr(result, "constraints", None),
        getattr(result.model, "constraint", None),
        getattr(result.model, "_freepat", None),
    )
    if any(limit is not None for limit in limits):
        raise unsupported("A fit with constraints on its parameters")
    if name == "MixedLM" and result.model.k_vc:
        raise unsupported("A MixedLM with variance components (more than one grouping factor)")
    if result.model.exog is None:
        raise SpecificationError("This result's data were removed, so fit it again.")
    if np.ndim(result.model.endog) > 1:
        raise unsupported("A model of several outcomes at once")
    return _READERS[name](result.model, result)
