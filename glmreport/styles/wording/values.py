"""Words for the values of variables, and for the groups that they define."""

import re
from collections.abc import Mapping
from typing import Any

from glmreport.results.model import Summary
from glmreport.results.predictions import OnGrid
from glmreport.typeset.english import aside, series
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


def placed(result: OnGrid, name: str, value: Any) -> str:
    """A grid's value, with its place in the distribution if it has one."""
    return result.model[name].level(value) + aside(PLACES.get(result.grid.values[name][value], ""))


def condition(model: Summary, setting: Mapping[str, Any]) -> str:
    return series(f"{model.label(n)} = {model[n].quoted(value)}" for n, value in setting.items())


def who(model: Summary, setting: Mapping[str, Any]) -> str:
    """The rows that have some values: "men", "the placebo group" or "those with dose = 2"."""
    (name, value), *others = setting.items()
    variable, noun = model[name], None
    words = [variable.worded(each) or "" for each in variable.levels] or [""]
    if all(words) and (own := variable.worded(value)):
        if all(_PEOPLE.fullmatch(each) for each in words):
            noun = own
        elif not any(_RELATIVE.fullmatch(each) for each in words):
            noun = f"the {own}" if own.casefold().endswith("group") else f"the {own} group"
    if noun is None:
        return f"those with {condition(model, setting)}"
    return f"{noun} with {condition(model, dict(others))}" if others else noun


def among(rows: str) -> str:
    return f"{'in' if rows.startswith('the ') else 'among'} {rows}"


def group_noun(model: Summary) -> str:
    """What one group of a multilevel model is: its label, unless an identifier or a plural."""
    label = model.sample.clusters.label if model.sample.clusters else ""
    return "group" if len(label) < 3 or re.search(r"(\b|_)id\b|ID\b|[^su]s$", label) else label
