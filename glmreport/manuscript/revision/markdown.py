"""A paragraph of Markdown as the characters that it prints, and back again.

Pandoc keeps no positions and rewrites what it reads, so it cannot change one word of a source.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from glmreport.manuscript.revision.word import BOLD, ITALIC, LOWERED, RAISED, STRUCK

ELEMENT = "\ufdef"  # stands for whatever an element prints
Markup = tuple[str, str]  # what opens and closes emphasis or a link

_FLAGS = {"**": BOLD, "*": ITALIC, "~~": STRUCK, "^": RAISED, "~": LOWERED, "__": BOLD, "_": ITALIC}
_BRACKETS = r"\[(?:\\.|[^][\\]|\[[^][]*\])*\]"
_TARGET = r"(?:\((?:[^()]|\([^()]*\))*\)(?:\{[^{}]*\})?|\{[^{}]*\})"
_KEY = r"(?<![\w\\])@(?:\{[^{}]*\}|\w+(?:[-:.#$%&+?<>~/]\w+)*)"
# An equation is never deleted for being missing: some programs lose them when they save a file.
_MATH = r"\$\$.*?\$\$|\$(?=\S)(?:\\.|[^$\\])+(?<=\S)\$(?!\d)"
_SYNTAX = {
    "hidden": r"<!--.*?-->|</?[A-Za-z][^<>]*>|\\[A-Za-z]+(?:\{[^{}]*\})*",
    "computed": r"`\{\w+\}[ \t][^`]+`|\{\{<.*?>\}\}",
    "fixed": rf"\^{_BRACKETS}|\[\^[^]\s]+\]|!{_BRACKETS}{_TARGET}?|\{{[#.][^{{}}]*\}}|{_MATH}",
    "link": rf"(?P<words>{_BRACKETS})(?P<target>{_TARGET})",
    "whole": (
        r"(?P<ticks>`+).+?(?P=ticks)(?:\{[^{}]*\})?"
        rf"|(?=\[[^][]*?{_KEY}){_BRACKETS}|{_KEY}(?: \[[^][@]*\](?![({{]))?"
    ),
    "space": r"(?:\\?[ \t]*\n(?:[ \t]*>)*|[ \t])+",
    "escape": r"\\[^\w\n]|\\_",
    "entity": r"&#?\w+;",
    "delimiter": r"\*+|_+|~+|\^",
    "text": r"---|--|\.\.\.|.",
}
_ADDRESS = r"<(?:\w+:|[\w.+-]+@)[^\s<>]+>"
_TOKEN = re.compile(
    "|".join(f"(?P<{name}>{pattern})" for name, pattern in _SYNTAX.items()), re.DOTALL
)
# No escape is safe for these: Quarto finds them in an option's printed text, and has its own
# spelling for one in any text.
SHORTCODE = re.compile(r"\{\{<|b58fc729-690b-4000-b19f-365a4093b2ff")
_LOOSE_LINK = re.compile(r"(?<!\\)\[\s|\s\]")  # Pandoc trims the text of a link
_TYPOGRAPHY = {"---": "—", "--": "–", "...": "…", "\\ ": "\u00a0"}
# What would make a list, a quotation or a fence of a line that starts with it.
_BLOCK_START = re.compile(
    r"(?m)^([ \t>]*)(\(?(?:\d+|[A-Za-z]|[ivxIVX]+)(?=[.)](?:\s|$))|Table(?=:)|(?=[-+:=%]))"
)


@dataclass(frozen=True)
class Unit:
    """One printed character, or one element that prints something else, such as a citation.

    An element's `kind` is "hidden", "computed", "fixed", or "whole" if it may be deleted whole.
    """

    character: str
    source: str
    markup: tuple[Markup, ...] = ()
    kind: str = "text"

    @property
    def emphasis(self) -> int:
        return sum({_FLAGS.get(opening, 0) for opening, _ in self.markup})

    def emphasized(self, add: int, remove: int = 0) -> "Unit":
        kept = [pair for pair in self.markup if not _FLAGS.get(pair[0], 0) & remove]
        wanted = add & ~self.emphasis
        new = [(mark, mark) for mark, flag in _FLAGS.items() if flag & wanted and "_" not in mark]
        return replace(self, markup=(*kept, *new))


def printed(units: Sequence[Unit]) -> str:
    return "".join(unit.character for unit in units)


def literal(text: str) -> Iterator[Unit]:
    """Text that stays text, whatever it holds."""
    for i, character in enumerate(text):
        is_special = (
            character in "\\*_[]<>$~^@{}#|"
            or (character == "&" and text[i + 1 : i + 2] != " ")
            or (character in "-." and text[i - 1 : i] == character)
        )
        # Quarto looks for code before it reads escapes, so a backtick is never written.
        yield Unit(character, "&#96;" if character == "`" else "\\" * is_special + character)


def parse(source: str) -> list[Unit]:
    units: list[Unit] = []
    opened: list[tuple[str, int]] = []  # each delimiter, and the unit at which it stands
    for found in _TOKEN.finditer(source):
        kind, text = str(found.lastgroup), found[0]
        if kind == "link":
            link = ("[", "]" + found["target"])
            units += [replace(u, markup=(link, *u.markup)) for u in parse(found["words"][1:-1])]
        elif kind == "delimiter":
            before, after = source[: found.start()][-1:], source[found.end() :][:1]
            _delimit(text, before, after, units, opened)
        elif kind == "entity" and len(html.unescape(text)) == 1:
            units.append(Unit(html.unescape(text), text))
        elif kind in ("space", "escape", "text"):
            units.append(Unit(" " if kind == "space" else _TYPOGRAPHY.get(text, text[-1]), text))
        else:
            is_whole = kind == "entity" or re.fullmatch(_ADDRESS, text)
            units.append(Unit(ELEMENT, text, kind="whole" if is_whole else kind))
    for mark, place in reversed(opened):  # never closed, so printed
        units[place:place] = [Unit(character, character) for character in mark]
    return units


def _delimit(
    run: str, before: str, after: str, units: list[Unit], opened: list[tuple[str, int]]
) -> None:
    """Close what this run of asterisks or the like closes, and open the rest."""
    is_underscore = run[0] == "_"
    while opened and run.startswith(opened[-1][0]) and not (is_underscore and after.isalnum()):
        mark, start = opened[-1]
        has_space = mark in "^~" and " " in printed(units[start:])
        is_bold_within = len(run) == 2 and len(mark) == 1 and run not in dict(opened)
        if not before.strip() or has_space or is_bold_within:
            break
        units[start:] = [replace(u, markup=((mark, mark), *u.markup)) for u in units[start:]]
        run = run.removeprefix(opened.pop()[0])
    if after.strip() and len(run) <= 3 and not (is_underscore and before.isalnum()):
        opened += [(mark, len(units)) for mark in (run[:2], run[2:]) if mark]
    else:
        units += [Unit(character, character) for character in run]


def write(units: Sequence[Unit], original: str = "") -> str | None:
    """Markdown that prints these units, or None if it would be read back as anything else."""
    units = _tidied(units)
    if SHORTCODE.search(printed(units).replace(ELEMENT, "")):
        return None
    if not _raised_markup(units) <= _raised_markup(parse(original)):
        return None
    starts = {(i == 0, line.lstrip()[:4]) for i, line in enumerate(original.split("\n"))}
    asterisks = {("_", "_"): ("*", "*"), ("__", "__"): ("**", "**")}  # these work within a word
    for spelling in ({}, asterisks):
        text = _joined(
            [replace(u, markup=tuple(spelling.get(m, m) for m in u.markup)) for u in units]
        )
        text = "\n".join(
            line if (i == 0, line.lstrip()[:4]) in starts else _BLOCK_START.sub(r"\1\2\\", line)
            for i, line in enumerate(text.split("\n"))
        )
        loses_a_space = len(_LOOSE_LINK.findall(text)) > len(_LOOSE_LINK.findall(original))
        if _meaning(parse(text)) == _meaning(units) and not loses_a_space:
            return text
    return None


def _raised_markup(units: Sequence[Unit]) -> set[str]:
    """Pandoc reads a superscript or subscript twice, the second time without its escapes."""
    groups = groupby(units, lambda unit: bool(unit.emphasis & (RAISED | LOWERED)))
    texts = {printed(list(group)) for is_script, group in groups if is_script}
    return {t for t in texts if t.strip("*") and any(u.source != u.character for u in literal(t))}


def _meaning(units: Sequence[Unit]) -> list[tuple[str, int]]:
    return [
        (u.character if u.kind == "text" else u.source, 0 if u.character.isspace() else u.emphasis)
        for u in units
    ]


def _tidied(units: Sequence[Unit]) -> list[Unit]:
    """One space between words and none at the ends, with no emphasis that starts or ends there."""
    groups = [list(group) for _, group in groupby(units, lambda unit: unit.character == " ")]
    tidy: list[Unit] = []
    for i, group in enumerate(groups):
        if group[0].character != " ":
            tidy += group
        elif 0 < i < len(groups) - 1:
            space = max(group, key=lambda unit: "\n" in unit.source)
            sides = (groups[i - 1][-1].markup, groups[i + 1][0].markup)
            shared = [m for m in space.markup if all(m in s for s in sides) and m[0] not in "^~"]
            tidy.append(replace(space, markup=tuple(shared)))
    return tidy


def _joined(units: Sequence[Unit]) -> str:
    text = ""
    opened: list[Markup] = []
    for unit in [*units, Unit("", "")]:
        while not set(opened) <= set(unit.markup):
            text += opened.pop()[1]
        for markup in unit.markup:
            if markup not in opened:
                opened.append(markup)
                text += markup[0]
        text += unit.source
    return text
