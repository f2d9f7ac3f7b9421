"""One piece of Python in a formula, such as `np.log(age)`, as a function of a single row."""

import ast
import builtins
import copy
import inspect
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping
from functools import lru_cache
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS
from formulaic.utils.stateful_transforms import stateful_eval

from glmreport.design import Array
from glmreport.design.arithmetic import HELPERS, in_floats, same_numbers
from glmreport.design.mistakes import check_code, check_functions, unreadable
from glmreport.design.quoting import python_tree
from glmreport.errors import SpecificationError, unknown


def callers_names() -> dict[str, Any]:
    """What a formula may use besides columns: its transforms and the calling code's names."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("glmreport."):
        frame = frame.f_back
    own = {**frame.f_globals, **frame.f_locals} if frame else {}
    return {**vars(builtins), **own, **TRANSFORMS}


def _called(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == name and bool(node.args)


@lru_cache(4, typed=True)
def _by_identifier(*columns: Any) -> dict[str, Any]:
    """Python normalises identifiers, so that a column named µ arrives as μ."""
    return {unicodedata.normalize("NFKC", str(name)): name for name in columns}


class Syntax(ast.NodeTransformer):
    """The code of an expression, with each column under a safe alias and any `C()` taken off."""

    def __init__(self, code: str, columns: Iterable[Any], names: Mapping[str, Any]) -> None:
        self.code = code
        self.aliases: dict[str, str] = {}
        self.constants: dict[str, Any] = {}
        self._names = names
        self._columns = _by_identifier(*columns)
        tree = self._read(code)
        check_code(code, tree)
        self.marked_categorical = _called(tree, "C")
        inner = tree.args[0] if self.marked_categorical else tree  # type: ignore[attr-defined]
        self.tree = self._column(inner.id) if isinstance(inner, ast.Name) else self.visit(inner)
        self._marking: Any = tree if self.marked_categorical else None
        self.variables = tuple(self.aliases.values())
        if not self.variables:
            data = [name for name, value in self.constants.items() if not callable(value)]
            raise unknown("variable", data[-1] if data else code, self._columns.values())
        self.bare = self.variables[0] if isinstance(self.tree, ast.Name) else None

    def _read(self, code: str) -> ast.expr:
        if code in self._columns.values():
            return ast.Name(f"`{code}`", ast.Load())
        check_functions(code, self._names)
        try:
            return python_tree(code, self._columns.values())
        except SyntaxError as error:
            if re.match(r"[\w.]+\(", code):
                raise unreadable(code, error) from None
            raise unknown("variable", code, self._columns.values()) from None

    def encodable(self, frame: pd.DataFrame) -> Any:
        """The values on `frame`, with what formulaic needs to encode them, such as contrasts."""
        tree = self.tree
        if call := self._marking:
            tree = ast.Call(call.func, [tree, *call.args[1:]], call.keywords)
        own = {name: frame[name] for name in frame if name not in TRANSFORMS}
        own |= {alias: frame[name] for alias, name in self.aliases.items()}
        names = {**self._names, **own, **self.constants, **HELPERS}
        values = stateful_eval(in_floats(ast.unparse(tree)), names, None, {}, None)
        # formulaic takes an array of text, as np.where makes, for numbers.
        return (
            pd.Series(values) if type(values) is np.ndarray and values.dtype.kind == "U" else values
        )

    @property
    def tests_equality(self) -> bool:
        """Whether it only asks if one variable has some value or values."""
        node: Any = self.tree
        node = node.args[0] if _called(node, "I") else node
        if isinstance(node, ast.Compare):
            found = isinstance(node.ops[0], ast.Eq | ast.NotEq) and isinstance(node.left, ast.Name)
        else:
            found = getattr(getattr(node, "func", None), "attr", "") == "isin"
        return found and len(self.variables) == 1

    def _column(self, name: str) -> ast.Name:
        name = name[1:-1] if name.startswith("`") else name
        column = self._columns.get(unicodedata.normalize("NFKC", name))
        if column is None:
            raise unknown("variable", name, self._columns.values())
        alias = f"_column{list(self._columns.values()).index(column)}"
        self.aliases[alias] = column
        return ast.Name(alias, ast.Load())

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if _called(node, "Q"):
            return self._column(ast.literal_eval(node.args[0]))
        if isinstance(node.func, ast.Name):  # a column may share a function's name
            if node.func.id in ("within", "between") and node.func.id not in self._names:
                raise SpecificationError(
                    f"{self.code} can only be a predictor in fit, since impute does not model the "
                    "groups' means. For data that were imputed elsewhere, use imputed."
                )
            if node.func.id not in self._names:
                raise unknown("function", node.func.id, ["C", "I", "bs", "center", "np.log"])
            self.constants[node.func.id] = self._names[node.func.id]
            node.args = [self.visit(argument) for argument in node.args]
            node.keywords = [self.visit(keyword) for keyword in node.keywords]
            return node
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if getattr(node.value, "id", "") == "np":  # even beside a column np
            self.constants["np"] = np
            return node
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self._columns or node.id not in self._names:
            return self._column(node.id)
        value = self._names[node.id]
        mutable = isinstance(value, list | dict | set | np.ndarray | pd.Series)
        self.constants[node.id] = copy.copy(value) if mutable else value
        return node


class Expression:
    """An expression that has learnt all it needs from the fitted data.

    Stateful transforms keep their state, and a summary such as `age.mean()` is replaced by its
    value, so a prediction never depends on the other rows of its grid.
    """

    def __init__(self, syntax: Syntax, frame: pd.DataFrame, code: str = "") -> None:
        self.code = code or syntax.code
        self.variables, self.bare = syntax.variables, syntax.bare
        self._aliases = syntax.aliases
        # formulaic's transforms cannot be pickled, so they are looked up when they are needed.
        own = syntax.constants.items()
        self._constants = {k: v for k, v in own if k not in TRANSFORMS or v is not TRANSFORMS[k]}
        self.tests_equality = syntax.tests_equality
        self.marked_categorical = syntax.marked_categorical
        self._state: dict[str, Any] = {}
        # A grid holds plain values, which would be compared alphabetically and not in this order.
        self._orders = {
            name: kind
            for name in self.variables
            if self.bare is None
            if isinstance(kind := frame[name].dtype, pd.CategoricalDtype) and kind.ordered
            if kind.categories.inferred_type == "string"
        }
        self._spans: dict[str, tuple[float, float]] = {}
        if self.bare is None:
            self._source = ast.unparse(self._freeze(copy.deepcopy(syntax.tree), frame))
            self._check_by_row(frame)
            numeric = frame[list(self.variables)].select_dtypes("number")
            self._spans = {name: (own.min(), own.max()) for name, own in numeric.items()}

    def __getstate__(self) -> dict[str, Any]:
        """A module, such as the special of special.expit, is pickled by its name."""
        modules = {k: v.__name__ for k, v in self._constants.items() if isinstance(v, ModuleType)}
        return vars(self) | {"_constants": self._constants | modules, "modules": modules}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state["_constants"] |= {k: import_module(name) for k, name in state.pop("modules").items()}
        vars(self).update(state)

    def __call__(self, frame: pd.DataFrame) -> pd.Series | Array:
        """The values on `frame`: a series, or a matrix for the likes of a spline."""
        if self.bare is not None:
            return frame[self.bare]
        return _tidy(self._evaluate(in_floats(self._source), frame, self._state))

    def needs_floats(self, frame: pd.DataFrame) -> bool:
        """Whether plain NumPy, as statsmodels uses it, gets other numbers from these columns."""
        if self.bare is not None:
            return False
        ours, theirs = self(frame), _tidy(self._evaluate(self._source, frame, {}))
        if ours.dtype.kind in "iufb" and theirs.dtype.kind in "iufb":
            return not same_numbers(ours, theirs, 1e-5)
        return not np.array_equal(pd.factorize(ours)[0], pd.factorize(theirs)[0])

    def _evaluate(self, source: str, frame: pd.DataFrame, state: dict[str, Any]) -> Any:
        columns = {
            alias: frame[name].astype(self._orders[name]) if name in self._orders else frame[name]
            for alias, name in self._aliases.items()
        }
        names = {**TRANSFORMS, **HELPERS, **self._constants, **columns}
        try:
            with warnings.catch_warnings(action="ignore"):
                return stateful_eval(source, names, None, state, None)
        except Exception as error:  # the user's own code can raise anything
            self._check_spline(error, frame)
            raise SpecificationError(f"The term {self.code} cannot be computed: {error}") from error

    def _check_spline(self, error: Exception, frame: pd.DataFrame) -> None:
        """Neither formula engine has an error of its own kind for a value beyond the knots."""
        if "extrapolation" not in str(error) and "outermost knots" not in str(error):
            return
        for name, (low, high) in self._spans.items():
            if len(beyond := frame[name][~frame[name].between(low, high)]):
                raise SpecificationError(
                    f"The spline {self.code} has no value at {name} = {beyond.iloc[0]:g}, outside "
                    f"the data. Ask for values of {name!r} between {low:g} and {high:g}."
                ) from None

    def _freeze(self, node: Any, frame: pd.DataFrame) -> Any:
        for field, child in ast.iter_fields(node):
            if isinstance(child, list):
                setattr(node, field, [self._freeze(item, frame) for item in child])
            elif isinstance(child, ast.expr):
                setattr(node, field, self._freeze(child, frame))
        if not isinstance(node, ast.Call | ast.Subscript):
            return node
        value = self._evaluate(in_floats(ast.unparse(node)), frame, {})
        if np.isscalar(value) or (np.ndim(value) == 1 and len(value) != len(frame)):
            name = f"_constant{len(self._constants)}"
            self._constants[name] = value
            return ast.Name(name, ast.Load())
        return node

    def _check_by_row(self, frame: pd.DataFrame) -> None:
        whole = np.asarray(self(frame))
        complete = np.flatnonzero(frame[list(self.variables)].notna().all(axis=1))
        for row in complete[np.linspace(0, len(complete) - 1, 4).astype(int)]:
            try:
                same = _equal(np.asarray(self(frame.iloc[[row]])), whole[[row]])
            except (SpecificationError, IndexError):
                same = False
            if not same:
                raise SpecificationError(
                    f"The value of {self.code} in one row depends on the other rows, so it has no "
                    "value at a new point. Compute it as a column of the data and use that column."
                )


def _tidy(value: Any) -> pd.Series | Array:
    value = getattr(value, "__wrapped__", value)
    if isinstance(value, dict):
        return np.column_stack([v for k, v in value.items() if not str(k).startswith("__")])
    return np.asarray(value) if np.ndim(value) == 2 else pd.Series(value)


def _equal(first: Array, second: Array) -> bool:
    if first.dtype.kind == "f" and second.dtype.kind == "f":
        return np.allclose(first, second, equal_nan=True)
    return np.array_equal(first, second) or bool(pd.isna(first).all() and pd.isna(second).all())
