"""APA 7 tables, figures and results prose from generalized linear models."""

import os
from importlib import import_module
from typing import Any

from glmreport.environment import PRIVATE_FOLDER, in_quarto
from glmreport.errors import GlmReportError, GlmReportWarning

# Each name is imported on first use, so that `import glmreport` and the command start at once.
_HOMES = {
    "read_data": "data.reading",
    "Model": "model",
    "fit": "fitting.fit",
    "wrap": "fitting.wrap",
    "coefficients": "estimands.coefficients",
    "predictions": "estimands.predictions",
    "contrasts": "estimands.contrasts",
    "slopes": "estimands.slopes",
    "diagnostics": "styles.wording.diagnostics",
    "apa_table": "typeset.table",
    "coef_table": "displays.tables.coefficients",
    "qoi_table": "displays.tables.predictions",
    "contrast_table": "displays.tables.contrasts",
    "descriptives_table": "displays.tables.descriptives",
    "diagnostics_table": "displays.tables.diagnostics",
    "qoi_plot": "displays.figures.predictions",
    "contrast_plot": "displays.figures.contrasts",
    "link_plot": "displays.figures.link",
    "fit_plot": "displays.figures.fit",
    "describe": "narrative.results",
    "describe_method": "narrative.method",
    "inline": "narrative.inline",
    "results_section": "manuscript.sections",
    "supplement": "manuscript.supplement",
    "rerun": "manuscript.code",
    "code_listing": "manuscript.listing",
}

__all__ = ["GlmReportError", "GlmReportWarning", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'glmreport' has no attribute {name!r}")
    found = getattr(import_module(f"glmreport.{_HOMES[name]}"), name)
    if name != "supplement":
        found = import_module("glmreport.manuscript.shown").recorded(found)
    return globals().setdefault(name, found)


def __dir__() -> list[str]:
    return __all__


if in_quarto() and PRIVATE_FOLDER not in os.environ:
    import_module("glmreport.manuscript.session").prepare()
