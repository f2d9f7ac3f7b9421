"""Say what to write in place of the arguments of R's and statsmodels' model functions."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from glmreport.errors import SpecificationError, unknown

P = ParamSpec("P")
T = TypeVar("T")

_ADVICE = {
    "weights weight var_weights pweights sample_weight": "For sampling weights, give fit a "
    "survey(data, weights='w'). For rows that stand for several, give it freq_weights='w', and for "
    "successes out of several tries, trials='n'. Precision weights are not supported.",
    "design strata psu ids fpc": "Give fit a survey(data, weights=, strata=, psu=) as its data.",
    "ziformula zi exog_infl inflation dist": "Give fit a family such as 'zero-inflated-poisson' or "
    "'hurdle-poisson', with the zero part after a bar: 'y ~ x | z'.",
    "random groups re_formula vc_formula": "Write random effects in fit's formula, as in "
    "'y ~ x + (1 + x | id)'. For clustered standard errors, give cluster='id'.",
    "cov_type cov_kwds vcov se_type clusters": "Give fit robust='HC3', or cluster='id'.",
    "subset": "Select the rows first, or give fit exclude(data, {'reason': 'query'}).",
    "na_action na_rm dropna": "Incomplete rows are always left out. To keep them, use impute.",
    "contrasts ref relevel": "Give fit reference={'group': 'a'}, or write C(group, Sum).",
    "nagq": "Give fit quadrature=; 1 is the Laplace approximation.",
    "reml": "Linear multilevel models use REML, and compare refits them by maximum likelihood.",
    "method maxiter maxit control start start_params disp tol": "The estimator needs no settings, "
    "so leave it out. For the intervals' method, give ci=.",
    "alpha conf_level conf_int": "Give the confidence level, as in level=0.95.",
    "n_boot nboot nsim reps": "Give the number of resamples as draws=.",
    "random_state": "Give seed=.",
}
_INSTEAD = {name: advice for names, advice in _ADVICE.items() for name in names.split()}


def explaining_arguments(function: Callable[P, T]) -> Callable[P, T]:
    known, name = inspect.signature(function).parameters, function.__name__

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        for keyword in (keyword for keyword in keywords if keyword not in known):
            if advice := _INSTEAD.get(keyword.lower().replace(".", "_")):
                raise SpecificationError(f"{name} takes no {keyword}=. {advice}")
            raise unknown(f"argument of {name} called", keyword, known)
        if "family" in known and len(arguments) < 3 and "family" not in keywords:
            raise SpecificationError(
                "fit needs a formula, the data and a family, as in fit('y ~ x', data, 'linear')."
            )
        return function(*arguments, **keywords)

    return call
