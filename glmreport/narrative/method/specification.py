"""What was modeled, on which predictors, and by which estimator."""

import re
from collections.abc import Callable, Iterator, Sequence

from glmreport.narrative.method.citations import cite
from glmreport.narrative.method.sharing import Results, clauses, model_numbers, sharing
from glmreport.results.coefficients import Predictor, Procedure
from glmreport.results.model import Summary
from glmreport.styles.wording.groups import centring, structure
from glmreport.styles.wording.outcome import method_name, modeled, phrase, versus
from glmreport.styles.wording.values import term
from glmreport.typeset.english import aside, capitalized, sentences, series

_CORRELATIONS = {
    "Independence": "an independence",
    "Exchangeable": "an exchangeable",
    "Autoregressive": "a first-order autoregressive",
    "Unstructured": "an unstructured",
    "Stationary": "a stationary",
    "Nested": "a nested",
    "GlobalOddsRatio": "a global odds ratio",
}


def outcomes_modeled(results: Results, numbered: bool) -> str:
    methods: dict[str, list[str]] = {}
    pairs = sharing((modeled(own.model, in_sentence=True), _using(own.model)) for own in results)
    for (outcome, using), which in pairs.items():
        tag = model_numbers(which) if numbered and len(pairs) > 1 else ""
        methods.setdefault(using, []).append(outcome + aside(tag))
    listed = clauses(f"{series(own)} using {using}" for using, own in methods.items())
    if len(pairs) == 1:
        return f"We modeled {listed}{aside(model_numbers(*pairs.values()) if numbered else '')}."
    return f"We {'' if numbered else 'separately '}modeled {listed}."


def _using(model: Summary) -> str:
    named = model.family.title.endswith(("logistic", "probit", "log-log"))
    links = "" if named else model.family.links
    return f"{method_name(model)} {links}".strip() + cite(model.family.citation)


def _terms(model: Summary, predictors: Sequence[Predictor]) -> tuple[str, ...]:
    words = {own.label: term(model, name) for name, own in model.variables.items()}

    def named(own: Predictor) -> str:
        labels = series(words.get(label, label) for label in own.labels)
        if len(own.labels) > 1:
            return f"the interaction of {labels}"
        return labels

    return tuple(map(named, predictors))


def predictors_entered(results: Results) -> Iterator[str]:
    """A model that has all of an earlier one's predictors is a step from it."""
    lists = [_terms(own.model, own.predictors[0]) for own in results]
    spelt = {frozenset(own): own for own in reversed(lists)}
    sets = sharing(map(frozenset, lists))
    for place, (own, which) in enumerate(sets.items()):
        earlier, name = list(sets)[:place], model_numbers(which)
        if base := max((e for e in reversed(earlier) if e < own), key=len, default=None):
            added = series(word for word in spelt[own] if word not in base)
            to = (
                ""
                if base == earlier[-1]
                else f" to the predictors of {model_numbers(sets[base][:1])}"
            )
            yield f"{name} added {added}{to}."
        elif not own:
            whole = "Each model" if results[1:] else "The model"
            yield f"{name if len(sets) > 1 else whole} had only an intercept."
        else:
            where = f" in {name}" if len(sets) > 1 else " in each model" * (len(results) > 1)
            subject = f"predictors{where} were" if len(own) > 1 else f"only predictor{where} was"
            # In a pair, "the number of" would govern both.
            names = sorted(spelt[own], key=lambda words: len(own) == 2 and " of " in words)
            yield f"The {subject} {series(names)}."


def _second_part(result: Procedure) -> str:
    if len(result.predictors) == 1:
        return ""
    first, second = (_terms(result.model, own) for own in result.predictors)
    if {*first} == {*second}:
        return "Both parts had the same predictors."
    name = result.model.family.equations[1].name
    if not second:
        return f"The {name} part had only an intercept."
    subject = (
        f"predictors in the {name} part were" if second[1:] else f"{name} part’s predictor was"
    )
    return f"The {subject} {series(second)}."


def _shapes(result: Procedure) -> str:
    shaped = dict.fromkeys(own for part in result.predictors for own in part if own.shape)
    each = []
    for shape in dict.fromkeys(own.shape for own in shaped):
        names = _terms(result.model, [own for own in shaped if own.shape == shape])
        article = "an" if shape[0] in "aeiou" else "a"
        each.append(f"{series(names)}{' each' if names[1:] else ''} as {article} {shape}")
    return f"We entered {clauses(each)}." if each else ""


def has_product(result: Procedure) -> bool:
    return any(term.labels[1:] for part in result.predictors for term in part)


def is_transformed(result: Procedure) -> bool:
    labels = {own.label for own in result.model.variables.values()}
    return any(not {*own.labels} <= labels for part in result.predictors for own in part)


def _logarithms(result: Procedure) -> str:
    labels = (label for part in result.predictors for own in part for label in own.labels)
    is_logged = any(re.search(r"\(log(\)| after)", label) for label in labels)
    return "Logarithms of predictors are natural." if is_logged else ""


def _derived(result: Procedure) -> str:
    each = [
        f"{capitalized(series(own.derived))} {'were' if own.derived[1:] else 'was'} determined by "
        f"{term(result.model, own.name)}, so each prediction used the "
        f"{'values' if own.derived[1:] else 'value'} that this implied."
        for own in result.model.variables.values()
        if own.derived
    ]
    each += [
        f"Not all combinations of {series(labels)} occurred in the data. Where predictions compare "
        f"the values of one of them, we held the other{'s' * bool(labels[2:])} at values that give "
        "only combinations that did occur."
        for labels in result.tied
    ]
    return sentences(*each)


def _order(result: Procedure) -> str:
    model = result.model
    if len(model.categories) < 3 or model.family.equations[1:]:
        return ""
    low, *_, high = map(model.outcome.quoted, model.categories)
    outcome = term(model, model.outcome.name)
    return f"The categories of {outcome} ran from {low} (lowest) to {high} (highest)."


def _offsets(result: Procedure) -> str:
    model = result.model
    name = model.exposure and term(model, model.exposure)
    name = f"in units of {name}" if name and name[0].isdigit() else name
    offsets = [f"the log of the exposure ({name})"] if name else []
    offsets += [term(model, model.offset)] if model.offset else []
    return f"We entered {series(offsets)} as an offset." if offsets else ""


def _structure(result: Procedure) -> str:
    model, clusters = result.model, result.model.sample.clusters
    if random := model.random:
        return sentences(*structure(random))
    if clusters and clusters.correlation:
        return (
            f"We used generalized estimating equations{cite('liang1986')} with "
            f"{_CORRELATIONS.get(clusters.correlation, 'a user-defined')} working correlation."
        )
    pair = versus(model, model.family.equations[0])
    outcome = term(model, model.outcome.name)
    return (
        f"The reference category of {outcome} was {model.outcome.quoted(pair[1])}." if pair else ""
    )


def _estimator(result: Procedure) -> str:
    if (random := result.model.random) is None:
        return ""
    if random.points is None:
        return f"Estimation was by {random.estimator}."
    points = " × ".join([str(random.points)] * random.dimensions)
    rule = random.estimator + (f" with {points} points" if random.points > 1 else "")
    return f"Estimation was by maximum likelihood, using {rule}{cite('pinheiro1995')}."


FACTS: tuple[Callable[[Procedure], str], ...] = (
    lambda own: (
        "Each observation gave the number of events out of a number of trials."
        if own.model.sample.trials
        else ""
    ),
    lambda own: phrase(own.model, own.model.family.explanation),
    _order,
    _shapes,
    _logarithms,
    _derived,
    _second_part,
    _offsets,
    lambda own: centring(own.model),
    _structure,
    _estimator,
    lambda own: own.model.family.fixed,
)
