"""How many imputations and iterations are run, and what is refused."""

import numpy as np
import pandas as pd
import pytest

import glmreport as gr
from glmreport.errors import DataError, FitError, SpecificationError
from glmreport.imputation import run
from tests.imputation.data import covariates, filled, interaction, with_gaps


@pytest.mark.parametrize(("share", "least", "most"), [(0.05, 20, 20), (0.6, 60, 80)])
def test_m_follows_the_fraction_of_missing_information(share, least, most):
    # When only the outcome is missing, and at random, that fraction is the share missing.
    data = covariates(1_000)[1].assign(y=lambda d: (d.x + d.noise).mask(d.index < 1_000 * share))
    made = gr.impute(data, "y ~ x", "linear").imputations
    assert least <= made.m <= most and made.m >= 100 * made.fmi
    assert made.fmi == pytest.approx(share, abs=0.1)
    assert made.values["y"].shape == (1_000 * share, made.m)


def test_imputations_vary_as_much_as_the_missing_values_could():
    # The mean of k values drawn after seeing n has a variance of σ²(1/k + 1/n).
    data = covariates(400)[1].assign(y=lambda d: d.z, x=lambda d: d.noise.mask(d.index < 200))
    means = gr.impute(data, "y ~ x", "linear", m=300).imputations.values["x"].mean()
    assert means.var() == pytest.approx(data.x.var() * (1 / 200 + 1 / 200), rel=0.25)


def test_chains_that_do_not_fit_in_memory_together_run_in_turn(monkeypatch):
    monkeypatch.setattr(run, "_CELLS", 40_000)
    values = gr.impute(interaction(), "y ~ x * z", "linear", m=14).imputations.values["x"]
    assert values.shape[1] == 14 and not values.T.duplicated().any()


def test_slow_chains_run_on_or_are_refused():
    data = covariates(400)[1].assign(y=lambda d: d.z + d.noise)
    data["x"] = data.x.mask(data.index >= 60)
    made = gr.impute(data, "y ~ x + z", "linear", m=2).imputations
    assert made.iterations > 20 and made.rhat < run.MOST_RHAT
    with pytest.raises(
        FitError, match=r"'x' had not converged after 10 iterations.*max_iterations"
    ):
        gr.impute(data, "y ~ x + z", "linear", max_iterations=10)


def test_r_hat_notices_chains_that_stay_apart_and_chains_that_drift_together():
    noise = np.random.default_rng(0).normal(size=(50, 1, 200))
    apart, drift = noise[0], np.linspace(0, 12**0.5, 50)[:, None, None]  # each of variance 1
    assert run.scale_reduction(noise) == pytest.approx(1, abs=0.01)
    assert run.scale_reduction(noise + apart) == pytest.approx(2**0.5, abs=0.08)
    assert run.scale_reduction(noise + drift) == pytest.approx(2**0.5, abs=0.08)
    assert run.scale_reduction(np.full((5, 1, 20), 0.1)) == 1


def test_progress_is_shown_but_not_in_a_manuscript(monkeypatch, capsys):
    monkeypatch.setattr(run, "_QUIET", 0)
    for in_quarto in (False, True):
        monkeypatch.setattr(run, "in_quarto", lambda own=in_quarto: own)
        gr.impute(interaction(), "y ~ x", "linear", m=2)
        assert ("Imputation" in capsys.readouterr().err) != in_quarto


def test_complete_data_are_left_as_they_are():
    sample = gr.impute(interaction().dropna(), "y ~ x * z", "linear")
    assert sample.imputations is None and sample.n == interaction().x.count()


def test_a_variable_with_one_observed_value_takes_it():
    data = with_gaps(interaction().assign(adult=1.0), "adult")
    assert set(filled(gr.impute(data, "y ~ x + adult", "linear", m=2), "adult")) == {1}


def _bad_data():
    data = interaction()
    rows = data.index
    return data.assign(
        rare=data.z.where(rows < 12),
        never=np.nan,
        site=pd.Series(rows // 10).mask(rows == 4),
        code=pd.Series(rows % 40).map("c{}".format).mask(rows < 9),
        x_sq=(data.x**2).fillna(1.0),
        time=1.0 * (rows > 0),
        events=rows % 3,
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(rows, "D"),
    )


@pytest.mark.parametrize(
    ("formula", "options", "error", "words"),
    [
        ("y ~ x + rare", {}, DataError, r"'rare' is missing in 288 of 300 rows \(96%\).*the model"),
        ("y ~ x", {"auxiliary": "never"}, DataError, "'never' is missing in 300.*auxiliary"),
        ("y ~ x", {"auxiliary": ["nois"]}, SpecificationError, "Did you mean 'noise'"),
        ("y ~ x", {"auxiliary": [3]}, SpecificationError, "name of a column"),
        ("y ~ x", {"auxiliary": ["day"]}, DataError, "'day' holds dates"),
        ("y ~ xx", {}, SpecificationError, "no variable 'xx'"),
        ("y ~ x + y", {}, SpecificationError, "'y' is the outcome"),
        ("y ~ x", {"cluster": "site"}, DataError, "'site' says which group.*1 row\\."),
        ("y ~ x + (1 | site)", {}, DataError, "'site' says which group"),
        ("y ~ code", {}, DataError, "'code' has missing values and 40 unordered categories"),
        ("y ~ x + x_sq", {}, DataError, "'x_sq' is computed from 'x', yet it has a value"),
        ("y ~ np.log(x)", {}, DataError, r"np.log\(x\) is undefined"),
        ("I(x > 0) ~ z", {}, SpecificationError, "Compute it as a column"),
        ("I(x - y) ~ z", {}, SpecificationError, "Compute it as a column"),
        ("y ~ x", {"m": 1}, SpecificationError, "m is a whole number from 2"),
        ("y ~ x", {"m": 2.5}, SpecificationError, "m is a whole number"),
        ("y ~ x", {"seed": -1}, SpecificationError, "seed is a whole number"),
        ("y ~ x", {"family": "poisson"}, DataError, "A count is a whole number"),
        ("y ~ x", {"family": "binomial"}, SpecificationError, "use 'logistic'"),
        ("y ~ x", {"exposure": "time"}, SpecificationError, "An exposure multiplies"),
        ("events ~ x", {"family": "poisson", "exposure": "time"}, DataError, "must be above 0"),
    ],
)
def test_bad_input_is_refused_with_its_cause(formula, options, error, words):
    with pytest.raises(error, match=words):
        gr.impute(_bad_data(), formula, **{"family": "linear"} | options)


def test_a_row_that_no_value_can_complete_is_named():
    data = covariates(100)[1].assign(tries=5.0, y=np.arange(100) % 6)
    data.loc[:49, "tries"], data.loc[7, ["tries", "y"]] = 8, [np.nan, 9]
    with pytest.raises(DataError, match=r"1 row \(such as row 8\).*more successes than"):
        gr.impute(data, "y ~ x", "logistic", trials="tries")


def test_the_arguments_of_fit_in_its_order_and_a_second_imputation_are_refused():
    with pytest.raises(SpecificationError, match="takes the data first"):
        gr.impute("y ~ x", interaction(), "linear")
    with pytest.raises(SpecificationError, match="imputed already"):
        gr.impute(gr.impute(interaction(), "y ~ x", "linear", m=2), "y ~ x", "linear")


def test_a_recode_that_turned_missing_values_into_0_is_refused():
    rng = np.random.default_rng(2)
    data = pd.DataFrame({"y": rng.normal(size=300), "x": rng.normal(size=300)})
    data.loc[:59, "x"] = np.nan
    data["high"] = (data.x > 0).astype(int)
    with pytest.raises(DataError, match="'high' is computed from 'x', and is 0 in all 60 rows"):
        gr.impute(data, "y ~ x + high", "linear", m=2)
