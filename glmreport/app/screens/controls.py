"""The controls. Each names the path in the state that it edits, and app.js sends the change."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from htmltools import Tag, TagAttrs, TagChild, tags

from glmreport.app.columns import Column, Level
from glmreport.app.edits import Edit, Path, State
from glmreport.app.messages import Problem
from glmreport.app.progress import Progress
from glmreport.app.reports import Stage
from glmreport.app.study import Study
from glmreport.app.workspace import Download

MOST_LISTED = 100
_RULES = {
    "row": (r"\s*[1-9]\d*\s*", "Give a row’s number, counting from 1."),
    "rows": (r"([,;\s]*[1-9]\d*\b)*[,;\s]*", "Give rows’ numbers, divided by commas."),
    "any": (
        r"([,;\s]*[\-−]?(\d+(\.\d+)?|\.\d+)(?![^,;\s]))*[,;\s]*",
        "Give numbers, as in 1.5, 3.",
    ),
}
Options = Iterable[tuple[Any, str]]


@dataclass(frozen=True)
class Shown:
    state: State
    study: Study
    progress: Progress
    download: Download | None
    can_undo: bool

    def steady(self, pages: bool) -> "Shown":
        """Without what changes many times in each job: the stage's words, and perhaps the pages."""
        progress = replace(self.progress, stage=self.progress.stage and Stage(""))
        return replace(self, progress=progress if pages else replace(progress, pages={}, drawn={}))

    def problems(self, *places: str | int) -> list[Problem]:
        """Without any button that would hold a variable which the results follow."""
        model = self.study.models[self.state.model]
        followed = [("held", name) for name in (model.focal, *model.by)]
        return [
            replace(own, fixes=tuple(f for f in own.fixes if f.edits[0].path[-2:] not in followed))
            for own in self.progress.problems
            if own.place in places
        ]

    def name(self, name: str) -> str:
        """A variable in a list: its name, and any label that says more."""
        label = self.study.columns[name].label
        return f"{name} — {label}" if label and label.casefold() != name.casefold() else name

    def variables(self, names: Iterable[str], none: str = "") -> Options:
        return [*([(None, none)] if none else ()), *((name, self.name(name)) for name in names)]

    def matching(self, columns: Iterable[Column]) -> list[Column]:
        wanted = self.state.view.search.strip().casefold()
        return [own for own in columns if wanted in f"{own.name} {own.label}".casefold()]


def key(*parts: Any) -> str:
    """An id that stays with a control, whatever characters its path has."""
    return "c" + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def _bound(path: Path, action: str = "set", *more: Any) -> TagAttrs:
    return {"id": key(path, *more), "data-path": json.dumps(path), "data-action": action}


def field(label: str, control: Tag, hint: TagChild = None) -> Tag:
    name = tags.label(label, {"for": control.attrs["id"]})
    rule = (
        tags.p(control.attrs["title"], class_="alert error rule")
        if "pattern" in control.attrs
        else None
    )
    return tags.div(name, control, rule, note(hint) if hint else None, class_="field")


def section(title: str, *children: TagChild) -> Tag:
    return tags.section(tags.h2(title), *children, id=key("section", title))


def note(*words: TagChild) -> Tag:
    return tags.p(*words, class_="note")


def select(path: Path, options: Options, chosen: Any, label: str | None = None) -> Tag:
    each = (
        tags.option(words, value=json.dumps(value), selected=value == chosen)
        for value, words in options
    )
    return tags.select(_bound(path), *each, aria_label=label)


def text(
    path: Path, value: Any, usual: str = "", label: str | None = None, kind: str = "text"
) -> Tag:
    """A box for text, a number, or a tuple of values. `usual` shows what an empty one means."""
    action = "list" if isinstance(value, tuple) else "set"
    shown = ", ".join(map(_typed, value)) if isinstance(value, tuple) else _typed(value)
    attributes: TagAttrs = {
        "type": kind,
        "value": shown,
        "placeholder": usual,
        "autocomplete": "off",
    }
    # A browser's spelling service may send what is typed elsewhere.
    return tags.input(
        _bound(path, action),
        attributes,
        spellcheck="false",
        aria_label=label,
        step="any" if kind == "number" else None,
    )


def numbers(path: Path, value: Any, usual: str, rule: str) -> Tag:
    """A box that sends nothing until it keeps one of the `_RULES`, which its field then states."""
    box, (pattern, title) = text(path, value, usual), _RULES[rule]
    box.attrs.update(pattern=pattern, title=title)
    return box if isinstance(value, tuple) else box.add_class("number")


def _typed(value: Any) -> str:
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def slider(path: Path, value: float, low: float, high: float, step: float) -> Tag:
    limits: TagAttrs = {"min": str(low), "max": str(high), "step": str(step)}
    return tags.input(_bound(path), limits, type="range", value=str(value))


def check(path: Path, on: bool, *words: TagChild) -> Tag:
    box = tags.input(_bound(path), type="checkbox", checked=on)
    return tags.label(box, tags.span(*words), class_="check")


def member(path: Path, value: Any, on: bool, label: str | None = None) -> Tag:
    """A box that puts a value in a list."""
    own: TagAttrs = {"type": "checkbox", "value": json.dumps(value), "aria-label": label}
    return tags.input(_bound(path, "add", value), own, checked=on)


def radio(path: Path, value: Any, on: bool, label: str | None = None) -> Tag:
    own: TagAttrs = {
        "type": "radio",
        "name": key(path),
        "value": json.dumps(value),
        "aria-label": label,
    }
    return tags.input(_bound(path, "set", value), own, checked=on)


def radios(path: Path, label: str, options: Mapping[Any, tuple[str, str]], chosen: Any) -> Tag:
    """Each option has a title and a reason."""
    each = (
        tags.label(
            radio(path, value, value == chosen),
            tags.span(tags.b(title), " ", tags.small(reason)),
            class_="check",
        )
        for value, (title, reason) in options.items()
    )
    return tags.div(*each, role="radiogroup", aria_label=label, class_="radios", id=key("of", path))


def button(
    words: TagChild, *edits: Edit, kind: str = "", label: str | None = None, **more: Any
) -> Tag:
    own = {"id": key("button", label or str(words), edits[0].path), "data-edits": json.dumps(edits)}
    return tags.button(
        words, own | more, type="button", class_=kind or None, aria_label=label, title=label
    )


def command(words: TagChild, name: str, kind: str = "", **more: Any) -> Tag:
    return tags.button(
        words,
        {"data-command": name},
        more,
        type="button",
        class_=kind or None,
        id=key("command", name, kind, *more),
    )


def go(screen: str) -> Edit:
    return Edit("set", ("view", "screen"), screen)


def remover(edit: Edit, label: str) -> Tag:
    return button("×", edit, kind="icon", label=label)


def picker(shown: Shown, title: str, path: Path, among: list[Column], chosen: Iterable[str]) -> Tag:
    """A list of variables to tick, which can be searched."""
    found, ticked = shown.matching(among), set(chosen)
    boxes = (
        tags.label(
            member(path, own.name, own.name in ticked),
            tags.span(shown.name(own.name)),
            class_="check",
        )
        for own in found[:MOST_LISTED]
    )
    find = search(shown) if len(among) > 12 else None
    listed = tags.div(*boxes, more(len(found)), class_="choices", role="group", aria_label=title)
    return tags.details(tags.summary(title), find, listed, open=not ticked, id=key("picker", path))


def search(shown: Shown) -> Tag:
    return text(
        ("view", "search"), shown.state.view.search, "Find a variable", "Find a variable", "search"
    )


def more(found: int) -> Tag | None:
    if found > MOST_LISTED:
        return note(
            f"{found - MOST_LISTED:,} more are not listed. Type part of a name to find one."
        )
    return None if found else note("No variable matches.")


def alerts(problems: Iterable[Problem], *extra: TagChild) -> list[Tag]:
    return [
        tags.div(
            tags.p(own.text),
            *(button(fix.words, *fix.edits) for fix in own.fixes),
            *extra,
            class_="alert error" if own.stops else "alert warning",
            role="alert" if own.stops else "note",
            id=key("alert", own.text),
        )
        for own in problems
    ]


def level_name(level: Level) -> str:
    return f"{level.words} ({level.value})" if level.words else str(level.value)


def levels(column: Column, none: str) -> Options:
    return [(None, none), *((own.value, level_name(own)) for own in column.levels)]


def figure(number: float) -> str:
    """A number for the controls, to about four figures."""
    return (f"{number:,.0f}" if abs(number) >= 9999.5 else f"{number:.4g}").replace("-", "−")
