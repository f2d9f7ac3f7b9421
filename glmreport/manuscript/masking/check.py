"""The last check of a masked submission, made on the finished files.

The listing and the extension's filters remove the authors from wherever a reader would not look.
This refuses files in which they remain, and reports the names that a reader would see.
"""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from glmreport.errors import RenderError
from glmreport.manuscript.cells import Line, Prose, read_body, read_cells, read_lines, split_header
from glmreport.manuscript.listing import masked_code, without_comments
from glmreport.manuscript.masking.identity import Identity, masked_identity, squeezed
from glmreport.manuscript.quarto import EXTENSION, TEMPLATES
from glmreport.manuscript.settings import listed, option_sets

if TYPE_CHECKING:
    from glmreport.manuscript.masking.contents import Piece

_SHOWN_OPTIONS = ("title", "subtitle", "running-head", "abstract", "keywords")
_UNSEEN = re.compile(r"\]\([^)]*\)|`\{python\}[^`]*`|\{[#.][^}]*\}|\{\{<.*?>\}\}")
_CITATION = re.compile(r"(?<!\w)@(\w(?:[\w:.-]*\w)?)")
_AS_CITED = re.compile(r",\s*[A-Z]\.|\s*et\s*al|,?\s*(?:&|and)|,?\s*\(?\d{4}")
_ENTRY = re.compile(r"@\w+\s*\{\s*([^,\s]+),(.*?)(?=@\w+\s*\{|\Z)", re.DOTALL)
_PEOPLE = re.compile(r"\b(?:author|editor)\s*=(.*?)(?=\w+\s*=|\Z)", re.DOTALL | re.IGNORECASE)
_LATEX_ACCENT = re.compile(r"\\[^A-Za-z]|\\[a-z](?=[{ ]) ?|[{}]")
_HASH = re.compile(r"[0-9a-f-]{16,}")  # in which a name such as Ada turns up by chance
_MOST_PLACES = 8


def check_masking(documents: Sequence[Path], finished: Path) -> list[str]:
    """Warnings about authors in the visible text. A hidden one raises `RenderError`.

    Parameters
    ----------
    documents
        The .qmd files, in the author's own folder. If none is masked, nothing is checked.
    finished
        A folder of all the files that are about to be published.
    """
    identity = masked_identity(documents)
    if identity is None:
        return []
    from glmreport.manuscript.masking.contents import (  # only this needs a PDF reader
        Kind,
        Piece,
        pieces,
    )

    found = {}
    for file in sorted(filter(Path.is_file, finished.rglob("*"))):
        name = file.relative_to(finished).as_posix()
        kind = Kind.DERIVED if file.suffix == ".csv" else Kind.HIDDEN  # named after its outcome
        found[name] = [Piece(kind, "its file name", name), *pieces(name, file.read_bytes())]
    visible = {
        name: " ".join(piece.text for piece in inside if piece.kind is Kind.VISIBLE)
        for name, inside in found.items()
    }
    seen = _seen(visible, identity)
    if leaks := list(dict.fromkeys(_leaks(found, " ".join(visible.values()), seen, identity))):
        raise RenderError(
            "The manuscript is masked, but an author is named where you would not see it, so "
            "no file was written:\n" + textwrap.indent("\n".join(leaks[:_MOST_PLACES]), "    ")
            + "\nRemove the name from the source, or rename the file, and render again."
        )  # fmt: skip
    return _warnings(documents, visible, seen, identity)


def _seen(visible: dict[str, str], identity: Identity) -> dict[str, tuple[str, str]]:
    """Each mention in the visible text, with a file that has it and the words around it."""
    # An author who shares a name with one of NumPy's has not cited themselves.
    ours = squeezed((TEMPLATES / EXTENSION / "glmreport.bib").read_text(encoding="utf-8"))
    seen: dict[str, tuple[str, str]] = {}
    for name, text in visible.items():
        for start, end in identity.spans(text):
            mention = squeezed(text[start:end])
            if not (mention in ours and _AS_CITED.match(text, end)):
                around = " ".join(text[max(start - 30, 0) : end + 30].split())
                seen.setdefault(mention, (name, around))
    return seen


def _leaks(
    found: dict[str, list["Piece"]], shown: str, seen: dict[str, tuple[str, str]], who: Identity
) -> Iterator[str]:
    from glmreport.manuscript.masking.contents import Kind

    shown = squeezed(shown)
    for name, inside in found.items():
        for piece in inside:
            if piece.kind is Kind.VISIBLE:
                continue
            if piece.kind is Kind.MARKUP:
                mentions = who.whole_mentions(piece.text)
            else:
                mentions = who.mentions(_HASH.sub(" ", piece.text))
            if piece.kind is not Kind.HIDDEN:
                mentions = [mention for mention in mentions if squeezed(mention) not in seen]
            # A title is also a property, and a printed address is also a link's target.
            if mentions and squeezed(piece.text.removeprefix("mailto:")) not in shown:
                text = " ".join(piece.text.split())
                yield f"{name} has {mentions[0]!r} in {piece.where}" + (
                    f": {text}" if len(text) <= 100 else ""
                )


def _warnings(
    documents: Sequence[Path],
    visible: dict[str, str],
    seen: dict[str, tuple[str, str]],
    identity: Identity,
) -> list[str]:
    shown = squeezed(" ".join(visible.values()))
    own_works = dict(work for file in documents for work in _own_works(file, identity))
    places: dict[str, list[str]] = defaultdict(list)
    for line in (line for document in documents for line in _visible_lines(document, identity)):
        text = _UNSEEN.sub(" ", line.text)
        cited = [own_works[key] for key in _CITATION.findall(text) if key in own_works]
        for mention in dict.fromkeys([*_names(_CITATION.sub(" ", text), identity), *cited]):
            if squeezed(mention) in shown:
                places[mention].append(line.place)

    advice = "which may identify an author of this masked manuscript"
    warnings = []
    for mention, (first, *others) in places.items():
        more = len(others) - _MOST_PLACES
        also = "; ".join(others[:_MOST_PLACES]) + (f"; and {more} more" if more > 0 else "")
        also = f" It is also at {also}." if others else ""
        warnings.append(f"{first}: reviewers will see {mention!r}, {advice}.{also}")
    placed = squeezed(" ".join(places))
    code = [line for file in documents for cell in read_cells(file) for line in cell.lines]
    for mention, (name, around) in seen.items():
        if mention not in placed:  # so code printed it
            sources = (line for line in code if mention in squeezed(line.text.partition("#")[0]))
            place = next((line.place for line in sources), name)
            warnings.append(f"{place}: reviewers will see {around!r}, {advice}.")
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
    for line in split_header(read_lines(document))[0]:
        key = start[1] if (start := re.match(r"([\w-]+):", line.text)) else key
        if key in _SHOWN_OPTIONS:
            yield replace(line, text=line.text.partition(" #")[0])
    for part in read_body(document):
        if isinstance(part, Prose):
            yield from without_comments(part).lines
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
