"""The entry point: choose a reader by extension, and record where the data came from."""

import csv
import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyreadstat import PyreadstatError, ReadstatError
from python_calamine import CalamineError

from glmreport.data.labels.originals import remember
from glmreport.data.reading.columns import Missing, tidy, to_frame
from glmreport.data.reading.delimited import read_delimited
from glmreport.data.reading.labelled import read_labelled
from glmreport.data.reading.layout import find_table
from glmreport.data.reading.rds import read_rds
from glmreport.data.reading.workbook import read_workbook
from glmreport.errors import DataError, listing

# Each kind of file, with its extensions and the options that apply to it.
KINDS = {
    "text": (".csv .tsv .tab .txt .dat", "header skip decimal separator encoding"),
    "Excel": (".xlsx .xlsm .xlsb .xls .ods", "header skip decimal sheet"),
    "SPSS": (".sav .zsav", "encoding"),
    "Stata": (".dta", "encoding"),
    "SAS": (".sas7bdat .xpt", "encoding"),
    "R": (".rds", "encoding"),
    "Parquet": (".parquet", ""),
}
EXTENSIONS = {end: kind for kind, (ends, _) in KINDS.items() for end in ends.split()}
_UNREADABLE = (CalamineError, PyreadstatError, ReadstatError, pa.ArrowException, csv.Error)


def read_data(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    header: int | None = None,
    skip: Iterable[int] | None = None,
    missing: Mapping[str, Any] | Iterable[str | float] | str | float | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a text, Excel, SPSS, Stata, SAS, R or Parquet file, with its labels.

    Most files need no option. Where one can be read in two ways, a `DataError` names the option
    that settles it. The frame's ``attrs`` hold ``labels`` (column → words), ``levels`` (column →
    {value: words}) and ``source`` (the file's ``name`` and ``sha256``), which `fit` picks up.

    Parameters
    ----------
    path, sheet
        The file, whose extension gives its format, and the name of a workbook's sheet.
    header, skip
        The row of column names, and rows to leave out, such as ``[2, 3]``. Rows count from 1.
    missing
        Codes that replace the usual ones ("NA", "." and the like), as in ``["NA", -99]``, or that
        add to them by column, as in ``{"kids": [99]}``. A blank is always missing.
    decimal, separator, encoding
        The decimal mark, the character between fields, and the encoding of the text.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := pathlib.Path(folder, "study.csv")).write_text("g;y\\nNone;1,5\\nLow;NA")
    ...     read_data(path).to_dict("list")
    {'g': ['None', 'Low'], 'y': [1.5, nan]}
    """
    file = Path(path).expanduser()
    if not file.is_file():
        raise DataError(f"There is no file {str(file.absolute())!r}. Check its name and folder.")
    if (kind := EXTENSIONS.get(file.suffix.lower())) is None:
        raise DataError(f"Unpack {file.name!r}, or save it as one of {listing(EXTENSIONS)}.")
    options = {"sheet": sheet, "header": header, "skip": skip, "decimal": decimal}
    for name, value in (options | {"separator": separator, "encoding": encoding}).items():
        if value is not None and name not in KINDS[kind][1].split():
            raise DataError(f"{name}= does not apply to {kind} files such as {file.name!r}.")
    if decimal not in (None, ".", ","):
        raise DataError(f"decimal= must be '.' or ',', not {decimal!r}.")
    if not isinstance(skip, Iterable | None):
        raise DataError(f"skip= lists row numbers, as in skip=[2, 3], but is {skip!r}.")
    codes = Missing(missing, markers=kind in ("text", "Excel"))

    try:
        with file.open("rb") as stream, ThreadPoolExecutor(1) as pool:
            digest = pool.submit(hashlib.file_digest, stream, "sha256")  # while the file is read
            if kind == "Parquet":
                frame = _read_parquet(file, codes)
            elif kind in ("SPSS", "Stata", "SAS"):
                frame = read_labelled(file, codes, encoding)
            elif kind == "R":
                frame = read_rds(file, codes, encoding)
            else:
                if kind == "text":
                    grid = read_delimited(file, separator, encoding)
                else:
                    grid = read_workbook(file, sheet)
                table = find_table(grid, header, [] if skip is None else skip, codes.anywhere)
                frame = to_frame(table, codes.by_column(table.columns), decimal)
                frame.attrs["labels"] = {k: it for k, it in table.questions.items() if it != k}
    except DataError as error:
        raise DataError(f"Cannot read {file.name!r}. {error}") from None
    except (OSError, UnicodeError, *_UNREADABLE) as error:
        advice = "Check its extension, open it in the program that made it, and save it again."
        if re.search("encoding|character set|codec", str(error)):
            advice = "Name its encoding, such as encoding='windows-1252' or encoding='utf-8'."
        raise DataError(f"Cannot read {file.name!r} as {kind} data ({error}). {advice}") from error
    source = {"name": file.name, "sha256": digest.result().hexdigest()}
    measures = frame.attrs.pop("measures", {})
    frame.attrs = {"labels": {}, "levels": {}, **frame.attrs, "source": source}
    remember(frame, measures)
    return frame


def _read_parquet(file: Path, missing: Missing) -> pd.DataFrame:
    frame = pd.read_parquet(file)
    # A named index is a variable, and a formula can only reach columns.
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named).reset_index(drop=True)
    codes = missing.by_column(frame.columns)
    return pd.DataFrame({name: tidy(frame[name], codes[name]) for name in frame}, copy=False)
