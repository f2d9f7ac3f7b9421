"""APA 7 tables, figures and results prose from generalized linear models."""

import os
from importlib import import_module
from typing import Any

from glmreport.environment import PRIVATE_FOLDER, in_quarto
from glmreport.errors import GlmReportError, GlmReportWarning

# Each name is imported on first use, so that `import glmreport` and the command start at once.
_HOMES = {
    "read_data": "reading",
    "Model": "fitting.model",
    "fit": "fitting.fit",
    "wrap": "fitting.wrap",
    "coefficients": "quantities.coefficients",
    "predictions": "quantities.predictions",
    "contrasts": "quantities.contrasts",
    "slopes": "quantities.slopes",
    "diagnostics": "wording.diagnostics",
    "apa_table": "apa.table",
    "coef_table": "tables.coefficients",
    "qoi_table": "tables.predictions",
    "contrast_table": "tables.contrasts",
    "descriptives_table": "tables.descriptives",
    "diagnostics_table": "tables.diagnostics",
    "qoi_plot": "figures.predictions",
    "contrast_plot": "figures.contrasts",
    "link_plot": "figures.link",
    "fit_plot": "figures.fit",
    "describe": "prose.results",
    "describe_method": "prose.method",
    "inline": "prose.inline",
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
