"""From the choices to the calls of public functions: the one path to both preview and project."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from glmreport.app.choices import Choices, Exclusion, Model, Value
from glmreport.app.columns import Columns
from glmreport.app.study import Study
from glmreport.manuscript import outline
from glmreport.manuscript.outline import DATA, Cell, Outline
from glmreport.manuscript.script import Call, Name, Step, gr
from glmreport.typeset.text import one_line, to_markdown

_SHAPES = {
    "line": "{0}",
    "quadratic": "({0} + I({0}**2))",
    "spline": "cr({0}, df=4)",
    "log": "np.log({0})",
}
_SIGNS = {"is": "==", "is not": "!=", "below": "<", "at most": "<=", "above": ">", "at least": ">="}

#: Where on the screens a step's errors belong: a section's name, or a model's place.
Place = str | int


@dataclass(frozen=True)
class Plan:
    """`models` and `sections` are keyed by each model's place among the choices."""

    study: Study
    steps: list[tuple[Place, Step]]
    models: dict[int, Name]
    method: list[Cell]
    descriptives: Cell
    sections: dict[int, Cell]
    #: One for each outcome that several models have.
    comparisons: list[Cell]

    def outline(self, compared: Sequence[Cell]) -> Outline:
        """The draft, with those of its comparisons that could be made."""
        results = [self.descriptives, *self.sections.values()]
        for at, cell in enumerate(compared):
            heading = "" if at else "## Comparison of the Models\n\n"
            results.append(replace(cell, lead=heading + cell.lead))
        steps = [step for _, step in self.steps]
        return Outline(
            self.study.title, steps, self.method, results, self.study.choices.style, cites=False
        )


def reading(choices: Choices, columns: Columns) -> Step:
    """Missing codes apply only to the `columns` that the file has, as it is now read."""
    options = {key: own for key, own in choices.reading.model_dump(mode="json").items() if own}
    if codes := {name: list(own.codes) for name, own in columns.items() if own.codes}:
        options["missing"] = codes
    return Step("data", gr("read_data", choices.file, **options))


def plan(study: Study) -> Plan:
    """The plan of a study with at least one model that is ready."""
    ready, several = study.ready, len(study.ready) > 1
    models = {place: Name(f"model_{place + 1}" if several else "model") for place in ready}
    steps = [
        ("reading", reading(study.choices, study.columns)),
        *_preparation(study),
        *_sample(study),
    ]
    imputed: dict[tuple[Any, ...], Name] = {}
    for place, model in ready.items():
        if study.choices.sample.impute and _kind(model) not in imputed:
            name = imputed[_kind(model)] = Name(
                f"imputed_{len(imputed) + 1}" if imputed else "imputed"
            )
            steps.append(("imputation", Step(name.name, _imputation(study, model))))
        steps.append((place, _fit(study, model, models[place], imputed.get(_kind(model), DATA))))

    names, every = [study.heading(place) for place in ready], list(models.values())
    return Plan(
        study,
        steps,
        models,
        outline.method_cells(every, any(place == "exclusions" for place, _ in steps), names),
        outline.descriptives_cell(
            max(models.items(), key=lambda it: len(ready[it[0]].predictors))[1]
        ),
        {
            place: _section(study, ready[place], name, study.heading(place) if several else "")
            for place, name in models.items()
        },
        list(_comparisons(study, models)),
    )


def _comparisons(study: Study, models: dict[int, Name]) -> Iterator[Cell]:
    for number, places in enumerate(study.rivals, 1):
        names = [study.heading(place) for place in places]
        usual = names == [f"Model {at + 1}" for at in range(len(places))]
        call = gr("compare_table", *map(models.get, places), **({} if usual else {"names": names}))
        label = f"tbl-comparison-{number}"
        which = (
            ""
            if len(places) == len(models)
            else f" of {study.label(study.ready[places[0]].outcome or '')}"
        )
        yield Cell(call, label, f"@{label} {to_markdown(one_line(f'compares the models{which}'))}.")


def _variables(model: Model) -> list[str | None]:
    groups = (group.variable for group in model.groups)
    return [model.outcome, *model.predictors, model.exposure, model.trials, *groups]


def _exclusions(study: Study) -> list[Exclusion]:
    applied = map(study.exclusion, study.choices.sample.exclusions)
    return [
        it for it in applied if it.variable and (it.value is not None or it.comparison == "missing")
    ]


def _design(study: Study) -> dict[str, str]:
    """The keywords of `survey`, or the one of `fit`, that name the columns of weights."""
    sample = study.choices.sample
    given = {
        "none": {},
        "survey": {"weights": sample.weights, "strata": sample.strata, "psu": sample.psu},
        "frequency": {"freq_weights": sample.weights},
    }[sample.weighting]
    return {key: name for key, name in given.items() if name and name in study.columns}


def _auxiliary(study: Study) -> tuple[str, ...]:
    return study.known(study.choices.sample.auxiliary) if study.choices.sample.impute else ()


def _preparation(study: Study) -> Iterator[tuple[Place, Step]]:
    """Names that code can take, and the types that the user gave."""
    modelled = [name for model in study.ready.values() for name in _variables(model)]
    modelled += _auxiliary(study)
    used = study.known(
        [*modelled, *_design(study).values(), *(it.variable for it in _exclusions(study))]
    )
    names = study.identifiers
    if renamed := {name: names[name] for name in used if names[name] != name}:
        yield "reading", Step("data", Call("data", "rename", (), {"columns": renamed}))
    ranked = {model.outcome for model in study.ready.values() if model.family == "ordinal"}
    types: dict[str, Any] = {}
    for name in study.known(modelled):
        column, was = study.columns[name], study.as_read[name]
        rank = name in ranked and not was.ordered
        if column.kind == "number" != was.kind:
            types[names[name]] = "float"
        elif column.kind == "categories" and (
            rank or (column.kind, column.values) != (was.kind, was.values)
        ):
            order = {"ordered": True} if rank or was.ordered else {}
            types[names[name]] = Call("pd", "CategoricalDtype", (column.values,), order)
    if types:
        yield "reading", Step("data", Call("data", "astype", (types,)))


def _sample(study: Study) -> Iterator[tuple[Place, Step]]:
    """Excluded rows stay in a survey's design, but only those excluded first may lack one."""
    queries: dict[str, list[str]] = {}
    for own in _exclusions(study):
        query = _query(study.identifiers[own.variable or ""], own.comparison, own.value)
        queries.setdefault(own.reason, []).append(query)
    if queries:
        reasons = {reason: " or ".join(own) for reason, own in queries.items()}
        yield "exclusions", Step("data", gr("exclude", DATA, reasons))
    design = {key: study.identifiers[name] for key, name in _design(study).items()}
    if design and "freq_weights" not in design:
        yield "weights", Step("data", gr("survey", DATA, **design))


def _query(name: str, comparison: str, value: Value | None) -> str:
    if comparison == "missing":
        return f"{name}.isna()"
    query = f"{name} {_SIGNS[comparison]} {value!r}"
    if isinstance(value, str) and re.search(r'[`"\\@#]', repr(value)[1:-1]):
        # pandas rewrites a query before it reads it, so such characters are given by their codes.
        text = "".join(c if c.isalnum() or c == " " else f"\\U{ord(c):08x}" for c in value)
        query = f"{name} {'in' if comparison == 'is' else 'not in'} ['{text}']"
    # As with the other comparisons, a missing value stays.
    return f"({query} and {name}.notna())" if comparison == "is not" else query


def _formula(study: Study, models: Sequence[Model]) -> str:
    """The formula with every term of these models, which share their outcome and groups."""
    names, first = study.identifiers, models[0]
    terms: list[str] = []
    for model in models:
        shaped = {
            n: _SHAPES[model.shapes.get(n, "line")].format(names[n]) for n in model.predictors
        }
        products = [[name for name in own if name] for own in model.interactions]
        for name in model.predictors:  # in the user's order, which the tables keep
            own = [product for product in products if product[0] == name]
            terms += [" * ".join(shaped[n] for n in product) for product in own]
            if not any(name in product for product in products):
                terms.append(shaped[name][1:-1] if shaped[name][0] == "(" else shaped[name])
    within: list[str] = []
    for group in () if first.clustered else first.groups:
        within = [*(within if group.nested else ()), names[group.variable or ""]]
        slope = f" + {names[group.slope]}" if group.slope else ""
        terms.append(f"(1{slope} | {':'.join(within)})")
    return f"{names[first.outcome or '']} ~ {' + '.join(dict.fromkeys(terms))}"


def _kind(model: Model) -> tuple[Any, ...]:
    """Models of one kind share their imputations, and so can be compared."""
    own = ("outcome", "family", "event", "trials", "exposure", "groups", "clustered")
    return tuple(getattr(model, field) for field in own)


def _options(study: Study, model: Model, variables: Iterable[str | None]) -> dict[str, Any]:
    names = study.identifiers
    cluster = model.groups[0].variable if model.clustered else None
    columns = {"exposure": model.exposure, "trials": model.trials, "cluster": cluster}
    columns["freq_weights"] = _design(study).get("freq_weights")
    options: dict[str, Any] = {key: names[name] for key, name in columns.items() if name}
    options |= {} if model.event is None else {"event": model.event}
    real = [name for name in study.known(variables) if study.choices.variable(name).all_real]
    return options | ({"missing": {names[name]: [] for name in real}} if real else {})


def _imputation(study: Study, model: Model) -> Call:
    alike = [other for other in study.ready.values() if _kind(other) == _kind(model)]
    variables = [name for other in alike for name in _variables(other)]
    others = study.known(_auxiliary(study), *variables)
    auxiliary = {"auxiliary": [study.identifiers[name] for name in others]} if others else {}
    options = _options(study, model, [*variables, *others])
    return outline.impute_call(_formula(study, alike), model.family or "", options, **auxiliary)


def _fit(study: Study, model: Model, target: Name, data: Name) -> Step:
    names, used = study.identifiers, study.known(_variables(model))
    references, levels = {}, {}
    for name in used:
        column, chosen = study.columns[name], study.choices.variable(name)
        based = name in model.predictors or (
            name == model.outcome and model.family == "multinomial"
        )
        if based and column.kind == "categories" and chosen.reference in column.values:
            references[names[name]] = chosen.reference
        # The file's own words are left to `fit`, which checks them for codes such as "Refused".
        worded = (own for own in column.levels if chosen.words.get(str(own.value), "").strip())
        if words := {own.value: own.words for own in worded}:
            levels[names[name]] = words
    keywords = _options(study, model, used) | ({"reference": references} if references else {})
    keywords |= {"covariates": model.covariates, "labels": {names[n]: study.label(n) for n in used}}
    keywords |= {"levels": levels} if levels else {}
    call = gr("fit", _formula(study, [model]), data, family=model.family, **keywords)
    return outline.fit_step(target.name, call, {})


def _section(study: Study, model: Model, name: Name, heading: str) -> Cell:
    names, focal = study.identifiers, study.identifiers[model.focal or ""]
    at: dict[str, Any] = {focal: list(model.points)} if model.points else {}
    at |= {names[own]: value for own, value in model.held.items()}
    options = {"at": at} if at else {}
    by = [names[own] for own in model.by if own]
    label = name.name.replace("_", "-")
    return outline.results_cell(name, focal, by, heading, **options, label=label)
