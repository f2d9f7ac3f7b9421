"""Codes that stand for a missing answer, though the data do not declare them."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from glmreport.data.names import Names
from glmreport.design import frames
from glmreport.errors import DataError, SpecificationError, n_rows, unknown

_TELL = "(answer|say|respond|reply|state|tell|disclose|specify|share|report|comment|identify)"
_NO_ANSWER = re.compile(
    rf"(refus(ed|al)|declined?)(( to)? {_TELL})?|(do|does|did) ?n[o']?t know( \w+)?|"
    r"dk|rf|ref|n ?a|n\.a\.|iap|niu|n\.i\.u|out of universe|unknown|unsure|"
    r"(item |system |user )?missing( (data|values?|answer|response|code|info\w*|by design))?|"
    r"(legitimate |valid )?skip(ped)?( on web)?|blank|inapplicable|(does|did) ?n[o']?t apply|"
    r"no (answer|response|reply|data|information)( \w+)?|non ?-?response|"
    r"not (applicable|answered|ascertained|asked|available|known|reported|stated|sure|in universe)|"
    rf"(i )?(prefer|would rather|rather)(red)? not( to)? {_TELL}|can(no|')?t (say|choose|remember)|"
    r"wei(ß|ss) nicht|keine angabe|verweigert|ne sait pas|refus|sans réponse|no sabe|no contesta|"
    r"weet niet|non sa|não sabe"
)
_NINES = (99, 999, 9_999, 99_999, 999_999)
_DECIMALS = (99.9, 999.9, 999.99, 9_999.9, 9_999.99)
#: What survey programs write for no answer. A lone 999 may be an outlier, but a lone −99 is not.
_NEGATIVE_CODES = (-7, -8, -9, -66, -77, -88, -97, -98, -888, -998, *(-code for code in _NINES))
_POSITIVE_CODES = (77, 88, 777, 888, *(code - less for code in _NINES for less in (0, 1, 2)))
_CODES = (*_NEGATIVE_CODES, *_POSITIVE_CODES, *_DECIMALS, *(-code for code in _DECIMALS))
_FEWEST_REPEATS = 2
_MOST_STEPS = 12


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
    frame: pd.DataFrame, names: Names, declared: Mapping[str, Any], outcome: Collection[str] = ()
) -> None:
    """Refuse all such codes at once. A column that is `declared` to have none is not checked."""
    found, places, refused = {}, [], []
    for name, values in (pair for pair in frame.items() if declared.get(pair[0]) != []):
        words, suspects = names.levels.get(name, {}), []
        is_amount = not isinstance(values.dtype, pd.CategoricalDtype) or name in outcome
        if is_amount and not any(map(_says_no_answer, words.values())):
            # Codes that are declared now come too late for a column that was computed from them.
            items = names.codebook.items(name, _says_no_answer)
            suspects = [(item, its, own) for item, its in items if (own := _labelled(item, its))]
        whose = f", from which {name!r} was computed," if suspects else ""
        if not suspects and name not in declared:
            suspects = [(values, words, _own_codes(name, values, names, name in outcome))]
        for column, its, codes in (each for each in suspects if each[2]):
            found[column.name] = codes
            refused.append(name)
            places += [f"{column.name!r}{whose} is {_place(column, its, code)}" for code in codes]
    if found:
        raise DataError(
            f"Some values look like codes for a missing answer: {'; '.join(places)}. To leave "
            f"those rows out, give missing={found!r} to read_data. If a column's values are all "
            f"real, give it no codes, with missing={{{refused[0]!r}: []}} in fit or wrap."
        )


def _place(column: pd.Series, words: Mapping[Any, str], code: Any) -> str:
    count, label = int((column == code).sum()), f" ({words[code]!r})" if code in words else ""
    return f"{code!r}{label} in {n_rows(count)}"


def _own_codes(name: str, column: pd.Series, names: Names, is_outcome: bool) -> list[Any]:
    words = names.levels.get(name, {})
    codes = _labelled(column, words)
    if column.dtype.kind in "if":
        # A label makes 999 no more of an amount, unless it is such as "999 or more".
        amounts = {c for c, text in words.items() if re.match(rf"{c}( ?\+| or | and |$)", text)}
        return sorted({*codes, *_far_out(column.to_numpy())} - amounts)
    if not is_outcome:  # A level to which the user gave words is meant to be reported.
        return [code for code in codes if code not in names.own_levels.get(name, {})]
    if not words and column.dtype == "category" and column.cat.ordered:
        texts = dict(enumerate(map(str, column.cat.categories)))
        return [texts[place] for place in _labelled(column.cat.codes, texts)]
    return codes


@cache
def _says_no_answer(text: str) -> bool:
    """Also where it follows its code, or is one of several reasons, as in "-8. DK/Refused"."""
    text = re.sub(r"^[-\d.:)\s]+|\(.*?\)|[\[\]*]", "", text.casefold().replace("’", "'"))
    reasons = re.split(r"(?<!\bn)/|[,;:]| - | or ", text)
    return bool(_NO_ANSWER.fullmatch(reasons[0].replace("n/a", "na").strip(" .")))


def _labelled(column: pd.Series, words: Mapping[Any, str]) -> list[Any]:
    codes = [code for code, text in words.items() if _says_no_answer(text)]
    if sum("sure" in text.casefold().split() for text in words.values()) > 1:  # a scale of sureness
        codes = [code for code in codes if "sure" not in words[code].casefold()]
    if not codes:
        return []
    values = pd.Index(frames.as_numbers(column).unique())
    codes, answers = [code for code in codes if code in values], values[~values.isin(codes)]
    # "Refused" beside "Accepted" alone is an answer, and so is "Unsure" in the middle of a scale.
    if len(answers) < 2:
        return []
    middle = values.dtype.kind in "iuf" and len(answers) < len(words)
    return [c for c in codes if not (middle and answers.min() < c < answers.max() < c + len(words))]


def _far_out(values: Any) -> list[float]:
    """The usual codes, where a gap that chance would not leave parts them from all other values."""
    low, high = values.min(), values.max()
    if low not in (-1, *_CODES) and high not in _CODES:
        return []
    distinct, counts = np.unique(values, return_counts=True)
    usual = np.isin(distinct, _CODES)
    usual |= (distinct == -1) & (low in (-1, *_NEGATIVE_CODES)) & ~np.any(np.abs(distinct) < 1)
    rest = distinct[~usual]
    if len(rest) < 2:
        return []
    spread, step = np.ptp(rest), np.diff(rest).min()
    if step > 1 and high - low <= _MOST_STEPS * step and not (np.diff(distinct) % step).any():
        return []  # values that were set in even steps, as are prices of 9, 19, 29 and 99
    below = distinct < rest[0] - spread
    if rest[0] >= -1:  # a variable that is otherwise not negative needs less of a gap
        others = values[values >= rest[0]]
        below |= (distinct < 0) & (len(values) - len(others) > 1 or rest[0] - low > others.std())
    above = distinct > rest[-1] + spread
    if (above & usual).any():  # beside one code, another such as 88 needs less of a gap
        above = distinct > rest[-1] + spread / 2
    repeated = counts[above].sum() >= _FEWEST_REPEATS
    codes = distinct[usual & (below | (above & repeated))].tolist()
    return [code if code % 1 else int(code) for code in codes]
