"""Follow-up tests: simple slopes, regions of significance, trends and equivalence."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import pandas as pd

from glmreport.api.public import public
from glmreport.api.style import show
from glmreport.api.wrap import as_model
from glmreport.displays.tables.probing import equivalence_tests_table, slopes_table
from glmreport.estimands.equivalence import equivalence_in
from glmreport.estimands.probing import simple_slopes_of, trend_of
from glmreport.estimands.regions import regions_of
from glmreport.estimands.view import View
from glmreport.model import ModelLike
from glmreport.results.probing import Probe, Probed, Region, Slopes
from glmreport.spec import At, By, ComparisonOptions, Spec, Values, listed
from glmreport.typeset.table import ApaTable

Scores = Mapping[Any, float] | Sequence[float] | None
Bounds = float | Sequence[float]


def _row(result: Probed, probe: Probe, numbers: dict[str, Any]) -> dict[str, Any]:
    """The variables, with an underscore after any that is named as another column is."""
    own: dict[str, Any] = dict(zip(("from", "to"), probe.pair or (), strict=False))
    if probe.equation.name:
        own["part"] = probe.equation.name
    if probe.equation.versus:
        own["category"] = result.model.categories[probe.equation.versus[0]]
    own |= numbers
    keys = probe.group | ({} if probe.point is None else {result.grid.focal: probe.point})
    return {f"{name}_" if name in own else name: value for name, value in keys.items()} | own


def _region(own: Region) -> dict[str, Any]:
    direction = {-1: "negative", 0: "not significant", 1: "positive"}[own.sign]
    return {"low": own.low, "high": own.high, "direction": direction, "share": own.share}


def _frame(result: Slopes) -> pd.DataFrame:
    model, rows = result.model, []
    for place, (probe, t) in enumerate(zip(result.probes, result.statistics, strict=True)):
        cell = result.estimates[place]
        numbers = {} if probe.pair or result.scores else {"per": model[result.grid.focal].unit.size}
        numbers |= cell.columns() | {"statistic": t, "df": float(result.tests[place].df_residual)}
        if probe.equation.ratio:
            own = cell.exp(model.family.log_base)
            numbers |= {
                "ratio": own.estimate,
                "ratio_low": own.conf_low,
                "ratio_high": own.conf_high,
            }
        rows.append(_row(result, probe, numbers))
    return pd.DataFrame(rows)


@public
def simple_slopes(
    model: ModelLike, focal: str, by: By = None, *, at: At = None, values: Values = None
) -> pd.DataFrame:
    """A predictor's coefficient, on the scale of the link, at values of one or two moderators.

    The columns are the moderators; ``per``, the predictor's unit, or ``from`` and ``to`` for its
    levels; those of `coefficients`; ``statistic``, a t on ``df`` degrees of freedom (infinite for a
    z); and ``ratio``, ``ratio_low`` and ``ratio_high`` if the model has a ratio.

    Parameters
    ----------
    values
        For a predictor with levels, ``[from, to]`` or ``"pairwise"``. By default, each level is
        compared with the reference.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"x": [0, 1, 2] * 3, "z": [1, 1, 1, 2, 2, 2, 3, 3, 3]})
    >>> data["y"] = [1, 2, 1, 1, 3, 4, 1, 4, 8]
    >>> model = gr.fit("y ~ x * z", data, "linear", ci="delta")
    >>> simple_slopes(model, "x", "z").estimate.round(2).tolist()
    [-0.08, 1.67, 3.42]
    """
    return _frame(simple_slopes_of(as_model(model), Spec(focal, by, at, values)))


@public
def simple_slopes_table(
    model: ModelLike, focal: str, by: By = None, *, at: At = None, values: Values = None
) -> ApaTable:
    """A table of `simple_slopes`.

    Parameters
    ----------
    values
        For a predictor with levels, ``[from, to]`` or ``"pairwise"``. By default, each level is
        compared with the reference.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"x": [0, 1, 2] * 3, "z": [1, 1, 1, 2, 2, 2, 3, 3, 3]})
    >>> data["y"] = [1, 2, 1, 1, 3, 4, 1, 4, 8]
    >>> model = gr.fit("y ~ x * z", data, "linear", ci="delta")
    >>> repr(simple_slopes_table(model, "x", "z")).splitlines()[1].split()
    ['z', 'b', 'SE', '95%', 'CI', 't', 'df', 'p']
    """
    return show(slopes_table, simple_slopes_of(as_model(model), Spec(focal, by, at, values)))


@public
def johnson_neyman(
    model: ModelLike, focal: str, moderator: str, by: str | None = None, *, at: At = None
) -> pd.DataFrame:
    """The regions of a moderator in which a predictor's coefficient is and is not significant.

    A row is a region, from ``low`` to ``high``, with its ``direction`` (``"negative"``,
    ``"not significant"`` or ``"positive"``) and the ``share`` of the observations in it. The
    regions of a straight line run beyond the data, and those of a curve end with them.

    Parameters
    ----------
    moderator
        A continuous variable that interacts with `focal`.
    by
        A second moderator, at each of whose values the regions are found.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"x": [0, 1, 2] * 3, "z": [1, 1, 1, 2, 2, 2, 3, 3, 3]})
    >>> data["y"] = [1, 2, 1, 1, 3, 4, 1, 4, 8]
    >>> model = gr.fit("y ~ x * z", data, "linear", ci="delta")
    >>> johnson_neyman(model, "x", "z").direction.tolist()
    ['negative', 'not significant', 'positive']
    """
    result = regions_of(as_model(model), Spec(focal, [moderator, *listed(by or ())], at))
    return pd.DataFrame(
        _row(result, probe, _region(own))
        for probe, band in zip(result.probes, result.bands, strict=True)
        for own in band.regions
    )


@public
def trend(
    model: ModelLike, variable: str, by: By = None, *, scores: Scores = None, at: At = None
) -> pd.DataFrame:
    """The linear trend over a factor's ordered levels, on the scale of the link.

    The estimate is the change per point of the scores. The columns are as in `simple_slopes`.

    Parameters
    ----------
    scores
        A number for each level, in order or as a mapping. By default they are 1, 2, 3 and so on.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"x": [0, 1, 2] * 3, "z": [1, 1, 1, 2, 2, 2, 3, 3, 3]})
    >>> data["y"] = [1, 2, 1, 1, 3, 4, 1, 4, 8]
    >>> model = gr.fit("y ~ C(z)", data, "linear", ci="delta")
    >>> trend(model, "z").estimate.round(2).tolist()
    [1.5]
    """
    return _frame(trend_of(as_model(model), Spec(variable, by, at), scores))


@public
def trend_table(
    model: ModelLike, variable: str, by: By = None, *, scores: Scores = None, at: At = None
) -> ApaTable:
    """A table of `trend`.

    Parameters
    ----------
    scores
        A number for each level, in order or as a mapping. By default they are 1, 2, 3 and so on.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"x": [0, 1, 2] * 3, "z": [1, 1, 1, 2, 2, 2, 3, 3, 3]})
    >>> data["y"] = [1, 2, 1, 1, 3, 4, 1, 4, 8]
    >>> model = gr.fit("y ~ C(z)", data, "linear", ci="delta")
    >>> repr(trend_table(model, "z")).splitlines()[2].split()[:2]
    ['z', '1.50']
    """
    return show(slopes_table, trend_of(as_model(model), Spec(variable, by, at), scores))


@public
def equivalence(
    model: ModelLike,
    variable: str,
    bounds: Bounds,
    by: By = None,
    *,
    values: Values = None,
    **options: Unpack[ComparisonOptions],
) -> pd.DataFrame:
    """Two one-sided tests that each of a variable's `contrasts` lies within bounds.

    The columns are those of `contrasts`, with a 90% interval if the model's are 95%. Then come
    ``statistic_low``, ``p_low``, ``statistic_high`` and ``p_high`` for each bound, their ``df``,
    and ``equivalent``. ``p_value`` is the larger of the two.

    Parameters
    ----------
    bounds
        The lowest and highest contrasts that are too small to matter. One number is the upper
        bound, and its negative (for a ratio, its reciprocal) is the lower.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"x": [0, 1, 2] * 3, "z": [1, 1, 1, 2, 2, 2, 3, 3, 3]})
    >>> data["y"] = [1, 2, 1, 1, 3, 4, 1, 4, 8]
    >>> model = gr.fit("y ~ x + z", data, "linear", ci="delta")
    >>> equivalence(model, "x", bounds=3).equivalent.tolist()
    [True]
    """
    spec = Spec(variable, by, values=values, **options)
    result = equivalence_in(view := View.of(as_model(model), spec), spec, bounds)
    (t_low, t_high), (p_low, p_high) = result.statistics, result.p_values
    tests = {"statistic_low": t_low, "p_low": p_low, "statistic_high": t_high, "p_high": p_high}
    tests |= {"df": result.df, "equivalent": result.equivalent}
    pairs = pd.DataFrame(result.contrasts.comparison.pairs, columns=["from", "to"])
    keys = view.frame(view.groups).merge(pairs, how="cross", suffixes=("_", ""))
    keys = keys.rename(columns={name: f"{name}_" for name in tests})
    return view.scenario.frame(keys, result.contrasts.estimates).assign(**tests)


@public
def equivalence_table(
    model: ModelLike,
    variable: str,
    bounds: Bounds,
    by: By = None,
    *,
    values: Values = None,
    **options: Unpack[ComparisonOptions],
) -> ApaTable:
    """A table of `equivalence`.

    Parameters
    ----------
    bounds
        The lowest and highest contrasts that are too small to matter. One number is the upper
        bound, and its negative (for a ratio, its reciprocal) is the lower.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> data = pd.DataFrame({"x": [0, 1, 2] * 3, "z": [1, 1, 1, 2, 2, 2, 3, 3, 3]})
    >>> data["y"] = [1, 2, 1, 1, 3, 4, 1, 4, 8]
    >>> model = gr.fit("y ~ x + z", data, "linear", ci="delta")
    >>> repr(equivalence_table(model, "x", bounds=3)).splitlines()[-2].split()[-1]
    'Shown'
    """
    spec = Spec(variable, by, values=values, **options)
    return show(
        equivalence_tests_table, equivalence_in(View.of(as_model(model), spec), spec, bounds)
    )
