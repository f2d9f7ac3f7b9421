"""Survey designs, against R's survey package and against arithmetic."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import glmreport as gr
from tests.designs import surveyed
from tests.helpers import sweep
from tests.samples import MODELS

R = json.loads((Path(__file__).parents[1] / "reference" / "samples.json").read_text())
SITES = {"weights": "w", "strata": "region", "psu": "site"}
DESIGNS = {
    "pairs": {"weights": "w", "strata": "stratum", "psu": "psu"},
    "weights": {"weights": "w"},
    "strata": {"weights": "w", "strata": "region"},
    "clusters": {"weights": "w", "psu": "site"},
    "size": SITES | {"fpc": "size"},
    "fraction": SITES | {"fpc": "fraction"},
    "unweighted": {"strata": "region", "psu": "site", "fpc": "size"},
    "lonely": SITES | {"strata": "lonely"},
    "acs": {"weights": "w", "replicates": "sdr_", "method": "ACS"},
} | {
    name: {"weights": "w", "replicates": f"{name}_", "method": method}
    for name, method in {
        "brr": "BRR",
        "fay": "Fay",
        "sdr": "successive differences",
        "boot": "bootstrap",
        **dict.fromkeys(["jk1", "jk2", "jkn"], "jackknife"),
    }.items()
}


def sample(design="pairs", data=None):
    return gr.survey(surveyed() if data is None else data, **DESIGNS[design])


def errors(data, formula="event ~ x + t", family="logistic", **options):
    return gr.coefficients(gr.fit(formula, data, family, **options)).std_error


@pytest.mark.parametrize(
    "case", R["surveys"], ids=lambda c: f"{c['design']}-{c['formula']}-{c['family']}-{c['exclude']}"
)
def test_fits_equal_those_of_r(case):
    own = sample(case["design"])
    own = gr.exclude(own, {"outside": case["exclude"]}) if case["exclude"] else own
    link = "log" if case["family"] == "gamma" else None
    model = gr.fit(case["formula"], own, case["family"], link=link, ci="delta")
    found = gr.coefficients(model, auxiliary=case["family"] == "ordinal", tests=True)
    # svyolr differentiates numerically.
    tolerance = 1e-4 if case["family"] == "ordinal" else 2e-6
    assert_allclose(found.estimate, case["estimate"], tolerance)
    assert_allclose(found.std_error, case["std_error"], tolerance)
    assert found.df[0] == case["df"]
    if "test" in case:
        assert_allclose(found.p_value, case["p_value"], 1e-4)
        test = gr.term_tests(model).iloc[-1][["statistic", "df_residual", "p_value"]]
        assert_allclose(test.astype(float), case["test"], 1e-5)


def test_quantities_and_descriptives_are_weighted():
    model, wanted = (
        gr.fit("event ~ x + t + g", sample(), "logistic", ci="delta"),
        R["survey_quantities"],
    )
    typical = gr.predictions(model, {"t": [0, 1]})[["estimate", "conf_low", "conf_high"]]
    assert_allclose(typical, wanted["typical"], 1e-6)
    effect = gr.contrasts(model, "t", covariates="observed")[["estimate", "std_error"]]
    assert_allclose(effect.iloc[0], wanted["effect"], 1e-6)
    fit = gr.compare(model)
    assert fit.r2_nagelkerke[0] == pytest.approx(wanted["nagelkerke"])
    assert "aic" not in fit and np.isnan(model.loglik)
    table = repr(gr.descriptives_table(model, variables=["age", "g"]))
    assert "{:.2f} ({:.2f})".format(*wanted["age"]) in table
    for count, share in zip(surveyed().g.value_counts().sort_index(), wanted["g"], strict=True):
        assert f"{count} ({100 * share:.1f})" in table


SINGLE_LEVEL = [name for name in MODELS if "multilevel" not in name and name != "clustered"]


@pytest.mark.parametrize("name", sweep(SINGLE_LEVEL, "linear", "hurdle-poisson", "ordinal"))
def test_whole_weights_give_the_estimates_of_repeated_rows(name):
    data = surveyed().iloc[:, :27].assign(w=lambda d: 1 + d.event + d.site % 3)
    weighted = MODELS[name].fit("x + g", sample("pairs", data))
    repeated = MODELS[name].fit("x + g", data, freq_weights="w", ci="delta")
    for covariates in ("typical", "observed"):
        one, other = (
            gr.predictions(m, by="g", covariates=covariates) for m in (weighted, repeated)
        )
        assert_allclose(one.estimate, other.estimate, 1e-6)
    shared = [n for n in gr.compare(weighted) if n.startswith("r2")]
    assert_allclose(gr.compare(weighted)[shared], gr.compare(repeated)[shared], 1e-6)
    one, other = (gr.diagnostics(m).set_index("check").value for m in (weighted, repeated))
    same = one.index.intersection(["zeros", "exposure", "outcome rate", "odds and probabilities"])
    assert_allclose(one[same], other[same], 1e-6)
    if "Calibration" not in gr.fit_plot(weighted).apa_title:
        one, other = (
            gr.fit_plot(m).data.iloc[:3][["observed", "expected"]] / m.n
            for m in (weighted, repeated)
        )
        assert_allclose(one, other, 1e-6)


@pytest.mark.parametrize("name", sweep(SINGLE_LEVEL, "negative-binomial", "multinomial"))
def test_the_default_is_near_to_the_refitted_jackknife(name):
    """For the families that R's survey package lacks, this checks one way against the other."""
    models = [MODELS[name].fit("x + t", sample(design)) for design in ("jk1", "clusters")]
    assert_allclose(*(gr.coefficients(own).std_error for own in models), 0.1)


def test_the_default_is_the_jackknife_of_a_linear_model_on_the_designs_df():
    one, other = (
        gr.coefficients(gr.fit("score ~ x + g", own, "linear"), tests=True)
        for own in (sample("jkn"), gr.survey(surveyed(), **SITES))
    )
    assert_allclose(one.std_error, other.std_error, 1e-8)
    assert 2 < other.df.min() <= other.df.max() <= 30 - 4


def test_a_mean_that_rests_on_few_heavy_rows_has_their_degrees_of_freedom():
    data = surveyed().assign(w=lambda d: np.where(d.index < 10, 1e6, 1), y=lambda d: d.index % 2)
    found = gr.coefficients(
        gr.fit("I(3 * y + 1) ~ 1", sample("weights", data), "linear"), tests=True
    )
    assert found.df[0] == pytest.approx(2 * 10 - 1, 1e-3)  # equal squares, where χ²s would vary


def test_joint_tests_are_adjusted_for_the_design():
    design = gr.survey(surveyed(), strata="stratum", psu="psu")
    model = gr.fit("score ~ x + g", design, "linear")
    own, root = model.fitted.params[2:], model.inference.root[2:]
    test = gr.term_tests(model).iloc[1]
    assert test.statistic == pytest.approx(own @ np.linalg.solve(root @ root.T, own) * 14 / 30)
    assert test.df_residual == 14
    steps = gr.compare(gr.fit("score ~ x", design, "linear"), model).iloc[1]
    assert (steps.test, steps.p_value) == ("Wald", pytest.approx(test.p_value))


def test_an_exclusion_defines_the_same_domain_before_or_after_the_design():
    reasons, data = {"first sites": "site < 3"}, surveyed()
    after, before = gr.exclude(sample(), reasons), sample("pairs", gr.exclude(data, reasons))
    assert_allclose(errors(after), errors(before))
    assert not np.allclose(errors(after), errors(sample("pairs", data[data.site >= 3])))
    assert_allclose(
        errors(after), errors(sample("pairs", data.assign(w=data.w * (data.site >= 3))))
    )


def test_the_scale_of_weights_and_the_form_of_replicates_do_not_matter():
    data, names = surveyed(), [name for name in surveyed() if name.startswith("fay_")]
    assert_allclose(errors(sample()), errors(sample("pairs", data.assign(w=data.w * 1e6))))
    factors = data.assign(**data[names].div(data.w, axis=0))
    assert_allclose(errors(sample("fay")), errors(sample("fay", factors)))
    assert_allclose(
        errors(sample("fay")), errors(gr.survey(data, "w", replicates=names, method="fay", rho=0.3))
    )
    doubled = gr.survey(data, "w", replicates="brr", method="brr", scale=4 / 16)
    assert_allclose(2 * errors(sample("brr")), errors(doubled))


def test_a_replicate_that_lacks_a_level_is_linearized_and_counted():
    data = surveyed().assign(few=lambda d: (d.site == 0) | (d.site == 2))
    model = gr.fit("score ~ x + few", sample("brr", data), "linear")
    assert np.isfinite(gr.coefficients(model).std_error).all()
    assert "(4 of which had no estimates" in str(gr.describe_method(model))


def test_simulation_and_pickles_keep_the_design():
    model = gr.fit("event ~ x + t", sample(), "logistic", ci="delta")
    wanted = gr.coefficients(model).std_error
    for other in (gr.wrap(model, ci="simulation"), pickle.loads(pickle.dumps(model))):
        assert_allclose(gr.coefficients(other).std_error, wanted)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("event ~ x + (1 | site)", {}, "Random effects would need a weight"),
        ("event ~ x", {"cluster": "site"}, "leave out cluster"),
        ("event ~ x", {"ci": "bootstrap"}, "leave out cluster"),
        ("event ~ x", {"freq_weights": "tries"}, "takes no freq_weights"),
        ("event ~ bs(x, df=8) + bs(age, df=8)", {"ci": "delta"}, "leaves none after 17"),
    ],
)
def test_what_a_survey_cannot_do_is_refused(formula, options, message):
    with pytest.raises(gr.GlmReportError, match=message):
        errors(sample(), formula, **options)


def test_other_refusals():
    model = gr.fit(
        "score ~ C(many)", sample("brr", surveyed().assign(many=np.arange(300) % 17)), "linear"
    )
    assert gr.term_tests(model).p_value.isna().all()
    assert "too few clusters for a joint test" in str(gr.describe(model, "many"))
    with pytest.raises(gr.GlmReportError, match="no degrees of freedom"):
        errors(gr.exclude(sample(), {"half": "psu == 0"}))
    with pytest.raises(gr.GlmReportError, match="different survey designs"):
        gr.compare(
            gr.fit("event ~ x", surveyed(), "logistic"),
            gr.fit("event ~ x + t", sample(), "logistic"),
        )
