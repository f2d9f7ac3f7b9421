"""How often each check is flagged when its assumption holds, and when it is badly violated.

The checks that only describe a fit (its rate, range, leverage and singularity) have no error rate.
"""

import argparse
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from glmreport.design import Array
from glmreport.estimands.checks import checks_of

ROWS = 300
_GROUP = np.arange(ROWS) % 2
_SCATTERED = np.array([[2, 93, 1, 1, 1, 1, 1], [66, 1, 1, 1, 1, 1, 29]]).cumsum(axis=1) / 100


class Scenario(NamedTuple):
    """`draw` makes the outcome from a generator, a normal predictor and each row's exposure."""

    name: str
    family: str
    draw: Callable[[np.random.Generator, Array, Array], Array]
    holds: tuple[str, ...] = ()
    violates: tuple[str, ...] = ()
    options: tuple[tuple[str, Any], ...] = ()


class Row(NamedTuple):
    check: str
    scenario: str
    truth: str
    flagged: int
    total: int


def _gamma_poisson(rng: np.random.Generator, x: Array, _: Array) -> Array:
    return rng.poisson(np.exp(1 + 0.3 * x) * rng.exponential(size=ROWS))


def _rating(rng: np.random.Generator, x: Array, spread: Any) -> Array:
    return np.digitize(0.5 * x + spread * rng.logistic(size=ROWS), [-1, 0, 1])


def _outlier(rng: np.random.Generator, x: Array, _: Array) -> Array:
    x[0] = 8
    return np.append(-20, x[1:] + rng.normal(size=ROWS - 1))


_COUNTS, _ORDER = ("overdispersion", "zeros"), ("proportional odds", "linear direction")
_TIMED = (("exposure", "time"),)
SCENARIOS = (
    Scenario(
        "Poisson counts",
        "poisson",
        lambda r, x, t: r.poisson(t * np.exp(0.3 * x)),
        (*_COUNTS, "exposure"),
        options=_TIMED,
    ),
    Scenario(
        "Poisson counts with a mean near 0.2",
        "poisson",
        lambda r, x, t: r.poisson(0.12 * np.exp(x)),
        _COUNTS,
    ),
    Scenario("Negative binomial counts", "negative-binomial", _gamma_poisson, _COUNTS),
    Scenario("The same, fitted as Poisson", "poisson", _gamma_poisson, violates=_COUNTS),
    Scenario(
        "Counts that ignore their exposure",
        "poisson",
        lambda r, x, t: r.poisson(np.exp(1 + 0.3 * x)),
        violates=("exposure",),
        options=_TIMED,
    ),
    Scenario(
        "Successes in 10 trials",
        "logistic",
        lambda r, x, t: r.binomial(10, expit(x - 2)),
        ("overdispersion",),
        options=(("trials", "trials"),),
    ),
    Scenario("Proportional odds", "ordinal", lambda r, x, t: _rating(r, x, 1), _ORDER),
    Scenario(
        "Ratings whose spread grows",
        "ordinal",
        lambda r, x, t: _rating(r, x, 4**_GROUP),
        violates=_ORDER[:1],
    ),
    Scenario(
        "Ratings pushed to both ends",
        "ordinal",
        lambda r, x, t: (r.random((ROWS, 1)) > _SCATTERED[_GROUP]).sum(axis=1),
        violates=_ORDER[1:],
    ),
    Scenario(
        "Normal errors", "linear", lambda r, x, t: x + r.normal(size=ROWS), ("influential rows",)
    ),
    Scenario("One far outlier", "linear", _outlier, violates=("influential rows",)),
)


def study(replicates: int = 500) -> list[Row]:
    """A row for each check in each scenario, whose `truth` is "null" or "alternative"."""
    rows = []
    for seed, scenario in enumerate(SCENARIOS):
        rng = np.random.default_rng(seed)
        flagged = dict.fromkeys((*scenario.holds, *scenario.violates), 0)
        for _ in range(replicates):
            x, time = rng.normal(size=ROWS), rng.uniform(0.5, 3, ROWS)
            y = scenario.draw(rng, x, time)
            data = pd.DataFrame({"y": y, "x": x, "g": _GROUP, "time": time, "trials": 10})
            model = gr.fit("y ~ x + g", data, scenario.family, ci="delta", **dict(scenario.options))
            passed = {check.name: check.passed for check in checks_of(model)}
            for name in flagged:
                flagged[name] += passed[name] is not None and not passed[name]
        for name, count in flagged.items():
            truth = "null" if name in scenario.holds else "alternative"
            rows.append(Row(name, scenario.name, truth, count, replicates))
    return sorted(rows, key=lambda row: row.check)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=500)
    warnings.simplefilter("ignore")
    print_head("Check", "Data", "Truth", "Flagged", "Data sets")
    for row in study(parser.parse_args().replicates):
        print_row(*row)


if __name__ == "__main__":
    main()
