"""Words for reliabilities and correlations, which their tables and sentences share."""

from glmreport.results.measures import Correlations, Reliabilities
from glmreport.results.variables import decimals_for_spread
from glmreport.styles.style import Style
from glmreport.styles.wording.contrasts import ADJUSTED
from glmreport.styles.wording.values import SD, term
from glmreport.typeset.english import series
from glmreport.typeset.numbers import numeral
from glmreport.typeset.text import italic, subscript

M = italic("M")
COEFFICIENTS = {"alpha": "Cronbach’s α", "omega": "McDonald’s ω"}


def moments(mean: float, sd: float, style: Style, decimals: int | None = None) -> list[str]:
    places = decimals_for_spread(sd) if decimals is None else decimals
    return [style.number(value, places) for value in (mean, sd)]


def mean_and_sd(mean: float, sd: float, style: Style, decimals: int | None = None) -> str:
    return style.statistics(*map(style.named, (M, SD), moments(mean, sd, style, decimals)))


def symbol(result: Correlations) -> str:
    return italic("r") + (subscript("s") if result.ranks else "")


def adjustment(name: str) -> str:
    return (
        "the Benjamini–Hochberg adjustment" if name == "fdr" else f"{ADJUSTED[name]}’s adjustment"
    )


def opposed(result: Reliabilities) -> list[str]:
    """A sentence for each scale that has an item that runs against it."""
    found = []
    for scale in result.scales:
        if items := [f"“{item.variable.label}”" for item in scale.items if item.opposed]:
            some = f"{numeral(len(items))} item{'s' * (len(items) > 1)} ({series(items)})"
            name = term(result.model, scale.variable.name)
            found.append(f"As scored, {some} ran against the rest of the items for {name}.")
    return found
