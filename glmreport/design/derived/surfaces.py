"""Find a predictor that is a smooth function of two others, such as a share or a distance."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from glmreport.design import Array
from glmreport.design.derived.excerpt import Excerpt, standardized

MOST_SEARCHED = 10  # The pairs grow with the square of this.
_NEIGHBOURS = 12
_PATCHES = 30


def surfaces(excerpt: Excerpt, names: Sequence[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each such predictor, with its two sources."""
    names = names[:MOST_SEARCHED]
    if len(names) < 3:
        return
    values = excerpt.matrix(names)
    # A product with a dummy is a function of the rest where it is not 0.
    subsets = [own != 0 for own in values.T if np.mean(own == 0) > 0.2][:2]
    for rows in (values, *(values[subset] for subset in subsets)):
        columns = standardized(rows)
        for pair in _possible_pairs(columns) if len(rows) >= 4 * _NEIGHBOURS else ():
            for found in _functions_of(columns, pair):
                yield names[found], tuple(names[k] for k in pair)


def _possible_pairs(columns: Array) -> list[list[int]]:
    """Those in which a row's nearest neighbour is also near it in some third column."""
    count, width = columns.shape
    rows = np.linspace(0, count - 1, min(2 * _PATCHES, count)).astype(int)
    narrow = columns.T.astype(np.float32, order="C")
    squares = np.square(narrow[:, rows, None] - narrow[:, None])
    squares[:, np.arange(len(rows)), rows] = np.inf
    pairs = np.array(list(combinations(range(width), 2)))
    nearest = [(squares[a] + squares[b]).argmin(axis=1) for a, b in pairs]
    others = np.random.default_rng(0).integers(count, size=(8, len(rows)))
    near, usual = (np.abs(columns[own] - columns[rows]) for own in (np.array(nearest), others))
    close = near <= (0.3 + 6 / np.sqrt(count)) * np.median(usual, axis=(0, 1))
    possible = close.mean(axis=1) >= 0.5
    np.put_along_axis(possible, pairs, False, axis=1)
    return list(pairs[possible.any(axis=1)].tolist())


def _functions_of(columns: Array, pair: list[int]) -> Array:
    """Which columns a quadratic in the pair matches on small patches, as one in either does not."""
    points = columns[np.unique(columns[:, pair] @ [1, 1j], return_index=True)[1]]
    plane = points[:, pair]
    if len(points) < 4 * _NEIGHBOURS or abs(columns[:, pair[0]] @ columns[:, pair[1]]) > 0.9:
        return np.array([], dtype=int)
    centres = plane[np.linspace(0, len(plane) - 1, _PATCHES).astype(int)]
    distances = (plane**2).sum(axis=1) - 2 * centres @ plane.T
    patches = points[distances.argpartition(_NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]]
    patches = patches - patches.mean(axis=1, keepdims=True)
    a, b = (patches[:, :, k] for k in pair)

    def left(*terms: Array) -> Array:
        basis = np.linalg.qr(np.stack([np.ones_like(a), *terms], axis=2))[0]
        return np.linalg.norm(patches - basis @ (basis.transpose(0, 2, 1) @ patches), axis=1)

    both = left(a, b, a * a, a * b, b * b)
    varies = np.linalg.norm(patches, axis=1) > 1e-9
    close = varies & (both <= 0.02 * np.linalg.norm(patches, axis=1))
    matched = close.mean(axis=0) > 0.6
    matched[pair] = False
    if matched.any():
        for one in (a, b):
            matched &= (left(one, one**2, one**3) > 10 * both + 1e-12).mean(axis=0) > 0.25
    return np.flatnonzero(matched)
