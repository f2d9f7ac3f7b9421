"""Number the groups, and refuse those that cannot show the random effects' variances."""

import warnings
from collections.abc import Sequence
from itertools import permutations

import numpy as np
from scipy.special import fdtrc

from glmreport.design import Array
from glmreport.design.design import Design
from glmreport.design.groups import cells, codes_of
from glmreport.design.quoting import as_code
from glmreport.design.response import Response
from glmreport.errors import DataError, GlmReportWarning, SpecificationError, listing
from glmreport.estimators.likelihood import Likelihood
from glmreport.estimators.mixed.layout import Layout
from glmreport.estimators.mixed.structure import add_up
from glmreport.estimators.scaling import outlier_weights
from glmreport.families.multilevel import Multilevel


def checked_layout(likelihood: Likelihood, design: Design) -> Layout:
    family = likelihood.family
    assert isinstance(family, Multilevel)
    codes = [codes_of(design.frame, term.factors) for term in family.terms]
    _check_groups(family, design, likelihood.response, codes)
    layout = Layout(likelihood, codes)
    _check_identified(family, layout)
    _check_labels(family, likelihood.response, layout, design.frame.index.nunique())
    return layout


def _check_groups(
    family: Multilevel, design: Design, response: Response, codes: Sequence[Array]
) -> None:
    # A count, or several trials, can show a variance beyond its own in each row.
    plain = family.outcome.counts or (response.trials is not None and response.trials.max() > 1)
    for term, own in zip(family.terms, codes, strict=True):
        count, others = int(own.max()) + 1, [t for t in family.terms if t.name != term.name]
        if count < 3 or (count == len(own) and not (plain and not term.part)):
            advice = "Leave that term out." if count >= 3 else "Enter it as a predictor instead."
            if count < 3 and others:
                advice += f" {_if_nested(others[0].factors[-1], term.factors[-1])}"
            raise DataError(
                "Random effects need at least three groups, and groups with several rows, but "
                f"{term.name!r} has {count:,} groups in {len(own):,} rows. {advice}"
            )
        if len(term.factors) == 1 and term.name in design.variables:
            fixed = {name for column in design.parts[term.part] for name in column.variables}
            if term.name in fixed and design.variables[term.name].categorical:
                raise SpecificationError(
                    f"{term.name!r} is both a categorical predictor and a grouping factor, which "
                    "leaves its random effects nothing to explain. Keep it as one of the two."
                )


def _check_identified(family: Multilevel, layout: Layout) -> None:
    """The data see a factor's variances only through each group's ZΣZ′, plus σ²I if it is linear.

    So no change in them may leave all of those as they were. Its squared size is a quadratic form.
    """
    for factor, part in {(b.factor, family.terms[b.term].part) for b in layout.blocks}:
        blocks = [
            b for b in layout.blocks if b.factor == factor and family.terms[b.term].part == part
        ]
        effects = layout.effects(blocks)
        own = np.isin(layout.entries[0], effects)
        lower = tuple(np.searchsorted(effects, places[own]) for places in layout.entries)
        if len(effects) == 1:  # which several rows in a group are enough to show
            continue
        Z, codes = layout.Z[effects], layout.codes[factor]
        Z, sizes = Z * outlier_weights(Z.T), np.bincount(codes)
        grams = np.array([add_up(codes, z * Z, len(sizes)) for z in Z]) / sizes
        form = np.einsum("ikg,jlg->ijkl", grams, grams, optimize=True)
        form = (form + form.swapaxes(2, 3))[lower][:, *lower] / 2
        if family.conditional.quadratic:
            cross = (grams / sizes).sum(axis=-1)[lower]
            form = np.block([[form, cross[:, None]], [cross, np.sum(1 / sizes)]])
        if np.linalg.matrix_rank(form, rtol=1e-11) == len(form):
            continue
        names = list(dict.fromkeys(family.terms[b.term].name for b in blocks))
        if len(names) > 1:
            raise DataError(
                f"{listing(names)} divide the rows into the same groups, so their variances "
                "cannot be told apart. Keep one of them."
            )
        twice = len({b.term for b in blocks}) > 1
        raise DataError(
            f"The groups of {names[0]!r} cannot show all the random effects' variances: a variable "
            "with a random slope never changes within a group, or there are no more rows in a "
            "group than random effects. Remove a random slope."
            + (" A second term for the same groups needs 0 +, as in (0 + x | id)." if twice else "")
        )


def _check_labels(family: Multilevel, response: Response, layout: Layout, rows: int) -> None:
    """Ask about a crossed factor that may only number the units within another.

    The layout cannot tell class 1 of each school from item 1 for each person. But classes have
    several rows each, and those with one number are no more alike than any others.
    """
    named = {
        t.name: own
        for t, own in zip(family.terms, layout.term_codes, strict=True)
        if len(t.factors) == 1
    }
    by_size = sorted(named.items(), key=lambda pair: -pair[1].max())
    for (outer, higher), (inner, lower) in permutations(by_size, 2):
        units = cells(higher, lower)
        count, outers, inners = units.max() + 1, higher.max() + 1, lower.max() + 1
        modeled = any(np.array_equal(units, own) for own in layout.codes)
        if modeled or 2 * count > rows or 3 * count < outers * inners:
            continue
        first = np.unique(units, return_index=True)[1]
        higher, lower = higher[first], lower[first]
        means = np.bincount(units, response.y / response.size) / np.bincount(units)
        means -= (np.bincount(higher, means) / np.bincount(higher))[higher]
        explained = np.sum(np.bincount(lower, means) ** 2 / np.bincount(lower))
        df, left = max(count - outers - inners + 1, 1), means @ means - explained + 1e-300
        if fdtrc(inners - 1, df, explained / (inners - 1) / left * df) > 0.001:
            warnings.warn(
                f"The same values of {inner!r} occur in several groups of {outer!r}, and the "
                "formula takes each as one unit that is crossed with them. Is that what was "
                f"meant? {_if_nested(outer, inner)} If they are the same units, ignore this.",
                GlmReportWarning,
                stacklevel=6,
            )
            return


def _if_nested(outer: str, inner: str) -> str:
    return (
        f"If {inner!r} only numbers the units within each {outer!r}, they are nested: write "
        f"(1 | {as_code(outer)}/{as_code(inner)})."
    )
