"""A model's unrounded estimates as CSV files, for meta-analysts."""

from pathlib import Path
from typing import Any

import pandas as pd

from glmreport.estimands.coefficients import coefficients
from glmreport.estimands.view import View
from glmreport.model import Model
from glmreport.styles.wording.notes import quantity_of
from glmreport.typeset.text import plain


def write_estimates(folder: Path, stem: str, model: Model, views: list[View]) -> list[str]:
    """Write the coefficients and the views' predictions; gives the files' names."""
    frames = {f"{stem}-coefficients.csv": _described(coefficients(model, auxiliary=True), model)}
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
    grid = view.grid(
        [group | {view.focal: point} for group in view.groups for point in view.points]
    )
    typical = view.held if view.scenario.covariates == "typical" else {}
    frame = view.scenario.frame(grid.assign(**typical), view.table, tested=False)
    return _beside(
        frame, quantity=plain(quantity_of(view).full()), covariates=view.scenario.covariates
    )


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
