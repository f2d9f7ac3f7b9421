"""Split delimited text into a grid of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from glmreport.errors import DataError
from glmreport.reading.grid import Grid

# Ties go to the first: commas and spaces also occur inside values.
_SEPARATORS = "\t;|, "
_SAMPLE_ROWS = 200
_SAMPLE_BYTES = 1_000_000
_MOST_RAGGED = 1_000


def read_delimited(file: Path, separator: str | None, encoding: str | None) -> Grid:
    """Read a text file's cells, each row at its position in the file."""
    text = _as_utf8(file.read_bytes(), encoding)
    if not text:
        raise DataError("It is empty.")
    sample = _lines(text[:_SAMPLE_BYTES].decode(errors="ignore")).read()
    if separator is None:
        separator = _find_separator(sample, file.suffix.lower())
    elif len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise DataError(f"separator= must be one character such as ';', not {separator!r}.")
    width, _ = _usual_width(sample, separator)
    try:
        if _is_padded(sample, separator):
            text = _without_padding(text, separator)
        cells, odd = _split(text, separator, width)
        if b'"' in text and _spans_lines(text, len(cells) + len(odd)):
            _check_quotes(text, separator)
    except csv.Error as error:
        raise DataError(f"Look for a quotation mark that is never closed ({error}).") from None
    _align_r_header(cells, odd, separator, quoted='\n"' in sample)
    ragged = {position: len(row) for position, row in odd.items() if any(row)}
    return Grid(_insert(cells, odd), separator, ragged)


def _as_utf8(raw: bytes, encoding: str | None) -> bytes:
    if encoding is None and raw.isascii():
        return raw
    try:
        return raw.decode(encoding or "utf-8").removeprefix("\ufeff").encode()
    except LookupError:
        raise DataError(f"There is no encoding {encoding!r}.") from None
    except UnicodeError as error:
        raise DataError(
            f"It is not {encoding or 'UTF-8'} text ({error}). Save it as 'CSV UTF-8', or name its "
            "encoding, such as encoding='cp1252' (Excel on Windows) or encoding='utf-16'."
        ) from None


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline=None)


def _parse(text: str, separator: str) -> Iterator[list[str]]:
    lines: Iterator[str] = _lines(text)
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    # R's write.table puts a backslash before a quotation mark inside a value.
    escape = "\\" if separator == " " and '\\"' in text else None
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, escapechar=escape)


def _usual_width(sample: str, separator: str) -> tuple[int, float]:
    """The commonest number of fields above one, and the share of rows that have it."""
    widths: Counter[int] = Counter()
    try:
        for row in islice(filter(any, _parse(sample, separator)), _SAMPLE_ROWS):
            widths[len(row)] += 1
    except csv.Error:
        pass  # An unclosed quotation mark: the rows before it are evidence enough.
    count, width = max(((n, width) for width, n in widths.items() if width > 1), default=(0, 1))
    return width, count / max(widths.total(), 1)


def _find_separator(sample: str, extension: str) -> str:
    shares = {mark: _usual_width(sample, mark)[1] for mark in _SEPARATORS}
    marked = max(shares[mark] for mark in _SEPARATORS.strip(" "))
    # Any prose splits at spaces, so they need better evidence than the other marks.
    if shares[" "] < 0.5 or (marked >= 0.25 and extension not in (".txt", ".dat")):
        del shares[" "]
    return max(shares, key=shares.__getitem__)


def _is_padded(text: str, separator: str) -> bool:
    """Whether spaces would mislead Arrow, which takes every one of them literally."""
    if separator == " ":
        marks = ("  ", "\t", " \n", "\n ", '\\"')
        return text.startswith(" ") or any(mark in text for mark in marks)
    return re.search(f'{re.escape(separator)} +"', text) is not None


def _without_padding(text: bytes, separator: str) -> bytes:
    out = io.StringIO()
    rows = _parse(text.decode(), separator)
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(rows)
    return out.getvalue().encode()


def _split(text: bytes, separator: str, width: int) -> tuple[pa.Table, dict[int, list[str]]]:
    """The rows of the usual width, and the others by position."""
    odd: dict[int, list[str]] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = [row.text]
        return "skip" if len(odd) <= _MOST_RAGGED else "error"

    names = [str(position) for position in range(width)]
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            # Arrow knows row numbers only on one thread.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        _check_quotes(text, separator)
        if len(odd) <= _MOST_RAGGED:
            raise
        position, (line,) = odd.popitem()
        raise DataError(
            f"Over {_MOST_RAGGED:,} rows do not have the usual {width} fields, such as row "
            f"{position + 1} ({line[:60]!r}). Save the file again, or give separator=."
        ) from None
    return cells, {at: next(_parse(line, separator), []) for at, (line,) in odd.items()}


def _spans_lines(text: bytes, rows: int) -> bool:
    end = b"\n" if b"\n" in text else b"\r"
    return text.count(end) + (not text.endswith(end)) > rows


def _check_quotes(text: bytes, separator: str) -> None:
    """Refuse a stray quotation mark, which would swallow the rows below it."""
    reader = csv.reader(_lines(text.decode()), delimiter=separator, strict=True)
    row = 0
    try:
        for _ in reader:
            row += 1
    except csv.Error:
        raise DataError(
            f"A quotation mark in row {row + 1} is not closed at the end of its value. "
            "Remove or close it."
        ) from None


def _align_r_header(
    cells: pa.Table, odd: dict[int, list[str]], separator: str, quoted: bool
) -> None:
    """R's write.table gives its row names no heading, so the names start one column late."""
    if len(odd.get(0, [])) != cells.num_columns - 1 or cells.num_columns == 1:
        return
    # With bare commas, the extra field is more likely the second half of a decimal number.
    if separator == "," and not quoted:
        return
    names = cells.column(0).filter(pc.not_equal(cells.column(0), ""))
    last_is_filled = pc.any(pc.not_equal(cells.columns[-1], "")).as_py()
    if last_is_filled and len(names.unique()) == len(names):
        odd[0].insert(0, "")


def _insert(cells: pa.Table, odd: dict[int, list[str]]) -> pa.Table:
    """Put the odd rows back, cut or padded to fit: they may be titles, names or notes."""
    pieces, used = [], 0
    for count, (position, row) in enumerate(odd.items()):
        padded = row + [""] * cells.num_columns
        pieces.append(cells.slice(used, position - count - used))
        pieces.append(
            pa.table([[cell] for cell in padded[: cells.num_columns]], schema=cells.schema)
        )
        used = position - count
    return pa.concat_tables([*pieces, cells.slice(used)])
