"""Which rows stand for all in an average. Every setting has the same ones, so errors cancel."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.design import Design, Rows
from glmreport.estimands.cache import per_model
from glmreport.estimands.means import Mean, calibrate
from glmreport.estimands.targets import Function
from glmreport.estimators.fit import Fit
from glmreport.families.family import Family, Index
from glmreport.model import Model

_FEW, _DRAWN, _DRAWN_PER_COLUMN = 100, 3_500, 60  # rows
_FIRST = 1_000  # rows, which show whether to look for repeats in all


@per_model
def subsets_of(model: Model) -> Callable[[frozenset[str]], "Subsets"]:
    design, fitted = model.design, model.fitted
    return cache(lambda names: Subsets(_distinct(design, names), fitted, names))


def _distinct(design: Design, names: frozenset[str]) -> Design:
    """With one row for all those that differ only in `names`, if that leaves few."""
    frame = design.frame
    columns = (frame[name] for name in design.held if name not in names)
    ordered = sorted(columns, key=lambda own: own.dtype.kind != "f")  # the likeliest to differ
    for count in min(_FIRST, len(frame)), len(frame):
        codes = np.zeros(count, dtype=int)
        for column in ordered:
            own, values = pd.factorize(column.array[:count])
            codes = pd.factorize(codes * len(values) + own)[0]
            if codes.max() > count / 2:
                return design
    weights, first = np.bincount(codes, design.weights), np.unique(codes, return_index=True)[1]
    return replace(design, frame=frame.iloc[first], weights=weights / weights.mean())


@dataclass(frozen=True, eq=False)
class Subsets:
    """Of a design's rows, where `names` are set."""

    design: Design
    fitted: Fit
    names: frozenset[str]

    @cached_property
    def family(self) -> Family:
        return self.fitted.family.centred(self.fitted.likelihood.rows)

    def mean(self, function: Function, rows: Rows, weights: Array) -> Mean:
        first, *rest = self.family.indices(rows)
        return Mean(self.fitted, function, [first, *map(_shortened, rest)], weights / weights.sum())

    def of(self, whole: Mean, count: int) -> Mean:
        return whole if len(whole.weights) <= count else whole.calibrated(*self._chosen(count))

    @property
    def few(self) -> int:
        return self._sizes[0]

    @cached_property
    def thinned(self) -> "Subsets":
        """Those of a design with only enough rows for a figure.

        Its weights keep the mean and the variance of any index in which one column has a new slope.
        """
        design, count = self.design, _DRAWN + _DRAWN_PER_COLUMN * len(self.design.columns)
        if len(design.frame) <= 1.5 * count:
            return self
        like, (rows, stands_for) = self._like(), self._chosen(count)
        terms, totals = [like.powers[:, rows]], [like.powers @ like.weights]
        for matrix, part in zip(design.fitted_rows.matrices, design.parts, strict=True):
            free = (
                j for j, column in enumerate(part) if not self.names.issuperset(column.variables)
            )
            for own in (matrix[:, j] for j in free if np.ptp(matrix[:, j])):
                own = (own - own.mean()) / own.std()
                each = own, own * own, own * like.powers[1]
                terms += [product[rows] for product in each]
                totals += [product @ like.weights for product in each]
        weights = calibrate(like.weights[rows] * stands_for, np.vstack(terms), np.hstack(totals))
        return replace(
            self, design=replace(design, frame=design.frame.iloc[rows], weights=weights * count)
        )

    def _like(self) -> Mean:
        """The fitted rows, with the mean of each column that a setting makes the same in all."""
        design, rows = self.design, self.design.fitted_rows
        same = ([self.names.issuperset(c.variables) for c in part] for part in design.parts)
        pairs = zip(same, rows.matrices, strict=True)
        rows = replace(rows, matrices=tuple(np.where(own, m.mean(axis=0), m) for own, m in pairs))
        weights = np.ones(len(design.frame)) if design.weights is None else design.weights
        return self.mean(self.fitted.family.rough(self.fitted.params[None]).means, rows, weights)

    @cached_property
    def _sizes(self) -> tuple[int, Array, Array]:
        """How many rows are a few, how much each matters, and their order in the first index.

        A row matters if draws move it apart from the others, as they do an outlier or a rare level.
        """
        like = self._like()
        each = (own.matrix @ self.fitted.root[own.positions] for own in like.deviations())
        variances = sum(np.einsum("ij,ij->i", own, own) for own in each) + np.array(1e-300)
        variances /= variances.mean()
        eta, *rest = like.etas
        slopes = np.abs(
            np.subtract(like.function([eta + 1e-4, *rest]), like.function([eta, *rest]))
        ).sum(axis=0)
        sizes = (variances + 1) * (slopes + (slopes.mean() or 1)) * like.weights
        return round(_FEW * min(np.mean(variances**1.5), 4)), sizes, np.argsort(eta)

    @cached_property
    def _chosen(self) -> Callable[[int], tuple[Array, Array]]:
        """So many rows, drawn systematically in proportion to their sizes, and their weights."""
        _, sizes, order = self._sizes
        tails = np.cumsum(np.sort(sizes))[::-1]

        @cache
        def chosen(count: int) -> tuple[Array, Array]:
            # The largest rows are certain to be chosen, and the others share the remaining places.
            chance = np.minimum(sizes * np.max((count - np.arange(count)) / tails[:count]), 1)
            rows = order[np.searchsorted(np.cumsum(chance[order]), np.arange(count) + 0.5)]
            return rows, 1 / chance[rows]

        return chosen


def _shortened(index: Index) -> Index:
    """As a single row if all are the same, as they are for a random intercept's SD."""
    matrix = index.matrix
    is_constant = (matrix[:10] == matrix[0]).all() and (matrix == matrix[0]).all()
    return index.take([0]) if is_constant else index
