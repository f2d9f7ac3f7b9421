"""Warnings about the authors' names that a reviewer would see, each with its place."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from glmreport.manuscript.cells import Line, Prose, read_body, read_cells, read_header
from glmreport.manuscript.masking.code import masked_code
from glmreport.manuscript.masking.identity import Identity, squeezed
from glmreport.manuscript.quarto import EXTENSION, TEMPLATES
from glmreport.manuscript.settings import listed, option_sets

MOST_PLACES = 8
_SHOWN_OPTIONS = ("title", "subtitle", "running-head", "abstract", "keywords")
_UNSEEN = re.compile(r"\]\([^)]*\)|`\{python\}[^`]*`|\{[#.][^}]*\}|\{\{<.*?>\}\}")
_CITATION = re.compile(r"(?<!\w)@(\w(?:[\w:.-]*\w)?)")
_AS_CITED = re.compile(r",\s*[A-Z]\.|\s*et\s*al|,?\s*(?:&|and)|,?\s*\(?\d{4}")
_ENTRY = re.compile(r"@\w+\s*\{\s*([^,\s]+),(.*?)(?=@\w+\s*\{|\Z)", re.DOTALL)
_PEOPLE = re.compile(r"\b(?:author|editor)\s*=(.*?)(?=\w+\s*=|\Z)", re.DOTALL | re.IGNORECASE)
_LATEX_ACCENT = re.compile(r"\\[^A-Za-z]|\\[a-z](?=[{ ]) ?|[{}]")
_REST_OF_NAME = re.compile(r"(?:\d{2,}|_)\w*|")  # as in a file's or a variable's


@dataclass(frozen=True)
class Sighting:
    """A mention and the longer name that it starts, both squeezed, and where it is in a file."""

    mention: str
    name: str
    file: str
    around: str


def sightings(visible: dict[str, str], identity: Identity) -> Iterator[Sighting]:
    # An author who shares a name with one of NumPy's has not cited themselves.
    ours = squeezed((TEMPLATES / EXTENSION / "glmreport.bib").read_text(encoding="utf-8"))
    for file, text in visible.items():
        for start, end in identity.spans(text):
            mention = squeezed(text[start:end])
            if not (mention in ours and _AS_CITED.match(text, end)):
                rest = _REST_OF_NAME.findall(text, end, end + 30)[0]
                around = " ".join(text[max(start - 30, 0) : end + 30].split())
                yield Sighting(mention, mention + squeezed(rest), file, around)


def visible_warnings(
    documents: Sequence[Path], visible: dict[str, str], identity: Identity
) -> list[str]:
    shown = squeezed(" ".join(visible.values()))
    own_works = dict(work for file in documents for work in _own_works(file, identity))
    places: dict[str, list[str]] = defaultdict(list)
    written = ""
    for line in (line for document in documents for line in _visible_lines(document, identity)):
        text = _UNSEEN.sub(" ", line.text)
        cited = [own_works[key] for key in _CITATION.findall(text) if key in own_works]
        for mention in dict.fromkeys([*_names(_CITATION.sub(" ", text), identity), *cited]):
            if squeezed(mention) in shown:
                places[mention].append(line.place)
                written += squeezed(mention + text)

    advice = "which may identify an author of this masked manuscript"
    warnings = []
    for mention, (first, *others) in places.items():
        more = len(others) - MOST_PLACES
        also = "; ".join(others[:MOST_PLACES]) + (f"; and {more} more" if more > 0 else "")
        also = f" It is also at {also}." if others else ""
        warnings.append(f"{first}: reviewers will see {mention!r}, {advice}.{also}")
    code = [line for file in documents for cell in read_cells(file) for line in cell.lines]
    for seen in sightings(visible, identity):
        if seen.name not in written:  # so code printed it
            written += seen.name
            sources = (line for line in code if seen.name in squeezed(line.text.partition("#")[0]))
            place = next((line.place for line in sources), seen.file)
            warnings.append(f"{place}: reviewers will see {seen.around!r}, {advice}.")
    for name in visible:
        if not name.endswith(".csv") and identity.mentions(name, possible=True):
            warnings.append(f"{name}: reviewers may see this file's name, {advice}.")
    return warnings


def _names(text: str, identity: Identity) -> list[str]:
    """The certain mentions, and the possible ones that are capitalized words."""
    certain = identity.mentions(text)
    return certain + [
        word
        for word in identity.mentions(text, possible=True)
        if word.istitle() and re.search(rf"\b{re.escape(word)}\b", text)
        if not any(word in mention for mention in certain)
    ]


def _visible_lines(document: Path, identity: Identity) -> Iterator[Line]:
    key = ""
    for line in read_header(document):
        key = start[1] if (start := re.match(r"([\w-]+):", line.text)) else key
        if key in _SHOWN_OPTIONS:
            yield replace(line, text=line.text.partition(" #")[0])
    for part in read_body(document):
        if isinstance(part, Prose):
            yield from part.without_comments().lines
        else:
            yield from (replace(line, text=masked_code(line.text, identity)) for line in part.lines)


def _own_works(document: Path, identity: Identity) -> Iterator[tuple[str, str]]:
    """The key of each BibTeX entry that names an author, with that name."""
    files = (
        file.parent / str(name)
        for file, options in option_sets(document)
        for name in listed(options.get("bibliography"))
    )
    for file in filter(Path.is_file, files):
        for key, entry in _ENTRY.findall(file.read_text(encoding="utf-8", errors="replace")):
            people = _LATEX_ACCENT.sub("", " ".join(_PEOPLE.findall(entry)))
            if mentions := _names(people, identity):
                yield key, re.split(r"\W", mentions[0])[0]
