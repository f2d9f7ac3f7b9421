"""The numerics of the multilevel fitter.

Expected values come from arithmetic, or from lme4's glmer, as tests/reference/mixed_models.R prints
them. The data below are made without random numbers so that R can make them too.
"""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, gammaln, log_expit, logsumexp

import glmreport as gr
from glmreport.errors import DataError, FitError, SpecificationError
from glmreport.estimators.mixed import convergence
from glmreport.estimators.mixed.rules import gauss_hermite

ROW = np.arange(300)
GROUP = ROW % 30
X = np.column_stack([np.ones(300), np.sin(1.7 * ROW)])
ONES, SLOPE = X[:, :1], X[:, 1:]
EFFECT = 1.5 * np.sin(2.3 * GROUP)
ETA = -0.2 + EFFECT + (0.6 + np.cos(4.1 * GROUP) + 0.3 * EFFECT) * X[:, 1] + 1.2 * np.sin(ROW**2)
TRIALS, OFFSET = 1.0 + ROW % 4, np.cos(ROW) / 2
BINOMIAL = {"y": np.floor(TRIALS * expit(ETA) + 0.5), "family": "logistic", "trials": TRIALS}
POISSON = {"y": np.floor(np.exp(ETA + OFFSET) + 0.5), "family": "poisson", "offset": OFFSET}
# Most groups are all 0 or all 1, which Gauss–Hermite rules integrate badly.
ALIKE = {"y": (ETA + 7 * EFFECT > 0) * 1.0, "family": "logistic"}


def fit_arrays(X, Z, y, groups, family, trials=None, offset=None, points=None):
    """The parameters, with L in the units of Z as lme4's is, their root, and the groups' modes."""
    columns = {f"x{j}": x for j, x in enumerate(X.T)} | {f"z{j}": z for j, z in enumerate(Z.T)}
    given = {
        name: own for name, own in {"trials": trials, "offset": offset}.items() if own is not None
    }
    sides = (" + ".join(["0", *(name for name in columns if name[0] == side)]) for side in "xz")
    data = pd.DataFrame(columns | given | {"y": y, "id": groups})
    formula = "y ~ {} + ({} | id)".format(*sides)
    model = gr.fit(formula, data, family, quadrature=points, **{name: name for name in given})
    fitted, count, lower = model.fitted, X.shape[1], np.tril_indices(Z.shape[1])

    def in_units(params):
        factor = np.array(model.family.terms[0].transform) @ model.family.factors(params)[0]
        upper = np.linalg.qr(factor.T, mode="r")
        return np.append(params[:count], (upper.T * np.copysign(1, np.diag(upper)))[lower])

    steps = 1e-6 * fitted.root.T
    root = np.transpose([in_units(fitted.params + s) - in_units(fitted.params - s) for s in steps])
    modes = gr.group_effects(model).estimate.to_numpy().reshape(Z.shape[1], -1).T
    own = {"loglik": fitted.loglik, "grouping": fitted.grouping, "modes": modes}
    return SimpleNamespace(params=in_units(fitted.params), root=root / 2e-6, **own)


def covariance(fit):
    return fit.root @ fit.root.T


def errors(fit):
    return np.sqrt(np.diag(covariance(fit)))


def brute_force(params, Z, y, step):
    """The log likelihood of a binary outcome, summed over a fine fixed grid."""
    q = Z.shape[1]
    u = np.array(np.meshgrid(*[np.arange(-7, 7, step)] * q)).reshape(q, -1)
    factor = np.zeros((q, q))
    factor[np.tril_indices(q)] = params[2:]
    rows = log_expit((2 * y - 1)[:, None] * ((X @ params[:2])[:, None] + Z @ factor @ u))
    prior = q * np.log(step / np.sqrt(2 * np.pi)) - (u**2).sum(axis=0) / 2
    return logsumexp(rows.reshape(10, 30, -1).sum(axis=0) + prior, axis=1).sum()


@pytest.mark.parametrize(
    ("data", "Z", "points", "params", "std_errors", "loglik", "modes"),
    [
        (BINOMIAL, ONES, 1, [-0.327426, 0.591675, 0.989247],
         [0.20022, 0.11919, 0.16858], -291.88822, [0.97403]),
        # With more than one point, glmer leaves a constant out of the log likelihood.
        (BINOMIAL, ONES, 3, [-0.327360, 0.591429, 0.992596],
         [0.20076, 0.11917, 0.16906], None, [0.97488]),
        (BINOMIAL, ONES, 25, [-0.327730, 0.591373, 0.994911],
         [0.20117, 0.11916, 0.16971], None, [0.97583]),
        (BINOMIAL, X, 1, [-0.305080, 0.522143, 1.110927, 0.886127, 0.454825],
         [0.22378, 0.22641, 0.19204, 0.23573, 0.22868], -275.80917, [0.77196, 0.22712]),
        (POISSON, X, 1, [-0.162219, 0.736833, 1.279409, 0.754109, 1.030960],
         [0.25162, 0.26600, 0.19905, 0.27699, 0.17439], -574.14984, [1.36989, -0.35089]),
        (POISSON, SLOPE, 1, [0.382305, 1.057089, 1.254521],
         [0.05136, 0.23711, 0.16948], -753.44689, [-0.10750]),
    ],
)  # fmt: skip
def test_a_fixed_rule_matches_glmer(data, Z, points, params, std_errors, loglik, modes):
    fit = fit_arrays(X, Z, groups=GROUP, points=points, **data)
    assert_allclose(fit.params, params, atol=1e-4)
    assert_allclose(errors(fit), std_errors, rtol=1e-3)
    assert_allclose(fit.modes[1], modes, atol=1e-4)
    assert loglik is None or fit.loglik == pytest.approx(loglik, abs=1e-4)
    assert (fit.grouping.points, fit.grouping.singular) == (points, False)
    assert ("Laplace" if points == 1 else "Gauss–Hermite") in fit.grouping.rule


def test_units_and_row_order_do_not_matter():
    plain = fit_arrays(X, X, groups=GROUP, **POISSON)
    to_days = np.array([[1.0, 730_000.0], [0.0, 365.0]])
    order = np.argsort(np.sin(ROW))
    days, y, offset = (X @ to_days)[order], POISSON["y"][order], OFFSET[order]
    fit = fit_arrays(days, days, y, GROUP[order], family="poisson", offset=offset)
    assert fit.loglik == pytest.approx(plain.loglik, abs=1e-7)
    assert_allclose(to_days @ fit.params[:2], plain.params[:2], atol=1e-5)
    assert_allclose(fit.modes @ to_days.T, plain.modes, atol=1e-5)


@pytest.mark.parametrize("q", [1, 2], ids=["intercept", "slope"])
def test_identical_groups_give_the_single_level_fit(q):
    x, y = np.tile([0.0, 0, 1, 1], 12), np.tile([1, 3, 5, 7], 12)
    design = np.column_stack([np.ones(48), x])
    fit = fit_arrays(design, design[:, :q], y, np.arange(48) // 4, family="poisson")
    mean = 2 + 4 * x
    assert fit.grouping.singular
    assert not fit.params[2:].any() and not covariance(fit)[2:].any()
    assert not fit.modes.any()
    assert_allclose(fit.params[:2], np.log([2, 3]), atol=1e-5)
    assert_allclose(errors(fit)[:2], np.sqrt([1 / 48, 1 / 48 + 1 / 144]), rtol=1e-4)
    assert fit.loglik == pytest.approx(np.sum(y * np.log(mean) - mean - gammaln(y + 1)))


def test_a_correlation_of_one_is_exact_and_the_rest_stays_uncertain():
    y = np.floor(np.exp(1 + 0.6 * X[:, 1] + EFFECT * (1 + 0.5 * X[:, 1])) + 0.5)
    fit = fit_arrays(X, X, y, GROUP, family="poisson", points=1)
    assert fit.grouping.singular and fit.params[4] == 0 and not covariance(fit)[4].any()
    assert_allclose(fit.params[:4], [1.095470, 0.629616, 0.954833, 0.498372], atol=1e-4)
    assert fit.loglik == pytest.approx(-525.350572, abs=1e-4)
    assert np.linalg.eigvalsh(covariance(fit)[:4, :4]).min() > 0


@pytest.mark.parametrize(
    ("data", "Z", "step", "rule"),
    [
        ({"y": (ETA > 0) * 1.0, "family": "logistic"}, ONES, 0.01, "Gauss–Hermite"),
        (ALIKE, ONES, 0.01, "trapezoid"),
        ({"y": (ETA + EFFECT / 2 > 0) * 1.0, "family": "logistic"}, X, 0.14, "trapezoid"),
    ],
)
def test_the_default_is_the_maximum_of_the_true_likelihood(data, Z, step, rule):
    fit = fit_arrays(X, Z, groups=GROUP, **data)
    assert rule in fit.grouping.rule
    top = brute_force(fit.params, Z, data["y"], step)
    assert fit.loglik == pytest.approx(top, abs=2e-3)
    values, vectors = np.linalg.eigh(covariance(fit))
    for axis in (vectors * np.sqrt(np.abs(values))).T:
        if axis.any():
            slope = (brute_force(fit.params + 1e-4 * axis, Z, data["y"], step) - top) / 1e-4
            assert abs(slope) < convergence.TOLERANCE


def test_toenail_converges_where_25_points_are_not_enough(private_data):
    data = pd.read_csv(private_data / "toenail.csv")
    design = np.column_stack([np.ones(len(data)), data.Tx, data.month, data.Tx * data.month])
    groups = pd.factorize(data.patient)[0]
    fit = fit_arrays(design, design[:, :1], data.outcome, groups, family="logistic")
    assert fit.params[[0, 4]].round(2).tolist() == [-1.62, 4.01]


def test_estimates_that_keep_changing_are_refused(monkeypatch):
    monkeypatch.setitem(convergence.RULES, 1, [(gauss_hermite, 3), (gauss_hermite, 5)])
    with pytest.raises(FitError, match="still changing with 5 quadrature points"):
        fit_arrays(X, ONES, groups=GROUP, **ALIKE)


def test_an_infinite_variance_is_refused():
    with pytest.raises(FitError, match="did not converge"):
        fit_arrays(X, ONES, GROUP % 2, GROUP, family="logistic")


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"points": 0}, SpecificationError, "a number of points"),
        ({"Z": np.column_stack([X, ROW]), "points": 50}, SpecificationError, "from 1 to 34"),
        ({"Z": np.column_stack([ONES, GROUP % 2])}, DataError, "never changes within a group"),
        ({"groups": ROW}, DataError, "groups with several rows"),
    ],
)
def test_what_cannot_be_fitted_is_named(change, error, words):
    with pytest.raises(error, match=words):
        fit_arrays(**({"X": X, "Z": ONES, "groups": GROUP} | ALIKE | change))
