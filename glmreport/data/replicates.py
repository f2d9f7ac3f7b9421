"""A survey's replicate weights, and how much each counts toward a variance."""

import re
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from glmreport.data.sample import Replicates
from glmreport.design import Array
from glmreport.errors import DataError, SpecificationError, listing, unknown

_SUCCESSIVE = "successive-difference"
_METHODS = ("jackknife", "jk1", "jk2", "jkn", "brr", "fay", "bootstrap", _SUCCESSIVE, "acs")
_ALIASES = dict.fromkeys(["sdr", f"{_SUCCESSIVE}s"], _SUCCESSIVE)
_ROUNDING = 5e-3  # of a ratio of two published weights


def replicate_columns(given: Any, columns: list[Any], weights: str | None) -> list[str]:
    names = [] if isinstance(given, str) else list(given)
    if isinstance(given, str):
        with suppress(re.error):
            names = [name for name in columns if re.match(given, str(name)) and name != weights]
    if len(names) < 2 or not all(isinstance(name, str) for name in names) or weights in names:
        raise SpecificationError(
            "replicates takes the names of two or more columns other than the weights, or the "
            f"start of their names, such as 'repwt'. The columns are {listing(columns)}."
        )
    return list(dict.fromkeys(names))


def replicates_of(
    frame: pd.DataFrame, weights: Array, given: Any, rho: Any, scale: Any
) -> Replicates:
    if given is None:
        raise SpecificationError(
            f"Replicate weights need their method, from the survey's documentation: "
            f"{listing(_METHODS)}."
        )
    method = re.sub("[ _]", "-", str(given).lower())
    if (method := _ALIASES.get(method, method)) not in _METHODS:
        raise unknown("method of replication", given, _METHODS)
    if rho is not None and not (method == "fay" and isinstance(rho, Real) and 0 <= float(rho) < 1):
        raise SpecificationError("rho is for method='Fay', and lies from 0 to below 1.")
    values, used, count = np.nan_to_num(frame.to_numpy(float).T), weights > 0, frame.shape[1]
    means = values.mean(axis=0)[used]
    if np.abs(means - 1).sum() < np.abs(means - weights[used]).sum() / 2:
        values = values * weights  # Some files hold the factors by which the weights change.
    totals = values.sum(axis=1) / weights.sum()
    if (odd := (totals < 0.1) | (totals > 10)).any():
        raise DataError(
            f"The replicate {frame.columns[odd.argmax()]!r} adds up to {totals[odd.argmax()]:.3g} "
            "times the weights. Check that it is a replicate of these weights."
        )
    if method in ("jackknife", "jkn", "fay", "brr") and scale is None:
        ratios = values.compress(used, axis=1) / weights[used]
        if method.startswith("j"):
            scale = _jackknife_scales(ratios, method == "jkn")
        elif method == "fay" and rho is None:
            rho = _fay(ratios[0])
        elif method == "brr" and ratios.min() > 0:
            raise DataError(
                f"No row has a weight of 0 in {frame.columns[0]!r} or the other replicates, as "
                "half would in BRR. Use method='Fay', with the survey's rho."
            )
    usual = {
        "jk1": (count - 1) / count,
        "jk2": 1,
        "brr": 1 / count,
        "fay": 1 / (count * (1 - (rho or 0)) ** 2),
        "bootstrap": 1 / (count - 1),
    }
    scales = _checked(usual.get(method, 4 / count) if scale is None else scale, count)
    return Replicates(method, tuple(frame.columns), values, scales, rho)


def _checked(scale: Any, count: int) -> Array:
    with suppress(TypeError, ValueError):
        scales = np.broadcast_to(np.asarray(scale, dtype=float), count)
        if np.isfinite(scales).all() and scales.min() >= 0 and scales.any():
            return scales
    raise SpecificationError(f"scale is a number above 0, or one for each of {count} replicates.")


def _jackknife_scales(ratios: Array, stratified: bool) -> Any:
    """A replicate within strata leaves most weights alone, and raises the rest by n / (n − 1)."""
    count, alone = len(ratios), np.abs(ratios - 1) < _ROUNDING
    raised = (ratios > 1) & ~alone
    # Among hundreds of replicates, even those of one stratum raise the weights by very little.
    if not (alone.any(axis=1) & raised.any(axis=1)).all() or alone.mean() < 0.25:
        if stratified:
            raise DataError(
                "These replicates were adjusted, so they do not show their strata. Give scale, "
                "with (n − 1) / n for each, where its stratum has n PSUs."
            )
        return (count - 1) / count
    if not stratified and (ratios == 0).any(axis=0).mean() < 0.9:  # one replicate for each pair
        return 1
    return [1 / np.median(row[up]) for row, up in zip(ratios, raised, strict=True)]


def _fay(ratios: Array) -> float:
    lowered = ratios[ratios < 1 - _ROUNDING]
    if not len(lowered) or np.ptp(np.percentile(lowered, [10, 90])) > _ROUNDING:
        raise SpecificationError(
            "These replicates were adjusted, so they do not show Fay's coefficient. Give it as "
            "rho, from the survey's documentation."
        )
    return round(float(np.median(lowered)), 3)
