"""Each check of a model in plain words."""

from collections.abc import Callable

from glmreport.results.coefficients import Check
from glmreport.results.model import Summary
from glmreport.results.terms import label_of
from glmreport.styles.style import Style
from glmreport.styles.wording.clusters import group_noun
from glmreport.styles.wording.groups import singular, units
from glmreport.typeset import numbers
from glmreport.typeset.english import capitalized, sentences, series
from glmreport.typeset.numbers import counted, number, percent


def _dispersion(check: Check, model: Summary, style: Style) -> str:
    ratio = f"({style.named('Pearson dispersion', number(check.value))})"
    if check.passed:
        if check.details["estimated"]:
            return f"The model estimates the dispersion {ratio}, and the intervals allow for it."
        return f"The counts showed no marked overdispersion {ratio}."
    effect = (
        "which the intervals allow for"
        if check.details["allowed for"]
        else "so the intervals are likely to be too narrow, and a significant result may not hold"
    )
    split = (
        "However, the estimates for the separate parts rest on the assumed distribution, "
        "and may be biased."
    )
    is_split = check.details["allowed for"] and check.details.get("two parts")
    found = f"The counts were overdispersed relative to the model {ratio}, {effect}."
    return sentences(found, split if is_split else "")


def _zeros(check: Check, model: Summary, style: Style) -> str:
    shares = f"{percent(check.value)} observed vs. {percent(check.details['expected'])} expected"
    if check.passed:
        return f"The share of zeros did not differ markedly from the model’s ({shares})."
    side = "more" if check.value > check.details["expected"] else "fewer"
    return (
        f"There were {side} zeros than the model expects ({shares}), so it is suited to "
        "estimating means, and not the probabilities of particular counts."
    )


def _mean(check: Check, model: Summary, style: Style) -> str:
    means = check.details["expected"], check.value
    side = "high" if means[0] > means[1] else "low"
    fitted, observed = (number(own, numbers.significant_decimals(min(means), 2)) for own in means)
    return (
        f"The fitted values averaged {fitted}, whereas the observed mean was {observed}. The model "
        f"therefore fits some observations poorly, and averaged predictions may be too {side}."
    )


def _exposure(check: Check, model: Summary, style: Style) -> str:
    label = "the exposure"
    if check.passed is None:
        return (
            f"The coefficient of the log of {label} could not be estimated apart from the others."
        )
    limits = style.limits(number(check.details["low"]), number(check.details["high"]))
    value = style.with_interval(number(check.value), limits, numbers.level(check.details["level"]))
    found = f"the coefficient of the log of {label} was {value}"
    if check.passed:
        return f"The data were compatible with counts proportional to {label}, since {found}."
    return (
        f"When estimated rather than fixed at 1, {found}. So the counts were not proportional to "
        f"{label}, or else the model was misspecified in another way. The estimates assume "
        "proportionality, and may therefore be biased."
    )


def _proportional(check: Check, model: Summary, style: Style) -> str:
    assumption = "proportional odds" if model.family.ratios else "parallel slopes"
    if check.passed is None:
        return f"The data were too sparse to test the assumption of {assumption}."
    p = numbers.equation(style.p, style.p_value(check.p_value))
    tested = style.supported(assumption, style.statistic("χ²", check.value, check.details["df"]), p)
    if check.passed:
        return f"A Brant test did not reject the assumption of {tested}."
    return (
        f"A Brant test rejected the assumption of {tested}, so associations may "
        "differ in size or direction across the outcome’s cut points, and the predicted "
        "probabilities may be inaccurate."
    )


def _direction(check: Check, model: Summary, style: Style) -> str:
    if check.passed:
        return "No significant coefficient had the opposite sign in a linear model of the ratings."
    terms = series(map(label_of, check.details["terms"]))
    return f"A linear model of the ratings gave the opposite sign for {terms}."


def _rate(check: Check, model: Summary, style: Style) -> str:
    verdict = "within" if check.passed else "outside"
    return (
        f"The outcome’s rate, {percent(check.value)}, was {verdict} the range of "
        f"{percent(0.2)} to {percent(0.8)} in which a linear probability model is dependable."
    )


def _in_range(check: Check, model: Summary, style: Style) -> str:
    if check.passed:
        return "All fitted probabilities lay between 0 and 1."
    rows = counted(int(check.value), "observation")
    return f"The fitted probability lay outside the range of 0 to 1 for {rows}."


def _odds(check: Check, model: Summary, style: Style) -> str:
    if check.passed:
        return (
            f"The outcome was rare ({percent(check.value)}), so an odds ratio is close to the "
            "ratio of probabilities wherever those are small."
        )
    return (
        f"The outcome was not rare ({percent(check.value)}), so the odds ratios should not be read "
        "as ratios of probabilities, which lie closer to 1."
    )


def _leverage(check: Check, model: Summary, style: Style) -> str:
    highest = style.number(check.value, numbers.decimals_for([check.value]), bounded=True)
    if check.passed:
        return f"No observation had high leverage (maximum = {highest})."
    return f"Some observations had high leverage (maximum = {highest}) and may distort the fit."


def _influence(check: Check, model: Summary, style: Style) -> str:
    if check.passed is None:
        return "There were too few rows to assess the influence of each."
    largest = number(check.value, numbers.decimals_for([check.value], most=4))
    if check.passed:
        return f"No single observation was influential (largest Cook’s distance = {largest})."
    count = len(check.details["rows"])
    size = style.named("Cook’s distance", largest)
    if count > 1:
        size = f"Cook’s distances above {check.details['limit']:g}, up to {largest}"
    return (
        f"The fit was strongly influenced by {counted(count, 'observation')} ({size}), so the "
        "estimates should be read with caution."
    )


def _variance(check: Check, model: Summary, style: Style) -> str:
    if check.passed:
        return "No random-effect variance was estimated at zero."
    if model.random and model.random.dimensions > 1:
        return singular(model.random)
    groups = units(model.random.levels[0]) if model.random else "groups"
    return (
        f"The fit was singular: The variance between {groups} was estimated at or near zero, so "
        "the estimates are essentially those of the simpler model without random effects."
    )


# Each check's heading and its sentence.
_WORDS: dict[str, tuple[str, Callable[[Check, Summary, Style], str]]] = {
    "overdispersion": ("overdispersion", _dispersion),
    "zeros": ("share of zeros", _zeros),
    "mean": ("mean prediction", _mean),
    "exposure": ("exposure", _exposure),
    "proportional odds": ("same slopes at each cut point", _proportional),
    "linear direction": ("agreement with a linear model", _direction),
    "outcome rate": ("outcome rate", _rate),
    "predictions in range": ("fitted probabilities", _in_range),
    "odds and probabilities": ("odds ratio as risk ratio", _odds),
    "leverage": ("leverage", _leverage),
    "influential rows": ("influential observations", _influence),
    "random effects": ("random effects", _variance),
}
# These bear on the choice of a model, or on a reading of it that the prose does not make.
_ADVISORY = {"odds and probabilities", "outcome rate", "leverage", "zeros", "linear direction"}
# A large sample detects departures that are too slight to matter.
_SLIGHT_SLOPE, _SLIGHT_SHARE = 0.1, 0.05


def heading(check: Check) -> str:
    return capitalized(_WORDS[check.name][0])


def is_material(check: Check) -> bool:
    """Whether it failed in a way that changes how the results are to be read."""
    if check.passed is None or check.passed:
        return False
    if check.details.get("allowed for"):  # by the intervals, which cannot mend a split into parts
        return bool(check.details.get("two parts"))
    if check.name == "exposure":
        return bool(abs(check.value - 1) >= _SLIGHT_SLOPE)
    if check.name == "predictions in range":
        return bool(check.details["share"] >= _SLIGHT_SHARE)
    return check.name not in _ADVISORY


def finding(check: Check, model: Summary, style: Style) -> str:
    return _WORDS[check.name][1](check, model, style)


def detailed(check: Check, model: Summary, style: Style) -> str:
    """The finding, with the rows or the worked example that the results prose has no room for."""
    if rows := check.details.get("rows"):
        shown = series([*(numbers.whole(row) for row in rows[:5]), *["others"] * (len(rows) > 5)])
        return f"{finding(check, model, style)} See row{'s' * (len(rows) > 1)} {shown} of the data."
    if "risk" not in (details := check.details):
        return finding(check, model, style)
    name = details["variable"]
    start, end = (model[name].quoted(value) for value in details["ends"])
    odds, risk = (number(details[k], numbers.decimals_for([details[k]])) for k in ("odds", "risk"))
    where = f" in the median {group_noun(model)}" if model.random else ""
    return sentences(
        finding(check, model, style),
        f"For {model.label(name)} at {end} versus {start}{where}, with any other predictors at "
        f"typical values, the odds ratio is {odds} and the risk ratio is {risk}.",
    )
