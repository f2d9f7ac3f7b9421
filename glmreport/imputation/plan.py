"""Which variables are drawn, and which columns each regression has."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.columns import columns_of_part
from glmreport.design.design import check_exposure
from glmreport.design.formula import Part
from glmreport.design.matrix import Columns, undefined
from glmreport.design.response import MOST_CATEGORIES
from glmreport.errors import DataError
from glmreport.families.family import Family
from glmreport.imputation.columns import Column, Variables, main_effects, tabled
from glmreport.imputation.outcome import CodedOutcome, code_outcome
from glmreport.imputation.relations import Constraint, constraints, relations_of
from glmreport.imputation.request import Request
from glmreport.imputation.tails import with_tails
from glmreport.imputation.variables import Variable

_MOST_AUXILIARY_LEVELS = 10
_UNEXPLAINED = 0.01  # the share of its variance that an auxiliary variable has to add
_ENOUGH_ROWS = 4_000


@dataclass(eq=False)
class Plan:
    """Columns are known by their place in `columns`, where the first is the intercept.

    The `covariates` predict each other and the outcome. Each of the `auxiliaries` is predicted by
    all that come before it, which leaves the outcome's model as the user wrote it.
    """

    request: Request
    outcome: CodedOutcome
    variables: Variables
    constraints: list[Constraint]
    #: Every variable's codes, with the gaps filled at random.
    start: Mapping[Variable, Array]
    covariates: list[Variable]
    auxiliaries: list[Variable] = field(default_factory=list)
    #: The variables whose reserve values the chains have found that they need.
    released: set[Variable] = field(default_factory=set)
    redundant: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=lambda: [Column()])
    #: The predictors of each part of the formula, and the columns that no coefficient multiplies.
    parts: list[list[int]] = field(default_factory=list)
    fixed: dict[str, int] = field(default_factory=dict)
    #: The formula's own columns, by part.
    design: list[Columns] = field(default_factory=list)
    #: Each random slope's grouping, column and part.
    slopes: list[tuple[str, int, int]] = field(default_factory=list)

    def add(self, column: Column, role: str = "") -> int:
        self.columns.append(column if role else column.standardized(self.start.__getitem__))
        if role:
            self.fixed[role] = len(self.columns) - 1
        return len(self.columns) - 1

    def add_main_effects(self, variable: Variable) -> list[int]:
        have = [self.columns[place] for place in self.made_of([variable])]
        return [self.add(column) for column in main_effects(variable, have)]

    def made_of(self, variables: Iterable[Variable]) -> list[int]:
        """The predictors that involve no other variables."""
        allowed, fixed = set(variables), self.fixed.values()
        own = enumerate(self.columns)
        return [at for at, column in own if column.variables <= allowed and at not in fixed]

    def at_start(self, places: Iterable[int], rows: Any = ...) -> Array:
        shape = self.request.weights[rows].shape
        own = (self.columns[at].at(lambda variable: self.start[variable][rows]) for at in places)
        return np.nan_to_num(np.array([np.broadcast_to(values, shape) for values in own]))

    @property
    def drawn(self) -> list[Variable]:
        return [*self.covariates, self.outcome.variable, *self.auxiliaries]

    @cached_property
    def matrix(self) -> Array:
        return self.at_start(range(len(self.columns)))

    @cached_property
    def precision(self) -> type:
        """Single precision is quicker, and serves unless columns are nearly collinear or large."""
        own = self.matrix[self.made_of(self.drawn)]
        sizes = np.linalg.eigvalsh(own @ own.T)
        fixed = self.matrix[list(self.fixed.values())]
        reach, spread = np.abs(fixed).max(), fixed[0].std()
        modest = reach < min(1e6, 1e3 * spread) and spread > 1e-6
        return np.float32 if modest and sizes[0] > 1e-3 * own.shape[1] else np.float64


def plan_of(request: Request, family: Family, event: Any, generator: np.random.Generator) -> Plan:
    outcome, relations = code_outcome(request, family, event), relations_of(request)
    grouped = {name for own in relations.dummies for name in own}
    single = ([n] for n in request.covariates if n not in grouped and n not in relations.rules)
    covariates = [_variable(request, names) for names in (*single, *relations.dummies)]
    covariates = [with_tails(own, request) for own in covariates]
    extras = [_variable(request, [name]) for name in request.extras]
    if np.ptp(request.weights) > 1e-9:  # what decided who was sampled may bear on what is missing
        logs = pd.Series(np.log(request.weights).round(9), name=None).to_frame()
        extras.append(Variable.of([logs[0]], logs, True).at_its_level(request.groupings))
    variables = Variables(tuple(covariates), relations.rules)
    start = {
        own: own.filled(generator, 1, request.groupings.get(own.grouping or ""))[0]
        for own in (*covariates, outcome.variable, *extras)
    }
    limits = list(constraints(request, relations, variables))
    plan = Plan(request, outcome, variables, limits, start, covariates)
    _add_formula(plan)
    for variable in covariates:
        plan.add_main_effects(variable)
    if extras:
        if outcome.variable.ordered:
            plan.add(tabled(outcome.variable, outcome.values))
        plan.add_main_effects(outcome.variable)
    for variable in sorted(extras, key=lambda own: len(own.missing)):
        _add_auxiliary(plan, variable)
    return plan


def _variable(request: Request, names: list[str]) -> Variable:
    observed, name = [request.observed[name] for name in names], names[0]
    kind = observed[0].dtype
    if isinstance(kind, pd.CategoricalDtype):
        ordered = kind.ordered and not request.words.codebook.order_is_assumed(name)
    else:
        ordered = not any(term.bare == name and term.marked_categorical for term in request.terms)
    variable = Variable.of(observed, request.frame, ordered and len(names) == 1)
    if len(variable.missing) and not variable.ordered and variable.size > MOST_CATEGORIES:
        raise DataError(
            f"{name!r} has missing values and {variable.size:,} unordered categories, and the "
            f"limit for imputing one is {MOST_CATEGORIES}. Merge some, or exclude those rows."
        )
    return variable.at_its_level(request.groupings)


def _add_formula(plan: Plan) -> None:
    request, variables, family = plan.request, plan.variables, plan.outcome.family
    # Levels and knots come from all the observed values, and not only those of complete rows.
    frame = pd.DataFrame({name: _repeated(request, name) for name in request.covariates})
    known: dict[str, int] = {}

    def columns(part: Part) -> Columns:
        with np.errstate(all="ignore"):  # values that were paired at random may make no sense
            built = columns_of_part(part, frame, request.names, {}) if any(part.terms) else ()
        return tuple(column for column in built if column.pieces)

    def places(built: Columns) -> list[int]:
        for column, own in zip(built, variables.of_design(built), strict=True):
            if column.name not in known:
                _check_defined(plan, own, column.name)
                known[column.name] = plan.add(own)
        return [known[column.name] for column in built]

    plan.design += map(columns, request.formula.parts)
    parts = [[0] * (not family.has_thresholds) + places(built) for built in plan.design]
    plan.parts += parts + [list(parts[0]) for _ in range(family.parts - len(parts))]
    for term in request.formula.random_terms:
        own = places(columns(term.effects))
        plan.slopes += [(":".join(term.factors), place, term.part) for place in own]
    plan.add(tabled(plan.outcome.variable, plan.outcome.values), "outcome")
    exposure, offset, trials = map(request.amounts.get, ("exposure", "offset", "trials"))
    if exposure:
        check_exposure(exposure, request.observed[exposure])

    def offsets(rows: pd.DataFrame) -> Any:
        return (np.log(rows[exposure]) if exposure else 0) + (rows[offset] if offset else 0)

    if exposure or offset:
        plan.add(variables.column(filter(None, (exposure, offset)), offsets), "offset")
    if trials:
        plan.add(variables.column([trials], lambda rows: rows[trials]), "trials")


def _repeated(request: Request, name: str) -> Any:
    """A column with observed values in its gaps."""
    observed = request.observed[name]
    places = np.arange(len(request.frame)) % len(observed)
    places[observed.index] = np.arange(len(observed))
    return observed.array.take(places)


def _check_defined(plan: Plan, column: Column, name: str) -> None:
    seen = np.all([variable.codes >= 0 for variable in column.variables], axis=0)
    if count := int(np.isnan(column.at(plan.start.__getitem__))[seen].sum()):
        raise undefined(name, count)


def _add_auxiliary(plan: Plan, variable: Variable) -> None:
    """One that describes clusters, or has many levels, joins the outcome's predictors instead."""
    count = len(plan.columns)
    own = plan.add_main_effects(variable)
    if not _adds_information(plan, variable, own):
        del plan.columns[count:]
        plan.redundant += [name for name in variable.names if name in plan.request.extras]
    elif variable.grouping or (not variable.ordered and variable.size > _MOST_AUXILIARY_LEVELS):
        plan.covariates.append(variable)
        plan.parts[0] += own
    else:
        plan.auxiliaries.append(variable)


def _adds_information(plan: Plan, variable: Variable, own: list[int]) -> bool:
    """Not if it is never seen beside a gap, or follows from what is seen wherever it is."""
    seen = variable.codes >= 0
    known = [other for other in plan.drawn if not seen[other.missing].any()]
    if not own or {*plan.covariates, plan.outcome.variable} <= {*known}:
        return False
    rows = np.flatnonzero(seen)[:: 1 + seen.sum() // _ENOUGH_ROWS]
    others, values = plan.at_start(plan.made_of(known), rows).T, plan.at_start(own, rows).T
    coefficients, _, rank, _ = np.linalg.lstsq(others, values)
    if len(rows) < 2 * rank:
        return True
    left = np.var(values - others @ coefficients, axis=0, ddof=int(rank))
    adds = left >= _UNEXPLAINED * values.var(axis=0)
    return bool(adds[:2].all() if variable.ordered else adds.any())
