"""Codes that are not amounts: missing answers, yes and no, and names of categories."""

import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf

import glmreport as gr
from glmreport.cli import main

ROWS = 300


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.fixture
def spss(tmp_path):
    def read(frame, measure=None, **levels):
        path = tmp_path / "a.sav"
        pyreadstat.write_sav(frame, path, variable_value_labels=levels, variable_measure=measure)
        return gr.read_data(path)

    return read


def with_codes(rng, values, *codes):
    x = np.concatenate([codes, rng.choice(values, ROWS - len(codes))])
    return pd.DataFrame({"x": x, "y": rng.normal(size=ROWS)})


@pytest.mark.parametrize(
    "text",
    [
        "Refused",
        "Don’t know",
        "DK/Refused",
        "-9. Refused",
        "Not applicable",
        "N/A",
        "Prefer not to say",
        "No answer",
        "Don't know (volunteered)",
        "Missing",
        "Missing data",
        "NIU",
        "Declined to state",
    ],
)
def test_labelled_code_is_no_amount(rng, spss, text):
    data = spss(with_codes(rng, range(18, 80), 99), x={99: text})
    with pytest.raises(gr.GlmReportError, match=r"in 1 row\..*missing=\{'x': \[99\]\}"):
        gr.fit("y ~ x", data, "linear")


def test_the_advice_gives_the_fit_without_those_rows(rng, spss):
    frame = with_codes(rng, range(18, 80), 999, 999, 998)
    data = spss(frame, x={998: "Don't know", 999: "Refused"})
    model = gr.fit("y ~ x", data, "linear", missing={"x": [998, 999]})
    assert model.excluded == 3
    slope = np.polyfit(frame.x[3:], frame.y[3:], 1)[0]
    assert gr.coefficients(model).estimate[1] == pytest.approx(slope)
    assert data["x"].notna().all()


@pytest.mark.parametrize(("formula", "family"), [("y ~ x", "linear"), ("x ~ y", "ordinal")])
def test_labelled_code_is_no_level(rng, spss, formula, family):
    data = spss(with_codes(rng, [1, 2, 3, 4]), x={1: "Low", 2: "Mid", 3: "High", 4: "Refused"})
    with pytest.raises(gr.GlmReportError, match=r"'x' is 4 \('Refused'\)"):
        gr.fit(formula, data, family)
    assert gr.fit(formula, data, family, missing={"x": [4]}).n == (data["x"] != 4).sum()
    assert gr.fit(formula, data, family, missing={"x": []}).n == ROWS


@pytest.mark.parametrize(
    "words",
    [
        {1: "Accepted", 2: "Refused"},
        {1: "Agree", 2: "Not sure", 3: "Disagree"},
        {1: "Eats breakfast", 2: "Some days", 3: "Skipped breakfast"},
        {1: "Sound", 2: "Decayed", 3: "Missing teeth"},
        {1: "Paid", 2: "Paid late", 3: "Refused to pay"},
        {1: "Not sure", 2: "Fairly sure", 3: "Very sure"},
    ],
)
def test_real_answers_pass(rng, spss, words):
    assert gr.fit("y ~ x", spss(with_codes(rng, list(words)), x=words), "linear").n == ROWS


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (range(18, 80), [-9]),
        (range(18, 80), [-99]),
        (range(-20, 20), [-99]),
        (range(1, 8), [-9, -8, -1]),
        (range(0, 90_000, 100), [-9, -9]),
        (range(7), [99, 99, 99]),
        (range(18, 80), [998, 999, 999]),
        (range(18, 80), [999, 999]),
        (range(18, 80), [999.9, 999.9]),
        (range(18, 80), [-1]),
        (range(1, 6), [-1, -1]),
        (range(2_500, 20_000, 5_000), [-9, -9]),
    ],
)
@pytest.mark.parametrize("route", ["fit", "wrap"])
def test_far_out_code_is_no_amount(rng, values, codes, route):
    data = with_codes(rng, values, *codes)
    with pytest.raises(gr.GlmReportError) as caught:
        gr.fit("y ~ x", data, "linear") if route == "fit" else gr.wrap(smf.ols("y ~ x", data).fit())
    assert str({"x": sorted(set(codes))}) in str(caught.value)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (range(-9, 10), []),
        (range(-6, 10), [-9]),
        (range(18, 95), [99, 99, 99]),
        (range(5), [999]),
        ([0, 99], []),
        ([9, 19, 29, 99], []),
        ([-9, 0, 3, 6], []),
        ([-1, 1], []),
        ([-1, 0.5, 2], []),
        (range(-1, 9), []),
    ],
)
def test_ordinary_values_pass(rng, values, codes):
    assert gr.fit("y ~ x", with_codes(rng, values, *codes), "linear").n == ROWS


def test_far_out_code_is_an_amount_only_if_its_label_says_so(rng, spss):
    frame = with_codes(rng, range(12, 30), 99, 99)
    with pytest.raises(gr.GlmReportError, match="'Never drank'"):
        gr.fit("y ~ x", spss(frame, x={99: "Never drank"}), "linear")
    assert gr.fit("y ~ x", spss(frame, x={99: "99 or more"}), "linear").n == ROWS


def test_text_for_no_answer_is_no_end_of_a_scale(rng):
    data = with_codes(rng, [0, 1, 2])
    data["end"] = pd.Categorical.from_codes(data.x.astype(int), ["No", "Yes", "Don't know"], True)
    data["middle"] = data["end"].cat.reorder_categories(["No", "Don't know", "Yes"])
    with pytest.raises(gr.GlmReportError, match="'end' is \"Don't know\" in"):
        gr.fit("end ~ y", data, "ordinal")
    assert gr.fit("end ~ y", data, "ordinal", missing={"end": "Don't know"}).n == (data.x < 2).sum()
    assert gr.fit("middle ~ y", data, "ordinal").n == ROWS


@pytest.fixture
def items(rng, spss):
    """Three ratings, of which x is "Don't know" in five rows and b is blank in ten."""
    frame = with_codes(rng, range(1, 6), *[8] * 5)
    frame[["a", "b"]] = rng.integers(1, 6, (ROWS, 2)).astype(float)
    frame.loc[20:29, "b"] = np.nan
    words = {1: "Never", 5: "Always", 8: "Don't know"}
    return spss(frame, x=words, a=words, b=words)


SCORES = {
    "centred": lambda d: d.x - d.x.mean(),
    "standardized": lambda d: (d.x - d.x.mean()) / d.x.std(),
    "reversed": lambda d: 6 - d.x,
    "summed": lambda d: 6 - d.x + d.a + d.b,
    "averaged": lambda d: d[["x", "a", "b"]].mean(axis=1),
}


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("name", ["score", "x"])
def test_code_is_traced_through_a_score(items, tmp_path, score, name):
    data = items.assign(**{name: SCORES[score]}).sort_values("y", ignore_index=True)
    advice = rf"'x', from which '{name}' was computed, is 8 .* 5 rows.*missing=\{{'x': \[8\]\}}"
    with pytest.raises(gr.GlmReportError, match=advice):
        gr.fit(f"y ~ {name}", data, "linear", missing={"x": [8]})
    with pytest.raises(gr.GlmReportError, match=advice):
        gr.wrap(smf.ols(f"{name} ~ y", data).fit())
    assert gr.fit(f"y ~ {name}", data, "linear", missing={name: []}).n == data[name].count()
    data = gr.read_data(tmp_path / "a.sav", missing={"x": [8]}).assign(**{name: SCORES[score]})
    assert gr.fit(f"y ~ {name}", data, "linear").n == data[name].count()


def test_renamed_column_takes_its_own_codes(items):
    assert gr.fit("y ~ z", items.rename(columns={"x": "z"}), "linear", missing={"z": 8}).n == 295


def test_score_without_the_code_passes(items):
    for score in (6 - items.x.replace(8, 3), 6 - items.x.mask(items.x == 8), items.x == 8, items.a):
        assert gr.fit("y ~ score", items.assign(score=score * 1), "linear").n == score.count()


def test_missing_names_a_column(rng):
    with pytest.raises(gr.GlmReportError, match="missing codes named 'z'"):
        gr.fit("y ~ x", with_codes(rng, range(5)), "linear", missing={"z": [9]})


ANSWERS = pd.Series([1] * 2 + [2] * 8)


@pytest.mark.parametrize(
    "words",
    [
        ("Yes", "No"),
        ("YES", "no"),
        ("1. Yes, once", "2. No, never"),
        ("Ja", "Nein"),
        ("Checked", "Unchecked"),
        ("1. Mentioned", "2. Not mentioned"),
        ("Drinker", "Non-drinker"),
        ("Correct", "Incorrect"),
    ],
)
def test_yes_is_the_event(spss, words):
    named = dict(zip((1, 2), words, strict=True))
    frame = pd.DataFrame({"y": ANSWERS})
    models = [
        gr.fit("y ~ 1", spss(frame, y=named), "logistic"),
        gr.fit("y ~ 1", spss(frame, y=named), "linear"),
        gr.fit("y ~ 1", frame, "logistic", levels={"y": named}),
        gr.fit("y ~ 1", frame.assign(y=pd.Categorical(ANSWERS.map(named), words)), "logistic"),
    ]
    assert [gr.predictions(model).estimate[0] for model in models] == pytest.approx([0.2] * 4)
    chosen = gr.fit("y ~ 1", spss(frame, y=named), "logistic", event=2)
    assert gr.predictions(chosen).estimate[0] == pytest.approx(0.8)


def test_a_negation_coded_1_is_the_event(spss):
    data = spss(pd.DataFrame({"y": ANSWERS - 1}), y={0: "Insured", 1: "Uninsured"})
    assert gr.predictions(gr.fit("y ~ 1", data, "logistic")).estimate[0] == pytest.approx(0.8)


def test_yes_is_the_event_of_a_copy(spss):
    data = spss(pd.DataFrame({"y": [*ANSWERS, 8]}), y={1: "Yes", 2: "No", 8: "Refused"})
    data["copy"] = data["y"].astype(float).replace(8, np.nan)
    assert gr.predictions(gr.fit("copy ~ 1", data, "logistic")).estimate[0] == pytest.approx(0.2)


def test_other_words_leave_the_higher_code_the_event(spss):
    data = spss(pd.DataFrame({"y": ANSWERS}), y={1: "Young", 2: "Old"})
    assert gr.predictions(gr.fit("y ~ 1", data, "logistic")).estimate[0] == pytest.approx(0.8)


@pytest.mark.parametrize("family", ["ordinal", "linear", "poisson", "gamma"])
def test_nominal_codes_are_not_ranked(rng, spss, family):
    regions = {1: "North", 2: "South", 3: "East"}
    data = spss(with_codes(rng, [1, 2, 3]), {"x": "nominal"}, x=regions)
    with pytest.raises(gr.GlmReportError, match=r"'North'.*multinomial"):
        gr.fit("x ~ y", data, family)
    assert gr.fit("x ~ y", data, "multinomial").n == ROWS
    data["x"] = data["x"].cat.as_ordered()
    assert gr.fit("x ~ y", data, family).names.levels["x"] == regions


@pytest.mark.parametrize("family", ["ordinal", "linear"])
def test_assumed_order_is_named(rng, spss, family):
    data = spss(with_codes(rng, [1, 2, 3]), x={1: "North", 2: "South", 3: "East"})
    with pytest.warns(gr.GlmReportWarning, match="North < South < East.*multinomial"):
        gr.fit("x ~ y", data, family)


@pytest.mark.filterwarnings("error")
def test_order_that_is_evident_or_unused_is_not_named(rng, spss):
    frame, school = with_codes(rng, [1, 2, 3]), {1: "Primary", 2: "Secondary", 3: "College"}
    for data, family in [
        (spss(frame, x={1: "Disagree", 2: "Neutral", 3: "Agree"}), "linear"),
        (spss(frame, {"x": "ordinal"}, x=school), "ordinal"),
        (spss(frame, x=school).astype(float), "ordinal"),
        (spss(frame, x=school), "multinomial"),
    ]:
        assert gr.fit("x ~ y", data, family).n == ROWS


def test_separation_names_the_answer(spss):
    frame = pd.DataFrame({"t": [0] * 4 + [1] * 4, "y": [2, 2, 2, 2, 1, 1, 2, 2]})
    with pytest.raises(
        gr.GlmReportError, match=r"t = 0(.0)?, there are no events .*always 2, 'No'"
    ):
        gr.fit("y ~ t", spss(frame, y={1: "Yes", 2: "No"}), "logistic")


def test_wrap_can_be_told_that_values_are_real(rng):
    result = smf.ols("y ~ x", with_codes(rng, range(18, 80), -99)).fit()
    assert gr.wrap(result, missing={"x": []}).n == ROWS
    with pytest.raises(gr.GlmReportError, match="never changes which rows"):
        gr.wrap(result, missing={"x": [-99]})


def test_described_column_outside_the_model_is_checked_too(rng):
    data = with_codes(rng, [20, 30, 40], -99)
    with pytest.raises(gr.GlmReportError, match="'x' is -99"):
        gr.descriptives_table(gr.fit("y ~ 1", data, "linear"), variables=["x"])
    model = gr.fit("y ~ 1", data, "linear", missing={"x": [-99]})
    assert f"{data.x[1:].mean():.2f} (" in repr(gr.descriptives_table(model, variables=["x"]))


@pytest.mark.parametrize(("flag", "rows"), [("x=-99", ROWS - 1), ("x=", ROWS)])
def test_command_spells_both_ways_out(rng, tmp_path, capsys, flag, rows):
    with_codes(rng, range(18, 80), -99).to_csv(tmp_path / "a.csv", index=False)
    paper = tmp_path / "paper"
    new = ["new", str(paper), "--data", str(tmp_path / "a.csv"), "--formula", "y ~ x"]
    assert main([*new, "--family", "linear"]) == 1
    assert re.search(f"--missing {flag}[.] ?", capsys.readouterr().err)
    assert main([*new, "--family", "linear", "--missing", flag]) == 0
    assert gr.rerun(paper / "manuscript.qmd").model.n == rows


def test_a_second_code_beside_a_clear_one_is_named_with_it():
    years = [*range(1, 46), 88, 88, 99, 99]
    data = pd.DataFrame({"years": years, "y": np.cos(np.arange(len(years)))})
    with pytest.raises(gr.GlmReportError, match=r"missing=\{'years': \[88, 99\]\}"):
        gr.fit("y ~ years", data, "linear")
