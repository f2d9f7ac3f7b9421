"""What identifies a masked manuscript's authors, and how it is recognized in any text.

A mention is *certain* if it can hardly be anything else: Okafor, Ann Green, an email address. It
is *possible* if it is also an ordinary word, as Green is, or only part of one, as Chang is of
"change". A possible mention is removed where that costs little, and never stops a render.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from glmreport.manuscript.settings import Options, listed, option_sets, read_settings, within

# Names that are also words of English, statistics, Python or typesetting.
_ORDINARY = """
    an april art august baker ball bank banks bar bell berry best bill bird bishop black block bond
    book box brant bright brown bush can carpenter case chance chase chi child church close cohen
    cook cox cross dale dash day dean do drew early east english faith fall field fields fisher
    ford foster frank free french friend gamma georgia german go gold good grace grant gray green
    grey guy hall hand hart he head hedges hill holm hood hope house huber hunt hunter in jay job
    joy june kendall key king lab lake lane large law light lin line link list little long love low
    ma major man mann march mark marks mason max may mean means miles min more new no north on or
    page park patient pearson penny person plot poisson pool pope post power powers price rank
    ray read reed rice rich river roman root rose row sage sales sample self sharp short small
    snow so son song south spearman spring stage star steel stone street strong student sum summer
    sun swift tan tau test to tukey wald walker wall ward waters weeks welch well wells west white
    will wilson winter wise wolf wood woods young
"""
# Words in a name or an affiliation that identify nobody.
_GENERIC = """
    and anonymous at author center centre college da de del della den department der di dr du el
    faculty first for fourth hospital ii iii institute jr la le medical national of phd prof
    psychology research school science sciences second sr state statistics technology the third
    universidad universitat universite university van von
"""
_ORDINARY_WORDS, _GENERIC_WORDS = frozenset(_ORDINARY.split()), frozenset(_GENERIC.split())

_KEYS = ("author", "authors", "affiliation", "affiliations", "institute")
_LETTER = r"[^\W\d_]"
_HUMP = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"
_START, _END = rf"(?:(?<!{_LETTER})|{_HUMP})", rf"(?:(?!{_LETTER})|{_HUMP})"
_GAP = r"[\W_]{0,3}"
_STROKED = dict(zip("øØłŁđĐıß", "oOlLdDis", strict=True))
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "æ": "ae"})


def _unaccented(text: str) -> str:
    """The text without accents, character for character, so that positions in it still hold."""

    def base(found: re.Match[str]) -> str:
        first, *marks = list(unicodedata.normalize("NFD", found[0]))
        return _STROKED.get(first, first) if all(map(unicodedata.combining, marks)) else found[0]

    return re.sub(r"[^\x00-\x7f]", base, text)


def squeezed(text: str) -> str:
    """Only the letters and digits, plain and in lower case, for comparing texts."""
    return re.sub(r"[\W_]", "", _unaccented(unicodedata.normalize("NFKC", text)).lower())


@dataclass(frozen=True)
class Identity:
    certain: re.Pattern[str]
    possible: re.Pattern[str]
    whole: re.Pattern[str]  # full names and addresses, which no program's own markup contains

    def spans(self, text: str, *, possible: bool = False) -> list[tuple[int, int]]:
        """Where the authors are mentioned in a text whose accents are composed (NFC)."""
        pattern = self.possible if possible else self.certain
        return [found.span() for found in pattern.finditer(_unaccented(text))]

    def mentions(self, text: str, *, possible: bool = False) -> list[str]:
        text = unicodedata.normalize("NFC", text)
        return [text[start:end] for start, end in self.spans(text, possible=possible)]

    def whole_mentions(self, text: str) -> list[str]:
        return self.whole.findall(_unaccented(unicodedata.normalize("NFC", text)))


def masked_identity(documents: Iterable[Path]) -> Identity | None:
    authors = masked_authors(documents)
    return None if authors is None else _identity(authors)


def masked_authors(documents: Iterable[Path]) -> list[Options] | None:
    """What names the authors of these documents and of what they supplement, if any is masked."""
    settings = {document: read_settings(document) for document in documents}
    for document, options in list(settings.items()):
        manuscript = document.parent / str(options.get("supplement-to"))
        if manuscript.is_file():
            settings[manuscript] = read_settings(manuscript)
    if not any(own.get("masked") is True for each in settings.values() for own in _by_format(each)):
        return None
    sets = (options for document in settings for _, options in option_sets(document))
    found = ({k: own[k] for k in _KEYS if k in own} for each in sets for own in _by_format(each))
    return list(filter(None, found))


def _by_format(options: Options) -> list[Options]:
    formats = within(options, "format")
    return [options, *(within(formats, name) for name in formats)]


def _identity(headers: Iterable[Options]) -> Identity:
    """From options in any of the forms that Quarto's author schema allows."""
    whole: set[str] = set()
    certain: set[str] = set()
    possible: set[str] = set()
    for header in headers:
        authors = list(_records(header, "author", "authors"))
        for author in authors:
            for words in _spellings(_name(author.get("name"))):
                _add_name(words, whole, certain, possible)
            if email := _unaccented(str(author.get("email") or "")):
                whole.add(re.escape(email))
                possible.add(_word(re.escape(email.partition("@")[0])))
            if orcid := re.findall(r"\d{3}[\dXx]", str(author.get("orcid") or "")):
                whole.add(_GAP.join(orcid))
        for owner in (header, *authors):
            for place in _records(owner, "affiliation", "affiliations", "institute"):
                _add_affiliation(str(place.get("name") or ""), whole, certain, possible)
    whole = {_word(pattern) for pattern in whole}
    at_home = rf"(?i:(?<=home[/\\])|(?<=users[/\\])|(?<=users\\\\))(?:{_any(possible).pattern})"
    certain |= whole | {at_home}
    return Identity(_any(certain), _any(certain | possible), _any(whole))


def _any(patterns: set[str]) -> re.Pattern[str]:
    longest_first = sorted(patterns, key=lambda pattern: (-len(pattern), pattern))
    return re.compile("|".join(longest_first) or "(?!)")


def _word(pattern: str) -> str:
    return f"{_START}(?i:{pattern}){_END}"


def _records(owner: Options, *keys: str) -> Iterator[Options]:
    for key in keys:
        for item in listed(owner.get(key)):
            yield item if isinstance(item, dict) else {"name": item}


def _name(name: object) -> str:
    if isinstance(name, dict):
        return " ".join(str(name[part]) for part in ("literal", "given", "family") if part in name)
    return str(name or "")


def _spellings(text: str) -> list[list[str]]:
    """Its words in lower case: Müller as muller, and as mueller."""
    text = unicodedata.normalize("NFC", re.sub("['’]", "", text))
    forms = dict.fromkeys([text.lower(), text.casefold().translate(_SPELT_OUT)])
    return [re.findall(f"{_LETTER}+", _unaccented(form)) for form in forms]


def _add_name(words: list[str], whole: set[str], certain: set[str], possible: set[str]) -> None:
    initials = "".join(word[0] for word in words)
    names = [word for word in words if len(word) > 1 and word not in _GENERIC_WORDS]
    whole.update(f"{one}{_GAP}{other}" for one in names for other in names if one != other)
    for name in names:
        if name.upper() == name:  # a script without capitals may have no spaces either
            certain.add(name)
            continue
        name_ = f"{name[0]}['’]?{name[1:]}" if name[0] in "od" else name  # O'Brien, D'Arcy
        initialled = f"[{initials}]{{1,3}}{name_}"
        possible.add(_word(f"{name_}|{initialled}|{name_}[{initials}]{{1,2}}"))
        if len(name) > 4:
            possible.add(f"(?i:{name_})")
        if name in _ORDINARY_WORDS:
            titled = rf"(?:Dr|Prof|Professor|[{initials.upper()}]\.)\.? ?{name.title()}"
            certain.add(f"{_START}{titled}{_END}")
        else:
            certain.add(_word(f"(?:{initialled}|{name_})(?:lab)?" if len(name) > 3 else name_))


def _add_affiliation(name: str, whole: set[str], certain: set[str], possible: set[str]) -> None:
    for position, part in enumerate(name.split(",")):
        if re.match(r"\s*(Department|Dept|Division|Faculty|School)\b", part):
            continue
        for words in filter(None, _spellings(part)):
            telling = [word for word in words if len(word) > 2 and word not in _GENERIC_WORDS]
            possible.update(map(_word, telling))
            if len(words) > 1:
                whole.add(_GAP.join(words))
            elif position == 0:  # after a comma, a lone word is a city or a country
                certain.update(_word(word) for word in telling if word not in _ORDINARY_WORDS)
