"""A multilevel model's levels, and each group's own effects."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from glmreport.design import Array
from glmreport.design.formula import Part, RandomTerm
from glmreport.design.groups import nested_in
from glmreport.errors import GlmReportWarning, SpecificationError
from glmreport.estimands.cache import per_model
from glmreport.estimands.terms import term_of
from glmreport.estimators.fit import Grouping
from glmreport.families.multilevel import Multilevel
from glmreport.model import Model
from glmreport.results.groups import Level, RandomEffects, Varying
from glmreport.results.terms import label_of
from glmreport.typeset.english import series


def multilevel(model: Model) -> tuple[Multilevel, Grouping]:
    family, grouping = model.family, model.fitted.grouping
    if grouping is None or not isinstance(family, Multilevel):
        raise SpecificationError(
            f"The model {model.formula!r} has no random effects. They are written (1 | id)."
        )
    return family, grouping


@per_model
def random_effects_of(model: Model) -> RandomEffects:
    (family, grouping), terms = multilevel(model), []
    levels = _levels(
        model, dict(zip((t.factors for t in family.terms), grouping.codes, strict=True))
    )
    columns, factors = model.design.parts[family.parts :], family.factors(model.fitted.params)
    for term, own, factor, singular in zip(
        family.terms, columns, factors, grouping.at_boundary, strict=True
    ):
        effects = tuple(label_of(term_of(model, c)) if c.pieces else "" for c in own)
        varies = (np.array(term.transform) @ factor).any(axis=1)
        if (
            singular and not (term.correlated and effects[1:]) and varies.all()
        ):  # in most imputations
            varies[np.argmin(np.abs(np.diag(factor)))] = False
        vanished = tuple(effect for effect, kept in zip(effects, varies, strict=True) if not kept)
        part = family.facts.equations[term.part].name
        terms.append(
            Varying(levels[term.factors], effects, term.correlated, part, singular, vanished)
        )
    return RandomEffects(
        tuple(terms), grouping.rule, grouping.points, not family.conditional.quadratic
    )


def _levels(model: Model, codes: dict[tuple[str, ...], Array]) -> dict[tuple[str, ...], Level]:
    """Nesting is read from the data, so (1 | school) + (1 | class) is described as it is."""
    found: dict[tuple[str, ...], Level] = {}
    for factors in sorted(codes, key=lambda own: codes[own].max()):
        parents = [found[other] for other in found if nested_in(codes[factors], codes[other])]
        # A factor with effects of its own, random or fixed, has the same levels in every parent.
        is_shared = (factors[-1],) in codes or factors[-1] in model.predictors
        crossing = len(factors) > 1 and (is_shared or factors[:-1] not in codes)
        labels, count = tuple(map(model.label, factors)), int(codes[factors].max()) + 1
        parent, labelled = parents[-1] if parents else None, factors[-1] in model.names.labels
        found[factors] = Level(labels, count, parent, not crossing, labelled)
    return found


def groups_differ(model: Model) -> bool:
    """Whether a group 1 SD above the median has predictions of its own."""
    family = model.family
    return isinstance(family, Multilevel) and bool(family.split(model.fitted.etas)[1][0].any())


def warn_if_singular(model: Model, terms: Sequence[RandomTerm]) -> None:
    if not (model.fitted.grouping and model.fitted.grouping.singular):
        return
    advice = []
    for written, term in zip(terms, random_effects_of(model).terms, strict=True):
        if term.vanished == term.effects:
            advice.append(f"{written} has no variance, so try the model without it")
        elif term.vanished:
            lost = series(
                f"the slope of {own}" if own else "the intercept" for own in term.vanished
            )
            advice.append(f"in {written}, {lost} has no variance, so try the term without it")
        elif term.singular:
            simpler = [replace(written, correlated=False)]
            if written.effects.terms[1:]:
                simpler.append(replace(written, effects=Part(written.effects.terms[:-1])))
            choices = series(map(str, simpler), "or")
            advice.append(f"the effects in {written} are perfectly correlated, so try {choices}")
    warnings.warn(f"The fit is singular: {'; '.join(advice)}.", GlmReportWarning, stacklevel=4)
