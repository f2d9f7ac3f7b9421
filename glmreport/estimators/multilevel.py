"""Fit a model with random effects, by the estimator that suits its family."""

import numpy as np

from glmreport.design import Array
from glmreport.design.design import Design, Rows
from glmreport.design.response import Response
from glmreport.errors import DataError, SpecificationError
from glmreport.estimators.fit import Fit, Grouping, estimate
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.scaling import orthonormal, triangular
from glmreport.families.family import Family
from glmreport.families.multilevel import Multilevel, with_random_effects


def multilevel_likelihood(family: Family, rows: Rows, response: Response) -> Likelihood:
    mixed = with_random_effects(family, orthonormal(rows.matrices[1]), response)
    return Likelihood(mixed, rows, response)


def group_codes(likelihood: Likelihood, design: Design, group: str) -> Array:
    codes, counts = design.frame[group].factorize(sort=True)[0], likelihood.family.outcome.counts
    count = int(codes.max()) + 1
    one_each = count == len(codes) and not counts and likelihood.response.trials is None
    if count < 3 or one_each:
        raise DataError(
            f"Random effects need at least three groups, and groups with several rows, but "
            f"{group!r} has {count:,} groups in {len(codes):,} rows."
        )
    if group in design.variables and design.variables[group].categorical:
        raise SpecificationError(
            f"{group!r} is both a categorical predictor and the grouping factor, which leaves its "
            "random effects nothing to explain. Keep it as one of the two."
        )
    return codes


def estimate_multilevel(
    likelihood: Likelihood, design: Design, group: str, points: int | None
) -> Fit:
    family, rows, response = likelihood.family, likelihood.rows, likelihood.response
    assert isinstance(family, Multilevel)
    codes = group_codes(likelihood, design, group)
    # Separation is the same with random effects as without, and is named there.
    single = Likelihood(family.conditional, Rows(rows.matrices[:1], rows.offset), response)
    start = estimate(single, design).params
    if family.conditional.quadratic:
        from glmreport.estimators.linear_mixed import fit_linear_mixed

        return fit_linear_mixed(likelihood, group, codes)
    from glmreport.estimators.quadrature import fit_mixed

    (fixed, random), to_effects = rows.matrices, np.array(family.to_effects)
    fit = fit_mixed(
        fixed,
        random @ to_effects,
        response.y,
        codes,
        family="poisson" if family.outcome.counts else "logistic",
        trials=response.trials,
        offset=rows.offset,
        points=points,
        start=start,
    )
    grouping = Grouping(group, codes, fit.modes @ to_effects.T, fit.rule, fit.points, fit.singular)
    return Fit(likelihood, fit.params, triangular(fit.root), 1.0, grouping, fit.loglik)
