"""What the linear and the generalized multilevel estimators share."""

import numpy as np

from glmreport.design import Array
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.scaling import outlier_weights
from glmreport.families.multilevel import Multilevel

#: With few groups the likelihood can have several maxima: one with a variance of zero and one
#: without, or one for each sign of a perfect correlation. With more than this, a second is too rare
#: to look for. `python -m benchmarks.maxima` checks the starts below against many more.
FEW_GROUPS = 50


class Grouped:
    """A multilevel model's data. `random` has the columns Z times the family's `to_effects`."""

    def __init__(self, likelihood: Likelihood, name: str, codes: Array) -> None:
        family, rows = likelihood.family, likelihood.rows
        assert isinstance(family, Multilevel)
        self.likelihood, self.name, self.codes = likelihood, name, codes
        self.to_effects = np.array(family.to_effects)
        self.fixed, self.random = rows.matrices[0], rows.matrices[1] @ self.to_effects
        self.y = likelihood.response.y
        self.offset = np.zeros(likelihood.n) if rows.offset is None else rows.offset


def by_group(left: Array, right: Array, codes: Array) -> Array:
    """left′ right within each group."""
    sums = [[np.bincount(codes, a * b) for b in right.T] for a in left.T]
    return np.moveaxis(np.array(sums), -1, 0)


def identified(random: Array, codes: Array, residual: bool) -> bool:
    """Whether the groups can show all the variances, for orthonormal columns Z in `random`.

    The data see them only through each group's ZΣZ′, plus σ²I if there is a `residual`, so no
    change in them may leave all of those as they were. Its squared size is a quadratic form.
    """
    random, sizes = random * outlier_weights(random)[:, None], np.bincount(codes)
    grams, lower = by_group(random, random, codes).T / sizes, np.tril_indices(random.shape[1])
    form = np.einsum("ikg,jlg->ijkl", grams, grams)
    form = (form + form.swapaxes(2, 3))[lower][:, *lower] / 2
    if residual:
        cross = (grams / sizes).sum(axis=-1)[lower]
        form = np.block([[form, cross[:, None]], [cross, np.sum(1 / sizes)]])
    return bool(np.linalg.matrix_rank(form, rtol=1e-11) == len(form))


def independent_starts(effects: int) -> list[Array]:
    """Roots of small, middling and large covariances, for orthonormal columns."""
    return [size * np.eye(effects) for size in (0.1, 1, 3)]


def correlated_starts(effects: int) -> list[Array]:
    """Roots of covariances in which the first effect is nearly the same as another, or opposite."""
    starts = []
    for other in range(1, effects):
        for first, second in ((1, 0.4), (1, -0.4), (0.4, 1), (0.4, -1)):
            starts.append(0.1 * np.eye(effects))
            starts[-1][[0, other], 0] = first, second
    return starts
