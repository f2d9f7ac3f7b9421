"""A frame with its history and design: exclusions, a survey's structure, and imputations.

The frame is kept whole, and everything else refers to its rows by their position. So a survey's
design outlives any exclusion, and a message can name a row as the user's data number it.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array, frames
from glmreport.design.imputed import Imputed
from glmreport.results.model import Exclusion


@dataclass(frozen=True, eq=False)
class Replicates:
    """`weights` is (replicates, rows). Each squared deviation counts `scales` times."""

    method: str
    columns: tuple[str, ...]
    weights: Array
    scales: Array
    rho: float | None = None


@dataclass(frozen=True, eq=False)
class Survey:
    """`weights` and `psus` are by row, `strata` by PSU, and sampling `fractions` by stratum.

    PSUs and strata are numbered from 0. Where none were named, each row is a PSU of one stratum.
    An excluded row that lacks its design has the PSU −1.
    """

    weights: Array
    psus: Array
    strata: Array
    fractions: Array
    #: The column that was named for each of "weights", "strata", "psu" and "fpc".
    columns: Mapping[str, str]
    replicates: Replicates | None = None


@dataclass(frozen=True, eq=False)
class Imputations:
    """The values that complete a sample, and how they were made.

    For each incomplete variable, `values` has a frame with a column for each imputation, indexed
    by the positions of the rows that it fills. `method` is empty for imputations made elsewhere.
    """

    values: Mapping[str, pd.DataFrame]
    m: int
    method: str = ""
    iterations: int | None = None
    seed: int | None = None
    #: The analysis model that they are compatible with.
    formula: str = ""
    family: str = ""
    #: Every column that informed them: the model's, the auxiliary ones and the design's.
    variables: tuple[str, ...] = ()
    auxiliary: tuple[str, ...] = ()
    #: The words for each incomplete variable's model, such as "logistic regression".
    models: Mapping[str, str] = field(default_factory=dict)
    #: The auxiliary variables that were left out, since they added nothing.
    redundant: tuple[str, ...] = ()
    #: What `imputation.compatibility` compares a model with.
    allowed: Any = None
    #: The column whose groups they allow for.
    cluster: str | None = None
    #: The largest fraction of missing information, if that chose `m`, and the largest R̂.
    fmi: float | None = None
    rhat: float | None = None
    #: Whether the missing values are known, and not only those on which imputations disagree.
    known: bool = True


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Data with their history and design. Make one with `exclude`, `survey` or `imputed`.

    Attributes
    ----------
    n, frame
        The number of rows that are left after any exclusions, and a copy of those rows.
    exclusions
        Each one's ``reason`` and ``count``, in order.
    frames
        A copy of each completed data set, if values were imputed.
    """

    #: A private copy of the user's whole frame, with its labels and its missing values.
    data: pd.DataFrame
    #: The positions of the rows that are left.
    rows: Array
    exclusions: tuple[Exclusion, ...] = ()
    survey: Survey | None = None
    imputations: Imputations | None = None

    @staticmethod
    def of(data: Any) -> "Sample":
        if isinstance(data, Sample):
            return data
        frames.column_names(data)
        if not isinstance(data, pd.DataFrame):
            return Sample(data.to_pandas(), np.arange(len(data)))
        # From version 3, pandas copies a column only when someone writes to it.
        return Sample(data.copy(deep=pd.__version__.startswith("2.")), np.arange(len(data)))

    @property
    def n(self) -> int:
        return len(self.rows)

    @property
    def columns(self) -> list[Any]:
        return frames.column_names(self.data)

    @property
    def frame(self) -> pd.DataFrame:
        return self.data.take(self.rows)

    @property
    def frames(self) -> list[pd.DataFrame]:
        found = [self.frame for _ in range(self.imputations.m if self.imputations else 0)]
        names = list(self.imputations.values) if self.imputations else []
        for number, frame in enumerate(found):
            for name, values in self.select(names, number).items():
                frame[name] = values.array
        return found

    def select(self, names: Iterable[str], imputation: int | None = None) -> pd.DataFrame:
        """Some columns of the rows that are left, by position, as an imputation completes them."""
        chosen = frames.select(self.data, names)
        if imputation is not None and self.imputations:
            for name in self.imputations.values.keys() & set(chosen):
                chosen[name] = _filled(chosen[name], self.imputations.values[name][imputation])
        return chosen if self.n == len(chosen) else chosen.take(self.rows)

    def imputed(
        self, frame: pd.DataFrame, plain: Callable[[pd.DataFrame], pd.DataFrame]
    ) -> dict[str, Imputed]:
        """The imputed columns of some selected rows, each made `plain` as a whole."""
        found = {}
        for name, own in self.imputations.values.items() if self.imputations else ():
            if name in frame and (missing := frame.index.isin(own.index)).any():
                values = pd.Series(own.loc[frame.index[missing]].to_numpy().ravel(order="F"))
                every = _joined(frame[name][~missing], values).reset_index(drop=True)
                found[name] = Imputed(plain(every.to_frame(name))[name], missing, own.shape[1])
        return found

    def __repr__(self) -> str:
        parts = [f"N = {self.n:,}"]
        parts += [f"{own.count:,} excluded ({own.reason})" for own in self.exclusions]
        parts += ["a survey"] if self.survey else []
        parts += [f"{self.imputations.m} imputations"] if self.imputations else []
        return f"<glmreport sample: {'; '.join(parts)}>"


def _filled(column: pd.Series, values: pd.Series) -> pd.Series:
    return _joined(column.drop(values.index), values).reindex(column.index)


def _joined(observed: pd.Series, values: pd.Series) -> pd.Series:
    """One after the other, in a type that holds them all."""
    is_category = isinstance(observed.dtype, pd.CategoricalDtype)
    return pd.concat([observed, values.astype(observed.dtype) if is_category else values])
