"""Make a formula's arithmetic on integers and Booleans give the result for floats.

NumPy's integers overflow in silence, and its Booleans take + to mean "or". Turning the columns
into floats would break `&` and `~` and rename the levels of `C(k // 10)`, so each operation keeps
its own type for as long as that gives the right numbers.
"""

import ast
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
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


def _compute(function: Callable[..., Any], sums: bool, *values: Any, **options: Any) -> Any:
    if not any(_kind(value) in "iub" for value in values):
        return function(*values, **options)
    try:
        exact = function(*(v.astype(float) if _kind(v) in "iub" else v for v in values), **options)
    except _REFUSALS:  # it needs whole numbers, as an index does
        return function(*values, **options)
    if sums:  # so that a sum is a count even in rows where it never reaches 2
        values = tuple(v * 1 if _kind(v) == "b" else v for v in values)
    try:
        own = function(*values, **options)
    except _REFUSALS:  # as for an integer to a negative power
        return exact
    if _kind(exact) != "f":
        return own
    return own if _kind(own) in "iub" and same_numbers(own, exact, 0) else exact


def same_numbers(first: Any, second: Any, tolerance: float) -> bool:
    first, second = np.asarray(first.astype(float)), np.asarray(second.astype(float))
    return np.allclose(first, second, rtol=tolerance, atol=0, equal_nan=True)


def _function(function: Callable[..., Any]) -> Callable[..., Any]:
    return partial(_compute, function, False)


def _operator(name: str) -> Callable[..., Any]:
    return partial(_compute, getattr(operator, name), name == "add")


def _method(name: str) -> Callable[..., Any]:
    return partial(_compute, lambda own, *a, **k: getattr(own, name)(*a, **k), name == "add")


#: What the code from `in_floats` calls.
HELPERS: Mapping[str, Any] = {"_function_": _function, "_operator_": _operator, "_method_": _method}


def _through(helper: str, what: ast.expr, values: list[ast.expr], options: Any = ()) -> ast.Call:
    return ast.Call(ast.Call(ast.Name(helper, ast.Load()), [what], []), values, list(options))


class _InFloats(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if (name := _OPERATORS.get(type(node.op))) is None:
            return node
        return _through("_operator_", ast.Constant(name), [node.left, node.right])

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.USub) or isinstance(node.operand, ast.Constant):
            return node
        return _through("_operator_", ast.Constant("neg"), [node.operand])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        called = node.func
        if isinstance(called, ast.Attribute) and called.attr in _METHODS:
            values = [called.value, *node.args]
            return _through("_method_", ast.Constant(called.attr), values, node.keywords)
        if not node.args or getattr(called, "id", "") in _UNTOUCHED:
            return node
        return _through("_function_", called, node.args, node.keywords)


@lru_cache(maxsize=4_096)
def in_floats(code: str) -> str:
    """The same Python expression, with each operation done through `HELPERS`."""
    return ast.unparse(_InFloats().visit(ast.parse(code.strip(), mode="eval")))
