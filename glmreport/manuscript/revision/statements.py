"""The numbers that a document's code printed, in the sentences and table cells that hold them.

They are read from the executed notebook, so they are the same for every format, and they include
those that the author's own code printed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html.parser import HTMLParser
from typing import Any

from glmreport.manuscript.cells import INLINE
from glmreport.manuscript.revision.alignment import plain
from glmreport.manuscript.revision.history import fingerprint
from glmreport.manuscript.revision.markdown import ELEMENT, parse, printed

NUMBER = "#"  # stands for one among a statement's words

_NUMBER = re.compile(
    r"(?:[<>] ?)?(?<![\w.%])[-−]?(?:\d+(?:,\d{3})*(?:\.\d+)*|\.\d+)(?:e[-+]?\d+)?(?!\w)%?\**"
)
_FENCE = re.compile(r"(?ms)^(`{3,}) *([^\n]*)\n(.*?)^\1 *$")
_HIDDEN = re.compile(r"(?s)<!--.*?-->")
_SENTENCE_END = re.compile(r"(?<=[.?!]) (?=[A-Z])")
_RATIO = re.compile(r"\b(?:[aA]?OR|I?RR|RRR|HR)s?\b|(?i:\bratios?\b)|\btimes\b")
_SIZE = re.compile(
    r"(?:(?:\w+\.)?format_number\()?(?:(?:.*\.)?(?:[nN]|nobs)|n_\w+|len\([^/]*\)|.*\.shape\[0\])\)?"
)
# What stands before a limit: "[1.2, ", or in AMA's style "CI, 1.2-" or "(−5 to ".
_LOWER = re.compile(r"(?:\[|CI, )$")
_UPPER = re.compile(r"\[[^][ ]+, $|(?:CI, |\()[-−]?[\d.,]+%?(?:-| to )$")
_BETWEEN_LIMITS = re.compile(r"(?:-| to )[-−]?[\d.,]+%?\)")
_HEADING = re.compile(r"(?:^| )(?:(?P<p>[pP](?:[- ][vV]alue)?)|(?P<n>[nN]|No\.|Observations))$")
_NEAR = 100  # characters
_CONTEXT = 7  # words before a number, which say which one is meant


@dataclass(frozen=True)
class Number:
    """As printed. Its `role` is "p", "n", "ratio", "limit", "ratio limit", "alpha" or nothing."""

    text: str
    role: str
    label: str = ""


@dataclass(frozen=True)
class Statement:
    """A sentence, an inline value or a table's cell.

    `code` and `keys` are fingerprints by which it is known in another render, the surest key first.
    """

    code: str
    keys: list[str]
    words: list[str]
    numbers: list[Number]
    place: str = ""


def statements(notebook: Any) -> list[Statement]:
    found: list[Statement] = []
    heading = "The start"
    for cell in notebook.cells if notebook else ():
        if cell.cell_type == "raw":
            abstract = cell.metadata.get("abstract", {"text": "", "values": []})
            found += _inline(abstract["text"], abstract["values"], "Abstract")
        elif cell.cell_type == "markdown":
            for paragraph in re.split(r"\n\s*\n", _HIDDEN.sub("", cell.source)):
                if title := re.match(r"\s*#+ +([^{\n]+)", paragraph):
                    heading = _printed(title[1])
                found += _inline(paragraph, cell.metadata["user_expressions"], heading)
        elif not re.search(r"(?m)^#\| *(?:include|output): *false", cell.source):
            code = fingerprint(cell.source)
            label = re.search(r"(?m)^#\| *label: *((?:tbl|fig)-\S+)", cell.source)
            for output in cell.outputs:
                found += _output(output, code, f"@{label[1]}" if label else heading)
    return [statement for statement in found if statement.numbers]


def _printed(markdown: str) -> str:
    units = (unit for unit in parse(markdown) if unit.kind != "hidden")
    return _plain(printed([*units])).replace(ELEMENT, "…").strip()


def _plain(text: str) -> str:
    """With every style's thousands and percentages spelt in one way."""
    text = plain(re.sub(r"(?<=\d)\u202f(?=\d{3})", ",", text))
    return re.sub(r"(?<=\d) percent\b", "%", text)


def _inline(paragraph: str, results: list[Any], place: str) -> Iterator[Statement]:
    values = {each["expression"]: each["result"] for each in results}
    for found in INLINE.finditer(paragraph):
        expression = found[1].strip()
        data = values.get(expression, {}).get("data", {})
        markdown = data.get("text/markdown")
        text = _printed(markdown) if markdown else _plain(data.get("text/plain", "").strip("'\""))
        marked = paragraph[: found.start()] + "\0" + paragraph[found.end() :]
        before, _, after = _printed(INLINE.sub("…", marked)).partition("\0")
        code = fingerprint(expression)
        role = "n" if _SIZE.fullmatch(expression) else ""
        # The words before it know it even when its expression has changed.
        keys = [code + before, code, before[-_NEAR // 2 :] if len(before.split()) > 2 else code]
        yield _statement(text, code, keys, place, (before, after), role=role)


def _output(output: Any, code: str, place: str) -> Iterator[Statement]:
    data = output.get("data", {})
    if "text/markdown" in data:
        yield from _markdown(data["text/markdown"], code, place)
    elif "text/html" in data:
        yield from _Tables(code, place).read(data["text/html"])
    elif output.get("name") == "stdout" or set(data) == {"text/plain"}:
        yield from _markdown(output.get("text") or data.get("text/plain", ""), code, place)


def _markdown(text: str, code: str, place: str) -> Iterator[Statement]:
    pieces = _FENCE.split(text)  # the text before each block, its fence, its kind and its contents
    label = place
    for i in range(0, len(pieces), 4):
        prose = re.sub(r"(?m)^(?::::|!\[|#).*", "", pieces[i])
        for paragraph in re.split(r"\n\s*\n", prose):
            yield from _sentences(_printed(paragraph), code, place)
        label = [label, *re.findall(r"(?<=\{)#(?:tbl|fig)-[^\s}]+", pieces[i])][-1]
        if pieces[i + 2 : i + 3] == ["{=html}"]:
            yield from _Tables(code, re.sub("^#", "@", label)).read(pieces[i + 3])


def _sentences(text: str, code: str, place: str) -> Iterator[Statement]:
    for sentence in filter(_NUMBER.search, _SENTENCE_END.split(text)):
        wording = _NUMBER.sub(NUMBER, sentence).replace("= #", NUMBER)
        yield _statement(sentence, code, [code + wording, code + wording, wording], place)


def _statement(
    text: str,
    code: str,
    keys: list[str],
    place: str,
    around: tuple[str, str] = ("", ""),
    label: str = "",
    role: str = "",
) -> Statement:
    numbers: list[Number] = []
    before, after = around
    for found in _NUMBER.finditer(text):
        ahead = (before + text[max(found.start() - _NEAR, 0) : found.start()])[-_NEAR:]
        rest = (text[found.end() : found.end() + _NEAR] + after)[:_NEAR]
        left, right = " ".join(ahead.split(" ")[-_CONTEXT:]), " ".join(rest.split(" ")[:4])
        quoted = f'"{(left + found[0] + right).strip()}"'
        numbers.append(
            Number(found[0], _role(ahead, found[0], rest, numbers, role), label or quoted)
        )
    words = re.findall(rf"\w+|{ELEMENT}", _NUMBER.sub(ELEMENT, text))
    words = [NUMBER if word == ELEMENT else fingerprint(word)[:4] for word in words]
    return Statement(code, [*map(fingerprint, keys)], words, numbers, place)


def _role(before: str, number: str, after: str, earlier: list[Number], default: str) -> str:
    """What a number is, from the words around it, or else from its column or its expression."""
    for role, symbol in (("p", "[pP]s?"), ("n", "[nN]"), ("alpha", "α")):
        if re.search(rf"\b{symbol} ?=? ?$", before[-8:]):
            return role
    opens = before.endswith("(") and _BETWEEN_LIMITS.match(after)
    if opens or _LOWER.search(before[-4:]) or _UPPER.search(before[-40:]):
        estimates = (
            n.role for n in reversed(earlier) if "limit" not in n.role and n.text[-1] != "%"
        )
        is_ratio = next(estimates, default).startswith("ratio") and number[-1] != "%"
        return "ratio limit" if is_ratio else "limit"
    named = _RATIO.search(re.split(r"[\d;]", before[-60:])[-1]) or after.startswith(" times")
    return "ratio" if named and not after.startswith(" CI") else default


class _Tables(HTMLParser):
    """The cells of tables, each known by its row and column, and the sentences of their notes."""

    def __init__(self, code: str, place: str) -> None:
        super().__init__()
        self.code, self.place = code, place
        self.found: list[Statement] = []
        self.headings: dict[int, str] = {}
        self.row: list[str] = []
        self.name = ""
        self.text, self.span, self.is_head = "", 1, False

    def read(self, html: str) -> list[Statement]:
        self.feed(html)
        return self.found

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "thead":
            self.is_head, self.headings = True, {}
        elif tag in ("td", "th", "p"):
            span = dict(attrs).get("colspan") or ""
            self.text, self.span = "", int(span) if span.isdecimal() else 1
        elif tag == "br":
            self.text += " "

    def handle_data(self, data: str) -> None:
        self.text += data

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th"):
            text = " ".join(_plain(self.text).split())
            self.row += [text, *[text * self.is_head] * (self.span - 1)]
        elif tag == "p":
            self.found += _sentences(_plain(self.text), self.code, self.place)
        elif tag == "thead":
            self.is_head = False
        elif tag == "tr":
            self.found += self._cells()
            self.row = []

    def _cells(self) -> Iterator[Statement]:
        role = ""
        self.name = "".join(self.row[:1]) or self.name  # a row of intervals has none of its own
        for column, text in enumerate(self.row):
            heading = self.headings.get(column, "")
            if self.is_head:
                self.headings[column] = f"{heading} {text}".strip()
                yield from _sentences(text, self.code, self.place)
                continue
            label = ", ".join(filter(None, [self.name, heading])) if column else heading
            if _RATIO.search(heading) or (role == "ratio" and "CI" in heading):
                role = "ratio"
            else:
                symbols = (name for name in (heading, self.row[0] * bool(column)) if name)
                found = (_HEADING.search(name) for name in symbols)
                role = next((str(each.lastgroup) for each in found if each), "")
            # Whether a label is a predictor's value or holds a group's size, it may have changed.
            keys = [self.code + self.place + own for own in (label, _NUMBER.sub(NUMBER, label))]
            around = ("CI, " if heading.endswith("CI") else "", "")
            keys.append(self.place + label)
            table = fingerprint(self.code + self.place)
            yield _statement(text, table, keys, self.place, around, label, role)
