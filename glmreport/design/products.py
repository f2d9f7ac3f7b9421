"""Read a column that is the square or the product of others as that, so it moves with them."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from glmreport.design.expression import Expression, Syntax
from glmreport.design.matrix import Column, Columns, Factor, Piece


def plain_piece(name: str, frame: pd.DataFrame) -> Piece:
    return Piece(Factor(Expression(Syntax(name, [name], {}), frame)))


def with_products(parts: Sequence[Columns], frame: pd.DataFrame) -> tuple[Columns, ...]:
    """The same matrices on the complete rows of `frame`, made from fewer variables."""
    pieces = [piece for part in parts for column in part for piece in column.pieces]
    plain = {name: piece for piece in pieces if (name := _plain_name(piece))}
    computed = {
        name
        for piece in pieces
        if not _plain_name(piece)
        for name in piece.factor.expression.variables
    }
    names = dict.fromkeys(name for piece in pieces for name in piece.factor.expression.variables)
    numbers = frame[[name for name in names if frame[name].dtype.kind in "iuf"]]
    roots = _roots(numbers, [name for name in numbers if name not in computed])
    plain = {name: plain.get(name) or plain_piece(name, frame) for name in numbers}

    def expanded(piece: Piece) -> list[Piece]:
        name = _plain_name(piece)
        return [plain[root] for root in roots[name]] if name in roots else [piece]

    return tuple(
        tuple(Column(c.name, tuple(p for piece in c.pieces for p in expanded(piece))) for c in part)
        for part in parts
    )


def _plain_name(piece: Piece) -> str:
    return (piece.coding is None and piece.factor.expression.bare) or ""


def _roots(numbers: pd.DataFrame, candidates: list[str]) -> dict[str, list[str]]:
    """For each candidate that is a product, the variables that it multiplies."""
    names = list(numbers)
    products: dict[str, tuple[str, str]] = {}
    sample = numbers.iloc[:: len(numbers) // 500 + 1].to_numpy(dtype=float)
    # One random projection rules out nearly every pair.
    probed = sample.T * np.random.default_rng(0).normal(size=len(sample))
    pairs = list(combinations_with_replacement(names, 2))
    keys = (probed @ sample)[np.triu_indices(len(names))]

    def roots(name: str) -> list[str]:
        return (
            [root for part in products[name] for root in roots(part)]
            if name in products
            else [name]
        )

    # With codes of ±1 each of three columns is the product of the other two; the last is taken.
    for name in reversed(candidates):
        for place in np.flatnonzero(np.isclose(keys, probed[names.index(name)].sum(), rtol=1e-4)):
            first, second = pairs[place]
            if name not in roots(first) + roots(second) and np.allclose(
                numbers[first].astype(float) * numbers[second], numbers[name], rtol=1e-6, atol=0
            ):
                products[name] = first, second
                break
    return {name: roots(name) for name in products}
