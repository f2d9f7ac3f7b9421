"""Labels and declared missing values from SPSS and Stata."""

import datetime
import json
import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from glmreport.data.reading import read_data
from glmreport.errors import DataError, GlmReportWarning

REGIONS = {1: "North", 2: "South", 3: "East"}


def spss(folder, values, labels, measure="unknown", missing=None, **options):
    path = folder / "étude 1.sav"
    pyreadstat.write_sav(
        pd.DataFrame({"x": values, "other": 0.5}),
        path,
        column_labels={"x": "Home région "},
        variable_value_labels={"x": labels},
        variable_measure={"x": measure},
        missing_ranges={"x": missing} if missing else None,
    )
    return read_data(path, **options)


@pytest.mark.parametrize("measure", ["nominal", "ordinal", "scale", "unknown"])
def test_fully_labelled_codes_are_categories(tmp_path, measure):
    frame = spss(tmp_path, [3, 1, np.nan, 2], REGIONS, measure)
    expected = pd.Categorical([3, 1, None, 2], [1, 2, 3], ordered=measure != "nominal")
    pd.testing.assert_series_equal(frame["x"], pd.Series(expected, name="x"))
    assert frame.attrs["labels"] == {"x": "Home région"}
    assert json.dumps(frame.attrs["levels"]) == json.dumps({"x": REGIONS})


def test_unobserved_code_is_no_category(tmp_path):
    assert spss(tmp_path, [1, 3], REGIONS)["x"].cat.categories.tolist() == [1, 3]


@pytest.mark.parametrize(
    "labels", [{1: "Never", 4: "Always"}, {1: "Never", 2: "2", 3: "3", 4: "Always"}]
)
def test_scale_with_anchors_stays_numeric(tmp_path, labels):
    frame = spss(tmp_path, [1, 2, 3, 4], labels, "scale")
    assert frame["x"].dtype == float
    assert frame.attrs["levels"] == {"x": labels}


def test_declared_missing_values_and_their_labels_go(tmp_path):
    labels = REGIONS | {-1: "Skipped", 98: "Unsure", 99: "Refused"}
    frame = spss(tmp_path, [1, 2, 3, -1, 97, 99], labels, missing=[-1, {"lo": 90, "hi": 99}])
    assert frame["x"].isna().tolist() == [False] * 3 + [True] * 3
    assert frame["x"].cat.categories.tolist() == [1, 2, 3]
    assert frame.attrs["levels"] == {"x": REGIONS}


def test_undeclared_missing_code_can_be_named(tmp_path):
    path = tmp_path / "a.sav"
    labels = {"x": REGIONS | {9: "Refused"}}
    pyreadstat.write_sav(pd.DataFrame({"x": [1, 9]}), path, variable_value_labels=labels)
    frame = read_data(path, missing=[9])
    assert frame["x"].isna().tolist() == [False, True]
    assert frame.attrs["levels"] == {"x": REGIONS}


def test_text_variable(tmp_path):
    labels = {"m": "Male", "f": "Female", "x": "Refused"}
    frame = spss(tmp_path, ["m", " f", "", "x"], labels, missing=["x"])
    pd.testing.assert_series_equal(frame["x"], pd.Series(["m", "f", None, None], name="x"))
    assert frame.attrs["levels"] == {"x": {"m": "Male", "f": "Female"}}


def test_stata_extended_missing_values(tmp_path):
    path = tmp_path / "a.dta"
    pyreadstat.write_dta(
        pd.DataFrame({"x": [1, 2, "a", 3]}),
        path,
        column_labels={"x": "Region"},
        variable_value_labels={"x": REGIONS | {"a": "Refused"}},
        missing_user_values={"x": ["a"]},
    )
    frame = read_data(path)
    expected = pd.Series(pd.Categorical([1, 2, None, 3], ordered=True), name="x")
    pd.testing.assert_series_equal(frame["x"], expected)
    assert (frame.attrs["labels"], frame.attrs["levels"]) == ({"x": "Region"}, {"x": REGIONS})


def test_stata_integers_with_gaps_are_numeric(tmp_path):
    frame = pd.DataFrame(
        {"x": pd.array([1, None, 3], "Int32"), "none": pd.array([None] * 3, "Int32")}
    )
    frame.to_stata(tmp_path / "a.dta", write_index=False)
    pd.testing.assert_frame_equal(read_data(tmp_path / "a.dta"), frame.astype(float))


def test_an_impossible_date_spoils_no_other_column(tmp_path):
    day = (datetime.date(2024, 2, 1) - datetime.date(1582, 10, 14)).total_seconds()
    frame = pd.DataFrame({"bad": [day, 1e15], "good": [day, 0], "y": [1, 2]})
    formats = {"bad": "DATE11", "good": "ADATE10"}
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(frame, path, variable_format=formats, missing_ranges={"good": [0]})
    with pytest.warns(GlmReportWarning, match="'bad' has an impossible date"):
        found = read_data(path)
    assert found["good"].dropna().tolist() == [datetime.date(2024, 2, 1)]
    assert (found["bad"].tolist(), found["y"].tolist()) == ([day, 1e15], [1, 2])


@pytest.mark.parametrize("first", [None, "latin-1"])
def test_the_advice_on_encodings_works(tmp_path, first):
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(pd.DataFrame({"x": ["cafQs"]}), path)
    path.write_bytes(path.read_bytes().replace(b"cafQs", "cafés".encode("cp1252")))
    with pytest.raises(DataError) as refusal:
        read_data(path, encoding=first)
    advice = re.search("encoding='(.*?)'", str(refusal.value))[1]
    assert read_data(path, encoding=advice)["x"].tolist() == ["cafés"]
