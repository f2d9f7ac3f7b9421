"""Large data beside one statsmodels fit, and an averaged figure beside its bootstrap."""

from collections.abc import Callable

import statsmodels.api as sm
import statsmodels.formula.api as smf

import glmreport as gr
from benchmarks.markdown import print_head, print_row
from benchmarks.measure import megabytes, seconds, times
from benchmarks.simulate import simulate

_GLMS = {"logistic": sm.families.Binomial, "poisson": sm.families.Poisson}


def _costs(family: str, rows: int) -> dict[str, tuple[float, float]]:
    formula, data, _ = simulate(family, rows, 20, seed=7)
    discrete = smf.logit if family == "logistic" else smf.poisson
    result, at = discrete(formula, data).fit(disp=0), {"x1": [-1, 0, 1]}
    works: dict[str, Callable[[], object]] = {
        "statsmodels `Logit` or `Poisson`": lambda: discrete(formula, data).fit(disp=0),
        "statsmodels `GLM`": lambda: smf.glm(formula, data, family=_GLMS[family]()).fit(),
        "`fit`, `predictions`": lambda: gr.predictions(gr.fit(formula, data, family), at),
        "`wrap`, `predictions`": lambda: gr.predictions(gr.wrap(result), at),
        "`wrap`, `results_section`": lambda: gr.results_section(
            gr.wrap(result), "x1", "g"
        ).to_markdown(),
    }
    return {name: (seconds(work), megabytes(work)) for name, work in works.items()}


def _beside_a_fit() -> None:
    print(
        "At 1,000,000 × 20. Ratios are to the quicker statsmodels fit, and growth from 100,000.\n"
    )
    heads = ["Time (s)", "Ratio", "Growth", "Peak (MB)", "Ratio", "Growth"]
    print_head("Family", "Work", *heads)
    for family in _GLMS:
        tenth, whole = _costs(family, 100_000), _costs(family, 1_000_000)
        base = min(cost for name, cost in whole.items() if name.startswith("statsmodels"))
        for name, (time, peak) in whole.items():
            spent = [f"{time:.2f}", times(time / base[0]), times(time / tenth[name][0])]
            held = [f"{peak:.0f}", times(peak / base[1]), times(peak / tenth[name][1])]
            print_row(family, name, *spent, *held)


def _averaged_figure(family: str) -> None:
    formula, data, _ = simulate(family, 5_000, 12, seed=7)
    model = gr.fit(formula, data, family)
    alone = seconds(lambda: model.inference, 0)
    figure = seconds(lambda: gr.qoi_plot(model, "x1", "g", covariates="observed").draw())
    print_row(family, f"{alone:.2f}", f"{figure:.2f}", times((alone + figure) / alone))


def run() -> None:
    _beside_a_fit()
    print('\n`qoi_plot(covariates="observed")` of two curves at 5,000 × 12, drawn.\n')
    print_head("Family", "Bootstrap (s)", "Figure (s)", "Both, to the bootstrap")
    for family in _GLMS:
        _averaged_figure(family)
