"""Imputation together with exclusions and a survey's design."""

import numpy as np
import pytest
from scipy.special import expit

import glmreport as gr
from tests.imputation.data import covariates, with_gaps

DESIGN = {"weights": "weight", "strata": "stratum", "psu": "psu"}


@pytest.fixture(scope="module")
def data():
    """Rows were sampled by something that follows the outcome's residual, so weights matter."""
    generator, data = covariates(12_000)
    data["y"] = data.x + 0.5 * data.x * data.z + data.noise
    chance = 0.05 + 0.4 * expit(2 * data.noise + generator.normal(size=len(data)))
    unit = generator.integers(60, size=len(data))
    data = data.assign(weight=1 / chance, stratum=unit // 2, psu=unit % 2)
    return data[generator.random(len(data)) < chance].reset_index(drop=True)


def _coefficients(sample):
    return gr.coefficients(gr.fit("y ~ x * z", sample, "linear"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["x", "y"])
def test_estimates_are_the_populations_although_the_weights_say_who_responded(data, name):
    truth = _coefficients(gr.survey(data, **DESIGN))
    gaps = gr.survey(with_gaps(data, name, -data.weight), **DESIGN)
    ours = _coefficients(gr.impute(gaps, "y ~ x * z", "linear", m=10))
    assert np.abs((ours.estimate - truth.estimate) / truth.std_error).max() < 2
    assert np.abs((_coefficients(gaps).estimate - truth.estimate) / truth.std_error).max() > 4


def test_only_the_rows_that_are_left_are_imputed_and_inform_the_imputations(data):
    gaps = with_gaps(data.assign(x=data.x.where(data.z < 1, 500)), "x").iloc[:800]
    domain = gr.exclude(gr.survey(gaps, **DESIGN), {"out of scope": "z >= 1"})
    sample = gr.impute(domain, "y ~ x * z", "linear", m=3)
    values = sample.imputations.values["x"]
    assert values.index.equals(gaps.index[gaps.x.isna() & (gaps.z < 1)]) and values.max().max() < 5
    assert gr.fit("y ~ x * z", sample, "linear").n == (gaps.z < 1).sum()
    assert gr.missing_data(sample).variable.tolist() == ["x", "z", "y"]
