"""What the page asks for: one change at a path in the state, which is then validated whole."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from pydantic import Field

from glmreport.app.choices import Choices, Record

Path = tuple[str | int, ...]
Screen = Literal["data", "model", "sample", "predictions", "download"]
Tab = Literal["results", "predictions", "method", "checks", "comparison", "code"]

_LONGEST_RANGE = 200
# The tab that shows the effect of each screen's choices.
_TABS = {"model": "results", "sample": "method", "predictions": "predictions"}
# The fields that mean nothing once another beside them has changed.
_DEPENDENTS = {
    "outcome": ("family", "event", "trials"),
    "focal": ("points",),
    "variable": ("value",),
    "sheet": ("header", "skip"),
}


class Edit(NamedTuple):
    """A "list" is typed text, of several values. A "drop" takes out the item at the path."""

    action: Literal["set", "list", "add", "remove", "drop"]
    path: Path
    value: Any = None


class View(Record):
    """What is on the screen, which no result depends on."""

    screen: Screen = "data"
    tab: Tab = "results"
    model: int = 0
    variable: str | None = None
    search: str = ""
    #: The `_DEPENDENTS` of earlier values, since arrow keys pass over every option of a menu.
    aside: dict[str, dict[str, Any]] = Field(default_factory=dict)


class State(Record):
    choices: Choices
    view: View = View()

    @property
    def model(self) -> int:
        return max(0, min(self.view.model, len(self.choices.models) - 1))

    def edited(self, edits: Iterable[Edit]) -> "State":
        """The state after these edits. One that leaves it invalid raises a ValueError."""
        whole = self.model_dump(mode="json")
        for edit in edits:
            try:
                _apply(whole, edit)
            except (LookupError, TypeError, AttributeError) as error:
                raise ValueError(f"There is nothing to {edit.action} at {edit.path}.") from error
        if (screen := whole["view"]["screen"]) != self.view.screen:
            whole["view"] |= {"tab": _TABS.get(screen, self.view.tab), "search": ""}
        return State.model_validate(whole)


def _apply(whole: dict[str, Any], edit: Edit) -> None:
    *above, last = edit.path
    home: Any = whole
    for key in above:
        home = home.setdefault(key, {}) if isinstance(home, dict) else home[key]
    if edit.action == "drop":
        del home[last]
    elif edit.action == "add":  # a value once, but any number of rows to fill in
        items = home.setdefault(last, [])
        items += (
            [edit.value] if isinstance(edit.value, dict | list) or edit.value not in items else []
        )
    elif edit.action == "remove":
        home[last] = [item for item in home.get(last, ()) if item != edit.value]
    else:
        value = list(_listed(edit.value)) if edit.action == "list" else edit.value
        if isinstance(home, dict) and above[-1:] not in (["held"], ["shapes"], ["words"]):
            aside, fields = whole["view"]["aside"], _DEPENDENTS.get(str(last), ())
            if fields and home.get(last) != value:
                own = {field: home.pop(field) for field in fields if field in home}
                aside[repr((edit.path, home.get(last)))] = own
                home |= aside.pop(repr((edit.path, value)), {})
        home[last] = value


def _listed(text: str) -> Iterator[int | float | str]:
    """Commas divide any values, and spaces numbers. A range is SPSS's, as in 97 thru 99."""
    for piece in filter(str.strip, re.split("[,;]", text)):
        match [_typed(word) for word in piece.split()]:
            case [int(low), "thru" | "THRU", int(high)] if 0 <= high - low < _LONGEST_RANGE:
                yield from range(low, high + 1)
            case numbers if not any(isinstance(own, str) for own in numbers):
                yield from numbers
            case _:
                yield piece.strip()


def _typed(word: str) -> int | float | str:
    if re.fullmatch(r"[-−]?(0|[1-9]\d*)?(\.\d+)?", word):
        for kind in (int, float):
            with suppress(ValueError):
                return kind(word.replace("−", "-"))
    return word
