"""Rows and notes that are true of each coding, alone and side by side."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

import glmreport as gr
from tests.helpers import rows
from tests.samples import study

DATA = study().rename(columns={"age": "z"})
DATA = DATA.assign(
    k=DATA.g.map({"a": "East", "b": "North", "c": "South"}), g=DATA.gender, high=DATA.z > 40
).drop(columns="gender")
EAST, NORTH, SOUTH = DATA.groupby("k").amount.mean()
MEAN = (EAST + NORTH + SOUTH) / 3


def fit(terms, data=DATA, family="linear", outcome="amount", **options):
    return gr.fit(f"{outcome} ~ {terms}", data, family, ci="delta", **options)


def wrap(terms):
    return gr.wrap(smf.ols(f"amount ~ {terms}", DATA).fit(), ci="delta")


def labels(table):
    return [label.strip() for label in table._tbl_data["stub"]]


@pytest.mark.parametrize("engine", [fit, wrap])
@pytest.mark.parametrize(
    ("terms", "label", "value", "words"),
    [
        ("C(k, Sum)", "North vs. mean of all levels", NORTH - MEAN, "sum coding"),
        ("C(k, Diff)", "South vs. North", SOUTH - NORTH, "adjacent"),
        (
            "C(k, Helmert)",
            "South vs. mean of earlier levels, divided by 3",
            (SOUTH - (EAST + NORTH) / 2) / 3,
            "Helmert",
        ),
        ("C(k, Poly)", "Linear trend", (SOUTH - EAST) / np.sqrt(2), "polynomial"),
        ("0 + k", "North", NORTH, "no common intercept"),
    ],
)
def test_a_row_is_the_comparison_that_it_names(engine, terms, label, value, words):
    table = gr.coef_table(engine(terms))
    assert table._tbl_data["estimate"][labels(table).index(label)] == pytest.approx(value)
    assert words in repr(table) and "reference" not in repr(table)


def test_codes_of_ones_own_are_read_or_listed():
    steps = gr.coef_table(wrap("C(k, [[0, 0], [1, 0], [1, 1]])"))
    assert labels(steps)[-2:] == ["North vs. East", "South vs. North"]
    assert "(1, 0, −3) and (2, −1, 1)" in repr(
        gr.coef_table(wrap("C(k, [[1, 2], [0, -1], [-3, 1]])"))
    )


def test_an_interaction_with_sum_coding_has_no_reference_level():
    note = repr(gr.coef_table(fit("x * C(k, Sum)")))
    assert "k averaged equally over its levels" in note and "reference" not in note


@pytest.mark.parametrize("engine", [fit, wrap])
@pytest.mark.parametrize("terms", ["k + k:x", "k / x"])
def test_a_slope_within_each_level(engine, terms):
    table, north = gr.coef_table(engine(terms)), DATA[DATA.k == "North"]
    slope = table._tbl_data["estimate"][labels(table).index("x for k = North")]
    assert slope == pytest.approx(np.polyfit(north.x, north.amount, 1)[0])
    assert "within each level of k" in repr(table) and "reference level" not in repr(table)


def test_a_slope_within_a_level_is_no_ratio_of_ratios():
    table = gr.coef_table(fit("k / x", family="poisson", outcome="count"))
    assert "ratio of ratios" not in repr(table) and len(rows(table)[-1]) == 6


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x * g", "g * x"),
        ("k + t", "C(k) + C(t)"),
        ("x + I(x**2)", "x + I(x ** 2.0)"),
        ("x + I(x * x)", "x + np.power(x, 2)"),
        ("x + z + x:z", "x + z + I(z*x)"),
        ("high + I(x>1)", "high + I(x > 1)"),
        ("I(x/z)", "I(x / z)"),
        ("np.log1p(z)", "np.log(1+z)"),
        ("k / x", "k + x:k"),
        ("bs(x, df=3)", "bs(x,3)"),
        ("C(k, Sum) * x", "x * C(k, Sum)"),
    ],
)
def test_a_term_has_one_row_however_it_is_spelt(one, other):
    table = gr.coef_table(fit(one), wrap(other))._tbl_data
    assert table["estimate_1"].tolist() == table["estimate_2"].tolist()


def test_different_splines_have_different_rows():
    table = gr.coef_table(fit("bs(x, df=3)"), fit("bs(x, df=4)"))
    assert sum("spline term" in label for label in labels(table)) == 7


@pytest.mark.parametrize("other", ["C(k, Treatment('North'))", "C(k, Sum)", "0 + k"])
def test_a_shared_row_means_the_same_under_any_coding(other):
    table = gr.coef_table(fit("k * x"), wrap(f"{other} * x"))._tbl_data
    both = table.dropna(subset=["estimate_1", "estimate_2"])
    assert len(both) and both["estimate_1"].tolist() == both["estimate_2"].tolist()
    assert "North vs. East" in table["stub"].tolist()


def headings(*models, **options):
    return rows(gr.coef_table(*models, **options))[0]


def test_models_are_headed_by_what_differs():
    counts = {"outcome": "count", "family": "poisson"}
    assert headings(fit("x"), fit("x + k"), fit("x * k")) == ["x only", "+ k", "+ x × k"]
    assert headings(fit("x + z"), fit("x + k")) == ["With z", "With k"]
    assert headings(fit("x"), fit("x", **counts)) == ["Amount", "Count"]
    negbin = fit("x", outcome="count", family="negative-binomial")
    assert headings(fit("x", **counts), negbin) == ["Poisson", "Negative binomial"]
    men, women = (fit("x", DATA[DATA.g == g]) for g in ("men", "women"))
    assert headings(men, women, fit("x")) == ["g: men", "g: women", "Pooled"]
    assert headings(fit("x"), fit("x", DATA[:200])) == ["N = 300", "N = 200"]
    assert headings(fit("x"), fit("x", cluster="site")) == ["Unclustered", "Clustered by site"]
    assert headings(fit("x"), fit("x")) == ["Model 1", "Model 2"]
    assert headings(fit("x"), fit("z"), names=["A", "B"]) == ["A", "B"]


def test_samples_of_one_size_can_differ():
    assert "different rows" in repr(gr.coef_table(fit("x", DATA[:150]), fit("x", DATA[150:])))
    assert "different rows" not in repr(gr.coef_table(fit("x"), fit("x + z", DATA[::-1])))


def test_a_term_without_a_ratio_is_not_left_blank():
    models = [fit(t, family="poisson", outcome="count") for t in ("x", "z", "C(k, Poly)")]
    table = gr.coef_table(*models)
    assert next(row for row in rows(table) if row[0] == "Linear trend")[1].endswith("]a")
    assert "A coefficient (b)" in repr(table)


def test_a_table_with_no_ratio_has_intervals_for_its_coefficients():
    table = rows(gr.coef_table(fit("0 + k", family="poisson", outcome="count")))
    assert table[0] == ["Predictor", "b", "SE", "95% CI", "p"] and len(table[-1]) == 5


def test_a_quoted_name_and_a_constant_are_told_apart():
    data, c = DATA.rename(columns={"x": "my x"}), 2.5  # noqa: F841
    table = gr.coef_table(gr.fit("amount ~ I(`my x`**2) + I(z * c)", data, "linear", ci="delta"))
    assert labels(table)[1:] == ["My x squared", "z × c"]
