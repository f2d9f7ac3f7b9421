"""Tests of terms and of models, and variance inflation: each as a frame and as a table."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from glmreport.api.public import public
from glmreport.api.style import show
from glmreport.api.wrap import as_model
from glmreport.displays.tables.model_comparison import comparison_table
from glmreport.displays.tables.term_tests import inflations_table, terms_table
from glmreport.errors import SpecificationError
from glmreport.estimands.collinearity import inflations_of
from glmreport.estimands.model_comparison import compared
from glmreport.estimands.term_tests import term_tests_of, whole_terms
from glmreport.model import Model, ModelLike
from glmreport.results.model_comparison import ModelComparison
from glmreport.results.term_tests import WholeTerm
from glmreport.results.tests import Test
from glmreport.spec import listed
from glmreport.typeset.table import ApaTable


@public
def term_tests(model: ModelLike) -> pd.DataFrame:
    """A Type II Wald test of each term, such as a whole factor, spline or interaction.

    The columns are ``term``, ``part`` for a two-part model, ``statistic``, ``df`` and ``p_value``.
    The statistic is a χ², or an F where there is a ``df_residual``.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 3, 4, 6, 7, 9], "g": list("aabbcc")})
    >>> term_tests(gr.fit("y ~ g", data, "linear", ci="delta")).round(3)
      term  statistic  df  df_residual  p_value
    0    g        9.0   2          3.0    0.054
    """
    rows = term_tests_of(_with_terms(model)).rows
    return _frame([_keys(row.term) | _columns(row.test) for row in rows])


@public
def term_tests_table(model: ModelLike) -> ApaTable:
    """A table of the tests in `term_tests`.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 3, 4, 6, 7, 9], "g": list("aabbcc")})
    >>> print(repr(term_tests_table(gr.fit("y ~ g", data, "linear", ci="delta"))).splitlines()[2])
    g     9.00  2, 3  .054
    """
    return show(terms_table, term_tests_of(_with_terms(model)))


@public
def compare(*models: ModelLike) -> pd.DataFrame:
    """The fit of one or more models of the same rows, each tested against the one before.

    The columns are ``model``, ``n``, ``parameters``, the family's usual kinds of R² (``r2…``), and
    ``loglik``, ``aic`` and ``bic`` where there is a likelihood. Then ``test`` names the test, or
    says why there is none, before ``statistic``, ``df``, an F's ``df_residual``, and ``p_value``.

    Parameters
    ----------
    *models
        Each a `Model` or a statsmodels result.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 3, 4, 6, 7, 9], "g": list("aabbcc")})
    >>> steps = compare(gr.fit("y ~ 1", data, "linear"), gr.fit("y ~ g", data, "linear"))
    >>> steps[["model", "r2_change", "statistic", "p_value"]].round(3)
       model  r2_change  statistic  p_value
    0  y ~ 1        NaN        NaN      NaN
    1  y ~ g      0.857        9.0    0.054
    """
    rows = _compared(models).rows
    fits = [{"model": r.formula, "n": r.model.sample.n, "parameters": r.parameters} for r in rows]
    parts: tuple[list[Any], ...] = (
        fits,
        [row.r2 for row in rows],
        [{} if row.r2_change is None else {"r2_change": row.r2_change} for row in rows],
        [row.criteria for row in rows],
        [{"test": row.change and row.change.kind} for row in rows],
        [_columns(row.change.test if row.change else None) for row in rows],
    )
    return pd.concat(map(_frame, parts), axis=1)


@public
def compare_table(*models: ModelLike, names: Sequence[str] | None = None) -> ApaTable:
    """A table of `compare`, such as the steps of a hierarchical regression.

    Parameters
    ----------
    *models
        Each a `Model` or a statsmodels result.
    names
        The words for each row. By default, they are the model's terms, or those that it adds.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 3, 4, 6, 7, 9], "g": list("aabbcc")})
    >>> table = compare_table(gr.fit("y ~ 1", data, "linear"), gr.fit("y ~ g", data, "linear"))
    >>> repr(table).splitlines()[3].split()[-5:]
    ['.857', '9.00', '2,', '3', '.054']
    """
    result = _compared(models)
    if names is not None and len(listed(names)) != len(result.rows):
        raise SpecificationError("compare_table needs a name for each model, or none.")
    return show(comparison_table, result, None if names is None else list(map(str, listed(names))))


@public
def vif(model: ModelLike) -> pd.DataFrame:
    """Each term's variance inflation factor, generalized for a term of several coefficients.

    The columns are ``term``, ``part`` for a two-part model, ``vif``, ``df`` and ``se_factor``. The
    last is ``vif ** (1 / (2 * df))``, which compares terms of any size.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 3, 2, 6], "a": [1, 2, 3, 4], "b": [1, 3, 2, 4]})
    >>> vif(gr.fit("y ~ a + b", data, "linear")).round(2)
      term   vif  df  se_factor
    0    a  2.78   1       1.67
    1    b  2.78   1       1.67
    """
    rows = inflations_of(_with_terms(model)).rows
    return _frame(
        [_keys(r.term) | {"vif": r.vif, "df": r.df, "se_factor": r.se_factor} for r in rows]
    )


@public
def vif_table(model: ModelLike) -> ApaTable:
    """A table of the variance inflation factors in `vif`.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"y": [1, 3, 2, 6], "a": [1, 2, 3, 4], "b": [1, 3, 2, 4]})
    >>> print(repr(vif_table(gr.fit("y ~ a + b", data, "linear"))).splitlines()[2])
    a     2.78
    """
    return show(inflations_table, inflations_of(_with_terms(model)))


def _with_terms(given: ModelLike) -> Model:
    if not whole_terms(model := as_model(given)):
        raise SpecificationError("The model has no predictors, so it has no terms to report.")
    return model


def _compared(models: Sequence[ModelLike]) -> ModelComparison:
    return compared([as_model(model) for given in models for model in listed(given)])


def _keys(term: WholeTerm) -> dict[str, Any]:
    return {"term": term.name} | ({"part": term.equation.name} if term.equation.name else {})


def _columns(test: Test | None) -> dict[str, float]:
    names = "statistic", "df", "df_residual", "p_value"
    found = {name: getattr(test, name, math.nan) for name in names}
    return found | {
        "df_residual": math.nan if math.isinf(left := found["df_residual"]) else float(left)
    }


def _frame(rows: Sequence[Any]) -> pd.DataFrame:
    frame = pd.DataFrame(rows)
    unused = "df_residual" in frame and frame["df_residual"].isna().all()
    return frame.drop(columns="df_residual") if unused else frame
