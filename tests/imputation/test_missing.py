"""The table of missing data and the figure of imputed values."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import glmreport as gr
from glmreport.data.names import Names
from glmreport.errors import SpecificationError
from glmreport.estimands.missing import distributions_of
from tests.imputation.data import interaction

DATA = pd.DataFrame(
    {
        "age": [30, None, 50, -99, 41, 62],
        "mood": ["low", "low", None, None, "high", "high"],
        "arm": [1, 1, 1, 2, 2, None],
    }
)


def test_missing_values_and_declared_codes_are_counted():
    found = gr.missing_data(DATA, missing={"age": [-99]})
    assert found.to_dict("list") == {
        "variable": ["age", "mood", "arm"],
        "observed": [4, 4, 5],
        "missing": [2, 2, 1],
        "share": [2 / 6, 2 / 6, 1 / 6],
    }
    by_arm = gr.missing_data(DATA, "mood", "arm")
    assert by_arm[["group", "missing", "share"]].to_numpy().tolist() == [[1, 1, 1 / 3], [2, 1, 0.5]]


def test_the_table_by_group_says_where_its_total_comes_from():
    words = {"labels": {"mood": "mood at entry"}, "levels": {"arm": {1: "control", 2: "therapy"}}}
    text = " ".join(repr(gr.missing_table(DATA, by="arm", **words)).split())
    assert "Control (n = 3) Therapy (n = 2) Total (N = 6)" in text
    assert (
        "Mood at entry 1 (33.3) 1 (50.0) 2 (33.3) Any of these 2 (66.7) 1 (50.0) 3 (50.0)" in text
    )
    assert "The total includes one observation for which arm was missing." in text


def test_a_sample_or_a_model_is_counted_on_its_own_variables_and_rows():
    data = interaction()
    sample = gr.impute(gr.exclude(data, {"too low": "z < -1"}), "y ~ x * z", "linear", m=2)
    model = gr.fit("y ~ x", sample, "linear", ci="delta", labels={"x": "stress"})
    gaps = int(data.x[data.z >= -1].isna().sum())
    assert gr.missing_data(sample).set_index("variable").missing.to_dict() == {
        "x": gaps,
        "z": 0,
        "y": 0,
    }
    (row,) = (own for own in repr(gr.missing_table(model)).splitlines() if own.startswith("Stress"))
    assert f" {gaps} " in row and "Semiparametric ordinal regression" in row
    complete_cases = gr.fit("y ~ x", data, "linear")
    assert gr.missing_data(complete_cases).missing.tolist() == [data.x.isna().sum(), 0]
    assert gr.missing_data(smf.ols("y ~ x", data).fit()).equals(gr.missing_data(complete_cases))


def test_the_figure_tallies_observed_and_imputed_values_in_the_same_intervals():
    data = interaction().assign(
        g=lambda d: pd.Series(np.where(d.noise > 0, "a", "b")).mask(d.z > 1)
    )
    sample = gr.impute(data, "y ~ x + g", "linear", m=3)
    x, g = distributions_of(sample, Names(), None).rows
    edges = [-np.inf, *x.cuts, np.inf]
    second = sample.frames[1][data.x.isna()].x
    np.testing.assert_allclose(x.observed, np.histogram(data.x.dropna(), edges)[0] / data.x.count())
    np.testing.assert_allclose(x.imputed[1], np.histogram(second, edges)[0] / len(second))
    assert g.variable.levels == ("a", "b") and g.count == (data.z > 1).sum()
    assert g.observed[0] == data.g.value_counts(normalize=True)["a"]
    assert len(gr.imputation_plot(sample).draw().axes) == 2
    with pytest.raises(SpecificationError, match="no imputed variable named 'y'"):
        gr.imputation_plot(sample, "y")


def test_what_cannot_be_shown_is_refused():
    with pytest.raises(SpecificationError, match="Nothing was imputed"):
        gr.imputation_plot(DATA)
    with pytest.raises(SpecificationError, match="has frequency weights"):
        gr.missing_table(gr.fit("y ~ x", interaction().assign(n=2), "linear", freq_weights="n"))
    with pytest.raises(SpecificationError, match="Did you mean 'mood'"):
        gr.missing_table(DATA, ["mod"])
    with pytest.raises(SpecificationError, match="'z' has 300 values"):
        gr.missing_table(interaction(), by="z")
