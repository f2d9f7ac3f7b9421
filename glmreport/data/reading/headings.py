"""Column names, and the headings that Qualtrics and REDCap write."""

import unicodedata
from collections import Counter

from glmreport.errors import DataError, listing

Rows = dict[int, list[str]]

_QUALTRICS = {"StartDate", "EndDate", "Progress", "Duration (in seconds)", "RecordedDate"}
_REDCAP = {"Record ID", "Event Name", "Repeat Instrument", "Survey Timestamp", "Complete?"}


def qualtrics_rows(head: Rows, top: int) -> tuple[int, list[str]]:
    """The last row of headings, and each column's question if Qualtrics gave it."""
    below = [at for at in head if at > top][:2]
    ids = [at for at in below if any(cell[2:].startswith("ImportId") for cell in head[at])]
    if not below or below[0] in ids:
        return max([top, *ids]), []
    # Workbooks and legacy exports have no ids, and their questions may be in any language.
    pairs = set(zip(head[top], head[below[0]], strict=True))
    wordy = {name for name, text in pairs if text and not any(map(str.isdigit, text))}
    known = {("V1", "ResponseID"), ("ResponseId", "Response ID"), ("StartDate", "Start Date")}
    if ids or pairs & known or len(wordy & _QUALTRICS) > 3:
        return max([below[0], *ids]), [" ".join(text.split()) for text in head[below[0]]]
    return top, []


def column_names(headings: dict[int, str], top: int, is_qualtrics: bool) -> dict[int, str]:
    """A name for each column. Survey tools repeat headings, so there the position is added."""
    names = {i: unicodedata.normalize("NFC", h) or f"column_{i + 1}" for i, h in headings.items()}
    if is_qualtrics or any(name in _REDCAP or "(choice=" in name for name in names.values()):
        counts = Counter(names.values())
        names |= {i: f"{name}_{i + 1}" for i, name in names.items() if counts[name] > 1}
    if repeated := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise DataError(
            f"Row {top + 1} gives more than one column the name {listing(repeated)}. "
            "Give each column a name of its own."
        )
    return names
