"""Exports in the shapes that Qualtrics and REDCap give them."""

import csv
import io
import json

import openpyxl
import pytest

from glmreport.data.reading import read_data
from glmreport.errors import DataError

pytestmark = pytest.mark.filterwarnings("error")

NAMES = ["StartDate", "Progress", "ResponseId", "Q1", "Q2", "Q3", "Q4_Page Submit", "arm"]
QUESTIONS = ["Start Date", "Progress", "Response ID", 'How old are you,\n\nin "years"?']
QUESTIONS += ["Tick all; or none", "2", "Timing - Page Submit", "arm"]
IDS = [json.dumps({"ImportId": name, "timeZone": "UTC"}) for name in NAMES]
ANSWERS = [
    ["2024-03-01 09:00:00", "100", "R_a", "34", "1,3", "Fine,\nthanks", "1.254", "é"],
    ["2024-03-02 10:30:00", "50", "R_b", "", "2", "", "12.118", "b"],
]


def written(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def check(frame):
    assert frame["Q1"].fillna(0).tolist() == [34, 0]
    assert frame["Q2"].tolist() == ["1,3", "2"]
    assert frame["Q4_Page Submit"].tolist() == [1.254, 12.118]
    assert frame.attrs["labels"]["Q1"] == 'How old are you, in "years"?'
    assert "arm" not in frame.attrs["labels"]


@pytest.mark.parametrize("headings", [[NAMES, QUESTIONS, IDS], [NAMES, QUESTIONS]])
@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8-sig"), ("\t", "utf-16")])
def test_qualtrics_text(read, headings, separator, encoding):
    check(read(written([*headings, *ANSWERS], separator).encode(encoding)))


def test_qualtrics_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [NAMES, QUESTIONS, *ANSWERS]:
        book.active.append(row)
    book.save(tmp_path / "survey.xlsx")
    check(read_data(tmp_path / "survey.xlsx"))


def test_qualtrics_legacy(read):
    rows = [["V1", *NAMES[3:]], ["ResponseID", *QUESTIONS[3:]], *(row[2:] for row in ANSWERS)]
    check(read(written([*row, ""] for row in rows)))


def test_qualtrics_without_its_own_columns(read):
    check(read(written(row[3:] for row in [NAMES, QUESTIONS, IDS, *ANSWERS])))


@pytest.mark.parametrize("skip", [[2], [3], [2, 3]])
def test_qualtrics_rows_may_be_skipped(read, skip):
    frame = read(written([NAMES, QUESTIONS, IDS, *ANSWERS]), skip=skip, decimal=".")
    assert frame["Progress"].tolist() == [100, 50]


def test_a_first_participant_is_no_question(read):
    assert len(read("StartDate,EndDate,y\nTBD,TBD,1\nMay,June,2\n")) == 2


def test_repeated_question_numbers(read):
    frame = read(written([["Q1", "Q1"], ["Age", "Height"], IDS[:2], [30, 170]]))
    assert frame.attrs["labels"] == {"Q1_1": "Age", "Q1_2": "Height"}


def test_redcap_labels_may_repeat(read):
    text = "Record ID,Date,Complete?,Weight,Complete?\n1,,Complete,70.5,Incomplete\n2,,,,\n"
    frame = read(text.encode("utf-8-sig"))
    assert list(frame) == ["Record ID", "Date", "Complete?_3", "Weight", "Complete?_5"]
    assert (len(frame), frame["Complete?_5"][0]) == (2, "Incomplete")


def test_a_new_name_never_hides_a_column(read):
    with pytest.raises(DataError, match="the name 'x_2'"):
        read("Record ID,x,x,x_2\n1,2,3,4\n")
