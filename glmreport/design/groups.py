"""The groups that factors make, and `within(x)` and `between(x)`, which split x by them."""

import ast
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import Array, frames
from glmreport.design.formula import Formula, Part
from glmreport.design.quoting import as_code, python_tree
from glmreport.errors import DataError, SpecificationError, listing

_KINDS = ("within", "between")


def codes_of(frame: pd.DataFrame, factors: Sequence[str]) -> Array:
    """Each row's combination of the factors, numbered in order of appearance."""
    return reduce(cells, (np.asarray(pd.factorize(frame[name])[0]) for name in factors))


def cells(one: Array, other: Array) -> Array:
    return np.asarray(pd.factorize(one * (other.max() + 1) + other)[0])


def nested_in(inner: Array, outer: Array) -> bool:
    """Whether each of the first groups lies within one of the second."""
    parent = np.empty(inner.max() + 1, dtype=outer.dtype)
    parent[inner] = outer
    return bool(np.array_equal(parent[inner], outer))


@dataclass(frozen=True)
class Centring:
    """A predictor that is the mean of `source` in each group, or else the deviation from that."""

    name: str
    kind: str
    source: str
    factors: tuple[str, ...]

    def __call__(self, frame: pd.DataFrame) -> Array:
        role = f"The variable in {self.name}"
        values = frames.numeric(self.source, frame[self.source], role).to_numpy(dtype=float)
        codes = codes_of(frame, self.factors)
        means = (np.bincount(codes, values) / np.bincount(codes))[codes]
        found = values - means if self.kind == "within" else means
        if np.ptp(found) <= 1e-12 * np.abs(values).max():
            raise DataError(
                f"{self.source!r} does not vary {self.kind} the groups of "
                f"{':'.join(self.factors)!r}, so drop {self.name} from the formula."
            )
        return np.asarray(found)


def centred(frame: pd.DataFrame, centrings: Sequence[Centring]) -> pd.DataFrame:
    return frame.assign(**{own.name: own(frame) for own in centrings}) if centrings else frame


def with_centrings(formula: Formula, own: Container[str]) -> tuple[Formula, tuple[Centring, ...]]:
    """Each such call becomes the name of a column, unless the function is the user's `own`."""
    found: dict[str, Centring] = {}

    class Calls(ast.NodeTransformer):
        def visit_Call(self, node: ast.Call) -> Any:
            if (kind := getattr(node.func, "id", "")) not in _KINDS or kind in own:
                return self.generic_visit(node)
            name = ast.unparse(node).replace("`", "")
            found[name] = _centring(name, kind, node, formula)
            return ast.Name(as_code(name), ast.Load())

    def rewritten(code: str) -> str:
        try:
            present = any(f"{kind}(" in code for kind in _KINDS)
            return ast.unparse(Calls().visit(python_tree(code))) if present else code
        except SyntaxError:  # which is reported once the columns are known
            return code

    def part(old: Part) -> Part:
        return Part(tuple(tuple(map(rewritten, term)) for term in old.terms))

    parts = tuple(map(part, formula.parts))
    random = tuple(replace(term, effects=part(term.effects)) for term in formula.random_terms)
    return Formula(formula.outcome, parts, random), tuple(found.values())


def _centring(name: str, kind: str, call: ast.Call, formula: Formula) -> Centring:
    names = [getattr(argument, "id", "").strip("`") for argument in call.args]
    if call.keywords or not all(names) or len(names) not in (1, 2):
        raise SpecificationError(
            f"{name} should name a column and perhaps its groups, as in {kind}(stress) or "
            f"{kind}(stress, id). Compute any transformation as a column first."
        )
    groupings = list(dict.fromkeys(term.factors for term in formula.random_terms))
    if names[1:]:  # a class of (1 | school/class) is one within its school
        groupings = sorted((own for own in groupings if own[-1] == names[1]), key=len)[:1]
        return Centring(name, kind, names[0], groupings[0] if groupings else (names[1],))
    if len(groupings) != 1:
        choices = f", one of {listing(own[-1] for own in groupings)}" if groupings else ""
        raise SpecificationError(
            f"Say which groups {name} is for{choices}: write {kind}({as_code(names[0])}, "
            f"{as_code(groupings[0][-1]) if groupings else 'id'})."
        )
    return Centring(name, kind, names[0], groupings[0])
