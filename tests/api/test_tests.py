"""Tests of terms and models, for every kind of model and against arithmetic."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

import glmreport as gr
from tests.helpers import rows
from tests.samples import LABELS, MODELS, model, study

DATA = study()


def fit(formula, family="linear", data=DATA, **options):
    return gr.fit(formula, data, family, **{"ci": "delta", "labels": LABELS} | options)


def last(*models):
    return gr.compare(*models).iloc[-1]


@pytest.mark.parametrize("name", MODELS)
def test_every_family(name):
    large, small = model(name, "delta"), MODELS[name].fit("x + age + gender", DATA, ci="delta")
    terms, step = gr.term_tests(large).drop_duplicates("term").set_index("term"), last(small, large)
    assert step.df == terms.df["g"]
    if step.test == "Wald":
        assert step.p_value == pytest.approx(terms.p_value["g"])
    else:
        assert 0 < step.p_value < 1
    shares = step.filter(like="r2")
    assert len(shares) and all(0 < share < 1 for share in shares)
    assert gr.vif(large).vif.between(1 - 1e-9, 1.2).all()
    for table in (gr.term_tests_table(large), gr.vif_table(large), gr.compare_table(small, large)):
        assert "setting" in repr(table).lower() and "nan" not in repr(table).lower().split()


@pytest.mark.parametrize("ci", ["delta", "simulation", "bootstrap"])
def test_one_coefficient_has_its_own_p(ci):
    large, small = (
        fit(f, ci=ci, draws=400, cluster="site") for f in ("score ~ x + t", "score ~ x")
    )
    p = gr.coefficients(large).p_value.iloc[-1]
    assert gr.term_tests(large).p_value.iloc[-1] == pytest.approx(p)
    assert last(small, large)[["test", "p_value"]].tolist() == ["Wald", pytest.approx(p)]


def test_terms_have_the_formulas_names_and_ignore_its_coding():
    found = gr.term_tests(fit("event ~ x * g", "logistic"))
    assert list(found) == ["term", "statistic", "df", "p_value"]
    assert list(found.term) == ["x", "g", "x:g"]
    recoded = gr.term_tests(fit("event ~ I(x + 100) * C(g, Sum)", "logistic"))
    assert list(recoded.statistic) == pytest.approx(list(found.statistic))
    parts = gr.term_tests(fit("zeros ~ x + g | x", "hurdle-poisson")).part
    assert list(parts) == ["count", "count", "zero"]


def test_too_few_clusters_give_no_test():
    small, large = (fit(f"score ~ x{more}", cluster="g") for more in ("", " + C(tries)"))
    assert gr.term_tests(large).set_index("term").p_value.isna().to_dict() == {
        "x": False,
        "C(tries)": True,
    }
    assert "so few clusters" in repr(gr.term_tests_table(large))
    assert last(small, large).test == "no valid test"


@pytest.mark.parametrize(
    ("one", "other", "test", "df"),
    [
        ("I(g == 'b')", "g", "F change", 1),
        ("tries", "C(tries)", "F change", 6),
        ("I(x + t)", "0 + x + gender", "F change", 1),
        ("x + g", "x", "F change", 2),
        ("bs(age, df=4)", "bs(age, df=5)", "not nested", None),
        ("x", "age + g", "not nested", None),
        ("x + g", "0 + g + center(x)", "equivalent", None),
        ("x + (1 | tries)", "x + g + (1 | site)", "not nested", None),
        ("x + (1 | site)", "x + g + age", "not nested", None),
    ],
)
def test_nesting_is_read_from_the_columns(one, other, test, df):
    found = last(fit(f"score ~ {one}"), fit(f"score ~ {other}"))
    assert found.test == test
    assert found.df == df if df else np.isnan(found.p_value)


def test_a_name_does_not_make_models_nested():
    changed = fit("score ~ x + g", data=DATA.assign(x=DATA.x**3))
    assert last(fit("score ~ x"), changed).test == "not nested"


def test_an_offset_is_a_coefficient_of_1():
    fixed = fit("count ~ x", "poisson", exposure="years")
    assert last(fixed, fit("count ~ x + np.log(years)", "poisson")).df == 1
    assert last(fixed, fit("count ~ x + g", "poisson")).test == "not nested"


def test_other_families_have_no_test():
    logistic, probit = fit("event ~ x", "logistic"), fit("event ~ x + g", "probit")
    assert last(logistic, probit).test == "different families"
    assert "Nagelkerke" not in repr(gr.compare_table(logistic, probit))
    found = gr.compare(fit("grade ~ x", "ordinal"), fit("grade ~ x", "multinomial"))
    assert found.aic.notna().all() and found.p_value.isna().all()


def test_a_dispersion_at_zero_is_no_evidence():
    even = DATA.assign(y=np.arange(300) % 3 + 2)
    assert last(fit("y ~ x", "poisson", even), fit("y ~ x", "negative-binomial", even)).p_value == 1


@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
def test_a_clustered_comparison_is_the_terms_test(family):
    small, large = (fit(f"rating ~ {terms}", family, cluster="site") for terms in ("x", "x + g"))
    assert last(small, large).p_value == pytest.approx(gr.term_tests(large).p_value[1])


def test_wrapped_results():
    small, large = (smf.ols(f"score ~ {terms}", DATA).fit() for terms in ("x", "x + g"))
    found = last(small, large)
    assert (found.statistic, found.p_value, found.df) == pytest.approx(large.compare_f_test(small))
    robust = large.model.fit(cov_type="HC1")
    wald = robust.wald_test("g[T.b] = 0, g[T.c] = 0", use_f=False, scalar=True).statistic
    found = last(small, robust)
    assert found.statistic * (2 if "df_residual" in found else 1) == pytest.approx(wald)
    small, large = (smf.gee(f"score ~ {terms}", "site", DATA).fit() for terms in ("x", "x + g"))
    assert last(small, large).test == "Wald"


def test_trials_do_not_change_tjurs_r2():
    long = DATA.loc[DATA.index.repeat(DATA.tries)]
    long = long.assign(y=(long.groupby(level=0).cumcount() < long.hits).astype(int))
    grouped = last(fit("hits ~ x", "logistic", trials="tries"))
    assert grouped.r2_tjur == pytest.approx(last(fit("y ~ x", "logistic", long)).r2_tjur)


def test_different_rows_are_refused_and_the_fix_works():
    data = DATA.assign(age=DATA.age.mask(DATA.index < 5))
    with pytest.raises(gr.GlmReportError, match=r"different rows \(300 and 295\).*dropna.*'age'"):
        gr.compare(fit("score ~ x", data=data), fit("score ~ x + age", data=data))
    kept = data.dropna().reset_index(drop=True)
    assert last(fit("score ~ x", data=kept), fit("score ~ x + age", data=data)).df == 1


def test_as_many_rows_need_not_be_the_same_rows():
    data = DATA.sort_values("event", ignore_index=True)
    data.loc[0, "x"] = data.loc[1, "age"] = np.nan
    with pytest.raises(gr.GlmReportError, match="different rows"):
        gr.compare(fit("event ~ x", "logistic", data), fit("event ~ age", "logistic", data))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gr.compare(), "at least one"),
        (lambda: gr.compare(fit("score ~ x"), fit("amount ~ x")), "different outcomes"),
        (lambda: gr.compare(fit("np.log(amount) ~ x"), fit("amount ~ x")), "different scales"),
        (lambda: gr.compare(fit("count ~ x"), fit("count ~ x", "poisson")), "is a density"),
        (lambda: gr.compare(fit("score ~ 1", cluster="site"), fit("score ~ x")), "same cluster"),
        (lambda: gr.compare(fit("score ~ 1", data=DATA[::-1]), fit("score ~ x")), "same order"),
        (lambda: gr.compare_table(fit("score ~ x"), names=["a", "b"]), "a name for each"),
        (lambda: gr.term_tests(fit("score ~ 1")), "no predictors"),
        (lambda: gr.vif(fit("score ~ 0 + g + x")), "need an intercept"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(gr.GlmReportError, match=message):
        call()


def test_a_hierarchical_regression_names_its_steps():
    table = gr.compare_table(fit("score ~ x"), fit("score ~ x * g"), fit("score ~ t"))
    stubs = [row[0] for row in rows(table)]
    assert stubs == ["Model", "1. Stress", "2. + setting, stress × setting", "3. t"]
    assert "row 3 is not tested against the one before, because the two are not" in repr(table)
