"""Read the Python in a formula, where a column may have a name that Python does not allow."""

import ast
import re
from collections.abc import Container
from keyword import iskeyword
from typing import Any

_STRING = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_WORD = r"""\b(?:True|False|None|(?:and|or|not|in|is|if|else|for)(?=\s*[\w(\['"`~-]))\b"""
_NAME = re.compile(
    rf"{_STRING}|{_WORD}|`(?P<quoted>[^`]*)`|(?<![\w.])(?P<bare>[^\W\d][\w.]*+)(?P<called>(?=\())?"
)


def as_code(name: str) -> str:
    """A column's name as a formula takes it."""
    return name if name.isidentifier() and not iskeyword(name) else f"`{name}`"


def python_tree(code: str, columns: Container[Any] = ()) -> ast.expr:
    """The syntax tree, in which the likes of `my score`, class and item.1 are single names."""
    names: dict[str, str] = {}

    def placeholder(found: re.Match[str]) -> str:
        name, bare = found["quoted"] or found["bare"], found["bare"]
        allowed = bare and all(as_code(part) == part for part in bare.split("."))
        if bare and "." not in bare and not bare.isascii():  # or Python would respell a µ
            allowed = False
        if not name or (allowed and (name not in columns or found["called"] is not None)):
            return found[0]
        names[key := f"_name{len(names)}"] = as_code(name)
        return key

    tree = ast.parse(_NAME.sub(placeholder, code).strip(), mode="eval").body
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return tree


def standard(code: str, columns: Container[Any] = ()) -> str:
    """Code as Python would space it, so that two spellings are one term."""
    try:
        return ast.unparse(python_tree(code, columns))
    except SyntaxError:  # which is reported once the columns are known
        return code
