"""APA tables, each a `great_tables.GT`."""

from collections.abc import Sequence
from typing import Unpack

from glmreport.api.public import public
from glmreport.api.style import show
from glmreport.api.wrap import as_model
from glmreport.displays.tables.coefficients import coefficients_table
from glmreport.displays.tables.contrasts import contrasts_table
from glmreport.displays.tables.diagnostics import checks_table
from glmreport.displays.tables.predictions import predictions_table
from glmreport.errors import SpecificationError
from glmreport.estimands.checks import checks_of
from glmreport.estimands.coefficients import side_by_side, with_standardized
from glmreport.estimands.contrasts import contrasts_in
from glmreport.estimands.summary import summary_of
from glmreport.estimands.view import View
from glmreport.model import ModelLike
from glmreport.results.coefficients import Checks
from glmreport.spec import By, ComparisonOptions, GridOptions, Spec, Values, listed
from glmreport.typeset.table import ApaTable


@public
def coef_table(
    *models: ModelLike,
    names: Sequence[str] | None = None,
    ratios: bool = True,
    standardized: bool = False,
) -> ApaTable:
    """A table of coefficients, with the ratio that each one implies under its right name.

    A factor of three or more levels, a spline, and their interactions each have an omnibus p value.

    Parameters
    ----------
    *models
        Each a `Model` or a statsmodels result. Several are set side by side.
    names
        Headings for several models. By default, each is headed by what sets it apart: its outcome,
        its family, its sample or its terms.
    ratios
        ``False`` gives intervals for the coefficients themselves.
    standardized
        Whether to add the coefficients that z scores would give: of the continuous predictors
        and, in a linear model, of the outcome (β).

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> model = gr.fit("y ~ t", data, "logistic", trials="n")
    >>> print(repr(coef_table(model)).splitlines()[3])
    t          1.79   1.02  6.00  [0.81, 44.35]  .079
    """
    fitted = [as_model(model) for given in models for model in listed(given)]
    if not fitted or (names is not None and len(names) != len(fitted)):
        raise SpecificationError("coef_table needs at least one model, and a name for each if any.")
    results = side_by_side(fitted)
    if standardized:
        results = list(map(with_standardized, fitted, results))
    return show(coefficients_table, results, names, ratios)


@public
def qoi_table(
    model: ModelLike, focal: str, by: By = None, **options: Unpack[GridOptions]
) -> ApaTable:
    """A table of the quantity of interest at values of one predictor, within groups.

    It shows the predictor's levels, or its mean and 1 SD to each side, unless `at` picks values.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> model = gr.fit("y ~ t", data, "logistic", trials="n")
    >>> print("\\n".join(repr(qoi_table(model, "t")).splitlines()[1:4]))
    t  Probability  95% CI
    0  .20          [.05, .54]
    1  .60          [.30, .84]
    """
    return show(predictions_table, View.of(as_model(model), Spec(focal, by, **options)).predictions)


@public
def contrast_table(
    model: ModelLike,
    variable: str,
    by: By = None,
    *,
    values: Values = None,
    adjust: str | None = None,
    **options: Unpack[ComparisonOptions],
) -> ApaTable:
    """A table of how the quantity of interest differs between values of one variable.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [2, 6], "n": [10, 10], "t": [0, 1]})
    >>> model = gr.fit("y ~ t", data, "logistic", trials="n")
    >>> print(repr(contrast_table(gr.wrap(model, ci="delta"), "t")).splitlines()[2])
    1 vs. 0  .40         .20  [.01, .79]  .046
    """
    spec = Spec(variable, by, values=values, adjust=adjust, **options)
    return show(contrasts_table, contrasts_in(View.of(as_model(model), spec), spec))


@public
def diagnostics_table(model: ModelLike) -> ApaTable:
    """A table of the checks in `diagnostics`, each in plain words.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ 1", pd.DataFrame({"y": [0, 0, 0, 0, 1, 1, 2, 5, 11, 20]}), "poisson")
    >>> repr(diagnostics_table(model)).splitlines()[2].split()[:2]
    ['Overdispersion', 'Flagged']
    """
    model = as_model(model)
    return show(checks_table, Checks(summary_of(model), checks_of(model)))
