"""The checks that were made, and what they found that the results prose leaves out."""

from collections.abc import Iterator

from glmreport.narrative.method.citations import CITED_FOR, cite
from glmreport.narrative.method.sharing import Results, model_numbers, stated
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


def _listed(results: Results) -> dict[tuple[int, ...], str]:
    """The checks that each set of models had."""
    made = [
        {c.name for c in own.checks if c.passed is not None and not c.details.get("estimated")}
        for own in results
    ]
    groups: dict[tuple[int, ...], list[str]] = {}
    for name, words in _CHECKS.items():
        if which := tuple(number for number, own in enumerate(made, 1) if name in own):
            groups.setdefault(which, []).append(words + cite(CITED_FOR.get(name)))
    return {which: series(groups[which]) for which in sorted(groups, key=len, reverse=True)}


def _flagged(result: Procedure) -> list[Check]:
    return [c for c in result.checks if c.name in _CHECKS and c.passed is not None and not c.passed]


def _unreported(result: Procedure, style: Style) -> str:
    slight = (finding(c, result.model, style) for c in _flagged(result) if not is_material(c))
    is_sparse = any(c.name == "proportional odds" and c.passed is None for c in result.checks)
    sparse = f"The data were too sparse to test {_CHECKS['proportional odds']}."
    return sentences(*slight, sparse if is_sparse else "")


def checks_made(results: Results, style: Style) -> Iterator[str]:
    flagged = [check for own in results for check in _flagged(own)]
    listed = _listed(results)
    for which, checks in listed.items():
        where = "every model" if len(which) == len(results) else model_numbers(which)
        is_plain = len(listed) == 1 and len(which) == len(results)
        yield f"We checked {checks}." if is_plain else f"In {where}, we checked {checks}."
    if listed and any(own.model.sample.imputation for own in results):
        yield "For imputed data, we took each check’s median result over the data sets."
    yield "No problem was flagged." if listed and not flagged else ""
    yield from stated(results, lambda own: _unreported(own, style))
    if any(map(is_material, flagged)):
        yield "Problems that affect interpretation are reported in the Results."
