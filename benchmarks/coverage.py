"""How often 95% intervals for predictions and differences contain the truth."""

import argparse
import warnings
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from benchmarks.scenarios import SCENARIOS, Scenario
from glmreport.design import Array

DRAWS = 999
LEAST, MOST = 0.92, 0.98


@dataclass(frozen=True)
class Coverage:
    """The share of intervals that covered, for each quantity, over the fits not refused."""

    scenario: Scenario
    predictions: Array
    differences: Array
    methods: Counter[str]
    refused: int

    @property
    def acceptable(self) -> bool:
        """Whether every share is within its bounds, or two simulation errors of them."""
        shares = np.append(self.predictions, self.differences)
        below, above = (2 * np.sqrt(p * (1 - p) / self.methods.total()) for p in (LEAST, MOST))
        too_high = self.scenario.regular and shares.max() > MOST + above
        return bool(shares.min() >= LEAST - below and not too_high)


def _covers(frame: pd.DataFrame, *truths: Array) -> Array:
    truth = np.concatenate(truths)
    return (frame.conf_low.to_numpy() <= truth) & (truth <= frame.conf_high.to_numpy())


def covered(scenario: Scenario, model: gr.Model) -> tuple[Array, Array]:
    truth = scenario.truth
    predictions = gr.predictions(model, {"x": [0, 1], "g": [0, 1], "z": 0})
    of_g = gr.contrasts(model, "g", [0, 1], at={"x": 0, "z": 0})
    of_x = gr.contrasts(model, "x", [-1, 1], at={"g": 1, "z": 0})
    return _covers(predictions, *(truth(x, g) for x in (0, 1) for g in (0, 1))), np.append(
        _covers(of_g, truth(0, 1) - truth(0, 0)), _covers(of_x, truth(1, 1) - truth(-1, 1))
    )


def measure(scenario: Scenario, replications: int, ci: str = "auto") -> Coverage:
    hits, methods = [], Counter[str]()
    for seed in range(replications):
        data = scenario.simulate(np.random.default_rng([seed, *scenario.name.encode()]))
        try:
            with warnings.catch_warnings(action="ignore", category=gr.GlmReportWarning):
                model = gr.fit(data=data, ci=ci, draws=DRAWS, seed=seed, **scenario.keywords())
                hits.append(covered(scenario, model))
        except gr.GlmReportError:
            continue
        used = model.inference
        methods[used.covariance.kind if used.method == "delta" else used.method] += 1
    predictions, differences = (np.mean(part, axis=0) for part in zip(*hits, strict=True))
    return Coverage(scenario, predictions, differences, methods, replications - len(hits))


def _cells(found: Coverage) -> list[object]:
    methods = [
        name if len(found.methods) == 1 else f"{name} ({count})"
        for name, count in found.methods.most_common()
    ]
    spans = [
        f"{100 * s.min():.1f}–{100 * s.max():.1f}" for s in (found.predictions, found.differences)
    ]
    name = found.scenario.name + " †" * found.scenario.regular
    return [
        name,
        ", ".join(methods),
        *spans,
        found.refused,
        "yes" if found.acceptable else "**no**",
    ]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.coverage", description=__doc__)
    parser.add_argument("words", nargs="*", help="run the scenarios whose name holds any of these")
    parser.add_argument("--replications", type=int, default=1_000)
    parser.add_argument("--ci", default="auto", help="measure one method in place of the default")
    arguments = parser.parse_args()
    print(f"{arguments.replications:,} replications of each, with {DRAWS} draws.\n")
    print_head("Data", "Method", "Predictions (%)", "Differences (%)", "Refused", "In bounds")
    for scenario in SCENARIOS:
        if any(word.lower() in scenario.name.lower() for word in arguments.words or [""]):
            print_row(*_cells(measure(scenario, arguments.replications, arguments.ci)))


if __name__ == "__main__":
    main()
