"""A results section of two curves with observed covariates, once its draws exist, in CPU time."""

import gc
import time
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.datasets import anes96

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from benchmarks.simulate import FAMILIES, simulate
from glmreport.design import Array
from glmreport.estimands.curves import curves_of
from glmreport.estimands.view import View
from glmreport.model import Model
from glmreport.results.estimates import Estimates
from glmreport.spec import Spec

ROWS = (400, 2_000, 50_000)
TERMS = {"line": "g + x1 +", "interactions": "g * x1 + x1:x2 +", "spline": "g * bs(x1, df=4) +"}
MULTILEVEL = ("linear", "logistic", "poisson", "ordinal", "hurdle-poisson")
#: Further models with a spline and 2,000 rows: a family, rows in a group, and a change of formula.
OTHERS = {
    "Logistic, a factor of 25 levels": ("logistic", 0, "x3", "C(item) + x3"),
    "Ordinal, 7 categories": ("ordinal", 0, "y ~", "seven ~"),
    "Multinomial, 5 categories": ("multinomial", 0, "y ~ g * ", "five ~ g + "),
    "Logistic, a random slope": ("logistic", 10, "1 | id", "1 + x2 | id"),
    "Logistic, crossed effects": ("logistic", 10, "(1 | id)", "(1 | id) + (1 | item)"),
    "Logistic, a survey": ("logistic", 0, "", ""),
    "Logistic, 20 imputations": ("logistic", 0, "", ""),
    "Ordinal, 20 imputations": ("ordinal", 0, "", ""),
}
#: Models of the 1996 American National Election Study.
CHECKED = {
    "logistic": "vote ~ g * bs(age, df=4) + selfLR + income + logpopul",
    "hurdle-poisson": "TVnews ~ g * bs(age, df=4) + income + logpopul | age + income",
    "ordinal": "PID ~ g * bs(age, df=4) + selfLR + income + logpopul",
    "multinomial": "party ~ g * bs(age, df=4) + selfLR + income + logpopul",
}


def _seconds(model: Model) -> str:
    _ = model.inference
    gc.collect()  # what earlier models left
    start = time.process_time()
    gr.results_section(model, "x1", "g", covariates="observed")
    return f"{time.process_time() - start:.2f}"


def _cell(family: str, grouped: bool, rows: int, terms: str) -> str:
    formula, data, keywords = simulate(family, rows, 8, seed=7, group_size=10 * grouped)
    try:
        model = gr.fit(formula.replace(TERMS["line"], terms, 1), data, family, **keywords)
    except gr.GlmReportError:
        return "–"
    return _seconds(model)


def _other(name: str, family: str, group_size: int, old: str, new: str) -> str:
    formula, data, _ = simulate(family, 2_000, 8, seed=7, group_size=group_size)
    rng = np.random.default_rng(0)
    latent, data["item"] = data.x1 + data.x2 + rng.logistic(size=2_000), np.arange(2_000) % 25
    data["seven"], data["five"] = (pd.qcut(latent, count, labels=False) for count in (7, 5))
    sample: Any = data
    if "survey" in name:
        sample = gr.survey(data.assign(w=rng.lognormal(size=2_000)), weights="w", psu="item")
    if "imputations" in name:
        noise = (rng.normal(size=2_000) * (data.item < 5) for _ in range(20))
        sample = gr.imputed([data.assign(x2=data.x2 + own) for own in noise])
    formula = formula.replace(TERMS["line"], TERMS["spline"], 1).replace(old, new, 1)
    return _seconds(gr.fit(formula, sample, family))


def _errors(family: str, formula: str) -> list[str]:
    """Against every row at every draw."""
    data = anes96.load_pandas().data.assign(
        g=lambda d: 1 * (d.educ > 4), party=lambda d: d.PID // 2.5
    )
    model, spec = (
        gr.fit(formula, data, family, ci="simulation"),
        Spec("age", "g", covariates="observed"),
    )
    view = View.of(model, spec)
    curves, target = curves_of(view, spec), view.scenario.target

    def exact(points: list[float]) -> Estimates:
        found = []
        for setting in view.frame_along(points).to_dict("records"):
            indices = model.family.indices(model.design.rows(data.assign(**setting), 1))
            batches = np.array_split(model.inference.points, 500)
            each = (target.function([index.at(own) for index in indices]) for own in batches)
            found.append(np.hstack([np.mean(own, axis=-1) for own in each]))
        values = np.reshape(found, (len(view.groups), len(points), *found[0].shape))
        return model.inference.evaluate(lambda _: values).summary(target.scale)

    def gaps(got: Estimates, want: Estimates) -> Array:
        return np.abs([got.conf_low - want.conf_low, got.conf_high - want.conf_high])

    table, right, drawn = view.predictions.estimates, exact(view.points), curves.estimates
    limits, height = gaps(table, right) / right.std_error, np.ptp([drawn.conf_low, drawn.conf_high])
    band = gaps(drawn[:, ::-8], exact(curves.points[::-8])).max() / height
    error = np.abs(table.std_error / right.std_error - 1).max()
    return [
        f"{np.sum(limits < 1e-6)} of {limits.size}",
        f"{limits.max():.4f}",
        f"{error:.2%}",
        f"{band:.2%}",
    ]


def run() -> None:
    _cell("logistic", True, 200, TERMS["spline"])  # which imports everything
    cases = [(rows, name) for name in TERMS for rows in ROWS]
    print_head("Seconds", *(f"{name.capitalize()}, {rows:,}" for rows, name in cases))
    for grouped, families in (False, FAMILIES), (True, MULTILEVEL):
        for family in families:
            cells = (_cell(family, grouped, rows, TERMS[name]) for rows, name in cases)
            print_row(f"multilevel {family}" if grouped else family, *cells)
    print()
    print_head("Spline, 2,000", "Seconds")
    for name, own in OTHERS.items():
        print_row(name, _other(name, *own))
    print()
    print_head(
        "Against every row at every draw", "Exact limits", "Worst (SEs)", "SE", "Band / height"
    )
    for family, formula in CHECKED.items():
        print_row(family, *_errors(family, formula))
