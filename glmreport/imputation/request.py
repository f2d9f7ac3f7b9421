"""What the user asked to impute: the columns that it involves, checked and plainly typed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glmreport.data.missing_codes import check_codes
from glmreport.data.names import Names
from glmreport.data.sample import Sample
from glmreport.design import Array, frames
from glmreport.design import formula as formulas
from glmreport.design.expression import Syntax
from glmreport.design.formula import Formula
from glmreport.design.groups import codes_of
from glmreport.errors import DataError, n_rows

MOST_MISSING = 0.9
_FEWEST_OBSERVED = 5


@dataclass(frozen=True, eq=False)
class Request:
    """`amounts` names the exposure, offset and trials, and `names` are the formula's functions."""

    sample: Sample
    formula: Formula
    names: Mapping[str, Any]
    amounts: Mapping[str, str]
    auxiliary: Sequence[str] = ()
    cluster: str | None = None

    @cached_property
    def outcome(self) -> Syntax:
        return Syntax(self.formula.outcome, self.sample.columns, self.names)

    @cached_property
    def terms(self) -> list[Syntax]:
        parts = [*self.formula.parts, *(term.effects for term in self.formula.random_terms)]
        columns = self.sample.columns
        return [own for part in parts for own in formulas.factors_in(part, columns, self.names)]

    @cached_property
    def covariates(self) -> list[str]:
        """In the data's order, in which a column that was derived follows its sources."""
        used = {*(name for term in self.terms for name in term.variables), *self.amounts.values()}
        formulas.check_outcome(self.outcome, used)
        return list(frames.select(self.sample.data.iloc[:0], used))

    @cached_property
    def factors(self) -> dict[str, tuple[str, ...]]:
        """The columns that define each grouping of the formula or of `cluster`."""
        found = [term.factors for term in self.formula.random_terms]
        found += [(self.cluster,)] if self.cluster else []
        return {":".join(own): own for own in found}

    @cached_property
    def extras(self) -> list[str]:
        """The auxiliary variables, without any that the model has already."""
        own = {*self.covariates, *self.outcome.variables, *self.factors}
        return [name for name in dict.fromkeys(self.auxiliary) if name not in own]

    @cached_property
    def frame(self) -> pd.DataFrame:
        used = [*self.outcome.variables, *self.covariates, *self.extras]
        return frames.with_rows(self.sample.select(used).reset_index(drop=True))

    @cached_property
    def observed(self) -> dict[str, pd.Series]:
        """Each column's values as a model reads them, indexed by the rows that have one."""
        found, terms = {}, [self.outcome, *self.terms]
        for name, values in self.frame.items():
            self._check_observed(name, int(values.count()))
            found[name] = frames.plain_frame(values.dropna().to_frame(), [name], terms)[name]
        for role, name in self.amounts.items():
            found[name] = frames.numeric(name, found[name], f"The {role}")
        return found

    def _check_observed(self, name: str, count: int) -> None:
        rows = len(self.frame)
        if count < rows and (count < _FEWEST_OBSERVED or rows - count > MOST_MISSING * rows):
            where = "auxiliary" if name in self.extras else "the model"
            raise DataError(
                f"{name!r} is missing in {rows - count:,} of {rows:,} rows "
                f"({1 - count / rows:.0%}), which leaves too little to impute it from. Take it "
                f"out of {where}, or exclude the rows to which it does not apply."
            )

    @cached_property
    def words(self) -> Names:
        return Names.of(self.sample.data)

    def check_codes(self, declared: Mapping[str, Any]) -> None:
        """A code for no answer would otherwise be handed on to the rows that have none."""
        counts: dict[str, Any] = {n: [] for role, n in self.amounts.items() if role != "offset"}
        for values in self.observed.values():
            check_codes(
                values.to_frame(), self.words, {**counts, **declared}, self.outcome.variables
            )

    @cached_property
    def groupings(self) -> dict[str, Array]:
        """Each row's cluster, numbered from 0, in every grouping that has something to share."""
        found = {name: self._clusters(factors) for name, factors in self.factors.items()}
        if survey := self.sample.survey:
            psus = survey.psus[self.sample.rows]
            design = {"strata": survey.strata[psus], "psu": psus}
            found |= {
                survey.columns[role]: own for role, own in design.items() if role in survey.columns
            }
        found = {name: pd.factorize(own)[0] for name, own in found.items()}
        return {name: own for name, own in found.items() if 0 < own.max() < len(own) - 1}

    def _clusters(self, factors: Sequence[str]) -> Array:
        frame = self.sample.select(factors)
        for name, values in frame.items():
            if lacking := int(values.isna().sum()):
                raise DataError(
                    f"{name!r} says which group a row belongs to, which cannot be imputed, and is "
                    f"missing in {n_rows(lacking)}. Exclude them first, with "
                    f"exclude(data, {{'no group': '`{name}`.isna()'}})."
                )
            frame[name] = frames.identifiers(name, values)
        return codes_of(frame, factors)

    @cached_property
    def weights(self) -> Array:
        """Scaled to add up to the effective sample size, so that a posterior is not too narrow."""
        survey = self.sample.survey
        weights = survey.weights[self.sample.rows] if survey else np.ones(self.sample.n)
        return weights * (weights.sum() / (weights @ weights))
