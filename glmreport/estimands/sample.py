"""A sample, or the rows that a model used: any column on it, and how it is counted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from glmreport.data.missing_codes import check_codes, without_codes
from glmreport.data.names import Names
from glmreport.data.sample import Survey
from glmreport.design import Array, frames
from glmreport.design.groups import nested_in
from glmreport.design.response import Response
from glmreport.design.variables import Variable
from glmreport.errors import DataError, SpecificationError
from glmreport.estimands.source import Source
from glmreport.estimands.summary import summary_of
from glmreport.estimands.variables import named
from glmreport.model import Model
from glmreport.results import variables
from glmreport.results.model import Clusters, Summary
from glmreport.uncertainty.surveys import Domain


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
    return _observed(name, values.reset_index(drop=True), model.names, model.missing)


def _observed(name: str, values: pd.Series, names: Names, missing: Mapping[str, Any]) -> Variable:
    values = frames.plain_column(name, values.dropna())
    if len(values) and values.dtype != "category":  # whose levels the table would name
        check_codes(values.to_frame(name), names, missing)
    return Variable(name, values)


@dataclass(frozen=True)
class Tally:
    """A variable's distinct values in part of a sample, and how many units have each.

    `weighted` has the same counts under any sampling weights, with the same total.
    """

    counts: pd.Series
    weighted: pd.Series

    @cached_property
    def total(self) -> int:
        return int(self.counts.sum())

    def count(self, value: Any) -> int:
        return int(self.counts[self.counts.index == value].sum())

    def share(self, value: Any) -> float:
        return float(self.weighted[self.weighted.index == value].sum() / max(self.total, 1))

    @cached_property
    def mean(self) -> float:
        return float(self.weighted @ self.counts.index.to_numpy(dtype=float) / self.total)

    @property
    def sd(self) -> float:
        squares = self.weighted @ (self.counts.index.to_numpy(dtype=float) - self.mean) ** 2
        return float(np.sqrt(squares / (self.total - 1))) if self.total > 1 else np.nan

    @property
    def quartiles(self) -> tuple[float, ...]:
        """Interpolated as by pandas and R; with weights, the first values to reach each share."""
        values = self.counts.index.to_numpy(dtype=float)
        order, shares = np.argsort(values, kind="stable"), np.array([0.25, 0.5, 0.75])
        values, below = values[order], np.cumsum(self.weighted.to_numpy()[order])
        if self.weighted is not self.counts and not np.allclose(self.weighted, self.counts):
            return tuple(values[np.searchsorted(below, shares * below[-1] * (1 - 1e-12))])
        places = shares * (self.total - 1)
        low, high = (
            values[np.searchsorted(below, own(places) + 0.5)] for own in (np.floor, np.ceil)
        )
        return tuple(low + (high - low) * (places % 1))


@dataclass(frozen=True, eq=False)
class Cases:
    """Some rows, each of which stands for `weights` observations or trials.

    With `successes`, each row appears twice: for its failures, and then for its successes.
    """

    summary: Summary
    #: Give a column's observed values, indexed by place among the rows, and its words.
    read: Callable[[str], Variable]
    named: Callable[[str], variables.Variable]
    #: By row: the sampling weights, and the code of any cluster.
    sampling: Array | None
    codes: Array | None
    survey: Domain | None
    successes: Response | None = None

    @staticmethod
    def of_model(model: Model, count_trials: bool) -> "Cases":
        summary, design, name = summary_of(model), model.design, model.clustered_by
        observed = design.imputed.keys() <= design.variables.keys()  # as are the trials
        by_trial = count_trials and observed and summary.sample.trials is not None
        return Cases(
            summary,
            partial(sample_variable, model),
            lambda name: summary.variables.get(name) or named(model, name),
            design.weights,
            None if name is None else pd.factorize(design.frame[name])[0],
            model.analysis.domain,
            model.response if by_trial else None,
        )

    @staticmethod
    def of_source(source: Source, cluster: str | None) -> "Cases":
        sample, codes = source.sample, None
        summary = source.summary([], sample.imputations.m if sample.imputations else 0)
        if cluster is not None:
            if sample.survey:
                raise SpecificationError(
                    f"A survey weights its rows, and not the values of {cluster!r}. Leave out "
                    "cluster, and keep one row for each with exclude."
                )
            if lacking := (values := source.columns([cluster])[cluster]).isna().sum():
                raise DataError(f"{cluster!r} is missing in {lacking:,} rows. Exclude those first.")
            codes, names = pd.factorize(frames.identifiers(cluster, values))
            own = source.named(cluster)
            clusters = Clusters(own.label, len(names), labelled=own.labelled)
            summary = replace(summary, sample=replace(summary.sample, clusters=clusters))

        def read(name: str) -> Variable:
            return _observed(name, source.columns([name])[name], source.names, source.missing)

        domain = Domain(sample.survey, sample.rows) if sample.survey else None
        return Cases(summary, read, source.named, source.weights if domain else None, codes, domain)

    @cached_property
    def rows(self) -> Array:
        return np.tile(np.arange(self.summary.sample.n), 2 if self.successes else 1)

    @cached_property
    def weights(self) -> Array:
        if own := self.successes:
            return np.concatenate([own.size - own.y, own.y])
        return np.ones(len(self.rows))

    @cached_property
    def weighted(self) -> Array:
        return self.weights if self.sampling is None else self.weights * self.sampling[self.rows]

    @cached_property
    def clusters(self) -> Array | None:
        """Each case's cluster, unless no cluster has more than one observation or trial."""
        if self.codes is None or self.codes.max() + 1 >= self.weights.sum():
            return None
        return np.asarray(self.codes[self.rows])

    def domain(self, cases: Array) -> Domain | None:
        """The design of some cases, if they are not independent. Clusters are its PSUs."""
        if self.survey:
            return Domain(self.survey.survey, self.survey.rows[self.rows[cases]])
        if self.clusters is None:
            return None
        strata = np.zeros(self.clusters.max() + 1, dtype=int)
        return Domain(Survey(self.weights, self.clusters, strata, np.zeros(1), {}), cases)

    def variable(self, name: str) -> Variable:
        """The variable without its missing values, indexed by case."""
        count = self.summary.sample.n
        if self.successes and name == self.summary.outcome.name:
            return Variable(name, pd.Series(np.repeat([False, True], count)))
        own = self.read(name)
        if not self.successes:
            return own
        again = own.values.set_axis(own.values.index + count)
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
        codes = pd.factorize(values)[0]
        clusters = self.clusters[values.index][codes >= 0]
        return not len(clusters) or nested_in(pd.factorize(clusters)[0], codes[codes >= 0])

    def size(self, members: Array, by_cluster: bool) -> int:
        if by_cluster and self.clusters is not None:
            return len(pd.unique(self.clusters[members & (self.weights > 0)]))
        return int(self.weights[members].sum())

    def tally(self, variable: Variable, members: Array, by_cluster: bool, counted: bool) -> Tally:
        values = variable.values
        if by_cluster and self.clusters is not None:
            # A value that was recorded on one of a cluster's rows holds for all of them.
            values = values.groupby(self.clusters[values.index]).first()
            present = values.index.isin(self.clusters[members & (self.weights > 0)])
            return Tally(counts := values[present].value_counts(sort=False), counts)
        if not counted and self.sampling is None and not self.successes:  # sorting is the quicker
            levels, sizes = np.unique(variable.numbers[members[values.index]], return_counts=True)
            return Tally(counts := pd.Series(sizes, levels, float), counts)
        values = values[members[values.index]]
        own, weighted = self.weights[values.index], self.weighted[values.index]
        codes, levels = pd.factorize(values)
        both = own, weighted * (own.sum() / (weighted.sum() or 1))
        return Tally(*(pd.Series(np.bincount(codes + 1, w, 1)[1:], levels) for w in both))
