"""The record of what a paper shows, from which its supplement is made.

`glmreport/__init__.py` passes each public function that takes a model through `recorded`, so no
display needs to know of this.
"""

import inspect
from collections.abc import Callable, Collection
from copy import deepcopy
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from glmreport.fitting.model import Model

# These give numbers, which a paper may print, or may only compute with.
_NUMBERS = ("coefficients", "predictions", "contrasts", "slopes", "diagnostics")
_MOST_COMPUTED = 10  # more models than this with no display are a simulation, and not results


@dataclass(frozen=True)
class Request:
    """What one call asked of a model. Without `focal`, it was for predictions at `at`."""

    focal: str | None
    by: Any
    at: Any
    values: Any
    covariates: str
    outcome: Any
    group: Any


@dataclass
class Paper:
    """One run of a document: its variables, and its models in the order of their first use."""

    document: Path
    variables: dict[str, Any]
    used: dict["Model", bool] = field(default_factory=dict)  # true if a display was made of it
    simulates: bool = False
    #: The models that a supplement has covered so far, a list for each call.
    covered: list[list["Model"]] = field(default_factory=list)

    @property
    def models(self) -> list["Model"]:
        return list(self.used)

    def add(self, model: "Model", displayed: bool) -> None:
        self.used[model] = displayed or self.used.get(model, False)
        self.simulates |= list(self.used.values()).count(False) > _MOST_COMPUTED
        if self.simulates:
            self.used = {model: True for model, displayed in self.used.items() if displayed}


requests: "WeakKeyDictionary[Model, list[Request]]" = WeakKeyDictionary()
running: list[Paper] = []
finished: dict[Path, Paper] = {}


def begin(document: Path, variables: dict[str, Any]) -> None:
    running.append(Paper(document, variables))


def end(hidden: Collection[str]) -> Paper:
    """Finish the running document. `hidden` names the variables that its code did not make."""
    paper = running.pop()
    paper.variables = {
        name: value
        for name, value in paper.variables.items()
        if name not in hidden and not name.startswith("_")
    }
    finished.pop(paper.document, None)  # so that the latest is last
    finished[paper.document] = paper
    return paper


def recorded(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, noting each model that it is given and the variable that it reports."""
    signature = inspect.signature(function)
    if not signature.parameters.keys() & {"model", "models"}:
        return function

    @wraps(function)
    def recording(*arguments: Any, **keywords: Any) -> Any:
        result = function(*arguments, **keywords)
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        _record(bound.arguments, displayed=function.__name__ not in _NUMBERS)
        return result

    return recording


def _record(given: dict[str, Any], displayed: bool) -> None:
    from glmreport.fitting.wrap import as_model

    first = [given["model"]] if "model" in given else given["models"]
    for model in map(as_model, [*first, *given.get("others", ())]):
        if running:
            running[-1].add(model, displayed)
        if "at" in given and (running or displayed):
            by, at, values = deepcopy([given.get(name) for name in ("by", "at", "values")])
            if across := given.get("across"):
                by = by or (across if isinstance(across, str) else next(iter(across)))
            focal = given.get("focal", given.get("variable"))
            requests.setdefault(model, []).append(
                Request(
                    focal, by, at, values, given["covariates"], given["outcome"], given["group"]
                )
            )
