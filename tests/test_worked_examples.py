"""Published figures: Halvorson et al. (2022), and textbook examples of the other models."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit

import glmreport as gr

WITH_LIMITS = ["estimate", "conf_low", "conf_high"]


def ratios(model):
    return np.exp(gr.coefficients(model).set_index("term")[WITH_LIMITS])


def counted(formula, family, rows, **settings):
    data = pd.DataFrame(rows, columns=["t", "y", "n"])
    return gr.fit(formula, data, family, freq_weights="n", ci="delta", **settings)


def test_halvorson_tables_1_and_2():
    data = pd.read_csv(Path(__file__).parent / "reference" / "simulated_logistic.csv")
    model = gr.fit("y ~ x1 + x2", data, "logistic")
    wald = gr.coefficients(gr.wrap(model, ci="delta")).round(2)
    assert wald.estimate.tolist() == [-0.01, -1.65, 0.96]
    assert wald.std_error.tolist() == [0.12, 0.16, 0.14]
    table = np.array(
        [
            [[0.66, 0.57, 0.75], [0.84, 0.78, 0.89], [0.93, 0.89, 0.96]],
            [[0.27, 0.21, 0.33], [0.50, 0.44, 0.56], [0.72, 0.65, 0.79]],
            [[0.07, 0.04, 0.10], [0.16, 0.11, 0.21], [0.33, 0.24, 0.43]],
        ]
    ).reshape(9, 3)
    got = gr.predictions(model, {"x1": [-1, 0, 1], "x2": [-1, 0, 1]})
    assert model.inference.method == "bootstrap"
    assert_allclose(got.estimate, table[:, 0], atol=0.01)
    assert_allclose(got[WITH_LIMITS], table, atol=0.02)


@pytest.fixture(scope="module")
def alcohol(private_data):
    data = pd.read_csv(private_data / "alcohol_consequences.txt", sep=" ")
    return gr.fit("negpysum ~ C(gen) + purg + pre + ss", data, "poisson")


def test_halvorson_table_3(alcohol):
    b = gr.coefficients(alcohol).estimate
    assert (alcohol.n, *b.round(2)) == (423, 1.78, -0.2, 0.32, -0.27, 0.15)
    assert round(b[0] + b[2], 2) == 2.10  # the paper counts urgency from 1
    wald = ratios(gr.wrap(alcohol, ci="delta")).round(2)
    assert wald[1:3].to_numpy().tolist() == [[0.82, 0.75, 0.88], [1.38, 1.31, 1.45]]
    assert round(alcohol.fitted.pearson / (423 - 5), 1) == 5.9
    assert round(gr.predictions(alcohol, outcome=0, covariates="observed").estimate[0], 2) == 0.01


def test_halvorson_table_4(alcohol):
    women = [[4.45, 3.78, 5.16], [6.12, 5.25, 7.04], [8.43, 6.58, 10.56], [11.60, 7.98, 16.20]]
    men = [[5.45, 4.62, 6.36], [7.51, 6.44, 8.63], [10.33, 8.07, 12.84], [14.23, 9.77, 19.80]]
    table, at = np.array(women + men), {"gen": [2, 1], "purg": [1, 2, 3, 4]}
    got, wald = gr.predictions(alcohol, at), gr.predictions(gr.wrap(alcohol, ci="delta"), at)
    assert_allclose(got.estimate.round(2), table[:, 0], atol=0.0301)
    assert_allclose(got[WITH_LIMITS], table, rtol=0.03)
    assert (wald.conf_high - wald.conf_low < (got.conf_high - got.conf_low) / 2).all()


def test_the_differences_in_halvorsons_count_example(alcohol):
    steps = [gr.contrasts(alcohol, "purg", pair, at={"gen": 1}) for pair in ([1, 2], [3, 4])]
    got = pd.concat([*steps, gr.contrasts(alcohol, "gen", [2, 1], at={"purg": [1, 4]})])
    want = np.array(
        [[2.06, 1.15, 2.91], [3.90, 1.66, 7.03], [1.01, 0.09, 1.95], [2.63, 0.23, 5.36]]
    )
    assert got.estimate.round(2).tolist() == want[:, 0].tolist()
    # Two bootstraps of 10,000 differ in a limit by about .04 SD, and more in a long tail.
    assert (np.abs(got[WITH_LIMITS] - want).max(axis=1) < 0.15 * got.std_error).all()


def test_exposure_reverses_a_rate_ratio():
    flares = [2] * 50 + [1] * 130 + [0] * 20
    data = pd.DataFrame({"t": [1] * 100 + [0] * 100, "y": flares, "years": [3] * 100 + [1] * 100})
    model = gr.fit("y ~ t", data, "poisson", exposure="years", ci="delta")
    assert_allclose(gr.predictions(model, {"t": [1, 0]}).estimate, [0.5, 0.8])
    assert ratios(model).estimate["t"] == pytest.approx(0.625)
    assert ratios(gr.fit("y ~ t", data, "poisson", ci="delta")).estimate["t"] == pytest.approx(
        1.875
    )


def test_an_ordinal_odds_ratio():
    rows = [(0, 1, 40), (0, 2, 52), (0, 3, 8), (1, 1, 27), (1, 2, 65), (1, 3, 16)]
    model = counted("y ~ t", "ordinal", rows)
    assert 1 / ratios(model).estimate["t"] == pytest.approx(0.5)
    got = gr.predictions(model, {"t": [0, 1]}, outcome={"first": 1, "first two": [1, 2]})
    assert got.estimate.round(2).tolist() == [0.40, 0.92, 0.25, 0.85]


@pytest.mark.parametrize(
    ("reference", "want"),
    [("pharmacy", {"doctor": 1.25, "clinic": 8.125}), ("doctor", {"pharmacy": 0.8, "clinic": 6.5})],
)
def test_relative_risk_ratios(reference, want):
    places = ["clinic", "doctor", "pharmacy"]
    rows = zip(["North"] * 3 + ["South"] * 3, places * 2, [20, 30, 50, 65, 15, 20], strict=True)
    model = counted("y ~ t", "multinomial", rows, reference=reference)
    slopes = gr.coefficients(model).query("term != 'Intercept'").set_index("category").estimate
    assert np.exp(slopes).to_dict() == pytest.approx(want)
    got = gr.predictions(model, {"t": ["North", "South"]})
    assert_allclose(got.estimate, [0.2, 0.3, 0.5, 0.65, 0.15, 0.2])


def test_a_mixture_of_poissons_has_excess_zeros():
    rows = [(0, 0, 80), (0, 1, 20), (1, 1, 60), (1, 2, 40)]
    mixed, single = (counted(formula, "poisson", rows) for formula in ("y ~ t", "y ~ 1"))
    chances = [
        gr.predictions(mixed, outcome=k, covariates="observed").estimate[0] for k in range(20)
    ]
    assert round(chances[0], 2) == 0.53
    assert (np.arange(20) - 0.8) ** 2 @ chances == pytest.approx(1.16)
    assert round(gr.predictions(single, outcome=0).estimate[0], 2) == 0.45


def test_a_cloglog_ratio_multiplies_the_underlying_count():
    data = pd.DataFrame(
        {"t": [0, 1], "n": 10**6, "y": (10**6 * stats.poisson.sf(0, [0.5, 1.5])).round()}
    )
    model = gr.fit("y ~ t", data, "cloglog", trials="n", ci="delta")
    assert_allclose(ratios(model).estimate, [0.5, 3], rtol=1e-5)


def test_toenail(private_data):
    data, formula = (
        pd.read_csv(private_data / "toenail.csv"),
        "outcome ~ Tx * month + (1 | patient)",
    )
    laplace = gr.fit(formula, data, "logistic", quadrature=1, ci="delta")
    b = gr.coefficients(laplace, auxiliary=True).estimate
    assert (laplace.n, len(gr.group_effects(laplace))) == (1908, 294)
    # The source has glmer's default tolerances, which stop a little short of Laplace's maximum.
    assert_allclose(b[:5], [-2.51, -0.30, -0.40, -0.14, 4.56], atol=0.02)
    at = {"Tx": 1, "month": 3}
    assert round(gr.predictions(laplace, at, group="median").estimate[0], 3) == 0.012
    assert round(gr.predictions(laplace, at, group=1).estimate[0], 2) == 0.53
    assert (1 - np.exp([b[2] + b[3], b[2]])).round(2).tolist() == [0.42, 0.33]
    best = gr.coefficients(gr.fit(formula, data, "logistic", ci="delta"), auxiliary=True)
    assert best.estimate[[0, 4]].round(2).tolist() == [-1.62, 4.01]


def test_geometric_and_arithmetic_means():
    data = pd.DataFrame({"t": [0, 0, 1, 1], "y": [1, 9, 2, 32]})
    geometric, arithmetic = (
        gr.fit("np.log(y) ~ t", data, "linear"),
        gr.fit("y ~ t", data, "poisson"),
    )
    assert_allclose(gr.predictions(geometric, {"t": [0, 1]}).estimate, [3, 8])
    assert_allclose(gr.predictions(arithmetic, {"t": [0, 1]}).estimate, [5, 17])


def test_an_odds_ratio_is_not_a_risk_ratio():
    events = (20_000 * expit([-1.165, -1.165 + 0.647])).round()
    rows = [(t, y, events[t] if y else 20_000 - events[t]) for t in (0, 1) for y in (0, 1)]
    logistic = counted("y ~ t", "logistic", rows)
    assert round(ratios(logistic).estimate["t"], 2) == 1.91
    assert round(gr.contrasts(logistic, "t", scale="ratio").estimate[0], 2) == 1.57
    risks = events / 20_000
    log_ratio = gr.coefficients(counted("y ~ t", "modified-poisson", rows)).iloc[1]
    assert round(np.exp(log_ratio.estimate), 2) == 1.57
    assert log_ratio.std_error == pytest.approx(np.sqrt(np.sum((1 - risks) / events)))
    difference = gr.coefficients(counted("y ~ t", "linear", rows)).iloc[1]
    assert difference.estimate == pytest.approx(risks[1] - risks[0])
    variance = np.sum(risks * (1 - risks) / 20_000) * 40_000 / 39_998
    assert difference.std_error == pytest.approx(np.sqrt(variance))
