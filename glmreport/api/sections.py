"""A whole results section: prose, tables and figure, numbered and cross-referenced."""

import re
from itertools import count
from typing import Unpack

from glmreport.api.public import public
from glmreport.api.wrap import as_model
from glmreport.displays.figures.predictions import predictions_figure
from glmreport.displays.tables.coefficients import coefficients_table
from glmreport.displays.tables.predictions import predictions_table
from glmreport.errors import SpecificationError
from glmreport.estimands.curves import curves_of
from glmreport.estimands.effects import effect_of
from glmreport.estimands.view import View
from glmreport.model import ModelLike
from glmreport.narrative.results import References, paragraphs
from glmreport.spec import By, GridOptions, Spec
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


@public
def results_section(
    model: ModelLike,
    focal: str,
    by: By = None,
    *,
    label: str | None = None,
    coefficients: bool = True,
    **options: Unpack[GridOptions],
) -> Section:
    """The prose, coefficient table, figure and table of estimates for one predictor.

    Parameters
    ----------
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
    spec, name = Spec(focal, by, **options), new_label(label)
    view = View.of(as_model(model), spec)
    effect, terms = effect_of(view), []
    if coefficients:
        terms = [Float(coefficients_table([effect.coefficients]), f"tbl-{name}-coefficients")]
    figure = Float(predictions_figure(curves_of(view, spec)), f"fig-{name}")
    table = Float(predictions_table(effect.predictions), f"tbl-{name}")
    references = References(
        refer(terms[0], 1) if terms else "", refer(figure, 1), refer(table, len(terms) + 1)
    )
    return Section(
        [*map(Text, paragraphs(effect, references, coefficients)), *terms, figure, table]
    )
