"""Probabilities, expected counts and means."""

from typing import Any

import pandas as pd

from glmreport.estimands.grids import At, checked, crossed
from glmreport.estimands.scenario import Scenario


def predictions(
    model: Any,
    at: At = None,
    *,
    covariates: str = "typical",
    outcome: Any = None,
    group: Any = None,
) -> pd.DataFrame:
    """The quantity of interest, with its interval, at each combination of values.

    Parameters
    ----------
    model
        A `Model` or a statsmodels result.
    at
        A mapping from variables to a value or several. An exposure is 1 unless it is named here.
    covariates
        ``"typical"`` holds the other variables at their mean or most frequent level, and
        ``"observed"`` averages the prediction over the rows used.
    outcome
        For a count model: ``"any"`` for the probability of any event, a count or range such as
        ``0``, ``"1-3"`` or ``"5+"`` for its probability, or ``"count"`` for the mean of a two-part
        model's count part. For an ordinal or multinomial model: one category, a list to merge, or
        a mapping from names to such lists.
    group
        For a multilevel model: ``"population"`` (the default), ``"median"``, or a number of SDs.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> predictions(gr.fit("y ~ t", data, "logistic", trials="n"), {"t": [0, 1]}).round(2)
       t  estimate  std_error  conf_low  conf_high
    0  0       0.2       0.13      0.05       0.54
    1  1       0.6       0.15      0.30       0.84
    """
    scenario = Scenario.of(model, covariates, outcome, group)
    grid = crossed(checked(scenario.model.design, at))
    return scenario.frame(grid, scenario.predict(grid), tested=False)
