"""Choices become the code that a person would have written for them."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import glmreport as gr
from glmreport.app.choices import Choices, Exclusion, Group, Model, Sample, Variable
from glmreport.app.columns import columns_of
from glmreport.app.edits import State
from glmreport.app.plan import plan
from glmreport.app.study import Study
from tests.app.previews import previewed, rerun

ODD = [
    "__import__('os').mkdir('ran')",
    "`{python} open('ran', 'w')`",
    "<img src=x onerror=alert(1)>",
    "a ~ b | c + (1 | d)",
    "{{< meta title >}}",
    "x') or (y > 0 or '",
    '@y # "\\',
    "two\nlines```",
    "class",
    "µg²",
    "1",
]


@pytest.fixture(scope="module")
def data():
    rng, n = np.random.default_rng(3), 120
    x, z = rng.normal(size=(2, n)).round(2)
    frame = pd.DataFrame({"x": x, "z": z, "t": rng.integers(1, 9, n), "id": np.arange(n) % 12})
    frame["g"] = pd.Series(rng.choice(["a", "b", "c"], n)).mask(frame.index < 6)
    frame["rating"] = rng.choice(["low", "mid", "high"], n)
    frame = frame.assign(y=(x + rng.normal(size=n)).round(2), k=rng.poisson(np.exp(x / 2)))
    frame.attrs = {"labels": {}, "levels": {}}
    return frame


def planned(data, *models, **choices):
    return plan(Study(Choices(file="d.csv", models=models, **choices), columns_of(data)))


def sample_of(data, whole):
    variables = {"gr": gr, "pd": pd, "data": data}
    for _, step in whole.steps[1:-1]:
        variables[step.target] = step.call.run(variables.get)
    return variables["data"]


@pytest.mark.parametrize(
    ("chosen", "formula"),
    [
        ({"shapes": {"x": "quadratic", "t": "log"}}, "y ~ x + I(x**2) + np.log(t) + g"),
        ({"shapes": {"x": "log", "g": "spline"}}, "y ~ x + t + g"),  # which neither can take
        ({"interactions": [("x", "g", None)]}, "y ~ x * g + t"),
        ({"interactions": [("x", "z", None), ("x", "x", None)]}, "y ~ x + t + g"),
        (
            {"shapes": {"x": "spline"}, "interactions": [("g", "t", "x")]},
            "y ~ g * t * cr(x, df=4)",
        ),
        (
            {"groups": [Group(variable="id", slope="x"), Group(variable="k", nested=True)]},
            "y ~ x + t + g + (1 + x | id) + (1 | id:k)",
        ),
        ({"groups": [Group(variable="id")], "clustered": True}, "y ~ x + t + g"),
        ({"outcome": "x"}, "x ~ t + g"),
    ],
)
def test_formulas(data, chosen, formula):
    model = Model(**{"outcome": "y", "predictors": ("x", "t", "g"), **chosen})
    call = planned(data, model).steps[-1][1].call
    assert call.arguments[0] == formula
    assert call.keywords.get("cluster") == ("id" if model.clustered else None)


@pytest.mark.parametrize(
    ("rule", "selected"),
    [
        (("t", "below", 3), lambda d: d.t < 3),
        (("t", "at least", 7), lambda d: d.t >= 7),
        (("x", "at most", -0.5), lambda d: d.x <= -0.5),
        (("g", "is", "a"), lambda d: d.g == "a"),
        (("g", "is not", "a"), lambda d: d.g.isin(["b", "c"])),  # a missing value stays
        (("g", "missing", None), lambda d: d.index < 6),
    ],
)
def test_exclusions(data, rule, selected):
    own = Exclusion(**dict(zip(("variable", "comparison", "value"), rule, strict=True)))
    whole = planned(data, Model(outcome="y", predictors=["x"]), sample=Sample(exclusions=[own]))
    assert sample_of(data, whole).frame.y.tolist() == data.y[~selected(data)].tolist()


def test_an_exclusion_keeps_its_meaning_when_its_variable_becomes_categories(data):
    sample = Sample(exclusions=[Exclusion(variable="t", comparison="below", value=3)])
    variables = {"t": Variable(kind="categories")}
    whole = planned(data, Model(outcome="y", predictors=["t"]), sample=sample, variables=variables)
    assert sample_of(data, whole).frame.y.tolist() == data.y[data.t >= 3].tolist()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("odd", [*ODD, "Don't know", "a & b", "x == None"])
def test_an_odd_name_or_value_selects_only_its_own_rows(data, odd):
    frame = data.assign(**{odd: np.where(data.index < 7, odd, "other")})
    sample = Sample(exclusions=[Exclusion(variable=odd, value=odd)])
    whole = planned(frame, Model(outcome="y", predictors=["x"]), sample=sample)
    assert sample_of(frame, whole).frame.y.tolist() == data.y[7:].tolist()


@pytest.mark.slow
def test_odd_names_stay_text_in_the_preview_and_the_project(data, tmp_path):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({name: rng.normal(size=len(data)) for name in ODD})
    frame.to_parquet(tmp_path / "d.parquet")
    model = Model(outcome=ODD[0], predictors=ODD[1:], shapes={ODD[3]: "quadratic"})
    progress = previewed(tmp_path, Choices(file="d.parquet", models=[model]), pages=True)
    shown = "".join(block for _, page in progress.pages.values() for block in page.blocks)
    assert "&lt;img src=x" in shown and "<img src=x" not in shown
    fitted = rerun(tmp_path, progress).model
    assert [fitted.label(name) for name in (fitted.outcome, *fitted.predictors)] == ODD
    columns = np.column_stack([np.ones(len(frame)), frame[ODD[1:]], frame[ODD[3]] ** 2])
    expected = np.linalg.lstsq(columns, frame[ODD[0]], rcond=None)[0]
    np.testing.assert_allclose(sorted(gr.coefficients(fitted).estimate), sorted(expected))
    assert not (tmp_path / "ran").exists()


def test_types_orders_words_and_references_reach_the_model(data, tmp_path):
    data.assign(id=data.id % 3).to_csv(tmp_path / "d.csv", index=False)
    variables = {
        "rating": Variable(order=("low", "mid", "high")),
        "id": Variable(kind="categories", reference=2, label="site", words={"2": "the capital"}),
        "t": Variable(missing=(8,)),
    }
    models = [Model(outcome="rating", family="ordinal", predictors=("id", "t"))]
    progress = previewed(tmp_path, Choices(file="d.csv", variables=variables, models=models))
    model = rerun(tmp_path, progress).model
    assert model.response.categories == ("low", "mid", "high")
    assert model.n == (data.t != 8).sum()
    assert "The capital (reference)" in repr(gr.coef_table(gr.wrap(model, ci="delta")))


@pytest.mark.slow
def test_models_of_one_outcome_share_imputations_and_are_compared(data, tmp_path):
    data.to_csv(tmp_path / "d.csv", index=False)
    small = Model(outcome="y", predictors=("x", "g"))
    large = Model(outcome="y", predictors=("x", "g", "z"), interactions=[("x", "z", None)])
    sample = Sample(impute=True, auxiliary=("t",), weighting="survey", weights="t", psu="id")
    progress = previewed(tmp_path, Choices(file="d.csv", models=[small, large], sample=sample))
    paper = rerun(tmp_path, progress)
    assert progress.manuscript.count("gr.impute(") == 1 and "compare_table" in progress.manuscript
    assert paper.model_1.n == paper.model_2.n == len(data)
    assert paper.model_1.analysis.survey


def test_models_of_different_rows_make_a_draft_with_no_comparison(data, tmp_path):
    data.to_csv(tmp_path / "d.csv", index=False)
    models = [Model(outcome="y", predictors=own) for own in (["x"], ["x", "g"])]
    progress = previewed(tmp_path, Choices(file="d.csv", models=models))
    assert "model_2" in progress.manuscript and "compare_table" not in progress.manuscript
    assert "different rows (120 and 114)" in progress.problems[-1].text


def test_each_outcomes_models_are_compared_apart(data, tmp_path):
    data.to_csv(tmp_path / "d.csv", index=False)
    chosen = [("y", ["x"]), ("k", ["x"]), ("y", ["x", "z"])]
    models = [Model(outcome=outcome, predictors=own) for outcome, own in chosen]
    text = previewed(tmp_path, Choices(file="d.csv", models=models)).manuscript
    assert 'gr.compare_table(model_1, model_3, names=["Model 1", "Model 3"])' in text
    assert text.count("compare_table") == 1 and "compares the models of y." in text


def test_a_missing_code_may_be_a_label_and_one_that_matches_nothing_is_named(data, tmp_path):
    frame = pd.DataFrame({"years": [*range(40), 88, 88]})
    labels = {"years": {88: "Don't know"}}
    pyreadstat.write_sav(frame, tmp_path / "d.sav", variable_value_labels=labels)
    variables = {"years": Variable(missing=("don't know", "88-99", 0))}
    column = previewed(tmp_path, Choices(file="d.sav", variables=variables)).columns["years"]
    assert (column.coded, column.numbers.high, column.absent) == (3, 39, ("88-99",))


def test_a_labelled_code_for_no_answer_is_refused_and_its_button_settles_it(data, tmp_path):
    frame = data[["y"]].assign(q=np.resize([1, 2, 3, 9], len(data)))
    labels = {"q": {1: "Poor", 2: "Fair", 3: "Good", 9: "Refused"}}
    pyreadstat.write_sav(frame, tmp_path / "d.sav", variable_value_labels=labels)
    choices = Choices(file="d.sav", models=[Model(outcome="y", predictors=["q"])])
    (problem,) = previewed(tmp_path, choices).problems
    assert problem.variables == ("q",) and "read_data" not in problem.text
    sizes = [
        rerun(
            tmp_path, previewed(tmp_path, State(choices=choices).edited(fix.edits).choices)
        ).model.n
        for fix in problem.fixes
    ]
    assert sizes == [90, 120]


@pytest.mark.parametrize(
    ("text", "buttons", "values"),
    [
        ("y;g\n1.234;1\n2.500;2\n", ["Use a decimal point", "Use a decimal comma"], [1234, 2500]),
        ("y,g\n1,2\n3,4\n5,6\nTotal,12\n", ["Leave out row 5"], [1, 3, 5]),
    ],
)
def test_an_ambiguous_file_is_settled_by_a_button(tmp_path, text, buttons, values):
    (tmp_path / "d.csv").write_text(text)
    (problem,) = previewed(tmp_path, choices := Choices(file="d.csv")).problems
    assert [fix.words for fix in problem.fixes] == buttons and "=" not in problem.text
    settled = State(choices=choices).edited(problem.fixes[-1].edits).choices
    assert previewed(tmp_path, settled).columns["y"].values == values


def test_codes_of_a_column_that_the_file_no_longer_has_are_passed_over(data, tmp_path):
    data.to_csv(tmp_path / "d.csv", index=False)
    variables = {"t": Variable(missing=(8,)), "of another sheet": Variable(missing=(9,))}
    models = [Model(outcome="y", predictors=["t"])]
    (lost,) = previewed(
        tmp_path, Choices(file="d.csv", variables=variables, models=models)
    ).problems
    assert f"leaves out {(data.t == 8).sum()} rows" in lost.text and not lost.stops


def test_a_prediction_for_rows_that_cannot_exist_has_a_button(data, tmp_path):
    smoker = data.index % 2
    data.assign(smoker=smoker, packs=(data.t - 1) * smoker).to_csv(tmp_path / "d.csv", index=False)
    choices = Choices(file="d.csv", models=[Model(outcome="y", predictors=["smoker", "packs"])])
    (problem,) = previewed(tmp_path, choices).problems
    assert problem.fixes[0].words == "Hold “packs” at 0" and "I(" not in problem.text
    settled = State(choices=choices).edited(problem.fixes[0].edits).choices
    assert 'at={"packs": 0}' in previewed(tmp_path, settled).manuscript
