"""Recover the rows, variables and design behind a statsmodels model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array, frames
from glmreport.design import formula as formulas
from glmreport.design.derived import tied_to_sources
from glmreport.design.design import Design
from glmreport.design.engines import bare_columns, columns_of
from glmreport.design.expression import Expression, Syntax
from glmreport.design.matrix import (
    Column,
    Columns,
    Factor,
    Piece,
    undefined,
    without_repeated_constants,
    without_unused_levels,
)
from glmreport.errors import DataError, GlmReportError, SpecificationError, listing

CHANGED = (
    "The model's design cannot be rebuilt from its data frame, which may have been changed since "
    "it was fitted, or may have a repeated index. Fit it again, or use glmreport.fit."
)


class Recovery:
    """`data` is the user's whole frame, and `kept` the positions of the rows that were used.

    `empty` holds the places of the model's columns that add nothing: for a level with no rows,
    or for the constant in a spline. `reduction` takes its coefficients to those of the others.
    """

    def __init__(self, model: Any, names: Mapping[str, Any]) -> None:
        self.model, self.names, source = model, names, model.data
        self.has_formula = getattr(source, "model_spec", None) is not None
        self.dropped = np.asarray(getattr(source, "missing_row_idx", []), dtype=int)
        self.empty: list[int] = []
        self.added: dict[str, Any] = {}
        if not self.has_formula:
            self.data = _matrix_as_frame(model)
            self.kept = np.arange(len(self.data))
            self.columns = bare_columns(self.data)
            return
        frame = source.frame
        frame = frame.to_pandas() if hasattr(frame, "to_pandas") else pd.DataFrame(frame)
        if type(model).__name__ == "GEE":  # which forgets the rows that it dropped
            self.dropped = np.flatnonzero(~frame.index.isin(source.row_labels))
        self.data = frame.reset_index(drop=True)
        self.data.attrs = {}
        self.kept = np.delete(np.arange(len(frame)), self.dropped[self.dropped < len(frame)])
        if len(self.kept) != len(source.exog):
            raise DataError(CHANGED)
        self.columns = columns_of(source.model_spec, self.data, names)
        self._check_arithmetic()
        if type(model).__name__ in ("OLS", "GLM"):
            self._drop_empty()

    def _check_arithmetic(self) -> None:
        codes = formulas.outcome_terms(str(getattr(self.model, "formula", "")))
        outcomes = [Syntax(code, self.data.columns, self.names) for code in codes]
        terms = dict.fromkeys(f.expression for column in self.columns for f in column.factors)
        for expression in (*(Expression(syntax, self.data) for syntax in outcomes), *terms):
            if expression.needs_floats(self.data):
                raise DataError(
                    f"statsmodels computed {expression.code} in integers or Booleans, which "
                    "overflow, and for which + means 'or', so it fitted the wrong numbers. "
                    f"Convert {listing(expression.variables)} with .astype(float), multiply a "
                    "comparison by 1.0, and fit the model again; or use glmreport.fit."
                )

    def _drop_empty(self) -> None:
        """These two models allow such columns, and still get the fitted values right."""
        made, exog = self.columns, self.model.data.exog
        if not exog.any(axis=0).all():
            self.columns = without_unused_levels(made, self.data.iloc[self.kept])
        self.columns = without_repeated_constants(self.columns, self.data, self.kept)
        names = {column.name for column in self.columns}
        self.empty = [place for place, column in enumerate(made) if column.name not in names]
        if self.empty:
            self.reduction = np.delete(np.eye(len(made)), self.empty, axis=0)
            rest = np.delete(exog, self.empty, axis=1)
            self.reduction[:, self.empty] = np.linalg.lstsq(rest, exog[:, self.empty])[0]

    def name_of(self, values: Any, default: str) -> str:
        """The column that holds `values`, or else a new one."""
        wanted = pd.Series(np.broadcast_to(values, len(self.kept)), self.kept, copy=True)
        numeric = wanted.dtype.kind in "iuf"
        for name in self.data.columns[~self.data.columns.duplicated(keep=False)]:
            column = frames.as_numbers(self.data[name].iloc[self.kept])
            if numeric and column.dtype.kind in "iuf":
                numbers = column.to_numpy(dtype=float, na_value=np.nan)
                if np.allclose(numbers, wanted, rtol=1e-12, atol=0):
                    return name
            elif not numeric and column.astype(object).equals(wanted.astype(object)):
                return name
        while default in self.data.columns or default in self.added:
            default += "_"
        self.added[default] = wanted
        return default

    def _everything(self) -> pd.DataFrame:
        if not self.added:
            return self.data
        return pd.concat([self.data, pd.DataFrame(self.added, self.data.index)], axis=1)

    def match(self, matrix: Array, labels: list[str]) -> Columns:
        """Columns for a second design, which statsmodels keeps only as numbers and names."""
        found = []
        for label, values in zip(labels, np.asarray(matrix, dtype=float).T, strict=True):
            pairs = zip(self.columns, self.model.data.exog.T, strict=True)
            same = [column for column, own in pairs if np.array_equal(own, values)]
            if (values == 1).all():
                found.append(Column("Intercept"))
            else:
                found.append(same[0] if same else Column(label, (self._piece(label, values),)))
        return tuple(found)

    def _piece(self, label: str, values: Array) -> Piece:
        for code in (label, None):
            code = code or self.name_of(values, label)
            frame = self._everything()
            try:
                factor = Factor(Expression(Syntax(code, frame.columns, self.names), frame))
                rebuilt = factor.evaluate(frame.iloc[self.kept])[:, 0]
            except (GlmReportError, ValueError):
                continue
            # With a formula, an unknown column might be a function of a predictor, and not move.
            if np.allclose(rebuilt, values) and not (self.has_formula and code in self.added):
                return Piece(factor)
        raise SpecificationError(
            f"The column {label!r} of the model's second design is not a column of its data. Fit "
            "the model with glmreport.fit, whose formula can state both parts."
        )

    def design(self, parts: list[Columns], outcome: list[str], groups: list[str]) -> Design:
        logs, shifts = (getattr(self.model, name, None) for name in ("exposure", "offset"))
        exposure = None if logs is None else self.name_of(np.exp(logs), "exposure")
        offset = self.name_of(shifts, "offset") if shifts is not None and np.any(shifts) else None
        variables = [name for part in parts for column in part for name in column.variables]
        used = list(dict.fromkeys([*variables, *outcome, *filter(None, [exposure, offset])]))
        everything = frames.select(self._everything(), [*used, *groups])
        frame = everything.iloc[self.kept] if len(self.dropped) else everything
        if len(self.dropped) and self.has_formula:
            self._check_dropped(everything[[n for n in used if n not in self.added]], parts)
        for name, missing in zip(frame, frame.isna().to_numpy().sum(axis=0), strict=True):
            if missing:
                gaps = f"{name!r} is missing in {missing:,} of the rows that were fitted."
                raise DataError(CHANGED if name in used else gaps)
        factors = [factor for part in parts for column in part for factor in column.factors]
        plain = frames.plain_frame(frame, used, [factor.expression for factor in factors])
        tied = tied_to_sources(parts, plain)
        design = Design(plain, tied, exposure, offset, len(self.dropped), self.data)
        if not self.has_formula:
            _check_reference(design)
        own = [c for place, c in enumerate(self.model.data.exog.T) if place not in self.empty]
        if len(self.columns) != len(own):
            raise DataError(CHANGED)
        for ours, theirs in zip(design.fitted_rows.matrices[0].T, own, strict=True):
            if not np.array_equal(ours, theirs) and not np.allclose(ours, theirs):
                raise DataError(CHANGED)
        return design

    def _check_dropped(self, frame: pd.DataFrame, parts: list[Columns]) -> None:
        """Refuse rows that vanished because a term was undefined and not because of a gap."""
        complete = frame.iloc[self.dropped].dropna()
        factors = {factor for column in parts[0] for factor in column.factors}
        for expression in (factor.expression for factor in factors if len(complete)):
            if lost := int(pd.DataFrame(expression(complete)).isna().any(axis=1).sum()):
                raise undefined(expression.code, lost)


def _matrix_as_frame(model: Any) -> pd.DataFrame:
    source = model.data
    # Some models add the names of other parameters, before or after the columns' own.
    names = getattr(source.orig_exog, "columns", None)
    if names is None:
        names = source.xnames[getattr(model, "k_inflate", 0) :][: source.exog.shape[1]]
    frame = pd.DataFrame(source.exog, columns=[str(name) for name in names], copy=True)
    return frames.select(frame, frame.columns)  # which refuses a name that is used twice


def _check_reference(design: Design) -> None:
    """Without a formula, the dummies of a factor must leave out one of its levels."""
    for coding in design.dummy_sets:
        if coding.covers_every_row:
            raise DataError(
                f"The dummies {listing(coding.names)} cover every row, which leaves no "
                "reference level. Drop one of them and add a constant, or use a formula."
            )
