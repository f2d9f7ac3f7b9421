import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.stats import chi2

import glmreport as gr
from glmreport.estimands.checks import checks_of
from glmreport.styles.wording.checks import is_material
from tests.samples import data_a, study


def checks(*arguments, **options):
    return gr.diagnostics(gr.fit(*arguments, **options)).set_index("check")


def test_dispersion_zeros_and_influence_match_statsmodels():
    data = study()
    result = smf.glm("spread ~ x + gender", data, family=sm.families.Poisson()).fit()
    found, dispersion = checks("spread ~ x + gender", data, "poisson"), result.pearson_chi2 / 297
    assert found.value["overdispersion"] == pytest.approx(dispersion)
    assert not found.passed["overdispersion"]
    assert f"{np.exp(-result.mu).mean():.0%} expected" in found.message["zeros"]
    cook = result.get_influence().cooks_distance[0].max()
    assert found.value["influential rows"] == pytest.approx(cook / dispersion, rel=1e-5)


def test_a_well_specified_poisson_model_passes():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=500), "t": rng.uniform(1, 5, 500)})
    data["y"] = rng.poisson(data.t * np.exp(0.3 * data.x))
    found = checks("y ~ x", data, "poisson", exposure="t")
    assert found.passed.all()
    free = smf.poisson("y ~ x + np.log(t)", data).fit(disp=0).params["np.log(t)"]
    assert found.value["exposure"] == pytest.approx(free)


def test_counts_that_ignore_their_exposure_fail():
    assert not checks("count ~ x", study(), "poisson", exposure="years").passed["exposure"]


@pytest.mark.parametrize("spread", [1, 3])
@pytest.mark.slow
def test_proportional_odds_fail_when_groups_differ_in_spread(spread):
    rng = np.random.default_rng(1)
    t = rng.integers(2, size=800)
    y = np.digitize(t + rng.logistic(size=800) * spread**t, [-1, 0.5, 2])
    found = checks("y ~ t", pd.DataFrame({"y": y, "t": t}), "ordinal")
    assert found.passed["proportional odds"] == (spread == 1)
    assert found.passed["linear direction"]


def test_brants_statistic_by_arithmetic():
    table = np.array([[30, 20, 10], [10, 30, 20]])
    data = pd.DataFrame([(t, y) for (t, y), n in np.ndenumerate(table) for _ in range(n)])
    # In each group the two cumulative logits have variances 1/(n p q) and covariance 1/(n p₁ q₂).
    p1, p2 = table[:, 1:].sum(axis=1) / 60, table[:, 2] / 60
    gaps = np.log(p1 / (1 - p1)) - np.log(p2 / (1 - p2))
    variance = (1 / (p1 * (1 - p1)) + 1 / (p2 * (1 - p2)) - 2 / (p1 * (1 - p2))).sum() / 60
    found = checks("y ~ t", data.set_axis(["t", "y"], axis=1), "ordinal")
    assert found.value["proportional odds"] == pytest.approx(np.diff(gaps)[0] ** 2 / variance)


def test_the_odds_ratio_is_set_beside_the_risk_ratio():
    message = checks("y ~ t", data_a(), "logistic").message["odds and probabilities"]
    assert "odds ratio is 6.00" in message and "is 3.00" in message


def test_a_doubtful_linear_probability_model():
    data = pd.DataFrame({"x": [*range(39), 200], "y": [0] * 35 + [1] * 5})
    found = checks("y ~ x", data, "linear")
    assert not found.passed[["outcome rate", "predictions in range", "leverage"]].any()
    assert "row 40" in found.message["influential rows"]


def test_deaths_with_person_years_are_not_checked_as_counts():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    time = rng.exponential(np.exp(-0.5 * x))
    data = pd.DataFrame({"x": x, "died": (time < 2).astype(int), "years": time.clip(max=2)})
    assert list(checks("died ~ x", data, "poisson", exposure="years").index) == ["influential rows"]


def test_single_trials_have_no_dispersion():
    found = checks("y ~ t", data_a().assign(n=1), "logistic", trials="n")
    assert "overdispersion" not in found.index


def test_small_counts_widen_the_dispersion_test():
    # A Poisson count's squared residual has the variance 2 + 1/μ, which is twice a χ²'s at μ = ½.
    data = pd.DataFrame({"y": [0] * 70 + [1] * 15 + [2] * 10 + [3] * 5})
    pearson = ((data.y - 0.5) ** 2 / 0.5).sum()
    found = checks_of(gr.fit("y ~ 1", data, "poisson", ci="delta"))[0]
    assert found.p_value == pytest.approx(chi2.sf(pearson / 2, 99 / 2))


@pytest.mark.parametrize(
    ("formula", "family", "options", "material"),
    [
        ("spread ~ x", "poisson", {}, ["overdispersion"]),
        ("spread ~ x", "poisson", {"cluster": "site"}, []),
        ("count ~ x", "quasi-poisson", {"exposure": "years"}, ["exposure"]),
        ("event ~ x", "logistic", {}, []),
    ],
)
def test_only_failures_that_change_the_reading_are_material(formula, family, options, material):
    found = checks_of(gr.fit(formula, study(), family, ci="delta", **options))
    assert not all(check.passed for check in found)
    assert [check.name for check in found if is_material(check)] == material


def test_a_wrong_curve_that_carries_the_average_away_is_reported():
    generator = np.random.default_rng(0)
    x = generator.poisson(0.7, 3_000)
    data = pd.DataFrame({"x": x, "y": generator.negative_binomial(1, 1 / (1.02 + (x > 0)))})
    wrong, right = (
        gr.fit(f"y ~ {term}", data, "negative-binomial", ci="delta") for term in ("x", "I(x > 0)")
    )
    assert f"the observed mean was {data.y.mean():.2f}" in str(gr.describe(wrong, "x"))
    assert "mean" not in set(gr.diagnostics(right).check)
