"""Scales, reliabilities, correlations and the formatter, against reference/measures.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import glmreport as gr
from glmreport.errors import DataError, SpecificationError

REFERENCE = Path(__file__).parents[1] / "reference"
DATA = pd.read_csv(REFERENCE / "measures.csv")
R = json.loads((REFERENCE / "measures.json").read_text())
MOOD = gr.Scale("mood", list("abcef"), reverse="c", limits=(1, 5), label="low mood")
GAPS = gr.Scale("gaps", [*"abce", "gap"], reverse="c", limits=(1, 5))
SURVEY = gr.survey(DATA, weights="w", strata="stratum", psu="psu")
LIMITS = ["conf_low", "conf_high"]


def imputations():
    frames = [DATA.copy() for _ in R["fills"]]
    for frame, fill in zip(frames, R["fills"], strict=True):
        frame.loc[DATA["gap"].isna(), "gap"] = fill
    return frames


def test_alpha_and_omega_are_psychs():
    found = gr.reliability(DATA, MOOD).set_index("coefficient")
    assert found["estimate"].tolist() == approx([R["alpha"], R["omega"]], abs=1e-5)
    assert found.loc["alpha", LIMITS].tolist() == approx(R["feldt"])
    assert gr.reliability(DATA, GAPS)["estimate"][0] == approx(R["alpha_gaps"])
    z = DATA[list("abcef")].apply(lambda own: (own - own.mean()) / own.std())
    omega = gr.reliability(z, gr.Scale("z", list(z), reverse="c"))["estimate"][1]
    assert omega == approx(R["omega_standardized"], abs=1e-5)
    items = gr.reliability(DATA, MOOD, by_item=True)
    assert items["rest_correlation"].tolist() == approx(R["rest"])
    assert items["alpha_without"].tolist() == approx(R["without"])


def test_standard_errors_are_near_the_jackknifes():
    groups = DATA.assign(psu=np.arange(len(DATA)) % 40)
    each = [gr.reliability(groups[groups["psu"] != k], MOOD)["estimate"] for k in range(40)]
    found = gr.reliability(gr.survey(groups, psu="psu"), MOOD)["std_error"]
    assert found.tolist() == approx(np.std(each, axis=0) * 39**0.5, rel=0.04)


def test_scores():
    data = pd.DataFrame({"a": [1, 2, 5, None], "b": [5, None, 2, None], "c": [2, 3, 4, 1]}, [7] * 4)
    before, shared = data.copy(), {"reverse": ["b"], "limits": (1, 5)}
    scales = (
        gr.Scale("all", list("abc"), **shared),
        gr.Scale("sum", list("abc"), least=2, total=True, label="Sum", **shared),
    )
    found = gr.score(data, *scales)
    assert found["all"].tolist() == approx([4 / 3, np.nan, 13 / 3, np.nan], nan_ok=True)
    assert found["sum"].tolist() == approx([4, 7.5, 13, np.nan], nan_ok=True)
    assert found.attrs["labels"] == {"sum": "Sum"} and not data.attrs
    pd.testing.assert_frame_equal(data, before)


def test_a_sample_is_scored_in_each_imputation():
    frames = imputations()
    sample = gr.score(gr.exclude(gr.imputed(frames), {"low": "x < -1"}), GAPS)
    for found, frame in zip(sample.frames, frames, strict=True):
        expected = (frame[[*"abe", "gap"]].sum(axis=1) + 6 - frame["c"]) / 5
        assert found["gaps"].tolist() == approx(expected[DATA["x"] >= -1].tolist())
    each = [gr.reliability(frame, GAPS)["estimate"] for frame in frames]
    pooled = gr.reliability(gr.imputed(frames), GAPS)["estimate"]
    assert pooled.tolist() == approx(1 - np.exp(np.log1p(-np.array(each)).mean(axis=0)))


def test_an_item_that_runs_against_its_scale_is_pointed_out():
    forgotten = gr.Scale("mood", list("abcef"))
    for function in (gr.score, gr.reliability_table, gr.describe_scales):
        with pytest.warns(gr.GlmReportWarning, match=r"'c' runs against.*reverse=\['c'\]"):
            found = function(DATA, forgotten)
    assert "one item (“c”) ran against" in str(found)
    with pytest.warns(gr.GlmReportWarning, match=r"'c', 'e' run against"):
        gr.score(DATA.assign(e=6 - DATA["e"]), gr.Scale("half", list("abce")))
    twice = gr.Scale("twice", list("abef"), reverse="e", limits=(1, 5))
    with pytest.warns(gr.GlmReportWarning, match="'e' already reversed, leave out reverse="):
        gr.score(DATA, twice)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (DATA, {"reverse": "c"}, "limits="),
        (DATA.replace({"a": {5: 9}}), {"limits": (1, 5)}, "'a' is outside"),
        (DATA, {"limits": (0, 4)}, "correct limits=; the items hold 1 to 5"),
        (DATA, {"reverse": "c", "limits": (1, 7)}, r"beyond 5.*Give limits=\(1, 5\)"),
        (DATA, {"reverse": "c", "limits": (0, 5)}, r"beyond 1.*Give limits=\(1, 5\)"),
        (DATA.replace({"a": {5: -99}}), {}, "codes for a missing answer"),
        (DATA.assign(a=DATA["arm"]), {}, "categories with no order"),
        (DATA, {"reverse": "z"}, "no item"),
        (DATA, {"least": 4}, "from 1 to 3"),
    ],
)
def test_scores_that_would_be_wrong_are_refused(data, options, message):
    with pytest.raises(gr.GlmReportError, match=message):
        gr.score(data, gr.Scale("s", list("abc"), **options))


def test_correlations_are_cor_tests():
    for name, other, options in (
        ("pearson", "y", {}),
        ("pearson_gaps", "gap", {"level": 0.9}),
        ("spearman", "gap", {"method": "spearman"}),
    ):
        found = gr.correlations(DATA, ["x", other], **options).iloc[0]
        assert [found["estimate"], found["p_value"]] == approx([R[name]["r"], R[name]["p"]], 1e-6)
        assert not R[name]["limits"] or found[LIMITS].tolist() == approx(R[name]["limits"])


def test_surveys_and_imputations():
    pair = ["estimate", "std_error"]
    assert gr.correlations(SURVEY, ["x", "y"]).loc[0, pair].tolist() == approx(R["survey_r"])
    assert gr.reliability(SURVEY, ["a", "b"]).loc[0, pair].tolist() == approx(R["survey_alpha"])
    pooled = gr.correlations(gr.imputed(imputations()), ["x", "gap"])
    assert pooled.loc[0, ["estimate", *LIMITS]].tolist() == approx(R["pooled"])
    assert "weighted for the survey" in repr(gr.correlation_table(SURVEY, ["x", MOOD]))
    with pytest.raises(SpecificationError, match="method='pearson'"):
        gr.correlations(SURVEY, ["x", "y"], method="spearman")


def test_a_model_stands_for_its_rows():
    model = gr.fit("y ~ gap", DATA, "linear", ci="delta")
    assert gr.correlations(model, ["x", "y"])["n"][0] == 135


def test_the_table_and_the_sentences():
    data = DATA.assign(sex=np.where(DATA["w"] > 2, "women", "men"))
    variables = [MOOD, "x", "gap", "sex"]
    table = repr(gr.correlation_table(data, variables, adjust="holm"))
    for words in (f"({R['alpha']:.2f})".replace("0.", "."), "0 = men and 1 = women", "135 to 160"):
        assert words in table
    assert table.endswith("*p < .05. **p < .01.")
    text = str(gr.describe_correlations(data, variables, MOOD))
    assert text.startswith("Low mood correlated positively with x (r = ")
    assert "did not correlate significantly with sex (women vs. men" in text
    assert text.count("95% CI") == 1
    assert "The 10 correlations ranged" in str(gr.describe_correlations(data, [*variables, "y"]))
    text = str(gr.describe_scales(DATA, GAPS))
    assert "mean of five items (one reverse-scored) rated from 1 to 5" in text
    assert "at least four answers" in text
    with pytest.raises(DataError, match="'k' does not vary"):
        gr.correlations(DATA.assign(k=1), ["x", "k"])


@pytest.mark.parametrize(
    ("arguments", "options", "expected"),
    [
        ((-0.001,), {}, "−0.001"),
        ((np.int64(12_000),), {"symbol": "N"}, "N = 12,000"),
        ((0.0496, "p"), {}, "p = .0496"),
        ((0.2, "p"), {"symbol": ""}, ".200"),
        ((0.9996, "percent"), {}, "99.96%"),
        ((0.1234, "percent"), {"decimals": 1}, "12.3%"),
        ((3, "count"), {}, "three"),
        ((3, "count"), {"symbol": "n"}, "n = 3"),
        ((pd.Series([0.5]), "bounded"), {}, ".50"),
        ((pd.Series([1, None, 3], [0, 0, 0]), "mean"), {"decimals": 1}, "M = 2.0, SD = 1.4"),
    ],
)
def test_the_authors_own_numbers(arguments, options, expected):
    assert str(gr.format_number(*arguments, **options)) == expected


@pytest.mark.parametrize("arguments", [(np.nan,), ([1, 2],), (1.2, "p"), ("3",), (2.5, "count")])
def test_what_is_no_such_number_is_refused(arguments):
    with pytest.raises(DataError):
        gr.format_number(*arguments)
