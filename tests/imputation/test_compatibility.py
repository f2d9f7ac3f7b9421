"""`fit` refuses a model that the imputations were not made for, and takes any that they were."""

import numpy as np
import pytest

import glmreport as gr
from glmreport.errors import SpecificationError
from tests.imputation.data import interaction


@pytest.fixture(scope="module")
def data():
    data, generator = interaction(), np.random.default_rng(3)
    return data.assign(
        g=generator.choice(["a", "b", "c"], len(data)),
        year=generator.integers(1990, 2020, len(data)),
        later=data.y + 2 * generator.normal(size=len(data)),
        other=generator.normal(size=len(data)),
        z_sq=data.z**2,
        site=data.index // 10,
        visits=generator.poisson(3 * generator.gamma(2, 0.5, len(data))),
        time=generator.uniform(1, 2, len(data)),
    )


@pytest.fixture(scope="module")
def sample(data):
    return gr.impute(data, "y ~ x * z + I(x**2) + g + year", "linear", ["later"], m=2)


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ x",
        "y ~ z * x",
        "y ~ center(x) * scale(z)",
        "y ~ poly(x, 2) + C(g)",
        "y ~ x + I(g == 'a')",
        "y ~ x * z + later",
        "later ~ x * z",
        "x ~ z + g",
        "y ~ z * other",  # of which nothing was imputed
    ],
)
def test_a_model_within_the_imputations_is_fitted(sample, formula):
    assert gr.fit(formula, sample, "linear", ci="delta").n == 300


@pytest.mark.parametrize(
    ("formula", "options", "lacked"),
    [
        ("y ~ x + other", {}, "the variable 'other'"),
        ("other ~ x", {}, "the variable 'other'"),
        ("y ~ x * g", {}, "the term x:g"),
        ("y ~ x + I(x**3)", {}, r"the term I\(x ?\*\* ?3\)"),
        ("y ~ bs(x, df=5)", {}, "the term bs"),
        ("y ~ x + year + I(year**2)", {}, r"the term I\(year"),
        ("y ~ x * later", {}, "the term x:later"),
        ("z ~ x * y", {}, "the term x:y"),
        ("I(y > 0) ~ x", {"family": "logistic"}, r"the outcome I\(y > 0\)"),
        ("y ~ x", {"cluster": "site"}, "the groups of 'site'"),
        ("y ~ x + (1 | site)", {}, "the groups of 'site'"),
        ("y ~ x", {"offset": "z"}, "the offset 'z'"),
    ],
)
def test_what_the_imputations_lack_is_named_with_the_call_to_write(
    sample, formula, options, lacked
):
    with pytest.raises(SpecificationError, match=f"lacks {lacked}") as caught:
        gr.fit(formula, sample, **{"family": "linear"} | options)
    assert f"impute(data, {formula!r}" in str(caught.value)


def test_a_family_needs_imputations_with_its_zero_part(data):
    poisson = gr.impute(data, "visits ~ x", "poisson", exposure="time", m=2)
    assert gr.fit("visits ~ x", poisson, "negative-binomial", exposure="time", ci="delta").n == 300
    with pytest.raises(
        SpecificationError, match=r"distribution.*'hurdle-poisson', exposure='time'"
    ):
        gr.fit("visits ~ x", poisson, "hurdle-poisson", exposure="time")
    wider = gr.impute(data, "visits ~ x + z | x", "hurdle-negative-binomial", m=2)
    assert gr.fit("visits ~ x + z", wider, "poisson", ci="delta").n == 300
    with pytest.raises(SpecificationError, match="lacks the term z"):
        gr.fit("visits ~ x + z", wider, "hurdle-poisson")


def test_a_random_slope_needs_one_in_the_imputations(data):
    sample = gr.impute(data, "y ~ x + z", "linear", cluster="site", m=2)
    assert gr.fit("y ~ x + (1 | site)", sample, "linear", ci="delta").n == 300
    with pytest.raises(SpecificationError, match="a slope of x that varies with 'site'"):
        gr.fit("y ~ x + (x | site)", sample, "linear")
