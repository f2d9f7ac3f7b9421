"""The marginal likelihood's gradient against differences, and its algebra against dense."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import log_expit, logsumexp

import glmreport as gr
from glmreport.estimators.mixed import problem as problems
from glmreport.estimators.mixed import structure
from glmreport.estimators.mixed.layout import Layout
from glmreport.estimators.mixed.likelihood import evaluate
from glmreport.estimators.mixed.problem import Problem, single_level
from glmreport.estimators.mixed.rules import gauss_hermite, trapezoid

DATA = pd.read_csv(Path(__file__).parents[2] / "reference" / "multilevel.csv")
ZINB = "zero-inflated-negative-binomial"


def problem_of(formula, family):
    """With parameters that are away from the maximum."""
    trials = "tries" if formula.startswith("hits") else None
    fitted = gr.fit(formula, DATA, family, trials=trials, quadrature=1).fitted
    problem = Problem(
        single_level(fitted.likelihood), Layout(fitted.likelihood, fitted.grouping.codes)
    )
    params = fitted.params + 0.1 * np.cos(np.arange(len(fitted.params)))
    count = len(problem.likelihood.basis)
    return problem, np.append(
        np.linalg.solve(problem.likelihood.basis, params[:count]), params[count:]
    )


def at(problem, params, make=gauss_hermite, points=1):
    return evaluate(
        problem, make(problem, points, params, problem.zeros()), params, problem.zeros()
    )


@pytest.mark.parametrize(
    ("formula", "family", "make", "points"),
    [
        ("hits ~ x + (1 + x | school)", "logistic", gauss_hermite, 2),
        ("hits ~ x + (1 + x | school)", "beta-binomial", trapezoid, 6),
        ("event ~ x + (1 | school/room)", "cloglog", gauss_hermite, 2),
        ("count ~ x + (1 + x | school) + (1 | school:room)", "poisson", gauss_hermite, 3),
        ("count ~ x + (1 | school) + (1 + x | school:room)", "negative-binomial", gauss_hermite, 2),
        ("count ~ x + (1 + x | school) + (1 | item)", "poisson", gauss_hermite, 1),
        ("amount ~ x + (1 | school)", "gamma", trapezoid, 6),
        ("rating ~ x + (1 | school/room)", "ordinal", gauss_hermite, 2),
        ("drinks ~ x + (1 | school) | z + (1 | school)", ZINB, gauss_hermite, 2),
        ("drinks ~ x + (1 | school:room) | z + (1 | school)", "hurdle-poisson", gauss_hermite, 2),
    ],
)
def test_the_gradient_is_exact_even_for_a_poor_rule(formula, family, make, points):
    problem, params = problem_of(formula, family)
    point = at(problem, params, make, points)
    steps = 1e-5 * np.eye(len(params))
    slopes = [point.moved_to(params + s).loglik - point.moved_to(params - s).loglik for s in steps]
    assert_allclose(point.gradient, np.divide(slopes, 2e-5), atol=1e-5)


@pytest.mark.parametrize(
    ("random", "make"),
    [
        ("(1 + x | school)", gauss_hermite),
        ("(1 | school)", trapezoid),
        ("(1 | school/room)", gauss_hermite),
    ],
)
def test_large_data_worked_in_pieces_add_up(random, make, monkeypatch):
    one, params = problem_of(f"hits ~ x + {random}", "logistic")
    whole = at(one, params, make, 6)
    monkeypatch.setattr(problems, "_ROWS", 150)
    monkeypatch.setattr(problems, "_RUN", 40)
    many = Problem(one.likelihood, one.layout)
    assert len(many.pieces) > len(one.pieces)
    assert at(many, params, make, 6).loglik == pytest.approx(whole.loglik)
    assert_allclose(at(many, params, make, 6).gradient, whole.gradient)


def test_nested_quadrature_gives_the_true_likelihood():
    model = gr.fit("event ~ x + (1 | school/room)", DATA, "logistic")
    b0, b1, school, room = model.fitted.params
    z = np.arange(-7, 7, 0.25)
    prior = np.log(0.25 / np.sqrt(2 * np.pi)) - z * z / 2

    def of_room(rows):
        eta = (b0 + b1 * rows.x.to_numpy())[:, None, None] + school * z[:, None] + room * z
        signs = (2 * rows.event.to_numpy() - 1)[:, None, None]
        return logsumexp(log_expit(signs * eta).sum(axis=0) + prior, axis=1)

    schools = (
        sum(of_room(rows) for _, rows in own.groupby("room")) for _, own in DATA.groupby("school")
    )
    assert model.loglik == pytest.approx(sum(logsumexp(own + prior) for own in schools), abs=1e-3)
    assert "Gauss–Hermite" in model.fitted.grouping.rule


@pytest.mark.parametrize("gain", [0, 10**9], ids=["sparse", "dense"])
@pytest.mark.parametrize("design", ["crossed", "nested", "islands"])
def test_the_factor_matches_dense_algebra(design, gain, monkeypatch):
    monkeypatch.setattr(structure, "_DENSE_GAIN", gain)
    rng, first = np.random.default_rng(0), np.arange(120) // 4
    others = {
        "crossed": [rng.integers(7, size=120), rng.integers(3, size=120)],
        "nested": [first // 2, np.searchsorted([4, 8, 12, 20], first, "right")],
        "islands": [first // 10 * 4 + np.arange(120) % 4, np.minimum(first // 10, 1)],
    }
    codes = [first, *others[design]]
    own = structure.Structure(codes, [2, 2, 1], structure.components(codes))
    loadings, weights = rng.normal(size=(1, 5, 120)), rng.random(120)
    factor = structure.Cholesky(own, loadings * weights, loadings)

    picks = own.gather(np.eye(own.count))
    A = np.einsum("ejn,jn->en", picks, loadings[0])
    H = np.eye(own.count) + (A * weights) @ A.T
    assert factor.half_log_det == pytest.approx(np.linalg.slogdet(H)[1] / 2)
    assert_allclose(factor.solve(H), np.eye(own.count), atol=1e-10)
    want = np.einsum("ejn,ef,fkn->jkn", picks, np.linalg.inv(H), picks, optimize=True)
    assert_allclose(factor.by_row, want, atol=1e-10)
    assert_allclose(own.scatter(loadings[0]), A.sum(axis=1))
