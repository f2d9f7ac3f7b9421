"""Propose forms in which one predictor may have been computed from others.

Each screen looks at all the predictors at once, so that few proposals are left to be fitted.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.derived.excerpt import Excerpt, ranked, standardized
from glmreport.design.rules import Basis, Part, sources_of

_MOST_SOURCES_TRIED = 6
_MOST_LEVELS = 60
_MOST_MULTIPLIED = 15  # The products of three grow with the cube of this.


@dataclass(frozen=True)
class Proposal:
    """Bases for the variable `name`, from the simplest."""

    name: str
    bases: tuple[Basis, ...]


def proposals(excerpt: Excerpt) -> Iterator[Proposal]:
    yield from _of_one_variable(excerpt)
    yield from _products(excerpt)
    yield from _power_laws(excerpt)
    yield from _plain_products(excerpt)


def _of_one_variable(excerpt: Excerpt) -> Iterator[Proposal]:
    """In the order of its source, a function moves little from one row to the next."""
    names = excerpt.amounts
    if len(names) < 2:
        return
    ranks = ranked(excerpt.matrix(names)).astype(np.int16)
    spread = np.abs(ranks - ranks.mean(axis=0)).sum(axis=0)
    orders = ranks.T.argsort(axis=1, kind="stable")
    paths = np.array([np.abs(np.diff(ranks[order], axis=0)).sum(axis=0) for order in orders])
    roughness = paths / np.maximum(spread, 1) + np.diag(np.full(len(names), np.inf))
    for target, name in enumerate(names):
        own = roughness[:, target]
        order = own.argsort(kind="stable")
        # Among many close measures, a source stands out from the rest.
        rest = own[order[min(_MOST_SOURCES_TRIED, len(names) - 1)]]
        for source in order[:_MOST_SOURCES_TRIED]:
            if own[source] < min(0.12 + 16 / len(excerpt), max(0.75 * rest, 16 / len(excerpt))):
                yield Proposal(name, tuple(_curves(excerpt, name, names[source])))


def _curves(excerpt: Excerpt, name: str, source: str) -> Iterator[Basis]:
    x, z = excerpt.matrix([source, name]).T
    powers = [(Part(source, power=power, origin=x.mean()),) for power in (1, 2, 3, 4)]
    yield (), powers[0]
    yield ((Part(source, power=2),),)
    simple = [Part(source, power=power) for power in (2, 3, 0.5, -1)]
    simple += [Part(source, "log"), Part(source, "log", origin=-1), Part(source, "exp")]
    yield from (((), (part,)) for part in simple)
    for base in (np.e, 10) if np.abs(z).max() < 30 else ():  # a log after adding any constant
        yield (), (Part(source, "log", origin=_line(base**z, x)[0]),)
    yield from (((), *powers[:degree]) for degree in (2, 3, 4))
    if 1 < len(np.unique(x[z != 0])) < len(np.unique(x)) - 1:
        start, slope = _line(x[z != 0], z[z != 0])
        if slope:
            yield (), (Part(source, "hinge", origin=-start / slope),)


def _line(x: Array, y: Array) -> tuple[float, float]:
    """The intercept and the slope."""
    slope = np.cov(x, y, ddof=0)[0, 1] / x.var()
    return float(y.mean() - slope * x.mean()), float(slope)


def _products(excerpt: Excerpt) -> Iterator[Proposal]:
    """If a product is among the columns, however it was centred, they leave none of it over."""
    parts = [Part(name) for name in excerpt.numbers]
    for name in (n for n in excerpt.rows if n in excerpt.factors and n not in excerpt.numbers):
        levels = pd.unique(excerpt.rows[name]).tolist()
        parts += [Part(name, "level", level=v) for v in levels if 1 < len(levels) <= _MOST_LEVELS]
    if not excerpt.numbers or len(parts) < 2:
        return
    values = np.array([part(excerpt.rows) for part in parts]).T
    columns, count = standardized(values), len(excerpt.numbers)
    owners = pd.factorize(np.array([part.name for part in parts], dtype=object))[0]
    apart = owners[:, None] != owners

    copies = apart & (np.abs(columns.T @ columns) > 1 - 1e-12)
    for target, source in zip(*np.nonzero(copies[:count]), strict=True):
        if excerpt.distinct[parts[target].name] == 2:
            yield Proposal(parts[target].name, (((), (parts[source],)),))

    # The product of dummies that exclude or imply each other is no new column.
    marks = (values != values.min(axis=0)).astype(np.float32)
    both, two_valued = marks.T @ marks, ((values == values.max(axis=0)) | (marks == 0)).all(axis=0)
    implied = two_valued[:, None] & (both == np.diag(both))
    possible = np.triu(apart & (both > 0) & ~implied & ~implied.T)
    left = np.where(possible, _left_over(columns), np.inf)
    for pair in left.argsort(axis=None)[: min(int((left < 0.25).sum()), 2 * count + 50)]:
        first, second = divmod(int(pair), len(parts))
        terms = np.column_stack(
            [columns[:, [first, second]], columns[:, first] * columns[:, second]]
        )
        explained = ((np.linalg.qr(standardized(terms))[0].T @ columns[:, :count]) ** 2).sum(axis=0)
        for target in np.flatnonzero((explained > 0.98) & (apart[first] & apart[second])[:count]):
            yield from _product_forms(parts[target], parts[first], parts[second])


def _left_over(columns: Array) -> Array:
    """For each pair of columns, the share of their product that no sum of the columns matches."""
    basis, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    basis = basis[:, sizes > 1e-9]
    probes = np.random.default_rng(0).normal(size=(len(columns), 4))
    probes -= probes.mean(axis=0) + basis @ (basis.T @ probes)
    squares = np.mean([((columns.T * probe) @ columns) ** 2 for probe in probes.T], axis=0)
    return np.sqrt(squares / np.maximum((columns**2).T @ columns**2, 1e-300))


def _product_forms(whole: Part, first: Part, second: Part) -> Iterator[Proposal]:
    yield Proposal(whole.name, (((first, second),), ((), (first,), (second,), (first, second))))
    if first.form == second.form == "power":  # or else one of the two is a ratio
        for ratio, below in (first, second), (second, first):
            yield Proposal(ratio.name, (((whole, Part(below.name, power=-1)),),))


def _plain_products(excerpt: Excerpt) -> Iterator[Proposal]:
    """Products of three, of a dummy with a log, and of variables that were coarsely rounded."""
    names = excerpt.numbers[:_MOST_MULTIPLIED]
    amounts = [name for name in names if name in excerpt.amounts]
    if not amounts or len(names) < 2:
        return
    parts = [*map(Part, names), *(Part(n, "log") for n in amounts if excerpt.rows[n].min() > 0)]
    plain, rows = range(len(names)), slice(None, None, len(excerpt) // 50 + 1)
    dummies = [place for place in plain if names[place] not in amounts]
    pairs = [
        *combinations_with_replacement(plain, 2),
        *product(range(len(names), len(parts)), dummies),
    ]
    values = np.array([part(excerpt.rows)[rows] for part in parts])
    targets = excerpt.matrix(amounts)[rows]
    for terms in (np.array(own) for own in (pairs, list(combinations(plain, 3))) if own):
        made = values[terms].prod(axis=1).T
        close = standardized(made).T @ standardized(targets) > 0.9
        for term, target in zip(*np.nonzero(close), strict=True):
            own = tuple(
                replace(parts[k], power=count) for k, count in Counter(terms[term].tolist()).items()
            )
            # Close measures resemble each other's products, but not in size.
            ratio = np.abs(targets[:, target]).sum() / np.abs(made[:, term]).sum()
            if is_power_of_ten(ratio) and amounts[target] not in sources_of((own,)):
                yield Proposal(amounts[target], ((own,),))


def is_power_of_ten(value: float) -> bool:
    """To within what the rounding of a source can cause."""
    return value > 0 and abs(np.log10(value) - round(np.log10(value))) < 0.05


def _power_laws(excerpt: Excerpt) -> Iterator[Proposal]:
    """A ratio such as BMI is a sum in logs."""
    names = [name for name in excerpt.amounts if excerpt.rows[name].min() > 0]
    if not 1 < len(names) < len(excerpt) - 4:
        return
    logs = np.log(excerpt.matrix(names))
    columns = standardized(logs)
    gram = columns.T @ columns
    unexplained = 1 / np.diag(np.linalg.inv(gram + 1e-12 * np.eye(len(names))))
    for target in np.flatnonzero(unexplained < 0.01):
        chosen: list[int] = []
        rest = gram
        while len(chosen) < min(3, len(names) - 1) and rest[target, target] > 1e-10:
            gains = rest[target] ** 2 / np.maximum(np.diag(rest), 1e-12)
            gains[[target, *chosen]] = -1
            chosen.append(best := int(gains.argmax()))
            rest = rest - np.outer(rest[best], rest[best]) / max(rest[best, best], 1e-12)
            if rest[target, target] < 0.01:
                own = logs[:, chosen] - logs[:, chosen].mean(axis=0)
                powers = np.linalg.lstsq(own, logs[:, target] - logs[:, target].mean())[0]
                terms = (
                    tuple(Part(names[k], power=p) for k, p in zip(chosen, each, strict=True))
                    for each in ((2 * powers).round() / 2, powers)
                    if each.all()
                )
                yield Proposal(names[target], tuple((term,) for term in terms))
