"""Count a sample's missing values, and tally the observed and the imputed ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from glmreport.data.names import Names
from glmreport.data.sample import Sample
from glmreport.design import Array, frames, native
from glmreport.design.frames import with_rows
from glmreport.errors import DataError, SpecificationError, unknown
from glmreport.results.missing import Distribution, Distributions, Missing, MissingData
from glmreport.results.variables import Variable

MOST_PANELS = 6
_MOST_GROUPS = 6
_MOST_BARS = 8


def _named(names: Names, name: str, levels: Sequence[object] = ()) -> Variable:
    label, words = names.labels.get(name), names.levels.get(name, {})
    return Variable(name, label or str(name), bool(label), words, tuple(map(native, levels)))


def _levels(values: pd.Series) -> pd.Index:
    return pd.Index(np.asarray(pd.factorize(values.dropna(), sort=True)[1]))


def missing_of(
    sample: Sample, names: Names, variables: Sequence[str], by: str | None
) -> MissingData:
    made = sample.imputations
    if made and not made.known:
        raise DataError(
            "These completed data sets came without the incomplete one, so it is not known what "
            "was missing. Give that to imputed as well."
        )
    if not (variables := [name for name in dict.fromkeys(variables) if name != by]):
        raise SpecificationError("There is nothing to count. Name some columns in variables.")
    gaps = with_rows(sample.select(variables)).isna()
    groups, split = [np.ones(len(gaps), bool)], None
    if by is not None:
        values = sample.select([by])[by]
        if len(levels := _levels(values)) > _MOST_GROUPS:
            raise SpecificationError(
                f"{by!r} has {len(levels):,} values, and a page holds {_MOST_GROUPS} groups."
            )
        groups = [*(values.isin([level]).to_numpy() for level in levels), *groups]
        split = _named(names, by, levels)

    def counts(marks: pd.Series) -> tuple[int, ...]:
        return tuple(int(marks[members].sum()) for members in groups)

    models = made.models if made else {}
    rows = (Missing(_named(names, n), counts(gaps[n]), models.get(n, "")) for n in variables)
    sizes = tuple(int(members.sum()) for members in groups)
    return MissingData(tuple(rows), sizes, counts(gaps.any(axis=1)), split, bool(sample.survey))


def distributions_of(
    sample: Sample, names: Names, variables: Sequence[str] | None
) -> Distributions:
    """Unless they are named, the variables with the most imputed values, in their own order."""
    if not sample.imputations:
        raise SpecificationError(
            "Nothing was imputed in these data. Give the sample that impute or imputed returned."
        )
    kept = (
        (name, own[own.index.isin(sample.rows)]) for name, own in sample.imputations.values.items()
    )
    filled = {name: own for name, own in kept if len(own)}
    if not filled or variables == []:
        raise SpecificationError("There are no imputed values to show.")
    if variables is None:
        most = sorted(filled, key=lambda name: -len(filled[name]))[:MOST_PANELS]
        shown = [name for name in filled if name in most]
    elif len(shown := list(dict.fromkeys(variables))) > MOST_PANELS:
        raise SpecificationError(f"A page holds {MOST_PANELS} variables, and not {len(shown)}.")
    for name in (name for name in shown if name not in filled):
        raise unknown("imputed variable named", name, filled)
    rows = (_distribution(names, n, sample.select([n])[n].dropna(), filled[n]) for n in shown)
    left_out = len(filled) - len(shown) if variables is None else 0
    return Distributions(tuple(rows), left_out, bool(sample.survey))


def _distribution(
    names: Names, name: str, observed: pd.Series, imputed: pd.DataFrame
) -> Distribution:
    drawn = pd.Series(imputed.to_numpy().ravel(order="F")).infer_objects()
    same_kind = isinstance(observed.dtype, pd.CategoricalDtype)
    every = pd.concat([observed, drawn.astype(observed.dtype) if same_kind else drawn])
    levels, cuts, whole, heap = _levels(every), np.empty(0), False, None
    numbers = frames.as_numbers(every) if not names.levels.get(name) else every.infer_objects()
    if len(levels) > _MOST_BARS and numbers.dtype.kind in "iuf":
        values, levels = numbers.to_numpy(float), levels[:0]
        whole, rest = bool((values % 1 == 0).all()), values > values.min()
        heap = float(values.min()) if rest.mean() < 0.8 else None
        cuts = _cuts(values if heap is None else values[rest], whole)
        places = np.searchsorted(cuts, values, side="right") + (heap is not None) * rest
    else:
        places = levels.get_indexer(np.asarray(every))
        if len(levels) > _MOST_BARS:  # the rest go together, last
            common = np.sort(np.argsort(-np.bincount(places), kind="stable")[: _MOST_BARS - 1])
            places, levels = pd.Index(common).get_indexer(places) % _MOST_BARS, levels[common]
    size = max(len(cuts) + 1 + (heap is not None), places.max() + 1)
    each = [places[: len(observed)], *places[len(observed) :].reshape(imputed.shape[1], -1)]
    shares = np.array([np.bincount(own, minlength=size) / max(len(own), 1) for own in each])
    variable = _named(names, name, levels)
    scale = tuple(cuts.tolist()), whole, heap
    return Distribution(variable, *scale, shares[0], shares[1:], len(imputed))


def _cuts(values: Array, whole: bool) -> Array:
    """Round numbers across all but the extremes, which go in the first and last intervals."""
    low, high = np.quantile(values, [0.02, 0.98])
    low, high = (low, high) if high > low else (values.min(), values.max())
    least = max((high - low) / (_MOST_BARS - 1), whole)
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 2.5 if least > 10 else 2, 5, 10])
    step = steps[steps >= least][0]
    return (np.arange(np.floor(low / step) + 1, np.floor(high / step) + 1) * step).round(12) + 0.0
