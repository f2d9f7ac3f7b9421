"""The table of families."""

from typing import Any

from glmreport.design.response import Kind
from glmreport.errors import SpecificationError, listing, unknown
from glmreport.families.beta_binomial import BetaBinomial
from glmreport.families.binomial import Binomial
from glmreport.families.family import Family
from glmreport.families.gamma import Gamma
from glmreport.families.hurdle import Hurdle
from glmreport.families.linear import Linear
from glmreport.families.links import LINKS, LOG
from glmreport.families.multinomial import Multinomial
from glmreport.families.negative_binomial import NegativeBinomial
from glmreport.families.ordinal import Ordinal
from glmreport.families.poisson import Poisson
from glmreport.families.zero_inflated import ZeroInflated

_COUNT = ("log", "identity", "sqrt")
_SCALED = {"dispersed": True}
_NB = {"counts": NegativeBinomial("negative-binomial", "count", LOG)}

# Name: class, kind of outcome, links (the default first), settings.
FAMILIES: dict[str, tuple[type[Family], Kind, tuple[str, ...], dict[str, Any]]] = {
    "linear": (Linear, "continuous", ("identity",), _SCALED),
    "linear-probability": (Linear, "binary", ("identity",), _SCALED | {"robust": "HC1"}),
    "logistic": (Binomial, "binary", ("logit",), {}),
    "probit": (Binomial, "binary", ("probit",), {}),
    "cloglog": (Binomial, "binary", ("cloglog",), {}),
    "log-binomial": (Binomial, "binary", ("log",), {}),
    "modified-poisson": (Poisson, "binary", ("log",), {"robust": "HC0"}),
    "beta-binomial": (BetaBinomial, "binary", ("logit",), {}),
    "poisson": (Poisson, "count", _COUNT, {}),
    "quasi-poisson": (Poisson, "count", _COUNT, _SCALED),
    "negative-binomial": (NegativeBinomial, "count", _COUNT, {}),
    "zero-inflated-poisson": (ZeroInflated, "count", ("log",), {}),
    "zero-inflated-negative-binomial": (ZeroInflated, "count", ("log",), _NB),
    "hurdle-poisson": (Hurdle, "count", ("log",), {}),
    "hurdle-negative-binomial": (Hurdle, "count", ("log",), _NB),
    "ordinal": (Ordinal, "ordinal", ("logit", "probit"), {}),
    "multinomial": (Multinomial, "nominal", ("logit",), {}),
    "gamma": (Gamma, "continuous", ("log", "inverse", "identity"), _SCALED),
}
_R_NAMES = {"binomial": "logistic", "gaussian": "linear", "normal": "linear"}


def family_named(name: str, link: str | None = None, **settings: Any) -> Family:
    if not isinstance(name, str) or name not in FAMILIES:
        if meant := _R_NAMES.get(str(name).lower()):
            raise SpecificationError(
                f"There is no family {name!r}; use {meant!r}. Choose from {listing(FAMILIES)}."
            )
        raise unknown("family", name, FAMILIES)
    kind_of_model, kind, links, defaults = FAMILIES[name]
    if link is not None and link not in links:
        others = [other for other, row in FAMILIES.items() if row[1] == kind and link in row[2]]
        hint = f" For that link, use the family {listing(others)}." if others else ""
        raise SpecificationError(
            f"The {name} family takes the link {listing(links)}, not {link!r}.{hint}"
        )
    return kind_of_model(name, kind, LINKS[link or links[0]], **(defaults | settings))
