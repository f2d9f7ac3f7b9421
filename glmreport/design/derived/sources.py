"""Tie each column that was made by hand to its sources, so that it moves with them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design.derived.copies import check_rounded_copies, copies
from glmreport.design.derived.curves import Found, Match, curves, on_every_row
from glmreport.design.derived.excerpt import Excerpt, evenly_spaced, named_after
from glmreport.design.derived.thresholds import bins
from glmreport.design.matrix import Column, Columns, Factor, Piece, plain_piece
from glmreport.design.rules import Curve, Rule


def tied_to_sources(parts: Sequence[Columns], frame: pd.DataFrame) -> tuple[Columns, ...]:
    """The same matrices on the complete rows of `frame`, made from fewer variables."""
    factors = dict.fromkeys(f for part in parts for column in part for f in column.factors)
    used = {name for factor in factors for name in factor.expression.variables}
    if len(used) < 2:
        return tuple(parts)
    levelled = {f.expression.bare or "" for f in factors if f.levels is not None}
    levelled |= {n for n, kind in frame.dtypes.items() if isinstance(kind, pd.CategoricalDtype)}
    excerpt = Excerpt(frame, [name for name in frame if name in used], levelled)
    rules = rules_of(excerpt)
    for part in parts:
        _check_copies(part, excerpt, rules)
    return _tied(parts, rules, frame) if rules else tuple(parts)


def rules_of(excerpt: Excerpt) -> dict[str, Rule]:
    rules: dict[str, Rule] = {}

    def is_free(rule: Rule) -> bool:
        return rule.name not in {*rules, *ancestors(rule, rules)}

    for found in _likeliest_first(list(curves(excerpt)), excerpt):
        if is_free(found.curve) and (confirmed := on_every_row(excerpt, found.curve)):
            rules[found.curve.name] = confirmed.curve
    # A threshold of age is one of its square too.
    for rule in sorted(bins(excerpt), key=lambda rule: (len(rule.where), rule.source in rules)):
        if is_free(rule):
            rules[rule.name] = rule
    return rules


def _likeliest_first(candidates: list[Found], excerpt: Excerpt) -> list[Found]:
    """A relation can be solved for any of its columns, so guess which one the user computed."""
    if len(candidates) < 2:
        return candidates
    places = {name: place for place, name in enumerate(excerpt.rows)}
    whole = {n for n in excerpt.numbers if not (excerpt.rows[n].astype(float) % 1).any()}
    even = {name for name in excerpt.amounts if evenly_spaced(np.unique(excerpt.rows[name]))}
    least: dict[frozenset[str], float] = {}
    for found in sorted(candidates, key=lambda found: found.error):
        least.setdefault(frozenset({found.curve.name, *found.curve.sources}), found.error)

    def doubts(found: Found) -> tuple[Any, ...]:
        name, sources = found.curve.name, found.curve.sources
        return (
            found.error > 3 * least[frozenset({name, *sources})],
            any(named_after(source, name) for source in sources),
            not any(named_after(name, source) for source in sources),
            found.match == Match.EXACT and name in even and not even.intersection(sources),
            name in whole and not whole.issuperset(sources),
            len(sources) > 1 and any(part.power % 1 for term in found.curve.basis for part in term),
            len(sources),
            -places[name],
            max(map(places.__getitem__, sources)),
            found.match != Match.COARSE,  # which a line can also fit, but only with free weights
        )

    return sorted(candidates, key=doubts)


def ancestors(rule: Rule, rules: Mapping[str, Rule]) -> set[str]:
    above = (own for name in rule.sources for own in _needed(name, rules))
    return {name for own in (rule, *above) for name in own.sources}


def _needed(name: str, rules: Mapping[str, Rule]) -> tuple[Rule, ...]:
    """The rules that give a variable, in the order in which they apply."""
    if name not in rules:
        return ()
    return (*(r for source in rules[name].sources for r in _needed(source, rules)), rules[name])


def _check_copies(part: Columns, excerpt: Excerpt, rules: Mapping[str, Rule]) -> None:
    linear = {
        name: rule.sources[0]
        for name, rule in rules.items()
        if isinstance(rule, Curve) and name in excerpt.amounts
        if [[(p.form, p.power) for p in term] for term in rule.basis] == [[], [("power", 1)]]
    }
    alone = [c.factors[0] for c in part if len(c.pieces) == 1 and c.factors[0].levels is None]
    plain = [
        name for f in alone if (name := f.expression.bare) and (name not in rules or name in linear)
    ]
    check_rounded_copies(excerpt, plain, any(not column.pieces for column in part))
    # Copies are no more distinct inside the same function.
    codes = {factor.expression.code for factor in alone}
    for name, source in linear.items():
        if any(
            name in f.expression.variables and f.expression.code.replace(name, source) in codes
            for f in alone
        ):
            raise copies([n for n in excerpt.rows if n in (name, source)])


def _multiplied(rule: Rule | None, frame: pd.DataFrame) -> tuple[str, ...]:
    """The two variables of which a column is just the product, if it is."""
    if not isinstance(rule, Curve) or len(rule.basis) > 1:
        return ()
    if any(p.form != "power" or p.power not in (1, 2) for p in rule.basis[0]):
        return ()
    names = tuple(part.name for part in rule.basis[0] for _ in range(int(part.power)))
    if len(names) != 2 or any(frame[name].dtype.kind not in "iuf" for name in (rule.name, *names)):
        return ()
    product = frame[names[0]].astype(float) * frame[names[1]]
    return names if np.allclose(product, frame[rule.name], rtol=1e-12, atol=0) else ()


def _tied(
    parts: Sequence[Columns], rules: Mapping[str, Rule], frame: pd.DataFrame
) -> tuple[Columns, ...]:
    """An exact square or product becomes that term, so that tables name it as a formula's."""
    pieces = [piece for part in parts for column in part for piece in column.pieces]
    plain = {p.factor.expression.bare: p for p in pieces if p.coding is None}
    products = {name: _multiplied(rule, frame) for name, rule in rules.items()}
    tied: dict[Factor, Factor] = {}

    def expanded(piece: Piece) -> list[Piece]:
        expression = piece.factor.expression
        if piece.coding is None and (names := products.get(expression.bare or "")):
            plain.update({n: plain_piece(n, frame) for n in names if n not in plain})
            return [each for name in names for each in expanded(plain[name])]
        if piece.factor not in tied:
            own = dict.fromkeys(r for name in expression.variables for r in _needed(name, rules))
            tied[piece.factor] = replace(piece.factor, rules=tuple(own))
        return [replace(piece, factor=tied[piece.factor])]

    return tuple(
        tuple(Column(c.name, tuple(p for piece in c.pieces for p in expanded(piece))) for c in part)
        for part in parts
    )
