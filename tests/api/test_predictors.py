"""Crude estimates, outcomes and subgroups, against models that are fitted one by one."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from statsmodels.stats.multitest import multipletests

import glmreport as gr
from glmreport.errors import SpecificationError
from tests.samples import data_a, study

DATA = study().assign(w=lambda d: d["years"], old=lambda d: d["age"] > 40)
NUMBERS = ["estimate", "conf_low", "conf_high", "p_value"]


def fit(formula, family="logistic", data=DATA, **options):
    return gr.fit(formula, data, family, **{"ci": "delta"} | options)


def ratio(result, term):
    return [*np.exp([result.params[term], *result.conf_int().loc[term]]), result.pvalues[term]]


def drawn(figure):
    return figure.layers[-1].geom.data["text"].tolist()


def test_crude_models_have_the_adjusted_models_rows():
    data = DATA.assign(x=DATA["x"].mask(DATA.index < 40))
    found = gr.crude_adjusted(fit("event ~ C(g, Sum) + x", data=data)).set_index(["model", "to"])
    for name, formula in (("crude", "event ~ g"), ("adjusted", "event ~ g + x")):
        expected = ratio(smf.logit(formula, data[40:]).fit(disp=0), "g[T.c]")
        assert found.loc[(name, "c"), NUMBERS].to_numpy().ravel() == approx(expected)
    events = data["event"][40:][data["g"] == "c"]
    assert found.loc[("adjusted", "c"), ["n", "events"]].to_numpy().ravel().tolist() == [
        len(events),
        events.sum(),
    ]


def test_the_table_of_a_two_by_two():
    table = repr(gr.crude_adjusted_table(fit("y ~ t", data=data_a())))
    assert "2/10 (20.0)" in table and "6/10 (60.0)" in table
    assert table.count("6.00 [0.81, 44.35]  .079") == 2


def imputed():
    rng = np.random.default_rng(2)
    return gr.imputed(
        [DATA.assign(x=DATA["x"] + rng.normal(size=300) * (DATA.index < 60)) for _ in range(4)]
    )


@pytest.mark.parametrize(
    ("left", "family", "options"),
    [
        ("event ~ x", "logistic", {"data": gr.survey(DATA, weights="w", psu="site")}),
        ("event ~ x", "logistic", {"data": imputed()}),
        ("event ~ x", "probit", {"cluster": "site"}),
        ("count ~ x", "poisson", {"exposure": "years", "ci": "bootstrap", "draws": 200}),
        ("score ~ (1 | site) + x", "linear", {}),
        ("grade ~ x", "ordinal", {}),
        ("choice ~ x", "multinomial", {}),
        ("zeros ~ x", "hurdle-poisson", {}),
    ],
)
def test_a_crude_model_is_fitted_like_its_own(left, family, options):
    model = fit(f"{left} + t + g", family, **options)
    found = gr.crude_adjusted(model, ["x"]).query("model == 'crude'")
    expected = gr.coefficients(fit(left, family, **options)).query("term.str.endswith('x')")
    own = found["estimate"] if found["measure"].iloc[0] == "b" else np.log(found["estimate"])
    assert own.tolist() == approx(expected["estimate"].tolist(), rel=1e-5)
    assert found["p_value"].tolist() == approx(expected["p_value"].tolist(), rel=1e-3)
    assert "allow for t and g" in repr(gr.crude_adjusted_table(model, ["x"]))
    assert "Adjusted for t and g" in str(gr.describe_crude_adjusted(model, "x"))
    assert "x" in drawn(gr.forest_plot(model))


def test_dummies_made_by_hand_stay_together():
    data = DATA.join(pd.get_dummies(DATA["g"], dtype=int))
    found = gr.crude_adjusted(fit("event ~ b + c + x", data=data), ["c"])
    assert found[NUMBERS].iloc[0].tolist() == approx(
        ratio(smf.logit("event ~ g", DATA).fit(disp=0), "g[T.c]")
    )


def test_a_curve_is_compared_between_its_quartiles():
    model = fit("score ~ age + I(age**2) + t", "linear")
    row = gr.crude_adjusted(model, ["age"]).iloc[1]
    assert row["estimate"] == approx(
        gr.contrasts(model, "age", [row["from"], row["to"]])["estimate"][0]
    )
    assert "two points on a curve" in repr(gr.crude_adjusted_table(model))


def test_a_predictor_in_an_interaction_is_refused():
    with pytest.raises(SpecificationError, match=r"'t' interacts with 'g'.*variables=\['x'\]"):
        gr.crude_adjusted_table(fit("event ~ t * g + x"))


def test_outcomes_are_adjusted_across_and_share_their_units():
    data = DATA.assign(pay=DATA["age"] * 1_000, spent=DATA["score"] * 1_000)
    models = [
        fit(f"{y} ~ t + g + pay", family, data)
        for y, family in (
            ("event", "logistic"),
            ("spread", "negative-binomial"),
            ("spent", "linear"),
        )
    ]
    found = gr.outcomes(*models)
    for name in ("t", "g"):
        p = [gr.term_tests(own).set_index("term")["p_value"][name] for own in models]
        rows = found[found["variable"] == name].drop_duplicates("outcome")
        assert rows["p_holm"].tolist() == approx(multipletests(p, method="holm")[1])
    assert found["per"].iloc[-1] == "10,000 units"
    assert found["estimate"].iloc[-1] == approx(
        gr.coefficients(models[2])["estimate"].iloc[-1] * 1e4
    )
    assert "Holm’s adjustment across the outcomes" in repr(gr.outcomes_table(*models))
    with pytest.raises(SpecificationError, match="another reference"):
        gr.outcomes(models[0], fit("score ~ t + g + pay", "linear", data, reference={"g": "b"}))


def test_outcomes_are_judged_by_their_adjusted_p_values():
    two = pd.concat([data_a()] * 2, ignore_index=True)
    models = [fit(f"{name} ~ t", data=two.assign(**{name: two["y"]})) for name in "abcd"]
    assert "were higher" in str(gr.describe_outcomes(*models, variable="t", adjust=None))
    assert "were higher" not in str(gr.describe_outcomes(*models, variable="t"))


def test_each_subgroup_has_a_model_with_its_own_interaction():
    model = fit("event ~ t * g + x")
    found = gr.subgroups(model, "t", by=["g", "old"])
    for place, formula in ((0, "t * g + x"), (3, "t * old + g + x"), (5, "t + g + x")):
        result = smf.logit(f"event ~ {formula}", DATA).fit(disp=0)
        assert found[NUMBERS].iloc[place].tolist() == approx(ratio(result, "t"))
        if place < 5:
            products = np.eye(len(result.params))[result.params.index.str.contains(":")]
            assert found["p_interaction"][place] == approx(
                result.wald_test(products, scalar=True).pvalue
            )
    texts, group = (
        drawn(gr.forest_plot(model, "t", ["g", "old"])),
        DATA.query("g == 'a' and t == 1"),
    )
    assert f"{group['event'].sum()}/{len(group)}" in texts
    assert "{:.2f} [{:.2f}, {:.2f}]".format(*found[NUMBERS].iloc[0]) in texts


def test_subgroups_are_stated_only_after_their_test():
    data = DATA.assign(y=DATA["score"] + 3 * DATA["t"] * DATA["old"])
    text = str(gr.describe_subgroups(fit("y ~ t + x", "linear", data), "t", ["old", "g"]))
    assert "varied with old" in text and "did not vary significantly with g" in text
    assert text.count("[") == 3


@pytest.mark.parametrize(
    ("model", "by", "message"),
    [
        (lambda: fit("event ~ t + x"), "x", "not a few categories"),
        (lambda: fit("event ~ t + x"), None, "Name the variables"),
        (lambda: fit("event ~ t + x", data=imputed()), "g", "would shrink"),
        (
            lambda: fit("event ~ t", data=DATA.assign(g=DATA["g"].mask(DATA["old"]))),
            "g",
            "is missing in",
        ),
        (lambda: fit("choice ~ t", "multinomial"), "g", "contrast_plot"),
    ],
)
def test_subgroups_that_would_mislead_are_refused(model, by, message):
    with pytest.raises(gr.GlmReportError, match=message):
        gr.forest_plot(model(), "t", by)


def test_a_subgroup_counts_both_arms():
    found = gr.subgroups(fit("event ~ t + x"), "t", by="old")
    groups = DATA.groupby("old").event
    assert found.n.tolist() == [*groups.size(), len(DATA)]
    assert found.events.tolist() == [*groups.sum(), DATA.event.sum()]
