"""Words for the expressions in a formula, the same however each was spelt."""

import ast
import re

from glmreport.design.matrix import Factor
from glmreport.model import Model

_NAME = r"(?:Q\((?:'[^']*'|\"[^\"]*\")\)|[^\W\d][\w.]*)"
_FORMS = {
    rf"log\({_NAME}\)": "{} (log)",
    rf"log(2|10)\({_NAME}\)": r"{} (log base \1)",
    rf"log1p\({_NAME}\)": "{} (log after adding 1)",
    rf"log\({_NAME} \+ ([\d.]+)\)": r"{} (log after adding \1)",
    rf"log\(([\d.]+) \+ {_NAME}\)": r"{} (log after adding \1)",
    rf"sqrt\({_NAME}\)|{_NAME} \*\* 0\.5": "{} (square root)",
    rf"{_NAME} (\*\* 2|\* {_NAME})|square\({_NAME}\)|pow(er)?\({_NAME}, 2\)": "{} squared",
    rf"{_NAME} (\*\* 3|\* {_NAME} \* {_NAME})|pow(er)?\({_NAME}, 3\)": "{} cubed",
    rf"center\({_NAME}\)|{_NAME} - ({_NAME}\.mean\(\)|mean\({_NAME}\))": "{} (centered)",
    rf"(standardize|scale)\({_NAME}\)": "{} (standardized)",
    rf"{_NAME} / ([\d.]+)": r"{} (per \1)",
    _NAME: "{}",
}
_SIGNS = {" ** ": "^", "*": "×", ">=": "≥", "<=": "≤", "==": "=", "!=": "≠", " - ": " − "}


def spelling(factor: Factor) -> str:
    """The factor's code with standard spaces and numbers, and without `I()`, `C()` or `np.`."""
    code = re.sub("`(.*?)`", lambda name: f"Q({name[1]!r})", factor.expression.code)
    tree = ast.parse(code.strip(), mode="eval").body
    while isinstance(tree, ast.Call) and getattr(tree.func, "id", "") in ("I", "C") and tree.args:
        tree = tree.args[0]
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, float):
            node.value = int(node.value) if node.value.is_integer() else node.value
    return re.sub(r"\b(np|numpy)\.", "", ast.unparse(tree))


def factor_label(model: Model, factor: Factor) -> str:
    expression = factor.expression
    label = model.label(expression.variables[0])
    if expression.bare or factor.width > 1:
        return label
    code = spelling(factor)
    # A name that is not the variable's is a constant, which no form has a place for.
    names = {*re.findall(rf"(?<![\w.])(?>{_NAME})(?!\()", code)}
    for form, words in _FORMS.items() if len(expression.variables) == 1 >= len(names) else ():
        if found := re.fullmatch(form, code):
            return found.expand(words).replace("{}", label)
    return _readable(model, code, expression.variables)


def is_product(factor: Factor) -> bool:
    """Whether it multiplies different variables, as `I(x * z)` does, and so is an interaction."""
    count = len(factor.expression.variables)
    product = r" \* ".join([_NAME] * count)
    return count > 1 and re.fullmatch(product, spelling(factor)) is not None


def _readable(model: Model, code: str, variables: tuple[str, ...]) -> str:
    """Any other expression as arithmetic on labels."""
    names = {f"Q({name!r})": model.label(name) for name in variables}
    whole = {name: model.label(name) for name in variables}
    marks = sorted([*names, *_SIGNS], key=len, reverse=True)
    pattern = "|".join([*map(re.escape, marks), *(rf"\b{re.escape(name)}\b" for name in whole)])
    return re.sub(pattern, lambda found: (_SIGNS | names | whole)[found[0]], code)
