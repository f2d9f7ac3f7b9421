"""The analysis paragraphs of a Method section: one account of all of a paper's models.

Each fact is worded for each model, and models that get the same words share one statement of them.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import TypeVar

from glmreport.results.coefficients import Predictor, Procedure
from glmreport.results.model import Summary
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import samples
from glmreport.styles.wording.groups import centring, structure
from glmreport.styles.wording.methods import how, sample_size, weighting
from glmreport.styles.wording.outcome import conditional, method_name, modeled, phrase, versus
from glmreport.styles.wording.values import term
from glmreport.typeset import numbers
from glmreport.typeset.english import aside, capitalized, sentences, series
from glmreport.typeset.text import Text, reference

Results = Sequence[Procedure]
Fact = TypeVar("Fact", bound=Hashable)

# The Quarto extension's bibliography has each of these.
_WORKS = {
    "barnard1999": "Barnard & Rubin, 1999",
    "bartlett2015": "Bartlett et al., 2015",
    "bell2002": "Bell & McCaffrey, 2002",
    "brant1990": "Brant, 1990",
    "efron1993": "Efron & Tibshirani, 1993",
    "halvorson2022": "Halvorson et al., 2022",
    "harris2020": "Harris et al., 2020",
    "king2000": "King et al., 2000",
    "li1991": "Li et al., 1991",
    "liang1986": "Liang & Zeger, 1986",
    "mackinnon1985": "MacKinnon & White, 1985",
    "pinheiro1995": "Pinheiro & Bates, 1995",
    "rubin1987": "Rubin, 1987",
    "seabold2010": "Seabold & Perktold, 2010",
    "virtanen2020": "Virtanen et al., 2020",
    "white2011": "White et al., 2011",
    "zou2004": "Zou, 2004",
}
_CITED_FOR = {
    "bootstrap": "efron1993",
    "simulation": "king2000",
    "jackknife": "mackinnon1985",
    "cluster jackknife": "bell2002",
    "proportional odds": "brant1990",
    "NumPy": "harris2020",
    "SciPy": "virtanen2020",
    "statsmodels": "seabold2010",
}
_CORRELATIONS = {
    "Independence": "an independence",
    "Exchangeable": "an exchangeable",
    "Autoregressive": "a first-order autoregressive",
    "Unstructured": "an unstructured",
    "Stationary": "a stationary",
    "Nested": "a nested",
    "GlobalOddsRatio": "a global odds ratio",
}
_REASONS = {
    "few rows": "the sample was small",
    "few clusters": "there were few clusters",
    "sparse": "some groups or outcomes had too few observations to resample",
    "failed": "too many resamples had no estimates",
    "many rows": "the sample was large enough for the two to agree",
    "many parameters": "the model had many parameters",
}
_COVARIATES = {
    "typical": "hold other continuous predictors at their means and categorical ones at their most "
    "frequent levels",
    "observed": "are averaged over the observed values of the other predictors",
    "mixed": "are made at the other predictors’ typical values or averaged over their observed "
    "values, as each note says",
}
_CHECKS = {
    "overdispersion": "overdispersion",
    "zeros": "the share of zeros",
    "exposure": "proportionality to the exposure",
    "proportional odds": "the equality of slopes across cut points",
    "outcome rate": "the rate of the outcome",
    "predictions in range": "the range of the fitted probabilities",
    "leverage": "leverage",
    "influential rows": "the influence of single observations",
    "random effects": "whether any variance was estimated at zero",
}


def _cite(key: str | None) -> str:
    """With the space before it; nothing for no key."""
    return " " + reference(f"[@{key}]", f"({_WORKS[key]})") if key else ""


def _sharing(facts: Iterable[Fact]) -> dict[Fact, list[int]]:
    """The numbers of the models that have each fact."""
    found: dict[Fact, list[int]] = {}
    for number, fact in enumerate(facts, 1):
        found.setdefault(fact, []).append(number)
    return found


def _models(which: Sequence[int]) -> str:
    if len(which) > 2 and which[-1] - which[0] == len(which) - 1:
        return f"Models {which[0]}–{which[-1]}"
    return f"Model{'s' * (len(which) > 1)} {series(map(str, which))}"


def _clauses(parts: Iterable[str]) -> str:
    """A list whose items may be lists."""
    *first, last = parts
    mark = ";" if first[1:] and any(", " in part for part in (*first, last)) else ","
    return f"{f'{mark} '.join(first)}{mark} and {last}" if first else last


def _stated(results: Results, *facts: Callable[[Procedure], str]) -> Iterator[str]:
    """Each sentence once: those true of all models, and then those of each smaller set of them."""
    groups: dict[tuple[int, ...], list[str]] = {}
    for fact in facts:
        for text, which in _sharing(map(fact, results)).items():
            if text:
                groups.setdefault(tuple(which), []).append(text)
    yield from groups.pop(tuple(range(1, len(results) + 1)), [])
    for some, (first, *rest) in sorted(groups.items()):
        yield sentences(f"In {_models(some)}, {first[0].lower()}{first[1:]}", *rest)


def method_text(results: Results, covariates: str, style: Style = APA) -> Text:
    models = sentences(*_predictors(results), *_stated(results, *_FACTS))
    sample = sentences(_samples(results), *_stated(results, lambda own: weighting(own.model)))
    selection, imputation = sentences(*_selection(results)), sentences(*_imputation(results, style))
    reported = sentences(*_reported(results, covariates))
    inference = sentences(*_intervals(results, style), *_tests(results, style), _checks(results))
    everything = selection + models + sample + imputation + reported + inference
    numbered = len(results) > 1 and "Model" in everything
    paragraphs = (
        selection,
        sentences(_outcomes(results, numbered), models, sample),
        imputation,
        reported,
        sentences(inference, _software(results)),
    )
    return Text("\n\n".join(filter(None, paragraphs)))


def _outcomes(results: Results, numbered: bool) -> str:
    methods: dict[str, list[str]] = {}
    pairs = _sharing((modeled(own.model), _using(own.model)) for own in results)
    for (outcome, using), which in pairs.items():
        tag = _models(which) if numbered and len(pairs) > 1 else ""
        methods.setdefault(using, []).append(outcome + aside(tag))
    listed = _clauses(f"{series(own)} using {using}" for using, own in methods.items())
    if len(pairs) == 1:
        return f"We modeled {listed}{aside(_models(*pairs.values()) if numbered else '')}."
    return f"We {'' if numbered else 'separately '}modeled {listed}."


def _using(model: Summary) -> str:
    named = model.family.title.endswith(("logistic", "probit", "log-log"))
    links = "" if named else model.family.links
    return f"{method_name(model)} {links}".strip() + _cite(model.family.citation)


def _terms(model: Summary, predictors: Sequence[Predictor]) -> tuple[str, ...]:
    words = {own.label: term(model, name) for name, own in model.variables.items()}

    def named(own: Predictor) -> str:
        labels = series(words.get(label, label) for label in own.labels)
        if len(own.labels) > 1:
            return f"the interaction of {labels}"
        return f"{labels} (as a {own.shape})" if own.shape else labels

    return tuple(map(named, predictors))


def _predictors(results: Results) -> Iterator[str]:
    """A model that has all of an earlier one's predictors is a step from it."""
    lists = [_terms(own.model, own.predictors[0]) for own in results]
    spelt = {frozenset(own): own for own in reversed(lists)}
    sets = _sharing(map(frozenset, lists))
    for place, (own, which) in enumerate(sets.items()):
        earlier, name = list(sets)[:place], _models(which)
        if base := max((e for e in reversed(earlier) if e < own), key=len, default=None):
            added = series(word for word in spelt[own] if word not in base)
            to = "" if base == earlier[-1] else f" to the predictors of {_models(sets[base][:1])}"
            yield f"{name} added {added}{to}."
        elif not own:
            whole = "Each model" if results[1:] else "The model"
            yield f"{name if len(sets) > 1 else whole} had only an intercept."
        else:
            where = f" in {name}" if len(sets) > 1 else " in each model" * (len(results) > 1)
            subject = f"predictors{where} were" if len(own) > 1 else f"only predictor{where} was"
            yield f"The {subject} {series(spelt[own])}."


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


def _offsets(result: Procedure) -> str:
    model = result.model
    offsets = [f"the log of {term(model, model.exposure)}"] if model.exposure else []
    offsets += [term(model, model.offset)] if model.offset else []
    return f"We entered {series(offsets)} as an offset." if offsets else ""


def _structure(result: Procedure) -> str:
    model, clusters = result.model, result.model.sample.clusters
    if random := model.random:
        return sentences(*structure(random))
    if clusters and clusters.correlation:
        return (
            f"We used generalized estimating equations{_cite('liang1986')} with "
            f"{_CORRELATIONS.get(clusters.correlation, 'a user-defined')} working correlation."
        )
    pair = versus(model, model.family.equations[0])
    return f"The outcome’s reference category was {model.outcome.quoted(pair[1])}." if pair else ""


def _estimator(result: Procedure) -> str:
    if (random := result.model.random) is None:
        return ""
    if random.points is None:
        return f"Estimation was by {random.estimator}."
    points = " × ".join([str(random.points)] * random.dimensions)
    rule = random.estimator + (f" with {points} points" if random.points > 1 else "")
    return f"Estimation was by maximum likelihood, using {rule}{_cite('pinheiro1995')}."


_FACTS: tuple[Callable[[Procedure], str], ...] = (
    lambda own: (
        "Each observation gave the number of events out of a number of trials."
        if own.model.sample.trials
        else ""
    ),
    lambda own: phrase(own.model, own.model.family.explanation),
    _second_part,
    _offsets,
    lambda own: centring(own.model),
    _structure,
    _estimator,
    lambda own: own.model.family.fixed,
)


def _selection(results: Results) -> Iterator[str]:
    each = [own.model.sample for own in results]
    totals = {s.n + (s.excluded or 0) + sum(own.count for own in s.exclusions) for s in each}
    steps = zip(*(sample.exclusions for sample in each), strict=False)
    shared = len(list(takewhile(lambda own: len(set(own)) == len(totals) == 1, steps)))
    yield from _stated(results, lambda own: samples.design(own.model.sample))
    yield samples.exclusions(each[0], shared, further=False)
    yield from _stated(results, lambda own: samples.exclusions(own.model.sample, shared, True))
    yield from _stated(results, lambda own: samples.domain(own.model.sample))


def _imputation(results: Results, style: Style) -> Iterator[str]:
    """Models of the same rows and imputations share one account of all their variables."""
    each = [own.model.sample for own in results]
    keys = [s.imputation and (s.n, replace(s.imputation, variables=(), incomplete=0)) for s in each]
    groups = [which for key, which in _sharing(keys).items() if key]
    accounts = [list(samples.imputation([each[k - 1] for k in which], _cite)) for which in groups]
    shared = (
        [text for text in accounts[0] if all(text in own for own in accounts)] if groups else []
    )
    for which, own in zip(groups, accounts, strict=True):
        if text := sentences(*(text for text in own if text not in shared)):
            yield f"In {_models(which)}, {text[0].lower()}{text[1:]}"
    yield from shared
    if shares := [r.method.missing_information or 0 for r in results if r.model.sample.imputation]:
        yield samples.pooling(max(shares), style, _cite)


def _samples(results: Results) -> str:
    def lost(model: Summary) -> str:
        count = model.sample.excluded or 0
        share = numbers.percent(count / (count + model.sample.n)) if count else ""
        return share and f"{numbers.counted(count, 'observation')} ({share})"

    models = [own.model for own in results]
    imputed = [k for k, model in enumerate(models, 1) if model.sample.imputation]
    why = " with a missing value that was not imputed" if imputed else ""
    counts = _sharing((sample_size(m), lost(m), m.sample.excluded is None) for m in models)
    sizes = _clauses(
        size
        + (f" in {_models(which)}" if len(counts) > 1 else "")
        + (out and f", after excluding {out}{why}")
        for (size, out, _), which in counts.items()
    )
    if imputed:
        where = f" in {_models(imputed)}" if len(imputed) < len(models) else ""
        return f"We retained incomplete observations by multiple imputation{where} ({sizes})."
    if all(model.sample.excluded == 0 for model in models):
        return f"No observation had a missing value on these variables ({sizes})."
    if len(counts) > 1:
        return f"Each model used the observations that were complete on its variables: {sizes}."
    size, out, _ = next(iter(counts))
    if not out:
        return f"We analyzed the observations that were complete on these variables ({size})."
    several = len({own.outcome.name for own in models}) > 1
    subject, whose = ("Each model", "its") if several else ("We", "these")
    lacking = f"{out} with a missing value on any of {whose} variables"
    return f"{subject} excluded {lacking}, leaving {size}."


def _reported(results: Results, covariates: str) -> Iterator[str]:
    families = [own.model.family for own in results]
    kinds = [ratio for family in families for ratio in family.ratios]
    # Cumulative odds ratios are among the odds ratios, whose symbol they share.
    names = {
        r.symbol: min((k.plural for k in kinds if k.symbol == r.symbol), key=len) for r in kinds
    }
    ratios = [f"{plural} ({symbol}s)" for symbol, plural in names.items()]
    measures = dict.fromkeys(filter(None, [*ratios, *(family.reported for family in families)]))
    first = f"{series(measures)}, along with " if measures else ""
    yield (
        f"We report {first}predictions on the scale of the outcome and differences between them"
        f"{_cite('halvorson2022')}; differences were computed before rounding."
    )
    yield from _stated(results, lambda own: conditional(own.model))
    if any(len(own.model.variables.keys() - {own.model.exposure}) > 1 for own in results):
        yield f"Predictions {_COVARIATES[covariates]}."
        if covariates != "typical" and any(own.model.family.log_base for own in results):
            yield "Each observation’s prediction was back-transformed before the averaging."
        if covariates != "typical" and any(own.model.sample.trials for own in results):
            yield "Each observation counts equally in an average, whatever its number of trials."
    if any(own.model.random for own in results):
        kind = "" if all(own.model.random for own in results) else "a multilevel model’s "
        yield f"Unless stated otherwise, {kind}predictions are averaged over the random effects."


def _how(result: Procedure) -> str:
    method = result.method
    work = _CITED_FOR.get(method.name) or _CITED_FOR.get(str(method.covariance))
    return how(result.model, method) + _cite(work)


def _design_df(result: Procedure) -> str:
    survey = result.model.sample.survey
    if not survey:
        return ""
    less = "" if result.method.adjusted else ", and tests one fewer for each slope"
    return f"The design had {numbers.counted(survey.df, 'degree')} of freedom{less}."


def _intervals(results: Results, style: Style) -> Iterator[str]:
    levels = series(dict.fromkeys(numbers.level(own.method.level) for own in results))
    ways = _sharing(map(_how, results))
    listed = _clauses(way + f" for {_models(own)}" * (len(ways) > 1) for way, own in ways.items())
    yield f"We obtained {levels} confidence intervals (CIs) and {style.p} values {listed}."
    yield from _stated(results, _design_df)
    if any(own.method.adjusted for own in results):
        yield (
            "Each test’s degrees of freedom were reduced by Satterthwaite’s approximation, to "
            "allow for influential observations."
        )
    corrected = "We recomputed this covariance, because that of statsmodels is not correct here."
    yield from _stated(results, lambda own: corrected * own.method.corrected)
    reasons = _sharing(own.method.reason for own in results)
    if why := [
        _REASONS[reason] + aside(_models(which) * (len(reasons) > 1))
        for reason, which in reasons.items()
        if reason
    ]:
        yield f"We did not bootstrap because {series(why)}."
    if any(own.method.reason and own.model.family.scale for own in results):
        yield (
            "The CI for a difference between predictions allows for the curvature of the link: Its "
            "limits are the smallest and largest differences over a joint confidence region for "
            "the two predictions."
        )
    if seeds := {str(own.method.seed): None for own in results if own.method.seed is not None}:
        yield f"The random {'seeds were' if len(seeds) > 1 else 'seed was'} {series(seeds)}."


def _tests(results: Results, style: Style) -> Iterator[str]:
    zero = "0" if style.leading_zero else ""
    alphas = dict.fromkeys(zero + f"{own.method.alpha:g}"[1:].ljust(3, "0") for own in results)
    yield f"Tests were two-sided, with α = {series(alphas)}."
    factors, curves = any(r.has_factor for r in results), any(r.has_curve for r in results)
    products = any(term.labels[1:] for own in results for part in own.predictors for term in part)
    kinds = {"interactions": products, "curves": curves, "multicategory predictors": factors}
    if present := [kind for kind, found in kinds.items() if found]:
        pooled = any(own.model.sample.imputation for own in results)
        adjusted = any(own.method.adjusted for own in results)
        ways = ["adjusted for the design’s degrees of freedom"] if adjusted else []
        ways += [f"pooled over the imputations{_cite('li1991')}"] if pooled else []
        done = f", {series(ways)}" if ways else ""
        yield f"{capitalized(series(present))} were assessed with joint Wald tests{done}."
    if products:
        yield (
            "Where an interaction was not significant, we tested the association pooled over the "
            "other variable (a Type II test)."
        )
    if any(own.model.family.equations[1:] for own in results):
        yield "A predictor with coefficients in several equations was first tested across them all."
    if (factors or curves) and any(own.method.draws for own in results):
        yield "Tests that involve several coefficients use the covariance matrix of the draws."
    if factors:
        yield (
            "Comparisons among three or more levels in the text follow a significant joint test "
            "and have Tukey’s adjustment; other tests are unadjusted unless stated."
        )
    if curves:
        yield (
            "A turn in a curve is reported only if the changes on both sides of it were "
            f"significant by Scheffé’s {reference('[-@scheffe1953]', '(1953)')} criterion."
        )


def _checks(results: Results) -> str:
    made = [
        {c.name for c in own.checks if c.passed is not None and not c.details.get("estimated")}
        for own in results
    ]
    groups: dict[tuple[int, ...], list[str]] = {}
    for name, words in _CHECKS.items():
        if which := tuple(number for number, own in enumerate(made, 1) if name in own):
            groups.setdefault(which, []).append(words + _cite(_CITED_FOR.get(name)))
    everywhere = " in every model" * (len(groups) > 1)
    listed = [
        series(groups[which]) + (f" in {_models(which)}" if len(which) < len(made) else everywhere)
        for which in sorted(groups, key=len, reverse=True)
    ]
    pooled = any(own.model.sample.imputation for own in results)
    median = " (taking the median result of the imputed data sets)" if pooled else ""
    return (
        f"We checked {_clauses(listed)}{median}, and report any problem that bears on the results."
        if listed
        else ""
    )


def _software(results: Results) -> str:
    software = {name: version for own in results for name, version in own.software.items()}
    language, *packages = (f"{n} {v}{_cite(_CITED_FOR.get(n))}" for n, v in software.items())
    return f"Analyses used {language} with {series(packages)}."
