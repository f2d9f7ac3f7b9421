"""A first table from data, against pandas and reference/measures.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import glmreport as gr
from glmreport.errors import SpecificationError

REFERENCE = Path(__file__).parents[1] / "reference"
DATA = pd.read_csv(REFERENCE / "measures.csv").assign(one=lambda d: d["arm"] == "one")
R = json.loads((REFERENCE / "measures.json").read_text())["groups"]
UNTIED = DATA.assign(untied=DATA["y"] + (DATA.index + 1) / 1e6)
SURVEY = gr.survey(UNTIED, weights="w", strata="stratum", psu="psu")


def p_value(data, name, by, **options):
    return gr.descriptives(data, by, variables=[name], tests=True, **options)["p_value"][0]


def test_the_numbers_are_pandas():
    found = gr.descriptives(DATA, "arm", variables=["gap", "kind"])
    columns = ["n", "mean", "sd", "q1", "median", "q3"]
    expected = DATA.groupby("arm")["gap"].describe().drop(columns=["min", "max"])
    assert found[columns][:3].to_numpy() == approx(expected.to_numpy())
    assert found["missing"][3] == 25
    shares = pd.crosstab(DATA["kind"], DATA["arm"], normalize="columns")
    assert found[4:].dropna(subset="group")["share"].tolist() == approx(shares.to_numpy().ravel())
    quartiles = gr.descriptives(DATA[:7], variables=["y"]).loc[0, ["q1", "median", "q3"]]
    assert quartiles.tolist() == approx(DATA["y"][:7].quantile([0.25, 0.5, 0.75]).tolist())


def test_a_model_and_its_rows_have_one_table():
    model, options = gr.fit("y ~ x + kind", DATA, "linear"), {"smd": True, "tests": True}
    from_data = gr.descriptives_table(DATA, "arm", variables=["y", "x", "kind"], **options)
    assert repr(gr.descriptives_table(model, "arm", **options)) == repr(from_data)


def test_tests_are_rs():
    assert p_value(DATA, "y", "arm") == approx(R["welch"])
    assert p_value(DATA, "a", "arm", medians=True) == approx(R["kruskal"])
    assert p_value(DATA, "kind", "arm") == approx(R["pearson"])
    assert p_value(DATA[:30], "kind", "arm") == approx(R["fisher"], abs=0.011)  # 3 SE of its draws
    assert p_value(SURVEY, "y", "kind") == approx(R["wald"])
    assert p_value(SURVEY, "untied", "one", medians=True) == approx(R["ranks"])
    assert p_value(SURVEY, "kind", "arm") == approx(R["rao_scott"])


def test_standardized_differences():
    data = pd.DataFrame({"g": np.repeat([0, 1], 10), "x": [*range(10), *range(0, 20, 2)]})
    data = data.assign(b=[1] * 2 + [0] * 8 + [1] * 6 + [0] * 4, same=1, apart=data["g"] > 0)
    found = gr.descriptives(data, "g", smd=True).drop_duplicates("variable")["smd"]
    assert found.tolist() == approx([4.5 / np.sqrt(2.5 * 55 / 6), 0.4 / np.sqrt(0.2), 0, np.inf])
    # The distance does not depend on which level is left out.
    renamed = DATA.replace({"kind": {"low": "z"}})
    one, other = (
        gr.descriptives(d, "arm", variables="kind", smd=True)["smd"][0] for d in (DATA, renamed)
    )
    assert one == approx(other)


def test_a_survey_is_weighted():
    found = gr.descriptives(SURVEY, variables=["y"]).iloc[0]
    assert found["mean"] == approx(np.average(DATA["y"], weights=DATA["w"]))
    assert found["median"] == np.quantile(DATA["y"], 0.5, weights=DATA["w"], method="inverted_cdf")
    assert not {"w", "psu", "stratum"} & set(gr.descriptives(SURVEY)["variable"])


def test_repeated_measures_count_each_person_once():
    people = DATA[["psu", "x", "y", "one"]].assign(id=range(160))
    visits = people.loc[people.index.repeat(1 + people.index % 3)]
    visits = visits.assign(
        visit=visits.groupby("id").cumcount(), y=visits["y"] + np.arange(len(visits)) % 2
    )
    options = {"variables": ["x"], "tests": True, "smd": True}
    found = gr.descriptives(visits, "one", cluster="id", **options)
    pd.testing.assert_frame_equal(found, gr.descriptives(people, "one", **options))
    clustered = p_value(gr.survey(visits, psu="id"), "y", "one")
    assert p_value(visits, "y", "one", cluster="id") == approx(clustered)
    assert np.isnan(p_value(visits, "x", "visit", cluster="id"))


def test_the_table_and_the_paragraph():
    data = DATA.assign(sex=np.where(DATA["w"] > 2, 2, 1), empty=np.nan)
    options = {
        "variables": ["x", "gap", "sex", "one", "empty"],
        "medians": ["gap"],
        "labels": {"x": "age"},
        "levels": {"sex": {1: "men", 2: "women"}},
        "smd": True,
        "tests": True,
    }
    lines = repr(gr.descriptives_table(data, "kind", overall=False, **options)).splitlines()
    gaps = data["gap"].isna().groupby(data["kind"]).sum()
    assert lines[5].split() == ["Missing", *map(str, gaps)] and "Total" not in lines[2]
    assert "a Welch’s analysis of variance." in lines[-1]
    text = str(gr.describe_sample(data, "kind", **options))
    assert f"Women made up {(data['sex'] == 2).mean():.0%} of the sample" in text
    assert "missing for gap (n = 25) and empty (n = 160)" in text
    assert "age (p < .001)" in text


def test_dates_and_free_text_are_left_out_aloud():
    data = DATA[["x"]].assign(day=pd.Timestamp("2020-01-01"), name=[f"p{k}" for k in range(160)])
    with pytest.warns(gr.GlmReportWarning, match="'day', 'name'"):
        assert gr.descriptives(data)["variable"].tolist() == ["x"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (DATA, {"tests": True}, "compare groups"),
        (DATA, {"variables": ["x"], "medians": ["y"]}, "no variable in the table"),
        (SURVEY, {"cluster": "psu"}, "keep one row"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(SpecificationError, match=message):
        gr.descriptives_table(data, **options)
