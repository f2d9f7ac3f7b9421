"""Multilevel models through the public functions. Expected values come from arithmetic."""

import pickle
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit

import glmreport as gr
from glmreport.design.response import Response

DATA = pd.read_csv(Path(__file__).parents[1] / "reference" / "multilevel.csv")
CROSSED, NESTED = "(1 | school) + (1 | item)", "(1 | school/room)"
MODELS = {
    "linear": f"score ~ x + g + (0 + x | school) + {NESTED} + (1 | item)",
    "probit": f"event ~ x + g + {CROSSED}",
    "cloglog": f"event ~ x + g + {CROSSED}",
    "beta-binomial": f"hits ~ x + g + {CROSSED}",
    "negative-binomial": f"count ~ x + g + {NESTED}",
    "gamma": f"amount ~ x + g + {CROSSED}",
    "ordinal": f"rating ~ x + g + {CROSSED}",
    "zero-inflated-poisson": f"drinks ~ x + g + {CROSSED} | z + (1 | school)",
    "hurdle-negative-binomial": f"drinks ~ x + g + {CROSSED} | z + (1 | school)",
}
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(80)


@cache
def model_of(family, ci="delta"):
    trials = "tries" if family == "beta-binomial" else None
    return gr.fit(MODELS[family], DATA, family, trials=trials, ci=ci, draws=200)


def parameters(model):
    return gr.coefficients(model, auxiliary=True).drop_duplicates("term").set_index("term").estimate


def normal_mean(function, centre, sd):
    return np.average(function(centre + sd * NODES), axis=-1, weights=WEIGHTS)


@pytest.mark.parametrize("family", [name for name in MODELS if name != "linear"])
def test_predictions_average_over_every_factor(family):
    model = model_of(family)
    own = parameters(model)
    eta, sd = own.get("Intercept", 0) + own["x"], np.linalg.norm(own.filter(regex=r"^sd(?!.*zero)"))

    def truncated(eta):
        return np.exp(eta) / (1 - (1 + own["alpha"] * np.exp(eta)) ** (-1 / own["alpha"]))

    mean = {
        "probit": stats.norm.cdf,
        "cloglog": lambda eta: -np.expm1(-np.exp(eta)),
        "beta-binomial": expit,
        "ordinal": lambda eta: expit(own["1/2"] - eta),
        "hurdle-negative-binomial": truncated,
    }.get(family, np.exp)
    at, gates = {"x": 1, "g": "a"}, [1, 1]
    if model.family.parts > 1:
        zero, at["z"] = gr.coefficients(model).query("part == 'zero'").estimate.sum(), 1
        zero *= 1 if "hurdle" in family else -1
        gates = [normal_mean(expit, zero, own["sd(Intercept | school, zero part)"]), expit(zero)]
    want = {
        None: gates[0] * normal_mean(mean, eta, sd),
        "median": gates[1] * mean(eta),
        -1.0: gates[1] * mean(eta - sd),
    }
    for group, value in want.items():
        assert gr.predictions(model, at, group=group).estimate[0] == pytest.approx(value, rel=1e-6)


def test_the_chance_of_a_zero_averages_over_both_parts():
    model = model_of("zero-inflated-poisson")
    own, zero = parameters(model), gr.coefficients(model).query("part == 'zero'").estimate.iloc[0]
    sd = np.hypot(own["sd(Intercept | school)"], own["sd(Intercept | item)"])
    structural = normal_mean(expit, zero, own["sd(Intercept | school, zero part)"])
    chance = normal_mean(lambda eta: np.exp(-np.exp(eta)), own["Intercept"], sd)
    got = gr.predictions(model, {"x": 0, "g": "a", "z": 0}, outcome=0).estimate[0]
    assert got == pytest.approx(structural + (1 - structural) * chance, rel=1e-6)


@pytest.mark.parametrize("family", ["probit", "ordinal", "gamma", "negative-binomial"])
def test_each_level_has_its_share_of_the_variance(family):
    model = model_of(family)
    own = parameters(model)
    within = {
        "probit": lambda: 1,
        "ordinal": lambda: np.pi**2 / 3,
        "gamma": lambda: np.log1p(1 / own["shape"]),
        "negative-binomial": lambda: np.log1p(1 / DATA["count"].mean() + own["alpha"]),
    }[family]()
    variances = own.filter(like="sd(") ** 2
    assert_allclose(own.filter(like="icc("), variances / (variances.sum() + within))
    fixed = (own["x"] * DATA.x + DATA.g.map({"a": 0, "b": own["g[T.b]"], "c": own["g[T.c]"]})).var()
    want = np.array([fixed, fixed + variances.sum()]) / (fixed + variances.sum() + within)
    assert_allclose(gr.compare(model)[["r2_marginal", "r2_conditional"]].iloc[0], want)


def test_group_effects_are_the_best_linear_predictions():
    model = gr.fit(f"score ~ x + {CROSSED}", DATA, "linear")
    own = parameters(model)
    blocks = {name: pd.get_dummies(DATA[name]).to_numpy(float) for name in ("school", "item")}
    Z = np.hstack(list(blocks.values()))
    prior = np.concatenate(
        [[own[f"sd(Intercept | {n})"] ** -2] * z.shape[1] for n, z in blocks.items()]
    )
    covariance = np.linalg.inv(Z.T @ Z / own["residual sd"] ** 2 + np.diag(prior))
    residuals = DATA.score - own["Intercept"] - own["x"] * DATA.x
    got = gr.group_effects(model)
    assert got.group.tolist() == [*range(1, 31), *range(1, 15)]
    assert_allclose(got.estimate, covariance @ Z.T @ residuals / own["residual sd"] ** 2, atol=1e-9)
    assert_allclose(got.std_error, np.sqrt(np.diag(covariance)))


def test_a_coefficient_s_p_value_is_that_of_its_t():
    model = gr.fit(f"event ~ x + w + z + {CROSSED}", DATA, "logistic")
    got = gr.coefficients(model, tests=True)
    assert got.df.tolist() == [13, np.inf, 28, np.inf]
    assert_allclose(got.statistic, got.estimate / got.std_error)
    assert_allclose(got.p_value[1:], 2 * stats.t.sf(got.statistic.abs(), got.df)[1:], atol=4e-4)


@pytest.mark.parametrize("family", [name for name in MODELS if name != "linear"])
def test_simulated_outcomes_have_the_family_s_moments(family):
    model, count = model_of(family), 40_000
    own, etas = (
        model.family.in_one_group,
        [e[:1] for e in model.family.in_group(model.fitted.etas, 0)],
    )
    rows = Response("", np.zeros(count), np.full(count, 9.0) if own.needs_trials else None)
    drawn = own.draw(np.random.default_rng(0), rows, [etas[0].repeat(count), *etas[1:]])
    if family == "ordinal":
        assert_allclose(np.bincount(drawn) / count, np.ravel(own.means(etas)), atol=0.01)
        return
    assert drawn.mean() == pytest.approx(np.mean(rows.size * own.means(etas)[0]), rel=0.025)
    assert drawn.var() == pytest.approx(np.mean(own.variance(rows, etas)), rel=0.06)


@pytest.mark.slow
@pytest.mark.parametrize("family", MODELS)
def test_the_bootstrap_spreads_as_the_information_says(family):
    drawn, wald = (
        gr.coefficients(model_of(family, ci), auxiliary=True) for ci in ("bootstrap", "delta")
    )
    assert_allclose(drawn.estimate, wald.estimate)
    # An SD's distribution is folded at 0, which narrows it unless the SD is well above that.
    clear = wald.p_value.notna() | (wald.estimate > 2 * wald.std_error)
    assert_allclose(drawn.std_error[clear], wald.std_error[clear], rtol=0.4)
    assert ((drawn.conf_low < drawn.estimate) & (drawn.estimate < drawn.conf_high)).all()
    assert "parametric percentile bootstrap" in str(
        gr.describe_method(model_of(family, "bootstrap"))
    )


def test_within_and_between_are_the_columns_that_one_would_make():
    data = DATA.assign(
        x=DATA.x.mask(DATA.index % 9 == 0), score=DATA.score.mask(DATA.index % 7 == 0)
    )
    rows = data.dropna().assign(mean=lambda d: d.groupby(["school", "room"]).x.transform("mean"))
    by_hand = gr.fit("score ~ I(x - mean) + mean + (1 | school/room)", rows, "linear")
    formula = "score ~ within(x, room) + between(x,room) + (1 | school/room)"
    model = gr.fit(formula, data, "linear", labels={"x": "Stress", "room": "class"})
    assert_allclose(gr.coefficients(model).estimate, gr.coefficients(by_hand).estimate)
    assert list(data) == list(DATA)
    assert str(gr.describe(model, "within(x, room)")).startswith(
        "Within-class stress is the deviation"
    )
    assert "compares different classes" in str(gr.describe(model, "between(x, room)"))
    with pytest.raises(gr.GlmReportError, match="impute does not model"):
        gr.impute(data, formula, "linear")


def test_imputations_are_each_centred_and_then_pooled():
    noise = np.random.default_rng(0).normal(size=(3, len(DATA)))
    frames = [DATA.assign(x=DATA.x.mask(DATA.index % 5 == 0, own)) for own in noise]
    formula, rule = (
        f"score ~ within(x, school) + between(x, school) + {CROSSED}",
        {"far": "z > 1.8"},
    )
    model = gr.fit(formula, gr.exclude(gr.imputed(frames), rule), "linear")
    each = [gr.fit(formula, frame.query("z <= 1.8"), "linear") for frame in frames]
    estimates, errors = np.transpose(
        [gr.coefficients(m)[["estimate", "std_error"]] for m in each]
    ).swapaxes(1, 2)
    got = gr.coefficients(model, tests=True)
    assert_allclose(got.estimate, estimates.mean(axis=0))
    assert_allclose(
        got.std_error**2, np.mean(errors**2, axis=0) + 4 / 3 * estimates.var(axis=0, ddof=1)
    )
    assert got.df[2] < 30
    modes = np.mean([gr.group_effects(own).estimate for own in each], axis=0)
    assert_allclose(gr.group_effects(model).estimate, modes, atol=1e-7)
    assert "complete cases" in str(gr.supplement(model, folder=None))


def test_compare_knows_which_random_effects_are_nested():
    steps = ["(1 | school)", "(x || school)", "(x | school)", CROSSED]
    got = gr.compare(*(gr.fit(f"score ~ x + {own}", DATA, "linear") for own in steps))
    variance, correlation = stats.chi2.sf(2 * got.loglik.diff()[1:3], 1)
    assert_allclose(got.p_value[1:], [variance / 2, correlation, np.nan])


def test_a_gamma_model_is_compared_at_its_own_maximum():
    plain, mixed = (gr.fit(f"amount ~ {own}", DATA, "gamma") for own in ("1", "(1 | item)"))
    shape, _, scale = stats.gamma.fit(DATA.amount, floc=0)
    want = stats.gamma.logpdf(DATA.amount, shape, scale=scale).sum()
    assert gr.compare(plain, mixed).loglik[0] == pytest.approx(want)


def test_thresholds_alone_are_a_model():
    null = gr.fit(f"rating ~ {CROSSED}", DATA, "ordinal", draws=200)
    assert gr.compare(null, model_of("ordinal")).df[1] == 3
    assert "Thresholds" in str(gr.coef_table(null)) and "Item" in str(gr.random_effects_table(null))
    assert gr.predictions(null).estimate.sum() == pytest.approx(1)


def test_repeated_labels_that_are_written_as_crossed_are_queried():
    with pytest.warns(gr.GlmReportWarning) as heard:
        gr.fit("score ~ x + (1 | room) + (1 | school)", DATA, "linear")
    assert "write (1 | school/room)" in str(heard[0].message)
    with warnings.catch_warnings(action="error"):
        gr.fit(f"score ~ x + {CROSSED}", DATA, "linear")
        gr.fit(f"score ~ x + {NESTED}", DATA, "linear")


def test_two_names_for_the_same_groups_are_refused():
    with pytest.raises(gr.GlmReportError, match="same groups"):
        gr.fit("score ~ (1 | school) + (1 | copy)", DATA.assign(copy=-DATA.school), "linear")


def test_a_singular_fit_names_the_simpler_model():
    data = DATA.assign(score=DATA.score - DATA.groupby("item").score.transform("mean"))
    with pytest.warns(gr.GlmReportWarning, match=r"singular: \(1 \| item\) has no variance"):
        model = gr.fit(f"score ~ x + {CROSSED}", data, "linear")
    got = gr.coefficients(model, auxiliary=True).set_index("term")
    assert got.estimate["sd(Intercept | item)"] == 0
    assert got.conf_low.isna().tolist() == ["item" in name for name in got.index]
    assert "intercept across items was estimated at or near zero" in str(
        gr.diagnostics_table(model)
    )


def test_a_zero_part_with_nothing_to_explain_is_refused():
    data = DATA.assign(y=np.random.default_rng(3).binomial(4, expit(np.sin(DATA.school) * 2 - 1)))
    with pytest.raises(gr.GlmReportError, match="no excess zeros"):
        gr.fit("y ~ x + (1 | school) | 1", data, "zero-inflated-poisson")


def test_the_method_names_the_design_and_the_approximation():
    text = str(gr.describe_method(model_of("linear")))
    assert "schools were crossed with items" in text and "Satterthwaite" in text
    assert "from 30 schools" in str(gr.describe_sample(model_of("linear")))
    cells = gr.fit("score ~ x + (1 | school:room)", DATA, "linear")
    assert "from 90 school × room combinations" in str(gr.describe_method(cells))
    assert "Laplace approximation" in str(gr.describe_method(model_of("probit")))
    assert "Gauss–Hermite" in str(gr.describe_method(model_of("negative-binomial")))


@pytest.mark.slow
@pytest.mark.parametrize("family", MODELS)
def test_every_display_works(family):
    model = pickle.loads(pickle.dumps(model_of(family, "auto")))
    tables = [gr.coef_table, gr.random_effects_table, gr.term_tests_table, gr.diagnostics_table]
    shown = [own(model) for own in (*tables, gr.descriptives_table, gr.vif_table, gr.compare_table)]
    shown += [gr.results_section(model, "x", "g"), gr.describe(model, "g", covariates="observed")]
    shown += [gr.coef_table(model, model, standardized=True), gr.supplement(model, folder=None)]
    assert not [text for text in map(str, shown) if "nan" in text.lower().split()]
    for plot in (gr.group_effects_plot, gr.link_plot, gr.fit_plot):
        assert len(plot(model).data)
    assert np.isfinite(gr.slopes(model, "x", group="median").std_error).all()


def test_a_difference_of_geometric_means_has_the_skew_of_its_level():
    """With next to no noise within groups, the second mean is e times the first."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"id": np.repeat(range(6), 20), "t": np.tile([0, 1], 60)})
    data["y"] = np.exp(rng.normal(size=6)[data.id] + data.t + rng.normal(0, 0.001, 120))
    model = gr.fit("np.log(y) ~ t + (1 | id)", data, "linear")
    first, gap = gr.predictions(model, {"t": 0}).iloc[0], gr.contrasts(model, "t").iloc[0]
    assert gap.conf_high / gap.estimate == pytest.approx(gap.estimate / gap.conf_low, rel=0.01)
    assert gap.conf_low / (np.e - 1) == pytest.approx(first.conf_low, rel=0.01)
