"""Carrying out a plan's calls, each only once for as long as what it depends on is the same."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

import glmreport
from glmreport.app.messages import problem
from glmreport.app.plan import Place
from glmreport.app.reports import Report, Stage
from glmreport.errors import GlmReportError, GlmReportWarning
from glmreport.manuscript.script import Call, Step

_MOST_KEPT = {
    "read_data": 1,
    "impute": 4,
}
_USUALLY_KEPT = 12
_STAGES = {"read_data": "Reading the file", "impute": "Imputing", "fit": "Fitting"}


class Stopped(Exception):
    """A call failed, and its problem has been reported."""


class Memory:
    """The latest results of each function, with their warnings, by all that they depend on."""

    def __init__(self) -> None:
        self._kept: dict[str, dict[Any, tuple[Any, list[str]]]] = {}

    def get(self, kind: str, key: Any, make: Callable[[], Any]) -> tuple[Any, list[str]]:
        kept = self._kept.setdefault(kind, {})
        if (found := kept.get(key)) is None:
            with warnings.catch_warnings(record=True, action="always") as caught:
                value = make()
            ours = (own for own in caught if issubclass(own.category, GlmReportWarning))
            found = value, [str(own.message) for own in ours]
        kept.pop(key, None)
        kept[key] = found
        while len(kept) > _MOST_KEPT.get(kind, _USUALLY_KEPT):
            del kept[next(iter(kept))]
        return found


@dataclass
class Script:
    """Steps that are carried out when their values are first needed."""

    memory: Memory
    report: Callable[[Report], None]
    folder: Path
    style: str
    steps: list[tuple[Place, Step]]
    names: dict[str, str] = field(default_factory=dict)
    failed: set[Any] = field(default_factory=set)

    def key(self, call: Call, before: int | None = None) -> Any:
        sources = filter(None, (self._source(name, before) for name in call.names))
        return self.folder, str(call), *(self.key(step.call, at) for at, _, step in sources)

    def run(self, call: Call, place: Place, before: int | None = None) -> Any:
        key = self.key(call, before), self.style if before is None else ""
        if key in self.failed:
            raise Stopped
        given = {name: self.variable(name, before) for name in ("pd", *call.names)}

        def make() -> Any:
            if stage := _STAGES.get(call.function):
                self.report(Stage(stage))
            return call.run(given.get)

        try:
            return self.noted(place, *self.memory.get(call.function, key, make))
        except GlmReportError as error:
            self.failed.add(key)
            self.report(problem(place, str(error), self.names))
            raise Stopped from None

    def noted(self, place: Place, value: Any, messages: list[str]) -> Any:
        for message in messages:
            self.report(problem(place, message, self.names, stops=False))
        return value

    def _source(self, name: str, before: int | None) -> tuple[int, Place, Step] | None:
        """The last step that assigned a variable."""
        found = [(at, *own) for at, own in enumerate(self.steps[:before]) if own[1].target == name]
        return found[-1] if found else None

    def variable(self, name: str, before: int | None = None) -> Any:
        if source := self._source(name, before):
            at, place, step = source
            return self.run(step.call, place, at)
        return {"gr": glmreport, "pd": pd}[name]
