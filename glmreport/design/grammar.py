"""formulaic's parser, with an operator for random effects and with refusals of common mistakes."""

import re
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

from formulaic.parser import DefaultFormulaParser, DefaultOperatorResolver
from formulaic.parser.algos.tokenize import tokenize
from formulaic.parser.types import Factor, Operator, OrderedSet, Term, Token
from formulaic.parser.utils import merge_operator_tokens, replace_tokens

from glmreport.design import mistakes
from glmreport.design.quoting import as_code, standard
from glmreport.errors import SpecificationError

_ONE = Token("1", kind="value")
_PLUS, _MINUS = Token("+", kind="operator"), Token("-", kind="operator")
_BARS = ("|", "||")
RANDOM_EFFECTS = "Random effects are written (1 | id) or (1 + x | id)."


def split(text: str, symbol: str) -> Iterator[str]:
    """The pieces between an operator's uses outside brackets, read no further than is asked."""
    depth = start = 0
    # An outcome is Python, in which % is a remainder and does not open an operator's name.
    for token in tokenize(text.replace("%", "/")):
        if token.kind is Token.Kind.CONTEXT:
            depth += 1 if token.token in "([" else -1
        elif token.kind is Token.Kind.OPERATOR and symbol in token.token and not depth:
            yield text[start : (end := text.index(symbol, token.source_start))].strip()
            start = end + 1
    yield text[start:].strip()


@dataclass(frozen=True)
class Bar:
    """The two sides of `(effects | groups)`, which travel as the metadata of a factor."""

    effects: Iterable[Term]
    groups: Iterable[Term]
    correlated: bool


def _bar(symbol: str, effects: Iterable[Term], groups: Iterable[Term]) -> OrderedSet[Term]:
    name = f"({list(effects)} {symbol} {list(groups)})"
    return OrderedSet([Term([Factor(name, metadata={"bar": Bar(effects, groups, symbol == "|")})])])


def _checked(check: Callable[..., None], operator: Operator, left: Any, right: Any) -> Any:
    check(left, right)
    return operator.to_terms(left, right)


class _Operators(DefaultOperatorResolver):
    @property
    def operators(self) -> list[Operator]:
        found = super().operators
        checks = {
            "-": mistakes.check_removal,
            "^": mistakes.check_power,
            "**": mistakes.check_power,
        }
        for operator in found:
            if operator.symbol in checks and operator.arity == 2:
                operator._to_terms = partial(_checked, checks[operator.symbol], copy(operator))
        return found + [
            Operator(
                symbol,
                arity=2,
                precedence=-50,
                to_terms=partial(_bar, symbol),
                accepts_context=lambda context: any(isinstance(it, Token) for it in context),
            )
            for symbol in _BARS
        ]


def _is(token: Token, *symbols: str) -> bool:
    return token.kind in (Token.Kind.OPERATOR, Token.Kind.CONTEXT) and token.token in symbols


def _tokens(text: str) -> Iterator[Token]:
    """Each bar on its own, and each factor as code with one spelling."""
    for token in tokenize(text):
        if token.kind is Token.Kind.OPERATOR:
            pieces = filter(None, re.split(r"(\|\|?)", token.token))
            yield from (token.copy_with_attrs(token=piece) for piece in pieces)
        elif token.kind is Token.Kind.NAME:
            yield token.copy_with_attrs(token=as_code(token.token), kind="python")
        elif token.kind is Token.Kind.PYTHON:
            yield token.copy_with_attrs(token=standard(token.token))
        elif token.token == ".":
            raise SpecificationError(
                "A formula has no '.' for all other columns. Name each predictor."
            )
        else:
            yield token


def _as_group(tokens: list[Token], bracket: Token) -> list[Token]:
    """A lone grouping factor needs no backticks, as in (1 | site id)."""
    if len(tokens) < 2 or any(_is(token, "/", ":", "+", "*", "(") for token in tokens):
        return tokens
    name = str(bracket.source)[: bracket.source_start].rpartition("|")[2].strip()
    return [Token(as_code(name), kind="python")]


class _Parser(DefaultFormulaParser):
    def get_tokens_from_formula(self, formula: str, **_: Any) -> Iterable[Token]:
        """Each part begins with an intercept, and so does each set of random effects."""
        tokens, found = list(_tokens(formula)), [_ONE, _PLUS]
        opened: list[int] = []
        group = 0
        for place, token in enumerate(tokens):
            found.append(token)
            if _is(token, "("):
                opened.append(len(found))
            elif _is(token, ")") and opened:
                opened.pop()
                if group:
                    found[group:-1], group = _as_group(found[group:-1], token), 0
            elif _is(token, *_BARS):
                beside = tokens[max(place - 1, 0) : place], tokens[place + 1 : place + 2]
                if not all(beside) or _is(beside[0][0], "(", *_BARS) or _is(beside[1][0], ")"):
                    empty = f"{formula!r} has no terms on one side of |. Write 1 for none."
                    raise SpecificationError(RANDOM_EFFECTS if opened else empty)
                start = opened[-1] if opened else len(found)
                found[start:start] = [_ONE, _PLUS]
                group = len(found) if opened else 0
        zeroed = replace_tokens(found, "0", [_MINUS, _ONE], kind=Token.Kind.VALUE)
        return merge_operator_tokens(zeroed, symbols={"+", "-"})


_PARSER = _Parser(_Operators())


def parts_of(text: str) -> tuple[Iterable[Term], ...]:
    """The terms in each part of a right-hand side."""
    found = _PARSER.get_terms(text).root
    return found if isinstance(found, tuple) else (found,)
