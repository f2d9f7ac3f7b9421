"""The columns of the regressions, as functions of the variables' codes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
import pandas as pd
from scipy.special import ndtri

from glmreport.design import Array
from glmreport.design.matrix import Columns, Factor, with_derived
from glmreport.design.rules import Rule
from glmreport.imputation.variables import Variable

#: Each variable's codes, in arrays that broadcast together.
Codes = Callable[[Variable], Array]

_DISTINCT = 0.02  # the share of its variance that a further column of a variable has to add


@dataclass(frozen=True, eq=False)
class Source:
    """Numbers that follow from some variables. `function` gives them in rows, for a frame."""

    variables: tuple[Variable, ...]
    function: Callable[[pd.DataFrame], Array]

    @cached_property
    def _table(self) -> Array:
        return np.ascontiguousarray(self.function(self.variables[0].values))

    def at(self, codes: Codes, column: int) -> Array:
        """Those of a single variable are worked out once for each of its values."""
        if len(self.variables) == 1:
            return self._table[column].take(codes(self.variables[0]))
        frame, shape = frame_at(self.variables, codes)
        return self.function(frame)[column].reshape(shape)


def frame_at(variables: Sequence[Variable], codes: Codes) -> tuple[pd.DataFrame, tuple[int, ...]]:
    """The variables' values as one long frame, and the shape that was flattened."""
    own = np.broadcast_arrays(*map(codes, variables))
    columns = {
        name: values.array.take(places.ravel())
        for variable, places in zip(variables, own, strict=True)
        for name, values in variable.values.items()
    }
    return pd.DataFrame(columns), own[0].shape


@dataclass(frozen=True, eq=False)
class Column:
    """A product of sources' columns, less `centre` and over `scale`. It is NaN if undefined."""

    pieces: tuple[tuple[Source, int], ...] = ()
    centre: float = 0
    scale: float = 1

    @cached_property
    def variables(self) -> frozenset[Variable]:
        return frozenset(variable for source, _ in self.pieces for variable in source.variables)

    def at(self, codes: Codes) -> Array:
        values = [source.at(codes, column) for source, column in self.pieces] or [np.ones(1)]
        product = reduce(np.multiply, values)
        product -= self.centre
        product *= 1 / self.scale
        return product

    def standardized(self, codes: Codes) -> "Column":
        values = self.at(codes)
        return replace(self, centre=float(np.nanmean(values)), scale=float(np.nanstd(values)) or 1)


@dataclass(frozen=True)
class Variables:
    """The variables that are drawn, and the `rules` by which other columns follow from them."""

    drawn: tuple[Variable, ...]
    rules: Mapping[str, Rule]

    def behind(self, names: Iterable[str]) -> tuple[Variable, ...]:
        names = set(names)
        for rule in reversed(list(self.rules.values())):
            names |= {*rule.sources} if rule.name in names else set()
        return tuple(variable for variable in self.drawn if names.intersection(variable.names))

    def with_derived(self, frame: pd.DataFrame) -> pd.DataFrame:
        for rule in self.rules.values():
            if all(name in frame for name in rule.sources):
                frame = with_derived(frame, [rule], rule.sources)
        return frame

    def source(self, names: Iterable[str], function: Callable[[pd.DataFrame], Array]) -> Source:
        def rows(frame: pd.DataFrame) -> Array:
            with np.errstate(all="ignore"):
                values = np.asarray(function(self.with_derived(frame)), dtype=float)
            return np.where(np.isfinite(values), values, np.nan).reshape(len(frame), -1).T

        return Source(self.behind(names), rows)

    def column(self, names: Iterable[str], function: Callable[[pd.DataFrame], Array]) -> Column:
        return Column(((self.source(names, function), 0),))

    def of_design(self, columns: Columns) -> list[Column]:
        """The formula's columns, apart from its intercept."""
        pieces = [piece for column in columns for piece in column.pieces]

        def source(factor: Factor) -> Source:
            if factor.levels is None:
                return self.source(factor.expression.variables, factor.expression)
            codings = np.column_stack([p.coding for p in pieces if p.factor is factor])  # type: ignore[misc]
            return self.source(factor.expression.variables, lambda f: codings[factor.evaluate(f)])

        sources = {factor: source(factor) for factor in {piece.factor for piece in pieces}}
        places = {
            piece: piece.column if piece.coding is None else place
            for factor in sources
            for place, piece in enumerate(p for p in pieces if p.factor is factor)
        }
        return [
            Column(tuple((sources[piece.factor], places[piece]) for piece in column.pieces))
            for column in columns
            if column.pieces
        ]


def normal_scores(counts: Array) -> Array:
    return ndtri((np.cumsum(counts) - counts / 2 + 0.5) / (counts.sum() + 1))


def main_effects(variable: Variable, have: Sequence[Column]) -> Iterator[Column]:
    """The columns by which a variable predicts others, as far as those that it has do not serve.

    They are its dummies, or its values and their normal scores, which tame a skew, and an
    indicator of a lowest value that is common, such as the zero of an amount.
    """
    counts, first = variable.counts, variable.values.iloc[:, 0]
    places = np.arange(variable.size)
    if variable.ordered:
        wanted = [first.to_numpy(float) if first.dtype.kind in "iuf" else places]
        wanted += [normal_scores(counts), *[places == 0] * int(counts[0] > 0.2 * counts.sum())]
    else:
        wanted = [places == place for place in places if place != counts.argmax()]
    root = np.sqrt(counts)
    own = [column.at(lambda _: places) for column in have if column.variables == {variable}]
    basis = np.linalg.qr(np.nan_to_num([root, *(root * values for values in own)]).T)[0]
    for values in wanted:
        centred = root * (values - np.average(values, weights=counts))
        rest = centred - basis @ (centred @ basis)
        if rest @ rest > _DISTINCT * (centred @ centred):
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
            yield tabled(variable, values)


def tabled(variable: Variable, values: Array) -> Column:
    """The column that has these values at the variable's codes."""
    return Column(((Source((variable,), lambda _: values[None].astype(float)), 0),))
