"""Capitals, lists and articles. A word that is not plain lower case is left as it was typed."""

import re
from collections.abc import Iterable, Sequence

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
_PLAIN = re.compile(
    r"([(\[“]?)([a-z]{2,}(?:[-–](?:[A-Z][a-z])?[a-z]+)*)((?:['’][a-z]{0,2})?[,.:;?!)\]”]*)"
)
# A capital changes a symbol's meaning: Mg is magnesium. Most have no vowel, and these are the rest.
_SYMBOL = re.compile(
    r"[^aeiouy]+|[mnpuk]?mol|[uk]g|[mk]?eq|k?cal|u[lm]|[mu]?sec|mins?|yrs?|mos?|oz|ha|yd|mi|"
    r"[km]?iu|k?pa|psi|au|deg|rad|lux|atm|dpi"
)


def _cased(word: str) -> str:
    return word if _SYMBOL.fullmatch(word) else word.capitalize()


def capitalized(text: str) -> str:
    """The text as it opens a sentence or a heading.

    >>> [capitalized(text) for text in ("age", "mg per day", "pH", "a vote", "a and b")]
    ['Age', 'mg per day', 'pH', 'A vote', 'a and b']
    """
    if (noun := re.match(r"a ([A-Za-z][a-z]+|\d[\w-]* [a-z]{2})", text)) and noun[1] not in _MINOR:
        return "A" + text[1:]
    plain = _PLAIN.fullmatch(text.split(" ")[0])
    if plain is None or plain[1]:
        return text
    return _cased(re.split("[-–]", plain[2])[0])[0] + text[1:]


def title_case(text: str) -> str:
    """APA's title case, in which short conjunctions, articles and prepositions stay lower case.

    Units keep their case: the usual symbols, and any word that stands alone in brackets.

    >>> title_case("zero-inflated model of pH by x1 and age (in years)")
    'Zero-Inflated Model of pH by x1 and Age (in Years)'
    >>> title_case("reaction time (ms) by dose in mg/kg")
    'Reaction Time (ms) by Dose in mg/kg'
    """
    words = text.split(" ")
    for place, word in enumerate(words):
        opens = not place or words[place - 1].endswith(":")
        if not (plain := _PLAIN.fullmatch(word)) or (plain[2] in _MINOR and not opens):
            words[place] = "A" if word == "a" and place and opens else word
            continue
        if plain[1] in ("(", "[") and plain[3][:1] in (")", "]"):
            continue
        parts = re.split("([-–])", plain[2])
        cased = (part if at and part in _MINOR else _cased(part) for at, part in enumerate(parts))
        words[place] = plain[1] + "".join(cased) + plain[3]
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


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """A list whose items have commas of their own.

    >>> listed(["a, 1", "b, 2"]), listed(["a, 1", "b, 2", "c, 3"], "or")
    ('a, 1, and b, 2', 'a, 1; b, 2; or c, 3')
    """
    if all(re.fullmatch(r"[^,]* \(.*\)", item) for item in items):  # whose commas are enclosed
        return series(items, conjunction)
    mark = "; " if items[2:] else ", "
    return mark.join([*items[:-1], f"{conjunction} {items[-1]}"]) if items[1:] else items[0]


def sentences(*parts: str) -> str:
    """Join the sentences that there are. In APA style, a comma or stop goes inside a quotation."""
    text = re.sub(r"(?<=[?!]”)\.", "", " ".join(part for part in parts if part))
    return re.sub("(?<![?!])”([,.])", r"\1”", text)


def aside(*parts: str) -> str:
    """A parenthesis of the parts that there are, with its leading space; or nothing."""
    inside = "; ".join(part for part in parts if part)
    return f" ({inside})" if inside else ""
