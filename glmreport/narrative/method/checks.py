"""The checks that were made, and what they found that the results prose leaves out."""

from collections.abc import Iterator

from glmreport.narrative.method.citations import CITED_FOR, cite
from glmreport.narrative.method.sharing import Results, clauses, model_numbers, stated
from glmreport.results.coefficients import HIGH_INFLUENCE, Check, Procedure
from glmreport.styles.style import Style
from glmreport.styles.wording.checks import finding, is_material
from glmreport.typeset.english import sentences, series

_CHECKS = {
    "overdispersion": "overdispersion",
    "zeros": "the share of zeros",
    "exposure": "proportionality to the exposure",
    "proportional odds": "the equality of slopes across cut points",
    "outcome rate": "the rate of the outcome",
    "predictions in range": "the range of the fitted probabilities",
    "leverage": "leverage",
    "influential rows": f"whether any Cook’s distance exceeded {HIGH_INFLUENCE:g}",
    "random effects": "whether any variance was estimated at zero",
}


def _listed(results: Results) -> list[str]:
    made = [
        {c.name for c in own.checks if c.passed is not None and not c.details.get("estimated")}
        for own in results
    ]
    groups: dict[tuple[int, ...], list[str]] = {}
    for name, words in _CHECKS.items():
        if which := tuple(number for number, own in enumerate(made, 1) if name in own):
            groups.setdefault(which, []).append(words + cite(CITED_FOR.get(name)))
    everywhere = " in every model" * (len(groups) > 1)
    return [
        series(groups[which])
        + (f" in {model_numbers(which)}" if len(which) < len(made) else everywhere)
        for which in sorted(groups, key=len, reverse=True)
    ]


def _flagged(result: Procedure) -> list[Check]:
    return [c for c in result.checks if c.name in _CHECKS and c.passed is not None and not c.passed]


def _unreported(result: Procedure, style: Style) -> str:
    slight = (finding(c, result.model, style) for c in _flagged(result) if not is_material(c))
    is_sparse = any(c.name == "proportional odds" and c.passed is None for c in result.checks)
    sparse = f"The data were too sparse to test {_CHECKS['proportional odds']}."
    return sentences(*slight, sparse if is_sparse else "")


def checks_made(results: Results, style: Style) -> Iterator[str]:
    flagged = [check for own in results for check in _flagged(own)]
    if listed := _listed(results):
        pooled = any(own.model.sample.imputation for own in results)
        median = " (taking the median result of the imputed data sets)" if pooled else ""
        yield f"We checked {clauses(listed)}{median}."
        yield "" if flagged else "No problem was flagged."
    yield from stated(results, lambda own: _unreported(own, style))
    if any(map(is_material, flagged)):
        yield "Problems that affect interpretation are reported in the Results."
