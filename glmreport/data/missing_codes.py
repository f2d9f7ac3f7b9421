"""Codes that stand for a missing answer, though the data do not declare them."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from glmreport.data.names import Names
from glmreport.design import frames
from glmreport.errors import DataError, SpecificationError, unknown

_NO_ANSWER = re.compile(
    r"refus(ed|al)( to \w+| answer)?|declined?( to \w+)?|(do|does|did) ?n[o']?t know( \w+)?|"
    r"dk|rf|ref|n ?a|n\.a\.|iap|(item |system |user )?missing( \w+)?|unknown|unsure|"
    r"(legitimate |valid )?skip(ped)?( on web)?|blank|inapplicable|(does|did) ?n[o']?t apply|"
    r"no (answer|response|reply|data|information)( \w+)?|non ?-?response|"
    r"not (applicable|answered|ascertained|asked|available|known|reported|stated|sure|in universe)|"
    r"(i )?(prefer|would rather|rather)(red)? not( to)? \w+|can(no|')?t (say|choose|remember)|"
    r"wei(ß|ss) nicht|keine angabe|verweigert|ne sait pas|refus|sans réponse|no sabe|no contesta|"
    r"weet niet|non sa|não sabe"
)
_NINES = (99, 999, 9_999, 99_999, 999_999)
#: What survey programs write for no answer. A lone 999 may be an outlier, but a lone −99 is not.
_NEGATIVE_CODES = (-7, -8, -9, -66, -77, -88, -97, -98, -888, -998, *(-code for code in _NINES))
_POSITIVE_CODES = (77, 88, 777, 888, *(code - less for code in _NINES for less in (0, 1, 2)))
_FEWEST_REPEATS = 3


def codes_by_column(missing: Any, columns: Iterable[Any]) -> dict[str, list[Any]]:
    if missing is None:
        return {}
    if not isinstance(missing, Mapping):
        raise SpecificationError("missing maps variables to codes, as in {'age': [-99, 999]}.")
    for name in missing.keys() - set(columns):
        raise unknown("variable with missing codes named", name, columns)
    return {name: np.ravel(np.array(own, dtype=object)).tolist() for name, own in missing.items()}


def without_codes(frame: pd.DataFrame, codes: Mapping[str, list[Any]]) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for name in codes.keys() & set(frame.columns):
        frame[name] = frame[name].mask(frame[name].isin(codes[name]))
    return frame


def check_codes(
    frame: pd.DataFrame, names: Names, settled: Collection[str], outcome: Collection[str] = ()
) -> None:
    """Refuse all such codes at once, apart from those in `settled` columns."""
    found = {}
    for name in (name for name in frame if name not in settled):
        column, words = frame[name], names.levels.get(name, {})
        codes = _labelled(column, words)
        if isinstance(column.dtype, pd.CategoricalDtype) and name not in outcome:
            # A level to which the user gave words is meant to be reported.
            codes = [code for code in codes if code not in names.own_levels.get(name, {})]
        elif column.dtype.kind in "if":
            codes += [code for code in _far_out(column.to_numpy()) if code not in words]
        if codes:
            found[name] = codes
    if not found:
        return
    places = [
        f"{name!r} is {code!r}"
        + (f" ({text!r})" if (text := names.levels.get(name, {}).get(code)) else "")
        + f" in {(count := int((frame[name] == code).sum())):,} row{'s' * (count != 1)}"
        for name, codes in found.items()
        for code in codes
    ]
    raise DataError(
        f"Some values look like codes for a missing answer: {'; '.join(places)}. To leave those "
        f"rows out, give missing={found!r} to read_data. If a column's values are all real, give "
        f"it no codes, with missing={{{next(iter(found))!r}: []}} in fit or wrap."
    )


def _says_no_answer(text: str) -> bool:
    """Also where it follows its code, or is one of several reasons, as in "-8. DK/Refused"."""
    text = re.sub(r"^[-\d.:)\s]+|\(.*?\)|[\[\]*]", "", text.casefold().replace("’", "'"))
    reasons = re.split(r"(?<!\bn)/|[,;:]| - | or ", text)
    return bool(_NO_ANSWER.fullmatch(reasons[0].replace("n/a", "na").strip(" .")))


def _labelled(column: pd.Series, words: Mapping[Any, str]) -> list[Any]:
    codes = [code for code, text in words.items() if _says_no_answer(text)]
    if not codes:
        return []
    values = pd.Index(frames.as_numbers(column).unique())
    codes, answers = [code for code in codes if code in values], values[~values.isin(codes)]
    # "Refused" beside "Accepted" alone is an answer, and so is "Unsure" in the middle of a scale.
    if len(answers) < 2:
        return []
    middle = values.dtype.kind in "iuf" and len(answers) < len(words)
    return [c for c in codes if not (middle and answers.min() < c < answers.max() < c + len(words))]


def _far_out(values: Any) -> list[int]:
    """The usual codes, where a gap that chance would not leave parts them from all other values."""
    low, high = values.min(), values.max()
    if low not in _NEGATIVE_CODES and high not in _POSITIVE_CODES:
        return []
    distinct, counts = np.unique(values, return_counts=True)
    usual = np.isin(distinct, [*_NEGATIVE_CODES, *_POSITIVE_CODES])
    usual |= (distinct == -1) & (low in _NEGATIVE_CODES) & (0 not in distinct)
    rest = distinct[~usual]
    if len(rest) < 2:
        return []
    spread = np.ptp(rest)
    below = distinct < rest[0] - spread
    if rest[0] >= -1:  # a variable that is otherwise not negative needs less of a gap
        others = values[values >= rest[0]]
        below |= (distinct < 0) & (len(values) - len(others) > 1 or rest[0] - low > others.std())
    above = distinct > rest[-1] + spread
    repeated = counts[above].sum() >= _FEWEST_REPEATS
    return [int(code) for code in distinct[usual & (below | (above & repeated))]]
