"""Words for the values of variables, and for the groups that they define."""

import math
import re
from collections.abc import Mapping
from typing import Any

from glmreport.design.variables import Variable
from glmreport.model import Model
from glmreport.typeset.english import aside, series
from glmreport.typeset.numbers import decimals_for, number
from glmreport.typeset.text import italic

SD = italic("SD")
PLACES = {
    "-sd": f"−1 {SD}",
    "mean": italic("M"),
    "+sd": f"+1 {SD}",
    "p16": "16th percentile",
    "median": italic("Mdn"),
    "p84": "84th percentile",
    "min": "minimum",
    "max": "maximum",
}
_PEOPLE = re.compile(
    r"(.* )?((wo)?men|people|children|(fe)?males|boys|girls|adults|controls|cases|"
    r"[a-z-]{3,}(ers|ents|ants|ists|crats|cans|ians|ates|ees|ors))",
    re.IGNORECASE,
)
# Words that say nothing without their variable's name.
_RELATIVE = re.compile(
    r"[^a-z].*|.{1,2}|.*\b(yes|no|not|true|false|none|other|low|lower|medium|mid|middle|moderate|"
    r"high|higher|some|never|rarely|sometimes|often|always|poor|fair|good|excellent|agree|disagree|"
    r"present|absent|small|large|more|less|or)\b.*",
    re.IGNORECASE,
)


def amount(value: float, variable: Variable | None = None) -> str:
    """A value of a numeric variable, with the decimals that its spread needs."""
    value = float(value)
    places = decimals_for([value]) if variable is None else decimals_of(variable)
    text = number(value, 0 if value.is_integer() else places)
    year = variable is not None and 1_500 <= variable.span[0] <= variable.span[1] <= 2_200
    return text.replace(",", "") if year else text


def decimals_of(variable: Variable) -> int:
    """Two, or as many as show two digits of the variable's SD."""
    return min(max(2, 1 - math.floor(math.log10(variable.sd))), 12) if variable.sd > 0 else 2


def worded(model: Model, name: str, value: Any) -> str | None:
    """The user's words for a value, if there are any."""
    words = model.names.levels.get(name, {}).get(value)
    return words or (value if isinstance(value, str) else None)


def level(model: Model, name: str, value: Any) -> str:
    """A value as a heading or a legend shows it."""
    variable = model.design.variables.get(name)
    words = worded(model, name, value)
    if words is not None and (variable is None or variable.discrete):
        return words
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if variable is None or variable.is_factor:
        return f"{value:.10g}".replace("-", "−", value < 0)
    return amount(value, variable) + aside(words or "")


def placed(model: Model, name: str, value: Any, place: str) -> str:
    return level(model, name, value) + aside(PLACES.get(place, ""))


def quoted(model: Model, name: str, value: Any) -> str:
    """A value in running text, in quotation marks if it is words."""
    variable, text = model.design.variables.get(name), level(model, name, value)
    return (
        f"“{text}”"
        if worded(model, name, value) and (variable is None or variable.discrete)
        else text
    )


def condition(model: Model, setting: Mapping[str, Any]) -> str:
    return series(f"{model.label(n)} = {quoted(model, n, value)}" for n, value in setting.items())


def who(model: Model, setting: Mapping[str, Any]) -> str:
    """The rows that have some values: "men", "the placebo group" or "those with dose = 2"."""
    (name, value), *others = setting.items()
    variable, noun = model.design.variable(name), None
    words = (
        [worded(model, name, each) or "" for each in variable.levels] if variable.discrete else [""]
    )
    if all(words) and (own := worded(model, name, value)):
        if all(_PEOPLE.fullmatch(each) for each in words):
            noun = own
        elif not any(_RELATIVE.fullmatch(each) for each in words):
            noun = f"the {own}" if own.casefold().endswith("group") else f"the {own} group"
    if noun is None:
        return f"those with {condition(model, setting)}"
    return f"{noun} with {condition(model, dict(others))}" if others else noun


def among(rows: str) -> str:
    return f"{'in' if rows.startswith('the ') else 'among'} {rows}"


def group_noun(model: Model) -> str:
    """What one group of a multilevel model is: its label, unless an identifier or a plural."""
    label = model.label(model.fitted.grouping.name) if model.fitted.grouping else ""
    return "group" if len(label) < 3 or re.search(r"(\b|_)id\b|ID\b|[^su]s$", label) else label
