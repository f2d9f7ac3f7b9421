"""The models whose output is kept as text, and the displays that are made of each."""

import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

import glmreport as gr
from tests.samples import FAMILIES, study

DATA = study()
DATA = DATA.assign(
    income=(DATA.age * 900 + DATA.tries * 2_000).round(),
    region=pd.Categorical.from_codes(DATA.site % 6, list("ABCDEF")),
    bend=DATA.score - 2 * DATA.x**2,
    gaps=DATA.x.mask(DATA.index < 9),
)
WORDS = {
    "labels": {"x": "stress", "g": "setting", "t": "gender", "site": "clinic", "event": "relapse"},
    "levels": {"t": {0: "men", 1: "women"}, "g": {"a": "rural", "b": "urban", "c": "suburban"}},
}
TERMS = "x + age + t + g"


def fit(formula, family, ci="delta", data=DATA, **options):
    return gr.fit(formula, data, family, ci=ci, draws=400, **WORDS, **options)


def wrap(result):
    return gr.wrap(result, **WORDS)


def family(name):
    outcome, options = FAMILIES[name]
    zero = " | x" if name.startswith(("zero", "hurdle")) else ""
    return lambda: fit(f"{outcome} ~ {TERMS}{zero}", name, **options)


MODELS = {
    **{name: family(name) for name in FAMILIES},
    "linear-probability": lambda: fit(f"event ~ {TERMS}", "linear"),
    "trials": lambda: fit(f"hits ~ {TERMS}", "logistic", trials="tries"),
    "logged": lambda: fit(f"np.log10(amount) ~ {TERMS}", "linear", cluster="site"),
    "inverse-link": lambda: fit(f"amount ~ {TERMS}", "gamma", link="inverse"),
    "root-link": lambda: fit(f"count ~ {TERMS}", "poisson", link="sqrt"),
    "ordinal-probit": lambda: fit(f"rating ~ {TERMS}", "ordinal", link="probit"),
    "multilevel-logistic": lambda: fit(f"event ~ {TERMS} + (1 | site)", "logistic", "auto"),
    "multilevel-poisson": lambda: fit(f"count ~ {TERMS} + (1 + x | site)", "poisson"),
    "multilevel-linear": lambda: fit(f"score ~ {TERMS} + (1 + x | site)", "linear"),
    "singular": lambda: fit(f"amount ~ {TERMS} + (1 | tries)", "linear"),
    "interaction": lambda: fit("event ~ x * t + g * t + age", "logistic", "simulation"),
    "curve": lambda: fit("bend ~ bs(x, df=4) * t + C(g, Sum) + np.log(age)", "linear"),
    "step": lambda: fit(
        "count ~ I(x > 0) + t + g + region + income", "poisson", data=DATA.assign(x=DATA.gaps)
    ),
    "small": lambda: fit(f"spread ~ {TERMS}", "poisson", "auto", DATA.head(60), offset="years"),
    "bootstrap": lambda: fit(f"score ~ {TERMS}", "linear", "auto", freq_weights="rating"),
    "wrapped-gee": lambda: wrap(
        smf.gee(f"event ~ {TERMS}", "site", DATA, family=sm.families.Binomial()).fit()
    ),
    "wrapped-fixed-alpha": lambda: gr.wrap(
        smf.glm(f"spread ~ {TERMS}", DATA, family=sm.families.NegativeBinomial(alpha=0.5)).fit(),
        ci="delta",
    ),
}

DISPLAYS = [
    "describe_method(model)",
    "results_section(model, 'x', 't')",
    "describe(model, 'x')",
    "describe(model, 'g', 't', covariates='observed')",
    "describe(model, 't', 'age')",
    "coef_table(model, ratios=False)",
    "qoi_table(model, 'g', ['t', 'age'], at={'x': 9})",
    "contrast_table(model, 'g', 't', values='pairwise', adjust='holm')",
    "contrast_table(model, 'age', across='t')",
    "descriptives_table(model, 't')",
    "diagnostics_table(model)",
    "qoi_plot(model, 'g', 't')",
    "contrast_plot(model, 't', 'age')",
    "link_plot(model)",
    "fit_plot(model)",
    "coefficients(model, auxiliary=True)",
]

#: What is kept in the styles other than APA's, each with the names of its models.
STYLED = [
    ("describe_method(model)", "logistic"),
    ("results_section(model, 'x', 't')", "logistic"),
    ("describe(model, 'x', 't')", "interaction"),
    ("describe(model, 'g', covariates='observed')", "linear"),
    ("inline(model, 'x')", "logistic"),
    ("coef_table(model, standardized=True)", "linear"),
    ("coef_table(model)", "ordinal"),
    ("coef_table(model)", "multinomial"),
    ("coef_table(model)", "multilevel-linear"),
    ("coef_table(*models)", "logistic", "interaction"),
    ("coef_table(*models)", "poisson", "negative-binomial", "hurdle-poisson"),
    ("qoi_table(model, 'income', at={'income': [5_000, 40_000]})", "step"),
    ("contrast_table(model, 'g', values='pairwise', adjust='fdr')", "logistic"),
    ("descriptives_table(model, 't', variables=['income', 'g', 'gaps'], tests=True)", "linear"),
    ("describe_sample(model, 't')", "linear"),
    ("diagnostics_table(model)", "poisson"),
    ("crude_adjusted_table(model)", "logistic"),
    ("term_tests_table(model)", "linear"),
    ("random_effects_table(model)", "multilevel-linear"),
    ("simple_slopes_table(model, 'x', 't')", "interaction"),
    ("correlation_table(data, ['x', 'score', 'bend', 'income'])", "linear"),
]

#: Further displays, each with the names of the models that it is given.
SPECIAL = [
    ("coef_table(*models)", "logistic", "interaction"),
    ("coef_table(*models)", "logistic", "probit", "multilevel-logistic", "wrapped-gee"),
    ("coef_table(*models)", "poisson", "negative-binomial", "hurdle-poisson"),
    ("coef_table(*models, names=['A', 'B'])", "linear", "curve"),
    ("describe_method(*models, covariates='observed')", "ordinal", "multilevel-linear", "small"),
    ("results_section(model, 'x', outcome='any')", "poisson"),
    ("results_section(model, 't', outcome='count', coefficients=False)", "hurdle-poisson"),
    ("describe(model, 'x', outcome='1-3')", "zero-inflated-poisson"),
    ("describe(model, 't', outcome='count')", "zero-inflated-poisson"),
    ("results_section(model, 'x', outcome=[3, 4])", "ordinal"),
    ("qoi_table(model, 't', outcome={'low': [1, 2], 'high': [3, 4]})", "ordinal"),
    ("results_section(model, 'x', group='median')", "multilevel-logistic"),
    ("describe(model, 'x', 'g', group=-1)", "multilevel-poisson"),
    ("describe(model, 'x', ['t', 'g'], at={'x': [-1, 0, 5]})", "interaction"),
    ("describe(model, 'region', 'g')", "step"),
    ("describe(model, 'income', 'region')", "step"),
    ("qoi_table(model, 'x', at={'years': 2})", "poisson"),
    ("contrast_table(model, 't', scale='ratio')", "logistic"),
    ("contrast_plot(model, 'x', 'g', scale='ratio')", "poisson"),
    ("contrast_plot(model, 'g', 't')", "multinomial"),
    ("descriptives_table(model, variables=['score', 'region', 'gaps'])", "multilevel-linear"),
    ("descriptives_table(model, count_trials=False)", "trials"),
    ("inline(model, 'x')", "logistic"),
    ("inline(model, 'x', part='zero')", "hurdle-poisson"),
    ("inline(model, term='x:t')", "interaction"),
    ("inline(model, 't', [0, 1], scale='ratio')", "poisson"),
    ("inline(model, at={'x': 1}, outcome=2)", "ordinal"),
    ("slopes(model, 'x')", "multinomial"),
]
