"""Split delimited text into a grid of cells."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from warnings import warn

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from glmreport.data.reading.layout import Grid
from glmreport.errors import DataError, GlmReportWarning

_SEPARATORS = "\t;|, "  # Ties go to the first: commas and spaces also occur inside values.


def read_delimited(file: Path, separator: str | None, encoding: str | None) -> Grid:
    """Read a text file's cells, each row at its position in the file."""
    text = _as_utf8(file, encoding) or b"\n"
    sample = io.StringIO(text[:200_000].decode(errors="ignore"), newline=None).read()
    separator = separator or _find_separator(sample, file.suffix.lower())
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise DataError(f"separator= must be one character such as ';', not {separator!r}.")
    width, _ = _usual_width(sample, separator)
    # Arrow takes every space literally, so padding has to go first.
    padding = r'(?m)  |\t| $|^ |\\"' if separator == " " else f'{re.escape(separator)} +"'
    if re.search(padding, sample):
        plain = io.StringIO()
        csv.writer(plain, delimiter=separator).writerows(_parse(text.decode(), separator))
        text = plain.getvalue().encode()
    cells, odd = _split(text, separator, width)

    # R's write.table gives its row names no heading, so the names start one column late.
    # With bare commas, the extra field is more likely the second half of a decimal number.
    if len(odd.get(0, [])) == width - 1 > 0 and (separator != "," or '\n"' in sample):
        names = cells[0].filter(pc.not_equal(cells[0], ""))
        if len(names.unique()) == len(names) and pc.any(pc.not_equal(cells[-1], "")).as_py():
            odd[0].insert(0, "")
    # Odd rows may be titles, names or notes, so they go back in, cut or padded to fit.
    pieces, used = [], 0
    for count, (at, row) in enumerate(odd.items()):
        fitted = pa.table([[cell] for cell in (row + [""] * width)[:width]], schema=cells.schema)
        pieces += [cells[used : at - count], fitted]
        used = at - count
    cells = pa.concat_tables([*pieces, cells[used:]])
    return Grid(cells, separator, {at: len(row) for at, row in odd.items() if any(row)})


def _as_utf8(file: Path, encoding: str | None) -> bytes:
    try:
        raw = file.read_bytes().decode(encoding).encode() if encoding else file.read_bytes()
    except LookupError:
        raise DataError(f"There is no encoding {encoding!r}.") from None
    # The library's scores suit prose and would garble a table of symbols, so they have no say.
    found = from_bytes(raw, 1, 1, float("inf"), cp_isolation=["utf_8", "utf_16", "cp1252"])
    match = min(found, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None or "\0" in (text := str(match))[:20]:  # as in UTF-16 without its mark
        raise DataError("It is not UTF-8 text. Try encoding='mac_roman', 'utf-16-le' or another.")
    if match.encoding == "cp1252":
        word = next(re.finditer(r"(\b\w+)?[^\x00-\x7f]\w*", text))[0]
        said = f"{file.name!r} was taken for Western European text, which gives {word!r}. If that "
        warn(said + "is right, give encoding='cp1252'; if not, name another.", GlmReportWarning, 4)
    return (raw if match.encoding == "utf_8" else text.encode()).removeprefix(BOM_UTF8)


def _parse(text: str, separator: str) -> Iterator[list[str]]:
    lines: Iterator[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    # R's write.table puts a backslash before a quotation mark inside a value.
    escape = "\\" if separator == " " and '\\"' in text else None
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, escapechar=escape)


def _usual_width(sample: str, separator: str) -> tuple[int, float]:
    """The commonest number of fields above one, and the share of rows that have it."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # After an unclosed quotation mark, the rows before it will do.
        widths.update(map(len, islice(filter(any, _parse(sample, separator)), 200)))
    count, width = max(((n, width) for width, n in widths.items() if width > 1), default=(0, 1))
    return width, count / max(widths.total(), 1)


def _find_separator(sample: str, extension: str) -> str:
    shares = {mark: _usual_width(sample, mark)[1] for mark in _SEPARATORS}
    spaces = shares.pop(" ")
    best = max(shares, key=shares.__getitem__)
    # Any prose splits at spaces, so they need better evidence than the other marks.
    possible = spaces >= 0.5 and (shares[best] < 0.25 or extension in (".txt", ".dat"))
    return " " if possible and spaces > shares[best] else best


def _split(text: bytes, separator: str, width: int) -> tuple[pa.Table, dict[int, list[str]]]:
    """The rows of the usual width, and the others by position."""
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    types = {str(position): pa.string() for position in range(width)}
    # Arrow knows row numbers only on one thread.
    read = pa.csv.ReadOptions(use_threads=False, block_size=1 << 22, column_names=list(types))
    parse = pa.csv.ParseOptions(delimiter=separator, invalid_row_handler=set_aside)
    parse.newlines_in_values, parse.ignore_empty_lines = True, False
    convert = pa.csv.ConvertOptions(column_types=types, check_utf8=False)
    try:
        cells = pyarrow.csv.read_csv(pa.BufferReader(text), read, parse, convert)
    except pa.ArrowInvalid:
        _check_quotes(text, separator)
        raise
    end = b"\n" if b"\n" in text else b"\r"
    if b'"' in text and text.count(end) + (text[-1:] != end) > len(cells) + len(odd):
        _check_quotes(text, separator)
    return cells, {at: next(_parse(line, separator), []) for at, line in odd.items()}


def _check_quotes(text: bytes, separator: str) -> None:
    """A value may span lines because a stray quotation mark swallowed the rows below it."""
    rows = csv.reader(io.StringIO(text.decode(), newline=None), delimiter=separator, strict=True)
    done: list[int] = []
    try:
        done.extend(map(len, rows))
    except csv.Error:
        raise DataError(f"Close or remove the quotation mark in row {len(done) + 1}.") from None
