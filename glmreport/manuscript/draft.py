"""The starter manuscript, rewritten around a researcher's own data and model."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

import glmreport
from glmreport.errors import GlmReportWarning, SpecificationError, listing, unknown
from glmreport.estimands.view import View
from glmreport.manuscript import outline
from glmreport.manuscript.script import Name, Step, gr
from glmreport.model import Model
from glmreport.spec import Spec

_MODEL = Name("model")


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


def draft(starter: str, analysis: Analysis) -> str:
    """The manuscript's text. The model is fitted first, so a draft that is written will render."""
    data = glmreport.read_data(analysis.data, **analysis.reading)
    analysis = replace(analysis, options=_with_values(analysis, data))
    variables = {"gr": glmreport, "data": data}
    for step in _steps(analysis):
        variables[step.target] = step.call.run(variables.get)
    model = glmreport.fit(analysis.formula, variables["data"], analysis.family, **analysis.options)
    offer = _offer(analysis, model)
    focal = _focal(analysis, model)
    held = _covariates(model, Spec(focal, analysis.by))
    labels = _labels(model)
    levels = {name: words for name in labels if (words := _level_words(model, name))}
    bare = {name: values for name, values in _bare(model).items() if name not in levels}
    keywords = analysis.options | {"covariates": held, "labels": labels}
    keywords |= {"levels": levels} if levels else {}
    fit = gr("fit", analysis.formula, outline.DATA, family=analysis.family, **keywords)
    steps = [
        Step("data", gr("read_data", analysis.data.name, **analysis.reading)),
        *_steps(analysis),
        *offer,
        outline.fit_step(_MODEL.name, fit, bare),
    ]
    return outline.Outline(
        outline.title_of(labels[focal], labels[model.outcome]),
        steps,
        outline.method_cells([_MODEL], bool(analysis.exclusions)),
        [outline.descriptives_cell(_MODEL), outline.results_cell(_MODEL, focal, analysis.by)],
    ).text(starter)


def _steps(analysis: Analysis) -> Iterator[Step]:
    if analysis.design:
        yield Step("data", gr("survey", outline.DATA, **analysis.design))
    if analysis.exclusions:
        yield Step("data", gr("exclude", outline.DATA, analysis.exclusions))
    if analysis.imputing is not None:
        model = analysis.formula, analysis.family, analysis.options
        yield Step("data", outline.impute_call(*model, **analysis.imputing))


def _offer(analysis: Analysis, model: Model) -> list[Step]:
    """The step that would keep the rows that the model loses, if any could."""
    if not model.excluded or analysis.imputing is not None or "freq_weights" in analysis.options:
        return []
    warnings.warn(
        f"{outline.lost_rows(model.excluded, model.n)} To impute them, add --impute, or use the "
        "line that the manuscript offers.",
        GlmReportWarning,
        stacklevel=3,
    )
    *_, step = _steps(replace(analysis, imputing={}))
    offer = "To keep the rows with missing values, take the # from the next line."
    return [replace(step, offer=offer)]


def _labels(model: Model) -> dict[str, str]:
    labels = {name: model.label(name) for name in (model.outcome, *model.predictors)}
    binary = len(model.response.categories) == 2
    labels |= {
        name: outline.in_a_sentence(label, binary and name == model.outcome)
        for name, label in labels.items()
        if name in model.names.labels
    }
    if questions := [name for name, label in labels.items() if "?" in label]:
        warnings.warn(
            f"The text would call {listing(questions)} by survey questions. Under labels in the "
            "manuscript, put a noun phrase in place of each, such as 'age in years'.",
            GlmReportWarning,
            stacklevel=3,
        )
    return labels


def _bare(model: Model) -> dict[str, tuple[Any, ...]]:
    """The values of each categorical predictor that has only codes for them."""
    bare = {}
    for name in model.predictors:
        if (variable := model.design.variable(name)).categorical:
            words = model.names.levels.get(name, {})
            if outline.are_bare(words.get(level, level) for level in variable.levels):
                bare[name] = variable.levels
    if bare:
        warnings.warn(
            f"The text would call the groups of {listing(bare)} by their codes. Under levels in "
            "the manuscript, give each a plural noun, such as 'smokers'.",
            GlmReportWarning,
            stacklevel=3,
        )
    return bare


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
