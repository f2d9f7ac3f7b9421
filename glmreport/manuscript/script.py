"""A draft's code as records, which are either printed as Python or carried out directly.

The app's preview carries out the very calls that its project prints, so no text is ever evaluated.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

_WIDTH = 88


@dataclass(frozen=True)
class Name:
    """A variable of the script, such as `data`."""

    name: str


@dataclass(frozen=True)
class Call:
    """`owner.function(*arguments, **keywords)`, on plain values, names and other calls.

    >>> call = Call("text", "replace", (Name("old"), 'a "b"'))
    >>> print(call)
    text.replace(old, 'a "b"')
    >>> call.run({"text": "x!", "old": "x"}.get)
    'a "b"!'
    """

    owner: str
    function: str
    arguments: tuple[Any, ...] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        keywords = (f"{key}={literal(value)}" for key, value in self.keywords.items())
        words = ", ".join([*map(literal, self.arguments), *keywords])
        return f"{self.owner}.{self.function}({words})"

    @property
    def names(self) -> list[str]:
        """The variables that it is called on or given."""
        return [self.owner, *(own.name for own in self.arguments if isinstance(own, Name))]

    def run(self, variable: Callable[[str], Any]) -> Any:
        def value(given: Any) -> Any:
            if isinstance(given, Name):
                return variable(given.name)
            if isinstance(given, dict):
                return {key: value(own) for key, own in given.items()}
            return given.run(variable) if isinstance(given, Call) else given

        function = getattr(variable(self.owner), self.function)
        return function(*map(value, self.arguments), **value(dict(self.keywords)))


def gr(function: str, /, *arguments: Any, **keywords: Any) -> Call:
    """A call of a public function."""
    return Call("gr", function, arguments, keywords)


@dataclass(frozen=True)
class Step:
    """`target = call`. With an `offer`, which says why one might want it, it is only a comment."""

    target: str
    call: Call
    offer: str = ""
    #: Comments on keywords whose mappings the author will edit, and so get a line for each entry.
    remarks: Mapping[str, str] = field(default_factory=dict)
    #: For those keywords, further entries that wait as comments.
    prompts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def __str__(self) -> str:
        line = f"{self.target} = {self.call}"
        if self.offer:
            return f"# {self.offer}\n# {line}"
        mapping = any(isinstance(own, dict) for own in self.call.arguments)
        if not self.remarks and not (mapping and len(line) > _WIDTH):
            return line
        opening = f"{self.target} = {self.call.owner}.{self.call.function}("
        return "\n".join([opening, *(f"    {own}" for own in self._lines()), ")"])

    def _lines(self) -> Iterator[str]:
        given = {f"{key}=": value for key, value in self.call.keywords.items()}
        for start, value in [*(("", own) for own in self.call.arguments), *given.items()]:
            key, line = start[:-1], f"{start}{literal(value)},"
            if not isinstance(value, dict) or (len(line) <= _WIDTH and key not in self.remarks):
                yield line
                continue
            yield f"{start}{{  # {self.remarks[key]}" if key in self.remarks else f"{start}{{"
            for mark, entries in (("", value), ("# ", self.prompts.get(key, {}))):
                yield from (f"    {mark}{literal(k)}: {literal(v)}," for k, v in entries.items())
            yield "},"


def literal(value: Any) -> str:
    """Python on one line, with text in double quotes where that needs no more escapes."""
    if isinstance(value, Name | Call):
        return value.name if isinstance(value, Name) else str(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if not isinstance(value, str) or '"' in value:
        return repr(value)
    return f'"{repr(value)[1:-1]}"'
