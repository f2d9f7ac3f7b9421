"""A results section of two curves with observed covariates, once its draws exist, in CPU time."""

import time

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from benchmarks.simulate import FAMILIES, simulate
from glmreport.model import Model

ROWS = (400, 2_000, 50_000)
TERMS = {"line": "g + x1 +", "interactions": "g * x1 + x1:x2 +", "spline": "g * bs(x1, df=4) +"}
MULTILEVEL = ("linear", "logistic", "poisson", "ordinal", "hurdle-poisson")


def _seconds(model: Model) -> float:
    _ = model.inference
    start = time.process_time()
    gr.results_section(model, "x1", "g", covariates="observed")
    return time.process_time() - start


def _cell(family: str, grouped: bool, rows: int, terms: str) -> str:
    formula, data, keywords = simulate(family, rows, 8, seed=7, group_size=10 * grouped)
    try:
        model = gr.fit(formula.replace(TERMS["line"], terms, 1), data, family, **keywords)
    except gr.GlmReportError:
        return "–"
    return f"{_seconds(model):.2f}"


def run() -> None:
    _cell("logistic", True, 200, TERMS["spline"])  # which imports everything
    cases = [(rows, name) for name in TERMS for rows in ROWS]
    print_head("Seconds", *(f"{name.capitalize()}, {rows:,}" for rows, name in cases))
    for grouped, families in (False, FAMILIES), (True, MULTILEVEL):
        for family in families:
            cells = (_cell(family, grouped, rows, TERMS[name]) for rows, name in cases)
            print_row(f"multilevel {family}" if grouped else family, *cells)
