"""What a family declares for displays to say.

Its phrases may hold these fields, which are filled from the user's words:

======== ==========================================================
label    the outcome
thing    what a count counts
event    such as "of relapse" or "that status was 'ill'"
of_event the same, where a clause cannot stand
per      such as " per year", if there is an exposure
======== ==========================================================
"""

from dataclasses import dataclass
from typing import Literal

from glmreport.typeset.text import italic

RANDOM_EFFECTS = "Random effects"


@dataclass(frozen=True)
class Ratio:
    """What exp(b) is: a ratio `of` something. `note` goes under a table that shows it."""

    symbol: str
    name: str
    plural: str
    of: str = "probability"
    note: str = ""


ODDS = Ratio(italic("OR"), "odds ratio", "odds ratios", "odds")
CUMULATIVE_ODDS = Ratio(italic("OR"), "cumulative odds ratio", "cumulative odds ratios", "odds")
RISK = Ratio("RR", "risk ratio", "risk ratios")
RATE = Ratio("IRR", "incidence rate ratio", "incidence rate ratios", "rate")
MEANS = Ratio("MR", "ratio of means", "ratios of means", "mean")
GEOMETRIC = Ratio("GMR", "ratio of geometric means", "ratios of geometric means", "geometric mean")
HAZARD = Ratio(
    "HR",
    "hazard ratio",
    "hazard ratios",
    "hazard",
    "An HR is the factor by which a predictor multiplies the cumulative hazard, "
    "−ln(1 − probability).",
)
RELATIVE_RISK = Ratio(
    "RRR",
    "relative risk ratio",
    "relative risk ratios",
    note="An RRR is the factor by which a predictor multiplies the ratio of the two categories’ "
    "probabilities.",
)


@dataclass(frozen=True)
class Equation:
    """One linear predictor, whose coefficients raise or lower the `measure`.

    A model with several has a `heading` for each. Either each has a `name` ("count", "zero") or it
    compares the outcome's categories in the two places of `versus`.
    """

    measure: str
    ratio: Ratio | None = None
    heading: str = ""
    name: str = ""
    versus: tuple[int, int] | None = None


@dataclass(frozen=True)
class Parameter:
    """A parameter that is no coefficient: `name` is for data frames, and `label` for tables.

    Both may hold {0} and {1}, for the outcome's `categories` or random `effects` at those places
    in the random `term` of that number.
    """

    name: str
    label: str
    heading: str = "Dispersion"
    range: Literal["positive", "share", "correlation", "any"] = "positive"
    note: str = ""
    abbreviation: str = ""
    categories: tuple[int, ...] = ()
    effects: tuple[int, ...] = ()
    term: int | None = None
    #: Whether its estimate can lie at 0.
    can_be_zero: bool = False


@dataclass(frozen=True)
class FamilyFacts:
    title: str
    #: What follows "We modeled".
    modeled: str
    #: What a prediction is, in full and in short.
    mean: str
    noun: str
    equations: tuple[Equation, ...]
    link: str = "identity"
    #: What follows the title, and the work to cite for the whole.
    kind_of_model: str = "regression"
    links: str = ""
    citation: str = ""
    #: The scale of the coefficients, such as "probit", unless it is the outcome's own.
    scale: str = ""
    log_base: float | None = None
    #: Whether the outcome counts something, so that an axis starts at 0.
    counts: bool = False
    #: Whether a positive coefficient means a lower mean.
    reversed: bool = False
    #: What the prose says that it reports, if not ratios.
    reported: str = ""
    #: The mean of a two-part model's count part.
    count_part: str = ""
    #: Sentences for the results prose, and for the coefficient table's note.
    explanation: str = ""
    notes: tuple[str, ...] = ()
    #: Says which parameter was given and not estimated.
    fixed: str = ""

    @property
    def name(self) -> str:
        return f"{self.title} {self.kind_of_model}"

    @property
    def ratios(self) -> list[Ratio]:
        return list(dict.fromkeys(own.ratio for own in self.equations if own.ratio))
