"""Errors that a user can cause. Each says what was wrong, with which variable, and what to do."""

from collections.abc import Iterable
from difflib import get_close_matches


class GlmReportError(Exception):
    """The base of every error that a user can cause."""


class DataError(GlmReportError):
    """The data or the data file cannot be used as they are."""


class SpecificationError(GlmReportError):
    """A formula, family or argument asks for something that does not exist."""


class FitError(GlmReportError):
    """The model has no trustworthy estimates on these data."""


class RenderError(GlmReportError):
    """A manuscript could not be written or rendered."""


class GlmReportWarning(UserWarning):
    """Something that the output also states, but that an author should see early."""


def listing(values: Iterable[object], most: int = 20) -> str:
    """Quote values for a message, cutting a long list short."""
    shown = [repr(value) for value in values]
    rest = f", and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def n_rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"


def unknown(what: str, name: object, known: Iterable[object]) -> SpecificationError:
    """The error for a name that is not among the known ones, with the nearest match."""
    choices = list(known)
    folded = {str(choice).casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold(), folded, n=1)
    hint = f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""
    return SpecificationError(f"There is no {what} {name!r}.{hint} Choose from {listing(choices)}.")
