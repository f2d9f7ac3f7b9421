"""The figure of a sample's flow."""

from collections.abc import Sequence
from typing import Any

from glmreport.api import shown
from glmreport.api.style import show
from glmreport.api.wrap import as_model
from glmreport.data.sample import Sample
from glmreport.displays.figures.flow import flow_figure
from glmreport.errors import SpecificationError
from glmreport.estimands.sample_facts import check_descent
from glmreport.estimands.summary import summary_of
from glmreport.model import Model, ModelLike
from glmreport.results.sample import Flow
from glmreport.spec import listed
from glmreport.typeset.figure import ApaFigure


def flow_diagram(sample: Any, *models: ModelLike, names: Sequence[str] | None = None) -> ApaFigure:
    """A diagram of a sample's exclusions, which runs on to the number of rows in each model.

    Parameters
    ----------
    sample
        A `Sample` or a frame. A model can stand for its own.
    *models
        Models of that sample, or of samples that further exclusions made from it.
    names
        The words for each model. By default, several are numbered in the order given.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 2, 4, 9, 3], "age": [20, 31, 45, 60, 15]})
    >>> adults = gr.exclude(data, {"under 18": "age < 18"})
    >>> flow_diagram(adults, gr.fit("y ~ age", adults, "poisson"))
    <ApaFigure: Flow of the Sample From Selection to Analysis>
    """
    fitted = [as_model(model) for given in models for model in listed(given)]
    if isinstance(sample, Model):
        sample, fitted = sample.sample or sample.data, [sample, *fitted]
    sample = Sample.of(sample)
    if not (fitted or sample.exclusions):
        raise SpecificationError("A flow diagram needs a sample with exclusions, or a model.")
    if names is None:
        names = [f"Model {k}" if fitted[1:] else "" for k in range(1, len(fitted) + 1)]
    if len(listed(names)) != len(fitted):
        raise SpecificationError("flow_diagram needs a name for each model, or none.")
    check_descent(sample, fitted)
    for model in fitted:
        shown.record(model, None, None)
    each = tuple(zip(map(str, listed(names)), map(summary_of, fitted), strict=True))
    return show(flow_figure, Flow(len(sample.data), sample.exclusions, each, bool(sample.survey)))
