"""The arguments that the public functions share: their types, defaults and meanings, once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from glmreport.errors import SpecificationError, unknown

At = Mapping[str, Any] | None
By = str | Sequence[str] | None
Values = str | Sequence[Any] | None


def listed(values: Any) -> list[Any]:
    several = isinstance(values, Iterable) and getattr(values, "ndim", 1) > 0
    return list(values) if several and not isinstance(values, str) else [values]


def check_covariates(way: Any) -> None:
    if way not in (known := ["typical", "observed"]):
        raise unknown("way to hold covariates:", way, known)


def _argument(default: Any, meaning: str) -> Any:
    return field(default=default, metadata={"meaning": meaning})


@dataclass(frozen=True)
class Spec:
    """What one call asks of a model. Whatever can be checked without the model is checked here."""

    focal: str = _argument("", "The predictor, on its raw scale, whatever terms it enters.")
    by: Any = _argument(
        None,
        "One or two variables whose levels, or mean and 1 SD to each side, define groups.",
    )
    at: At = _argument(
        None,
        "A mapping from variables to a value or several. An exposure is 1 unless it is named here.",
    )
    values: Values = _argument(
        None,
        """``[from, to]`` (further values are also compared with the first), ``"pairwise"``,
        ``"unit"`` or ``"sd"``. By default, each level is compared with the reference, and a number
        rises by a unit (or an SD, if a unit would leave the data) from its mean or, with
        ``covariates="observed"``, from each row's own value. Steps are compared with the first.""",
    )
    covariates: str | None = _argument(
        None,
        """``"typical"`` holds the other variables at their mean or most frequent level, and
        ``"observed"`` averages over the rows used. By default, as the model was given.""",
    )
    scale: str = _argument(
        "difference", '``"difference"``, or ``"ratio"`` for a risk or rate ratio.'
    )
    across: str | Mapping[str, Any] | None = _argument(
        None,
        """A second variable, or a mapping from it to two values. The result is the second
        difference: that at its second value minus (or over) that at its first.""",
    )
    adjust: str | None = _argument(
        None,
        """Adds a column of adjusted p values, such as ``p_holm``. ``"holm"``, ``"bonferroni"`` and
        ``"fdr"`` (Benjamini–Hochberg) are over all rows. ``"tukey"`` is over the pairs within each
        group, and needs ``values="pairwise"``.""",
    )
    outcome: Any = _argument(
        None,
        """For a count model: ``"any"`` for the probability of any event, a count or range such as
        ``0``, ``"1-3"`` or ``"5+"`` for its probability, or ``"count"`` for the mean of a two-part
        model's count part. For an ordinal or multinomial model: one category, a list to merge, or
        a mapping from names to such lists.""",
    )
    group: str | float | None = _argument(
        None,
        'For a multilevel model: ``"population"`` (the default), ``"median"``, or a number of SDs.',
    )

    def __post_init__(self) -> None:
        for what, value, known in (
            ("scale", self.scale, ["difference", "ratio"]),
            ("adjustment", self.adjust or "holm", ["holm", "bonferroni", "fdr", "tukey"]),
        ):
            if value not in known:
                raise unknown(what, value, known)
        if self.covariates is not None:
            check_covariates(self.covariates)
        if self.at is not None and not isinstance(self.at, Mapping):
            raise SpecificationError("at maps variables to values, as in {'age': [20, 40, 60]}.")
        object.__setattr__(self, "by", () if self.by is None else tuple(listed(self.by)))


# The keywords that each kind of function takes, for editors and type checkers.


class TargetOptions(TypedDict, total=False):
    outcome: Any
    group: str | float | None


class GridOptions(TargetOptions, total=False):
    at: At
    covariates: str | None


class PredictionOptions(TargetOptions, total=False):
    by: By
    covariates: str | None


class ComparisonOptions(GridOptions, total=False):
    scale: str
    across: str | Mapping[str, Any] | None


class ContrastOptions(ComparisonOptions, total=False):
    by: By
    adjust: str | None


class SlopeOptions(TargetOptions, total=False):
    at: At
    by: By
    across: str | Mapping[str, Any] | None
    adjust: str | None
