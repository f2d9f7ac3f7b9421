"""The width of text in Times, whose metrics Times New Roman and Liberation Serif share."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

import matplotlib
from fontTools.agl import toUnicode

from glmreport.apa.text import runs

FONT_SIZE = 12
# A4 less two 1-inch margins, in points. What fits this fits Letter.
TEXT_WIDTH = 451.0

_SCRIPT_SCALE = 0.65
_FACES = {
    (False, False): "Times-Roman",
    (False, True): "Times-Italic",
    (True, False): "Times-Bold",
    (True, True): "Times-BoldItalic",
}


@cache
def _advances(face: str) -> dict[str, float]:
    # Matplotlib ships these metrics, so a layout does not depend on the fonts installed.
    path = Path(matplotlib.get_data_path(), "fonts", "pdfcorefonts", f"{face}.afm")
    glyphs = re.findall(r"WX (\d+) ; N (\w+)", path.read_text(encoding="latin-1"))
    return {toUnicode(name): int(advance) / 1000 for advance, name in glyphs}


@cache
def _advance(character: str, face: str) -> float:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0.0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    base = unicodedata.normalize("NFKD", character)[0]
    return _advances(face).get(base, 0.56 if character.islower() else 0.75)


@lru_cache(maxsize=4096)
def _characters(marked: str) -> list[tuple[str, float]]:
    measured = []
    for run in runs(marked):
        face = _FACES[run.bold, run.italic]
        scale = _SCRIPT_SCALE if run.superscript or run.subscript else 1.0
        measured += [(character, scale * _advance(character, face)) for character in run.text]
    return measured


def width(marked: str, stop: int | None = None) -> float:
    """The width in ems of the text, or of its characters up to `stop`.

    >>> width("0.25"), width("0.25", stop=1)
    (1.75, 0.5)
    """
    return sum(advance for _, advance in _characters(marked)[:stop])


def longest_word(marked: str) -> float:
    """The width in ems of the widest piece that must stay on one line."""
    longest = word = 0.0
    for character, advance in _characters(marked):
        word = 0.0 if character == " " else word + advance
        longest = max(longest, word)
        if unicodedata.east_asian_width(character) in "WF":
            word = 0.0
    return longest
