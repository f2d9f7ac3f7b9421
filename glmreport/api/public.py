"""What every public function that takes a model has in common."""

import inspect
import sys
import textwrap
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any, ParamSpec, TypeVar, get_args

import pandas as pd

from glmreport.api import shown
from glmreport.api.wrap import as_model
from glmreport.spec import Spec, listed

P = ParamSpec("P")
T = TypeVar("T")

_SHARED = {field.name: field for field in fields(Spec)}
_MEANINGS = {name: field.metadata["meaning"] for name, field in _SHARED.items()} | {
    "model": "A `Model` or a statsmodels result.",
    "variable": _SHARED["focal"].metadata["meaning"],
}
_HEADING = "Parameters\n----------\n"


def public(function: Callable[P, T]) -> Callable[P, T]:
    """Spell out its shared options for `help()`, and note each call for the supplement."""
    signature = _spelt_out(inspect.signature(function))

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            bound = signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        result = function(*arguments, **keywords)
        bound.apply_defaults()
        caller = sys._getframe(1)
        place = caller.f_code.co_filename, caller.f_lineno
        _record(bound.arguments, place if isinstance(result, pd.DataFrame) else None)
        return result

    call.__signature__ = signature  # type: ignore[attr-defined]
    call.__doc__ = _documented(inspect.getdoc(function) or "", signature)
    return call


def _spelt_out(signature: inspect.Signature) -> inspect.Signature:
    """With a keyword for each key of the TypedDict that `**options` unpacks."""
    *named, last = signature.parameters.values()
    if last.kind is not last.VAR_KEYWORD:
        return signature
    types = get_args(last.annotation)[0].__annotations__
    shared = [
        inspect.Parameter(name, last.KEYWORD_ONLY, default=field.default, annotation=types[name])
        for name, field in _SHARED.items()
        if name in types
    ]
    return signature.replace(parameters=[*named, *shared])


def _documented(doc: str, signature: inspect.Signature) -> str:
    """With the meaning of each shared argument that the docstring does not give itself."""
    text, heading, examples = doc.partition("\n\nExamples\n")
    summary, _, own = text.partition(f"\n\n{_HEADING}")
    entries = {}
    for line in own.splitlines():
        if not line.startswith(" "):
            entries[first := line.split(",")[0].lstrip("*")] = [line]
            entries |= {name: [] for name in line.split(", ")[1:]}
        else:
            entries[first].append(line)
    for name in signature.parameters.keys() & _MEANINGS.keys() - entries.keys():
        meaning = " ".join(_MEANINGS[name].split())
        entries[name] = [
            name,
            *textwrap.wrap(meaning, 92, initial_indent="    ", subsequent_indent="    "),
        ]
    lines = (line for name in signature.parameters for line in entries.get(name, ()))
    return f"{summary}\n\n{_HEADING}" + "\n".join(lines) + heading + examples


def _record(given: dict[str, Any], place: shown.Place | None) -> None:
    spec = None
    if "outcome_model" in given:  # of a mediation, whose arguments are no view of one model
        given = {"models": [given["mediator_model"], given["outcome_model"]]}
    if "at" in given:
        focal = given.get("focal") or given.get("variable") or given.get("term") or ""
        shared = {name: given[name] for name in given.keys() & _SHARED if name != "focal"}
        spec = Spec(focal, **shared)
    models = [given["model"]] if "model" in given else given["models"]
    for model in (*models, *given.get("others", ())):
        for each in listed(model):
            shown.record(as_model(each), spec, place)
