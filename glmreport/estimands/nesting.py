"""Whether one model is a special case of another, from their columns and not their formulas."""

import numpy as np
from scipy.linalg import null_space

from glmreport.design import Array
from glmreport.estimators.fit import Fit
from glmreport.families.multilevel import Multilevel

_TOLERANCE = 1e-5  # of a column's length, which allows for data stored in single precision
#: What each family is when its dispersion is 0.
_WITHOUT_DISPERSION = {
    "negative-binomial": "poisson",
    "zero-inflated-negative-binomial": "zero-inflated-poisson",
    "hurdle-negative-binomial": "hurdle-poisson",
    "beta-binomial": "logistic",
}


def spans(matrix: Array, others: Array) -> bool:
    """Whether every one of the other columns is a combination of the matrix's."""
    outer, inner = np.linalg.qr(matrix)[0], np.linalg.qr(others)[0]
    return bool(np.linalg.norm(inner - outer @ (outer.T @ inner)) < _TOLERANCE)


def family_within(small: Fit, large: Fit) -> bool:
    """Apart from random effects, whether the first's family is the second's or a case of it."""
    one, other = small.family.in_one_group, large.family.in_one_group
    plain = other.overdispersed and _WITHOUT_DISPERSION.get(other.name) == one.name
    alike = (one.facts.links, one.facts.fixed) == (other.facts.links, other.facts.fixed)
    return alike and (plain or one.name == other.name)


def nested(small: Fit, large: Fit) -> bool:
    """For models of the same rows, the first of whose families is within the second's."""
    in_order = np.array_equal(small.likelihood.response.y, large.likelihood.response.y)
    if small.family.has_thresholds and not in_order:
        return False
    wider = _random_effects(large)
    for part, codes, columns in _random_effects(small):
        alike = (
            own for place, groups, own in wider if place == part and np.array_equal(groups, codes)
        )
        if not any(spans(own, columns) for own in alike):
            return False
    inner, outer, shift = _columns(small), _columns(large), offset_gap(small, large)
    if shift is not None and not spans(outer[0], shift[:, None]):
        return False
    return all(map(spans, outer, inner))


def _random_effects(fitted: Fit) -> list[tuple[int, Array, Array]]:
    """The part, the groups and the columns of each set of correlated effects."""
    if not isinstance(family := fitted.family, Multilevel) or fitted.grouping is None:
        return []
    sets = family.effect_columns(fitted.likelihood.rows)
    return [(family.terms[term].part, fitted.grouping.codes[term], own) for term, own in sets]


def bounded(fitted: Fit) -> int:
    """How many parameters cannot be below 0: variances, and a dispersion."""
    return sum(own.shape[1] for *_, own in _random_effects(fitted)) + fitted.family.overdispersed


def offset_gap(small: Fit, large: Fit) -> Array | None:
    """How their offsets differ, if they do."""
    offsets = (own.likelihood.rows.offset for own in (small, large))
    one, other = (np.zeros(small.likelihood.n) if own is None else own for own in offsets)
    return None if np.allclose(one, other) else one - other


def restriction(small: Fit, large: Fit) -> Array:
    """The hypothesis under which the larger model's coefficients give the smaller model."""
    inner, outer, found = _columns(small), _columns(large), []
    for block in large.family.blocks(large.likelihood.rows):
        basis, upper = np.linalg.qr(outer[block.part])
        added = null_space(np.linalg.qr(inner[block.part])[0].T @ basis).T @ upper
        picks = np.eye(len(large.params))[block.positions]
        found.append(added[:, int(large.family.has_thresholds) :] @ picks)
    return np.vstack(found)


def _columns(fitted: Fit) -> list[Array]:
    """Each part's matrix. Thresholds count as an intercept."""
    first, *rest = fitted.likelihood.rows.matrices[: fitted.family.parts]
    if fitted.family.has_thresholds:
        first = np.column_stack([np.ones(len(first)), first])
    return [first, *rest]
