"""The passages that an author typed, each with its lines, and writing changed ones back."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import yaml

from glmreport.manuscript.cells import Line, Prose, joined, read_body, read_header
from glmreport.manuscript.revision.markdown import Unit, parse

_PRINTED_OPTIONS = ("title", "subtitle", "author-note", "abstract")
_PREFIXES = {
    "heading": r" *#{1,6} +",
    "list": r" *(?:[-+*]|\(?(?:\d+|[a-z#])[.)]) +",
    "quote": r" *(?:> ?)+",
    "note": r"\[\^[^]\s]+\]: *",
    "text": r" *",
}
_DIVIDER = re.compile(r"[\s>]*|\s*(?::::.*|\{\{<[^>]*>\}\}\s*)")
_NOT_PROSE = re.compile(r"(?m)\A\s*(?:[|:]|Table:|!\[)|^[\s|+:]*[-=]{3,}[-=\s|+:]*$")
_BLOCKS = re.compile(r"(?ms)^ *(`{3,}|~{3,}).*?^ *\1[`~]* *$|^ *<!--.*?--> *$")
_COMMENT_OR_MATH = re.compile(r"(?s)<!--.*?-->|\$\$.*?\$\$")


@dataclass(frozen=True)
class Passage:
    """A paragraph, heading or item of a list. `option` names the YAML option that holds it."""

    text: str
    kind: str
    level: int = 0
    option: str = ""
    prefix: str = ""
    suffix: str = ""
    lines: tuple[Line, ...] = ()

    @cached_property
    def units(self) -> list[Unit]:
        return parse(self.text)

    @property
    def file(self) -> Path:
        return self.lines[0].file

    @property
    def source(self) -> str:
        return joined(self.lines)

    @property
    def has_room(self) -> tuple[bool, bool]:
        """Whether the lines before it and after it are blank."""
        lines = [b"", *self.file.read_bytes().splitlines(), b""]
        return not lines[self.lines[0].number - 1].strip(), not lines[
            self.lines[-1].number + 1
        ].strip()

    def adjoins(self, following: "Passage") -> bool:
        """Whether only blank lines come between the two."""
        start, end = self.lines[-1].number, following.lines[0].number - 1
        between = b"".join(self.file.read_bytes().splitlines()[start:end])
        return self.file == following.file and start <= end and not between.strip(b" \t>")

    @property
    def runs_in(self) -> bool:
        """Whether it is printed in one paragraph with the passage after it."""
        return self.level >= 4

    @property
    def separator(self) -> str:
        """What comes between it and another of its kind."""
        return {"list": "\n", "quote": f"\n{self.prefix.rstrip()}\n"}.get(self.kind, "\n\n")

    def holding(self, text: str) -> str:
        """Its lines, with other Markdown in place of its own."""
        text = json.dumps(text, ensure_ascii=False) if self.kind == "value" else text
        return self.prefix + text + self.suffix


def read_passages(document: Path) -> list[Passage]:
    body = (part for part in read_body(document) if isinstance(part, Prose))
    return [*_options(read_header(document)), *(p for part in body for p in _passages(part.lines))]


def _options(header: list[Line]) -> Iterator[Passage]:
    root = yaml.compose(joined(header), yaml.BaseLoader)
    nodes = {k.value: v for k, v in root.value} if isinstance(root, yaml.MappingNode) else {}
    for option in _PRINTED_OPTIONS:
        if not isinstance(node := nodes.get(option), yaml.ScalarNode):
            continue
        start, end = node.start_mark, node.end_mark
        if node.style in ("|", ">"):
            for passage in _passages(header[start.line + 1 : end.line + bool(end.column)]):
                kind = "folded" if node.style == ">" else passage.kind
                yield replace(passage, option=option, kind=kind)
        else:
            lines = tuple(header[start.line : end.line + 1])
            prefix, suffix = lines[0].text[: start.column], lines[-1].text[end.column :]
            yield Passage(node.value.strip(), "value", 0, option, prefix, suffix, lines)


def _passages(lines: Sequence[Line]) -> Iterator[Passage]:
    def blank(found: re.Match[str]) -> str:
        is_more_than_a_comment = "-->" in found[0].rstrip()[:-3] and not found[1]
        return found[0] if is_more_than_a_comment else "\n" * found[0].count("\n")

    # A comment or an equation may hold a blank line that ends no paragraph.
    text = _BLOCKS.sub(blank, joined(lines))
    text = _COMMENT_OR_MATH.sub(lambda found: "x" + "\nx" * found[0].count("\n"), text)
    block: list[Line] = []
    for line, shape in zip(lines, text.split("\n"), strict=False):
        kind = _prefix(block[0].text)[0] if block else ""
        is_next = kind in ("list", "note") and _prefix(shape)[0] == kind
        if block and (
            _DIVIDER.fullmatch(shape) or is_next or kind == "heading" or line.file != block[0].file
        ):
            yield from _passage(block)
            block = []
        if not _DIVIDER.fullmatch(shape):
            block.append(line)
    yield from _passage(block)


def _prefix(text: str) -> tuple[str, str]:
    found = ((kind, re.match(pattern, text)) for kind, pattern in _PREFIXES.items())
    return next((kind, match[0]) for kind, match in found if match)


def _passage(lines: list[Line]) -> Iterator[Passage]:
    if lines and not _NOT_PROSE.search(text := joined(lines)):
        kind, prefix = _prefix(text)
        ending = re.search(
            r"( +#+)?( *(?<!\\)\{[^{}]*\})?\s*\Z" if kind == "heading" else r"\s*\Z", text
        )
        suffix = ending[0] if ending else ""
        level = prefix.count("#") if kind == "heading" else 0
        words = text[len(prefix) : len(text) - len(suffix)]
        yield Passage(words, kind, level, "", prefix, suffix, tuple(lines))


@dataclass(frozen=True)
class Splice:
    """New text for the lines `first` to `last` of a file. None removes them."""

    file: Path
    first: int
    last: int
    text: str | None


def spliced(file: Path, splices: Sequence[Splice]) -> bytes:
    """The file with these changes. Every other line keeps its bytes, its ending included."""
    data = file.read_bytes()
    start = b"\xef\xbb\xbf" if data.startswith(b"\xef\xbb\xbf") else b""
    lines = data.removeprefix(start).splitlines(keepends=True)
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    for splice in sorted(splices, key=lambda splice: -splice.first):
        first, last = splice.first - 1, min(splice.last, len(lines))
        if splice.text is None:
            is_apart = not b"".join([*lines[first - 1 : first], *lines[last : last + 1]]).strip()
            del lines[first : last + is_apart]
        else:
            ending = lines[last - 1][len(lines[last - 1].rstrip(b"\r\n")) :]
            lines[first:last] = [splice.text.encode().replace(b"\n", newline) + ending]
    return start + b"".join(lines)
