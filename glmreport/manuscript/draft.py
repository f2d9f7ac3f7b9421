"""The starter manuscript, rewritten around a researcher's own data and model."""

import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

import glmreport
from glmreport.errors import GlmReportWarning, SpecificationError, listing, unknown
from glmreport.estimands.view import View
from glmreport.model import Model
from glmreport.spec import Spec
from glmreport.typeset.english import title_case
from glmreport.typeset.numbers import counted, percent
from glmreport.typeset.text import to_markdown


@dataclass(frozen=True)
class Analysis:
    """What to report. `options` are keywords of `fit`, and `reading` those of `read_data`.

    Among the options, `event` and the list `reference` are as typed, such as "1" and ["g=2"].
    """

    data: Path
    formula: str
    family: str
    focal: str | None = None
    by: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)
    #: The keywords of `survey`, the reasons for `exclude`, and any keywords of `impute`.
    design: dict[str, Any] = field(default_factory=dict)
    exclusions: dict[str, str] = field(default_factory=dict)
    imputing: dict[str, Any] | None = None


#: A function that takes a sample and gives one, with its other arguments and its keywords.
Step = tuple[str, list[Any], dict[str, Any]]

_SHARED_WITH_FIT = ("link", "exposure", "offset", "trials", "event", "cluster", "missing", "seed")
_FLOW = """gr.describe_method(model)
```

@fig-flow shows how the sample was selected.

```{python}
#| label: fig-flow
#| output: asis
gr.flow_diagram(data, model)"""


def draft(starter: str, analysis: Analysis) -> str:
    """The manuscript's text. The model is fitted first, so a draft that is written will render."""
    data = glmreport.read_data(analysis.data, **analysis.reading)
    analysis = replace(analysis, options=_with_values(analysis, data))
    for name, arguments, keywords in _steps(analysis):
        data = getattr(glmreport, name)(data, *arguments, **keywords)
    model = glmreport.fit(analysis.formula, data, analysis.family, **analysis.options)
    offer = _offer(analysis, model)
    focal = _focal(analysis, model)
    held = {"covariates": _covariates(model, Spec(focal, analysis.by))}
    analysis = replace(analysis, options=analysis.options | held)
    labels = {name: model.label(name) for name in (model.outcome, *model.predictors)}
    binary = len(model.response.categories) == 2  # whose label the prose can quote as it is
    labels |= {
        name: _in_a_sentence(label)
        for name, label in labels.items()
        if name in model.names.labels and not (binary and name == model.outcome and " " in label)
    }
    if questions := [name for name, label in labels.items() if "?" in label]:
        warnings.warn(
            f"The text would call {listing(questions)} by survey questions. Under labels in the "
            "manuscript, put a noun phrase in place of each, such as 'age in years'.",
            GlmReportWarning,
            stacklevel=2,
        )
    levels = {name: words for name in labels if (words := _level_words(model, name))}

    title = title_case(f"{labels[focal]} and {labels[model.outcome]}")
    head = textwrap.shorten(title, 50, placeholder="")
    parts = {
        r"^title: .*\n": _field("title", title),
        r"^running-head: .*?(?=  #)": _field("running-head", head).rstrip("\n"),
        r"^from statsmodels(?s:.*?)^\)$": _model_code(analysis, labels, levels, offer),
        r"^gr\.results_section\(.*$": _results_code(focal, analysis.by),
    }
    if analysis.exclusions:
        parts[r"^gr\.describe_method\(model\)$"] = _FLOW
    # One pass, so that the user's text is never searched for the parts still to be replaced.
    pattern = re.compile("|".join(f"({part})" for part in parts), re.MULTILINE)
    replacements = list(parts.values())
    return pattern.sub(lambda found: replacements[(found.lastindex or 0) - 1], starter)


def _steps(analysis: Analysis) -> Iterator[Step]:
    if analysis.design:
        yield "survey", [], analysis.design
    if analysis.exclusions:
        yield "exclude", [analysis.exclusions], {}
    if analysis.imputing is not None:
        shared = {k: v for k, v in analysis.options.items() if k in _SHARED_WITH_FIT}
        yield "impute", [analysis.formula, analysis.family], analysis.imputing | shared


def _offer(analysis: Analysis, model: Model) -> list[str]:
    """The lines of code that would keep the rows that the model loses, if any could."""
    if not model.excluded or analysis.imputing is not None or "freq_weights" in analysis.options:
        return []
    lost, share = counted(model.excluded, "row"), model.excluded / (model.excluded + model.n)
    warnings.warn(
        f"The model leaves out {lost} ({percent(share)}) with missing values, which can bias it. "
        "To impute them, add --impute, or use the line that the manuscript offers.",
        GlmReportWarning,
        stacklevel=3,
    )
    *_, step = _steps(replace(analysis, imputing={}))
    return [
        "# To keep the rows with missing values, take the # from the next line.",
        f"# {_step_code(step)}",
    ]


def _step_code(step: Step) -> str:
    name, arguments, keywords = step
    words = [*map(_literal, arguments), *(f"{k}={_literal(v)}" for k, v in keywords.items())]
    return f"data = gr.{name}(data, {', '.join(words)})"


def _with_values(analysis: Analysis, data: pd.DataFrame) -> dict[str, Any]:
    """The options, with a typed event or reference as the value that its column holds."""
    options = dict(analysis.options)
    outcome = analysis.formula.partition("~")[0].strip().strip("`")
    if "event" in options:
        options["event"] = _value(options["event"], data, outcome)
    if "reference" in options:
        bases = {}
        for typed in options["reference"]:
            # Names and values may both contain "=", and a bare value is the outcome's.
            name = max((n for n in data if typed.startswith(f"{n}=")), key=len, default=outcome)
            text = typed.removeprefix(f"{name}=")
            if text == typed and re.match(r"[\w .]+=", typed):
                raise unknown("column for reference= named", typed.partition("=")[0], data)
            bases[name] = _value(text, data, name)
        options["reference"] = bases
    return options


def _value(text: str, data: pd.DataFrame, name: str) -> Any:
    """The value that is written so or, failing that, labelled so. `fit` refuses any other."""
    values = data[name].dropna().unique().tolist() if name in data else [False, True, 0, 1]
    values = [int(it) if isinstance(it, float) and it.is_integer() else it for it in values]
    labels = data.attrs["levels"].get(name, {})
    named = [it for it in values if text in (str(it), f"{it}.0") and isinstance(it, int | float)]
    named += [it for it in values if it == text or (type(it) is bool and text.title() == str(it))]
    named = named or [it for it in values if labels.get(it) == text]
    return named[0] if len(set(named)) == 1 else text


def _level_words(model: Model, name: str) -> dict[Any, str]:
    """The file's words for the values in use, if they tell those values apart."""
    seen = set(model.design.frame[name].unique()) if name in model.design.frame else set()
    words = {v: text for v, text in model.names.levels.get(name, {}).items() if v in seen}
    return words if len(set(words.values())) == len(words) else {}


def _in_a_sentence(label: str) -> str:
    """A file's label without its opening capital, unless it is a question or may hold a name."""
    return label[0].lower() + label[1:] if re.fullmatch(r"[A-Z][a-z]{2}[^A-Z?]*", label) else label


def _focal(analysis: Analysis, model: Model) -> str:
    predictors, derived = model.predictors, {rule.name for rule in model.design.rules}
    for name in filter(None, (analysis.focal, *analysis.by)):
        if name in derived:
            model.design.variable(name)  # which says what it follows from
        if name not in predictors:
            raise unknown("predictor", name, predictors)
    others = [name for name in predictors if name not in analysis.by]
    if not others or analysis.focal in analysis.by:
        raise SpecificationError(
            "The results need a focal predictor that is not also in --by. "
            "Add one to the formula, or change --focal or --by."
        )
    first = model.design.factors[0].expression.variables
    if not analysis.focal and (passed := derived.intersection(first)):
        warnings.warn(
            f"The results are about {others[0]!r}, since {listing(passed)} follows from other "
            "predictors and moves with them. Use --focal to choose another.",
            GlmReportWarning,
            stacklevel=3,
        )
    return analysis.focal or others[0]


def _covariates(model: Model, spec: Spec) -> str:
    """Averages, unless they need rows that cannot exist, such as nonsmokers with cigarettes."""

    def tried(covariates: str) -> str:
        view = View.of(model, replace(spec, covariates=covariates))
        ends: Any = [] if view.variable.discrete else view.axis()[[0, -1]]
        view.scenario.point_estimates(view.frame_along([*view.points, *ends]))
        return covariates

    try:
        return tried("observed")
    except SpecificationError:
        return tried("typical")


def _field(key: str, text: str) -> str:
    """A line of YAML. Quarto reads its value as Markdown, so that is escaped too."""
    value = to_markdown(" ".join(text.split()))
    # Here Quarto finds a shortcode even behind backslashes, unless spans divide its ends.
    value = value.replace(r"\{\<", r"\{[\<]{}").replace(r"\>\}", r"[\>]{}\}")
    return yaml.safe_dump({key: value}, allow_unicode=True, width=float("inf"))


def _literal(value: Any) -> str:
    """Python on one line, with text in double quotes where that needs no more escapes."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    plain = isinstance(value, str) and not {'"', "'"} & set(value)
    return f'"{repr(value)[1:-1]}"' if plain else repr(value)


def _model_code(
    analysis: Analysis, labels: dict[str, str], levels: dict[str, dict], offer: list[str]
) -> str:
    keywords = {"family": analysis.family, **analysis.options}
    reading = "".join(f", {key}={_literal(value)}" for key, value in analysis.reading.items())
    lines = [
        "",
        f"data = gr.read_data({_literal(analysis.data.name)}{reading})",
        *map(_step_code, _steps(analysis)),
        *offer,
        "model = gr.fit(",
        f"    {_literal(analysis.formula)},",
        "    data,",
        *(f"    {key}={_literal(value)}," for key, value in keywords.items()),
        "    labels={  # what the text, tables and figures call each variable",
        *(f"        {_literal(name)}: {_literal(label)}," for name, label in labels.items()),
        "    },",
    ]
    if levels:
        lines.append('    levels={  # and their values; plural nouns, such as "women", read best')
        lines += [f"        {_literal(name)}: {words!r}," for name, words in levels.items()]
        lines.append("    },")
    return "\n".join([*lines, ")"])


def _results_code(focal: str, by: tuple[str, ...]) -> str:
    groups = ", ".join(map(_literal, by))
    keyword = "" if not by else f", by={groups}" if len(by) == 1 else f", by=[{groups}]"
    return f"gr.results_section(model, {_literal(focal)}{keyword})"
