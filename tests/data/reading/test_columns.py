"""Each column is read for what it holds, and summaries below the data are found."""

import warnings

import numpy as np
import pandas as pd
import pytest

from glmreport.errors import DataError, GlmReportWarning

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("separator", [",", "\t", ";", "|"])
@pytest.mark.parametrize("ticks", [["1,3", "2", "1,2"], ["1,4", "2,10", "3"]])
def test_ticked_boxes_stay_text(read, separator, ticks):
    frame = pd.DataFrame({"ratio": [1.25, 2.118, 3.005], "used": ticks})
    with pytest.warns(GlmReportWarning, match="'used' stayed text"):
        pd.testing.assert_frame_equal(read(frame.to_csv(sep=separator, index=False)), frame)


@pytest.mark.parametrize("separator", [",", "\t", ";"])
@pytest.mark.parametrize("cells", [["1.254", "2.118"], ["1,254", "2"], ["0,5", "2"], ["0.5", "2"]])
def test_no_column_changes_how_another_is_read(read, separator, cells):
    warnings.simplefilter("ignore", GlmReportWarning)
    readings = set()
    for other in (["1", "2"], ["1,3", "2"], ["0,25", "-1,5"], ["0.5", "1"], ["1.000,5", "2"]):
        text = pd.DataFrame({"x": cells, "other": other}).to_csv(sep=separator, index=False)
        try:
            readings.add(tuple(read(text)["x"]))
        except DataError as error:
            assert "decimal=" in str(error)
    assert len(readings) == 1


@pytest.mark.parametrize(
    "cells", [["1,5", "2", "2,5"], ["1,2", "3,4"], ["0,1", "1"], ["1,3", "2", "3,3"]]
)
def test_decimal_commas_are_expected_beside_semicolons(read, cells):
    frame = read("g;x\n" + "".join(f"a;{cell}\n" for cell in cells))
    assert frame["x"].tolist() == [float(cell.replace(",", ".")) for cell in cells]


def test_the_decimal_option_settles_lists(read):
    text = "g\tx\na\t1,3\nb\t2\n"
    assert read(text, decimal=",")["x"].tolist() == [1.3, 2]
    assert read(text, decimal=".")["x"].tolist() == ["1,3", "2"]


@pytest.mark.parametrize(
    "ids", [["01", "1", "02", "2"], ["02139", "10001"], ["0", "00"], ["7"] * 300 + ["007"]]
)
def test_leading_zeros_are_kept(read, ids):
    assert read("id,g\n" + "".join(f"{it},a\n" for it in ids))["id"].tolist() == ids


def test_a_zero_is_no_padding(read):
    assert read("a,b\n0,0.5\n10,01.5\n").to_dict("list") == {"a": [0, 10], "b": [0.5, 1.5]}


def test_codes_apply_to_padded_columns(read):
    assert read("id,y\n01,1\n-9,2\n", missing=-9)["id"].isna().tolist() == [False, True]


def test_codes_by_column_add_to_the_usual_markers(read):
    frame = read("age,kids,g\n99,1,x\n40,99,no\nNA,NA,y\n", missing={"kids": [99], "g": "no"})
    expected = {"age": [99, 40, None], "kids": [1, None, None], "g": ["x", None, "y"]}
    pd.testing.assert_frame_equal(frame, pd.DataFrame(expected))


def test_codes_for_an_unknown_column(read):
    with pytest.raises(DataError, match=r"missing= named 'kid'\. Did you mean 'kids'"):
        read("age,kids\n1,2\n", missing={"kid": [99]})


def test_a_first_row_of_codes_is_no_heading(read):
    frame = read("a,b\nrefused,refused\n1,2\n3,4\n", missing={"a": "refused", "b": "refused"})
    assert frame["a"].sum() == 4


def test_spreadsheet_errors_in_text_are_counted(read):
    with pytest.warns(GlmReportWarning, match="2 in 'x', 1 in 'y'"):
        frame = read("x,y\n1,2\n#DIV/0!,#N/A\n#VALUE!,3\n4,#NULL!\n")
    assert frame.count().tolist() == [2, 2]


def sample(seed, rows=40):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": np.arange(1, rows + 1),
            "group": random.choice(["a", "b"], rows),
            "age": random.integers(18, 70, rows),
            "score": random.normal(3, 1, rows).round(2),
            "item": random.integers(1, 6, rows),
            "yes": random.integers(0, 2, rows),
        }
    )


@pytest.mark.parametrize("below", [["mean"], ["mean", "std"], ["sum"], ["mean", "min", "max"]])
@pytest.mark.parametrize("digits", [1, 2, 12])
@pytest.mark.parametrize("columns", [["age", "score", "item", "yes"], ["age"], ["id", "age"]])
def test_unlabelled_summary_is_refused(read, below, digits, columns):
    frame = sample(1)
    frame = pd.concat([frame, frame[columns].agg(below).round(digits)])
    with pytest.raises(DataError, match=r"Row 42 .*skip=\[42\]"):
        read(frame.to_csv(index=False))


@pytest.mark.parametrize("columns", [slice(None), ["item", "yes"], ["group", "age"], ["yes"]])
def test_participants_are_not_taken_for_summaries(read, columns):
    for seed in range(25):
        frame = sample(seed, rows=6 + seed)[columns]
        assert len(read(frame.to_csv(index=False))) == len(frame)


def test_an_imputed_mean_is_no_summary(read):
    frame = sample(2)
    frame.loc[39, "score"] = frame["score"][:39].mean()
    assert len(read(frame.to_csv(index=False))) == 40


@pytest.mark.parametrize("ids", [["1E2", "100", "7"], ["1e2", "10e1"], ["12E999", "13E999"]])
def test_ids_that_read_as_one_number_stay_apart(read, ids):
    assert read("id,g\n" + "".join(f"{it},a\n" for it in ids))["id"].tolist() == ids


@pytest.mark.parametrize("cells", [["1e+05", "100000"], ["1e5", "250"]])
def test_numbers_may_have_exponents(read, cells):
    found = read("x,g\n" + "".join(f"{it},a\n" for it in cells))["x"]
    assert found.tolist() == list(map(float, cells))
