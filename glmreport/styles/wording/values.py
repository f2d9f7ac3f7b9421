"""Variables and their values as they stand in a sentence."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from glmreport.results.model import Summary
from glmreport.results.predictions import OnGrid
from glmreport.results.variables import Variable
from glmreport.typeset.english import aside, series
from glmreport.typeset.text import italic

SD = italic("SD")
PLACES = {
    "-sd": f"−1 {SD}",
    "mean": italic("M"),
    "+sd": f"+1 {SD}",
    "p5": "5th percentile",
    "p95": "95th percentile",
    "p10": "10th percentile",
    "p90": "90th percentile",
    "p16": "16th percentile",
    "median": italic("Mdn"),
    "p84": "84th percentile",
    "rest median": "median of the higher values",
    "rest p84": "84th percentile of the higher values",
    "shared min": "bottom of the shared range",
    "shared max": "top of the shared range",
    "min": "minimum",
    "max": "maximum",
}


def any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


ROLE = any_case(
    "((?!(any|no|not|has|had|is|was) )[a-z-]+ ){0,2}(smoker|drinker|veteran|student|member|voter|"
    "immigrant|homeowner|user|citizen|graduate|resident|owner)|(single )?parent"
)
STATE = any_case(
    "(un)?(married|employed|insured|treated|exposed|vaccinated)|divorced|widowed|retired|pregnant|"
    "single|separated|cohabiting|obese|overweight|hospitalized|(fe)?male|(sub)?urban|rural|foreign"
)
_STATUSES = {"married": "marital status", "employed": "employment", "male": "sex", "female": "sex"}
_STATUSES |= {
    "unemployed": "employment status",
    "smoker": "smoking status",
    "drinker": "drinking status",
}
_CLAUSE = any_case(r"(has|have|had|is|are|was|were|do|does|did|ever|how|what|which|whether) ")
# A file's labels open with a capital, which these words have for no other reason.
_COMMON = re.compile(
    r"(Age|Sex|Gender|Race|Income|Education|Number|Years|Total|Marital|Household|Family|Body|Weight|"
    r"Height|Level|Time|Treatment|Smoking|Employment|Respondent|Highest|Hours|Self)\b[^A-Z]*"
)
#: What needs "the" before it.
AMOUNT = re.compile(
    "(number|price|cost|length|size|share|amount|duration|type|level|proportion|percentage|age|"
    "cause|view|choice|rating|perception|year|date|time) of |[a-z]+ of (the|an?) "
)
OWNED = re.compile("(?!(the|an?|one) )([a-z]+ )?[a-z]+['’]s ")
#: A phrase whose first noun, before any preposition, is a plural.
_SEVERAL = any_case(
    r"((?!(of|in|at|on|to|per|for|with|by|from|since|and) )[\w'’-]+ ){0,2}"
    r"(children|(?!(diabetes|species|series|news|herpes|measles)\b)"
    r"([a-z]+-)?[a-z]{2,}(?<!ic)[^suia'’ ]s)"
    r"( (of|in|at|on|to|per|for|with|by|from|since|who|without|below|above|under|over|"
    r"[a-z]{3,}(ed|ible|able)|[a-z]+ing (in|with|at|a|an|the))\b.*| \(.*)?"
)
_ANSWERS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_ANSWERS |= {"present": True, "absent": False, "y": True, "n": False}


def placed(result: OnGrid, name: str, value: Any) -> str:
    """A grid's value, with its place in the distribution if it has one."""
    return result.model[name].level(value) + aside(PLACES.get(result.grid.values[name][value], ""))


def condition(model: Summary, setting: Mapping[str, Any]) -> str:
    return series(
        f"{titled(model, n)} = {value_of(model[n], value)}" for n, value in setting.items()
    )


def is_item(label: str) -> bool:
    """Whether a label is a survey's question or statement."""
    return "?" in label or label.startswith(("I ", "I'", "I’"))


def as_noun(label: str) -> str:
    """A survey's question can stand in a sentence only in quotation marks."""
    return f"“{label}”" if is_item(label) else label


def named(variable: Variable) -> str:
    """A label as a noun, which a question or a clause is only in quotation marks."""
    label = variable.label
    if is_item(label) or _CLAUSE.match(label):
        return f"“{label}”"
    return label[0].lower() + label[1:] if variable.labelled and _COMMON.fullmatch(label) else label


def term(model: Summary, name: str, unit: bool = True) -> str:
    """A variable as it stands in a sentence: "age", or "responses to “How often …?”".

    Its `unit` is left out where the values will have it.
    """
    own = model[name]
    words = named(own if unit or not own.measure else replace(own, label=own.measure.quantity))
    if is_item(words.strip("“")):
        return f"responses to {words}"
    levels = model[name].levels if name != model.outcome.name else ()
    if levels and is_yes(model[name], levels[0]) is not None:
        if re.match("an? (?!(\\w+ )?(history|memory|diagnosis|record) )", words):
            return f"the presence of {words}"
        if STATE.fullmatch(words) or ROLE.fullmatch(words):
            return _STATUSES.get(words.lower(), f"{words.lower()} status")
    is_owned = own.labelled and OWNED.match(words) and name != model.outcome.name
    return f"the {words}" if AMOUNT.match(words) or is_owned else words


def value_of(variable: Variable, value: Any, quoted: bool = True) -> str:
    """A value as it follows its variable's `term`: marital status is “married”, and not “yes”."""
    name = named(variable).lower()
    yes = is_yes(variable, value) if STATE.fullmatch(name) or ROLE.fullmatch(name) else None
    if yes is None:
        return variable.quoted(value) if quoted else variable.level(value)
    words = (
        name
        if yes
        else f"not {name}"
        if STATE.fullmatch(name)
        else f"non{'-' * (' ' in name)}{name}"
    )
    return f"“{words}”" if quoted else words


def term_was(model: Summary, name: str, unit: bool = True) -> str:
    """Such as "age was" or "years of schooling were"."""
    words = term(model, name, unit)
    return f"{words} {'were' if model[name].labelled and is_plural(words) else 'was'}"


def is_plural(words: str) -> bool:
    """Whether a phrase takes a plural verb.

    >>> [is_plural(own) for own in ("years of school", "the number of years", "mother's age")]
    [True, False, False]
    """
    return bool(_SEVERAL.fullmatch(words))


def titled(model: Summary, name: str) -> str:
    """A variable in a title or a note: by its label, where that can stand as a noun."""
    words, label = term(model, name), model.label(name)
    return label if words.casefold().removeprefix("the ").strip("“”") == label.casefold() else words


def is_yes(variable: Variable, value: Any) -> bool | None:
    """Whether a value says yes, if its variable only says yes or no."""
    answers = [_ANSWERS.get(variable.level(each).casefold()) for each in variable.levels]
    return _ANSWERS.get(variable.level(value).casefold()) if {*answers} == {True, False} else None
