"""Paragraphs, whose `str()` is plain text and which keep their italics in Quarto."""

from typing import Unpack

from glmreport.api import shown
from glmreport.api.public import public
from glmreport.api.style import show, written
from glmreport.api.wrap import as_model
from glmreport.estimands.effects import effect_of
from glmreport.estimands.procedure import procedure_of
from glmreport.estimands.view import View
from glmreport.model import ModelLike
from glmreport.narrative.method import method_text
from glmreport.narrative.paragraph import Context
from glmreport.narrative.results import prose_of
from glmreport.spec import By, GridOptions, Spec
from glmreport.typeset.text import Text


@public
def describe(model: ModelLike, focal: str, by: By = None, **options: Unpack[GridOptions]) -> Text:
    """Results prose for one predictor: its test, the quantity of interest, and any caution.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> model = gr.fit("y ~ t", data, "logistic", trials="n")
    >>> "OR = 6.00 [0.81, 44.35]" in str(describe(model, "t"))
    True
    """
    view = View.of(as_model(model), Spec(focal, by, **options))
    context = Context(again=shown.described(view.model))
    return written("\n\n".join(show(prose_of, effect_of(view), context).paragraphs))


@public
def describe_method(model: ModelLike, *others: ModelLike, covariates: str | None = None) -> Text:
    """One account of all the models: their terms, samples, tests, checks and software.

    What they share is said once. Where they differ, they are numbered in the order given.

    Parameters
    ----------
    model, others
        Each a `Model` or a statsmodels result.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> str(describe_method(model)).split(". ")[0]
    'We modeled the count of y using Poisson regression with a log link'
    """
    spec, models = Spec(covariates=covariates), [as_model(own) for own in (model, *others)]
    ways = {spec.covariates or own.covariates for own in models}
    return show(
        method_text, list(map(procedure_of, models)), "mixed" if len(ways) > 1 else ways.pop()
    )
