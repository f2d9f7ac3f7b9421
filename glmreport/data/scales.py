"""A questionnaire's scale: its items, and the rule that turns their answers into a score."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real

import numpy as np
import pandas as pd

from glmreport.design import Array, frames
from glmreport.errors import DataError, SpecificationError, listing, unknown
from glmreport.spec import listed

_HEAP = 20  # answers at the last value, with none beyond, which chance would not leave


@dataclass(frozen=True)
class Scale:
    """A scale, declared once for `score`, `reliability` and `correlation_table`.

    Parameters
    ----------
    name, label
        The column that `score` makes, and its words.
    items, reverse
        The columns that hold the answers, and those of them that are worded the other way round.
    limits
        The lowest and the highest possible answer, such as ``(1, 5)``. Any other value is refused.
        A score with reversed items needs them.
    least
        The fewest answers that give a score. By default, 80% of the items.
    total
        ``True`` gives the sum, prorated for missing answers, in place of the mean.

    Examples
    --------
    >>> Scale("stress", ["s1", "s2", "s3", "s4", "s5"], reverse=["s2"], limits=(1, 5)).least
    4
    """

    name: str
    items: Sequence[str]
    _: KW_ONLY
    reverse: Sequence[str] = ()
    limits: tuple[float, float] | None = None
    least: int | None = None
    total: bool = False
    label: str | None = None

    def __post_init__(self) -> None:
        items, reverse = tuple(listed(self.items)), tuple(dict.fromkeys(listed(self.reverse)))
        if not isinstance(self.name, str) or self.name in items:
            raise SpecificationError(
                "A scale needs a name of its own and then its items, as in "
                "Scale('stress', ['s1', 's2', 's3'])."
            )
        if len(items) < 2 or len(set(items)) < len(items):
            raise SpecificationError(
                f"{self.name!r} needs two or more items, each named once, not {listing(items)}."
            )
        for name in set(reverse) - set(items):
            raise unknown(f"item of {self.name!r} to reverse named", name, items)
        least = math.ceil(4 * len(items) / 5) if self.least is None else self.least
        if not isinstance(least, Integral) or not 1 <= least <= len(items):
            raise SpecificationError(
                f"least counts answers, from 1 to {len(items)} for {self.name!r}, not {least!r}."
            )
        ends = None if self.limits is None else tuple(listed(self.limits))
        if ends is not None and not (
            len(ends) == 2 and all(isinstance(end, Real) for end in ends) and ends[0] < ends[1]
        ):
            raise SpecificationError(
                f"limits are the lowest and the highest answer, such as (1, 5), not {ends!r}."
            )
        vars(self).update(items=items, reverse=reverse, least=least, limits=ends)

    def keyed(self, answers: pd.DataFrame) -> Array:
        """The answers, (rows, items), all running one way. Without limits, some are negated."""
        values = answers[list(self.items)].to_numpy(dtype=float)
        low, high = self.limits or (-np.inf, np.inf)
        for name, own in zip(self.items, values.T, strict=True):
            if len(outside := own[(own < low) | (own > high)]):
                raise DataError(
                    f"The answers to {self.name!r} run from {low:g} to {high:g}, but {name!r} is "
                    f"outside that in {len(outside):,} of its rows (such as {outside[0]:g}). If "
                    "that is a code for no answer, give it to read_data in missing=. If not, "
                    f"correct limits=; the items hold {np.nanmin(values):g} to "
                    f"{np.nanmax(values):g}."
                )
        return np.where(np.isin(self.items, self.reverse), sum(self.limits or ()) - values, values)

    @property
    def scorable(self) -> bool:
        return bool(self.limits or not self.reverse)

    def scores(self, answers: pd.DataFrame) -> Array:
        if not self.scorable:
            raise SpecificationError(
                f"To reverse {listing(self.reverse)}, {self.name!r} needs the lowest and the "
                "highest possible answer, which the data may not reach. Give limits=(1, 5) or such."
            )
        values = self.keyed(answers)
        if self.reverse:
            self._check_reached(answers[list(self.items)].to_numpy(dtype=float))
        given = np.sum(~np.isnan(values), axis=1)
        sums = np.nansum(values, axis=1) * (len(self.items) if self.total else 1)
        return np.where(given >= self.least, sums / np.maximum(given, 1), np.nan)

    def _check_reached(self, values: Array) -> None:
        """Limits that are too wide would shift every reversed answer, and so every score."""
        given, (low, high) = values[~np.isnan(values)], self.limits or (0, 0)
        ends = given.min(initial=high), given.max(initial=low)
        for limit, end in zip((low, high), ends, strict=True):
            if abs(end - limit) >= 1 and (count := np.sum(given == end)) >= max(
                _HEAP, len(given) / 20
            ):
                raise DataError(
                    f"{self.name!r} has limits=({low:g}, {high:g}), but no answer to any item lies "
                    f"beyond {end:g}, which {count:,} answers have. Reversing between the wrong "
                    f"limits changes every score. Give limits=({ends[0]:g}, {ends[1]:g}), or, if "
                    "the limits are right, reverse the items yourself and leave out reverse=."
                )

    def opposed(self, answers: pd.DataFrame) -> list[str]:
        """The items that load against the others on their first principal component.

        Correlations with the rest would all be near 0 if half of the items ran the wrong way.
        """
        loadings = np.linalg.eigh(pd.DataFrame(self.keyed(answers)).corr().fillna(0))[1][:, -1]
        loadings *= np.sign(np.sign(loadings).sum() or loadings[0])
        return [name for name, own in zip(self.items, loadings, strict=True) if own < -1e-9]


def as_amounts(name: str, values: pd.Series) -> pd.Series:
    """Numbers, with NaN for none. Ordered words count from 1, and two categories are 0 and 1."""
    known = frames.plain_column(name, values.dropna()) if values.notna().any() else values[:0]
    if isinstance(known.dtype, pd.CategoricalDtype):
        levels, own = known.cat.categories, values.dtype
        if levels.dtype.kind in "iufb" and (known.cat.ordered or len(levels) <= 2):
            known = frames.as_numbers(known)
        elif known.cat.ordered:
            known = known.astype(own).cat.codes + 1
        elif len(levels) <= 2:
            known = known.cat.codes
        else:
            raise DataError(
                f"{name!r} holds categories with no order ({listing(levels, 4)}), so it is no "
                f"amount. Leave it out, or recode it as numbers."
            )
    return known.astype(float).reindex(values.index)
