"""Each fact is worded for each model, and models that get the same words share one statement."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from glmreport.results.coefficients import Procedure
from glmreport.typeset.english import listed, sentences, series

Results = Sequence[Procedure]


Fact = TypeVar("Fact", bound=Hashable)


def sharing(facts: Iterable[Fact]) -> dict[Fact, list[int]]:
    """The numbers of the models that have each fact."""
    found: dict[Fact, list[int]] = {}
    for number, fact in enumerate(facts, 1):
        found.setdefault(fact, []).append(number)
    return found


def model_numbers(which: Sequence[int]) -> str:
    if len(which) > 2 and which[-1] - which[0] == len(which) - 1:
        return f"Models {which[0]}–{which[-1]}"
    return f"Model{'s' * (len(which) > 1)} {series(map(str, which))}"


def clauses(parts: Iterable[str]) -> str:
    """A list whose items may be lists."""
    items = list(parts)
    is_plain = len(items) > 2 and not any(", " in item for item in items)
    return series(items) if is_plain else listed(items)


def stated(results: Results, *facts: Callable[[Procedure], str]) -> Iterator[str]:
    """Each sentence once: those true of all models, and then those of each smaller set of them."""
    groups: dict[tuple[int, ...], list[str]] = {}
    for fact in facts:
        for text, which in sharing(map(fact, results)).items():
            if text:
                groups.setdefault(tuple(which), []).append(text)
    yield from groups.pop(tuple(range(1, len(results) + 1)), [])
    for some, (first, *rest) in sorted(groups.items()):
        yield sentences(f"In {model_numbers(some)}, {first[0].lower()}{first[1:]}", *rest)
