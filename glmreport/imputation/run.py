"""Run the chains until they have converged, and enough of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from glmreport.design import Array
from glmreport.environment import in_quarto
from glmreport.errors import FitError, listing
from glmreport.estimators.threads import one_blas_thread
from glmreport.imputation.chains import Chains
from glmreport.imputation.plan import Plan
from glmreport.imputation.variables import Variable

FEWEST_IMPUTATIONS = 20
FEWEST_ITERATIONS = 10
# Only a chain's last draw is used, so it need only have left its start, which takes a few times
# fewer iterations than R̂ takes to reach this.
MOST_RHAT = 1.2
_FEWEST_CHAINS, _MOST_CHAINS = 4, 50
_CELLS = 90_000_000  # numbers that the chains which run together may hold
_QUIET = 2  # seconds before the progress bar appears


@dataclass(frozen=True)
class Run:
    """`codes` has each incomplete variable's, (imputations, its missing rows)."""

    codes: Mapping[Variable, Array]
    m: int
    iterations: int
    rhat: float
    fmi: float | None


def run(plan: Plan, m: int | None, most_iterations: int, generator: np.random.Generator) -> Run:
    """The first chains show how many iterations it takes, and any later ones run as many."""
    levels = max(own.size for own in plan.drawn if not own.ordered or own is plan.outcome.variable)
    width = 4 * len(plan.columns) + min(levels, 30) ** 2 * (not plan.outcome.family.quadratic)
    room = int(np.clip(_CELLS // (width * len(plan.request.frame)), _FEWEST_CHAINS, _MOST_CHAINS))
    wanted, done, iterations, rhat, fmi = m or FEWEST_IMPUTATIONS, 0, 0, 1.0, None
    codes: dict[Variable, list[Array]] = {own: [] for own in plan.drawn if len(own.missing)}
    estimates = []
    # Quarto would put a progress bar into the manuscript.
    bar = tqdm(desc="Imputation", delay=_QUIET, leave=False, disable=in_quarto())
    with one_blas_thread(), bar:
        while done < wanted:
            # Convergence cannot be judged from very few chains, however few are wanted.
            left = wanted - done if done else max(wanted, FEWEST_IMPUTATIONS)
            chains = Chains(plan, math.ceil(left / math.ceil(left / room)), generator)
            bar.total = max(wanted, chains.count) * (iterations or FEWEST_ITERATIONS)
            for _ in range(iterations):
                chains.advance()
                bar.update(chains.count)
            if not done:
                iterations, rhat = _converge(chains, most_iterations, bar)
            chains.check_possible()
            for variable, own in codes.items():
                own.append(chains.codes(variable)[:, variable.missing])
            done += chains.count
            if m is None:
                estimates.append(chains.estimates())
            if m is None and done >= wanted:
                fmi = missing_information(*map(np.concatenate, zip(*estimates, strict=True)))
                wanted = max(done, 10 * math.ceil(10 * fmi))
            del chains  # before the next ones take their memory
    kept = {variable: np.concatenate(own)[:wanted] for variable, own in codes.items()}
    return Run(kept, wanted, iterations, rhat, fmi)


def _converge(chains: Chains, most: int, bar: tqdm) -> tuple[int, float]:
    trace, fewest = [], FEWEST_ITERATIONS
    for iteration in range(1, most + 1):
        released = len(chains.plan.released)
        chains.advance()
        if len(chains.plan.released) > released:  # the half that is judged must come after that
            fewest = min(most, max(fewest, 2 * iteration + 4))
        trace.append(chains.summaries())
        bar.update(chains.count)
        if iteration >= fewest:
            later = trace[iteration // 2 :]
            rhats = {own: scale_reduction([at[own] for at in later]) for own in trace[0]}
            if (worst := max(rhats.values(), default=1.0)) < MOST_RHAT:
                return iteration, worst
        bar.total *= 1 + (bar.n >= bar.total)
    names = [name for own, rhat in rhats.items() if rhat >= MOST_RHAT for name in own.names]
    raise FitError(
        f"The imputations of {listing(names)} had not converged after {most:,} iterations (R̂ = "
        f"{worst:.2f}, and it should be below {MOST_RHAT}). That happens when little of a variable "
        "is observed, when variables that all but determine each other are missing together, or "
        "when the model is too large or too rigid for the data, as a Poisson model is for "
        "overdispersed counts. Change the model, or raise max_iterations."
    )


def scale_reduction(trace: Sequence[Array]) -> float:
    """The largest R̂ of some statistics, from their values, (iterations, statistics, chains).

    It compares all the variance with that within a chain. A drift that the chains share counts
    only in the first, so it is noticed as is a chain that stays near its start.
    """
    values = np.array(trace)
    values -= values[:1, :, :1].copy()
    total = values.var(axis=(0, 2), ddof=1)
    own = values - values.mean(axis=2, keepdims=True)
    within = own.var(axis=0, ddof=1).sum(axis=1) / (values.shape[2] - 1)
    varies = total > 1e-20 * np.mean(np.square(trace), axis=(0, 2))
    return float(
        np.sqrt(np.max(total[varies] / (within[varies] + 1e-6 * total[varies]), initial=1))
    )


def missing_information(estimates: Array, variances: Array) -> float:
    """The largest share of a coefficient's variance that is due to the missing values."""
    between = estimates.var(axis=0, ddof=1) * (1 + 1 / len(estimates))
    return float(np.max(between / (between + variances.mean(axis=0)), initial=0))
