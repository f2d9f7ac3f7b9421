"""A whole results section: prose, tables and figure, numbered and cross-referenced."""

import re
from itertools import count
from typing import Any

from glmreport.displays.figures.predictions import figure_of
from glmreport.displays.tables.coefficients import coef_table
from glmreport.displays.tables.predictions import table_of
from glmreport.errors import SpecificationError
from glmreport.estimands.grids import At
from glmreport.estimands.scenario import Scenario
from glmreport.estimands.view import View
from glmreport.narrative.results import paragraphs
from glmreport.typeset.section import Float, Section
from glmreport.typeset.text import Text, reference

_sections = count(1)  # so that no two sections of a document share a label


def new_label(label: str | None) -> str:
    if label is None:
        return f"glmreport-section-{next(_sections)}"
    if not re.fullmatch(r"[A-Za-z0-9]+([_-][A-Za-z0-9]+)*", label):
        raise SpecificationError(f"A label has letters, digits and hyphens only, unlike {label!r}.")
    return label


def refer(item: Float, number: int) -> str:
    """A cross-reference. Outside Quarto, `number` counts within the section."""
    kind = "Figure" if item.label.startswith("fig") else "Table"
    return reference(f"@{item.label}", f"{kind} {number}")


def results_section(
    model: Any,
    focal: str,
    by: Any = None,
    *,
    at: At = None,
    covariates: str = "typical",
    outcome: Any = None,
    group: Any = None,
    label: str | None = None,
    coefficients: bool = True,
) -> Section:
    """The prose, coefficient table, figure and table of estimates for one predictor.

    Parameters
    ----------
    model, focal, by, at, covariates, outcome, group
        As for `qoi_table`.
    label
        With ``"vote"``, your own text can refer to ``@tbl-vote-coefficients``, ``@fig-vote`` and
        ``@tbl-vote``.
    coefficients
        ``False`` leaves out the coefficient table and the checks, for a model's second section.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> str(results_section(model, "x"))[:72]
    'We modeled the number of y with Poisson regression (N = 4; Table 1) and '
    """
    view = View.of(Scenario.of(model, covariates, outcome, group), focal, by, at)
    name = new_label(label)
    terms = [Float(coef_table(view.model), f"tbl-{name}-coefficients")] if coefficients else []
    figure = Float(figure_of(view, outcome, with_groups=group is None), f"fig-{name}")
    table = Float(table_of(view), f"tbl-{name}")
    to_table = refer(table, len(terms) + 1)
    to_terms = refer(terms[0], 1) if terms else ""
    prose = paragraphs(view, to_terms, f"{refer(figure, 1)} and {to_table}", to_table, coefficients)
    return Section([*map(Text, prose), *terms, figure, table])
