"""A table or a paragraph takes the arguments of its number function, which explains them once."""

import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar, get_args

F = TypeVar("F", bound=Callable[..., Any])
_HEADING = "\n\nParameters\n----------\n"


def like(other: Callable[..., Any]) -> Callable[[F], F]:
    """For `help()`: spell out any `**options` as the other has them, and refer to it for those."""

    def decorate(function: F) -> F:
        signature = inspect.signature(function)
        *named, last = signature.parameters.values()
        if last.kind is last.VAR_KEYWORD:
            keys = get_args(last.annotation)[0].__annotations__
            shared = (
                own for own in inspect.signature(other).parameters.values() if own.name in keys
            )
            signature = signature.replace(parameters=[*named, *shared])
        text, heading, examples = (inspect.getdoc(function) or "").partition("\n\nExamples\n")
        summary, _, own = text.partition(_HEADING)
        explained = re.findall(r"\w+", " ".join(re.findall(r"(?m)^\S.*", own)))
        rest = ", ".join(name for name in signature.parameters if name not in explained)
        entries = f"{rest}\n    As for `{other.__name__}`.\n{own}".rstrip()
        function.__doc__ = summary + _HEADING + entries + heading + examples
        function.__signature__ = signature  # type: ignore[attr-defined]
        return function

    return decorate
