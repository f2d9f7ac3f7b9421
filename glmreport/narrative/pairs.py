"""The sentence on which pairs of a factor's levels differ."""

import re
from collections.abc import Sequence
from itertools import groupby
from string import ascii_lowercase
from typing import Any

from glmreport.narrative.claims import Claim
from glmreport.narrative.paragraph import Paragraph
from glmreport.narrative.quotes import key_of
from glmreport.results.effects import Pair
from glmreport.styles.wording.outcome import measure, was
from glmreport.typeset.english import aside, series
from glmreport.typeset.numbers import numeral

_MOST_PAIRS, _MOST_EXCEPTIONS = 4, 2
_LEAD = re.compile("^(for|in|on|when it was|when they were) ")
_OPENING = "after Tukey’s adjustment,"


def compared(text: Paragraph, claim: Claim) -> list[set[Any]]:
    """Add the sentence. If the pairs are too many for it, give the subsets for a table to mark."""
    clear, count = claim.evidence, len(text.effect.pairs)
    rest = [pair for pair in text.effect.pairs if pair not in clear]
    if not clear:
        text.add("no pair of levels differed significantly after Tukey’s adjustment")
    elif not rest or (len(clear) > _MOST_PAIRS and len(rest) <= _MOST_EXCEPTIONS):
        text.add(f"{_OPENING} {_all_but(text, clear, rest)}")
    elif len(clear) <= _MOST_PAIRS:
        others = "no other pair differed significantly"
        if not rest[1:]:
            p = _p(text, rest[0].higher, rest[0].lower)
            others = f"the remaining pair did not differ significantly ({p})"
        text.add(f"{_OPENING} {_each(text, clear)}; {others}")
    else:
        share = text.quote("significant pairs", f"{numeral(len(clear))} of the {numeral(count)}")
        subsets = _subsets(text.grid.points, clear) if text.context.table else []
        marks = aside(f"see the subscripts in {text.context.table}" if subsets else "")
        text.add(f"{_OPENING} {share} pairs of levels differed significantly{marks}")
        return subsets
    return []


def _p(text: Paragraph, first: Any, second: Any) -> str:
    return text.quote(key_of("pair", f"{first} and {second}"))


def _all_but(text: Paragraph, clear: Sequence[Pair], rest: Sequence[Pair]) -> str:
    weakest = max(clear, key=lambda pair: pair.p_value)
    p = text.quotes[key_of("pair", f"{weakest.higher} and {weakest.lower}")]
    bound = text.quote("largest p of pairs", f"{'each' if '<' in p else 'largest'} {p}")
    ends = (sorted((pair.higher, pair.lower), key=text.grid.points.index) for pair in rest)
    others = [f"{text.at(a)} versus {text.at(b)}{aside(_p(text, a, b))}" for a, b in ends]
    but = f", except {series(others)}" if others else ""
    return f"every pair of levels differed significantly{aside(bound)}{but}"


def _each(text: Paragraph, clear: Sequence[Pair]) -> str:
    """Each clause is about one level, from whichever side needs the fewer clauses."""
    downward = len({p.lower for p in clear}) < len({p.higher for p in clear})
    side, order = "lower" if text.model.family.reversed != downward else "higher", text.grid.points
    each = [(p.lower, p.higher) if downward else (p.higher, p.lower) for p in clear]
    clauses: list[str] = []
    each.sort(key=lambda pair: [*map(order.index, pair)])
    for first, rest in groupby(each, lambda pair: pair[0]):
        others = [text.among(other, True) + aside(_p(text, first, other)) for _, other in rest]
        others[1:] = (_LEAD.sub("", own) for own in others[1:])
        clauses.append(f"{side} {text.among(first, bool(clauses))} than {series(others, 'or')}")
    own = text.model.family.equations[0]
    listed = ", and ".join(clauses) if len(clauses) == 2 else series(clauses)
    return f"the {measure(text.model, own)} {was(own)} {listed}"


def _subsets(levels: Sequence[Any], clear: Sequence[Pair]) -> list[set[Any]]:
    """The largest sets of levels within which no pair differs, unless they outrun the alphabet."""
    found = [frozenset(levels)]
    for pair in clear:
        ends = {pair.higher, pair.lower}
        split = {own - {end} if ends <= own else own for own in found for end in ends}
        found = [own for own in split if not any(own < other for other in split)]
        if len(found) > 4 * len(ascii_lowercase):
            return []
    found.sort(key=lambda own: sorted(map(levels.index, own)))
    return list(map(set, found)) if len(found) <= len(ascii_lowercase) else []
