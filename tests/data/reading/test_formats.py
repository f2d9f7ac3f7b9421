"""Workbooks, Parquet, and files that are not what their names say."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from glmreport.data.reading import read_data
from glmreport.errors import DataError, GlmReportWarning

HEADER = ["id", "score", "group", "smoker"]
ROWS = [[1, 1.234, "None", True], [2, None, "Low", False], [3, 1 / 3, "Low", True]]
EXPECTED = pd.DataFrame(ROWS, columns=HEADER)


def workbook(folder, merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(folder / "study.xlsx")
    return folder / "study.xlsx"


SAME = {
    "clean": {"data": [HEADER, *ROWS]},
    "title and note": {"data": [["Study 1"], [], HEADER, *ROWS, [], ["Collected in May"]]},
    "margins": {"data": [[], *([None, *row] for row in [HEADER, *ROWS])]},
    "blank row": {"data": [HEADER, ROWS[0], [], *ROWS[1:]]},
    "numbers as text": {
        "data": [
            HEADER,
            *([f" {cell} " if cell is not None else "NA" for cell in row] for row in ROWS),
        ]
    },
    "merged cells": {"data": [HEADER, *ROWS], "merge": "C3:C4"},
    "notes and empty sheets": {"notes": [["Read me"], ["Soon"]], "data": [HEADER, *ROWS], "s": []},
}


@pytest.mark.parametrize("variant", SAME)
def test_workbook_variant_gives_the_clean_result(tmp_path, variant):
    frame = read_data(workbook(tmp_path, **SAME[variant]))
    pd.testing.assert_frame_equal(frame, EXPECTED, check_exact=True)


def test_several_tables_need_a_choice(tmp_path):
    path = workbook(tmp_path, pilot=[HEADER, ROWS[0]], main=[HEADER, *ROWS])
    with pytest.raises(DataError, match=r"'pilot', 'main'.*sheet="):
        read_data(path)
    with pytest.raises(DataError, match="no sheet 'Main'"):
        read_data(path, sheet="Main")
    pd.testing.assert_frame_equal(read_data(path, sheet="main"), EXPECTED)


def test_stored_numbers_ignore_the_decimal_mark_of_typed_ones(tmp_path):
    path = workbook(tmp_path, data=[["stored", "typed"], [1.234, "2,5"], [5.678, "1.000,5"]])
    assert read_data(path).to_dict("list") == {"stored": [1.234, 5.678], "typed": [2.5, 1000.5]}


def test_row_numbers_are_the_sheet_s_own(tmp_path):
    path = workbook(tmp_path, data=[[], [], ["x", "y"], [1, 5], [2, "1,234"]])
    with pytest.raises(DataError, match="row 5, '1,234'"):
        read_data(path)


def test_workbook_dates(tmp_path):
    days = [datetime.datetime(2024, 2, 1), datetime.datetime(2024, 2, 2, 9, 30)]
    path = workbook(tmp_path, data=[["x", "day"], *enumerate(days)])
    assert read_data(path)["day"].tolist() == days


def test_empty_workbook(tmp_path):
    with pytest.raises(DataError, match="is empty"):
        read_data(workbook(tmp_path, data=[]))


def test_parquet_keeps_its_types_and_named_index(tmp_path):
    rating = pd.Categorical(["low", "high", "low"], ["low", "high"], ordered=True)
    frame = EXPECTED.assign(rating=rating)
    frame.assign(group=frame["group"] + " ").set_index("id").to_parquet(tmp_path / "a.parquet")
    pd.testing.assert_frame_equal(read_data(tmp_path / "a.parquet"), frame)


def test_missing_codes_apply_to_parquet(tmp_path):
    pd.DataFrame({"x": [1, -99]}).to_parquet(tmp_path / "a.parquet")
    np.testing.assert_array_equal(read_data(tmp_path / "a.parquet", missing=-99)["x"], [1, np.nan])


@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n", bytes(range(256)) * 9])
@pytest.mark.parametrize("extension", ["xlsx", "xls", "sav", "dta", "parquet"])
def test_corrupt_file(tmp_path, extension, content):
    path = tmp_path / f"study.{extension}"
    path.write_bytes(content)
    with pytest.raises(DataError, match=f"Cannot read 'study.{extension}' as"):
        read_data(path)


def test_missing_file(tmp_path):
    with pytest.raises(DataError, match=r"no file .*absent\.csv"):
        read_data(tmp_path / "absent.csv")


def test_unknown_extension(tmp_path):
    (tmp_path / "study.mat").touch()
    with pytest.raises(DataError, match=r"study\.mat.*'\.csv'"):
        read_data(tmp_path / "study.mat")


def test_error_cells_are_missing_and_counted(tmp_path):
    path = workbook(tmp_path, data=[HEADER, ROWS[0], [2, "#DIV/0!", "Low", False], ROWS[2]])
    with pytest.warns(GlmReportWarning, match="1 in 'score'"):
        pd.testing.assert_frame_equal(read_data(path, missing=[-99]), EXPECTED)


def test_ids_typed_as_text_keep_their_zeros(tmp_path):
    path = workbook(tmp_path, data=[["id", "y"], ["01", 5], [1, 6]])
    assert read_data(path)["id"].tolist() == ["01", "1"]


@pytest.mark.parametrize("extension", ["xlsx", "parquet", "sav", "dta"])
def test_codes_by_column(tmp_path, extension):
    frame, path = pd.DataFrame({"age": [99, 40], "kids": [1, 99]}), tmp_path / f"a.{extension}"
    {
        "xlsx": lambda: frame.to_excel(path, index=False),
        "parquet": lambda: frame.to_parquet(path),
        "sav": lambda: pyreadstat.write_sav(frame, path),
        "dta": lambda: pyreadstat.write_dta(frame, path),
    }[extension]()
    np.testing.assert_array_equal(read_data(path, missing={"kids": 99}), [[99, 1], [40, np.nan]])
    with pytest.raises(DataError, match="Did you mean 'kids'"):
        read_data(path, missing={"Kids": 99})
