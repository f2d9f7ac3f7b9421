"""Fit a proposed form, and accept it only if rounding explains all that it leaves over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pandas as pd

from glmreport.design import Array
from glmreport.design.derived.candidates import is_power_of_ten, proposals
from glmreport.design.derived.excerpt import FEWEST_ROUNDED, Excerpt, Rounding, named_after, unit_of
from glmreport.design.rules import Basis, Curve, Values, evaluate, sources_of

_FEWEST_DIGITS = 12  # that a rounded column must reproduce, over its distinct rows


class Match(IntEnum):
    EXACT = 0
    ROUNDED = 1
    SOURCES_ROUNDED = 2  # as when the whole file was saved with two decimals
    COARSE = 3  # a plain product, of which the sources have since lost much to rounding


@dataclass(frozen=True)
class Found:
    """`error` is the typical residual, in standard deviations of the column."""

    curve: Curve
    match: Match
    error: float


def curves(excerpt: Excerpt) -> Iterator[Found]:
    """For each proposal, the simplest of the forms that match best, on the excerpt."""
    for proposal in dict.fromkeys(proposals(excerpt)):
        fits = []
        for basis in proposal.bases:
            found = _fit(excerpt, proposal.name, basis, excerpt.rows)
            if found and _is_no_accident(excerpt, found):
                fits.append(found)
                if found.match == Match.EXACT:
                    break
        if fits:
            least = min(found.error for found in fits)
            yield min((f for f in fits if f.error <= 1.5 * least), key=lambda found: found.match)


def on_every_row(excerpt: Excerpt, curve: Curve) -> Found | None:
    return _fit(excerpt, curve.name, curve.basis, excerpt.full)


def _solve(terms: Array, values: Array, weights: Array) -> Array:
    """Least squares through the cross product, which one refinement makes precise."""
    weighted = terms * weights[:, None]
    gram = weighted.T @ weighted
    lengths = np.sqrt(np.diag(gram)).clip(min=1e-300)
    inverse = np.linalg.pinv(gram / np.outer(lengths, lengths), 1e-15) / np.outer(lengths, lengths)
    solution = np.zeros(terms.shape[1])
    for _ in range(3):
        solution += inverse @ (weighted.T @ ((values - terms @ solution) * weights))
    return solution


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))


def _fit(excerpt: Excerpt, name: str, basis: Basis, rows: Values) -> Found | None:
    values, terms = np.asarray(rows[name], dtype=float), evaluate(basis, rows)
    if not (np.abs(terms) < 1e100).all() or not terms.any(axis=0).all():
        return None
    allowed, sd = excerpt.rounding(name).error(values), values.std()
    rounded = bool(allowed.all())
    weights = _solve(terms, values, allowed.min() / allowed if rounded else np.ones(len(values)))
    if len(basis) == 1:  # a multiplier such as 1/100 is recovered in full
        plain = np.array([float(f"{weights[0]:.1g}")])
        weights = (
            plain if (np.abs(values - terms @ plain) <= allowed * 1.000_001).all() else weights
        )
    levels = np.unique(excerpt.rows[name]) if excerpt.distinct[name] == 2 else None
    curve, fitted = Curve(name, basis, weights, levels), terms @ weights
    residuals = np.abs(values - fitted)
    error = _rms(residuals) / sd
    if residuals.max() <= 1e-9 * sd + 1e-14 * np.abs(values).max():
        return Found(curve, Match.EXACT, 1e-9)
    if rounded and error < 0.1 and _within(residuals / allowed):
        return Found(curve, Match.ROUNDED, max(error, 1e-9))

    def explained(curve: Curve, roundings: dict[str, Rounding], slack: float) -> bool:
        own = {source: rows[source] for source in curve.sources}
        fitted, limit = terms @ curve.weights, allowed + slack * sd
        for source, rounding in roundings.items():
            numbers = np.asarray(own[source], dtype=float)
            moved = own | {source: numbers + rounding.error(numbers)}
            limit = limit + np.abs(evaluate(basis, moved) @ curve.weights - fitted)
        return _within(np.abs(values - fitted) / limit)

    amounts = [source for source in curve.sources if source in excerpt.amounts]
    if error <= 0.05 and explained(curve, {n: excerpt.rounding(n) for n in amounts}, 1e-7):
        found = Found(curve, Match.SOURCES_ROUNDED, max(error, 1e-9))
        if len(basis) > 1 or _is_no_accident(excerpt, found):
            return found
    # With no weight to fit, a looser match is still no accident.
    is_product = len(basis) == 1 and all(part.power in (1, 2) for part in basis[0])
    if is_product and error < 0.4 and is_power_of_ten(weights[0]):
        curve = replace(curve, weights=10 ** np.log10(weights).round())
        units = {n: Rounding(unit_of(np.unique(excerpt.matrix([n])))) for n in amounts}
        if excerpt.distinct[name] >= 2 * FEWEST_ROUNDED and explained(curve, units, 0.01):
            return Found(curve, Match.COARSE, error)
    return None


def _within(shares: Array) -> bool:
    """Rounding errors are uniform, so that as shares of their limit they have an RMS of 0.58."""
    return _rms(shares) < 0.75 and shares.max() < 2


def _is_no_accident(excerpt: Excerpt, found: Found) -> bool:
    """Enough forms pass through a few points, however many rows repeat them."""
    if found.match == Match.COARSE:
        return True
    name, basis = found.curve.name, found.curve.basis
    terms, values = evaluate(basis, excerpt.rows), excerpt.rows[name].astype(float)
    points = len(pd.DataFrame(terms).drop_duplicates())
    if len(basis) > 2:
        simpler = terms[:, :-1] @ _solve(terms[:, :-1], values, np.ones(len(values)))
        if _rms(values - simpler) < 3 * found.error * values.std():
            return False
    if found.match != Match.EXACT:
        fitted = len(basis) + sum(part.power % 0.5 != 0 for term in basis for part in term)
        return (points - fitted) * -np.log10(found.error) >= _FEWEST_DIGITS
    parts = {part for term in basis for part in term}
    if all(part.form == "level" or excerpt.distinct[part.name] == 2 for part in parts):
        return (len(values) >= 8 or len(basis) == 1) and not _is_by_design(excerpt, found.curve)
    # Any two codings of a factor with three levels are functions of each other.
    return len(basis) == 1 or points > max(len(basis), 3) + (len(sources_of(basis)) > 1)


def _is_by_design(excerpt: Excerpt, curve: Curve) -> bool:
    """Whether each of three factors follows from the other two, as in a crossover trial.

    They are separate factors then, unless the column's name or its codes show it to be a product.
    """
    if curve.levels is None or len(curve.sources) < 2:
        return False
    cells = pd.DataFrame(
        {n: excerpt.rows[n] for n in (curve.name, *curve.sources)}
    ).drop_duplicates()
    named = re.search(r"(?i)(?<![a-z])(int|ix|prod)(er\w*|x|uct)?(?![a-z])", curve.name)
    return (
        not (named or any(named_after(curve.name, source) for source in curve.sources))
        and not cells.duplicated([curve.name, *curve.sources[1:]]).any()
        and (curve.levels % 1 == 0).all()
    )
