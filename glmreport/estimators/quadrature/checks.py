"""Refuse what cannot be fitted, before searching, so that the message can name the cause."""

from numbers import Integral

import numpy as np

from glmreport.errors import DataError, SpecificationError, unknown
from glmreport.estimators.quadrature.outcomes import OUTCOMES, Array, Binomial
from glmreport.estimators.quadrature.problem import Problem
from glmreport.estimators.quadrature.settling import LADDERS
from glmreport.estimators.scaling import restraint

MOST_POINTS = 200


def check_request(Z: Array, family: str, points: int | None) -> None:
    if family not in OUTCOMES:
        raise unknown("multilevel family", family, OUTCOMES)
    if Z.shape[1] not in LADDERS:
        raise SpecificationError(
            f"A multilevel {family} model can have one or two random effects, such as an "
            f"intercept and one slope, but this one has {Z.shape[1]}."
        )
    if points is not None and not (isinstance(points, Integral) and 1 <= points <= MOST_POINTS):
        raise SpecificationError(
            f"The number of quadrature points must be a whole number from 1 to {MOST_POINTS}, "
            f"not {points!r}. Leave it out to have it chosen for you."
        )
    lengths = np.linalg.norm(Z, axis=0)
    if not lengths.all() or np.linalg.matrix_rank(Z / lengths) < Z.shape[1]:
        raise DataError("The variable with a random slope does not vary. Remove that slope.")


def check_identified(problem: Problem) -> None:
    if len(problem.sizes) < 2:
        raise DataError("A multilevel model needs at least two groups, but there is only one.")
    if isinstance(problem.outcome, Binomial) and problem.total(problem.trials).max() <= 1:
        raise DataError(
            "Each group has only one binary outcome, so the data cannot show how much the groups "
            "differ. Check the grouping variable, or fit a single-level model."
        )
    # The data see the covariance Σ only through each group's ZΣZ', so no change in Σ may leave
    # all of those as they were. The squared size of that change is a quadratic form in Σ.
    near = problem.Z * restraint(problem.Z.T)
    grams = problem.total(near[:, None] * near) / problem.sizes
    form = np.einsum("ikg,jlg->ijkl", grams, grams)
    form = (form + form.swapaxes(2, 3))[problem.triangle][:, *problem.triangle]
    if np.linalg.matrix_rank(form, rtol=1e-11) < len(form):
        raise DataError(
            "The variable with a random slope never changes within a group, so the variance of "
            "its slope cannot be estimated. Remove that random slope."
        )
