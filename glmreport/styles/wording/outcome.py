"""What a model is of, and what its predictions and coefficients are called."""

import re
from typing import Any

from glmreport.results.family import Equation
from glmreport.results.model import Summary
from glmreport.results.predictions import Quantity
from glmreport.styles.wording.clusters import group_noun
from glmreport.styles.wording.values import AMOUNT, OWNED, SD, as_noun, is_item, is_plural, term
from glmreport.typeset import numbers
from glmreport.typeset.english import capitalized, series
from glmreport.typeset.text import italic

B, SE = italic("b"), italic("SE")
_SINGLE = re.compile(
    r"(?!(the|an?) )([A-Za-z-]+ )?(vote|response|answer|outcome|choice|decision|verdict|result|"
    r"category|rating|grade|stage|level|type|mode|system|brand|position|diagnosis|event|method|cause|"
    r"destination|route|party|product|option|plan|program|site|reason|source|strategy|candidate|"
    r"class|group|subtype|species|score|policy|sector|topic|winner)"
)
_TIME = re.compile(r"(\S*(?:year|month|week|day|hour|minute))s?", re.IGNORECASE)


def phrase(model: Summary, template: str, *values: str, per_unit: bool = True) -> str:
    """One of a family's phrases, in the user's words."""
    joint, event = _event(model)
    if is_item(model.outcome.label):
        answer = f"a higher answer to “{model.outcome.label}”".replace("{", "{{").replace("}", "}}")
        template = template.replace("being in a higher category of {label}", answer)
    if re.search("^number of |(category|level|grade|stage|rating)$", model.outcome.label):
        template = template.replace("being in a higher category of", "a higher")
    if model.exposure and model.label(model.exposure).casefold().startswith("expected"):
        template = re.sub(
            "(expected )?number of {thing}{per}", "ratio of observed to expected {thing}", template
        )
    if model.outcome.labelled and not is_plural(_label(model)) and "“" not in _label(model):
        template = template.replace("mean of {label}", "mean {label}")
    if not _is_countable(model):
        kind = "value" if re.search("(?i)count|number", model.outcome.label) else "count"
        is_word = re.fullmatch("[A-Za-z][a-z]{2,}", model.outcome.label)  # and so reads as English
        name = "“{label}”" if is_word else "{label}"
        template = template.replace("number of {thing}", f"{kind} of {name}")
    return template.format(
        *values,
        label=_averaged(model) if "mean {label}" in template else _label(model),
        thing=_things(model),
        event=f"{joint} {event}",
        of_event=f"of {event if joint == 'of' else f'the event ({event})'}",
        per=f" per {_exposure_unit(model)}" if per_unit and model.exposure else "",
    )


def _label(model: Summary) -> str:
    return re.sub(f"^the (?={AMOUNT.pattern})", "", term(model, model.outcome.name))


def _subject(model: Summary) -> str:
    """The outcome before "was", with an article if it is sure to need one."""
    words = term(model, model.outcome.name)
    is_word = model.outcome.labelled or model.outcome.label.islower()
    needs = _SINGLE.fullmatch(words) or (model.outcome.labelled and OWNED.match(words))
    return f"the {words}" if is_word and needs else words


def _averaged(model: Summary) -> str:
    """The outcome as it follows "mean", where a plural would not agree with the verb."""
    label = _label(model).removeprefix("the ")
    if re.match("(years|months|weeks|days|hours|minutes) ", label):
        return f"number of {label}"
    if is_item(model.outcome.label):
        return label.replace("responses", "response", 1)
    if re.match("(mean|median|average) ", label) or (model.outcome.labelled and OWNED.match(label)):
        return f"of the {label}"
    if not model.outcome.labelled:
        return f"value of {label}" if re.fullmatch("[A-Za-z][a-z]{2,}[^suia]s", label) else label
    return f"level of {label}" if is_plural(label) else label


def varying(model: Summary) -> str:
    """What a joint test finds to vary, as a singular noun whatever the outcome's label is."""
    if model.family.counts:
        return modeled(model)
    if "{" not in model.family.mean or len(model.categories) > 2:
        return f"the distribution of {_subject(model)}"
    return f"the {phrase(model, model.family.mean)}"


def counted_thing(model: Summary) -> str:
    """The outcome's label without a leading "number of"."""
    return as_noun(re.sub(r"(?i)^(the )?(number|count|no\.) of ", "", model.outcome.label))


def _is_countable(model: Summary) -> bool:
    """Whether its name can follow "the number of", as a column's can only if it is a plural."""
    is_several = re.fullmatch(r"[A-Za-z ]{3,}s|[A-Za-z ]*children", counted_thing(model))
    return model.outcome.labelled or bool(is_several)


def _things(model: Summary) -> str:
    thing = counted_thing(model)
    if is_item(model.outcome.label):
        return f"events reported for {thing}"
    return thing if _is_countable(model) else f"events counted in {thing}"


def _event(model: Summary) -> tuple[str, str]:
    """What follows "the probability": "of" and a noun, or "that" and a clause."""
    outcome, values, label = model.outcome, model.categories, model.outcome.label
    if not values:
        return "of", counted_thing(model) if outcome.labelled else f"the event ({label})"
    if model.is_condition and not outcome.labelled:
        return "that", label
    words = outcome.worded(values[1])
    affirms = words.casefold() in ("yes", "true") if words else values in ((0, 1), (-1, 1))
    affirms |= [(outcome.worded(own) or "").casefold() for own in values] == ["n", "y"]
    if is_item(label) and (words or affirms):
        return "of", f"answering “{words or 'yes'}” to “{label}”"
    if affirms and outcome.labelled:
        # A file's label is often a clause, which only quotation marks make a noun.
        return "of", f"“{label}”" if words and label[0].isupper() and " " in label else _label(
            model
        )
    if affirms and (values[1] is True or (words and label.endswith("ed"))):
        return "of", f"“{label}”"
    if words:
        return "that", f"{_subject(model)} was {outcome.quoted(values[1])}"
    if outcome.labelled:
        return "that", f"“{label}” was coded {outcome.level(values[1])}"
    return "that", f"{as_noun(label)} = {outcome.level(values[1])}"


def _exposure_unit(model: Summary) -> str:
    label = model.label(str(model.exposure))
    if unit := _TIME.fullmatch(label):
        return unit[1]
    if label[0].isdigit():
        return label
    is_regular = re.fullmatch(r"([a-z-]+ )?[a-z-]+[^suiae]s|([a-z-]+ )?[a-z]+[^sxhi]es", label)
    return label[:-1] if is_regular and is_plural(label) else f"unit of {label}"


def modeled(model: Summary, in_sentence: bool = False) -> str:
    is_bare = in_sentence and model.family.modeled == "{label}"
    return _subject(model) if is_bare else phrase(model, model.family.modeled)


def model_of(model: Summary) -> str:
    """Such as "Poisson regression of the number of drinks"."""
    return f"{model.family.name} of {modeled(model)}"


def method_name(model: Summary) -> str:
    """The model's name as it follows "with" or "using"."""
    family = model.family
    return f"a {family.name}" if family.kind_of_model == "model" else family.name


def versus(model: Summary, equation: Equation) -> list[Any]:
    """The outcome's two values that an equation compares, if it compares any."""
    return [model.categories[place] for place in equation.versus or ()]


def measure(model: Summary, equation: Equation) -> str:
    """What an equation's coefficients raise or lower, without an article."""
    is_timed = model.exposure and _TIME.fullmatch(model.label(model.exposure))
    is_count = model.family.counts and not (equation.name or model.offset or is_timed)
    template = model.family.mean if is_count else equation.measure  # a rate is over time
    outcome = model.outcome
    ends = [
        outcome.quoted(own) if outcome.worded(own) else f"category {outcome.quoted(own)}"
        for own in versus(model, equation)
    ]
    return phrase(model, template, *ends)


def was(equation: Equation) -> str:
    """The verb that agrees with its `measure`."""
    return "were" if equation.ratio and equation.ratio.of == "odds" else "was"


def equation_heading(model: Summary, equation: Equation, in_full: bool = True) -> str:
    if equation.versus is None:
        return phrase(model, equation.heading)
    pair = " vs. ".join(map(model.outcome.level, versus(model, equation)))
    return f"{capitalized(model.outcome.label)}: {pair}" if in_full else pair


def conditional(model: Summary) -> str:
    """The reminder that a multilevel model's ratios are not averaged over its groups."""
    if model.random is None or not (ratios := model.family.ratios):
        return ""
    given = "" if model.random.several_factors else f" on the {group_noun(model)}"
    return (
        f"The {series(ratio.plural for ratio in ratios)} are conditional{given}, and so "
        "compare observations that have the same random effects."
    )


def category_name(model: Summary, quantity: Quantity, key: Any) -> str:
    """An outcome category, or the user's name for merged ones, as a heading shows it."""
    members = (quantity.categories or {})[key]
    if isinstance(key, str) and key not in members and " or " not in key:
        return key
    return series(map(model.outcome.level, members), "or")


def noun(model: Summary, quantity: Quantity) -> str:
    """The shortest true name of a prediction."""
    if quantity.is_probability:
        return "probability"
    return "rate" if quantity.per_unit and model.family.counts else model.family.noun


def short_name(model: Summary, quantity: Quantity) -> str:
    return _in_group(model, quantity, noun(model, quantity))


def full_name(model: Summary, quantity: Quantity, category: Any = None) -> str:
    return _in_group(model, quantity, bare_name(model, quantity, category))


def bare_name(model: Summary, quantity: Quantity, category: Any = None) -> str:
    """The whole name, apart from the group of a multilevel model."""
    if quantity.categories is not None:
        if category is None and len(quantity.categories) > 1:
            of = "" if model.outcome.label.endswith("category") else "category of "
            return f"probability of each {of}{_label(model)}"
        members = quantity.categories[quantity.keys[0] if category is None else category]
        values = series(map(model.outcome.quoted, members), "or")
        if is_item(model.outcome.label):
            return f"probability of answering {values} to “{model.outcome.label}”"
        verb = "was" if "“" in values else "equaled"
        return f"probability that {_subject(model)} {verb} {values}"
    if quantity.counts is not None:
        within = f" in one {_exposure_unit(model)}" if quantity.per_unit else ""
        return f"probability of {_counts(*quantity.counts)} {_things(model)}{within}"
    template = model.family.count_part if quantity.kind == "count part" else model.family.mean
    return phrase(model, template, per_unit=quantity.per_unit)


def _counts(low: int, high: int | None) -> str:
    if high is None:
        return "any" if low == 1 else f"{numbers.numeral(low)} or more"
    if high == 0:
        return "no"
    first, last = numbers.whole(low), numbers.whole(high)
    return f"exactly {first}" if low == high else f"{first} to {last}"


def _in_group(model: Summary, quantity: Quantity, name: str) -> str:
    group = quantity.group
    if group is None or (group == "population" and not model.family.scale):
        return name
    if isinstance(group, str):
        return f"population-averaged {name}"
    if group == 0:
        return f"{name} for the median {group_noun(model)}"
    size = numbers.number(abs(group), 0 if group.is_integer() else numbers.decimals_for([group]))
    side = "above" if group > 0 else "below"
    return f"{name} for the {group_noun(model)} {size} {SD} {side} the median"
