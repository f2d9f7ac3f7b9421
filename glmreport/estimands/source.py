"""Data that are described without a model, and intervals that follow their design."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glmreport.data.missing_codes import check_codes, codes_by_column, without_codes
from glmreport.data.names import Names
from glmreport.data.sample import Sample
from glmreport.data.scales import as_amounts
from glmreport.design import Array
from glmreport.errors import DataError
from glmreport.families.links import Scale
from glmreport.model import Model
from glmreport.results.estimates import Estimates
from glmreport.results.family import FamilyFacts
from glmreport.results.model import ImputationFacts, SampleFacts, Summary, SurveyFacts
from glmreport.results.variables import Variable
from glmreport.uncertainty.delta import t_limits
from glmreport.uncertainty.pooled import barnard_rubin, rubin
from glmreport.uncertainty.settings import Settings
from glmreport.uncertainty.surveys import Domain

#: An estimate in one data set, its standard error, and that error's degrees of freedom.
Statistic = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Source:
    """A sample with the user's words, the codes that they declared missing, and their α."""

    sample: Sample
    names: Names
    missing: Mapping[str, list[Any]]
    alpha: float = 0.05

    @staticmethod
    def of(
        data: Any, labels: Any = None, levels: Any = None, missing: Any = None, level: float = 0.95
    ) -> "Source":
        """A model stands for the rows that it used."""
        if isinstance(data, Model):
            whole = data.sample or Sample.of(data.data)
            sample = replace(whole, rows=data.design.frame.index.to_numpy())
            names, codes = data.names, data.missing
        else:
            sample = Sample.of(data)
            names, codes = Names.of(sample.data), {}
        if not sample.n:
            raise DataError("The data have no rows. Check any filter that made them.")
        worded = [name for name in sample.columns if name in {*(labels or ()), *(levels or ())}]
        given = names.given(labels, levels, sample.select(worded), sample.columns)
        codes = {**codes, **codes_by_column(missing, sample.columns)}
        return Source(sample, given, codes, Settings("delta", level=level).alpha)

    def named(self, name: str) -> Variable:
        labels = self.names.labels
        words = self.names.levels.get(name, {})
        return Variable(name, labels.get(name) or str(name), name in labels, words)

    def columns(self, names: Iterable[str], imputation: int | None = None) -> pd.DataFrame:
        """Indexed by place among the sample's rows."""
        chosen = self.sample.select(names, imputation).reset_index(drop=True)
        return without_codes(chosen, self.missing)

    def imputations(self, names: Iterable[str]) -> int:
        own = self.sample.imputations
        return own.m if own and own.values.keys() & set(names) else 0

    def amounts(self, names: Sequence[str]) -> Iterator[pd.DataFrame]:
        """The columns as numbers, in each imputed data set or else in the only one."""
        for number in range(self.imputations(names) or 1):
            chosen = self.columns(names, number)
            found = pd.DataFrame({name: as_amounts(name, chosen[name]) for name in chosen})
            for name in found if number == 0 else ():
                if found[name].notna().any():
                    check_codes(found[[name]].dropna(), self.names, self.missing)
            yield found

    @cached_property
    def weights(self) -> Array:
        """With a mean of 1."""
        survey = self.sample.survey
        own = survey.weights[self.sample.rows] if survey else np.ones(self.sample.n)
        return np.asarray(own / own.mean())

    def summary(self, variables: Iterable[Variable], imputations: int = 0) -> Summary:
        """What a result says of its data. It has neither a family nor an outcome."""
        sample, survey = self.sample, None
        if own := sample.survey:
            survey = SurveyFacts(own.columns.get("weights"), Domain(own, sample.rows).df)
        imputed = ImputationFacts(imputations, (), 0) if imputations else None
        facts = SampleFacts(sample.n, survey=survey, imputation=imputed)
        by_name = {variable.name: variable for variable in variables}
        return Summary(FamilyFacts("", "", "", "", ()), Variable("", ""), by_name, facts)

    def moments(self, values: Array) -> tuple[float, float]:
        """The mean and SD of the values that there are."""
        known = ~np.isnan(values)
        if (count := known.sum()) < 2:
            return np.nan, np.nan
        mean = np.average(values[known], weights=self.weights[known])
        variance = np.average((values[known] - mean) ** 2, weights=self.weights[known])
        return float(mean), float(np.sqrt(variance * count / (count - 1)))

    def linearized(self, estimate: float, influence: Array, used: Array) -> Statistic:
        """From the weighted influence on the estimate of each row that was `used`."""
        if (survey := self.sample.survey) is None:
            count = len(influence)
            return estimate, float(np.sqrt(influence @ influence * count / (count - 1))), count - 1
        domain = Domain(survey, self.sample.rows[used]).checked()
        return estimate, float(np.linalg.norm(domain.deviations(influence[:, None]))), domain.df

    def pooled(self, each: Sequence[Statistic], scale: Scale) -> Estimates:
        """Limits on the scale's link, on which any imputations are pooled by Rubin's rules."""
        estimates, errors, dfs = np.array(each).T[..., None]
        with np.errstate(all="ignore"):
            centre, error, df = estimates[0], errors[0], dfs[0]
            if len(each) > 1:
                centre = scale.link.inverse(scale.link.forward(estimates).mean(axis=0))
                error, share = rubin(centre, estimates, errors, scale.link)
                df = barnard_rubin(len(each), share, np.minimum(df, 1e12))
            limits = t_limits(centre, error, np.minimum(df, 1e12), scale, self.alpha)
        return Estimates(centre, *limits)[0].map(float)
