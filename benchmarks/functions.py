"""Every public function, for every family."""

import time
from collections.abc import Callable
from typing import Any

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from benchmarks.measure import megabytes, seconds
from benchmarks.simulate import FAMILIES, simulate
from glmreport.model import Model

SIZES = ((300, 4), (2_000, 8), (50_000, 8))
MULTILEVEL = ("multilevel logistic", "multilevel poisson", "multilevel linear")
CALLS: dict[str, Callable[[Model], Any]] = {
    "intervals": lambda model: model.inference,
    "coefficients": gr.coefficients,
    "predictions": lambda model: gr.predictions(model, {"x1": [-1, 0, 1], "g": [0, 1]}),
    "contrasts": lambda model: gr.contrasts(model, "g"),
    "slopes": lambda model: gr.slopes(model, "x1"),
    "diagnostics": gr.diagnostics,
    "apa_table": lambda model: gr.apa_table(gr.coefficients(model)),
    "coef_table": gr.coef_table,
    "qoi_table": lambda model: gr.qoi_table(model, "x1", "g"),
    "contrast_table": lambda model: gr.contrast_table(model, "g"),
    "descriptives_table": gr.descriptives_table,
    "diagnostics_table": gr.diagnostics_table,
    "qoi_plot": lambda model: gr.qoi_plot(model, "x1", "g"),
    "contrast_plot": lambda model: gr.contrast_plot(model, "g", "x1"),
    "link_plot": gr.link_plot,
    "fit_plot": gr.fit_plot,
    "describe": lambda model: gr.describe(model, "x1", "g"),
    "describe_method": gr.describe_method,
    "inline": lambda model: gr.inline(
        model, "g", [0, 1], outcome=1 if len(model.response.categories) > 2 else None
    ),
    "results_section": lambda model: gr.results_section(model, "x1", "g"),
    "results_section, observed": lambda model: gr.results_section(
        model, "x1", "g", covariates="observed"
    ),
    "supplement": lambda model: gr.supplement(model, folder=None),
}


def _milliseconds(call: Callable[[Model], Any], model: Model) -> str:
    start = time.perf_counter()
    try:
        call(model)
    except gr.GlmReportError:
        return "–"
    return f"{1e3 * (time.perf_counter() - start):,.0f}"


def _cells(name: str, rows: int, columns: int) -> list[str]:
    family, grouped = name.removeprefix("multilevel "), name.startswith("multilevel ")
    formula, data, keywords = simulate(family, rows, columns, seed=7, group_size=10 * grouped)

    def fit() -> Model:
        return gr.fit(formula, data, family, **keywords)

    model = fit()
    cells = [_milliseconds(call, model) for call in CALLS.values()]
    # The bootstrap's memory is in its own section, and would double the time of this one.
    fresh = model if model.inference.method == "bootstrap" else fit()
    peak = megabytes(lambda: CALLS["results_section"](fresh))
    return [f"{1e3 * seconds(fit, 0):,.0f}", *cells, f"{peak:,.0f}"]


def run() -> None:
    print(
        "Milliseconds for one call of each, in this order on one model, so the first to need the "
        "draws or the diagnostics pays for them. Figures are not drawn. A dash is a refusal."
    )
    _cells("logistic", *SIZES[0])  # which imports everything
    for rows, columns in SIZES:
        print()
        print_head(f"{rows:,} × {columns}", "fit", *CALLS, "Section's peak (MB)")
        for family in (*FAMILIES, *MULTILEVEL):
            print_row(family, *_cells(family, rows, columns))
