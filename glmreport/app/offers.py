"""The families that suit an outcome, the likeliest first, each with its reason."""

from dataclasses import dataclass

from glmreport.app.columns import Column, Numbers

_MOST_RATINGS = 11
_SKEWED = 0.5


@dataclass(frozen=True)
class Offer:
    family: str
    title: str
    reason: str


def offers(outcome: Column, trials: bool = False) -> list[Offer]:
    if trials:
        return [
            Offer("logistic", "Logistic", "It counts successes out of a number of tries."),
            Offer("beta-binomial", "Beta-binomial", "If rows differ by more than chance allows."),
        ]
    if outcome.distinct < 2 or outcome.kind in ("text", "date"):
        return []
    if outcome.distinct == 2:
        return [
            Offer("logistic", "Logistic", "It has two values. Gives odds ratios."),
            Offer("modified-poisson", "Modified Poisson", "For risk ratios."),
            Offer("linear-probability", "Linear probability", "For risk differences."),
            Offer("probit", "Probit", "Like the logistic, with no ratio; usual in economics."),
        ]
    count = f"It has {outcome.distinct} values"
    ordinal = Offer("ordinal", "Ordinal", f"{count}. For steps from low to high, as in a rating.")
    linear = Offer("linear", "Linear", "It is a number. For differences in its mean.")
    if outcome.kind == "categories" or not (numbers := outcome.numbers):
        nominal = Offer("multinomial", "Multinomial", f"{count}. For categories with no order.")
        if not outcome.ordered:
            return [nominal, ordinal]
        return [ordinal, nominal, *([linear] if outcome.numbers else ())]

    skewed, found = numbers.skew > _SKEWED, [linear]
    if numbers.low > 0 and skewed:
        found.append(Offer("gamma", "Gamma", "It is above 0, with a long upper tail."))
    if numbers.whole and outcome.distinct <= _MOST_RATINGS:
        found.insert(0, ordinal)
    if not numbers.whole or numbers.low < 0:
        return found
    counts = _counts(numbers, outcome.present)
    counted = numbers.low == 0 and (skewed or numbers.mean < numbers.high / 3)
    return [*counts, *found] if counted else [*found, *counts[:2]]


def _counts(numbers: Numbers, rows: int) -> list[Offer]:
    spread = f"variance ({numbers.sd**2:,.1f}) is", f"its mean ({numbers.mean:,.1f})"
    poisson = Offer("poisson", "Poisson", "For a count of events whose variance is near its mean.")
    wider = Offer("negative-binomial", "Negative binomial", "For a count that varies more widely.")
    found = [poisson, wider]
    if numbers.sd**2 > 1.5 * numbers.mean:
        reason = f"For a count of events. Its {spread[0]} well above {spread[1]}."
        found = [Offer(wider.family, wider.title, reason), poisson]
    if (share := numbers.zeros / rows) < 0.15:
        return found
    zeros, base = f"{share:.0%} of its values are 0.", found[0]
    name = base.title if base is poisson else base.title.lower()
    return [
        *found,
        Offer(f"hurdle-{base.family}", f"Hurdle {name}", f"{zeros} Asks if any, then how many."),
        Offer(
            f"zero-inflated-{base.family}",
            f"Zero-inflated {name}",
            "If some of the zeros are cases that could never have an event.",
        ),
    ]


def takes_exposure(family: str | None) -> bool:
    counts = (family or "").endswith(("poisson", "negative-binomial"))
    return counts and family != "modified-poisson"
