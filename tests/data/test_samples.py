"""Making samples, and what is refused."""

import numpy as np
import pandas as pd
import pytest

import glmreport as gr
from tests.designs import completions, incomplete, surveyed

PEOPLE = pd.DataFrame(
    {
        "age": [15, 30, np.nan, 17, 41, 52],
        "the check": [0, 1, 1, 1, 0, 1],
        "arm": pd.Categorical([1, 2, 3, 1, 2, 3]),
        "site": list("aabbcc"),
    },
    index=list("uvwxyz"),
)


def test_exclusions_are_counted_in_order_and_leave_the_frame_alone():
    before, least = PEOPLE.copy(), 18  # noqa: F841
    sample = gr.exclude(PEOPLE, {"young": "age < @least", "failed": "`the check` == 0"})
    sample = gr.exclude(sample, {"third arm": "arm > 2 and site in ['c']"})
    assert [own.count for own in sample.exclusions] == [2, 1, 1]
    assert sample.frame.index.tolist() == ["v", "w"] and PEOPLE.equals(before)


def test_a_sample_outlives_changes_to_its_frame():
    data = surveyed().iloc[:, :27].copy()
    sample = gr.exclude(data, {"young": "age < 30"})
    wanted = gr.fit("score ~ x", data[data.age >= 30], "linear").fitted.params
    data.loc[:, "x"] = 0.0
    assert np.array_equal(gr.fit("score ~ x", sample, "linear").fitted.params, wanted)


def test_polars_frames_serve():
    polars = pytest.importorskip("polars")
    frames = [polars.from_pandas(own[["x", "score", "age", "w"]]) for own in completions()]
    sample = gr.exclude(gr.survey(gr.imputed(frames), "w"), {"young": "age < 30"})
    assert gr.fit("score ~ x", sample, "linear").n == (surveyed().age >= 30).sum()


@pytest.mark.parametrize(
    ("reasons", "message"),
    [
        ({"r": "agee < 18"}, "named 'agee'. Did you mean 'age'"),
        ({"r": "`the chek` == 0"}, "no column for the query"),
        ({"r": "1 < 2"}, "names no column"),
        ({"r": "age + 1"}, "true or false for each row"),
        ({"r": "age = 18"}, "true or false for each row"),
        ({"r": "site < 3"}, "cannot be computed"),
        ({"r": "arm > 0"}, "leaves none of the 6 rows"),
        ("age < 18", "mapping from each reason"),
    ],
)
def test_bad_queries(reasons, message):
    with pytest.raises(gr.GlmReportError, match=message):
        gr.exclude(PEOPLE, reasons)


def test_a_value_that_no_row_has_is_pointed_out():
    with pytest.warns(gr.GlmReportWarning, match="No row has the value 'placebo'"):
        gr.exclude(PEOPLE, {"r": "arm == 'placebo'"})


def test_exclusions_after_imputation_select_the_same_rows_in_all():
    sample = gr.imputed(completions(), original=incomplete())
    assert gr.exclude(sample, {"no score": "score.isna()"}).n == incomplete().score.count()
    with pytest.raises(gr.GlmReportError, match="because 'x' was imputed"):
        gr.exclude(sample, {"low": "x < 0"})


def first(name, value):
    return {name: lambda data: data[name].mask(data.index == 0, value)}


REPLICATED = {"weights": "w", "replicates": "fay"}


@pytest.mark.parametrize(
    ("changes", "design", "message"),
    [
        (first("w", -1), {"weights": "w"}, "'w' is negative in 1 row, such as row 1"),
        (first("w", np.nan), {"weights": "w"}, "'w' is missing in 1 row"),
        (first("w", np.inf), {"weights": "w"}, "'w' is infinite"),
        ({"w": 0}, {"weights": "w"}, "'w' are all 0"),
        ({}, {"weights": "g"}, "'g' holds text"),
        ({}, {"weights": "W"}, "Did you mean 'w'"),
        ({}, {"weights": [1, 2]}, "name of a column"),
        ({}, {}, "needs the column"),
        (first("psu", np.nan), {"psu": "psu"}, "'psu' is missing"),
        ({}, {"strata": "site", "psu": "psu"}, "No stratum has two PSUs in 'psu'"),
        ({}, {"strata": "region", "fpc": "age"}, "'age' has several values in stratum 0"),
        ({}, {"strata": "region", "fpc": "size"}, "'size' is 12 in stratum 0, from which 50"),
        ({"all": 1}, {"fpc": "all"}, "'all' says that every PSU"),
        ({}, REPLICATED, "need their method"),
        ({}, REPLICATED | {"method": "fey"}, "Did you mean 'fay'"),
        ({}, REPLICATED | {"method": "BRR"}, "Use method='Fay'"),
        ({}, REPLICATED | {"method": "JKn"}, "Give scale"),
        ({}, REPLICATED | {"method": "Fay", "rho": 1}, "rho is for"),
        ({}, REPLICATED | {"method": "Fay", "scale": [1, 2]}, "each of 16"),
        ({}, REPLICATED | {"method": "Fay", "psu": "psu"}, "stand in for strata"),
        ({}, REPLICATED | {"replicates": "repwt"}, "two or more columns"),
        ({}, {"weights": "w", "method": "BRR"}, "name those too"),
        ({"fay_0": lambda d: d.fay_0 * d.years}, REPLICATED | {"method": "Fay"}, "Give it as rho"),
        ({"fay_9": 1}, REPLICATED | {"method": "Fay"}, "'fay_9' adds up to"),
        (first("fay_3", -2), REPLICATED | {"method": "Fay"}, "'fay_3' is negative"),
    ],
)
def test_bad_designs(changes, design, message):
    with pytest.raises(gr.GlmReportError, match=message):
        gr.survey(surveyed().assign(**changes), **design)


def test_rows_without_a_design_can_be_excluded_first():
    data = surveyed().assign(**first("w", np.nan))
    sample = gr.survey(gr.exclude(data, {"no weight": "w.isna()"}), "w")
    one, other = (gr.fit("score ~ x", own, "linear") for own in (sample, gr.survey(data[1:], "w")))
    assert gr.coefficients(one).equals(gr.coefficients(other))


def test_every_form_of_completed_data_gives_the_same_sample():
    frames = completions()
    stack = pd.concat([incomplete(), *frames], keys=range(7), names=[".imp"]).reset_index(".imp")
    groups = [own for number, own in stack.reset_index(drop=True).groupby(".imp") if number]
    for sample in (
        gr.imputed(frames),
        gr.imputed([incomplete(), *frames]),
        gr.imputed(stack, by=".imp"),
        gr.imputed(groups, original=incomplete()),
    ):
        for one, other in zip(sample.frames, frames, strict=True):
            pd.testing.assert_frame_equal(one.reset_index(drop=True), other, check_dtype=False)
    assert np.array_equal(sample.frame.isna(), incomplete().isna())


def test_types_and_their_levels_names_survive():
    kinds = {"t": bool, "rating": int, "g": "category"}
    frames = [own.astype(kinds) for own in completions()]
    one, other = (
        gr.coefficients(gr.fit("score ~ t + C(rating) + g", own, "linear", ci="delta")).term
        for own in (gr.imputed(frames), frames[0])
    )
    assert one.equals(other)


@pytest.mark.parametrize(
    ("change", "original", "message"),
    [
        (lambda d: d[1:], False, "300 rows in data set 1 and 299 in data set 3"),
        (lambda d: d.drop(columns="age"), False, "and data set 3 has 'age'"),
        (lambda d: d[::-1], False, "not in the order"),
        (lambda d: d[::-1].reset_index(drop=True), False, "'x' in row"),
        (lambda d: d.assign(**first("age", 33)), False, "observed value of 'age' in row 1"),
        (lambda d: d.assign(**first("event", 2)), True, "observed value of 'event' in row 1"),
        (lambda d: d.assign(**first("age", np.nan)), False, "'age' is missing in row 1 of data"),
        (lambda d: d.assign(g="d"), False, "'g' is imputed, or differs"),
    ],
)
def test_bad_data_sets(change, original, message):
    frames = [*completions()[:2], change(completions()[2])]
    with pytest.raises(gr.GlmReportError, match=message):
        gr.imputed(frames, original=incomplete() if original else None)


@pytest.mark.parametrize(
    ("frames", "message"),
    [([PEOPLE], "at least two"), ([PEOPLE, PEOPLE], "all the same"), (PEOPLE, "list of completed")],
)
def test_bad_lists(frames, message):
    with pytest.raises(gr.GlmReportError, match=message):
        gr.imputed(frames)


@pytest.mark.parametrize(
    ("query", "advice"), [("age == None", r"age\.isna"), ("yr.rnd == 1", "backticks: `yr.rnd`")]
)
def test_a_query_in_another_languages_habit_is_corrected(query, advice):
    data = pd.DataFrame({"age": [20, None, 40], "yr.rnd": [0, 1, 0]})
    with pytest.raises(gr.GlmReportError, match=advice):
        gr.exclude(data, {"a reason": query})
