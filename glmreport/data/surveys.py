"""Read a survey's design from its columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glmreport.data.exclusions import without
from glmreport.data.replicates import replicate_columns, replicates_of
from glmreport.data.sample import Sample, Survey
from glmreport.design import Array, frames, native
from glmreport.errors import DataError, SpecificationError, n_rows


def survey(
    data: Any,
    weights: str | None = None,
    *,
    strata: str | None = None,
    psu: str | None = None,
    fpc: str | None = None,
    replicates: str | Sequence[str] | None = None,
    method: str | None = None,
    rho: float | None = None,
    scale: float | Sequence[float] | None = None,
) -> Sample:
    """A complex sample, whose models are weighted and have design-based standard errors.

    Give it the whole survey, and pick a subpopulation with `exclude`.

    Parameters
    ----------
    data
        A pandas or polars DataFrame, which is never changed, or a `Sample`.
    weights
        The column of sampling weights. Rows with a weight of 0 are excluded, and counted.
    strata, psu
        The columns of strata and of primary sampling units, whose codes may repeat across strata.
    fpc
        A column with the number of PSUs in the stratum's population or, if none is above 1, with
        its sampling fraction.
    replicates
        In place of those three, the columns of replicate weights, or a regular expression that
        their names start with.
    method
        How they were made: ``"jackknife"`` (or ``"JK1"``, ``"JK2"``, ``"JKn"``), ``"BRR"``,
        ``"Fay"``, ``"bootstrap"`` or ``"successive-difference"`` (or ``"ACS"``).
    rho
        Fay's coefficient. By default it is read from the weights.
    scale
        The multiplier of each replicate's squared deviation, or one for all, where the survey's
        documentation gives another than the method's own.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 2, 4, 9], "w": [30, 30, 10, 10], "area": list("aabb")})
    >>> model = gr.fit("y ~ 1", survey(data, "w", strata="area"), "linear", ci="delta")
    >>> gr.coefficients(model)[["estimate", "std_error"]].round(2)
       estimate  std_error
    0      2.75       0.73
    """
    sample = Sample.of(data)
    given = {"weights": weights, "strata": strata, "psu": psu, "fpc": fpc}
    columns = {role: name for role, name in given.items() if name is not None}
    _check_request(sample, columns, replicates, (method, rho, scale))
    others = [] if replicates is None else replicate_columns(replicates, sample.columns, weights)
    frame = frames.select(sample.data, [*columns.values(), *others])
    amounts = [name for name in (weights, fpc, *others) if name is not None]
    known = _usable(frame, amounts, sample.rows)
    own = frame if known.all() else frame[known]
    in_stratum = _codes(own, strata, np.zeros(len(own), dtype=int))
    within = _codes(own, psu, np.arange(len(own)))
    _, first, units = np.unique(
        in_stratum * len(own) + within, return_index=True, return_inverse=True
    )
    sizes = np.bincount(in_stratum[first])
    if sizes.max() < 2:
        raise DataError(
            f"No stratum has two PSUs in {psu or strata!r}, which leaves nothing from which to "
            "estimate a variance. Check that strata and psu name the right columns."
        )
    fractions = np.zeros(len(sizes))
    if fpc is not None:
        fractions = _fractions(own[fpc], in_stratum, sizes, own.get(strata))
    psus, each = np.full(len(frame), -1), np.zeros(len(frame))
    psus[known] = units
    if weights is not None:
        each[known] = own[weights]
    else:
        each[known] = 1 if fpc is None else 1 / fractions[in_stratum]
    made = replicates_of(frame[others], each, method, rho, scale) if others else None
    sample = replace(sample, survey=Survey(each, psus, in_stratum[first], fractions, columns, made))
    if (unweighted := each[sample.rows] == 0).all():
        raise DataError(f"The weights in {weights!r} are all 0, which leaves no rows.")
    return without(sample, "a sampling weight of 0", unweighted) if unweighted.any() else sample


def _check_request(
    sample: Sample, columns: dict[str, str], replicates: Any, options: tuple[Any, ...]
) -> None:
    for role in (role for role, name in columns.items() if not isinstance(name, str)):
        raise SpecificationError(f"Give {role} as the name of a column in the data.")
    if sample.survey:
        raise SpecificationError("This sample has a survey design already. Give it all at once.")
    if sample.imputations and sample.imputations.method:
        raise SpecificationError(
            "These imputations know nothing of the design, so they would bias a weighted model. "
            "Call survey first, and then impute."
        )
    if replicates is not None and list(columns) != ["weights"]:
        raise SpecificationError(
            "Replicate weights go with the full sample's weights, and stand in for strata, psu "
            "and fpc. Give weights, replicates and method."
        )
    if replicates is None and any(option is not None for option in options):
        raise SpecificationError("method, rho and scale describe replicates, so name those too.")
    if not columns:
        raise SpecificationError("survey needs the column of weights, strata, psu or fpc.")


def _usable(frame: pd.DataFrame, amounts: list[str], rows: Array) -> Array:
    """Which rows have a design, as each that is not excluded must. Amounts become floats."""
    known = np.ones(len(frame), dtype=bool)
    for name in frame:
        values = frame[name]
        faults = {"missing": values.isna().to_numpy()}
        if name in amounts:
            numbers = frames.numeric(name, values.infer_objects(), "A weight or a population size")
            own = numbers.to_numpy(dtype=float, na_value=np.nan)
            faults |= {"negative": own < 0, "infinite": np.isinf(own)}
            if values.dtype != float:
                frame[name] = own
        for fault, where in (pair for pair in faults.items() if pair[1].any()):
            if count := int(where[rows].sum()):
                raise DataError(
                    f"The design's column {name!r} is {fault} in {n_rows(count)}, "
                    f"such as row {rows[where[rows]][0] + 1:,}. Correct it or, if those rows are "
                    "not part of the sample, exclude them first."
                )
            known &= ~where
    return known


def _codes(frame: pd.DataFrame, name: str | None, default: Array) -> Array:
    if name is None:
        return default
    numeric = frame[name].dtype.kind in "iuf"
    return np.asarray(
        pd.factorize(frame[name] if numeric else frames.identifiers(name, frame[name]), sort=True)[
            0
        ]
    )


def _fractions(fpc: pd.Series, strata: Array, sizes: Array, names: pd.Series | None) -> Array:
    def where(stratum: Any) -> str:
        return "" if names is None else f" in stratum {native(names[strata == stratum].iloc[0])!r}"

    low, high = fpc.groupby(strata).agg(["min", "max"]).to_numpy().T
    if (varies := ~np.isclose(low, high, atol=0)).any():
        raise DataError(
            f"{fpc.name!r} has several values{where(varies.argmax())}, but fpc is one population "
            "size or sampling fraction for each stratum."
        )
    if (wrong := high < sizes if high.max() > 1 else high == 0).any():
        place = wrong.argmax()
        raise DataError(
            f"{fpc.name!r} is {high[place]:g}{where(place)}, from which {sizes[place]:,} PSUs were "
            "sampled. Give every stratum's number of PSUs in the population, or every one's "
            "sampling fraction."
        )
    if np.allclose(high, sizes if high.max() > 1 else 1):
        raise DataError(
            f"{fpc.name!r} says that every PSU of the population was sampled, which leaves no "
            "sampling error at this stage. Leave out fpc."
        )
    return np.asarray(sizes / high if high.max() > 1 else high)
