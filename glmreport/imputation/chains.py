"""The Gibbs sampler, which advances all its chains at once."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import logsumexp

from glmreport.design import Array
from glmreport.errors import DataError, listing, n_rows
from glmreport.imputation.columns import Codes
from glmreport.imputation.conditionals import Conditional, Ordered, Outcome
from glmreport.imputation.models import models_of, outcome_model
from glmreport.imputation.plan import Plan
from glmreport.imputation.state import Block, Changes
from glmreport.imputation.tails import TAIL, ends, piled_up
from glmreport.imputation.variables import Variable

#: Candidates for each missing value, and then for those that most chains could not improve on.
_TRIES = (4, 16, 64, 256)
_SPREAD = 64  # from so many on, they come from the variable's whole range
_EVIDENCE = np.log(20)  # the odds at which a row calls for values that were not observed
_MOST_EXAMINED = 30  # rows
_FIRST_WEIGHT = 0.02  # of an incomplete row, in the first iteration
_TILE = 100_000  # numbers in one working array


class Chains:
    def __init__(self, plan: Plan, count: int, generator: np.random.Generator) -> None:
        self.plan, self.count, self._generator = plan, count, generator
        codes = {own: own.filled(generator, count, self._clusters(own)) for own in plan.drawn}
        matrix: Array = np.empty((count, *plan.matrix.shape), plan.precision)
        for place, column in enumerate(plan.columns):
            matrix[:, place] = np.nan_to_num(column.at(codes.__getitem__))
        self._data = Block(matrix, codes, plan.request.weights.astype(matrix.dtype))
        self._models, self._iteration = models_of(plan, count), 0
        self._places = {
            own: [place for place, column in enumerate(plan.columns) if own in column.variables]
            for own in plan.drawn
        }

    def codes(self, variable: Variable) -> Array:
        return self._data.all_codes[variable]

    def _clusters(self, variable: Variable) -> Array | None:
        return self.plan.request.groupings.get(variable.grouping or "")

    def _block(self, variable: Variable, rows: Array) -> Block:
        if (clusters := self._clusters(variable)) is not None:
            rows = rows[np.argsort(clusters[rows], kind="stable")]
        return self._data.take(rows, variable.grouping, clusters)

    def advance(self) -> None:
        """Draw every regression's parameters, and then every missing value."""
        data = replace(self._data)  # which forgets what was worked out from the last values
        with np.errstate(all="ignore"):  # a candidate may lie outside a model, and is then rejected
            for model in self._models:
                own = model.variable
                model.released = own in self.plan.released
                rows = self._block(own, np.arange(len(own.codes))).units if own.grouping else data
                if not self._iteration and isinstance(model, Outcome):
                    rows = self._mostly_complete()
                model.update(rows, self._generator)
            for model in self._models:
                if len(model.variable.missing):
                    self._impute(model)
            self._iteration += 1
            for model in self._models if self._iteration % 3 == 0 else ():
                if not model.released and model.variable.reserve.any() and self._confined(model):
                    self.plan.released.add(model.variable)

    def _mostly_complete(self) -> Block:
        """The first, random values would dilute the outcome's model, or even turn it around."""
        filled = np.any([own.codes < 0 for own in self.plan.covariates], axis=0)
        weights = self._data.weights * np.where(filled, _FIRST_WEIGHT, 1)
        weights *= self._data.weights.sum() / weights.sum()
        return replace(self._data, weights=weights.astype(self._data.matrix.dtype))

    def _confined(self, model: Conditional) -> bool:
        """Whether rows are pressed against the observed range, and so call for the reserve."""
        variable = model.variable
        if isinstance(model, Outcome):
            mean, variance, _ = model.moments(self._block(variable, variable.missing))
            near = mean.clip(*model.values[variable.counts > 0][[0, -1]])
            return bool(np.max(np.median((mean - near) ** 2 / variance, axis=0)) > 4)
        tails = np.any(ends(variable, TAIL), axis=0)
        drawn = self.codes(variable)[:, variable.missing]
        if not len(rows := variable.missing[tails.take(drawn).mean(axis=0) > 0.5][:_MOST_EXAMINED]):
            return False
        if piled_up(variable, drawn):
            return True
        # Such a row would take none of the values between the tails.
        candidates = np.flatnonzero((variable.reserve > 0) | np.convolve(tails, [1] * 3, "same"))
        block = self._block(variable, rows)
        codes = partial(_with_candidates, block, variable, candidates[:, None, None])
        loglik = sum(
            self._log_weights(model, block, codes, self._changes(variable, codes)),
            np.zeros((len(candidates), 1, 1)),
        )
        reserved, observed = (
            logsumexp(np.nan_to_num(loglik, nan=-np.inf), 0, own[candidates, None, None])
            for own in (variable.reserve, variable.counts)
        )
        return bool(np.max(np.median(reserved - observed, axis=0)) > _EVIDENCE)

    def _dependents(self, model: Conditional) -> list[Conditional]:
        """The models that weigh a variable's candidates: the outcome's and later ones."""
        outcome = len(self._models) - len(self.plan.auxiliaries) - 1
        return self._models[max(outcome, self._models.index(model) + 1) :]

    def _impute(self, model: Conditional) -> None:
        variable = model.variable
        rows = variable.missing
        if model.listed:
            tries: tuple[int, ...] = (variable.size,)
        else:
            tries = _TRIES if self._dependents(model) else (1,)
        budget = 2 * len(rows) * tries[0] + 1_000
        for count in tries:
            rows = rows if variable.grouping else rows[: budget // count]
            tiles = [rows] if variable.grouping else self._tiles(rows, count)
            drawn = [self._draw(model, self._block(variable, own), count) for own in tiles]
            rows, moved = (np.concatenate(own) for own in zip(*drawn, strict=True))
            rows = rows[np.argsort(moved)[: np.sum(moved < 0.4)]]
            if not len(rows):
                break

    def _tiles(self, rows: Array, count: int) -> list[Array]:
        return np.array_split(rows, min(len(rows), 1 + len(rows) * count * self.count // _TILE))

    def _draw(self, model: Conditional, block: Block, count: int) -> tuple[Array, Array]:
        """Give the rows, and the share of the chains in which each took a new candidate.

        Choosing among draws from the variable's own model and its present value, by the others'
        likelihood, leaves the exact conditional distribution as it is, however few the draws are.
        """
        variable, units = model.variable, block.units
        if model.listed:
            candidates = np.arange(count)[:, None, None]
            log_weights = model.log_probabilities(units)
        elif count >= _SPREAD and isinstance(model, Ordered):
            candidates, log_weights = model.spread_draws(units, count, self._generator)
        else:
            drawn = model.draws(units, count, self._generator)
            candidates = np.concatenate([units.codes(variable)[None], drawn])
            log_weights = np.zeros(candidates.shape)
            # A value that was integrated out is stale, and one that nothing weighs need not stay.
            kept = model.informative[units.rows] & bool(self._dependents(model))
            log_weights[0][:, ~kept] = -np.inf
        codes = partial(_with_candidates, block, variable, block.spread(candidates))
        changes = self._changes(variable, codes)
        for own in self._log_weights(model, block, codes, changes):
            log_weights = log_weights + own
        chosen = _choose(log_weights, self._generator)
        new = chosen if model.listed else np.take_along_axis(candidates, chosen[None], 0)[0]

        codes = partial(_with_candidates, block, variable, block.spread(new))
        changes = {
            place: np.nan_to_num(own) for place, own in self._changes(variable, codes).items()
        }
        for other in self._dependents(model) if variable.grouping else ():
            other.regression.absorb(block, changes)
        self.codes(variable)[:, block.rows] = codes(variable)
        for place, values in changes.items():
            self._data.matrix[:, place, block.rows] = values
        moved = block.spread(np.mean(chosen > 0, axis=0))
        return block.rows, np.broadcast_to(moved, len(block.rows))

    def _changes(self, variable: Variable, codes: Codes) -> Changes:
        return {place: self.plan.columns[place].at(codes) for place in self._places[variable]}

    def _log_weights(
        self, model: Conditional, block: Block, codes: Codes, changes: Changes
    ) -> Iterator[Array]:
        for other in self._dependents(model):
            informative = other.informative[block.rows]
            if informative.any() or block.grouping:
                linear, prior = other.regression.absorbed(block, changes)
                loglik = other.loglik(other.response(block, changes), linear)
                loglik = loglik if informative.all() else np.where(informative, loglik, 0)
                yield block.totals(loglik) + prior if block.grouping else loglik
        for place, values in changes.items():  # only a function of several can be undefined
            if any(source.variables[1:] for source, _ in self.plan.columns[place].pieces):
                yield block.totals(values * 0)
        for limit in self.plan.constraints:
            if model.variable in limit.column.variables:
                broken = np.abs(limit.column.at(codes) - limit.wanted[block.rows]) > 0
                yield block.totals(np.where(broken, -np.inf, 0))

    def summaries(self) -> dict[Variable, Array]:
        """(statistics, chains): the imputed values' means, and their products with the outcome."""
        found, matrix = {}, self._data.matrix
        y = self.plan.fixed["outcome"]
        for variable, places in self._places.items():
            if len(rows := variable.missing) and places:
                own = np.stack([matrix[:, place].take(rows, axis=1) for place in [y, *places]], 1)
                own[:, 0] -= self.plan.matrix[y].mean()
                sums = own[:, 1:].sum(axis=2), (own[:, 1:] @ own[:, 0, :, None])[..., 0]
                found[variable] = np.concatenate(sums, axis=1).T
        return found

    def estimates(self) -> tuple[Array, Array]:
        """The analysis model's coefficients and their variances, taking the rows as independent."""
        model = outcome_model(self.plan, np.ones(len(self._data.weights), bool), self.count, False)
        with np.errstate(all="ignore"):
            model.update(replace(self._data), self._generator)
        regression = model.regression
        return regression.mode[:, : regression.count], regression.variances[:, : regression.count]

    def check_possible(self) -> None:
        """Refuse rows for which no candidate was ever acceptable."""
        fixed, matrix = self.plan.fixed, self._data.matrix
        failures = {
            limit.failure: np.abs(limit.column.at(self.codes) - limit.wanted) > 0
            for limit in self.plan.constraints
        }
        if "trials" in fixed:
            exceeds = matrix[:, fixed["outcome"]] > matrix[:, fixed["trials"]]
            failures["there are more successes than any observed number of trials"] = exceeds
        for column in self.plan.columns:
            if any(source.variables[1:] for source, _ in column.pieces):
                names = sorted(name for own in column.variables for name in own.names)
                undefined = np.isnan(column.at(self.codes))
                failures[f"a term of {listing(names)} is undefined"] = undefined
        for failure, broken in failures.items():
            if len(rows := self.plan.request.sample.rows[broken.any(axis=0)]):
                raise DataError(
                    f"No possible values were found for {n_rows(len(rows))} "
                    f"(such as row {rows[0] + 1:,}), in which {failure}. Correct or exclude them."
                )


def _with_candidates(block: Block, variable: Variable, candidates: Array, other: Variable) -> Array:
    return candidates if other is variable else block.codes(other)


def _choose(log_weights: Array, generator: np.random.Generator) -> Array:
    """A place on the first axis. NaN counts as impossible, and if all are, the first is taken."""
    weights = np.exp(log_weights - np.fmax.reduce(log_weights))
    np.fmax(weights, 0, out=weights)
    for place in range(1, len(weights)):  # several times as fast as cumsum along this axis
        weights[place] += weights[place - 1]
    return np.sum(weights < generator.random(weights.shape[1:]) * weights[-1], axis=0)
