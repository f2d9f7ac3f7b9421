"""Read the structure of a design from patsy, from formulaic, or from bare columns."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from glmreport.design import native
from glmreport.design.expression import Expression, Syntax
from glmreport.design.levels import as_dates, is_date
from glmreport.design.matrix import Column, Columns, Factor, Piece, plain_piece

_Term = list[list[Piece]]


def columns_of(spec: Any, frame: pd.DataFrame, names: Mapping[str, Any]) -> Columns:
    """The columns of a patsy `DesignInfo` or formulaic `ModelSpec` that was made on `frame`."""
    terms = _patsy(spec, frame) if hasattr(spec, "term_codings") else _formulaic(spec, frame, names)
    # In both engines a term's first factor varies fastest.
    pieces = [combination[::-1] for term in terms for combination in product(*term[::-1])]
    return tuple(Column(*pair) for pair in zip(spec.column_names, pieces, strict=True))


def _pieces(factor: Factor, coding: Any) -> list[Piece]:
    if factor.levels is None:
        return [Piece(factor, column) for column in range(factor.width)]
    return [Piece(factor, *pair) for pair in enumerate(np.asarray(coding, dtype=float).T)]


def _levels(values: Iterable[Any] | None) -> tuple[Any, ...] | None:
    if values is None:
        return None
    levels = tuple(native(value) for value in values)
    return tuple(as_dates(pd.Index(levels))) if all(map(is_date, levels)) else levels


def _patsy(spec: Any, frame: pd.DataFrame) -> list[_Term]:
    factors = {}
    for key, info in spec.factor_infos.items():
        names = _PatsyNames(info.state["eval_env"].namespace, info.state["transforms"])
        syntax = Syntax(info.state["eval_code"], frame.columns, names)
        expression = Expression(syntax, frame, key.code)
        factors[key] = Factor(expression, _levels(info.categories), info.num_columns or 1)
    return [
        [
            _pieces(factors[key], getattr(part.contrast_matrices.get(key), "matrix", None))
            for key in part.factors
        ]
        for parts in spec.term_codings.values()
        for part in parts
    ]


class _PatsyNames(dict[str, Any]):
    """patsy's stateful transforms, in front of its namespace (which cannot be iterated)."""

    def __init__(self, namespace: Any, transforms: Mapping[str, Any]) -> None:
        from patsy import builtins

        super().__init__({**__builtins__, **vars(builtins), **transforms})  # type: ignore[dict-item]
        self.namespace = namespace

    def __contains__(self, name: object) -> bool:
        return name in self.namespace or super().__contains__(name)

    def __getitem__(self, name: str) -> Any:
        return self.namespace[name] if name in self.namespace else super().__getitem__(name)


def _formulaic(spec: Any, frame: pd.DataFrame, names: Mapping[str, Any]) -> list[_Term]:
    factors: dict[str, Factor] = {}

    def pieces(scoped: Any) -> list[Piece]:
        code = scoped.factor.expr
        state = spec.encoder_state.get(code, (None, {}))[1]
        if code not in factors:
            expression = Expression(Syntax(code, frame.columns, names), frame)
            shape = np.shape(expression(frame.iloc[:1])) if expression.bare is None else (1,)
            width = shape[1] if len(shape) == 2 else 1
            factors[code] = Factor(expression, _levels(state.get("categories")), width)
        if "contrasts" in state:
            return _pieces(factors[code], state["contrasts"].get_coding_matrix(scoped.reduced))
        return _pieces(factors[code], None)[int(scoped.reduced) :]

    return [
        [pieces(scoped) for scoped in part.factors]
        for term in spec.structure
        for part in term.scoped_terms
    ]


def bare_columns(frame: pd.DataFrame) -> Columns:
    """The columns of a design that has no formula."""
    return tuple(
        Column(name, () if (frame[name] == 1).all() else (plain_piece(name, frame),))
        for name in frame
    )
