"""APA 7 tables, figures and results prose from generalized linear models."""

import os
from importlib import import_module
from typing import Any

from glmreport.environment import PRIVATE_FOLDER, in_quarto
from glmreport.errors import GlmReportError, GlmReportWarning

# Each name is imported on first use, so that `import glmreport` and the command start at once.
# __init__.pyi has the same names, for editors.
_MODULES = {
    "data.reading": ["read_data"],
    "data.sample": ["Sample"],
    "data.exclusions": ["exclude"],
    "data.surveys": ["survey"],
    "data.completed": ["imputed"],
    "api.samples": ["flow_diagram"],
    "model": ["Model"],
    "api.fit": ["fit"],
    "api.wrap": ["wrap"],
    "api.imputation": ["impute"],
    "api.missing": ["missing_data", "missing_table", "imputation_plot"],
    "api.numbers": ["coefficients", "predictions", "contrasts", "slopes", "diagnostics"],
    "api.sections": ["results_section"],
    "api.editable": ["editable_section"],
    "api.prose": ["describe", "describe_method"],
    "api.inline": ["inline"],
    "api.tests": ["term_tests", "term_tests_table", "compare", "compare_table", "vif", "vif_table"],
    "api.tables": [
        "coef_table",
        "qoi_table",
        "contrast_table",
        "diagnostics_table",
    ],
    "api.figures": ["qoi_plot", "contrast_plot", "link_plot", "fit_plot"],
    "api.groups": ["random_effects_table", "group_effects", "group_effects_plot"],
    "api.probing": [
        "simple_slopes",
        "simple_slopes_table",
        "johnson_neyman",
        "trend",
        "trend_table",
        "equivalence",
        "equivalence_table",
    ],
    "api.regions": ["johnson_neyman_plot"],
    "data.scales": ["Scale"],
    "api.measures": [
        "score",
        "reliability",
        "reliability_table",
        "describe_scales",
        "correlations",
        "correlation_table",
        "describe_correlations",
    ],
    "api.formatting": ["format_number", "apa_table"],
    "api.style": ["use_style"],
    "api.mediation": [
        "mediation",
        "mediation_table",
        "mediation_plot",
        "describe_mediation",
        "mediation_section",
    ],
    "api.predictors": [
        "crude_adjusted",
        "crude_adjusted_table",
        "describe_crude_adjusted",
        "outcomes",
        "outcomes_table",
        "describe_outcomes",
        "subgroups",
        "describe_subgroups",
        "forest_plot",
    ],
    "api.descriptives": ["descriptives", "descriptives_table", "describe_sample"],
    "manuscript.supplement": ["supplement"],
    "manuscript.code": ["rerun"],
    "manuscript.listing": ["code_listing"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

__all__ = ["GlmReportError", "GlmReportWarning", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'glmreport' has no attribute {name!r}")
    found = getattr(import_module(f"glmreport.{_HOMES[name]}"), name)
    return globals().setdefault(name, found)


def __dir__() -> list[str]:
    return __all__


if in_quarto() and PRIVATE_FOLDER not in os.environ:
    import_module("glmreport.manuscript.session").prepare()
