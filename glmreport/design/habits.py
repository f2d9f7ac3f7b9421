"""Refuse what is typed from habit, mostly R's, and would mean another model here or none."""

import ast
import re
from collections.abc import Iterator, Mapping
from typing import Any

import formulaic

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
_QUOTED = re.compile(r"`[^`]*`|'[^']*'|\"[^\"]*\"")
_STARS = re.compile(rf"({_QUOTED.pattern})|\*\*")


def outside_brackets(text: str, separators: str) -> Iterator[str]:
    depth, quote, start = 0, "", 0
    for place, character in enumerate(text):
        if quote:
            quote = "" if character == quote else quote
        elif character in "'\"`":
            quote = character
        elif character in "([{)]}":
            depth += 1 if character in "([{" else -1
        elif character in separators and depth == 0:
            yield text[start:place].strip()
            start = place + 1
    yield text[start:].strip()


def check_functions(formula: str, names: Mapping[str, Any]) -> None:
    for name in re.findall(r"([\w.]+)\(", _QUOTED.sub("", formula)):
        if name in _INSTEAD and not callable(names.get(name)):
            raise SpecificationError(f"A formula has no function {name}(). {_INSTEAD[name]}")


def check_operators(part: str) -> None:
    """Refuse formula operators that were meant as arithmetic, and so would do nothing."""
    if "." in outside_brackets(part, "+-*:^"):
        raise SpecificationError("A formula has no '.' for all other columns. Name each predictor.")
    for base, power in _powers(_STARS.sub(lambda found: found[1] or "^", part)):
        if len(list(formulaic.Formula(f"0 + {base}"))) < 2:
            raise SpecificationError(
                f"In a formula, {base}^{power} and {base}**{power} are just {base}, because a "
                f"power crosses terms. For the arithmetic, write I({base} ** {power})."
            )
    pieces = list(outside_brackets(part, "-"))
    for count, piece in enumerate(pieces[1:], start=1):
        before, removed = " - ".join(pieces[:count]), next(outside_brackets(piece, "+"))
        idle = before and formulaic.Formula(before) == formulaic.Formula(f"{before} - {removed}")
        if idle and removed not in ("0", "1"):
            raise SpecificationError(
                f"In a formula, '- {removed}' removes that term, which is not there. Put a "
                "difference inside I(), and a name that holds a hyphen between backticks."
            )
    for term in formulaic.Formula(part):
        if len(term.factors) > 1 and any(f.eval_method.value == "literal" for f in term.factors):
            raise SpecificationError(f"The term {term} holds a number. Put arithmetic inside I().")


def _powers(text: str) -> Iterator[tuple[str, str]]:
    for piece in outside_brackets(text, "+-*:/"):
        base, *powers = outside_brackets(piece, "^")
        if powers:
            yield base, powers[0]
        if base[:1] + base[-1:] == "()":
            yield from _powers(base[1:-1])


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
