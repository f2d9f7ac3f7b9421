"""Words for a variable's coefficient at values of its moderators."""

from glmreport.results.estimates import Method
from glmreport.results.probing import Band, Probe, Probed, Regions, Slopes
from glmreport.styles.wording.grid import holding
from glmreport.styles.wording.outcome import equation_heading, modeled
from glmreport.styles.wording.values import placed
from glmreport.typeset.english import capitalized, sentences, series
from glmreport.typeset.numbers import percent

_VERDICTS = {-1: "significantly negative", 0: "not significant", 1: "significantly positive"}


def noun(result: Probed) -> str:
    return "difference" if result.probes[0].pair else "slope"


def title(result: Probed) -> str:
    model, grid = result.model, result.grid
    kind, joint = "simple slopes of", "in predicting"
    if isinstance(result, Regions):
        kind, joint = "Johnson–Neyman regions for the association of", "with"
    elif result.probes[0].pair:
        kind, joint = "simple effects of", "on"
    moderators = f" by {series(map(model.label, grid.by))}" if grid.by else ""
    if isinstance(result, Slopes) and result.scores:
        return f"linear trend in {modeled(model)} across {model.label(grid.focal)}{moderators}"
    return f"{kind} {model.label(grid.focal)} {joint} {modeled(model)}{moderators}"


def heading(result: Probed, probe: Probe) -> str:
    """That of the probe's equation, if the model has several."""
    several = len(result.model.family.equations) > 1
    return equation_heading(result.model, probe.equation) if several else ""


def labels(result: Probed, probe: Probe) -> list[tuple[str, str]]:
    """The variables that tell a probe from others in its equation, each with its value."""
    model, focal = result.model, result.model[result.grid.focal]
    found = [(model.label(n), placed(result, n, v)) for n, v in reversed(probe.group.items())]
    if len({(own.pair, own.point) for own in result.probes}) > 1:
        values = reversed(probe.pair) if probe.pair else [probe.point]
        found.append((focal.label, " vs. ".join(map(focal.level, values))))
    return found


def definition(result: Probed) -> str:
    """Says what each coefficient compares, on which scale, and where other moderators stand."""
    model, family, first = result.model, result.model.family, result.probes[0]
    focal, one = model[result.grid.focal], len({(p.pair, p.point) for p in result.probes}) == 1
    if isinstance(result, Slopes) and result.scores:
        scores = series(f"{s:g} for {focal.quoted(k)}" for k, s in result.scores.items())
        text = f"The trend is per point of these scores of {focal.label}: {scores}"
    elif first.pair and one:
        start, end = map(focal.quoted, first.pair)
        text = f"Each estimate is for {focal.label} = {end} relative to {start}"
    elif first.pair:
        text = f"Each estimate is for the first-named value of {focal.label} against the second"
    else:
        text = f"Slopes of {focal.label} are per {focal.unit.words}"
        if first.point is not None:
            place = focal.amount(first.point) if one else "each value shown"
            text += f" and, because the association is curved, hold only at {place}"
    scale = f"Coefficients are on the {family.scale} scale"
    if family.equations[0].name:
        scale = "Coefficients are on the scale of each part’s link"
    scale += ", on which a higher value means a lower mean." if family.reversed else "."
    held, averaged = (
        holding(model, result.quantity.held, result.grid.fixed),
        map(model.label, result.averaged),
    )
    return sentences(
        f"{text}.",
        scale if family.scale or family.equations[0].name else "",
        held and f"Estimates hold {held}.",
        f"Estimates give equal weight to the levels of {series(averaged)}."
        if result.averaged
        else "",
    )


def implied(method: Method) -> str:
    """Why a p value does not follow exactly from its statistic."""
    if not method.draws:
        return ""
    draws = "resamples" if method.name == "bootstrap" else "draws"
    return f"Significance is judged from the {draws}, and not from the test statistic."


def findings(result: Regions) -> str:
    """Each band's range and regions."""
    label, found = result.model.label(result.axis.name), []
    for probe, band in zip(result.probes, result.bands, strict=True):
        names = [heading(result, probe), *(f"{n}: {v}" for n, v in labels(result, probe))]
        where = "; ".join(filter(None, names))
        text = _regions(result, band)
        if result.within:
            text = f"{label} ranged {_span(result, *band.span)}, and {text}"
        found.append(f"For “{capitalized(where)}”, {text}" if where else capitalized(text))
    if not result.within:
        found.insert(0, f"In the data, {label} ranged {_span(result, *result.bands[0].span)}.")
    return sentences(*found)


def _span(result: Regions, low: float, high: float) -> str:
    amount = result.model[result.axis.name].amount
    return f"from {amount(low)} to {amount(high)}"


def _regions(result: Regions, band: Band) -> str:
    variable, (low, high) = result.model[result.axis.name], band.span
    inside = [own for own in band.regions if own.high > low and own.low < high]
    clauses, of = [], " of the observations"
    for own in inside:
        if len(inside) == 1:
            where = "anywhere in that range" if own.sign == 0 else "throughout that range"
        elif own is inside[0] or own is inside[-1]:
            side, bound = ("below", own.high) if own is inside[0] else ("above", own.low)
            where = f"{side} {variable.amount(bound)} ({percent(own.share)}{of})"
        else:
            where = f"{_span(result, own.low, own.high)} ({percent(own.share)})"
        clauses.append(f"{_VERDICTS[own.sign]} {where}")
        of = ""
    text = f"the {noun(result)} was {series(clauses)}"
    if outside := [own.low for own in band.regions[1:] if not low < own.low < high]:
        bounds = "bounds at {} lie" if len(outside) > 1 else "a bound at {} lies"
        text += f"; {bounds.format(series(map(variable.amount, outside)))} outside the data"
    return f"{text}."
