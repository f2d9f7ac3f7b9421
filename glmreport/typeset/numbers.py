"""Numbers in the notation that is in force, which by default is APA's."""

import math
from collections.abc import Iterable

from glmreport.typeset.notation import notation

_MOST_DECIMALS = 12
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def number(value: float, decimals: int = 2, bounded: bool = False) -> str:
    """Print a number; a `bounded` one cannot exceed 1 and so has no leading zero.

    >>> number(-1234.567), number(-0.001), number(0.42, bounded=True)
    ('−1,234.57', '0.00', '.42')
    """
    if math.isnan(value):
        return "—"
    digits = notation().grouped(f"{abs(value):,.{decimals}f}")
    if math.isinf(value):
        digits = "∞"
    elif abs(value) >= 1e12:
        digits = f"{abs(value):.2E}"
    sign = "−" if value < 0 and digits.strip("0.") else ""
    return sign + (digits[1:] if bounded and digits.startswith("0.") else digits)


def whole(count: float) -> str:
    """A count, in digits."""
    return number(count, 0)


def decimals_for(
    values: Iterable[float], anchors: Iterable[float] = (0.0,), most: int = _MOST_DECIMALS
) -> int:
    """Two decimals, or as many more (up to `most`) as keep every value from rounding to an anchor.

    >>> decimals_for([0.5, 0.002]), decimals_for([1.0004], anchors=[1])
    (3, 4)
    """
    marks = list(anchors)
    gaps = (abs(value - mark) for value in values for mark in marks)
    smallest = min((gap for gap in gaps if gap > 10**-_MOST_DECIMALS), default=1.0)
    return next((places for places in range(2, most) if round(smallest, places)), most)


def significant_decimals(value: float, digits: int) -> int:
    """The decimals, two at least, that show so many significant digits of a value."""
    if not 0 < value < math.inf:
        return 2
    return min(max(2, digits - 1 - math.floor(math.log10(value) + 1e-9)), _MOST_DECIMALS)


def p_value(p: float, alpha: float = 0.05) -> str:
    """Print a *p* value, with more decimals where it would otherwise round to `alpha`.

    >>> p_value(1.0), p_value(0.0014), p_value(0.0009), p_value(0.0496)
    ('> .999', '.001', '< .001', '.0496')
    """
    own = notation()
    places, bounded = own.p_decimals, not own.p_leading_zero
    if p < 0.001:
        return bound("<", number(0.001, 3, bounded))
    if round(p, places) == 1:
        return bound(">", number(1 - 10**-places, places, bounded))
    if round(p, 3) < 0.01 or round(p, places) == alpha != round(p, 3):
        places = 3
    while p < alpha <= round(p, places) and places < _MOST_DECIMALS:
        places += 1
    return number(p, places, bounded)


def bound(sign: str, limit: str) -> str:
    return notation().bound.format(sign=sign, number=limit)


def equation(symbol: str, value: str) -> str:
    """`symbol = value`, or `symbol < value` for a bound."""
    return (
        f"{symbol} {value[0]} {value[1:].lstrip()}" if value[0] in "<>" else f"{symbol} = {value}"
    )


def percent(share: float, decimals: int = 0) -> str:
    """A percentage, with more decimals where it would otherwise be an untrue 0% or 100%.

    >>> percent(0.38), percent(0.004), percent(0.9996), percent(0.975)
    ('38%', '0.4%', '99.96%', '98%')
    """
    places = max(decimals, decimals_for([share], anchors=(0, 1)) - 2)
    return number(100 * share, places) + notation().percent


def level(confidence: float) -> str:
    return f"{100 * confidence:g}{notation().percent}"


def numeral(count: int) -> str:
    """A count, in words if it is small."""
    return _WORDS[count] if count < notation().words_below else whole(count)


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('one row', '1,200 rows')
    """
    return f"{numeral(count)} {noun if count == 1 else plural or noun + 's'}"
