"""SPSS, Stata and SAS files, with their labels and declared missing values."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from warnings import warn

import pandas as pd
import pyreadstat

from glmreport.data.reading.columns import Missing, tidy
from glmreport.errors import GlmReportWarning

_READERS: dict[str, Any] = {
    ".dta": pyreadstat.read_dta,
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
}


@dataclass(frozen=True)
class Metadata:
    """By column: its label, its values' labels, its missing `ranges` and its measure."""

    labels: Mapping[str, str | None]
    levels: Mapping[str, dict[Any, str]]
    ranges: Mapping[str, list[dict[str, Any]]]
    measures: Mapping[str, str]


def read_labelled(file: Path, missing: Missing, encoding: str | None) -> pd.DataFrame:
    # Only with user_missing does pyreadstat say which codes were declared missing.
    spss = partial(pyreadstat.read_sav, user_missing=True)
    read = partial(_READERS.get(file.suffix.lower(), spss), file, encoding=encoding)
    try:
        raw, about = read()
    except OverflowError:
        raw, about = read(disable_datetime_conversion=True)
        for name, form in about.original_variable_types.items():
            if re.search("DATE|TIME|YMD|%-?[td]", form or ""):
                try:
                    dates, its = read(usecols=[name])
                    raw[name] = dates[name]
                    about.missing_ranges |= its.missing_ranges
                except OverflowError:
                    warn(f"{name!r} has an impossible date and stays numbers.", GlmReportWarning, 3)
    levels = about.variable_value_labels
    if file.suffix.lower() == ".sas7bdat":
        formats = _sas_formats(file, encoding)
        levels = {name: formats.get(form, {}) for name, form in about.variable_to_label.items()}
    labels, ranges = about.column_names_to_labels, about.missing_ranges
    return with_labels(raw, Metadata(labels, levels, ranges, about.variable_measure), missing)


def _sas_formats(file: Path, encoding: str | None) -> dict[str, dict[Any, str]]:
    """SAS keeps value labels in a catalog of their own, beside the data."""
    for catalog in (file.with_suffix(".sas7bcat"), file.with_name("formats.sas7bcat")):
        if catalog.is_file():
            return dict(pyreadstat.read_sas7bcat(catalog, encoding=encoding)[1].value_labels)
    return {}


def with_labels(raw: pd.DataFrame, about: Metadata, missing: Missing) -> pd.DataFrame:
    """The data, with `labels`, `levels` and `measures` in the frame's attrs."""
    columns, levels = {}, {}
    for name, codes in missing.by_column(raw.columns).items():
        ranges = about.ranges.get(name, [])
        column = tidy(_without(raw[name], ranges), codes)
        words = _value_labels(about.levels.get(name, {}), column, ranges, codes)
        if words:
            levels[name] = words
            column = _as_categories(column, words, about.measures.get(name))
        columns[name] = column
    frame = pd.DataFrame(columns, copy=False)
    labels = {name: (label or "").strip() for name, label in about.labels.items()}
    frame.attrs = {"labels": {name: text for name, text in labels.items() if text}}
    frame.attrs |= {"levels": levels, "measures": about.measures}
    return frame


def _without(column: pd.Series, ranges: list[Any]) -> pd.Series:
    # Stata's whole numbers arrive as objects when some are missing.
    if column.dtype == object and pd.api.types.infer_dtype(column.dropna()) in ("integer", "empty"):
        column = column.astype(float)
    for bounds in ranges:
        column = column.mask(column.between(bounds["lo"], bounds["hi"]))
    return column


def _value_labels(
    labels: dict[Any, str], column: pd.Series, ranges: list[Any], missing: list[str]
) -> dict[Any, str]:
    """The labels of real values, keyed as the column holds them."""
    is_text = pd.api.types.infer_dtype(column) == "string"
    # A numeric column's labels for Stata's .a to .z are keyed by letters.
    labels = {code: text for code, text in labels.items() if isinstance(code, str) == is_text}
    codes = tidy(
        _without(pd.Series(list(labels), dtype="str" if is_text else float), ranges), missing
    )
    return {
        _plain(code): unicodedata.normalize("NFC", text.strip())
        for code, text in zip(codes.tolist(), labels.values(), strict=True)
        if pd.notna(code) and text.strip()
    }


def _plain(code: Any) -> Any:
    return int(code) if isinstance(code, float) and code.is_integer() else code


def _as_categories(column: pd.Series, words: dict[Any, str], measure: str | None) -> pd.Series:
    """Make a fully labelled column categorical, so that its codes are never fitted as a slope.

    SPSS's "scale" is no evidence against that, because a variable that nobody has classified
    carries it too. Labels that mostly repeat their numbers (1 "Never", 2 "2", 3 "3") are.
    """
    if not pd.api.types.is_numeric_dtype(column):
        return column
    observed = column.dropna().unique()
    if not 0 < len(observed) <= len(words):
        return column
    codes = [_plain(code) for code in sorted(observed.tolist())]
    if not all(code in words for code in codes):
        return column
    bare = sum(text == str(code) for code, text in words.items())
    if measure not in ("nominal", "ordinal") and len(codes) > 2 and 2 * bare >= len(words):
        return column
    positions = pd.Index(codes, dtype=float).get_indexer(column)
    return pd.Series(pd.Categorical.from_codes(positions, codes, ordered=measure != "nominal"))
