"""The library's errors and warnings for someone who writes no code.

A message that suggests a keyword, such as `header=2`, gets a button that makes that change.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from glmreport.app.edits import Edit

# What the screens call each keyword.
_CONTROLS = {
    "sheet": "the sheet",
    "header": "the row of names",
    "skip": "the rows to leave out",
    "decimal": "the decimal mark",
    "separator": "the separator",
    "encoding": "the encoding",
    "missing": "the variable’s missing codes",
    "family": "the kind of model",
    "exposure": "the exposure",
    "trials": "the number of tries",
    "event": "the event",
    "cluster": "clustered intervals",
    "covariates": "the other variables",
    "auxiliary": "the auxiliary variables",
    "at": "the values under Predictions",
}
_READING = ("header", "skip", "decimal", "separator", "encoding")
_QUOTED = r"""(?<!\w)(?:'[^']*'|"[^"]*")(?!\w)"""
# A quotation is matched first, so that the user's own text is passed over.
_KEYWORD = re.compile(
    rf"{_QUOTED}|\b(?P<key>{'|'.join(_CONTROLS)})="
    rf"(?P<value>{_QUOTED}|\[[^]]*]|{{[^}}]*}}|-?\d+)?(?: (?:in|to) read_data| in fit or wrap)?"
)
_SENTENCE = re.compile(rf"(?:{_QUOTED}|[^.]|\.(?! [A-Z]))+\.?\s*")
_CODE = re.compile(r"\w=|\bdata\[|\bdata\.\w|\bpd\.|\b[a-z_]{4,}\(|\b[CI]\(|\(1 \|")
_REWORDED = {
    r"To leave those rows out, give missing=.*": "Are they missing answers, or real values?",
    r"A query selects the rows to leave out": "An exclusion names the rows to leave out",
    r"use survey\(\)": "choose a survey’s design",
    r", so try \(1 .*": ", so try it without the varying slope.",
    r"Fit both to the same, as with .*": "",
    r"Correct those values, or make them missing with .*": "Treat those as missing, under Data.",
    r"Give the file's decimal mark: .*": "Which decimal mark does the file use?",
    r"(?<=cannot exist\. )Add at=.*": "Hold one of them at a value that can.",
    r" with skip=\[[\d, ]*]": "",
    r"by diagnostics and fit_plot": "under Checks",
    r"Name that instead": "Choose that under Predictions instead",
    r"To set them side by side, use coef_table.": "",
    r"A sample's exclusions, .* no freq_weights\..*": (
        "Frequency weights cannot be combined with exclusions or imputation. Remove those here, "
        "and select the cases in the program that holds the data."
    ),
    r"\(1[^|]*\| ([\w:]+)\)": r"the grouping by '\1'",
    r"and the formula takes each as one unit .*": (
        "and each is taken as one unit throughout. If they differ, tick the box that nests them."
    ),
    r"the same words in levels": "the same words",
    r"Choose one, as in sheet=.*": "Choose one below.",
    r"Take them out of the formula": "Remove the groups",
    r", so leave out cluster, robust and .*": ". Remove the groups, and name them as the PSUs.",
}


@dataclass(frozen=True)
class Fix:
    words: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Problem:
    """`place` is as in `plan`; `variables` are the columns that the message names."""

    place: str | int
    text: str
    fixes: tuple[Fix, ...] = ()
    variables: tuple[str, ...] = ()
    stops: bool = True


def problem(
    place: str | int, message: str, names: Mapping[str, str], stops: bool = True
) -> Problem:
    """`names` gives the column for each name in the code."""
    fixes = [fix for found in _KEYWORD.finditer(message) for fix in _fixes(found, place, names)]
    if isinstance(place, int) and re.search("freq_weights|Frequency weights|The weights", message):
        place = "weights"
    for pattern, words in _REWORDED.items():
        message = re.sub(pattern, words, message)
    first, *advice = _SENTENCE.findall(_KEYWORD.sub(_as_control, message)) or [""]
    text = first + "".join(own for own in advice if not _CODE.search(re.sub(_QUOTED, "", own)))
    named = [names[own[1:-1]] for own in re.findall(_QUOTED, text) if own[1:-1] in names]
    text = re.sub(_QUOTED, lambda own: f"“{names.get(own[0][1:-1], own[0][1:-1])}”", text)
    return Problem(place, text.strip(), tuple(fixes), tuple(named), stops)


def _value(found: re.Match[str]) -> Any:
    with suppress(SyntaxError, ValueError):  # no value, or a placeholder for one
        return ast.literal_eval(found["value"] or "")


def _as_control(found: re.Match[str]) -> str:
    if not (key := found["key"]):
        return found[0]
    value = _value(found)
    if value is None or isinstance(value, dict):
        return _CONTROLS[key]
    shown = ", ".join(map(repr, value if isinstance(value, list) else [value]))
    return f"the {shown} model" if key == "family" else f"{shown} as {_CONTROLS[key]}"


def _fixes(found: re.Match[str], place: str | int, names: Mapping[str, str]) -> Iterator[Fix]:
    key, value = found["key"], _value(found)
    if key in _READING and place == "reading" and value is not None:
        path, words = ("choices", "reading", key), _as_control(found).replace("'", '"')
        if key == "skip":
            rows = f"row{'s' * (len(value) > 1)} {', '.join(map(str, value))}"
            yield Fix(f"Leave out {rows}", tuple(Edit("add", path, row) for row in value))
        else:
            marks = {".": "a decimal point", ",": "a decimal comma"} if key == "decimal" else {}
            words = f"row {value} for the names" if key == "header" else marks.get(value, words)
            yield Fix(f"Use {words}", (Edit("set", path, value),))
    elif key == "covariates" and isinstance(place, int) and value == "typical":
        edit = Edit("set", ("choices", "models", place, key), value)
        yield Fix("Hold the others at typical values", (edit,))
    elif key == "at" and isinstance(place, int) and isinstance(value, dict):
        for name in (own for own in value if own in names and not isinstance(value[own], list)):
            edit = Edit("set", ("choices", "models", place, "held", names[name]), value[name])
            yield Fix(f"Hold “{names[name]}” at {value[name]}", (edit,))
    elif key == "missing" and isinstance(value, dict) and value.keys() <= names.keys():
        paths = {name: ("choices", "variables", names[name]) for name in value}
        codes = [Edit("add", (*paths[n], key), code) for n, own in value.items() for code in own]
        real = [Edit("set", (*path, "all_real"), True) for path in paths.values()]
        about = ", ".join(f"“{names[name]}”" for name in value)
        yield (
            Fix("Treat them as missing", (*codes,))
            if codes
            else Fix(f"Keep all of {about}", (*real,))
        )
