"""How often a multilevel model's 95% intervals contain the truth, in designs of every kind.

As in `scenarios`, η = intercept + 0.4 x + 0.5 g + 0.2 z. Here g varies only between the groups of
the factor `a`, which is the hardest case, and a tenth of the rows are dropped at random.
"""

import argparse
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

import glmreport as gr
from benchmarks.coverage import DRAWS, covered
from benchmarks.markdown import print_head, print_row
from benchmarks.scenarios import BINARY, ORDERED, OVERDISPERSED, Law
from glmreport.design import Array

NORMAL = Law(lambda eta: eta, lambda rng, eta: rng.normal(eta))
INFLATED = Law(
    lambda eta: 0.7 * np.exp(eta),
    lambda rng, eta: rng.poisson(np.exp(eta)) * (rng.random(len(eta)) < 0.7),
)
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(40)


@dataclass(frozen=True)
class Design:
    """The `shape` is that of groups a × groups b × rows. `sds` are those of a and of any b."""

    name: str
    family: str
    law: Law
    random: str
    shape: tuple[int, int, int]
    sds: tuple[float, ...]
    intercept: float = 0.0

    def eta(self, x, g, z) -> Array:
        return np.asarray(self.intercept + 0.4 * x + 0.5 * g + 0.2 * z)

    def truth(self, x: float, g: int) -> Array:
        means = self.law.mean(self.eta(x, g, 0) + np.linalg.norm(self.sds) * _NODES)
        return np.atleast_1d(np.average(means, axis=0, weights=_WEIGHTS))

    def simulate(self, rng: np.random.Generator) -> pd.DataFrame:
        a, b, _ = np.indices(self.shape).reshape(3, -1)[:, rng.random(np.prod(self.shape)) < 0.9]
        x, z = rng.normal(size=(2, len(a)))
        eta = self.eta(x, a % 2, z)
        for sd, own in zip(
            self.sds, (a, a * self.shape[1] + b if "/" in self.random else b), strict=False
        ):
            eta += rng.normal(0, sd, own.max() + 1)[own]
        return pd.DataFrame(
            {"y": self.law.draw(rng, eta), "x": x, "z": z, "g": a % 2, "a": a, "b": b}
        )


_CROSSED, _NESTED, _ZIP = "(1 | a) + (1 | b)", "(1 | a/b)", "zero-inflated-poisson"
DESIGNS = [
    Design("Crossed linear, 12 × 30", "linear", NORMAL, _CROSSED, (12, 30, 1), (0.5, 0.7)),
    Design("Crossed logistic, 20 × 40", "logistic", BINARY, _CROSSED, (20, 40, 1), (0.7, 0.8)),
    Design("Three-level linear, 12 × 4 × 6", "linear", NORMAL, _NESTED, (12, 4, 6), (0.6, 0.5)),
    Design("Three-level logistic, 24 × 4 × 8", "logistic", BINARY, _NESTED, (24, 4, 8), (0.8, 0.7)),
    Design("Ordinal, 40 × 10", "ordinal", ORDERED, "(1 | a)", (40, 1, 10), (0.9,)),
    Design(
        "Negative binomial, 40 × 10",
        "negative-binomial",
        OVERDISPERSED,
        "(1 | a)",
        (40, 1, 10),
        (0.6,),
        0.7,
    ),
    Design(
        "Zero-inflated Poisson, 40 × 10", _ZIP, INFLATED, "(1 | a) | 1", (40, 1, 10), (0.5,), 0.7
    ),
]


def replicate(design: Design, seed: int) -> tuple[Array, ...] | None:
    """Which predictions, differences and SDs were covered. An SD with no interval is not."""
    data = design.simulate(np.random.default_rng([seed, *design.name.encode()]))
    try:
        with warnings.catch_warnings(action="ignore", category=gr.GlmReportWarning):
            model = gr.fit(
                f"y ~ x + g + z + {design.random}", data, design.family, draws=DRAWS, seed=seed
            )
    except gr.GlmReportError:
        return None
    sds = gr.coefficients(model, auxiliary=True).query("term.str.startswith('sd(')")
    truth = np.array(design.sds)
    return *covered(design, model), (sds.conf_low <= truth) & (sds.conf_high >= truth)


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.multilevel_coverage", description=__doc__
    )
    parser.add_argument("words", nargs="*", help="run the designs whose name holds any of these")
    parser.add_argument("--replications", type=int, default=1_000)
    arguments = parser.parse_args()
    print_head("Data", "Predictions (%)", "Differences (%)", "SDs (%)", "Refused")
    for design in DESIGNS:
        if any(word.lower() in design.name.lower() for word in arguments.words or [""]):
            hits = list(filter(None, (replicate(design, s) for s in range(arguments.replications))))
            shares = (100 * np.mean(part, axis=0) for part in zip(*hits, strict=True))
            spans = ("–".join(dict.fromkeys([f"{s.min():.1f}", f"{s.max():.1f}"])) for s in shares)
            print_row(design.name, *spans, arguments.replications - len(hits))


if __name__ == "__main__":
    main()
