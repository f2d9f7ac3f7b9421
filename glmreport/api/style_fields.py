"""A style from what a user wrote: a built-in one's name, or changes to one."""

import re
from collections.abc import Mapping
from dataclasses import fields, replace
from numbers import Real
from string import Formatter
from typing import Any

from glmreport.errors import SpecificationError, unknown
from glmreport.styles.journals import STYLES
from glmreport.styles.style import Style
from glmreport.typeset.text import italic

_FIELDS = [own.name.replace("_", "-") for own in fields(Style) if own.name != "name"]
_RANGES = {
    "p-decimals": range(2, 4),
    "words-below": range(11),
    "coefficient-decimals": range(2, 7),
    "grouped-from": range(10**15),
}
_OPTIONAL = {"level", "null"}


def style_from(option: Any) -> Style:
    """The value of `journal-style`. Its `layout` is left to the extension."""
    given = option if isinstance(option, Mapping) else {"base": option}
    given = {str(key).replace("_", "-"): value for key, value in given.items() if key != "layout"}
    name = given.pop("base", None)
    if (base := STYLES.get("apa" if name is None else str(name).lower())) is None:
        raise unknown("journal style", name, STYLES)
    if strays := [key for key in given if key not in _FIELDS]:
        raise unknown("field of a journal style called", strays[0], ["base", "layout", *_FIELDS])
    changes = {key.replace("-", "_"): _checked(key, value, base) for key, value in given.items()}
    if "interval" in changes and base.signed_interval == base.interval:
        changes.setdefault("signed_interval", changes["interval"])
    return replace(base, **changes)


def _checked(key: str, value: Any, base: Style) -> Any:
    name = key.replace("-", "_")
    usual = getattr(base, name)
    is_list = isinstance(value, list | tuple)
    if isinstance(usual, bool):
        fits, wanted = isinstance(value, bool), "true or false"
    elif isinstance(usual, int):
        own = _RANGES[key]
        fits = isinstance(value, int) and not isinstance(value, bool) and value in own
        wanted = f"a whole number from {own[0]} to {own[-1]:,}"
    elif key == "stars":
        fits = is_list and all(isinstance(own, Real) and 0 < float(own) < 1 for own in value)
        wanted = "a list of significance levels, such as [0.05, 0.01], or [] for no stars"
        value = tuple(sorted(set(value), reverse=True)) if fits else value
    elif isinstance(usual, tuple):
        fits, wanted = is_list, "a list"
        value = tuple(map(str, value)) if fits else value
    elif isinstance(usual, Mapping):
        fits = isinstance(value, Mapping) and all(
            isinstance(own, str) and old for old, own in value.items()
        )
        wanted = "a mapping from APA’s form to the text that replaces it"
        value = (
            {**usual, **{_marked(str(k)): _marked(v) for k, v in value.items()}} if fits else value
        )
    else:
        names = set().union(*(_slots(getattr(own, name)) or () for own in STYLES.values()))
        slots = _slots(value) if isinstance(value, str) else None
        fits = slots is not None and names - _OPTIONAL <= slots <= names
        fits = fits and (key != "percent" or bool(value.strip()))
        wanted = "text in quotation marks" + (
            f" with {' and '.join(f'{{{own}}}' for own in sorted(names))}" if names else ""
        )
        value = _marked(value) if fits else value
    if not fits:
        raise SpecificationError(f"A journal style’s {key} is {wanted}, not {value!r}.")
    return value


def _slots(template: str) -> set[str] | None:
    """The names in a template's braces, unless it has more in them than names."""
    try:
        found = [parts[1:] for parts in Formatter().parse(template) if parts[1] is not None]
    except ValueError:
        return None
    return None if any(any(rest) for _, *rest in found) else {str(own[0]) for own in found}


def _marked(text: str) -> str:
    return re.sub(r"\*([^*]+)\*", lambda found: italic(found[1]), text)
