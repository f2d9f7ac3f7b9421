"""Refuse common mistakes in a formula, which would mean another model or none, with advice."""

import ast
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from formulaic.parser.types import Term

from glmreport.errors import SpecificationError

_AS_FACTOR = "Write C(x) for a categorical predictor."
_AS_OFFSET = (
    "Name the column with exposure= (its log is taken for you), or with offset= if it is already "
    "on the scale of the link."
)
_AS_SPLINE = "Write bs(x, df=4) or cr(x, df=4, constraints='center') for a spline."
_INSTEAD = {
    "factor": _AS_FACTOR,
    "as.factor": _AS_FACTOR,
    "ordered": _AS_FACTOR,
    "as.numeric": "Write I(x) to treat codes as numbers.",
    "relevel": "Choose the base level with reference={'variable': level}.",
    "offset": _AS_OFFSET,
    "cbind": "Give the successes as the outcome, and the column of tries with trials=.",
    "cluster": "Name the column with cluster=.",
    "ns": _AS_SPLINE,
    "s": _AS_SPLINE,
    "ifelse": "Write np.where(test, yes, no).",
    "sqrt": "Write np.sqrt(x).",
    "log1p": "Write np.log1p(x).",
    "ln": "Write np.log(x).",
}
_QUOTED = re.compile(r"`[^`]*`(?!\()|'[^']*'|\"[^\"]*\"")


def unreadable(text: object, error: Exception) -> SpecificationError:
    return SpecificationError(
        f"The formula's terms {str(text)!r} cannot be used: {str(error).splitlines()[0]} "
        "Put a name that holds spaces or signs between backticks, as in `my score`."
    )


def check_functions(code: str, names: Mapping[str, Any]) -> None:
    """Found in the text, because the arguments of R's functions need not be Python."""
    for name in re.findall(r"([\w.]+)`?\(", _QUOTED.sub("", code)):
        if name in _INSTEAD and not (name in names and callable(names[name])):
            raise SpecificationError(f"A formula has no function {name}(). {_INSTEAD[name]}")


def check_power(terms: Collection[Term], powers: Iterable[Term]) -> None:
    if len(terms) == 1:
        base, power = next(iter(terms)), " + ".join(map(str, powers))
        raise SpecificationError(
            f"In a formula, {base}^{power} and {base}**{power} are just {base}, because a "
            f"power crosses terms. For the arithmetic, write I({base} ** {power})."
        )


def check_removal(terms: Collection[Term], removed: Iterable[Term]) -> None:
    if not any(term in terms or str(term) == "1" for term in removed):
        raise SpecificationError(
            f"In a formula, '- {' + '.join(map(str, removed))}' removes that term, which is not "
            "there. Put a difference inside I(), and a name that holds a hyphen between backticks."
        )


def check_numbers(terms: Iterable[Term]) -> None:
    for term in terms:
        if term.degree < len(term.factors) and str(term) != "1":
            raise SpecificationError(f"The term {term} holds a number. Put arithmetic inside I().")


def check_code(code: str, tree: ast.AST) -> None:
    for node in ast.walk(tree):
        caret = isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor)
        if caret and not isinstance(node.right, ast.Compare):  # type: ignore[attr-defined]
            raise SpecificationError(
                f"In {code}, ^ is Python's exclusive or, and not a power. Write ** in its place."
            )
        if isinstance(node, ast.Attribute) and node.attr in ("fillna", "isna", "notna", "isnull"):
            raise SpecificationError(
                f"Rows with a missing value are left out before {code} is computed. Compute it as "
                "a column of the data and use that column."
            )
