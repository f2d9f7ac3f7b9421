"""The width of a figure's text, and fonts for the characters that its own font lacks."""

import unicodedata
import warnings
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from glmreport.errors import GlmReportWarning

# Matplotlib ships DejaVu Sans, so Greek and accents draw the same on every machine.
FAMILY = "DejaVu Sans"


@cache
def _font() -> FT2Font:
    font = FT2Font(font_manager.findfont(FAMILY))
    font.set_size(1_000, 72)
    return font


def lacking(text: str) -> set[str]:
    """The visible characters that the figures' font has no glyph for."""
    if text.isascii():
        return set()
    visible = (each for each in set(text) if unicodedata.category(each)[0] != "C")
    return {each for each in visible if not _font().get_char_index(ord(each))}


@cache
def _advance(character: str) -> float:
    if lacking(character):
        return 1.0
    if not _font().get_char_index(ord(character)):
        return 0.0
    return _font().load_char(ord(character)).linearHoriAdvance / 65_536 / 1_000


def inches(text: str, points: float) -> float:
    """The width of one line of plain text.

    >>> round(inches("100", 72), 2)
    1.91
    """
    return sum(map(_advance, text)) * points / 72


def _fallbacks(characters: set[str]) -> tuple[list[str], set[str]]:
    """Installed families that have these characters, and the characters that none has."""
    found = {}
    # Matplotlib's own list is cached on disk, and would miss a font that was just installed.
    for path in sorted(font_manager.findSystemFonts()):
        try:
            font = FT2Font(path)
        except (OSError, RuntimeError):  # a file that FreeType cannot read
            continue
        own = {each for each in characters if font.get_char_index(ord(each))}
        if own and font.scalable and "last" not in font.family_name.lower():  # Last Resort is boxes
            plain = (
                font.style_name in ("Regular", "Book", "Normal"),
                "Serif" not in font.family_name,
            )
            found[path] = own, plain, font.family_name
    families, left = [], set(characters)
    while usable := [path for path in found if found[path][0] & left]:
        best = max(usable, key=lambda path: (len(found[path][0] & left), found[path][1]))
        font_manager.fontManager.addfont(best)
        families.append(found[best][2])
        left -= found[best][0]
    return families, left


def add_fallbacks(figure: Figure) -> None:
    """Give each text the fonts that its characters need, or warn that none is installed."""
    texts = [
        text
        for text in figure.findobj(Text)
        if lacking(text.get_text()) and text.get_fontfamily()[:1] == [FAMILY]
    ]
    if not texts:
        return
    families, left = _fallbacks(lacking("".join(text.get_text() for text in texts)))
    for text in texts:
        text.set_fontfamily([*text.get_fontfamily(), *families])
    if left:
        warnings.warn(
            f"No installed font has the characters {''.join(sorted(left)[:12])}, so a figure shows "
            "boxes in their place. Install one that has them (Noto Sans has most scripts), or "
            "give other words in labels and levels.",
            GlmReportWarning,
            stacklevel=3,
        )
