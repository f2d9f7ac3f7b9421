"""The spaces at which a line must not break."""

import re

# In an outline, this stands for each character that is italic, raised or lowered.
SYMBOL = "\ufdd3"

_NUMBER = r"[−+-]?[$€£]?(?:\.?\d|∞)"
_LIMIT = rf"{_NUMBER}[^\s\[\]]*"
_INTERVAL = rf"\[{_LIMIT}, {_LIMIT}\]"
_STATISTIC = rf"[{SYMBOL}Α-ω²]"
_PHRASES = re.compile(
    "|".join(
        (
            rf"{_STATISTIC}(?:\(\d[^()]{{0,20}}\))? [=<>≤≥≈](?= {_NUMBER}) ",  # F(2, 30) = 4.1
            rf" = (?={_NUMBER})",  # dispersion = 1.74
            rf"(?<![^(\[])[<>] (?={_NUMBER})",  # < .001, in a cell
            rf"(?:%|(?<=\d) percent) (?:CI|PI)s?\b(?: {_INTERVAL})?",
            rf"(?:^|(?<=CI, )){_NUMBER}[\d.%\u202f]* to (?={_NUMBER})",  # 95% CI, −5 to 6
            rf"\bCI {_INTERVAL}",
            _INTERVAL,
            r"^\d+, [\d.]+$",  # degrees of freedom, in a cell
            rf"\d (?={SYMBOL}{{1,3}}(?!{SYMBOL})|SDs?\b|percent\b)",  # 1 SD
            rf"(?<!{SYMBOL}){SYMBOL} (?=values?\b)",  # p value
            r"\be?(?:Table|Figure|Model|Equation|Appendix)s? (?=[A-Z]{0,2}\d|[A-Z]\b)",
        )
    )
)


def ties(outline: str) -> set[int]:
    """The places of the spaces inside a statistic, an interval or the name of a display.

    >>> sorted(ties("See Table 2, where α = .05."))
    [9, 20, 22]
    """
    return {
        place
        for phrase in _PHRASES.finditer(outline)
        for place in range(*phrase.span())
        if outline[place] == " "
    }
