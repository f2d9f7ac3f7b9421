"""What is asked of a set of models, and whether they can answer it together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from glmreport.errors import SpecificationError, listing
from glmreport.estimands.contrasts import comparison_of
from glmreport.estimands.summary import summary_of
from glmreport.estimands.view import shown_values
from glmreport.model import Model
from glmreport.results.predictions import Setting
from glmreport.spec import Spec, listed


@dataclass(frozen=True)
class Request:
    """`groups` has the moderator's values, each with the name of its place, if it has one."""

    treatment: str
    pairs: list[tuple[Any, Any]]
    moderator: str | None
    groups: dict[Any, str]
    fixed: Setting
    outcome: Any

    @property
    def settings(self) -> list[Setting]:
        if self.moderator is None:
            return [self.fixed]
        return [self.fixed | {self.moderator: value} for value in self.groups]


def request_of(mediators: Sequence[Model], outcome: Model, spec: Spec) -> Request:
    models, treatment = [outcome, *mediators], spec.focal
    _check_roles(mediators, outcome, treatment)
    for mediator in mediators:
        _check_rows(mediator, outcome)
    comparison, variable = comparison_of(outcome.design, spec), summary_of(outcome)[treatment]
    pairs = comparison.pairs
    if spec.values is None and comparison.step == 1:
        pairs = [(start, start + variable.unit.size) for start, _ in pairs]
    if len(spec.by) > 1:
        raise SpecificationError("Mediation is split by one moderator. Fix any other with at=.")
    given, moderator = {}, next(iter(spec.by), None)
    for name in [*(spec.at or {}), *spec.by]:
        if name == treatment or name in (own.outcome for own in mediators):
            raise SpecificationError(
                f"{name!r} is the treatment or a mediator, so leave it out of at and by. To choose "
                "the treatments to compare, give values=[from, to]."
            )
        design = next((own for own in models if name in own.design.variables), outcome).design
        check = design.variable(name).checked
        if name in (spec.at or {}):
            given[name] = dict.fromkeys(map(check, listed((spec.at or {})[name])), "")
        else:
            given[name] = shown_values(design, name)
        if (len(given[name]) > 1) != (name == moderator) or not given[name]:
            raise SpecificationError(
                f"Give one value of {name!r} in at, or two or more together with by={name!r}."
            )
    groups = given.pop(moderator) if moderator else {}
    paths = {treatment, *(own.outcome for own in mediators)}
    terms = ({*column.variables} for model in models for column in model.design.columns)
    if moderator and not any(moderator in term and term & paths for term in terms):
        raise SpecificationError(
            f"No model lets {moderator!r} change a path. Add {treatment}:{moderator} to the "
            f"mediator's model, or {mediators[0].outcome}:{moderator} to the outcome's."
        )
    fixed = {name: next(iter(values)) for name, values in given.items()}
    return Request(treatment, pairs, moderator, groups, fixed, spec.outcome)


def _check_roles(mediators: Sequence[Model], outcome: Model, treatment: str) -> None:
    names = [own.outcome for own in mediators]
    if not names or len(set(names)) < len(names):
        raise SpecificationError("Give one model for each mediator, and then the outcome's model.")
    for model in (outcome, *mediators):
        if model.fitted.grouping or model.fitted.equations:
            raise SpecificationError(
                f"Mediation needs single-level likelihoods, and the model of {model.outcome!r} is "
                "multilevel or a GEE. Fit all the models with cluster= instead."
            )
    for model in mediators:
        if outcome.outcome in model.predictors:
            raise SpecificationError(
                f"The model of {model.outcome!r} is given {outcome.outcome!r}. The mediator's "
                "model comes first, and the outcome's second."
            )
        if model.outcome not in outcome.predictors:
            raise SpecificationError(
                f"The mediator {model.outcome!r} is no predictor in {outcome.formula!r}. Add it "
                "there; if the formula computes it, make it a column of the data first."
            )
        if earlier := [name for name in names if name in model.predictors]:
            raise SpecificationError(
                f"{model.outcome!r} is modeled as following {listing(earlier)}, and mediators have "
                "to be parallel. Take that out of its model."
            )
    for model in (outcome, *mediators):
        if treatment not in model.predictors:
            if not any(treatment in own.predictors for own in (outcome, *mediators)):
                model.design.variable(treatment)  # which names the nearest
            raise SpecificationError(
                f"The model of {model.outcome!r} lacks the treatment, which assumes that one of "
                f"the effects is 0. Add {treatment!r} to it."
            )


def _check_rows(mediator: Model, outcome: Model) -> None:
    one, other = mediator.design.frame, outcome.design.frame
    shared = [name for name in one if name in other]
    whole = (own.data for own in (mediator, outcome))
    by_position = len({0 if data is None else len(data) for data in whole}) == 1
    if (
        len(one) != len(other)
        or (by_position and not one.index.equals(other.index))
        or not all(np.array_equal(one[name], other[name]) for name in shared)
    ):
        names = list(dict.fromkeys([*other, *one]))
        raise SpecificationError(
            f"The models of {mediator.outcome!r} and {outcome.outcome!r} were fitted to different "
            f"rows ({mediator.n:,} and {outcome.n:,}). Fit both to data.dropna(subset={names!r}), "
            "or to one sample from exclude or impute."
        )
    for name in ("ci", "level", "cluster"):
        first, second = (getattr(own.settings, name) for own in (mediator, outcome))
        if first != second:
            raise SpecificationError(
                f"The models' intervals are made together, so give them one {name}=, and not "
                f"{first!r} and {second!r}."
            )
    for name, what in (("survey", "survey designs"), ("imputations", "imputations")):
        if getattr(mediator.sample, name, None) is not getattr(outcome.sample, name, None):
            raise SpecificationError(
                f"The models of {mediator.outcome!r} and {outcome.outcome!r} have different "
                f"{what}. Make one sample, and give it to both."
            )
