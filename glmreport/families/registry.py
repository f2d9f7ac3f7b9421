"""The table of families."""

from dataclasses import replace
from typing import Any

from glmreport.errors import SpecificationError, listing, unknown
from glmreport.families.beta_binomial import BetaBinomial
from glmreport.families.binomial import Binomial
from glmreport.families.family import Family
from glmreport.families.gamma import Gamma
from glmreport.families.hurdle import Hurdle
from glmreport.families.linear import Linear
from glmreport.families.links import CLOGLOG, IDENTITY, LINKS, LOG, LOGIT, PROBIT
from glmreport.families.multinomial import Multinomial
from glmreport.families.negative_binomial import NegativeBinomial
from glmreport.families.ordinal import Ordinal
from glmreport.families.outcomes import AMOUNT, BINARY, COUNT, NOMINAL, ORDERED, POSITIVE_AMOUNT
from glmreport.families.poisson import Poisson
from glmreport.families.zero_inflated import ZeroInflated

_COUNT_LINKS = ("identity", "sqrt")
_NB = NegativeBinomial("negative-binomial", COUNT, LOG, "negative binomial")
_ZINB, _HNB = "zero-inflated-negative-binomial", "hurdle-negative-binomial"

# Each family with its usual link, and the other links that it takes.
_TABLE: list[tuple[Family, tuple[str, ...]]] = [
    (Linear("linear", AMOUNT, IDENTITY, dispersed=True), ()),
    (Linear("linear-probability", BINARY, IDENTITY, "linear probability", True, "HC1"), ()),
    (Binomial("logistic", BINARY, LOGIT), ()),
    (Binomial("probit", BINARY, PROBIT), ()),
    (Binomial("cloglog", BINARY, CLOGLOG, "complementary log-log"), ()),
    (Binomial("log-binomial", BINARY, LOG), ()),
    (Poisson("modified-poisson", BINARY, LOG, "modified Poisson", robust="HC0"), ()),
    (BetaBinomial("beta-binomial", BINARY, LOGIT), ()),
    (Poisson("poisson", COUNT, LOG, "Poisson"), _COUNT_LINKS),
    (Poisson("quasi-poisson", COUNT, LOG, "quasi-Poisson", dispersed=True), _COUNT_LINKS),
    (_NB, _COUNT_LINKS),
    (ZeroInflated("zero-inflated-poisson", COUNT, LOG, "zero-inflated Poisson"), ()),
    (ZeroInflated(_ZINB, COUNT, LOG, "zero-inflated negative binomial", counts=_NB), ()),
    (Hurdle("hurdle-poisson", COUNT, LOG, "Poisson hurdle"), ()),
    (Hurdle(_HNB, COUNT, LOG, "negative binomial hurdle", counts=_NB), ()),
    (Ordinal("ordinal", ORDERED, LOGIT), ("probit",)),
    (Multinomial("multinomial", NOMINAL, LOGIT, "multinomial logistic"), ()),
    (Gamma("gamma", POSITIVE_AMOUNT, LOG, dispersed=True), ("inverse", "identity")),
]
FAMILIES = {family.name: family for family, _ in _TABLE}
LINKS_OF = {family.name: (family.link.name, *others) for family, others in _TABLE}
_R_NAMES = {"binomial": "logistic", "gaussian": "linear", "normal": "linear"}
_R_NAMES |= {"quasibinomial": "logistic", "quasipoisson": "quasi-poisson"}


def family_named(name: str, link: str | None = None, **settings: Any) -> Family:
    if not isinstance(name, str) or name not in FAMILIES:
        name = name if isinstance(name, str) else type(name).__name__  # as of statsmodels' families
        if meant := _R_NAMES.get(name.lower()):
            raise SpecificationError(
                f"There is no family {name!r}; use {meant!r}. Choose from {listing(FAMILIES)}."
            )
        raise unknown("family", name, FAMILIES)
    family, links = FAMILIES[name], LINKS_OF[name]
    if link is not None and link not in links:
        alike = (
            other for other, own in FAMILIES.items() if type(own.outcome) is type(family.outcome)
        )
        others = [other for other in alike if link in LINKS_OF[other]]
        hint = f" For that link, use the family {listing(others)}." if others else ""
        raise SpecificationError(
            f"The {name} family takes the link {listing(links)}, not {link!r}.{hint}"
        )
    return replace(family, link=LINKS[link or links[0]], **settings)
