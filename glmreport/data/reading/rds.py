"""A data frame that R saved with saveRDS, with its factors, dates and haven's labels."""

import lzma
import warnings
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glmreport.data.reading.columns import Missing
from glmreport.data.reading.labelled import Metadata, with_labels
from glmreport.errors import DataError, listing

# The parser has no errors of its own.
_DAMAGED = (ValueError, NotImplementedError, AssertionError, EOFError, zlib.error, lzma.LZMAError)
Attributes = Mapping[str, Any]


def read_rds(file: Path, missing: Missing, encoding: str | None) -> pd.DataFrame:
    try:
        table, vectors = _parse(file, encoding)
    except _DAMAGED as error:
        raise DataError(f"It is not what R's saveRDS writes ({error}). Save it again.") from error
    names = [str(name) for name in table["names"]]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise DataError(f"Several columns are named {listing(twice)}. Rename them in R.")
    columns, labels, levels, ranges = {}, {}, {}, {}
    if (rows := np.asarray(table["row.names"])).dtype.kind == "U" and "row.names" not in names:
        columns["row.names"] = pd.Series(rows.tolist())
    for name, (values, own) in zip(names, vectors, strict=True):
        columns[name] = _column(name, values, own)
        labels[name] = str(np.ravel(own.get("label", ""))[0])
        if hasattr(words := own.get("labels", ()), "coords"):  # a named vector
            (texts,) = words.coords.values()
            levels[name] = dict(zip(words.values.tolist(), texts.values.tolist(), strict=True))
        bounds = [(code, code) for code in own.get("na_values", ())]
        bounds += [own["na_range"]] if "na_range" in own else []
        ranges[name] = [{"lo": low, "hi": high} for low, high in bounds]
    return with_labels(pd.DataFrame(columns), Metadata(labels, levels, ranges, {}), missing)


def _parse(file: Path, encoding: str | None) -> tuple[Attributes, list[tuple[Any, Attributes]]]:
    """The frame's attributes, and each bare vector with its own, which a conversion would drop."""
    from rdata import conversion, parser  # which imports xarray, and takes a while

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of each class that is left unconverted
        parsed = parser.parse_file(file, extension=".rds")
        text = encoding or parsed.extra.encoding or "utf-8"

        def convert(item: Any) -> Any:
            return conversion.convert(item, constructor_dict={}, default_encoding=text)

        table = conversion.convert_attrs(parsed.object, convert)
        if "data.frame" not in table.get("class", ()):
            raise DataError("It holds no data frame. In R, save one with saveRDS(data, file).")
        items = parsed.object.value
        return table, [(convert(own), conversion.convert_attrs(own, convert)) for own in items]


def _column(name: str, values: Any, own: Attributes) -> pd.Series:
    classes = set(own.get("class", ()))
    if isinstance(values, list | dict) or np.size(values) != len(values):
        raise DataError(f"The column {name!r} is a list or a matrix. Flatten or drop it in R.")
    if "integer64" in classes:  # whose bits are stored as a double's
        values = np.ma.masked_equal(np.asarray(values).view(np.int64), np.iinfo(np.int64).min)
    mask, data = np.ma.getmaskarray(values), np.ravel(np.ma.getdata(values))
    # R's NA is a signalling NaN, of which NumPy would warn in any arithmetic.
    column = pd.Series(np.where(np.isnan(data), np.nan, data) if data.dtype.kind == "f" else data)
    if data.dtype.kind in "ib":
        # With a gap they would become floats, in which long IDs round to one another.
        whole = "Int64" if mask.any() and (np.abs(data[~mask]) >= 2**53).any() else np.int64
        column = column.astype("boolean" if data.dtype.kind == "b" else whole).mask(mask)
        column = column if mask.any() or data.dtype.kind == "i" else column.astype(bool)
    if "factor" in classes:
        every = pd.Series(list(own["levels"]), dtype=object)
        words = column.map(dict(enumerate(every, 1)))
        return pd.Series(pd.Categorical(words, every.dropna().map(str), "ordered" in classes))
    if "Date" in classes:
        return pd.to_datetime(column, unit="D")
    if "POSIXct" in classes:
        zone = str(np.ravel(own.get("tzone", ""))[0]) or "UTC"
        return pd.to_datetime(column, unit="s", utc=True).dt.tz_convert(zone).dt.tz_localize(None)
    return column
