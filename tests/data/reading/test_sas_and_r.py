"""SAS files, and the files that tests/reference/measures.R has R write."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from glmreport.data.reading import labelled, read_data
from glmreport.data.reading.rds import _column
from glmreport.errors import DataError

REFERENCE = Path(__file__).parents[2] / "reference"


def values(column):
    return [None if pd.isna(value) else value for value in column]


def test_each_kind_of_r_column():
    data = read_data(REFERENCE / "saved.rds", missing={"amount": [-99]})
    assert {name: values(data[name]) for name in data} == {
        "count": [1, None, 3],
        "amount": [1.5, None, None],
        "flag": [True, None, False],
        "sure": [True, True, False],
        "text": ["Zoë", None, "b"],
        "level": ["low", None, "high"],
        "day": [pd.Timestamp("2020-02-29"), None, pd.Timestamp("1969-12-31")],
        "time": [pd.Timestamp("2020-06-01 08:30"), None, pd.Timestamp("2020-01-01")],
        "sex": [2, None, 1],
        "z": [-1, 0, 1],
        "id": [5, None, 7],
        "row": [1, 2, 3],
    }
    assert data["level"].cat.ordered and list(data["level"].cat.categories) == ["low", "high"]
    assert data.attrs["labels"] == {"amount": "Größe", "sex": "Sex"}
    assert data.attrs["levels"] == {"sex": {1: "Men", 2: "Women"}}
    assert data["sex"].dtype == "category"


def test_an_r_file_without_a_frame():
    with pytest.raises(DataError, match="holds no data frame"):
        read_data(REFERENCE / "list.rds")


@pytest.mark.parametrize("name", ["a.rds", "a.xpt", "a.sas7bdat"])
@pytest.mark.parametrize("start", [0, 100])
def test_damaged_files(read, name, start):
    with pytest.raises(DataError, match="Cannot read"):
        read((REFERENCE / "saved.rds").read_bytes()[start:200], name)


def test_sas_transport(tmp_path):
    written = pd.DataFrame({"AGE": [41, np.nan, 999], "ARM": ["a", "", "b"]})
    pyreadstat.write_xport(written, tmp_path / "DEMO.XPT", column_labels={"AGE": "Age in years"})
    data = read_data(tmp_path / "DEMO.XPT", missing=[999])
    assert values(data["AGE"]) == [41, None, None] and values(data["ARM"]) == ["a", None, "b"]
    assert data.attrs["labels"] == {"AGE": "Age in years"}


def test_sas_formats_come_from_the_catalog_beside_the_data(tmp_path, monkeypatch):
    """No free program writes a catalog, so pyreadstat's answers are given here."""
    about = SimpleNamespace(
        variable_value_labels={},
        variable_to_label={"sex": "SEXF"},
        column_names_to_labels={"sex": None},
        missing_ranges={},
        variable_measure={},
    )
    catalog = SimpleNamespace(value_labels={"SEXF": {1.0: "Men", 2.0: "Women"}})
    frame = pd.DataFrame({"sex": [2.0, 1.0]})
    monkeypatch.setitem(labelled._READERS, ".sas7bdat", lambda *_, **__: (frame, about))
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda *_, **__: (None, catalog))
    (tmp_path / "study.sas7bdat").touch()
    assert read_data(tmp_path / "study.sas7bdat").attrs["levels"] == {}
    (tmp_path / "formats.sas7bcat").touch()
    assert read_data(tmp_path / "study.sas7bdat").attrs["levels"] == {"sex": {1: "Men", 2: "Women"}}


def test_long_ids_from_bit64_stay_apart_beside_a_missing_one():
    bits = np.array([2**60, np.iinfo(np.int64).min, 2**60 + 1]).view(float)
    found = _column("id", bits, {"class": ["integer64"]})
    assert found.dropna().tolist() == [2**60, 2**60 + 1]
