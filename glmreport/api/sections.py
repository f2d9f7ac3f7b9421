"""A whole results section: prose, tables and figure, numbered and cross-referenced."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Unpack

from glmreport.api import shown
from glmreport.api.public import public
from glmreport.api.style import current_style, show, written
from glmreport.api.wrap import as_model
from glmreport.displays.figures.predictions import predictions_figure
from glmreport.displays.tables.coefficients import coefficients_table
from glmreport.displays.tables.predictions import predictions_table
from glmreport.errors import SpecificationError, unknown
from glmreport.estimands.curves import curves_of
from glmreport.estimands.effects import effect_of
from glmreport.estimands.view import View
from glmreport.model import ModelLike
from glmreport.narrative.paragraph import Context
from glmreport.narrative.results import Prose, prose_of
from glmreport.spec import By, GridOptions, Spec
from glmreport.styles.style import Style
from glmreport.typeset.section import Float, Section
from glmreport.typeset.text import Text, reference

_sections = count(1)  # so that no two sections of a document share a label


def new_label(label: str | None) -> str:
    if label is None:
        return f"glmreport-section-{next(_sections)}"
    if not re.fullmatch(r"[A-Za-z0-9]+([_-][A-Za-z0-9]+)*", label):
        raise SpecificationError(f"A label has letters, digits and hyphens only, unlike {label!r}.")
    return label


def refer(label: str, number: int) -> str:
    """A cross-reference. Outside Quarto, `number` counts within the section."""
    return reference(f"@{label}", f"{'Figure' if label.startswith('fig') else 'Table'} {number}")


def context_of(label: str, coefficients: bool) -> Context:
    return Context(
        refer(f"tbl-{label}-coefficients", 1) if coefficients else "",
        refer(f"fig-{label}", 1),
        refer(f"tbl-{label}", 1 + coefficients),
        again=not coefficients,
    )


@dataclass(frozen=True, repr=False)
class ResultsSection(Section):
    """`section["slope"]` is one of its numbers, for a sentence of your own."""

    prose: Prose
    style: Style

    def __getitem__(self, key: str) -> Text:
        if key not in self.prose.quotes:
            raise unknown("number in this section called", key, self.prose.quotes)
        return Text(self.style.written(self.prose.quotes[key]))

    @property
    def displays(self) -> Section:
        """The tables and the figure, without the prose."""
        return Section([block for block in self.blocks if isinstance(block, Float)])

    def expect(self, conclusions: Mapping[str, str]) -> None:
        """Stop if a conclusion for which your own words were written no longer holds."""
        now = self.prose.conclusions
        if changed := [name for name, verdict in conclusions.items() if now.get(name) != verdict]:
            each = (
                f"{n!r} was {conclusions[n]!r} and is now {now.get(n, 'untested')!r}"
                for n in changed
            )
            raise SpecificationError(
                f"The results have changed since their text was written: {'; '.join(each)}. "
                f"Revise the text, and then write expect({now!r})."
            )


@public
def results_section(
    model: ModelLike,
    focal: str,
    by: By = None,
    *,
    label: str | None = None,
    coefficients: bool = True,
    **options: Unpack[GridOptions],
) -> ResultsSection:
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
    >>> str(results_section(model, "x"))[:40]
    'The expected count of y increased with x'
    """
    spec, name, fitted = Spec(focal, by, **options), new_label(label), as_model(model)
    view = View.of(fitted, spec)
    effect, context = effect_of(view), context_of(name, coefficients)
    prose = show(prose_of, effect, replace(context, again=shown.described(fitted) or context.again))
    floats = [
        Float(show(predictions_figure, curves_of(view, spec)), f"fig-{name}"),
        Float(show(predictions_table, effect.predictions, subsets=prose.subsets), f"tbl-{name}"),
    ]
    if coefficients:
        floats.insert(
            0, Float(show(coefficients_table, [effect.coefficients]), f"tbl-{name}-coefficients")
        )
    return ResultsSection([*map(written, prose.paragraphs), *floats], prose, current_style())
