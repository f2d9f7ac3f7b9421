"""What must hold for every family, on seeded random data."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import glmreport as gr
from glmreport.families.links import PROBABILITY
from glmreport.uncertainty.percentiles import Percentiles
from tests.helpers import sweep
from tests.samples import FAMILIES, MODELS, study


def fitted(family, data, **others):
    return MODELS[family].fit("x * t + g + age", data, **others)


@pytest.mark.parametrize("seed", sweep([2, 3, 4]))
@pytest.mark.parametrize("family", FAMILIES)
def test_order_units_and_reference_do_not_change_a_prediction(family, seed):
    data = study(seed=seed)
    unit, origin = 10.0 ** (4 * seed - 12), 1000 * seed
    changed = data.sample(frac=1, random_state=seed).assign(
        x=lambda d: (d.x + origin) * unit, age=lambda d: d.age * -1e6
    )
    reference = {"g": "c"} | ({"choice": "foot"} if family == "multinomial" else {})
    first = fitted(family, data, ci="delta")
    second = fitted(family, changed, ci="delta", reference=reference)
    for covariates in ("typical", "observed"):
        want = gr.predictions(first, {"x": 1}, covariates=covariates)
        got = gr.predictions(second, {"x": (1 + origin) * unit}, covariates=covariates)
        assert_allclose(got.estimate, want.estimate, rtol=1e-6)
        assert_allclose(got.std_error, want.std_error, rtol=1e-4)


def test_rounding_does_not_take_an_average_out_of_range():
    values = np.array(
        [[1 + 2e-16, 1, 1 + 2e-16, 0.9], [-1e-17, 0, -1e-17, 0.1], [1.2, 1.1, 1.2, 1.3]]
    )
    got = (
        Percentiles("bootstrap", np.zeros((4, 1)), 0.5, np.eye(1), residual_df=np.inf)
        .evaluate(lambda _: values)
        .summary(PROBABILITY)
    )
    # A linear probability model's own excursion is reported as it is.
    assert got.estimate.tolist() == [1, 0, 1.2]
    assert (got.conf_low.tolist(), got.conf_high.tolist()) == ([0.9, 0, 1.1], [1, 0.1, 1.3])


@pytest.mark.parametrize("ci", ["delta", "simulation", "bootstrap"])
@pytest.mark.parametrize("family", ["poisson", "zero-inflated-poisson", "hurdle-negative-binomial"])
def test_the_probability_of_a_count_is_a_probability(family, ci):
    model = fitted(family, study(seed=5), ci=ci, draws=100)
    for covariates, outcome in product(("typical", "observed"), (0, "any")):
        got = gr.predictions(model, {"x": [-200, 0, 200]}, covariates=covariates, outcome=outcome)
        values = got[["estimate", "conf_low", "conf_high"]]
        assert ((values >= 0) & (values <= 1)).all(axis=None)


@pytest.mark.parametrize("ci", ["delta", "simulation", "bootstrap"])
@pytest.mark.parametrize(
    "family", ["logistic", "probit", "cloglog", "beta-binomial", "ordinal", "multinomial"]
)
def test_probabilities_are_probabilities(family, ci):
    model = fitted(family, study(seed=5), ci=ci, draws=100)
    for covariates in ("typical", "observed"):
        got = gr.predictions(model, {"x": [-200, -8, 0, 8, 200]}, covariates=covariates)
        values = got[["estimate", "conf_low", "conf_high"]]
        assert ((values >= 0) & (values <= 1)).all(axis=None)
        if "category" in got:
            assert_allclose(got.groupby("x").estimate.sum(), 1)
