"""Text columns that would become wrong factors are refused, and honest ones pass."""

import re

import pandas as pd
import pytest

from glmreport.design.spelling import check_text_column
from glmreport.errors import DataError

SCORES = [str(number / 4) for number in range(300)]


def refusal(values, dtype=None):
    try:
        check_text_column("x", pd.Series(values, dtype=dtype))
    except DataError as error:
        return str(error)
    return None


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize(
    "levels",
    [
        ["Male", "Female", None],
        ["None", "null", "Low"],
        ["1", "2", "3+"],
        ["0", "1", "2 or more"],
        ["None", "1", "2", "3-5", "more than 5"],
        ["1", "2", "3", "4", "5"],
        ["0.5", "1", "2.5", "5"],
        ["10%", "20%"],
        ["A", "A+", "A-"],
        ["+", "-"],
        ["2024-01-05", "2024-06-05"],
        [f"{age}-{age + 4}" for age in range(0, 100, 5)],
        [f"school {number}" for number in range(100)],
        ["Café", "Cafe", "男", "女"],
        [None],
        [],
    ],
)
def test_honest_levels_pass(levels, dtype):
    assert refusal(levels * 5, dtype) is None


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([*SCORES, "refused"], r"numbers, but also 'refused' \(data row 301\)"),
        ([*SCORES, "None"], "but also 'None'"),
        ([*SCORES, *["absent"] * 900], r"'absent' \(data rows 301, 302, 303 and 897 more\)"),
        (["0", "1"] * 20 + ["unsure"], "but also 'unsure'"),
        (["0.5", "1.25", "<1"], "but also '<1'"),
        ([1.5, 2, 3, "oops"], "but also 'oops'"),
        (SCORES, "numbers stored as text"),
        (["1,5", "2,5"] * 9, "decimal=','"),
        (["1,3", "2"] * 9, "ticked boxes"),
        (["1", "2", "(3)"], r"such as '\(3\)' \(data row 3\)"),
        ([f"{score} kg" for score in SCORES], "amounts stored as text"),
        ([f"{day}/01/2024" for day in range(1, 20)] * 9, "dates stored as text"),
    ],
)
def test_numbers_never_become_levels(values, cause):
    assert re.search(f"Column 'x' .*{cause}", refusal(values))


def test_categorical_may_hold_numbers():
    assert refusal([*SCORES, "refused"], "category") is None
    assert refusal([-1, 1.5, 15, *range(20, 50)], "category") is None


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize(
    ("usual", "slip"),
    [
        ("Male", "male "),
        ("Male", "Male."),
        ("Male", "Ｍale"),
        ("Low dose", "Low\u00a0 dose"),
        ("Café", "Cafe\u0301"),
        ("Straße", "STRASSE"),
    ],
)
def test_one_level_never_becomes_two(usual, slip, dtype):
    message = refusal([usual, "Other", usual, slip], dtype)
    assert f"{usual!r} (data rows 1, 3), {slip!r} (data row 4)" in message


@pytest.mark.parametrize("marker", ["", "  ", "NA", "n/a", ".", "NaN", "#N/A", "-"])
def test_missing_marker_is_no_level(marker):
    assert f"{marker!r} (data row 3)" in refusal(["a", "b", marker])


@pytest.mark.parametrize("dtype", ["str", "category"])
@pytest.mark.parametrize("slip", ["male ", "NA"])
def test_suggested_fix_works(slip, dtype):
    data = pd.DataFrame({"x": ["Male", "Female", "Male", slip]}, dtype=dtype)
    fix = re.search(r"with (data\[.*\)), or ", refusal(data["x"]))[1]
    exec(fix, {"data": data})
    assert set(data["x"].dropna()) == {"Male", "Female"}
    assert refusal(data["x"]) is None
