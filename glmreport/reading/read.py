"""The entry point: choose a reader by extension, and record where the data came from."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyreadstat import PyreadstatError, ReadstatError
from python_calamine import CalamineError

from glmreport.errors import DataError, listing
from glmreport.reading.columns import MISSING, tidy, to_frame
from glmreport.reading.delimited import read_delimited
from glmreport.reading.labelled import read_labelled
from glmreport.reading.layout import find_table
from glmreport.reading.workbook import read_workbook

_KINDS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".dat"], "text"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "Excel"),
    **dict.fromkeys([".sav", ".zsav"], "SPSS"),
    ".dta": "Stata",
    ".parquet": "Parquet",
}
_OPTIONS = {
    "text": {"header", "skip", "decimal", "separator", "encoding"},
    "Excel": {"header", "skip", "decimal", "sheet"},
    "SPSS": {"encoding"},
    "Stata": {"encoding"},
    "Parquet": set(),
}
_UNREADABLE = (OSError, CalamineError, PyreadstatError, ReadstatError, pa.ArrowException)


def read_data(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    header: int | None = None,
    skip: Iterable[int] | None = None,
    missing: Iterable[str | float] | str | float | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a text, Excel, SPSS, Stata or Parquet file, with its labels.

    Most files need no option. Where one can be read in two ways, the error names the option
    that settles it. Rows count from 1, as a spreadsheet shows them.

    Parameters
    ----------
    path
        The file. Its extension gives the format.
    sheet
        The name of the sheet, where a workbook holds several tables.
    header
        The row that holds the column names.
    skip
        Rows to leave out, such as ``[2, 3]`` for a survey tool's extra header rows.
    missing
        The values that mean "missing", such as ``["NA", -99]``, in place of the usual ones
        ("NA", ".", and the like). Blanks and values declared in the file are always missing.
    decimal
        The decimal mark, ``"."`` or ``","``.
    separator
        The character between the fields of a text file.
    encoding
        The encoding of a text file that is not UTF-8, or of an SPSS or Stata file that
        misstates its own.

    Returns
    -------
    pandas.DataFrame
        Its ``attrs`` hold ``labels`` (column → words), ``levels`` (column → {value: words})
        and ``source`` (the file's ``name`` and ``sha256``), which `fit` picks up.

    Raises
    ------
    DataError
        If the file cannot be read, or can be read in more than one way.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "study.csv")
    ...     _ = path.write_text("group;score\\nNone;1,5\\nHigh;NA\\n")
    ...     read_data(path)
      group  score
    0  None    1.5
    1  High    NaN
    """
    file = Path(path).expanduser()
    kind = _kind(file)
    options = {"sheet": sheet, "header": header, "skip": skip, "decimal": decimal}
    for name, value in (options | {"separator": separator, "encoding": encoding}).items():
        if value is not None and name not in _OPTIONS[kind]:
            raise DataError(f"{name}= does not apply to {kind} files such as {file.name!r}.")
    if decimal not in (None, ".", ","):
        raise DataError(f"decimal= must be '.' or ',', not {decimal!r}.")
    if isinstance(missing, str | int | float):
        missing = [missing]
    codes = None if missing is None else [str(code).strip() for code in missing]

    try:
        if kind in ("text", "Excel"):
            grid = (
                read_delimited(file, separator, encoding)
                if kind == "text"
                else read_workbook(file, sheet)
            )
            codes = MISSING if codes is None else codes
            frame = to_frame(find_table(grid, header, skip, codes), codes, decimal)
        elif kind == "Parquet":
            frame = _read_parquet(file, codes or [])
        else:
            frame = read_labelled(file, kind, codes or [], encoding)
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
    except DataError as error:
        raise DataError(f"Cannot read {file.name!r}. {error}") from None
    except _UNREADABLE as error:
        raise DataError(
            f"Cannot read {file.name!r} as {kind} data ({error}). Check that it opens in the "
            "program that made it and that its extension is right, then save it again."
        ) from error
    source = {"name": file.name, "sha256": digest}
    frame.attrs = {"labels": {}, "levels": {}, **frame.attrs, "source": source}
    return frame


def _kind(file: Path) -> str:
    if not file.is_file():
        raise DataError(f"There is no file {str(file.absolute())!r}. Check its name and folder.")
    if file.suffix.lower() not in _KINDS:
        raise DataError(
            f"Cannot tell the format of {file.name!r} from its extension. "
            f"Save it as one of {listing(_KINDS)}."
        )
    return _KINDS[file.suffix.lower()]


def _read_parquet(file: Path, missing: list[str]) -> pd.DataFrame:
    frame = pd.read_parquet(file)
    # A named index is a variable, and a formula can only reach columns.
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named).reset_index(drop=True)
    return pd.DataFrame({name: tidy(frame[name], missing) for name in frame}, copy=False)
