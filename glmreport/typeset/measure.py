"""The width of text in Times, whose metrics Times New Roman and Liberation Serif share."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

import matplotlib
from fontTools.agl import toUnicode
from fontTools.ttLib import TTFont

from glmreport.typeset.grid import PORTRAIT
from glmreport.typeset.text import typeset

FONT_SIZE = 12
TEXT_WIDTH = PORTRAIT.width

_SCRIPT_SCALE = 0.65
# Chinese and Japanese may break anywhere, but a column of single characters is hard to read.
_FEWEST_IDEOGRAPHS = 4
# For other alphabets. STIX's Greek and Cyrillic are drawn to match Times.
_OTHER_FONTS = ("STIXGeneral.ttf", "DejaVuSans.ttf")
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
def _other_advances(name: str) -> dict[str, float]:
    with TTFont(Path(matplotlib.get_data_path(), "fonts", "ttf", name), lazy=True) as font:
        em, metrics = font["head"].unitsPerEm, font["hmtx"]
        return {chr(code): metrics[glyph][0] / em for code, glyph in font.getBestCmap().items()}


@cache
def _advance(character: str, face: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0.0
    if _is_ideograph(character):
        return 1.0
    for known in (character, unicodedata.normalize("NFKD", character)[0]):
        if known in _advances(face):
            return _advances(face)[known]
    for advances in map(_other_advances, _OTHER_FONTS):
        if character in advances:
            return advances[character]
    return 0.75


def _is_ideograph(character: str) -> bool:
    return unicodedata.east_asian_width(character) in ("W", "F")


@lru_cache(maxsize=4096)
def _characters(marked: str) -> list[tuple[str, float]]:
    measured = []
    for run in typeset(marked):
        face = _FACES[run.bold, run.italic]
        scale = _SCRIPT_SCALE if run.superscript or run.subscript else 1.0
        measured += [(character, scale * _advance(character, face)) for character in run.text]
    return measured


@lru_cache(maxsize=16384)
def width(marked: str, stop: int | None = None) -> float:
    """The width in ems of the text, or of its characters up to `stop`.

    >>> width("0.25"), width("0.25", stop=1)
    (1.75, 0.5)
    """
    return sum(advance for _, advance in _characters(marked)[:stop])


@lru_cache(maxsize=4096)
def _words(marked: str) -> list[tuple[float, float]]:
    """The ems of each piece that stays on one line, and of the space after it."""
    words, word = [], 0.0
    for character, advance in _characters(marked):
        if character == " ":
            words.append((word, advance))
            word = 0.0
        elif _is_ideograph(character) and word + advance >= _FEWEST_IDEOGRAPHS:
            words.append((word + advance, 0.0))
            word = 0.0
        else:
            word += advance
    return [*words, (word, 0.0)]


def longest_word(marked: str) -> float:
    """The width in ems of the widest piece that must stay on one line."""
    return max(word for word, _ in _words(marked))


def line_count(marked: str, ems: float) -> int:
    """How many lines of this width the text takes.

    >>> line_count("00 00 00", 2.5)
    2
    """
    lines, filled = 1, 0.0
    for word, space in _words(marked):
        if filled and filled + word > ems:
            lines, filled = lines + 1, 0.0
        lines += int(word // ems) if word > ems else 0
        filled += (word % ems if word > ems else word) + space
    return lines
