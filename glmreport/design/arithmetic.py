"""Make a formula's arithmetic on integers and Booleans give the result for floats.

NumPy's integers overflow in silence, and its Booleans take + to mean "or". Turning the columns
into floats would break `&` and `~` and rename the levels of `C(k // 10)`, so each operation keeps
its own type for as long as that gives the right numbers.
"""

import ast
import operator
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS

_OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Pow: "pow"}
_OPERATORS |= {ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.Div: "truediv"}
_METHODS = {*_OPERATORS.values(), "subtract", "multiply", "rsub", "rpow"}
# formulaic finds its stateful transforms by name, and they compute in floats already.
_UNTOUCHED = {"C", "I"} | {
    name for name, value in TRANSFORMS.items() if hasattr(value, "__is_stateful_transform__")
}
_REFUSALS = (ArithmeticError, LookupError, TypeError, ValueError)


def _kind(value: Any) -> str:
    return value.dtype.kind if isinstance(value, pd.Series | np.ndarray | np.generic) else "O"


def _compute(method: str, /, *values: Any, **options: Any) -> Any:
    """Call a method of the first value on the rest. An operator is one of the module `operator`."""

    def call(owner: Any, *arguments: Any) -> Any:
        return getattr(owner, method)(*arguments, **options)

    if not any(_kind(value) in "iub" for value in values):
        return call(*values)
    try:
        exact = call(*(v.astype(float) if _kind(v) in "iub" else v for v in values))
    except _REFUSALS:  # it needs whole numbers, as an index does
        return call(*values)
    if method == "add":  # so that a sum is a count even in rows where it never reaches 2
        values = tuple(v * 1 if _kind(v) == "b" else v for v in values)
    try:
        own = call(*values)
    except _REFUSALS:  # as for an integer to a negative power
        return exact
    if _kind(exact) != "f":
        return own
    return own if _kind(own) in "iub" and same_numbers(own, exact, 0) else exact


def same_numbers(first: Any, second: Any, tolerance: float) -> bool:
    first, second = np.asarray(first.astype(float)), np.asarray(second.astype(float))
    return np.allclose(first, second, rtol=tolerance, atol=0, equal_nan=True)


#: What the code from `in_floats` calls.
HELPERS: Mapping[str, Any] = {"_compute_": _compute, "_operator_": operator}
_COMPUTE, _OPERATOR = (ast.Name(name, ast.Load()) for name in HELPERS)


def _through(method: str, values: list[ast.expr], options: Any = ()) -> ast.Call:
    return ast.Call(_COMPUTE, [ast.Constant(method), *values], list(options))


class _InFloats(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if (name := _OPERATORS.get(type(node.op))) is None:
            return node
        return _through(name, [_OPERATOR, node.left, node.right])

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.USub) or isinstance(node.operand, ast.Constant):
            return node
        return _through("neg", [_OPERATOR, node.operand])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        called = node.func
        if isinstance(called, ast.Attribute) and called.attr in _METHODS:
            return _through(called.attr, [called.value, *node.args], node.keywords)
        if not node.args or getattr(called, "id", "") in _UNTOUCHED:
            return node
        return _through("call", [_OPERATOR, called, *node.args], node.keywords)


@lru_cache(maxsize=4_096)
def in_floats(code: str) -> str:
    """The same Python expression, with each operation done through `HELPERS`."""
    return ast.unparse(_InFloats().visit(ast.parse(code.strip(), mode="eval")))
