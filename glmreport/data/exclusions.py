"""Leave rows out for stated reasons, and count them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from warnings import warn

import numpy as np
import pandas as pd

from glmreport.data.sample import Sample
from glmreport.design import Array, frames
from glmreport.design.expression import callers_names
from glmreport.errors import DataError, GlmReportWarning, SpecificationError, listing, unknown
from glmreport.results.model import Exclusion

_QUOTED = re.compile(r"""(['"])(.*?)\1""")


def exclude(data: Any, reasons: Mapping[str, str]) -> Sample:
    """The sample without the rows that each query selects, in order, with the counts.

    The Method and `flow_diagram` report them. On a survey this defines a domain: the rows that
    are left out stay in its design, as correct standard errors need.

    Parameters
    ----------
    data
        A pandas or polars DataFrame, which is never changed, or a `Sample`.
    reasons
        A mapping from each reason, in the paper's words, to a pandas query of the rows to leave
        out. A missing value is not below, above or equal to anything; ``"age.isna()"`` finds it.

    Examples
    --------
    >>> import pandas as pd
    >>> data = pd.DataFrame({"age": [15, 30, 17, 41, 52], "check": [0, 1, 1, 0, 1]})
    >>> exclude(data, {"under 18": "age < 18", "failed the check": "check == 0"})
    <glmreport sample: N = 2; 2 excluded (under 18); 1 excluded (failed the check)>
    """
    sample, names = Sample.of(data), callers_names()
    pairs = reasons.items() if isinstance(reasons, Mapping) else ()
    if not pairs or not all(isinstance(text, str) and text.strip() for p in pairs for text in p):
        raise SpecificationError(
            "exclude takes a mapping from each reason to a query, as in {'under 18': 'age < 18'}."
        )
    for reason, query in pairs:
        sample = without(sample, reason, _selected(sample, reason, query, names))
    return sample


def without(sample: Sample, reason: str, selected: Array) -> Sample:
    if selected.all():
        raise DataError(
            f"Excluding for {reason!r} leaves none of the {sample.n:,} rows. A query selects the "
            "rows to leave out, and not those to keep."
        )
    exclusions = (*sample.exclusions, Exclusion(reason, int(selected.sum())))
    return replace(sample, rows=sample.rows[~selected], exclusions=exclusions)


def _selected(sample: Sample, reason: str, query: str, names: Mapping[str, Any]) -> Array:
    bare = _QUOTED.sub("", re.sub("`.*?`", "", query))
    words = set(re.findall(r"(?<![\w.@])\w+", bare))
    used = [name for name in sample.columns if name in words or f"`{name}`" in query]
    if re.search(r"[=!]=\s*(None|NA|(@?np\.)?nan|NaN)\b", bare):
        raise SpecificationError(
            f"Nothing equals a missing value, so the query {query!r} cannot find one. Write it as "
            "in 'age.isna()'."
        )
    for name in (n for n in map(str, sample.columns) if re.search(r"\w[. ]\w", n) and n in bare):
        raise SpecificationError(f"In the query {query!r}, put the column in backticks: `{name}`.")

    def evaluated(imputation: int | None) -> Array:
        frame = sample.select(used, imputation)
        frame = pd.DataFrame({name: frames.as_numbers(frame[name]) for name in frame}, frame.index)
        try:
            found = frame.eval(query, engine="python", local_dict=dict(names))
        except pd.errors.UndefinedVariableError as error:
            name = re.sub(r".*?'(BACKTICK_QUOTED_STRING_)?(.*)'.*", r"\2", str(error))
            raise unknown(f"column for the query {query!r} named", name, sample.columns) from None
        except Exception as error:  # the user's own code can raise anything
            raise SpecificationError(
                f"The query {query!r}, for {reason!r}, cannot be computed: {error}"
            ) from None
        if not used or not isinstance(found, pd.Series) or not pd.api.types.is_bool_dtype(found):
            raise SpecificationError(
                f"The query {query!r}, for {reason!r}, must be true or false for each row, as "
                f"'age < 18' is{'' if used else ', but it names no column'}. The columns are "
                f"{listing(sample.columns)}."
            )
        return np.asarray(found.to_numpy(dtype=bool, na_value=False))

    found = evaluated(None)
    _check_values(sample.select(used), query)
    imputations = sample.imputations
    asks_for_missing = re.search(r"\.(is|not)(na|null)\(", query)
    if not imputations or asks_for_missing or not (own := imputations.values.keys() & used):
        return found
    first = evaluated(0)
    if any((evaluated(number) != first).any() for number in range(1, imputations.m)):
        raise DataError(
            f"The query {query!r} selects other rows in each imputed data set, because "
            f"{listing(sorted(own))} was imputed, and pooling needs the same rows in all. Exclude "
            "before imputing."
        )
    return first


def _check_values(frame: pd.DataFrame, query: str) -> None:
    """A value that is mistyped, or is only the label of a code, would quietly select no row."""
    for found in re.finditer(rf"[=!]=\s*{_QUOTED.pattern}", query):
        if ".str" not in query and not (frame.astype(str) == found[2]).any(axis=None):
            warn(
                f"No row has the value {found[2]!r} of the query {query!r} in {listing(frame)}. If "
                "it labels a code, compare with the code.",
                GlmReportWarning,
                4,
            )
