"""The bias and coverage of one coefficient with 30% missing at random, beside complete cases."""

import argparse
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from glmreport.design import Array

ROWS, MISSING, TRUTH, LEAST = 500, 0.3, 0.5, 0.92
STRATA, SITES = 15, 50


@dataclass(frozen=True)
class Scenario:
    """The outcome's predictor is (x + z + the product or the square) / 2."""

    name: str
    family: str = "linear"
    square: bool = False
    skewed: bool = False
    design: str = ""

    @property
    def formula(self) -> str:
        fixed = "y ~ x + z + I(x**2)" if self.square else "y ~ x * z"
        return f"{fixed} + (1 | unit)" if self.design == "multilevel" else fixed

    def simulate(self, generator: np.random.Generator) -> Any:
        rows = ROWS * (5 if self.design == "survey" else 1)
        units = 2 * STRATA if self.design == "survey" else SITES
        unit = generator.integers(units, size=rows)
        shared = generator.normal(0, 0.4 * bool(self.design), (2, units))[:, unit]
        z = generator.normal(size=rows)
        x = 0.4 * z + 0.9 * generator.normal(size=rows) + shared[0]
        x = np.exp(0.6 * x) if self.skewed else x
        eta = TRUTH * (x + z + x * (x if self.square else z)) + shared[1]
        linear = self.family == "linear"
        y = eta + generator.normal(size=rows) if linear else generator.random(rows) < expit(eta)
        data = pd.DataFrame({"y": 1.0 * y, "x": x, "z": z, "unit": unit, "stratum": unit // 2})
        if self.design == "survey":  # which favours high outcomes, and so has informative weights
            chance = 0.08 + 0.3 * expit(y - 1 + generator.normal(0, 0.5, rows))
            data = data.assign(weight=1 / chance)[generator.random(rows) < chance]
        # The log odds that x is missing rise with y, and more steeply where z is high.
        risk = (data.y - data.y.mean()) / data.y.std() * (1 + 0.5 * data.z)
        shift = brentq(lambda own: expit(own + risk).mean() - MISSING, -90, 90)
        data = data.assign(x=data.x.mask(generator.random(len(data)) < expit(shift + risk)))
        if self.design == "survey":
            return gr.survey(data, weights="weight", strata="stratum", psu="unit")
        return data


SCENARIOS = (
    Scenario("Linear, interaction"),
    Scenario("Linear, square", square=True),
    Scenario("Logistic, interaction", "logistic"),
    Scenario("Logistic, square", "logistic", square=True),
    Scenario("Linear, interaction, lognormal *x*", skewed=True),
    Scenario(f"Linear, interaction, {SITES} random intercepts", design="multilevel"),
    Scenario(f"Linear, interaction, survey of {STRATA} strata × 2 PSUs", design="survey"),
)


def _term(scenario: Scenario, data: Any, **options: Any) -> tuple[float, bool]:
    """The error of the product's or the square's coefficient, and whether its interval covers."""
    table = gr.coefficients(gr.fit(scenario.formula, data, scenario.family, **options))
    row = table[table.term.str.contains(r"x:z|\*\*")].iloc[0]
    return row.estimate - TRUTH, row.conf_low <= TRUTH <= row.conf_high


def measure(scenario: Scenario, replications: int) -> tuple[Array, int]:
    """The means of `_term` with imputation and without, and of m; and how many were refused."""
    found = []
    for seed in range(replications):
        data = scenario.simulate(np.random.default_rng([seed, *scenario.name.encode()]))
        try:
            with warnings.catch_warnings(action="ignore", category=gr.GlmReportWarning):
                sample = gr.impute(data, scenario.formula, scenario.family, seed=seed)
                ours = _term(scenario, sample, seed=seed)
                found.append([*ours, *_term(scenario, data, ci="delta"), sample.imputations.m])
        except gr.GlmReportError:
            continue
    return np.mean(found, axis=0), replications - len(found)


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.imputation_coverage", description=__doc__
    )
    parser.add_argument("words", nargs="*", help="run the scenarios whose name holds any of these")
    parser.add_argument("--replications", type=int, default=300)
    arguments = parser.parse_args()
    print(f"{arguments.replications:,} replications of each. The coefficient is {TRUTH}.\n")
    heads = "Bias", "Coverage (%)", "Complete cases' bias", "Their coverage (%)", "Mean *m*"
    print_head("Model", *heads, "Refused", f"At least {LEAST:.0%}")
    for scenario in SCENARIOS:
        if any(word.lower() in scenario.name.lower() for word in arguments.words or [""]):
            (bias, covered, theirs, its, m), refused = measure(scenario, arguments.replications)
            cells = f"{bias:.3f}", f"{100 * covered:.1f}", f"{theirs:.3f}", f"{100 * its:.1f}"
            print_row(
                scenario.name, *cells, f"{m:.0f}", refused, "yes" if covered >= LEAST else "**no**"
            )


if __name__ == "__main__":
    main()
