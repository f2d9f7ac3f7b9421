"""The outcome, checked and coded for its kind of model."""

import ast
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.expression import Syntax
from glmreport.design.frames import as_numbers, numeric
from glmreport.design.variables import Variable
from glmreport.errors import DataError, SpecificationError, listing, n_rows, unknown

MOST_CATEGORIES = 30
_LOGS = {"log": math.e, "log2": 2.0, "log10": 10.0}
# Each may follow its code, and be followed by an explanation, as in "1. Yes, once".
_YES, _NO = (
    re.compile(rf"[\d\W]*({words})($|[,.:;]| [-–(])", re.IGNORECASE)
    for words in (
        "yes|y|true|present|positive|ja|oui|s[iíì]|sim|tak|да|是",
        "no|n|false|absent|negative|nein|nee|nej|nei|non|não|nie|нет|否",
    )
)
_NEGATIONS = ("not", "no", "non", "un", "in", "dis")


@dataclass(frozen=True)
class Response:
    """`y` holds numbers, successes, or each row's place in `categories`.

    A binary outcome's `categories` are the non-event and then the event.
    """

    name: str
    y: Array
    trials: Array | None = None
    categories: tuple[Any, ...] = ()
    #: The words for the categories that have any, for messages.
    words: Mapping[Any, str] = field(default_factory=dict)

    def take(self, rows: Any, dtype: Any = float) -> "Response":
        trials = None if self.trials is None else self.trials[rows].astype(dtype)
        return replace(self, y=self.y[rows].astype(dtype), trials=trials)

    def named(self, place: int) -> str:
        value = self.categories[place] if self.categories else place
        return f"{value!r}, {self.words[value]!r}" if value in self.words else repr(value)

    @property
    def size(self) -> Any:
        return 1 if self.trials is None else self.trials


def log_base(syntax: Syntax) -> float | None:
    """The base, if the outcome is the logarithm of one variable."""
    tree = syntax.tree
    if not isinstance(tree, ast.Call) or [type(each) for each in tree.args] != [ast.Name]:
        return None
    return _LOGS.get(ast.unparse(tree.func).removeprefix("np.").removeprefix("numpy."))


def _levels(name: str, values: pd.Series) -> tuple[Any, ...]:
    levels = Variable(name, values).levels
    if len(levels) < 2:
        raise DataError(f"The outcome {name!r} is {levels[0]!r} in every row; it has to vary.")
    return levels


def _rows(wrong: Any, values: Array) -> str:
    return f"{n_rows(int(np.sum(wrong)))} (such as {values[np.argmax(wrong)]:g})"


def binary(name: str, values: pd.Series, event: Any, words: Mapping[Any, str]) -> Response:
    """The event is `event`, else the affirmative value, else the higher or last one."""
    levels = _levels(name, values)
    if len(levels) > 2:
        raise DataError(
            f"A binary outcome has two values, but {name!r} has {len(levels):,}: "
            f"{listing(levels, 6)}. Use family='poisson' for counts, 'ordinal' or 'multinomial' "
            "for categories, or trials= for successes out of several tries."
        )
    if as_numbers(values).dtype.kind in "iufb":
        levels = tuple(sorted(levels))
    elif not values.cat.ordered and levels == tuple(sorted(levels, key=str)):
        # Capitals sort first, which would make "no" the event beside "Yes".
        levels = tuple(sorted(levels, key=lambda level: str(level).casefold()))
    if event is not None and event not in levels:
        raise unknown(f"value of {name!r} to be the event:", event, levels)
    first, second = (str(words.get(level, level)).strip() for level in levels)
    stem, other = (re.sub(r"^[\d\W]+|[\W_]", "", text.casefold()) for text in (first, second))
    # Whoever codes "Uninsured" as 1 and "Insured" as 0 has chosen the event.
    negated = levels != (0, 1) and other in (prefix + stem for prefix in _NEGATIONS)
    if event is None and (negated or (_YES.match(first) and _NO.match(second))):
        event = levels[0]
    categories = levels[::-1] if event == levels[0] else levels
    return Response(name, (values == categories[1]).to_numpy(dtype=float), None, categories)


def counts(name: str, values: pd.Series, whole: bool = True) -> Response:
    y = numeric(name, values, "A count").to_numpy(dtype=float)
    if (wrong := (y < 0) | (whole & (y != y.round()))).any():
        raise DataError(
            f"A count is a whole number of 0 or more, which {name!r} is not in {_rows(wrong, y)}. "
            "For a rate, give the count with exposure=; for an amount, use family='gamma' or "
            "'linear'."
        )
    if not y.any():
        raise DataError(f"The outcome {name!r} is 0 in every row; it has to vary.")
    return Response(name, y)


def successes(name: str, values: pd.Series, trials: pd.Series) -> Response:
    y = numeric(name, values, "The number of successes").to_numpy(dtype=float)
    size = numeric(str(trials.name), trials, "The number of trials").to_numpy(dtype=float)
    if (wrong := (size < 1) | (size != size.round())).any():
        raise DataError(
            f"The trials {trials.name!r} must be whole numbers of 1 or more, which fails in "
            f"{_rows(wrong, size)}."
        )
    if (wrong := (y < 0) | (y > size) | (y != y.round())).any():
        raise DataError(
            f"With trials, {name!r} must count successes, from 0 to {trials.name!r}, which fails "
            f"in {_rows(wrong, y)}. Multiply a proportion by its trials."
        )
    return Response(name, y, size)


def amounts(name: str, values: pd.Series, positive: bool = False) -> Response:
    y = numeric(name, values, "The outcome of this family").to_numpy(dtype=float)
    if y.min() == y.max():
        raise DataError(f"The outcome {name!r} is {y[0]:g} in every row; it has to vary.")
    if positive and (y <= 0).any():
        raise DataError(f"A gamma outcome is above 0, which {name!r} is not in {_rows(y <= 0, y)}.")
    return Response(name, y)


def categories(name: str, values: pd.Series, ordinal: bool) -> Response:
    levels = _levels(name, values)
    if as_numbers(values).dtype.kind not in "iufb" and ordinal and not values.cat.ordered:
        raise SpecificationError(
            f"The ordinal outcome {name!r} is text with no order. Give it one, from low to high: "
            f"data[{name!r}] = pd.Categorical(data[{name!r}], [{listing(levels)}], ordered=True), "
            "with the categories rearranged as needed."
        )
    if len(levels) > MOST_CATEGORIES:
        raise DataError(
            f"The outcome {name!r} has {len(levels):,} categories, and the limit is "
            f"{MOST_CATEGORIES}. Merge some, or use a family for counts or continuous outcomes."
        )
    places = pd.Index(levels).get_indexer(np.asarray(values))
    return Response(name, places.astype(float), None, levels)
