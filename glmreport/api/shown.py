"""The record of what a paper shows, from which its supplement is made.

Each public function that takes a model reports here, through `public`, so no display knows of it.
"""

import ast
import sys
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from glmreport.model import Model
    from glmreport.spec import Spec

_MOST_COMPUTED = 10  # a line that takes numbers from more models is a simulation, not a result

Place = tuple[str, int]


@dataclass
class Paper:
    """One run of a document: its variables, and its models in the order of their first use."""

    document: Path
    variables: dict[str, Any]
    #: With each, the line of code that took its numbers, or `None` once it has had a display.
    used: dict["Model", Place | None] = field(default_factory=dict)
    simulations: set[Place] = field(default_factory=set)
    #: The models that a supplement has covered so far, a list for each call.
    covered: list[list["Model"]] = field(default_factory=list)
    described: set["Model"] = field(default_factory=set)

    @property
    def models(self) -> list["Model"]:
        return list(self.used)

    def add(self, model: "Model", place: Place | None) -> None:
        if place in self.simulations:
            return
        self.used[model] = place and self.used.get(model, place)
        if place and list(self.used.values()).count(place) > _MOST_COMPUTED:
            self.simulations.add(place)
            self.used = {model: own for model, own in self.used.items() if own != place}


requests: "WeakKeyDictionary[Model, list[Spec]]" = WeakKeyDictionary()
running: list[Paper] = []
finished: dict[Path, Paper] = {}


def begin(document: Path, variables: dict[str, Any]) -> None:
    running.append(Paper(document, variables))


def end(hidden: Mapping[str, Any]) -> Paper:
    """Finish the running document. `hidden` has the variables that its code did not make."""
    paper = running.pop()
    paper.variables = {
        name: value
        for name, value in paper.variables.items()
        if not (name.startswith("_") or (name in hidden and hidden[name] is value))
    }
    finished.pop(paper.document, None)  # so that the latest is last
    finished[paper.document] = paper
    return paper


def add_named_in(expression: str) -> None:
    """An inline expression such as `model.n` reports a model without calling any function."""
    if module := sys.modules.get("glmreport.model"):  # or else no model exists
        paper = running[-1]
        nodes = ast.walk(ast.parse(expression))
        for name in (node.id for node in nodes if isinstance(node, ast.Name)):
            if isinstance(model := paper.variables.get(name), module.Model):
                paper.add(model, None)


def record(model: "Model", spec: "Spec | None", place: Place | None) -> None:
    """`place` is given for plain numbers, which a paper may print, or may only compute with."""
    if running:
        running[-1].add(model, place)
    if spec and (running or not place):
        requests.setdefault(model, []).append(deepcopy(spec))


def described(model: "Model") -> bool:
    """Whether the running paper's prose has described the model before, as it does now."""
    earlier = running[-1].described if running else set()
    again = model in earlier
    earlier.add(model)
    return again
