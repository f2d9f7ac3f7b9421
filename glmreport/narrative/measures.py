"""Sentences on scales, for a paper's Measures, and on correlations."""

import math
from collections.abc import Iterator

from glmreport.narrative.stating import Stating
from glmreport.results.measures import Correlation, Correlations, Reliabilities, Reliability
from glmreport.styles.printing import Printer
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import measures as words
from glmreport.styles.wording.methods import treatment
from glmreport.styles.wording.values import term
from glmreport.typeset.english import aside, capitalized, sentences, series
from glmreport.typeset.numbers import counted, equation, numeral
from glmreport.typeset.text import Text

_MOST_PAIRS = 6


def scales_text(result: Reliabilities, brief: bool, style: Style = APA) -> Text:
    printer, state = Printer(style, result.method, bounded=True), Stating()
    parts = []
    for scale in result.scales:
        named = [("α", scale.alpha), ("ω", scale.omega)]
        both = [
            state(symbol, printer, own, in_text=not brief)
            for symbol, own in named
            if not math.isnan(own.estimate)
        ]
        if brief:
            parts.append("; ".join(both))
        else:
            parts += _scoring(result, scale, style)
            verdict = ", and ".join(both)
            parts.append(f"Internal consistency was {verdict}.")
    if brief:
        return Text("; ".join(parts))
    return Text(sentences(*parts, *words.opposed(result), treatment(result.model)))


def _scoring(result: Reliabilities, scale: Reliability, style: Style) -> Iterator[str]:
    count, turned = len(scale.items), sum(item.reversed for item in scale.items)
    rated = (
        " rated from {:g} to {:g}".format(*scale.limits).replace("-", "−") if scale.limits else ""
    )
    reverse = aside(f"{numeral(turned)} reverse-scored" if turned else "")
    moments = "" if math.isnan(scale.moments[0]) else words.mean_and_sd(*scale.moments, style)
    yield (
        f"We scored {term(result.model, scale.variable.name)} as the "
        f"{'sum' if scale.total else 'mean'} of {counted(count, 'item')}{reverse}{rated}"
        f"{aside(moments)}."
    )
    lacking = result.model.sample.n - scale.scored
    if scale.incomplete or lacking:
        needed = "every answer"
        if scale.least < count:
            needed = f"at least {counted(scale.least, 'answer')}"
        prorated = (
            ", and was prorated for any others" if scale.total and scale.least < count else ""
        )
        left = f"; {counted(lacking, 'observation')} had too few" if lacking else ""
        yield f"A score required {needed}{prorated}{left}."


def correlations_text(result: Correlations, focal: str | None, style: Style = APA) -> Text:
    """Every pair with the focal variable, or every pair of a few; never just the largest."""
    model, names = result.model, [own.variable.name for own in result.measures]
    printer, state = Printer(style, result.method, bounded=True, null=0), Stating()
    judged = [
        (pair, p)
        for pair, p in zip(result.pairs, result.p_values, strict=True)
        if not math.isnan(p) and focal in (None, *(names[k] for k in pair.places))
    ]
    adjusted = f"after {words.adjustment(result.adjusted.name)}" if result.adjusted else ""
    if not judged:
        return Text("There were too few complete pairs of values for any correlation.")
    if focal is None and len(judged) > _MOST_PAIRS:
        sizes = sorted(pair.estimates.estimate for pair, _ in judged)
        count = sum(p < result.method.alpha for _, p in judged)
        how = adjusted or "without adjustment for multiple tests"
        spread = (
            f"The {numeral(len(sizes))} correlations ranged from {printer.number(sizes[0])} to "
            f"{printer.number(sizes[-1])}, and {numeral(count) if count else 'none'} of them "
            f"{'was' if count < 2 else 'were'} significant {how}."
        )
        return Text(sentences(spread, treatment(model)))

    def quoted(pair: Correlation, p: float, other: int) -> str:
        test = equation(style.p, printer.p(p))
        stated = state(words.symbol(result), printer, pair.estimates)
        return f"{_name(result, other)} ({style.statistics(stated, test)})"

    parts = []
    for place in [names.index(focal)] if focal else range(len(names)):
        own = [(pair, p) for pair, p in judged if focal or pair.places[0] == place]
        verdicts = [
            "not significantly"
            if p >= result.method.alpha
            else ("positively" if pair.estimates.estimate > 0 else "negatively")
            for pair, p in own
        ]
        found = {
            verdict: [
                quoted(pair, p, sum(pair.places) - place)
                for (pair, p), its in zip(own, verdicts, strict=True)
                if its == verdict
            ]
            for verdict in ("positively", "negatively", "not significantly")
        }
        none, subject = found.pop("not significantly"), capitalized(_name(result, place))
        if clauses := [f"{way} with {series(others)}" for way, others in found.items() if others]:
            parts.append(f"{subject} correlated {' and '.join(clauses)}.")
        if none:
            parts.append(f"{subject} did not correlate significantly with {series(none, 'or')}.")
    if adjusted:
        every = counted(len(result.pairs), "pair")
        parts.append(f"The {style.p} values are those {adjusted} for {every}.")
    return Text(sentences(*parts, treatment(model)))


def _name(result: Correlations, place: int) -> str:
    """A sign means nothing until the reader knows which of two categories is the higher."""
    own = result.measures[place]
    levels = [own.variable.worded(value) for value in own.codes]
    name = term(result.model, own.variable.name)
    coded = levels and all(levels) and str(levels[1]).casefold() not in ("yes", "true")
    return f"{name} ({levels[1]} vs. {levels[0]})" if coded else name
