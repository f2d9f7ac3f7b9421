"""The rows that a model used, and the recipe that turns any rows into its matrices."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.derived.dummies import Dummies, dummy_sets
from glmreport.design.derived.excerpt import Excerpt
from glmreport.design.derived.functions import Dependence, OffsetDependence, dependences
from glmreport.design.derived.zeros import StructuralZero, structural_zeros
from glmreport.design.frames import from_columns
from glmreport.design.groups import Centring, centred
from glmreport.design.imputed import Imputed, completed
from glmreport.design.matrix import Columns, Factor, build, reference_level, with_derived
from glmreport.design.quoting import as_code
from glmreport.design.rules import Rule
from glmreport.design.steps import Terms, jump_advice, jumps_of, steps_of
from glmreport.design.variables import Variable
from glmreport.errors import DataError, SpecificationError, listing, unknown

MOST_COLUMNS = 1_000
_MOST_OTHER_COLUMNS = 200


@dataclass(frozen=True)
class Rows:
    """One matrix for each part of a model, and the offset of its first."""

    matrices: tuple[Array, ...]
    offset: Array | None = None

    def take(self, rows: Any) -> "Rows":
        offset = None if self.offset is None else self.offset[rows]
        return Rows(tuple(matrix[rows] for matrix in self.matrices), offset)


@dataclass(frozen=True, eq=False)
class Design:
    """`frame` holds the rows used, indexed by their position in the user's data.

    `parts` has the main columns and then, if there is one, the zero part or the random effects.
    `data` is the user's whole frame, whose other columns show how predictors were made.
    Sampling `weights` have a mean of 1. If any variable is `imputed`, `frame` is only the first
    of the `completed` data sets, and `variables` describe them all.
    """

    frame: pd.DataFrame
    parts: tuple[Columns, ...]
    exposure: str | None = None
    offset: str | None = None
    excluded: int = 0
    data: Any = None
    weights: Array | None = None
    imputed: Mapping[str, Imputed] = field(default_factory=dict)
    centrings: tuple[Centring, ...] = ()

    def completed(self, number: int) -> "Design":
        frame = centred(completed(self.frame, self.imputed, number), self.centrings)
        return replace(self, frame=frame, imputed={})

    @cached_property
    def incomplete(self) -> Array:
        """Which rows have an imputed value."""
        none = np.zeros(len(self.frame), dtype=bool)
        return np.any([none, *(own.missing for own in self.imputed.values())], axis=0)

    def summarized(self, name: str, is_factor: bool = False) -> Variable:
        return Variable(name, self.frame[name], is_factor, (), self.weights, self.imputed.get(name))

    @cached_property
    def columns(self) -> Columns:
        return tuple(column for part in self.parts for column in part)

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        return tuple(dict.fromkeys(factor for column in self.columns for factor in column.factors))

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for column in self.columns for name in column.variables))

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """How columns that were made by hand follow from the predictors, in order."""
        return tuple(dict.fromkeys(rule for factor in self.factors for rule in factor.rules))

    @cached_property
    def _levelled(self) -> set[str]:
        return {f.expression.bare or "" for f in self.factors if f.levels is not None}

    @property
    def _table(self) -> pd.DataFrame | None:
        return self.data if isinstance(self.data, pd.DataFrame) else None

    @cached_property
    def dummy_sets(self) -> list[Dummies]:
        """The sets of predictors that stand for one factor each."""
        return dummy_sets(
            {n: self._excerpt.full[n] for n in self.predictors}, self._levelled, self._table
        )

    def _excerpt_with(self, extra: str | None) -> Excerpt:
        names = [name for name in self.frame if name in (*self.predictors, extra)]
        return Excerpt(self.frame, names, self._levelled)

    @cached_property
    def _excerpt(self) -> Excerpt:
        return self._excerpt_with(self.offset)

    @cached_property
    def dependences(self) -> list[Dependence]:
        """The predictors that cannot move apart, and for which there is no rule."""
        excerpt, others = self._excerpt, {}
        if (table := self._table) is not None:
            rows, firsts = self.frame.index[excerpt.places], ~table.columns.duplicated()
            unused = [k for k, n in enumerate(table.columns) if firsts[k] and n not in self.frame]
            columns = (table.iloc[:, place] for place in unused)
            numeric = islice((c for c in columns if c.dtype.kind in "iuf"), _MOST_OTHER_COLUMNS)
            others = {c.name: c.iloc[rows].to_numpy(float, na_value=np.nan) for c in numeric}
        return [own for own in map(self._with_offset, dependences(excerpt, others)) if own]

    def check_movable(self, names: Collection[Any] | None = None) -> None:
        """Refuse to set these variables, or else all, where one cannot move on its own."""
        if names is None or any(name in names for name in self._excerpt.amounts):
            for own in self.dependences:
                if names is None or any(name in names for name in (*own.sources, *own.names)):
                    raise own.error()

    def _with_offset(self, found: Dependence) -> Dependence | None:
        names = dict.fromkeys([*found.names, *found.sources])
        if self.offset not in names or self.offset in self.predictors:
            return found
        tied = tuple(name for name in names if name in self.predictors)
        return OffsetDependence((self.offset,), tied) if tied else None

    @cached_property
    def zeros(self) -> list[StructuralZero]:
        """Those that the formula does not allow for, as `smoker:cigarettes` does."""
        return [
            zero
            for zero in structural_zeros(self._excerpt)
            if zero.where.name in self.predictors
            if any(
                zero.name in c.variables and zero.where.name not in c.variables
                for c in self.columns
            )
        ]

    @cached_property
    def _tied_to_exposure(self) -> set[str]:
        found = dependences(self._excerpt_with(self.exposure), {})
        related = ({*own.names, *own.sources} for own in found)
        return {name for names in related if self.exposure in names for name in names}

    def check_possible(self, frame: pd.DataFrame, changed: Collection[str]) -> None:
        """Refuse rows that could not exist, in which a prediction has set `changed`."""
        for zero in self.zeros:
            if (zero.where(frame) & (frame[zero.name] != 0).to_numpy()).any():
                raise zero.error(self.frame)
        # Unless the exposure is set, a prediction is a rate, which holds for any exposure.
        sets_exposure = self.exposure in changed and self.exposure not in self.predictors
        if sets_exposure and (left := sorted(self._tied_to_exposure.difference(changed))):
            raise SpecificationError(
                f"{listing(left)} changes with the exposure {self.exposure!r}, so setting only the "
                "exposure asks for a row that cannot exist. Give both in at, or write the "
                f"transformation in the formula, as in np.log({as_code(str(self.exposure))})."
            )

    def terms_of(self, name: str) -> Terms:
        return Terms(name, [factor for factor in self.factors if name in factor.variables])

    def jumps(self, name: str) -> tuple[float, ...]:
        """The values of a numeric variable at which predictions jump."""
        return jumps_of(self.variables[name], self.terms_of(name), self.frame)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        """Everything that a prediction can set: predictors, the offset and the exposure."""
        coded = (coding.patterns.nunique().items() for coding in self.dummy_sets)
        factors = self._levelled | {name for own in coded for name, count in own if count > 2}
        # The mean of codes that are only ever tested for equality, as in I(sex == 2), is no code.
        tests = {f.expression for f in self.factors if f.expression.tests_equality}
        others = {n for f in self.factors if f.expression not in tests for n in f.variables}
        factors |= {name for test in tests for name in test.variables} - others
        names = [*self.predictors, *filter(None, (self.offset, self.exposure))]
        found = {name: self.summarized(name, name in factors) for name in names}
        plain = {factor.expression.bare for factor in self.factors} | {self.offset, self.exposure}
        for name, variable in found.items():
            if name not in plain and not variable.discrete:
                steps = steps_of(variable, self.terms_of(name), self.frame)
                found[name] = replace(variable, steps=steps)
        return found

    @cached_property
    def _usual(self) -> dict[str, Any]:
        coded = {name: value for own in self.dummy_sets for name, value in self._mode(own).items()}
        return {name: own.typical for name, own in self.variables.items()} | coded

    def _mode(self, coding: Dummies) -> dict[str, Any]:
        if self.weights is None and not self.imputed.keys() & coding.names:
            return coding.typical
        patterns = coding.patterns.to_dict("records")
        count = max((own.m for own in self.imputed.values()), default=1)
        frames = (completed(self.frame, self.imputed, k)[coding.names] for k in range(count))
        shares = [
            [np.average((own == pd.Series(p)).all(axis=1), weights=self.weights) for p in patterns]
            for own in (frame.astype(object) for frame in frames)
        ]
        return dict(patterns[np.argmax(np.mean(shares, axis=0))])

    @cached_property
    def held_at_zero(self) -> dict[str, Any]:
        """The variables whose mean or mode the typical value of another rules out."""
        ruled_out = (
            z.name for z in self.zeros if z.where({z.where.name: [self._usual[z.where.name]]})[0]
        )
        return {name: self.variables[name].checked(0) for name in ruled_out if self._usual[name]}

    @cached_property
    def typical(self) -> dict[str, Any]:
        """Each variable's mean or most frequent level; codes are those of their factor's."""
        return self._usual | self.held_at_zero

    @property
    def held(self) -> list[str]:
        """The variables that a prediction holds, unless it sets them."""
        return [*self.predictors, *filter(None, [self.offset])]

    @cached_property
    def typical_row(self) -> pd.DataFrame:
        row = from_columns({name: self.typical[name] for name in self.held}, pd.RangeIndex(1))
        return with_derived(row, self.rules, self.held)

    def variable(self, name: str) -> Variable:
        if not isinstance(name, str) or name not in self.variables:
            made = [f.variables for f in self.factors if name in f.expression.variables]
            made += [c.variables for c in self.columns if c.name == name and c.pieces]
            if made:
                rule = next((rule for rule in self.rules if rule.name == name), None)
                raise SpecificationError(
                    f"The term {name!r} follows from {listing(made[0])}, so it cannot be set on "
                    f"its own. Name that instead, and {name!r} will move with it."
                    + jump_advice(rule, self.variables, self.frame)
                )
            raise unknown("variable in the model named", name, self.variables)
        return self.variables[name]

    def reference(self, name: str) -> Any:
        """The level of a discrete variable with which the others are compared."""
        found = (
            reference_level(f, self.columns) for f in self.factors if f.expression.bare == name
        )
        return next((level for level in found if level is not None), self.variables[name].levels[0])

    def offsets(self, frame: pd.DataFrame, exposure: Any) -> Array | None:
        if self.exposure is None and self.offset is None:
            return None
        offset = frame[self.offset].to_numpy(dtype=float) if self.offset else np.zeros(len(frame))
        if self.exposure is None:
            return offset
        check_exposure(self.exposure, exposure)
        return offset + np.log(np.asarray(exposure, dtype=float))

    def rows(self, frame: pd.DataFrame, exposure: Any) -> Rows:
        return Rows(tuple(build(part, frame) for part in self.parts), self.offsets(frame, exposure))

    @cached_property
    def fitted_rows(self) -> Rows:
        check_width(len(self.columns))
        return self.rows(self.frame, self.frame.get(self.exposure))


def check_exposure(name: str, values: Any) -> None:
    if empty := int(np.sum(np.asarray(values) <= 0)):
        raise DataError(
            f"The exposure {name!r} must be above 0, which fails in {empty:,} rows. "
            "A row with no exposure holds no information, so drop it."
        )


def check_width(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise DataError(
            f"The formula makes {columns:,} coefficients, and the limit is {MOST_COLUMNS:,}. "
            "Merge levels, or drop interactions."
        )


def check_rank(matrix: Array, names: list[str]) -> None:
    """Refuse columns that others determine, by name."""
    if len(matrix) < len(names):
        raise DataError(
            f"The model has {len(names):,} coefficients but only {len(matrix):,} complete rows."
        )
    gram = matrix.T @ matrix
    lengths = np.sqrt(np.diag(gram))
    if not lengths.all():
        empty = listing(name for name, length in zip(names, lengths, strict=True) if not length)
        raise DataError(
            f"No row has a value other than 0 for {empty}, so there is nothing to estimate it "
            "from. Drop the term, or merge levels so that every combination occurs."
        )
    if not names or np.linalg.eigvalsh(gram / np.outer(lengths, lengths))[0] > 1e-10:
        return
    # The cross product squares the condition number, so a doubtful case gets a closer look.
    _, sizes, directions = np.linalg.svd(np.linalg.qr(matrix / lengths, mode="r"))
    # Calendar years, their square and their cube leave 1e-11, and can be told apart.
    if sizes[-1] < 1e-13:
        involved = np.abs(directions[sizes < 1e-13]).max(axis=0) > 1e-6
        own, advice = np.array(names)[involved].tolist(), ""
        if any(name.startswith(("cr(", "cc(")) for name in own):
            advice = " For cr() or cc(), add constraints='center', or use glmreport.fit."
        elif any("**" in name for name in own):
            advice = " For powers of a large number, such as a year, center it first instead."
        raise DataError(
            f"The columns {listing(own)} are collinear: one is "
            "constant or follows from the others, so they cannot be told apart. Drop one." + advice
        )
