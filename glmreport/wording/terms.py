"""Words for the columns of a design, in place of their code."""

import re

from glmreport.design.matrix import Column, Factor, Piece, reference_level
from glmreport.fitting.model import Model
from glmreport.wording.values import level

LARGEST_LOG_RATIO = 20
_NAME = r"(?:[^\W\d][\w.]*|`[^`]*`|Q\([^)]*\))"
_FORMS = {
    rf"(?:np\.|numpy\.)?log\({_NAME}\)": "{} (log)",
    rf"(?:np\.|numpy\.)?log(2|10)\({_NAME}\)": r"{} (log base \1)",
    rf"(?:np\.|numpy\.)?log1p\({_NAME}\)": "{} (log after adding 1)",
    rf"(?:np\.|numpy\.)?log\({_NAME} ?\+ ?([\d.]+)\)": r"{} (log after adding \1)",
    rf"(?:np\.|numpy\.)?sqrt\({_NAME}\)": "{} (square root)",
    rf"(?:I\()?{_NAME} ?\*\* ?2\)?|np\.square\({_NAME}\)|np\.power\({_NAME}, 2\)": "{} squared",
    rf"(?:I\()?{_NAME} ?\*\* ?3\)?": "{} cubed",
    rf"center\({_NAME}\)|I\({_NAME} - (?:{_NAME}\.mean\(\)|np\.mean\({_NAME}\))\)": "{} (centered)",
    rf"(?:standardize|scale)\({_NAME}\)": "{} (standardized)",
    rf"I\({_NAME} ?/ ?([\d.]+)\)": r"{} (per \1)",
    rf"I\({_NAME}\)": "{}",
}


def factor_label(model: Model, factor: Factor) -> str:
    expression = factor.expression
    label = model.label(expression.variables[0])
    if expression.bare or factor.width > 1:
        return label
    for form, words in _FORMS.items() if len(expression.variables) == 1 else ():
        if found := re.fullmatch(form, expression.code):
            return found.expand(words).replace("{}", label)
    return _readable(model, expression.code, expression.variables)


def _readable(model: Model, code: str, variables: tuple[str, ...]) -> str:
    """Any other expression as arithmetic on labels."""
    code = re.sub(r"^[CI]\((.*)\)$", r"\1", code)
    signs = {
        "**": "^",
        "*": "×",
        ">=": "≥",
        "<=": "≤",
        "==": "=",
        "!=": "≠",
        " - ": " − ",
        "np.": "",
    }
    names = {f: model.label(n) for n in variables for f in (f"`{n}`", f'Q("{n}")', f"Q('{n}')")}
    whole = {name: model.label(name) for name in variables}
    marks = sorted([*names, *signs], key=len, reverse=True)
    pattern = "|".join([*map(re.escape, marks), *(rf"\b{re.escape(name)}\b" for name in whole)])
    return re.sub(pattern, lambda found: (signs | names | whole)[found[0]], code)


def piece_level(model: Model, factor: Factor, value: object) -> str:
    name = factor.expression.bare
    return level(model, name, value) if name else str(value)


def _piece(model: Model, piece: Piece) -> str:
    factor = piece.factor
    label, name = factor_label(model, factor), factor.expression.bare
    if piece.marks_level:
        base = reference_level(factor, model.design.columns)
        against = "" if base is None else f" vs. {piece_level(model, factor, base)}"
        return f"{label} ({piece_level(model, factor, piece.level)}{against})"
    if factor.levels is not None:
        return f"{label} (contrast {piece.column + 1})"
    if factor.width > 1:
        kind = "degree" if factor.expression.code.startswith("poly") else "spline term"
        return f"{label} ({kind} {piece.column + 1})"
    variable = model.design.variables.get(name or "")
    if (
        name in model.names.levels
        and variable
        and variable.discrete
        and variable.span[1] - variable.span[0] == 1
    ):
        low, high = (level(model, variable.name, value) for value in variable.levels)
        return f"{label} ({high} vs. {low})"
    return label


def term_label(model: Model, column: Column) -> str:
    words = [_piece(model, piece) for piece in column.pieces]
    if len(words) == 2 and words[0] == words[1]:
        return f"{words[0]} squared"
    return " × ".join(words) or "intercept"


def has_ratio(model: Model, column: Column, estimate: float) -> bool:
    """Whether exp(b) compares anything, as an intercept's or a spline term's does not.

    Nor does a ratio of billions, which comes of a unit that is far wider than the data.
    """
    return (
        bool(column.pieces)
        and bool(abs(estimate) < LARGEST_LOG_RATIO)
        and all(
            factor.width == 1
            if factor.levels is None
            else len(column.pieces) > 1 or reference_level(factor, model.design.columns) is not None
            for factor in column.factors
        )
    )
