"""A variable as the values that it can take, and each row's place among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from glmreport.design import Array

_SURPRISES = 5  # rows that would differ from their cluster by chance, if the variable could vary


@dataclass(frozen=True, eq=False)
class Variable:
    """One column, or the dummies of one factor. `codes` are rows of `values`, or −1 if missing.

    `originals` are the same values as the user's frame holds them. A variable that is constant
    within the clusters of a `grouping` is drawn once for each.
    """

    values: pd.DataFrame
    originals: pd.DataFrame
    codes: Array
    ordered: bool
    #: For each value that is held in reserve, how many rows it counts for once it is released.
    reserve: Array
    grouping: str | None = None

    @classmethod
    def of(cls, observed: Sequence[pd.Series], frame: pd.DataFrame, ordered: bool) -> "Variable":
        """`observed` has the plain values of each column, indexed by their rows in `frame`."""
        known = (
            pd.concat(observed, axis=1, join="inner") if observed[1:] else observed[0].to_frame()
        )
        keys = [pd.factorize(values, sort=True)[0] for _, values in known.items()]
        key = keys[0] if len(keys) == 1 else np.unique(keys, axis=1, return_inverse=True)[1].ravel()
        codes, donors = np.full(len(frame), -1), np.empty(key.max() + 1, int)
        codes[known.index], donors[key] = key, np.arange(len(key))
        values = known.iloc[donors]
        originals = frame[list(known)].iloc[values.index].reset_index(drop=True)
        ordered, reserve = ordered and len(values) > 2, np.zeros(len(values))
        return cls(values.reset_index(drop=True), originals, codes, ordered, reserve)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.values)

    @property
    def size(self) -> int:
        return len(self.values)

    @cached_property
    def missing(self) -> Array:
        return np.flatnonzero(self.codes < 0)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes[self.codes >= 0], minlength=self.size)

    def filled(self, generator: np.random.Generator, chains: int, clusters: Array | None) -> Array:
        """The codes in each chain, with observed ones at random in the gaps."""
        if not len(self.missing):
            return self.codes[None]
        units = np.arange(len(self.missing)) if clusters is None else clusters[self.missing]
        codes = np.tile(self.codes.astype(np.int32), (chains, 1))
        drawn = generator.choice(self.codes[self.codes >= 0], (chains, units.max() + 1))
        codes[:, self.missing] = drawn[:, units]
        return codes

    def at_its_level(self, groupings: Mapping[str, Array]) -> "Variable":
        """If it describes clusters and not rows, a row takes the value that its cluster shows."""
        seen = self.codes >= 0
        differ = 1 - np.sum((self.counts / seen.sum()) ** 2)
        for name, clusters in sorted(groupings.items(), key=lambda pair: pair[1].max()):
            shared = np.full(clusters.max() + 1, -1)
            shared[clusters[seen]] = self.codes[seen]
            repeats = seen.sum() - (shared >= 0).sum()
            if repeats * differ >= _SURPRISES and (shared[clusters] == self.codes)[seen].all():
                return replace(self, codes=shared[clusters], grouping=name)
        return self

    def including(self, numbers: Array, weights: Array | None = None) -> "Variable":
        """With further values, which are held in reserve if they have `weights`."""
        (name,), own = self.names, self.values.iloc[:, 0].to_numpy(float)
        every, places = np.unique(np.concatenate([own, numbers]), return_inverse=True)
        reserve = np.zeros(len(every))
        if weights is not None:
            np.add.at(reserve, places[len(own) :], weights)
        reserve[places[: len(own)]] = self.reserve
        values, originals = (
            pd.Series(every).astype(frame[name].dtype).to_frame(name)
            for frame in (self.values, self.originals)
        )
        codes = np.where(self.codes < 0, -1, places[self.codes])
        return replace(self, values=values, originals=originals, codes=codes, reserve=reserve)
