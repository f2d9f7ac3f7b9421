"""How often the prose makes each kind of claim when it is false, and when it is strongly true."""

import argparse
import re
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from glmreport.design import Array
from glmreport.estimands.effects import effect_of
from glmreport.estimands.view import View
from glmreport.narrative.claims import UNCLEAR, claims_of, conclusions
from glmreport.spec import Spec

ROWS, DRAWS = 600, 999
_OUTCOMES: dict[str, Callable[[np.random.Generator, Array], Array]] = {
    "logistic": lambda rng, eta: rng.binomial(1, expit(eta)),
    "poisson": lambda rng, eta: rng.poisson(np.exp(eta) * rng.gamma(2, 0.5, ROWS)),
    "linear": lambda rng, eta: rng.normal(eta),
}
_PACE = re.compile(f"more|{UNCLEAR}, |, {UNCLEAR}")
#: Each kind of claim: the terms fitted, the predictor described, and whether it was claimed.
_CLAIMS: dict[str, tuple[str, str, Callable[[dict[str, str]], bool]]] = {
    "factor": ("C(g) + x", "g", lambda found: found["association"] != UNCLEAR),
    "interaction": ("t * C(g)", "t", lambda found: found["interaction, g"] != UNCLEAR),
    "curve": ("bs(x, df=4)", "x", lambda found: found["association"] != UNCLEAR),
    "turn": ("bs(x, df=5)", "x", lambda found: {"rose", "fell"} <= {*found["course"].split(", ")}),
    "change of pace": ("bs(x, df=4)", "x", lambda found: bool(_PACE.search(found["course"]))),
}


class Scenario(NamedTuple):
    claim: str
    name: str
    family: str
    eta: Callable[[pd.DataFrame], Array]
    is_true: bool = False


SCENARIOS = (
    Scenario("factor", "Six equal levels", "logistic", lambda d: 0.5 * d.x),
    Scenario("factor", "Six equal levels, overdispersed", "poisson", lambda d: 0.3 * d.x + 1),
    Scenario("factor", "One level apart", "logistic", lambda d: 2.0 * (d.g == 2) - 1, True),
    Scenario("interaction", "Additive", "logistic", lambda d: 0.6 * d.t + 0.1 * d.g - 0.5),
    Scenario(
        "interaction", "In two middle levels", "linear", lambda d: 1.5 * d.t * (d.g // 2 == 1), True
    ),
    Scenario("curve", "Flat", "logistic", lambda d: 0 * d.x),
    Scenario("curve", "A U", "logistic", lambda d: 0.9 * d.x**2 - 1, True),
    Scenario("turn", "Straight", "logistic", lambda d: 0.5 * d.x),
    Scenario("turn", "Rises to a plateau", "linear", lambda d: 2 * np.minimum(d.x, 0)),
    Scenario("turn", "A steep S", "linear", lambda d: 2 * np.tanh(4 * d.x)),
    Scenario("turn", "A U", "logistic", lambda d: 1.3 * d.x**2 - 1.5, True),
    Scenario("change of pace", "Straight", "linear", lambda d: 0.3 * d.x),
    Scenario("change of pace", "A knee", "linear", lambda d: np.minimum(2 * d.x, 0.6 * d.x), True),
)


def claimed(scenario: Scenario, rng: np.random.Generator) -> bool:
    data = pd.DataFrame(
        {"x": rng.normal(size=ROWS), "t": rng.integers(2, size=ROWS), "g": np.arange(ROWS) % 6}
    )
    data["y"] = _OUTCOMES[scenario.family](rng, scenario.eta(data))
    terms, focal, is_claimed = _CLAIMS[scenario.claim]
    model = gr.fit(f"y ~ {terms}", data, scenario.family, draws=DRAWS)
    return is_claimed(conclusions(claims_of(effect_of(View.of(model, Spec(focal))))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims", nargs="*", default=list(_CLAIMS))
    parser.add_argument("--replicates", type=int, default=500)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print_head("Claim", "Truth", "Family", "The claim is", "Claimed", "Data sets")
    for seed, own in enumerate(SCENARIOS):
        if own.claim in arguments.claims:
            rng, total = np.random.default_rng(seed), arguments.replicates
            count = sum(claimed(own, rng) for _ in range(total))
            print_row(own.claim, own.name, own.family, str(own.is_true).lower(), count, total)


if __name__ == "__main__":
    main()
