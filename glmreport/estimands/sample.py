"""The sample that a model used: any column of the user's data on it, and how it is counted."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glmreport.data.missing_codes import check_codes, without_codes
from glmreport.design import Array, frames
from glmreport.design.variables import Variable
from glmreport.model import Model


def sample_variable(model: Model, name: str) -> Variable:
    """The variable's observed values, indexed by place among the model's rows."""
    found, design = _completed_variable(model, name), model.design
    computed = name == model.outcome and name not in design.frame
    sources = design.imputed.keys() - design.variables if computed else {name}
    imputed = [design.imputed[own].missing for own in sources & design.imputed.keys()]
    return replace(found, values=found.values[~np.any(imputed, axis=0)]) if imputed else found


def _completed_variable(model: Model, name: str) -> Variable:
    design, response = model.design, model.response
    if name in design.variables:
        own = design.variables[name]
        return Variable(name, own.values.reset_index(drop=True), own.is_factor)
    if name == model.outcome and response.categories:
        values = pd.Categorical.from_codes(response.y.astype(int), list(response.categories))
        return Variable(name, pd.Series(values))
    if name == model.outcome:
        base = model.family.facts.log_base
        return Variable(name, pd.Series(base**response.y if base else response.y))
    source = design.frame if name in design.frame or model.data is None else model.data
    values = without_codes(frames.select(source, [name]), model.missing)[name]
    values = values if source is design.frame else values[design.frame.index]
    values = frames.plain_column(name, values.reset_index(drop=True).dropna())
    if len(values) and values.dtype != "category":  # whose levels the table would name
        check_codes(values.to_frame(name), model.names, model.missing)
    return Variable(name, values)


@dataclass(frozen=True)
class Tally:
    """A variable's distinct values in part of a sample, and how many units have each.

    `weighted` has the same counts under any sampling weights, with the same total.
    """

    counts: pd.Series
    weighted: pd.Series

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    def count(self, value: Any) -> int:
        return int(self.counts[self.counts.index == value].sum())

    def share(self, value: Any) -> float:
        return float(self.weighted[self.weighted.index == value].sum() / max(self.total, 1))

    @property
    def mean(self) -> float:
        return float(self.weighted @ self.counts.index.to_numpy(dtype=float) / self.total)

    @property
    def sd(self) -> float:
        squares = self.weighted @ (self.counts.index.to_numpy(dtype=float) - self.mean) ** 2
        return float(np.sqrt(squares / (self.total - 1))) if self.total > 1 else np.nan


@dataclass(frozen=True, eq=False)
class Cases:
    """A model's rows, each of which stands for `weights` observations or trials.

    Counted `by_trial`, each row appears twice: for its failures, and then for its successes.
    """

    model: Model
    by_trial: bool

    @cached_property
    def rows(self) -> Array:
        return np.tile(np.arange(self.model.n), 2 if self.by_trial else 1)

    @cached_property
    def weights(self) -> Array:
        response = self.model.response
        if self.by_trial:
            return np.concatenate([response.size - response.y, response.y])
        return np.ones(self.model.n)

    @cached_property
    def clusters(self) -> Array | None:
        """Each case's cluster, unless no cluster has more than one observation or trial."""
        if (name := self.model.clustered_by) is None:
            return None
        codes, names = pd.factorize(self.model.design.frame[name])
        return codes[self.rows] if len(names) < self.weights.sum() else None

    def variable(self, name: str) -> Variable:
        """The variable without its missing values, indexed by case."""
        if self.by_trial and name == self.model.outcome:
            return Variable(name, pd.Series(np.repeat([False, True], self.model.n)))
        own = sample_variable(self.model, name)
        if not self.by_trial:
            return own
        again = own.values.set_axis(own.values.index + self.model.n)
        return Variable(name, pd.concat([own.values, again]), own.is_factor)

    def members(self, variable: Variable, value: Any) -> Array:
        found = np.zeros(len(self.rows), dtype=bool)
        found[variable.values.index[variable.values == value]] = True
        return found

    def describes_clusters(self, variable: Variable) -> bool:
        """Whether no cluster has two values of the variable."""
        if self.clusters is None:
            return False
        values = variable.values
        return bool(values.groupby(self.clusters[values.index]).nunique().max() <= 1)

    def size(self, members: Array, by_cluster: bool) -> int:
        if by_cluster and self.clusters is not None:
            return len(pd.unique(self.clusters[members & (self.weights > 0)]))
        return int(self.weights[members].sum())

    def tally(self, variable: Variable, members: Array, by_cluster: bool) -> Tally:
        values = variable.values
        if by_cluster and self.clusters is not None:
            # A value that was recorded on one of a cluster's rows holds for all of them.
            values = values.groupby(self.clusters[values.index]).first()
            present = values.index.isin(self.clusters[members & (self.weights > 0)])
            return Tally(counts := values[present].value_counts(sort=False), counts)
        values = values[members[values.index]]
        own, sampling = self.weights[values.index], self.model.design.weights
        weighted = own if sampling is None else own * sampling[self.rows[values.index]]
        both = pd.DataFrame(
            {0: own, 1: weighted * (own.sum() / (weighted.sum() or 1))}, values.index
        )
        sums = both.groupby(values, sort=False, observed=True).sum()
        return Tally(sums[0], sums[1])
