"""Capitals, lists and articles. A word that is not plain lower case is left as it was typed."""

import re
from collections.abc import Iterable

_MINOR = {
    "a",
    "an",
    "and",
    "as",
    "at",
    "but",
    "by",
    "for",
    "if",
    "in",
    "of",
    "on",
    "or",
    "per",
    "the",
    "to",
    "vs",
}
_PLAIN = re.compile(r"([(“]?)([a-z]{2,}(?:-[a-z]+)*)([,.:;)”]*)")


def capitalized(text: str) -> str:
    return (
        text[0].upper() + text[1:]
        if _PLAIN.fullmatch(text.split(" ")[0]) and text[0].isalpha()
        else text
    )


def title_case(text: str) -> str:
    """APA's title case, in which short conjunctions, articles and prepositions stay lower case.

    >>> title_case("zero-inflated model of pH by x1 and age (in years)")
    'Zero-Inflated Model of pH by x1 and Age (in Years)'
    """
    words = text.split(" ")
    for place, word in enumerate(words):
        if (plain := _PLAIN.fullmatch(word)) and not (place and plain[2] in _MINOR):
            parts = plain[2].split("-")
            cased = (p if at and p in _MINOR else p.capitalize() for at, p in enumerate(parts))
            words[place] = plain[1] + "-".join(cased) + plain[3]
    return " ".join(words)


def series(items: Iterable[str], conjunction: str = "and") -> str:
    """A list with APA's serial comma.

    >>> series("ab"), series("abc", "or")
    ('a and b', 'a, b, or c')
    """
    *first, last = items
    if len(first) > 1:
        return f"{', '.join(first)}, {conjunction} {last}"
    return f"{first[0]} {conjunction} {last}" if first else last


def with_article(percentage: str) -> str:
    """The article that a numeral takes when it is read aloud.

    >>> with_article("38%"), with_article("8%"), with_article("11%")
    ('a 38%', 'an 8%', 'an 11%')
    """
    return f"{'an' if re.match(r'8|1[18](?![0-9])', percentage) else 'a'} {percentage}"


def sentences(*parts: str) -> str:
    """Join the sentences that there are. In APA style, a comma or stop goes inside a quotation."""
    return re.sub("”([,.])", r"\1”", " ".join(part for part in parts if part))


def aside(*parts: str) -> str:
    """A parenthesis of the parts that there are, with its leading space; or nothing."""
    inside = "; ".join(part for part in parts if part)
    return f" ({inside})" if inside else ""
