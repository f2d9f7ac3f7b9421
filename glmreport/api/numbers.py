"""Estimates as tidy pandas frames."""

from typing import Any, Unpack

import pandas as pd

from glmreport.api.public import public
from glmreport.api.wrap import as_model
from glmreport.estimands.checks import checks_of
from glmreport.estimands.coefficients import parameters_of, with_standardized, with_tests
from glmreport.estimands.contrasts import adjusted, compare, comparison_of
from glmreport.estimands.grids import checked, crossed
from glmreport.estimands.scenario import Scenario
from glmreport.estimands.slopes import slopes_at
from glmreport.estimands.summary import summary_of
from glmreport.estimands.view import shown_values
from glmreport.model import Model, ModelLike
from glmreport.results.coefficients import Coefficients
from glmreport.results.predictions import Adjusted
from glmreport.spec import At, ContrastOptions, PredictionOptions, SlopeOptions, Spec, Values
from glmreport.styles.style import APA
from glmreport.styles.wording.checks import detailed
from glmreport.typeset.text import plain


@public
def coefficients(
    model: ModelLike, *, auxiliary: bool = False, tests: bool = False, standardized: bool = False
) -> pd.DataFrame:
    """The regression coefficients on the scale of the link, under statsmodels' names.

    The columns are ``term``, ``part`` for a two-part model or ``category`` for a multinomial one,
    ``estimate``, ``std_error``, ``conf_low``, ``conf_high`` and ``p_value``. The numbers are
    those of the formula's own terms, whatever `per` is.

    Parameters
    ----------
    auxiliary
        Whether to add rows for thresholds, dispersion (``alpha``, ``rho``) and random effects.
    tests
        Whether to add the columns ``statistic`` and ``df``: t, or z where ``df`` is infinite.
    standardized
        Whether to add the column ``standardized``, as in `coef_table`.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> model = gr.fit("y ~ t", data, "logistic", trials="n")
    >>> coefficients(model).round(3)
            term  estimate  std_error  conf_low  conf_high  p_value
    0  Intercept    -1.386      0.791    -2.936      0.163    0.080
    1          t     1.792      1.021    -0.209      3.792    0.079
    """
    model = as_model(model)
    result, more = parameters_of(model), []
    if tests:
        result, more = with_tests(model, result), ["statistic", "df"]
    if standardized:
        result, more = with_standardized(model, result), [*more, "standardized"]
    return coefficients_frame(result, auxiliary, *more)


def coefficients_frame(result: Coefficients, auxiliary: bool, *more: str) -> pd.DataFrame:
    rows = []
    for row in result.rows:
        keys: dict[str, Any] = {"term": row.name}
        if row.equation.name:
            keys["part"] = row.equation.name
        if row.equation.versus:
            keys["category"] = result.model.categories[row.equation.versus[0]]
        fitted = row.estimates.times(1 / row.multiplier).columns()
        rows.append(keys | fitted | {name: getattr(row, name) for name in more})
    for own in result.auxiliary if auxiliary else ():
        rows.append({"term": own.name} | own.estimates.times(1 / own.multiplier).columns())
    return pd.DataFrame(rows)


def _grid(model: Model, spec: Spec) -> pd.DataFrame:
    given = checked(model.design, spec.at)
    groups = {name: list(shown_values(model.design, name)) for name in spec.by if name not in given}
    return crossed(checked(model.design, groups | given) if groups else given)


@public
def predictions(
    model: ModelLike, at: At = None, **options: Unpack[PredictionOptions]
) -> pd.DataFrame:
    """The quantity of interest, with its interval, at each combination of values.

    The columns are the variables in `by` and `at`, ``category`` if the outcome has several,
    ``estimate``, ``std_error``, ``conf_low`` and ``conf_high``. A variable that has one of those
    names gets a trailing underscore.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> model = gr.fit("y ~ t", data, "logistic", trials="n")
    >>> predictions(model, {"t": [0, 1]}).round(2)
       t  estimate  std_error  conf_low  conf_high
    0  0       0.2       0.13      0.05       0.54
    1  1       0.6       0.15      0.30       0.84
    """
    model, spec = as_model(model), Spec(at=at, **options)
    scenario, grid = Scenario.of(model, spec), _grid(model, spec)
    return scenario.frame(grid, scenario.predict(grid), tested=False)


@public
def contrasts(
    model: ModelLike, variable: str, values: Values = None, **options: Unpack[ContrastOptions]
) -> pd.DataFrame:
    """How the quantity of interest differs between values of one variable.

    The columns are those of `predictions`, with ``from``, ``to`` and ``p_value``.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> model = gr.fit("y ~ t", data, "logistic", trials="n")
    >>> contrasts(model, "t", scale="ratio")[["from", "to", "estimate"]].round(2)
       from  to  estimate
    0     0   1       3.0
    """
    return _contrasts(as_model(model), Spec(variable, values=values, **options))


def _contrasts(model: Model, spec: Spec) -> pd.DataFrame:
    scenario, grid = Scenario.of(model, spec), _grid(model, spec)
    comparison = comparison_of(model.design, spec)
    estimates = compare(scenario, comparison, grid)
    pairs = pd.DataFrame(comparison.pairs, columns=["from", "to"])
    keys = grid.merge(pairs, how="cross", suffixes=("_", ""))
    p_values = adjusted(model, spec.adjust, estimates, comparison)
    return _with(scenario.frame(keys, estimates), p_values)


def _with(frame: pd.DataFrame, own: Adjusted | None) -> pd.DataFrame:
    return frame.assign(**{f"p_{own.name}": own.p_value}) if own else frame


@public
def slopes(
    model: ModelLike,
    variable: str,
    *,
    covariates: str = "observed",
    **options: Unpack[SlopeOptions],
) -> pd.DataFrame:
    """The change in the quantity of interest per unit of a variable: its average marginal effect.

    A categorical variable has no derivative, so it gives each level's difference from the
    reference, as `contrasts` does, and so does a variable that enters only as steps. Where a step
    stands beside another term, this is the slope between the steps. The columns are those of
    `predictions`, with ``p_value``.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 2, 4, 8], "x": [0, 1, 2, 3]})
    >>> slopes(gr.fit("y ~ x", data, "poisson"), "x").estimate.round(2).tolist()  # 3.75 × log 2
    [2.6]
    """
    model, spec = as_model(model), Spec(variable, covariates=covariates, **options)
    focal = model.design.variable(variable)
    if focal.categorical or focal.steps:
        return _contrasts(model, spec)
    scenario, grid = Scenario.of(model, spec), _grid(model, spec)
    estimates = slopes_at(scenario, spec, grid)
    return _with(scenario.frame(grid, estimates), adjusted(model, spec.adjust, estimates))


@public
def diagnostics(model: ModelLike) -> pd.DataFrame:
    """Check the assumptions of a model, one row a check.

    The columns are ``check``, its statistic as ``value``, ``p_value`` where there is a test,
    ``passed`` (missing if the check could not be made), and a ``message`` in plain words.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ 1", pd.DataFrame({"y": [0, 0, 0, 0, 1, 1, 2, 5, 11, 20]}), "poisson")
    >>> diagnostics(model)[["check", "value", "passed"]].head(2).round(2)
                check  value  passed
    0  overdispersion  10.89   False
    1           zeros   0.40   False
    """
    model = as_model(model)
    rows = [
        (own.name, own.value, own.p_value, own.passed, plain(detailed(own, summary_of(model), APA)))
        for own in checks_of(model)
    ]
    frame = pd.DataFrame(rows, columns=["check", "value", "p_value", "passed", "message"])
    return frame.astype({"passed": "boolean", "value": float})
