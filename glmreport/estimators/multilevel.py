"""Fit a model with random effects, by the estimator that suits its family."""

from glmreport.design.design import Design, Rows
from glmreport.design.response import Response
from glmreport.errors import DataError, SpecificationError
from glmreport.estimators.fit import Fit, estimate
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.random_effects import Grouped
from glmreport.estimators.scaling import orthonormal
from glmreport.families.family import Family
from glmreport.families.multilevel import with_random_effects


def multilevel_likelihood(family: Family, rows: Rows, response: Response) -> Likelihood:
    mixed = with_random_effects(family, orthonormal(rows.matrices[1]), response)
    return Likelihood(mixed, rows, response)


def grouped(likelihood: Likelihood, design: Design, group: str) -> Grouped:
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
    return Grouped(likelihood, group, codes)


def estimate_multilevel(
    likelihood: Likelihood, design: Design, group: str, points: int | None
) -> Fit:
    data, family = grouped(likelihood, design, group), likelihood.family.in_one_group
    # Separation is the same with random effects as without, and is named there.
    single = Likelihood(family, Rows((data.fixed,), likelihood.rows.offset), likelihood.response)
    start = estimate(single, design).params
    if family.quadratic:
        from glmreport.estimators.linear_mixed import fit_linear_mixed

        return fit_linear_mixed(data)
    from glmreport.estimators.quadrature.fit import fit_mixed

    return fit_mixed(data, points, start)
