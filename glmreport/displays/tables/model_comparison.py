"""The table that compares models, with a row for each."""

from collections.abc import Iterator, Sequence
from functools import partial

from glmreport.displays.notes import CRITERIA
from glmreport.displays.tables.building import styled_table
from glmreport.displays.tables.term_tests import basis, columns_for
from glmreport.results.model_comparison import Change, Compared, ModelComparison
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.groups import heading
from glmreport.styles.wording.methods import sample_note
from glmreport.styles.wording.outcome import model_of, modeled
from glmreport.typeset.english import capitalized, sentences, series
from glmreport.typeset.table import ApaTable, Column
from glmreport.typeset.text import italic

_R2, _K = f"{italic('R')}²", italic("k")
KINDS_OF_R2 = {
    "r2": (_R2, ""),
    "r2_adjusted": (f"Adjusted {_R2}", ""),
    "r2_nagelkerke": (f"Nagelkerke {_R2}", ""),
    "r2_mcfadden": (f"McFadden {_R2}", ""),
    "r2_tjur": (
        f"Tjur {_R2}",
        f"Tjur’s {_R2} is the difference in mean fitted probability between events and nonevents.",
    ),
    "r2_deviance": (f"Deviance {_R2}", f"Deviance {_R2} is the share of the deviance explained."),
    "r2_marginal": (
        f"Marginal {_R2}",
        f"Nakagawa’s marginal {_R2} is the share of variance due to the fixed effects, and the "
        f"conditional {_R2} that due to the fixed and random effects.",
    ),
    "r2_conditional": (f"Conditional {_R2}", ""),
}
_AGAINST_NULL = {"r2_nagelkerke": "Nagelkerke’s", "r2_mcfadden": "McFadden’s"}
_TESTS = {
    "likelihood ratio": "a likelihood ratio test",
    "boundary likelihood ratio": "a likelihood ratio test that allows for a variance at its bound "
    "of 0 (an equal mixture of two χ² distributions)",
    "F change": f"the {italic('F')} test of the change in fit",
    "Wald": "a Wald test in the larger of the two",
}
_UNTESTED = {
    "not nested": "the two are not nested",
    "different families": "the two differ in family or link",
    "equivalent": "the two are equivalent",
    "no valid test": "neither a likelihood ratio nor a Wald test is valid for them",
}
_LIKELIHOODS = {
    "": "",
    "restricted": "Likelihoods are restricted (REML).",
    "refitted": "For their likelihoods, multilevel models were refitted by maximum likelihood.",
}


def comparison_table(
    result: ModelComparison, names: Sequence[str] | None = None, style: Style = APA
) -> ApaTable:
    rows, share = result.rows, partial(style.number, decimals=3, bounded=True)
    shown = list(dict.fromkeys(name for row in rows for name in list(row.r2)[:2]))
    if len(set(map(_family, rows))) > 1:  # a worse family gains more over its own baseline
        shown = [name for name in shown if name not in (*_AGAINST_NULL, "r2_deviance")]
    columns = [Column("parameters", _K, [row.parameters for row in rows], format=str)]
    terms = [(_K, "number of parameters")]
    if any(row.criteria for row in rows):
        terms += CRITERIA.values()
        columns += [
            Column(
                name, name.upper(), [row.criteria.get(name) for row in rows], format=style.number
            )
            for name in ("aic", "bic")
        ]
    columns += [
        Column(name, KINDS_OF_R2[name][0], [row.r2.get(name) for row in rows], format=share)
        for name in shown
    ]
    if any(row.r2_change is not None for row in rows):
        columns.append(Column("r2_change", f"Δ{_R2}", [r.r2_change for r in rows], format=share))
    changes = [row.change or Change("equivalent") for row in rows]
    if any(own.test for own in changes):
        columns += columns_for([c.test for c in changes], [c.method for c in changes], style)
    pseudo = [words for name, words in _AGAINST_NULL.items() if name in shown]
    note = sentences(
        sample_note(max((row.model for row in rows), key=lambda own: bool(own.sample.imputation))),
        *_tests(rows),
        _LIKELIHOODS[result.likelihoods],
        f"For {series(pseudo)} pseudo-{_R2}, the baseline has no predictors." if pseudo else "",
        *(KINDS_OF_R2[name][1] for name in shown),
    )
    first, several = rows[0].model, len(rows) > 1
    title = (
        f"comparison of models of {modeled(first)}" if several else f"fit of the {model_of(first)}"
    )
    stubs = [f"{k}. {own}" if several else own for k, own in enumerate(names or _stubs(rows), 1)]
    return styled_table(style, "Model", stubs, columns, title=title, notes=[note], terms=terms)


def _family(row: Compared) -> str:
    return row.model.family.title.removeprefix("multilevel ")


def _stubs(rows: Sequence[Compared]) -> Iterator[str]:
    """Each model's terms, or what it adds to those of the one before."""
    families, kinds = [row.model.family for row in rows], list(map(_family, rows))
    if len(set(kinds)) == 1:
        links = len({own.link for own in families}) > 1
        kinds = [f"{own.link} link" if links else "" for own in families]
    before: dict[object, str] = {}
    for row, kind in zip(rows, kinds, strict=True):
        own = _contents(row)
        if before and before.keys() <= own.keys():
            added = ", ".join(words for key, words in own.items() if key not in before)
            text = f"+ {added}" if added else "same terms"
        else:
            text = ", ".join(own.values()) or "no predictors"
        yield capitalized(f"{kind}: {text}" if kind else text)
        before = own


def _contents(row: Compared) -> dict[object, str]:
    model, found = row.model, dict[object, str]()
    for term in row.terms:
        part = term.equation.name
        found[part, term.factors] = term.label + (f" ({part} part)" if part else "")
    for name in filter(None, [model.exposure, model.offset]):
        found[name] = f"offset for {model.label(name)}"
    for own in model.random.terms if model.random else ():
        for slope in own.effects:
            effect = f"slope of {slope}" if slope else "intercept"
            found[heading(own), slope] = f"random {effect} by {heading(own)}"
        if own.correlated and own.effects[1:]:
            found[heading(own), own.effects] = "correlations" if own.effects[2:] else "correlation"
    return found


def _tests(rows: Sequence[Compared]) -> Iterator[str]:
    numbers: dict[str, list[str]] = {}
    for number, row in enumerate(rows, 1):
        if row.change:
            numbers.setdefault(row.change.kind, []).append(str(number))
    for kind, own in numbers.items():
        who = (
            f"The model in row {own[0]} is"
            if len(own) == 1
            else f"The models in rows {series(own)} are each"
        )
        if kind in _TESTS:
            yield f"{who} compared with the one before by {_TESTS[kind]}."
        else:
            yield f"{who} not tested against the one before, because {_UNTESTED[kind]}."
    walds = ((r.model, r.change.method) for r in rows if r.change and r.change.kind == "Wald")
    yield from dict.fromkeys(basis(*pair) for pair in walds)
