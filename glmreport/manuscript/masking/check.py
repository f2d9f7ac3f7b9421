"""The last check of a masked submission, made on the finished files.

The listing and the extension's filters remove the authors from wherever a reader would not look.
This refuses files in which they remain, and reports the names that a reader would see.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from glmreport.errors import RenderError
from glmreport.manuscript.masking.contents import Kind, Piece, pieces
from glmreport.manuscript.masking.identity import Identity, masked_identity, squeezed
from glmreport.manuscript.masking.visible import MOST_PLACES, sightings, visible_warnings

_HASH = re.compile(r"[0-9a-f-]{16,}")  # in which a name such as Ada turns up by chance


def check_masking(documents: Sequence[Path], finished: Path) -> list[str]:
    """Warnings about authors in the visible text of the files. A hidden one is an error."""
    identity = masked_identity(documents)
    if identity is None:
        return []
    found = {}
    for file in sorted(filter(Path.is_file, finished.rglob("*"))):
        name = file.relative_to(finished).as_posix()
        kind = Kind.DERIVED if file.suffix == ".csv" else Kind.HIDDEN  # named after its outcome
        found[name] = [Piece(kind, "its file name", name), *pieces(name, file.read_bytes())]
    visible = {
        name: " ".join(piece.text for piece in inside if piece.kind is Kind.VISIBLE)
        for name, inside in found.items()
    }
    seen = {sighting.mention for sighting in sightings(visible, identity)}
    if leaks := list(dict.fromkeys(_leaks(found, " ".join(visible.values()), seen, identity))):
        raise RenderError(
            "The manuscript is masked, but an author is named where you would not see it, so "
            "no file was written:\n" + textwrap.indent("\n".join(leaks[:MOST_PLACES]), "    ")
            + "\nRemove the name from the source, or rename the file, and render again."
        )  # fmt: skip
    return visible_warnings(documents, visible, identity)


def _leaks(
    found: dict[str, list[Piece]], shown: str, seen: set[str], who: Identity
) -> Iterator[str]:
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
