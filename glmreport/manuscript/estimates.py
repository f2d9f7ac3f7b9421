"""A model's unrounded estimates as CSV files, for meta-analysts."""

from pathlib import Path
from typing import Any

import pandas as pd

from glmreport.api.numbers import coefficients_frame
from glmreport.estimands.coefficients import coefficients_of
from glmreport.estimands.view import View
from glmreport.model import Model
from glmreport.styles.wording.outcome import full_name
from glmreport.typeset.text import plain


def write_estimates(folder: Path, stem: str, model: Model, views: list[View]) -> list[str]:
    """Write the coefficients and the views' predictions; gives the files' names."""
    terms = coefficients_frame(coefficients_of(model), auxiliary=True)
    frames = {f"{stem}-coefficients.csv": _described(terms, model)}
    if views:
        predictions = [_predictions(view) for view in views]
        frames[f"{stem}-predictions.csv"] = _described(pd.concat(predictions), model)
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in frames.items():
        # The byte-order mark makes Excel read accents rightly.
        frame.map(_as_text).rename(columns=_as_text).to_csv(
            folder / name, index=False, encoding="utf-8-sig"
        )
    return list(frames)


def _predictions(view: View) -> pd.DataFrame:
    result, quantity = view.predictions, view.quantity
    typical = quantity.held if quantity.covariates == "typical" else {}
    grid = view.frame_along(view.points).assign(**typical)
    frame = view.scenario.frame(grid, result.estimates, tested=False)
    name = plain(full_name(result.model, quantity))
    return _beside(frame, quantity=name, covariates=quantity.covariates)


def _described(frame: pd.DataFrame, model: Model) -> pd.DataFrame:
    family, method = model.family, model.inference.method
    return _beside(
        frame,
        outcome=model.outcome,
        family=family.name,
        link=family.link.name,
        n=model.n,
        method=method,
        level=model.settings.level,
    )


def _beside(frame: pd.DataFrame, **columns: Any) -> pd.DataFrame:
    """Add columns, keeping any variable of the user's that has one of their names."""
    return frame.rename(columns={name: f"{name}_" for name in columns}).assign(**columns)


def _as_text(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe precedes it."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
